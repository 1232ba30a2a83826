//! Payloads with patterns, formats, `unique` and tagged unions, beside serde_json and garde.
//!
//! Each side has its own types, since a contract would apply garde's rules as well as its own.
#![allow(dead_code, reason = "the fields are decoded, never read")]

use std::hint::black_box;

use contract_core::Contract;
use garde::Validate;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::measure::{duration, heading, job, race, row};

mod ours {
    use contract_core::Contract;

    #[derive(Contract)]
    pub struct Order {
        lines: Vec<OrderLine>,
    }

    #[derive(Contract)]
    struct OrderLine {
        #[contract(pattern = "^[A-Z]{3}-[0-9]{4}$")]
        article: String,
        #[contract(pattern = "^[a-z0-9]+(-[a-z0-9]+)*$")]
        slug: String,
    }

    #[derive(Contract)]
    pub struct Contacts {
        contacts: Vec<Contact>,
    }

    #[derive(Contract)]
    struct Contact {
        #[contract(format = "email")]
        email: String,
        #[contract(format = "uri")]
        website: String,
        #[contract(format = "ipv4")]
        address: String,
    }

    #[derive(Contract)]
    pub struct Selection {
        #[contract(unique)]
        ids: Vec<u64>,
        #[contract(unique)]
        labels: Vec<String>,
    }

    #[derive(Contract)]
    pub struct Script {
        steps: Vec<Step>,
    }

    #[derive(Contract)]
    #[serde(tag = "action", rename_all = "lowercase")]
    enum Step {
        Click {
            x: u16,
            y: u16,
        },
        Write {
            #[contract(length(min = 1))]
            text: String,
        },
        Wait {
            #[contract(range(max = 60_000))]
            milliseconds: u32,
        },
    }
}

mod theirs {
    use std::collections::HashSet;

    use garde::Validate;
    use serde::Deserialize;

    #[derive(Deserialize, Validate)]
    pub struct Order {
        #[garde(dive)]
        lines: Vec<OrderLine>,
    }

    #[derive(Deserialize, Validate)]
    struct OrderLine {
        #[garde(pattern("^[A-Z]{3}-[0-9]{4}$"))]
        article: String,
        #[garde(pattern("^[a-z0-9]+(-[a-z0-9]+)*$"))]
        slug: String,
    }

    #[derive(Deserialize, Validate)]
    pub struct Contacts {
        #[garde(dive)]
        contacts: Vec<Contact>,
    }

    #[derive(Deserialize, Validate)]
    struct Contact {
        #[garde(email)]
        email: String,
        #[garde(url)]
        website: String,
        #[garde(ipv4)]
        address: String,
    }

    #[derive(Deserialize, Validate)]
    pub struct Selection {
        #[garde(custom(unique))]
        ids: Vec<u64>,
        #[garde(custom(unique))]
        labels: Vec<String>,
    }

    /// garde has no rule for this.
    fn unique<T: Eq + std::hash::Hash>(items: &[T], _: &()) -> garde::Result {
        let mut seen = HashSet::with_capacity(items.len());
        let is_unique = items.iter().all(|item| seen.insert(item));
        is_unique
            .then_some(())
            .ok_or_else(|| garde::Error::new("an item is repeated"))
    }

    #[derive(Deserialize, Validate)]
    pub struct Script {
        #[garde(dive)]
        steps: Vec<Step>,
    }

    #[derive(Deserialize, Validate)]
    #[serde(tag = "action", rename_all = "lowercase")]
    #[garde(allow_unvalidated)]
    enum Step {
        Click {
            x: u16,
            y: u16,
        },
        Write {
            #[garde(length(chars, min = 1))]
            text: String,
        },
        Wait {
            #[garde(range(max = 60_000))]
            milliseconds: u32,
        },
    }
}

fn compare<Ours: Contract, Theirs: DeserializeOwned + Validate<Context = ()>>(
    name: &str,
    payload: &Value,
) {
    let text = payload.to_string();
    let text = || black_box(text.as_str());
    let times = race(&[
        job(|| {
            serde_json::from_str::<Theirs>(text())
                .inspect(|value| value.validate().unwrap())
                .unwrap()
        }),
        job(|| Ours::from_json(text()).unwrap()),
    ]);
    row([
        name.to_owned(),
        duration(times[0]),
        format!("{:.2}", times[1] / times[0]),
    ]);
}

pub fn run() {
    heading(
        "Other rules: time as a ratio to serde_json and garde",
        &["payload", "serde_json + garde", "contract"],
    );
    let list = |count, item: fn(usize) -> Value| Value::from_iter((0..count).map(item));
    let line =
        |n| json!({"article": format!("TEA-{:04}", n * 37), "slug": format!("green-tea-no-{n}")});
    compare::<ours::Order, theirs::Order>("40 patterns", &json!({"lines": list(20, line)}));
    let contact = |n| json!({"email": format!("desk.{n}@example.com"), "website": format!("https://example.com/desks/{n}?tab=about"), "address": format!("192.0.2.{n}")});
    compare::<ours::Contacts, theirs::Contacts>(
        "60 formats",
        &json!({"contacts": list(20, contact)}),
    );
    let (ids, labels) = (
        list(100, |n| json!(n * 7919)),
        list(20, |n| json!(format!("label-{n}"))),
    );
    compare::<ours::Selection, theirs::Selection>(
        "120 unique items",
        &json!({"ids": ids, "labels": labels}),
    );
    let step = |n| match n % 3 {
        0 => json!({"action": "click", "x": n * 10, "y": 400}),
        1 => json!({"action": "write", "text": "green tea"}),
        _ => json!({"action": "wait", "milliseconds": 250}),
    };
    compare::<ours::Script, theirs::Script>(
        "30 tagged variants",
        &json!({"steps": list(30, step)}),
    );
}
