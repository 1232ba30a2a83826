//! Serde's four layouts.

use std::collections::BTreeMap;

use contract_core::prelude::*;
use contract_tests::issues;

use crate::{contracts, invariant};

contracts! {
    struct Point { x: i8, #[contract(range(min = 0))] y: Option<i8> }

    enum External { Off, On, Level(u8), Move(i8, i8), Jump { to: Point, fast: Option<bool> }, Maybe(Option<u8>) }

    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Internal { Off, At(Point), Box { w: u8, h: u8 }, Labels(BTreeMap<String, u8>), Nothing(()) }

    #[serde(tag = "kind")]
    #[contract(strict)]
    enum StrictInternal { Off, At(Point), Box { w: u8, h: Option<u8> } }

    #[serde(tag = "t", content = "c")]
    enum Adjacent { Off, Level(u8), Move(i8, i8), Jump { to: Point } }

    #[serde(untagged)]
    enum Untagged { Nothing, Small(u8), Number(f64), Text(String), Pair(u8, bool), Many(Vec<Untagged>), At(Point), Named { name: String } }

    #[serde(tag = "kind")]
    enum Open { Known { size: u8 }, Bare, #[serde(other)] Other }

    enum OpenNames { Known, #[serde(other)] Other }

    #[serde(tag = "kind")]
    enum PartlyUntagged { Known { size: u8 }, #[serde(untagged)] Text(String), #[serde(untagged)] At(Point) }

    enum Model { Small, Large, #[serde(untagged)] Custom(String) }

    #[serde(tag = "op")]
    enum Expression { Number { value: i8 }, Add(Operands), Nested(Internal) }
    struct Operands { left: Box<Expression>, right: Option<Box<Expression>> }

    #[serde(tag = "kind")]
    enum Single { Only { size: u8 } }

    #[serde(untagged)]
    enum Nulls { Defaulted { #[serde(default)] a: i8 }, Optional { #[contract(nullable)] a: Option<i8>, b: bool } }

#[contract(name = "Either")]
    enum Either<L, R> { Left(L), Right { value: R } }
}

invariant! {
    external: External,
    internal: Internal,
    strict_internal: StrictInternal,
    adjacent: Adjacent,
    untagged: Untagged,
    other_tag: Open,
    other_name: OpenNames,
    untagged_variants: PartlyUntagged,
    names_or_any_text: Model,
    recursive: Expression,
    recursive_from_inside: Operands,
    single_variant: Single,
    null_picks_the_variant_that_takes_it: Nulls,
    generic: Vec<Either<u8, Option<External>>>,
}

#[test]
fn the_tag_may_come_last() {
    assert_eq!(
        Internal::from_json(r#"{"w": 1, "h": 2, "kind": "box"}"#),
        Ok(Internal::Box { w: 1, h: 2 })
    );
    assert_eq!(
        Adjacent::from_json(r#"{"c": [1, 2], "t": "Move"}"#),
        Ok(Adjacent::Move(1, 2))
    );
}

#[test]
fn a_tagged_union_reports_its_branch_or_its_tags() {
    assert_eq!(
        issues(&Internal::from_json(r#"{"kind": "box", "w": "wide"}"#)),
        ["/h missing", "/w wrong_type"]
    );
    assert_eq!(
        issues(&Internal::from_json(r#"{"w": 1}"#)),
        ["/kind missing"]
    );
    assert_eq!(
        issues(&Internal::from_json(r#"{"kind": "off", "kind": "at"}"#)),
        ["/kind duplicate_key"]
    );
    assert_eq!(
        issues(&External::from_json(r#"{"Level": 1, "Move": [1, 2]}"#)),
        ["/Move unknown_key"]
    );
    assert_eq!(
        issues(&External::from_json(r#"{"Levle": 1}"#)),
        [" no_match"]
    );
    assert_eq!(
        issues(&Open::from_json(r#"{"kind": "Known"}"#)),
        ["/size missing"]
    );
    let unknown = Internal::from_json(r#"{"kind": "lables"}"#).unwrap_err();
    assert_eq!(
        unknown.issues()[0].to_string(),
        r#"(root): expected an object whose "kind" is one of "off", "at", "box", "labels", "nothing", found "kind": "lables". Did you mean "labels"?"#
    );
}

#[test]
fn an_untagged_union_reports_its_closest_branch() {
    assert_eq!(
        issues(&Untagged::from_json(r#"{"x": "1", "y": -1}"#)),
        ["/x wrong_type", "/y too_small"]
    );
    assert_eq!(
        issues(&Untagged::from_json(r#"{"name": 1}"#)),
        ["/name wrong_type"]
    );
    assert_eq!(issues(&Untagged::from_json("true")), [" wrong_type"]);
}

#[test]
fn in_a_union_an_exact_match_beats_a_repair() {
    let lenient = |text| {
        Untagged::from_json_with(text, &Options::lenient())
            .unwrap()
            .value
    };
    assert_eq!(lenient(r#""7""#), Untagged::Text("7".into()));
    assert_eq!(
        [lenient("1"), lenient("1.0")],
        [Untagged::Small(1), Untagged::Number(1.0)]
    );
    assert_eq!(
        lenient("1.0").to_checked_value().unwrap().to_string(),
        "1.0"
    );
    assert_eq!(
        lenient(r#"{"x": "7"}"#),
        Untagged::At(Point { x: 7, y: None })
    );
    let folded =
        Internal::from_json_with(r#"{"Kind": "BOX", "w": "1", "h": 2}"#, &Options::lenient())
            .unwrap();
    assert_eq!(
        (folded.value, folded.repairs.len()),
        (Internal::Box { w: 1, h: 2 }, 3)
    );
}
