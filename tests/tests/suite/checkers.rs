//! The rules of garde and validator. Each crate itself judges seeded values.

use std::fmt::Debug;
use std::sync::LazyLock;

use contract_core::prelude::*;
use contract_tests::harness::property;
use contract_tests::issues;
use garde::rules::pattern::regex::Regex;
use proptest::prelude::*;
use proptest::sample::select;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Pieces on which the crates' ideas of a length, a word, an address or a URL differ from ours.
const PIECES: &[&str] = &[
    "a",
    "b",
    "AB",
    "é",
    "😀",
    "٣",
    "1",
    " ",
    "\n",
    "\r",
    ".",
    "..",
    "@",
    "a@b.co",
    "a@",
    "ä.de",
    "\"q\"",
    "[::1]",
    "::1",
    "1.2.3.4",
    "http://",
    "https://a.b/",
    "Käse",
    "?f[x]=1",
    "x:",
    "_",
];

fn values() -> impl Strategy<Value = Value> {
    let text = || prop::collection::vec(select(PIECES), 0..4).prop_map(|all| all.concat());
    prop_oneof![
        6 => text().prop_map(Value::from),
        2 => prop::collection::vec(text(), 0..4).prop_map(Value::from),
        2 => (-2..12_i32).prop_map(Value::from),
        1 => Just(Value::Null),
    ]
}

/// Sends values under each of the type's keys, all of which are optional.
fn agrees<T: Contract + DeserializeOwned + Debug>(is_valid: fn(&T) -> bool) {
    for key in T::input_schema()["properties"].as_object().unwrap().keys() {
        let verdicts = std::cell::Cell::new([false; 2]);
        property(600, values(), |value| {
            let sent = json!({key: value});
            let Ok(read) = T::deserialize(&sent) else {
                return;
            };
            let ours = T::from_value(&sent);
            assert_eq!(ours.is_ok(), is_valid(&read), "{sent} gives {ours:?}");
            let mut seen = verdicts.get();
            seen[usize::from(ours.is_ok())] |= !value.is_null();
            verdicts.set(seen);
        });
        assert_eq!(verdicts.get(), [true; 2], "{key} has only one verdict");
    }
}

const MOST: usize = 4;
static ANY_CASE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)^[ab]+\d?$").unwrap());
static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\w+$").unwrap());

#[test]
fn garde_gives_the_same_verdicts() {
    fn has_no_dots(text: &Option<String>, (): &()) -> garde::Result {
        match text {
            Some(text) if text.contains('.') => Err(garde::Error::new("has a dot")),
            _ => Ok(()),
        }
    }
    /// No rule here is left to garde, so its `Validate` is never called for the contract.
    #[derive(Contract, Deserialize, garde::Validate, Debug)]
    struct Translated {
        #[garde(length(min = 2, max = MOST))]
        bytes: Option<String>,
        #[garde(length(chars, min = 2, max = 3))]
        chars: Option<String>,
        #[garde(length(utf16, equal = 2))]
        utf16: Option<String>,
        #[garde(length(min = 2), inner(inner(length(max = 3))))]
        items: Option<Vec<String>>,
        #[garde(inner(length(max = 1)))]
        list: Option<Vec<String>>,
        #[garde(range(min = 1, max = 9))]
        number: Option<i8>,
        #[garde(pattern(r"^\w+$"))]
        word: Option<String>,
        #[garde(pattern(r"^[\pL&&[^a]].?$"))]
        odd: Option<String>,
        #[garde(pattern(ANY_CASE))]
        regex: Option<String>,
        #[garde(email)]
        email: Option<String>,
        #[garde(url)]
        url: Option<String>,
        #[garde(ip)]
        ip: Option<String>,
        #[garde(ipv4)]
        ipv4: Option<String>,
        #[garde(ascii, contains("."))]
        ascii: Option<String>,
        #[garde(alphanumeric)]
        alphanumeric: Option<String>,
        #[garde(prefix("a"))]
        prefix: Option<String>,
        #[garde(suffix("."))]
        suffix: Option<String>,
    }
    #[derive(Contract, Deserialize, garde::Validate, Debug)]
    struct Deferred {
        #[garde(custom(has_no_dots))]
        custom: Option<String>,
        #[garde(range(max = self.custom.as_ref().map_or(3, |_| 9)))]
        limit: Option<i8>,
        #[garde(length(graphemes, min = 1, max = 2))]
        graphemes: Option<String>,
    }
    agrees::<Translated>(|value| garde::Validate::validate(value).is_ok());
    agrees::<Deferred>(|value| garde::Validate::validate(value).is_ok());
}

