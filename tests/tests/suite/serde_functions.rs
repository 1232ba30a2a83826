//! Fields that a serde function or `wire` reads.
#![allow(dead_code, reason = "only the schemas and the verdicts are looked at")]

use contract_core::prelude::*;
use contract_tests::issues;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use serde_with::{DisplayFromStr, OneOrMany, serde_as};

use crate::type_cases::{publishes, refuses, takes};

#[test]
fn serde_as_needs_no_wire_type() {
    #[derive(Contract, Serialize, Deserialize, Debug)]
    struct Label {
        #[contract(length(max = 3))]
        name: String,
    }
    #[serde_as]
    #[derive(Contract, Serialize, Deserialize, Debug)]
    struct Listen {
        #[serde_as(as = "DisplayFromStr")]
        #[contract(range(min = 1024))]
        port: u16,
        #[serde_as(as = "OneOrMany<_>")]
        #[serde(default)]
        labels: Vec<Label>,
    }
    // The function takes no integer, so to publish one would have every call refused.
    assert_eq!(
        Listen::input_schema()["properties"]["port"],
        json!({"type": "string"})
    );
    assert_eq!(
        Listen::input_schema()["properties"]["labels"]["type"],
        "array"
    );
    let listen = Listen::from_json(r#"{"port": "8080", "labels": {"name": "a"}}"#).unwrap();
    assert_eq!(listen.to_checked_value().unwrap()["port"], "8080");
    assert_eq!(
        issues(&Listen::from_json(
            r#"{"port": "80", "labels": {"name": "long"}}"#
        )),
        ["/labels/0/name too_large", "/port too_small"]
    );
}

#[test]
fn a_hook_sees_a_functions_result_unless_reading_that_would_change_it_again() {
    fn trimmed<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        String::deserialize(from).map(|text| text.trim().to_owned())
    }
    fn doubled<'de, D: Deserializer<'de>>(from: D) -> Result<u16, D::Error> {
        u8::deserialize(from).map(|number| u16::from(number) * 2)
    }
    /// Sow.
    #[tool]
    fn sow(
        #[serde(deserialize_with = "trimmed")] bed: String,
        #[serde(deserialize_with = "doubled")] rows: u16,
    ) -> String {
        format!("{bed} {rows}")
    }
    let tools = Toolset::<()>::new().with(sow_tool()).unwrap();
    let prepared = tools
        .prepare("sow", r#"{"bed": " a ", "rows": 2}"#)
        .unwrap();
    assert_eq!(*prepared.arguments(), json!({"bed": "a", "rows": 2}));
}

#[test]
fn a_secret_that_a_function_reads_is_in_no_message() {
    fn upper<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        String::deserialize(from).map(|text| text.to_uppercase())
    }
    #[derive(Contract, Debug)]
    struct Login {
        #[serde(deserialize_with = "upper")]
        #[contract(secret, pattern = "^KEY")]
        key: String,
    }
    let message = Login::from_json(r#"{"key": "hunter2"}"#)
        .unwrap_err()
        .to_string();
    assert!(!message.to_lowercase().contains("hunter2"), "{message}");
}

#[test]
fn wire_alone_suits_options_and_keeps_the_rules_of_what_is_read() {
    #[derive(Contract, Serialize, Deserialize, Debug)]
    struct Limits {
        #[contract(range(max = 9))]
        depth: u8,
    }
    #[derive(Contract, Serialize, Debug)]
    struct Release {
        #[contract(wire = String)]
        since: Option<semver::Version>,
        #[contract(wire = Vec<String>, default, length(max = 1))]
        #[serde(skip_serializing_if = "Vec::is_empty")]
        needs: Vec<semver::VersionReq>,
        #[contract(wire = Value)]
        limits: Option<Limits>,
    }
    takes::<Release>(&[
        "{}",
        r#"{"since": null, "needs": ["^1"], "limits": {"depth": 1}}"#,
    ]);
    refuses::<Release>(&[
        r#"{"since": "1"}"#,
        r#"{"needs": ["1", "2"]}"#,
        r#"{"limits": {"depth": 10}}"#,
    ]);
    let written = Release::from_json("{}").unwrap().to_checked_value();
    assert_eq!(written, Ok(json!({"since": null, "limits": null})));
}

#[test]
fn a_type_that_is_only_read_needs_nothing_for_writing() {
    #[derive(Debug, Default)]
    struct Handle;
    #[derive(Contract, Debug)]
    #[serde(from = "String")]
    struct Opened(Handle);
    impl From<String> for Opened {
        fn from(_: String) -> Self {
            Self(Handle)
        }
    }
    #[derive(Contract, Debug)]
    struct Read {
        file: Opened,
        #[serde(skip_deserializing)]
        cache: Handle,
    }
    takes::<Read>(&[r#"{"file": "a"}"#]);
    assert!(!publishes::<Read>("cache"));
}

#[test]
fn associated_types_need_no_bound() {
    trait Store {
        type Id;
    }
    struct Disk;
    impl Store for Disk {
        type Id = u8;
    }
    #[derive(Contract)]
    struct Get<S: Store> {
        id: Option<S::Id>,
        more: Vec<<S as Store>::Id>,
    }
    takes::<Get<Disk>>(&[r#"{"id": 1, "more": [2]}"#]);
}

#[test]
fn a_function_that_takes_an_object_in_quotes_gets_no_key_that_is_nearly_right() {
    #[derive(Contract, Deserialize, Debug)]
    struct Flags {
        #[serde(default)]
        dry_run: bool,
    }
    fn unquoted<'de, D: serde::Deserializer<'de>>(sent: D) -> Result<Flags, D::Error> {
        let read = match serde_json::Value::deserialize(sent)? {
            serde_json::Value::String(text) => serde_json::from_str(&text),
            other => serde_json::from_value(other),
        };
        read.map_err(serde::de::Error::custom)
    }
    #[derive(Contract, Debug)]
    struct Edit {
        #[serde(deserialize_with = "unquoted")]
        flags: Flags,
    }

    let edit = Edit::from_value(&json!({"flags": r#"{"dry_run": true, "trace": 1}"#}));
    assert!(edit.unwrap().flags.dry_run);
    assert!(Edit::from_value(&json!({"flags": r#"{"dryRun": true}"#})).is_err());
    assert!(Edit::from_value(&json!({"flags": {"dryRun": true}})).is_err());
}
