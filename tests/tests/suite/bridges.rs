//! To and from frameworks that ask for serde and schemars.

use contract_core::Foreign;
use contract_core::prelude::*;
use contract_tests::{issues, judge};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{contracts, invariant};

#[derive(Contract, Debug, PartialEq)]
#[contract(deserialize, json_schema, strict)]
struct Outline {
    #[contract(length(min = 1))]
    title: String,
    #[contract(default)]
    parts: Vec<Outline>,
}

#[derive(Deserialize, JsonSchema, Debug)]
struct Theirs {
    outline: Outline,
}

#[test]
fn serde_validates_and_schemars_publishes() {
    let (right, wrong) = (
        json!({"outline": {"title": "a", "parts": [{"title": "b"}]}}),
        json!({"outline": {"title": "a", "parts": [{"title": ""}]}}),
    );
    assert_eq!(Theirs::deserialize(&right).unwrap().outline.parts.len(), 1);
    assert!(
        Theirs::deserialize(&wrong)
            .unwrap_err()
            .to_string()
            .contains("/parts/0/title: expected a string of at least 1 character")
    );
    for settings in [
        schemars::generate::SchemaSettings::draft2020_12(),
        schemars::generate::SchemaSettings::draft07(),
    ] {
        let judge = judge(
            settings
                .into_generator()
                .into_root_schema_for::<Theirs>()
                .as_value(),
        );
        assert!(judge.is_valid(&right) && !judge.is_valid(&wrong));
    }
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
struct Legacy {
    #[schemars(range(min = 1, max = 5))]
    stars: u8,
    note: Option<String>,
    replies: Vec<Legacy>,
}

contracts! {
    struct Review { first: Foreign<Legacy>, others: Vec<Foreign<Legacy>> }
    struct Flat { id: u8, #[serde(flatten)] legacy: Foreign<Legacy> }
}

invariant! {
    foreign: Review,
    foreign_flattened: Flat,
}

#[test]
fn a_foreign_type_has_its_schema_enforced() {
    assert_eq!(
        issues(&Review::from_json(
            r#"{"first": {"stars": 9}, "others": []}"#
        )),
        ["/first/replies missing", "/first/stars too_large"]
    );
}

#[test]
fn an_alias_in_a_foreign_type_does_not_escape_its_fields_rules() {
    #[derive(Deserialize, JsonSchema, Debug)]
    struct Water {
        #[serde(alias = "duration")]
        #[schemars(range(max = 60))]
        minutes: Option<u32>,
        #[serde(alias = "afterwards")]
        then: Option<Box<Water>>,
    }
    #[derive(Contract, Debug)]
    struct Flattened {
        #[serde(flatten)]
        water: Foreign<Water>,
    }
    let read = |sent| Foreign::<Water>::from_json(sent);
    assert_eq!(read(r#"{"duration": 15}"#).unwrap().minutes, Some(15));
    assert!(read(r#"{"request_id": 6000}"#).unwrap().then.is_none());
    assert_eq!(
        issues(&read(r#"{"duration": 6000}"#)),
        ["/minutes too_large"]
    );
    assert_eq!(
        issues(&read(r#"{"afterwards": {"duration": 6000}}"#)),
        ["/then/minutes too_large"]
    );
    assert_eq!(
        issues(&Flattened::from_json(r#"{"then": {"duration": 6000}}"#)),
        ["/then/minutes too_large"]
    );
    // A flattened type gets only the keys that its schema declares, and the others are reported.
    let sent = r#"{"duration": 6000}"#;
    let decoded = Flattened::from_json_with(sent, &Options::default()).unwrap();
    assert_eq!(decoded.value.water.minutes, None);
    assert_eq!(decoded.ignored[0].to_string(), "/duration");
}

#[test]
fn a_foreign_default_that_breaks_its_rules_makes_the_key_required() {
    #[derive(Deserialize, JsonSchema, Debug)]
    struct Delete {
        #[serde(default)]
        #[schemars(length(min = 1))]
        prefix: String,
        #[serde(default)]
        #[schemars(range(max = 3))]
        depth: u8,
    }
    let read = |sent| Foreign::<Delete>::from_json(sent);
    assert_eq!(issues(&read("{}")), ["/prefix missing"]);
    let delete = read(r#"{"prefix": "a"}"#).unwrap();
    assert_eq!((&*delete.prefix, delete.depth), ("a", 0));
}
