//! The calls that are timed.

mod types;

use serde_json::{Value, json};

pub use self::types::*;

/// A valid call, and the places where three errors are put into it.
pub struct Payload {
    pub name: &'static str,
    value: Value,
    errors: [(&'static str, Value); 3],
    write: fn(&Value) -> String,
}

impl Payload {
    pub fn text(&self) -> String {
        (self.write)(&self.value)
    }

    pub fn with_errors(&self) -> String {
        let mut value = self.value.clone();
        for (pointer, wrong) in &self.errors {
            *value.pointer_mut(pointer).expect("the place exists") = wrong.clone();
        }
        (self.write)(&value)
    }
}

pub fn small() -> Payload {
    let value = json!({"file_path": "/home/user/project/src/main.rs", "old_string": "Helo, world", "new_string": "Hello, world", "replace_all": false});
    Payload {
        name: "small call",
        value,
        write: Value::to_string,
        errors: [
            ("/file_path", json!("")),
            ("/old_string", json!(7)),
            ("/replace_all", json!("yes")),
        ],
    }
}

pub fn nested() -> Payload {
    let task = |n: usize| {
        let priority = ["low", "normal", "high"][n % 3];
        let mut task = json!({"summary": format!("Review chapter {n} and send the notes to the editor"), "priority": priority, "hours": 1.5 * n as f64, "labels": ["writing", "review"], "assignee": {"name": "Editor", "id": 1000 + n}, "done": n.is_multiple_of(2)});
        task.as_object_mut()
            .into_iter()
            .for_each(|task| task.retain(|key, _| key != "assignee" || !n.is_multiple_of(3)));
        task
    };
    let value = json!({"title": "Second edition", "owner": {"name": "Author", "id": 17}, "tasks": Vec::from_iter((0..12).map(task)), "archived": false});
    Payload {
        name: "nested, 2 KB",
        value,
        write: Value::to_string,
        errors: [
            ("/owner/id", json!("17")),
            ("/tasks/4/priority", json!("urgent")),
            ("/tasks/9/hours", json!(-1)),
        ],
    }
}

/// Source code, with the line breaks and quotes that it has.
pub fn large_string(bytes: usize) -> Payload {
    let line = "    let total = items.iter().map(|item| item.price(\"EUR\")).sum::<u64>();\n";
    let mut payload = Payload {
        name: "256 KB string",
        ..small()
    };
    payload.value["new_string"] = line.repeat(bytes / line.len()).into();
    payload
}

pub fn rows(count: usize) -> Payload {
    let row = |n: usize| json!({"id": n + 1, "name": format!("item-{n}"), "score": (n % 400) as f64 / 4.0, "active": !n.is_multiple_of(3)});
    let value = json!({"rows": Vec::from_iter((0..count).map(row))});
    Payload {
        name: "5,000 rows",
        value,
        write: Value::to_string,
        errors: [
            ("/rows/7/id", json!(0)),
            ("/rows/2500/name", json!(null)),
            ("/rows/4000/score", json!("high")),
        ],
    }
}

pub fn enums() -> Payload {
    let states = [
        "backlog",
        "in_progress",
        "in_review",
        "blocked",
        "done",
        "cancelled",
    ];
    let priorities = ["low", "normal", "high"];
    let step = |n: usize| json!({"from": states[n % 6], "to": states[n * 5 / 3 % 6], "priority": priorities[n / 2 % 3]});
    Payload {
        name: "120 string enums",
        value: json!({"moves": Vec::from_iter((0..40).map(step))}),
        write: Value::to_string,
        errors: [
            ("/moves/3/from", json!("started")),
            ("/moves/20/to", json!(4)),
            ("/moves/31/priority", json!("High")),
        ],
    }
}

pub fn short_lists() -> Payload {
    Payload {
        name: "small arrays of strings",
        value: json!({"terms": ["timeout", "retry", "backoff"], "include": ["src/**/*.rs", "docs/*.md"], "exclude": ["target", "vendor", ".git", "*.lock"]}),
        write: Value::to_string,
        errors: [
            ("/terms", json!([])),
            ("/include/1", json!(true)),
            ("/exclude/0", json!(null)),
        ],
    }
}

pub fn long_floats() -> Payload {
    let point = |n: u32| json!({"lat": (f64::from(n) + 0.3).sin() * 80.0, "lon": (f64::from(n) + 0.7).cos() * 170.0});
    Payload {
        name: "400 floats of up to 17 digits",
        value: json!({"points": Vec::from_iter((0..200).map(point))}),
        write: Value::to_string,
        errors: [
            ("/points/5/lat", json!(91.5)),
            ("/points/80/lon", json!("east")),
            ("/points/150/lat", json!(null)),
        ],
    }
}

pub fn accented_text() -> Payload {
    let paragraphs = [
        "Chère équipe,\nvoici le résumé de la réunion d'hier : le budget a été approuvé à l'unanimité.",
        "Die Prüfung der Änderungen für \"Größe\" und \"Maß\" läuft; Rückfragen bitte bis Freitag, spätestens aber vor der nächsten Übergabe.",
        "El próximo envío saldrá mañana por la mañana, según lo acordado con la compañía de logística.",
        "会議は来週の火曜日に変更されました。\n資料は C:\\共有\\議事録 にあります。",
    ];
    Payload {
        name: "text with accents and escapes",
        value: json!({"subject": "Résumé de la réunion", "paragraphs": paragraphs.repeat(3)}),
        write: Value::to_string,
        errors: [
            ("/subject", json!("")),
            ("/paragraphs/2", json!(false)),
            ("/paragraphs/9", json!({})),
        ],
    }
}

/// The same text as Python's `json.dumps` writes it.
pub fn ascii_text() -> Payload {
    fn escaped(c: char) -> String {
        match c.is_ascii() {
            true => c.to_string(),
            false => format!("\\u{:04x}", u32::from(c)),
        }
    }
    Payload {
        name: "the same, in `\\u` escapes",
        write: |value| value.to_string().chars().map(escaped).collect(),
        ..accented_text()
    }
}
