//! Pending turns as they are stored, by this release and by earlier ones.

use std::future::ready;

use contract_core::{Call, Outcome, Pending, Toolset};
use serde_json::{Value, json};

use crate::approvals::{Garden, advance, approve_all, tools, turn};

/// Version 1 of the format: a finished call, an approved one, one that waits, and one that was cut off.
const SAVED: &str = include_str!("../../cases/pending-v1.json");

#[test]
fn the_first_format_loads_and_goes_on() {
    let (garden, mut pending) = (
        Garden::default(),
        serde_json::from_str::<Pending>(SAVED).unwrap(),
    );
    assert_eq!(pending.turn().thinking(), "Beds first.");
    assert_eq!(pending.waiting()[0].arguments(), &json!({"bed": 3}));
    approve_all(&mut pending);
    let results = advance(&tools(), &garden, &mut pending, &Call::new()).unwrap();
    assert!(
        results[3]["content"]
            .as_str()
            .unwrap()
            .contains("ran out of tokens")
    );
    assert_eq!(garden.runs(), "dig 2, dig 3");
}

/// The release 11e8cca wrote this, and gave out this key for the call that waits.
#[test]
fn a_released_approval_and_a_released_key_still_count() {
    let mut saved: Value =
        serde_json::from_str(include_str!("../../cases/pending-secrets-v1.json")).unwrap();
    let mut pending: Pending = serde_json::from_value(saved["pending"].take()).unwrap();
    pending.approve(saved["key"].as_str().unwrap()).unwrap();
    let garden = Garden::default();
    advance(&tools(), &garden, &mut pending, &Call::new()).unwrap();
    assert_eq!(garden.runs(), "open 1 sesame, dig 2hunter2");
}

#[test]
fn the_second_format_loads_and_goes_on() {
    let mut pending: Pending =
        serde_json::from_str(include_str!("../../cases/pending-v2.json")).unwrap();
    approve_all(&mut pending);
    let garden = Garden::default();
    advance(&tools(), &garden, &mut pending, &Call::new()).unwrap();
    assert_eq!(garden.runs(), "dig 7, open 1 sesame");
}

#[test]
fn deep_arguments_and_respelt_numbers_load() {
    fn respell(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.as_f64()),
            Value::Array(items) => items.iter_mut().for_each(respell),
            Value::Object(entries) => entries.values_mut().for_each(respell),
            _ => {}
        }
    }
    let mut saved: Value = serde_json::from_str(SAVED).unwrap();
    respell(&mut saved);
    assert_eq!(
        serde_json::from_value::<Pending>(saved).unwrap(),
        serde_json::from_str(SAVED).unwrap()
    );

    let listing = json!({"tools": [{"name": "keep", "inputSchema": {"type": "object"}}]});
    let tools = Toolset::forwarding(&listing, |_: &Garden, _, arguments, _| {
        Box::pin(ready(Outcome::success(arguments)))
    });
    let tools = tools.unwrap().with_approval(|_| true);
    let deep = (0..128).fold(json!(1), |inner, _| json!({"a": inner}));
    let (garden, mut pending) = (
        Garden::default(),
        Pending::new(turn(&[("keep", deep.clone())])),
    );
    advance(&tools, &garden, &mut pending, &Call::new());
    approve_all(&mut pending);
    let results = advance(&tools, &garden, &mut pending, &Call::new()).unwrap();
    assert_eq!(results[0]["content"], deep.to_string());
}

#[test]
fn a_damaged_or_newer_one_is_a_clear_error() {
    let error = |pointer: &str, value: Value| {
        let mut saved: Value = serde_json::from_str(SAVED).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        serde_json::from_value::<Pending>(saved)
            .unwrap_err()
            .to_string()
    };
    assert!(error("/version", json!(3)).contains("format version 3"));
    assert!(error("/turn/version", json!(2)).contains("format version 2"));
    assert!(error("", json!([])).contains("no format version"));
    for (pointer, value) in [
        ("/calls/0", json!(["new"])),
        ("/calls/2/0", json!("approved")),
        ("/calls", json!([])),
        ("/turn/calls/3/withheld", json!(null)),
        ("/turn/calls/1/value", json!("{\"bed\":9}")),
        ("/turn/messages", json!(7)),
    ] {
        assert!(error(pointer, value).contains("damaged"), "{pointer}");
    }
}
