//! Each serde key, in the direction that it applies to.

use contract_core::prelude::*;
use contract_tests::issues;
use serde_json::json;

use crate::{contracts, invariant};

fn seven() -> u8 {
    7
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(number: &u8, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u8, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(D::Error::custom)
    }
}

contracts! {
    #[serde(rename_all(serialize = "SCREAMING-KEBAB-CASE", deserialize = "camelCase"), deny_unknown_fields)]
    struct Renamed {
        file_path: String,
        #[serde(rename(deserialize = "in", serialize = "out"))] both_ways: u8,
        #[serde(alias = "colour")] color: Option<bool>,
        r#type: bool,
    }

    struct Skipping {
        #[serde(skip)] hidden: Vec<u8>,
        #[serde(skip_serializing)] read_only: u8,
        #[serde(skip_deserializing, default = "seven")] written_only: u8,
        #[serde(skip_serializing_if = "Option::is_none")] note: Option<String>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")] tags: Vec<u8>,
        #[serde(default = "seven")] size: u8,
    }

    #[derive(Default)]
    #[serde(default, expecting = "settings")]
    struct Settings { size: u8, name: String }

    struct Trailing(u8, #[serde(skip)] bool, #[serde(default)] u8);

    #[serde(transparent)]
    struct Transparent { #[contract(range(max = 9))] value: u8, #[serde(skip)] cached: bool }

    #[serde(tag = "type", rename = "marker")]
    struct Tagged { size: u8 }

    #[serde(rename_all = "kebab-case", rename_all_fields = "PascalCase")]
    enum Variants {
        #[serde(alias = "halt")] FullStop,
        #[serde(alias = "run")] GoFar { top_speed: u8 },
        #[serde(rename_all = "UPPERCASE", rename(serialize = "w", deserialize = "r"))] Back { steps: u8 },
        #[serde(skip_deserializing)] Reported(bool),
        #[serde(skip)] #[allow(dead_code)] Internal(std::time::Duration),
        Quiet(#[serde(skip)] u8),
    }

    #[serde(from = "Vec<bool>", into = "u8")]
    struct Count(u8);

    #[serde(try_from = "String", into = "String")]
    struct Word(char);

    struct WithFunctions {
        #[serde(with = "as_text")] #[contract(wire = String, pattern = "^[0-9]+$")] both: u8,
        #[serde(serialize_with = "as_text::serialize")] #[contract(wire = String)] written: u8,
        #[serde(deserialize_with = "as_text::deserialize", default = "seven")] #[contract(wire = String)] read: u8,
    }

    #[serde(bound = "T: serde::Serialize + serde::de::DeserializeOwned", crate = "serde")]
    struct Bounded<T> { value: T }
}

impl From<Vec<bool>> for Count {
    fn from(flags: Vec<bool>) -> Self {
        Self(flags.len() as u8)
    }
}

impl From<Count> for u8 {
    fn from(count: Count) -> Self {
        count.0
    }
}

impl TryFrom<String> for Word {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.chars().next().map(Self).ok_or("send a word")
    }
}

impl From<Word> for String {
    fn from(word: Word) -> Self {
        word.0.into()
    }
}

invariant! {
    check_ruled;
    try_from: Vec<Word>,
    functions: WithFunctions,
}

invariant! {
    renames: Renamed,
    skips_and_defaults: Skipping,
    container_default: Settings,
    tuple_default: Trailing,
    transparent: Transparent,
    tag_on_a_struct: Tagged,
    variants: Variants,
    from_and_into: Count,
    bound: Bounded<u8>,
}

fn keys(schema: &serde_json::Value) -> Vec<&str> {
    schema["properties"]
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

#[test]
fn each_view_has_its_own_names() {
    assert_eq!(
        keys(Renamed::input_schema()),
        ["filePath", "in", "color", "type"]
    );
    assert_eq!(
        keys(Renamed::output_schema()),
        ["FILE-PATH", "out", "COLOR", "TYPE"]
    );
    assert_eq!(
        keys(Skipping::input_schema()),
        ["read_only", "note", "tags", "size"]
    );
    assert_eq!(
        keys(Skipping::output_schema()),
        ["written_only", "note", "tags", "size"]
    );
    assert_eq!(
        Skipping::output_schema()["required"],
        json!(["written_only", "size"])
    );
    assert_eq!(
        Variants::Reported(true).to_checked_value(),
        Ok(json!({"reported": true}))
    );
    assert_eq!(
        issues(&Variants::from_json(r#"{"reported": true}"#)),
        [" no_match"]
    );
}

#[test]
fn an_alias_is_read_but_not_published() {
    let base = r#""filePath": "a", "in": 1, "type": true"#;
    assert_eq!(
        Renamed::from_json(&format!(r#"{{{base}, "colour": true}}"#))
            .unwrap()
            .color,
        Some(true)
    );
    assert_eq!(
        issues(&Renamed::from_json(&format!(
            r#"{{{base}, "colour": true, "color": true}}"#
        ))),
        ["/color duplicate_key"]
    );
    assert_eq!(Variants::from_json(r#""halt""#), Ok(Variants::FullStop));
    assert_eq!(
        Variants::from_json(r#"{"run": {"TopSpeed": 2}}"#),
        Ok(Variants::GoFar { top_speed: 2 })
    );
    assert!(!Variants::input_schema().to_string().contains("halt"));
}

#[test]
fn a_failed_conversion_is_an_issue_at_its_place() {
    let invalid = Vec::<Word>::from_json(r#"["a", "", 1]"#).unwrap_err();
    assert_eq!(invalid.issues()[0].to_string(), "/1: send a word.");
    assert_eq!(invalid.issues().len(), 2);
    assert_eq!(
        issues(&WithFunctions::from_json(
            r#"{"both": "999", "written": 1}"#
        )),
        ["/both custom"]
    );
}

#[test]
#[allow(deprecated, reason = "each field has a warning")]
fn of_two_defaults_the_one_that_states_a_value_is_used_and_published() {
    #[derive(Contract)]
    struct Page {
        #[contract(default)]
        #[serde(default = "seven")]
        size: u8,
        #[contract(default = 5)]
        #[serde(default = "seven")]
        number: u8,
    }
    let page = Page::from_json("{}").unwrap();
    assert_eq!((page.size, page.number), (7, 5));
    assert_eq!(Page::input_schema()["properties"]["size"]["default"], 7);
}
