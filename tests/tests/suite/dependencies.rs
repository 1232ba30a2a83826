//! `requires` and `conflicts_with`, judged by `jsonschema` on the published schema.

use contract_core::prelude::*;
use contract_core::{Diff, Side};
use contract_tests::{issues, judge};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::type_cases::{refuses, takes};

#[derive(Contract, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Read {
    #[contract(requires = end_line)]
    start_line: Option<u32>,
    #[serde(alias = "until")]
    end_line: Option<u32>,
    #[contract(conflicts_with = start_line, conflicts_with = end_line)]
    heading: Option<String>,
}

#[derive(Contract, Debug, PartialEq)]
struct Purge {
    #[contract(default, conflicts_with = limit, requires = confirm)]
    all: bool,
    #[contract(default)]
    confirm: bool,
    #[contract(default = 10)]
    limit: u8,
    #[contract(requires = limit, requires = filter)]
    page: Option<u8>,
    filter: Option<Value>,
}

#[derive(Contract, Debug, PartialEq)]
#[serde(tag = "kind")]
enum Action {
    Read(Read),
    Move {
        #[contract(requires = to)]
        from: Option<u8>,
        to: Option<u8>,
    },
}

#[derive(Contract, Debug, PartialEq)]
#[contract(strict)]
struct Open {
    path: Option<String>,
    #[serde(flatten)]
    part: Read,
}

/// Gives the type every object that can be made of some of these entries.
fn agrees_with_its_schema<T: Contract + Send + 'static>(entries: &[(&str, Value)]) {
    let (judge, mut verdicts) = (judge(T::input_schema()), [0; 2]);
    let imported = Shape::from_schema(T::input_schema()).unwrap();
    for chosen in 0..1 << entries.len() {
        let entries = entries
            .iter()
            .enumerate()
            .filter(|(at, _)| chosen >> at & 1 == 1);
        let sent: Value = entries.map(|(_, entry)| entry.clone()).collect();
        let mut without_nulls = sent.clone();
        without_nulls
            .as_object_mut()
            .unwrap()
            .retain(|_, value| !value.is_null());
        let is_valid = judge.is_valid(&without_nulls);
        let options = Options::default().allow_lookalikes();
        let ours = [
            T::from_json_with(&sent.to_string(), &options).is_ok(),
            T::from_value_with(&sent, &options).is_ok(),
            T::input_shape().check(&sent, &options).is_ok(),
            imported.check(&sent, &options).is_ok(),
        ];
        assert_eq!(ours, [is_valid; 4], "{sent} against {}", T::input_schema());
        verdicts[usize::from(is_valid)] += 1;
    }
    assert!(verdicts.iter().all(|count| *count > 0), "{verdicts:?}");
    for (old, new) in [(&imported, T::input_shape()), (T::input_shape(), &imported)] {
        let diff = Diff::of_shapes(old, new, Side::Input);
        assert!(!diff.is_breaking(), "{diff}");
    }
}

#[test]
fn the_schema_says_what_is_enforced() {
    let lines = [
        ("startLine", json!(1)),
        ("startLine", Value::Null),
        ("endLine", json!(2)),
        ("endLine", Value::Null),
        ("heading", json!("a")),
    ];
    agrees_with_its_schema::<Read>(&lines);
    agrees_with_its_schema::<Open>(&lines);
    let variants = [
        ("kind", json!("Read")),
        ("kind", json!("Move")),
        ("from", json!(1)),
        ("to", json!(1)),
    ];
    agrees_with_its_schema::<Action>(&[&lines[..], &variants].concat());
    agrees_with_its_schema::<Purge>(&[
        ("all", json!(true)),
        ("all", json!(false)),
        ("confirm", json!(true)),
        ("confirm", json!(false)),
        ("limit", json!(10)),
        ("limit", json!(5)),
        ("page", json!(2)),
        ("filter", json!({})),
        ("filter", Value::Null),
    ]);
    assert_eq!(
        Read::input_schema()["dependentRequired"],
        json!({"startLine": ["endLine"]})
    );
    assert!(!Read::output_schema().to_string().contains("dependent"));
}

