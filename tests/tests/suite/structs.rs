//! Structs and their constraints.

use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;
use std::path::PathBuf;

use contract_core::prelude::*;
use contract_tests::harness::{check_input, check_repairing};
use contract_tests::issues;
use serde_json::json;

use crate::{contracts, invariant};

const MOST: u32 = 40;
type MaybeText = Option<String>;

contracts! {
    #[serde(rename_all = "snake_case")]
    enum Mode { Fast, OnHold }

    struct Plain { text: String, path: PathBuf, flag: bool, count: u8, ratio: f64, mode: Mode, tags: Vec<String>, note: MaybeText }

    #[contract(strict)]
    struct Constrained {
        #[contract(range(min = 1, max = MOST))] limit: u32,
        #[contract(range(exclusive_min = 0, exclusive_max = 1))] share: f64,
        #[contract(range(max = 0.1))] small: Option<f32>,
        #[contract(multiple_of = 5)] minutes: i64,
        #[contract(length(min = 1, max = 3))] code: String,
        #[contract(pattern = "^[a-z]+$")] slug: Option<String>,
        #[contract(format = "email")] mail: Option<String>,
        #[contract(unique, length(max = 2), each(range(max = 9)))] seats: Vec<u8>,
        #[contract(each(each(length(max = 2))))] grid: Option<Vec<Vec<String>>>,
        #[contract(length(max = 1), each(range(min = 0)))] stock: Option<BTreeMap<String, i8>>,
    }

    struct Nested { first: Plain, rest: Vec<Plain>, #[contract(nullable)] next: Option<Mode> }
    struct Unit;
    struct Empty {}
    struct Pair(u8, #[contract(length(max = 2))] String);
    struct Slug(#[contract(pattern = "^[a-z]+$", length(max = 3))] String);
    struct Slugs { one: Slug, many: Vec<Slug>, #[contract(pattern = "^a", length(min = 2))] narrower: Option<Slug> }

    struct Page<T, const N: usize> where T: Clone { items: Vec<T>, #[serde(skip)] size: PhantomData<[T; N]> }
    struct Tree<T> { value: T, children: Vec<Tree<T>>, parent: Option<Box<Self>> }
    struct Folder { entries: Vec<Entry> }
    struct Entry { name: String, #[contract(length(max = 1))] inner: Option<Forest>, folder: Option<Folder> }
    struct Forest(Vec<Entry>);
    struct Namesakes { a: left::Node, b: right::Node }
    struct Keyed { by_slug: HashMap<String, Slug> }
}

mod left {
    crate::contracts!(
        pub struct Node {
            next: Option<Box<Node>>,
            size: u8,
        }
    );
}

mod right {
    crate::contracts!(
        pub struct Node {
            next: Option<Box<Node>>,
            name: String,
        }
    );
}

invariant! {
    plain: Plain,
    constrained: Constrained,
    nested: Nested,
    unit: Unit,
    empty: Empty,
    tuple: Pair,
    a_newtype_carries_its_rules: Slugs,
    generic: Page<Mode, 2>,
    recursive: Tree<u8>,
    two_instances_of_one_generic: (Tree<bool>, Tree<String>),
    mutually_recursive: Folder,
    constraint_on_a_type_being_described: Forest,
    two_types_of_one_name: Namesakes,
    map_of_newtypes: Keyed,
    top_level_array: Vec<Plain>,
}

#[derive(Contract, Debug, PartialEq, Default)]
enum Order {
    #[default]
    #[serde(rename = "asc")]
    Ascending,
    Descending,
}

#[derive(Contract, Debug, PartialEq)]
struct Defaults {
    #[contract(default)]
    order: Order,
    #[contract(default = 10, range(max = 50))]
    limit: u8,
    #[contract(default = "utf-8")]
    encoding: String,
    #[contract(default = 2)]
    scale: f64,
    #[contract(default = 3)]
    depth: Option<u16>,
    #[contract(default = vec![Order::Descending])]
    then: Vec<Order>,
}

#[test]
fn defaults_are_published_and_used_without_serde() {
    check_input::<Defaults>();
    let expected = Defaults {
        order: Order::Ascending,
        limit: 10,
        encoding: "utf-8".into(),
        scale: 2.0,
        depth: Some(3),
        then: vec![Order::Descending],
    };
    assert_eq!(Defaults::from_json(r#"{"limit": null}"#), Ok(expected));
    let published = serde_json::json!({"order": "asc", "limit": 10, "encoding": "utf-8", "scale": 2.0, "depth": 3, "then": ["Descending"]});
    assert_eq!(Defaults::input_shape().decode("{}"), Ok(published));
}

#[derive(Contract, Debug, PartialEq)]
struct Forgiving {
    #[contract(semantic_bool)]
    flag: bool,
    #[contract(semantic_number)]
    count: Option<u8>,
    #[contract(lenient)]
    tags: Vec<Mode>,
    plain: Option<bool>,
}

#[test]
fn a_repair_is_allowed_only_where_it_is_asked_for() {
    check_repairing::<Forgiving>();
    let decoded = Forgiving::from_json_with(
        r#"{"flag": " TRUE", "count": "7", "tags": "On Hold"}"#,
        &Options::default(),
    )
    .unwrap();
    assert_eq!(
        decoded.value,
        Forgiving {
            flag: true,
            count: Some(7),
            tags: vec![Mode::OnHold],
            plain: None
        }
    );
    let repairs = Vec::from_iter(decoded.repairs.iter().map(ToString::to_string));
    assert_eq!(
        repairs,
        [
            "/flag: boolean_from_text",
            "/count: number_from_text",
            "/tags: wrapped_in_array",
            "/tags/0: enum_spelling"
        ]
    );
    let refused =
        Forgiving::from_json(r#"{"flag": 1, "count": "true", "tags": [], "plain": "true"}"#);
    assert_eq!(
        issues(&refused),
        ["/count wrong_type", "/flag wrong_type", "/plain wrong_type"]
    );
}

#[test]
fn absent_null_and_a_value_are_three_results() {
    #[derive(Contract, Debug, PartialEq)]
    struct Patch {
        owner: Option<Option<String>>,
    }
    check_input::<Patch>();
    let owner = |text| Patch::from_json(text).unwrap().owner;
    assert_eq!(
        [
            owner("{}"),
            owner(r#"{"owner": null}"#),
            owner(r#"{"owner": "a"}"#)
        ],
        [None, Some(None), Some(Some("a".into()))]
    );
}

#[test]
fn an_associated_type_is_bounded_in_place_of_its_parameter() {
    trait Source {
        type Id;
    }
    struct Disk;
    impl Source for Disk {
        type Id = u8;
    }
    #[derive(Contract)]
    struct Request<S: Source> {
        id: S::Id,
        #[contract(default)]
        others: Vec<S::Id>,
    }
    let request = Request::<Disk>::from_json(r#"{"id": 4}"#).unwrap();
    assert_eq!((request.id, request.others), (4, vec![]));
}

#[test]
fn docs_from_a_file_keep_their_line_breaks() {
    /// A comment that
    /// is wrapped.
    ///
    #[doc = include_str!("usage.txt")]
    #[derive(Contract)]
    struct Find {}

    #[doc = include_str!("usage.txt")]
    #[tool]
    fn find() {}

    let usage = "Usage:\n  find PATH\nOne line.\nAnother line.";
    assert_eq!(
        Find::input_schema()["description"],
        format!("A comment that is wrapped.\n\n{usage}")
    );
    assert!(
        format!("{:?}", find_tool::<()>().definition().description())
            .contains(&format!("{usage:?}"))
    );
}

#[test]
fn a_keyword_of_ones_own_is_published_and_changes_no_verdict() {
    const WIDTH: u8 = 40;
    #[derive(Contract, Debug)]
    #[contract(extend("x-form" = {"columns": [1, 2]}))]
    struct Note {
        #[contract(extend("x-width" = WIDTH, "x-maxLength" = 1))]
        text: String,
        #[contract(each(extend("x-chip" = true)))]
        tags: Option<Vec<String>>,
    }

    let schema = Note::input_schema();
    assert_eq!(schema["x-form"], json!({"columns": [1, 2]}));
    assert_eq!(
        schema["properties"]["text"],
        json!({"type": "string", "x-width": 40, "x-maxLength": 1})
    );
    assert_eq!(schema["properties"]["tags"]["items"]["x-chip"], true);
    let note = Note::from_json(r#"{"text": "long"}"#).unwrap();
    assert_eq!((note.text.as_str(), note.tags), ("long", None));
}
