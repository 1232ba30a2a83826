//! Payloads with patterns, formats, `unique` and tagged unions, beside serde_json and garde.
#![allow(dead_code, reason = "the fields are decoded, never read")]
#![allow(
    deprecated,
    reason = "the derive warns that it does not apply garde's `custom`"
)]

use std::collections::HashSet;
use std::hint::black_box;

use contract_core::Contract;
use garde::Validate;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::measure::{duration, heading, job, race, row};

#[derive(Contract, Deserialize, Validate)]
struct Order {
    #[garde(dive)]
    lines: Vec<OrderLine>,
}

#[derive(Contract, Deserialize, Validate)]
struct OrderLine {
    #[contract(pattern = "^[A-Z]{3}-[0-9]{4}$")]
    #[garde(pattern("^[A-Z]{3}-[0-9]{4}$"))]
    article: String,
    #[contract(pattern = "^[a-z0-9]+(-[a-z0-9]+)*$")]
    #[garde(pattern("^[a-z0-9]+(-[a-z0-9]+)*$"))]
    slug: String,
}

#[derive(Contract, Deserialize, Validate)]
struct Contacts {
    #[garde(dive)]
    contacts: Vec<Contact>,
}

#[derive(Contract, Deserialize, Validate)]
struct Contact {
    #[contract(format = "email")]
    #[garde(email)]
    email: String,
    #[contract(format = "uri")]
    #[garde(url)]
    website: String,
    #[contract(format = "ipv4")]
    #[garde(ipv4)]
    address: String,
}

#[derive(Contract, Deserialize, Validate)]
struct Selection {
    #[contract(unique)]
    #[garde(custom(unique))]
    ids: Vec<u64>,
    #[contract(unique)]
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

#[derive(Contract, Deserialize, Validate)]
struct Script {
    #[garde(dive)]
    steps: Vec<Step>,
}

#[derive(Contract, Deserialize, Validate)]
#[serde(tag = "action", rename_all = "lowercase")]
#[garde(allow_unvalidated)]
enum Step {
    Click {
        x: u16,
        y: u16,
    },
    Write {
        #[contract(length(min = 1))]
        #[garde(length(chars, min = 1))]
        text: String,
    },
    Wait {
        #[contract(range(max = 60_000))]
        #[garde(range(max = 60_000))]
        milliseconds: u32,
    },
}

fn compare<T: Contract + DeserializeOwned + Validate<Context = ()>>(name: &str, payload: &Value) {
    let text = payload.to_string();
    let text = || black_box(text.as_str());
    let times = race(&[
        job(|| {
            serde_json::from_str::<T>(text())
                .inspect(|value| value.validate().unwrap())
                .unwrap()
        }),
        job(|| T::from_json(text()).unwrap()),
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
    compare::<Order>("40 patterns", &json!({"lines": list(20, line)}));
    let contact = |n| json!({"email": format!("desk.{n}@example.com"), "website": format!("https://example.com/desks/{n}?tab=about"), "address": format!("192.0.2.{n}")});
    compare::<Contacts>("60 formats", &json!({"contacts": list(20, contact)}));
    let (ids, labels) = (
        list(100, |n| json!(n * 7919)),
        list(20, |n| json!(format!("label-{n}"))),
    );
    compare::<Selection>("120 unique items", &json!({"ids": ids, "labels": labels}));
    let step = |n| match n % 3 {
        0 => json!({"action": "click", "x": n * 10, "y": 400}),
        1 => json!({"action": "write", "text": "green tea"}),
        _ => json!({"action": "wait", "milliseconds": 250}),
    };
    compare::<Script>("30 tagged variants", &json!({"steps": list(30, step)}));
}