#[test]
fn a_null_that_means_absent_and_a_repeated_default_are_not_given() {
    takes::<Read>(&["{}", r#"{"heading":"a","startLine":null,"endLine":null}"#]);
    refuses::<Read>(&[r#"{"startLine":1,"endLine":null}"#]);
    takes::<Purge>(&[
        r#"{"all":false,"limit":5}"#,
        r#"{"all":true,"confirm":true,"limit":10}"#,
        r#"{"page":2,"limit":10,"filter":1}"#,
    ]);
    refuses::<Purge>(&[
        r#"{"all":true,"confirm":false}"#,
        r#"{"all":true,"confirm":true,"limit":5}"#,
        r#"{"page":2,"filter":1}"#,
    ]);
}

#[test]
fn an_alias_a_repair_or_a_hand_written_impl_does_not_escape_the_rule() {
    takes::<Read>(&[r#"{"startLine":1,"until":2}"#]);
    refuses::<Read>(&[r#"{"heading":"a","until":2}"#]);
    let lenient = Options::lenient();
    assert!(Read::from_json_with(r#"{"start_line":1,"end_line":2}"#, &lenient).is_ok());
    assert!(Read::from_json_with(r#"{"start_line":1,"end_line":null}"#, &lenient).is_err());
    assert!(Purge::from_json_with(r#"{"all":"true","confirm":"true"}"#, &lenient).is_ok());
    assert!(Purge::from_json_with(r#"{"all":"true","confirm":"false"}"#, &lenient).is_err());

    #[derive(Contract, Debug)]
    struct Pair {
        #[contract(requires = b)]
        a: Option<u8>,
        b: Option<u8>,
    }
    impl<'de> Deserialize<'de> for Pair {
        fn deserialize<D: serde::Deserializer<'de>>(sent: D) -> Result<Self, D::Error> {
            let sent = Value::deserialize(sent)?;
            let [a, b] = ["a", "b"].map(|key| u8::deserialize(&sent[key]).ok());
            Ok(Self { a, b })
        }
    }
    takes::<Pair>(&[r#"{"a":1,"b":2}"#]);
    refuses::<Pair>(&[r#"{"a":1}"#, r#"{"a":1,"b":"dropped"}"#]);
}

#[test]
fn the_message_names_both_keys() {
    let result = Read::from_json(r#"{"startLine":1,"heading":"a"}"#);
    assert_eq!(issues(&result), [" no_match", "/endLine missing"]);
    let message = result.unwrap_err().to_string();
    for fact in [
        r#""startLine" requires "endLine""#,
        r#"at most one of "heading" and "startLine""#,
    ] {
        assert!(message.contains(fact), "{message}");
    }
}

/// Reads some lines.
#[tool]
fn lines(#[contract(requires = _end)] _start: Option<u8>, _end: Option<u8>) {}

/// Acts.
#[tool]
fn act(#[args] _action: Action) {}

#[test]
fn every_provider_is_told_in_keywords_or_in_words() {
    let tools: Toolset = Toolset::from_tools([lines_tool(), act_tool()]).unwrap();
    assert!(tools.prepare("lines", r#"{"start":1,"end":null}"#).is_err());
    assert!(
        tools
            .prepare("lines", r#"{"start":null,"end":null}"#)
            .is_ok()
    );
    let mut in_words = 0;
    for dialect in Dialect::ALL {
        let listed = tools.listing(*dialect).tools().to_string();
        for (key, other) in [("start", "end"), ("from", "to")] {
            let has_words = listed.contains(&format!(r#"\"{key}\" requires \"{other}\""#));
            let has_keyword =
                listed.contains(&format!(r#""dependentRequired":{{"{key}":["{other}"]}}"#));
            assert!(has_words != has_keyword, "{dialect:?}: {listed}");
            in_words += usize::from(has_words);
        }
    }
    assert!(in_words > 0);
}

#[test]
fn adding_a_rule_is_a_breaking_change_and_removing_one_is_safe() {
    #[derive(Contract)]
    #[serde(tag = "kind")]
    #[allow(dead_code, reason = "only the shape is looked at")]
    enum Before {
        Read(Read),
        Move { from: Option<u8>, to: Option<u8> },
    }
    let (before, after) = (Before::input_shape(), Action::input_shape());
    assert!(Diff::of_shapes(before, after, Side::Input).is_breaking());
    assert!(!Diff::of_shapes(after, before, Side::Input).is_breaking());
}
