//! Four calls. Each type has the same constraints for contract and for garde.
#![allow(dead_code, reason = "the fields are decoded, never read")]

use contract_core::Contract;
use garde::Validate;
use serde_json::{Value, json};

#[derive(Contract, eserde::Deserialize, Debug)]
#[serde(rename_all = "lowercase")]
pub enum Priority {
    Low,
    Normal,
    High,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Edit {
    #[contract(length(min = 1))]
    #[garde(length(chars, min = 1))]
    file_path: String,
    old_string: String,
    new_string: String,
    replace_all: bool,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Project {
    #[contract(length(min = 1, max = 80))]
    #[garde(length(chars, min = 1, max = 80))]
    title: String,
    #[garde(dive)]
    owner: Person,
    #[contract(length(max = 50))]
    #[garde(dive, length(max = 50))]
    tasks: Vec<Task>,
    archived: bool,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Person {
    #[contract(length(min = 1))]
    #[garde(length(chars, min = 1))]
    name: String,
    #[contract(range(min = 1))]
    #[garde(range(min = 1))]
    id: u64,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Task {
    #[contract(length(min = 1, max = 200))]
    #[garde(length(chars, min = 1, max = 200))]
    summary: String,
    priority: Priority,
    #[contract(range(min = 0, max = 1000))]
    #[garde(range(min = 0.0, max = 1000.0))]
    hours: f64,
    #[contract(length(max = 10))]
    #[garde(length(max = 10))]
    labels: Vec<String>,
    #[garde(dive)]
    assignee: Option<Person>,
    done: bool,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Table {
    #[contract(length(min = 1))]
    #[garde(dive, length(min = 1))]
    rows: Vec<Row>,
}

#[derive(Contract, serde::Deserialize, Validate)]
#[garde(allow_unvalidated)]
pub struct Row {
    #[contract(range(min = 1))]
    #[garde(range(min = 1))]
    id: u32,
    #[contract(length(min = 1, max = 40))]
    #[garde(length(chars, min = 1, max = 40))]
    name: String,
    #[contract(range(min = 0, max = 100))]
    #[garde(range(min = 0.0, max = 100.0))]
    score: f64,
    active: bool,
}

/// eserde brings its own `Deserialize`, so it gets a copy of each type.
pub mod copies {
    use super::Priority;

    #[derive(eserde::Deserialize)]
    pub struct Edit {
        file_path: String,
        old_string: String,
        new_string: String,
        replace_all: bool,
    }

    #[derive(eserde::Deserialize)]
    pub struct Project {
        title: String,
        owner: Person,
        tasks: Vec<Task>,
        archived: bool,
    }

    #[derive(eserde::Deserialize)]
    pub struct Person {
        name: String,
        id: u64,
    }

    #[derive(eserde::Deserialize)]
    pub struct Task {
        summary: String,
        priority: Priority,
        hours: f64,
        labels: Vec<String>,
        assignee: Option<Person>,
        done: bool,
    }

    #[derive(eserde::Deserialize)]
    pub struct Table {
        rows: Vec<Row>,
    }

    #[derive(eserde::Deserialize)]
    pub struct Row {
        id: u32,
        name: String,
        score: f64,
        active: bool,
    }
}

/// A valid call, and the places where three errors are put into it.
pub struct Payload {
    pub name: &'static str,
    value: Value,
    errors: [(&'static str, Value); 3],
}

impl Payload {
    pub fn text(&self) -> String {
        self.value.to_string()
    }

    pub fn with_errors(&self) -> String {
        let mut value = self.value.clone();
        for (pointer, wrong) in &self.errors {
            *value.pointer_mut(pointer).expect("the place exists") = wrong.clone();
        }
        value.to_string()
    }
}

pub fn small() -> Payload {
    let value = json!({"file_path": "/home/user/project/src/main.rs", "old_string": "Helo, world", "new_string": "Hello, world", "replace_all": false});
    Payload {
        name: "small call",
        value,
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
        errors: [
            ("/rows/7/id", json!(0)),
            ("/rows/2500/name", json!(null)),
            ("/rows/4000/score", json!("high")),
        ],
    }
}
