use std::collections::BTreeMap;

use contract_core::prelude::*;
use contract_tests::issues;
use serde_json::{Value, json};

use crate::{contracts, invariant};

contracts! {
    struct Paging { #[contract(range(min = 1))] page_size: u8, cursor: Option<String> }
    struct Search { query: String, #[serde(flatten)] paging: Paging }

    #[contract(strict)]
    struct StrictSearch { #[serde(flatten)] search: Search, exact: bool }

    #[serde(tag = "by")]
    enum Target { Name { name: String }, Id { id: u8 }, All }
    enum Action { Stop, Wait(u8), Go { far: bool } }
    enum Speed { Slow, Fast }
    #[serde(untagged)]
    enum Source { Link { url: String }, File { file: String } }

    #[contract(strict)]
    struct Command { id_list: Vec<u8>, #[serde(flatten)] target: Target, #[serde(flatten)] source: Source }
    #[contract(strict)]
    struct Act { #[serde(flatten)] action: Action, #[serde(flatten)] speed: Speed }

    struct WithRest { size: u8, #[serde(flatten)] paging: Paging, #[serde(flatten)] rest: BTreeMap<String, bool> }
    struct WithAny { size: u8, #[serde(flatten)] rest: Value }
    struct MaybePaged { query: String, #[serde(flatten)] paging: Option<Paging> }
    struct Wrapped<T> { id: u8, #[serde(flatten)] inner: T }

    #[serde(tag = "step")]
    enum Step { Find { #[serde(flatten)] search: Search }, Run(Command) }
}

invariant! {
    structs: Search,
    nested_under_strict: StrictSearch,
    enums_under_strict: Command,
    external_enums: Act,
    map: WithRest,
    any_value: WithAny,
    optional: MaybePaged,
    generic: Wrapped<Box<Search>>,
    inside_variants: Step,
}

#[test]
fn every_part_reports_at_once_and_each_issue_once() {
    let result = StrictSearch::from_json(
        r#"{"page_size": 0, "exact": 1, "extra": 1, "cursor": "a", "cursor": "b"}"#,
    );
    assert_eq!(
        issues(&result),
        [
            "/cursor duplicate_key",
            "/exact wrong_type",
            "/extra unknown_key",
            "/page_size too_small",
            "/query missing"
        ]
    );
    assert_eq!(result.unwrap_err().issues().len(), 5);
    assert_eq!(
        StrictSearch::input_schema()["required"],
        json!(["exact", "query", "page_size"])
    );
}

#[test]
fn repairs_and_skipped_keys_are_listed_once() {
    let decoded = Search::from_json_with(
        r#""{\"query\": \"a\", \"pageSize\": \"3\", \"other\": 1}""#,
        &Options::lenient(),
    )
    .unwrap();
    assert_eq!(decoded.value.paging.page_size, 3);
    assert_eq!((decoded.repairs.len(), decoded.ignored.len()), (3, 1));
}

#[test]
fn half_an_optional_part_is_an_issue_not_none() {
    assert_eq!(
        MaybePaged::from_json(r#"{"query": "a"}"#).unwrap().paging,
        None
    );
    assert_eq!(
        issues(&MaybePaged::from_json(r#"{"query": "a", "page_size": 0}"#)),
        ["/page_size too_small"]
    );
}