#[test]
fn validator_gives_the_same_verdicts() {
    use validator::{Validate, ValidationError};

    fn is_even(number: i8) -> Result<(), ValidationError> {
        if number % 2 == 0 {
            Ok(())
        } else {
            Err(ValidationError::new("even"))
        }
    }
    #[derive(Contract, Deserialize, Validate, Debug)]
    struct Translated {
        #[validate(length(min = 2, max = 3, message = "Two or three."))]
        chars: Option<String>,
        #[validate(length(equal = 2))]
        items: Option<Vec<String>>,
        #[validate(range(exclusive_min = 1, max = 9))]
        number: Option<i8>,
        #[validate(regex(path = *WORD))]
        word: Option<String>,
        #[validate(email)]
        email: Option<String>,
        #[validate(url)]
        url: Option<String>,
        #[validate(ip(v6 = true))]
        ip: Option<String>,
        #[validate(contains(pattern = "."), does_not_contain(pattern = ".."))]
        dot: Option<String>,
    }
    #[derive(Contract, Deserialize, Validate, Debug)]
    struct Deferred {
        #[validate(custom(function = "is_even"))]
        #[serde(rename = "evenNumber")]
        even: Option<i8>,
    }
    agrees::<Translated>(|value| value.validate().is_ok());
    agrees::<Deferred>(|value| value.validate().is_ok());
    assert_eq!(
        issues(&Deferred::from_json(r#"{"evenNumber": 1}"#)),
        ["/evenNumber custom"]
    );
}

#[test]
fn garde_counts_graphemes() {
    #[derive(Contract, garde::Validate, Debug)]
    struct Initials(#[garde(length(graphemes, equal = 2))] String);
    for (text, is_valid) in [("e\u{301}🇫🇷", true), ("e\u{301}", false), ("abc", false)] {
        assert_eq!(
            Initials::from_value(&text.into()).is_ok(),
            is_valid,
            "{text}"
        );
    }
    // JSON Schema counts code points, so it has no keyword for this.
    assert_eq!(Initials::input_schema().get("maxLength"), None);
}

#[test]
fn required_refuses_an_absent_key_and_null() {
    #[derive(Contract, Debug)]
    #[allow(dead_code)]
    struct Rename {
        #[garde(required)]
        name: Option<String>,
    }
    let expected =
        json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
    assert_eq!(*Rename::input_schema(), expected);
    assert_eq!(issues(&Rename::from_json("{}")), ["/name missing"]);
    assert_eq!(
        issues(&Rename::from_json(r#"{"name": null}"#)),
        ["/name custom"]
    );
}

#[test]
fn dive_reaches_a_hand_written_validate() {
    #[derive(Contract, Debug)]
    struct Port(u16);
    impl garde::Validate for Port {
        type Context = ();

        fn validate_into(
            &self,
            (): &(),
            path: &mut dyn FnMut() -> garde::Path,
            report: &mut garde::Report,
        ) {
            if self.0 < 1024 {
                report.append(path(), garde::Error::new("is reserved"));
            }
        }
    }
    #[derive(Contract, garde::Validate, Debug)]
    struct Listen {
        #[garde(dive)]
        ports: Vec<Port>,
    }
    #[derive(Contract, Debug)]
    #[allow(dead_code)]
    struct WithoutTheDerive {
        #[garde(dive)]
        listen: Listen,
    }
    let sent = r#"{"listen": {"ports": [8080, 80]}}"#;
    assert_eq!(
        issues(&WithoutTheDerive::from_json(sent)),
        ["/listen/ports/1 custom"]
    );
    #[derive(Contract, garde::Validate, Debug)]
    struct Generic<T: garde::Validate<Context = ()>> {
        #[garde(dive)]
        port: Port,
        #[garde(dive)]
        other: T,
    }
    assert_eq!(
        issues(&Generic::<Port>::from_json(r#"{"port": 80, "other": 81}"#)),
        ["/other custom", "/port custom"]
    );
    assert!(Generic::<Port>::from_json(r#"{"port": 8080, "other": 8081}"#).is_ok());
}

#[test]
fn dive_needs_no_context_for_rules_that_are_translated() {
    #[derive(Contract, garde::Validate, Debug)]
    #[garde(context(u8))]
    struct Inner(#[garde(range(min = 1))] u8);
    #[derive(Contract, garde::Validate, Debug)]
    #[garde(context(u8))]
    struct Outer(#[garde(dive)] Vec<Inner>);
    assert_eq!(issues(&Outer::from_json("[1, 0]")), ["/1 too_small"]);
}

#[test]
fn an_output_does_not_publish_a_pattern_that_a_client_reads_otherwise() {
    #[derive(Contract, serde::Serialize)]
    struct City(#[garde(pattern(r"^\w+$"))] String);
    assert_eq!(City::input_schema()["pattern"], r"^\w+$");
    assert_eq!(City::output_schema().get("pattern"), None);
    assert!(City("Köln".into()).to_checked_value().is_ok());
    assert!(City("a b".into()).to_checked_value().is_err());
}
