//! Defaults that may not be used, and defaults that may not be shown.
#![allow(dead_code, reason = "only the schemas and the verdicts are looked at")]

use contract_core::prelude::*;
use serde::Serialize;
use serde_json::json;

use crate::type_cases::{publishes, read, refuses, takes};

#[test]
fn a_default_that_breaks_a_rule_of_any_kind_makes_its_key_required() {
    fn has_text(text: &str) -> Result<(), &'static str> {
        if text.is_empty() {
            Err("is empty")
        } else {
            Ok(())
        }
    }
    #[derive(Contract, Default, Debug)]
    struct Name(#[contract(length(min = 1))] String);
    #[derive(Contract, Default, Debug)]
    struct Owner {
        name: Name,
    }
    #[derive(Contract, Default, Debug)]
    #[serde(default)]
    struct Delete {
        #[schemars(range(min = 1))]
        count: u8,
        #[contract(validate = has_text)]
        prefix: String,
        #[garde(required)]
        reason: Option<String>,
        owner: Owner,
        #[contract(length(min = 1))]
        below: Vec<Delete>,
        #[contract(length(min = 1))]
        note: Option<String>,
        #[contract(range(max = 9))]
        depth: u8,
    }
    #[derive(Contract, Debug)]
    struct Pair(u8, #[contract(default, range(min = 1))] u8);

    let required = json!(["count", "prefix", "reason", "owner", "below"]);
    assert_eq!(Delete::input_schema()["required"], required);
    assert_eq!(Delete::from_json("{}").unwrap_err().issues().len(), 5);
    takes::<Pair>(&["[0, 1]"]);
    refuses::<Pair>(&["[0]"]);
}

#[test]
fn a_default_is_published_only_as_far_as_serde_writes_it() {
    fn key() -> String {
        "made-up-key".into()
    }
    fn stars<S: serde::Serializer>(_: &str, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str("***")
    }
    #[derive(Contract, Debug)]
    struct Unwritten(String);
    fn unwritten() -> Unwritten {
        Unwritten(key())
    }
    #[derive(Contract, Serialize, Debug)]
    struct Login {
        #[serde(skip_serializing)]
        key: String,
    }
    fn login() -> Login {
        Login { key: key() }
    }
    #[derive(Contract, Debug, Default)]
    enum Mode {
        #[default]
        Fast,
    }
    #[derive(Contract, Debug)]
    struct Connect {
        #[serde(default = "key", skip_serializing_if = "str::is_ascii")]
        skipped: String,
        #[serde(default = "key", serialize_with = "stars")]
        masked: String,
        #[serde(default = "unwritten")]
        unwritten: Unwritten,
        #[serde(default = "login")]
        nested: Login,
        #[contract(default = login())]
        ours: Login,
        #[serde(default)]
        mode: Mode,
        #[contract(default = 0.1)]
        ratio: f32,
    }
    assert!(!publishes::<Connect>("made-up-key"));
    assert!(
        publishes::<Connect>(r#""default":"Fast""#) && publishes::<Connect>(r#""default":0.1"#)
    );
    assert_eq!(read::<Connect>("{}").matches("made-up-key").count(), 5);
}
