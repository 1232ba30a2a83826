//! Types that have a hand-written `Deserialize`.
#![allow(dead_code, reason = "only the schemas and the verdicts are looked at")]

use std::collections::BTreeMap;

use contract_core::prelude::*;
use contract_tests::issues;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;
use serde_with::DeserializeFromStr;

use crate::type_cases::{read, refuses, takes};

/// Implements `Deserialize` by reading a `$raw` and converting it; `None` refuses it.
macro_rules! by_hand {
    ($name:ty, $raw:ty, $convert:expr) => {
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let convert: fn($raw) -> Option<Self> = $convert;
                convert(<$raw>::deserialize(from)?)
                    .ok_or_else(|| D::Error::custom("is not allowed"))
            }
        }
    };
}

#[derive(Contract, Serialize, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
struct SafePath(#[contract(length(min = 1))] String);
by_hand!(SafePath, String, |path| (!path.contains(".."))
    .then(|| Self(path.trim().into())));

#[test]
fn a_hand_written_impl_is_asked_wherever_its_type_stands() {
    #[derive(Contract, Debug)]
    struct Copy {
        from: Option<Box<SafePath>>,
        #[contract(default)]
        more: Vec<SafePath>,
        #[contract(default)]
        sizes: BTreeMap<SafePath, u8>,
    }
    let sent = r#"{"from": "..", "more": ["a", "../b", " ", 1], "sizes": {"..": 1}}"#;
    assert_eq!(
        issues(&Copy::from_json(sent)),
        [
            "/from custom",
            "/more/1 custom",
            "/more/2 too_small",
            "/more/3 wrong_type",
            "/sizes/.. custom"
        ]
    );
    assert_eq!(read::<SafePath>(r#"" a ""#), r#"SafePath("a")"#);
}

#[test]
fn a_struct_that_is_read_through_a_helper_keeps_our_rules_too() {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Raw {
        first: u8,
        last: u8,
        dry_run: Option<bool>,
    }
    #[derive(Contract, Debug)]
    #[serde(rename_all = "camelCase")]
    struct Span {
        #[contract(default = 1, validate = is_odd)]
        first: u8,
        #[contract(range(max = 9))]
        last: u8,
        dry_run: Option<bool>,
    }
    by_hand!(Span, Raw, |Raw {
                             first,
                             last,
                             dry_run,
                         }| (first <= last)
        .then_some(Self {
            first,
            last,
            dry_run
        }));
    fn is_odd(number: &u8) -> Result<(), &'static str> {
        if number % 2 == 1 {
            Ok(())
        } else {
            Err("must be odd")
        }
    }

    takes::<Span>(&[r#"{"first": 1, "last": 2.0}"#, r#"{"last": 2, "trace": 7}"#]);
    for (sent, issue) in [
        (r#"{"first": 3, "last": 2}"#, " custom"),
        (r#"{"first": 1, "last": 10}"#, "/last too_large"),
        (r#"{"first": 2, "last": 3}"#, "/first custom"),
        (
            r#"{"first": 1, "last": 2, "dry_run": true}"#,
            "/dry_run unknown_key",
        ),
    ] {
        assert_eq!(issues(&Span::from_json(sent)), [issue], "{sent}");
    }
    let sent = r#"{"first": 1, "last": "2", "dry_run": true}"#;
    let repaired = Span::from_json_with(sent, &Options::lenient()).unwrap();
    assert_eq!(repaired.value.dry_run, Some(true));
}

#[test]
fn attributes_that_hide_the_derives_visitor_do_not_hide_a_hand_written_impl() {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Raw {
        Id(u8),
        Name(String),
    }
    #[derive(Contract, Debug)]
    #[serde(untagged)]
    enum Target {
        Id(u8),
        Name(String),
    }
    by_hand!(Target, Raw, |raw| match raw {
        Raw::Id(id) => (id > 0).then_some(Self::Id(id)),
        Raw::Name(name) => Some(Self::Name(name)),
    });
    #[derive(Contract, Debug)]
    #[serde(transparent)]
    struct Filled(Vec<u8>);
    by_hand!(Filled, Vec<u8>, |all| (!all.is_empty())
        .then_some(Self(all)));

    takes::<(Target, Filled)>(&["[1, [1]]", r#"["a", [1]]"#]);
    refuses::<(Target, Filled)>(&["[0, [1]]", "[1, []]"]);
}

/// Through serde, which knows no `#[contract(default)]`, each of these would be `None`.
#[test]
fn a_derived_impl_is_not_read_through() {
    crate::contracts! {
        struct Plain { #[contract(default = 5)] size: Option<u8> }
        struct Newtype(Plain);
        #[serde(transparent)] struct Transparent(Vec<Plain>);
        #[serde(untagged)] enum Untagged { Only(Plain) }
        #[serde(tag = "t")] enum Internal { Only(Plain) }
        #[serde(tag = "t", content = "c")] enum Adjacent { Only(Plain) }
        enum Mixed { Unit, #[serde(untagged)] Only(Plain) }
        struct Flat { #[serde(flatten)] plain: Plain }
        struct Generic<T> { inner: T }
    }
    type All = (
        Plain,
        Newtype,
        Transparent,
        Untagged,
        Internal,
        Adjacent,
        Mixed,
        Flat,
        Generic<Plain>,
    );
    let sent =
        r#"[{}, {}, [{}], {}, {"t": "Only"}, {"t": "Only", "c": {}}, {}, {}, {"inner": {}}]"#;
    assert_eq!(read::<All>(sent).matches("Some(5)").count(), 9);
}

#[test]
fn the_schema_says_what_the_impl_takes() {
    #[derive(Contract, Debug, serde_repr::Deserialize_repr, Default)]
    #[repr(i8)]
    enum Level {
        Low = -1,
        #[default]
        High = 5,
    }
    #[derive(Contract, Debug)]
    enum State {
        InProgress,
        Done,
    }
    by_hand!(State, String, |name| match name.as_str() {
        "in_progress" | "wip" => Some(Self::InProgress),
        "done" => Some(Self::Done),
        _ => None,
    });
    #[derive(Contract, Debug, DeserializeFromStr)]
    struct Size {
        #[contract(range(max = 99))]
        width: u8,
    }
    impl std::str::FromStr for Size {
        type Err = std::num::ParseIntError;

        fn from_str(text: &str) -> Result<Self, Self::Err> {
            text.trim_end_matches("px")
                .parse()
                .map(|width| Self { width })
        }
    }
    #[derive(Contract, Debug)]
    struct Ticket {
        #[contract(default)]
        level: Level,
    }

    assert_eq!(Level::input_schema()["enum"], json!([-1, 5]));
    assert_eq!(Ticket::input_schema()["properties"]["level"]["default"], 5);
    assert_eq!(
        State::input_schema()["enum"],
        json!(["in_progress", "done"])
    );
    assert_eq!(read::<State>(r#""wip""#), "InProgress");
    assert_eq!(*Size::input_schema(), json!({"type": "string"}));
    takes::<Size>(&[r#""12px""#]);
    refuses::<Size>(&[r#""120px""#, r#"{"width": 12}"#]);
}

#[test]
#[should_panic = "write `#[contract(wire = Type)]`"]
fn a_generic_type_with_a_hand_written_impl_must_say_what_is_on_the_wire() {
    #[derive(Contract)]
    struct NonEmpty<T: Clone>(Vec<T>);
    impl<'de, T: Clone + Deserialize<'de>> Deserialize<'de> for NonEmpty<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            Vec::deserialize(from).map(Self)
        }
    }
    NonEmpty::<bool>::input_shape();
}

/// Types whose bounds no stand-in argument meets.
mod bounded {
    use std::marker::PhantomData;

    use super::*;

    trait Entity {}
    #[derive(Contract, Deserialize, Debug)]
    struct User {
        name: Option<String>,
    }
    impl Entity for User {}

    #[derive(Contract, Debug)]
    struct Checked<T>(T);
    impl<'de, T: Entity + Deserialize<'de>> Deserialize<'de> for Checked<T> {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            T::deserialize(from).map(Self)
        }
    }

    #[test]
    #[should_panic = "write `#[contract(wire = Type)]`"]
    fn an_impl_is_found_where_a_field_names_the_arguments() {
        #[derive(Contract)]
        struct Team {
            users: Option<Vec<Checked<User>>>,
        }
        Team::input_shape();
    }

    #[test]
    #[should_panic = "write `#[contract(wire = Type)]`"]
    fn an_impl_is_found_for_a_tools_whole_input() {
        /// Add a user.
        #[tool]
        fn add(#[args] _user: Checked<User>) {}
        let _: contract_core::Tool = add_tool();
    }

    #[test]
    #[should_panic = "write `#[contract(wire = Type)]`"]
    fn an_impl_that_does_not_read_its_argument_is_found_anywhere() {
        #[derive(Contract)]
        struct Id<T: Entity> {
            text: String,
            #[serde(skip)]
            of: PhantomData<T>,
        }
        impl<'de, T: Entity> Deserialize<'de> for Id<T> {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let of = PhantomData;
                String::deserialize(from).map(|text| Self { text, of })
            }
        }
        Id::<User>::input_shape();
    }

    #[test]
    fn a_derived_impl_is_no_obstacle() {
        #[derive(Contract, Deserialize, Debug)]
        struct Page<T: Entity> {
            items: Vec<T>,
        }
        #[derive(Contract, Deserialize, Debug)]
        #[serde(untagged)]
        enum Either<T: Entity> {
            Id(u8),
            Whole(T),
        }
        #[derive(Contract, Deserialize, Debug)]
        #[serde(tag = "t")]
        enum Change<T: Entity> {
            Add(T),
        }
        #[derive(Contract, Debug)]
        struct All(Page<User>, Either<User>, Change<User>);
        takes::<All>(&[r#"[{"items": [{}]}, 1, {"t": "Add"}]"#]);
    }

    #[test]
    fn a_transparent_impl_is_asked() {
        #[derive(Contract, Debug)]
        #[serde(transparent)]
        struct Name<T: Entity>(String, #[serde(skip)] PhantomData<T>);
        impl<'de, T: Entity> Deserialize<'de> for Name<T> {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                SafePath::deserialize(from).map(|path| Self(path.0, PhantomData))
            }
        }
        #[derive(Contract, Debug)]
        #[serde(transparent)]
        struct NonEmpty<T>(Vec<T>);
        impl<'de, T: Deserialize<'de>> Deserialize<'de> for NonEmpty<T> {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                match Vec::deserialize(from)? {
                    none if none.is_empty() => Err(D::Error::custom("is empty")),
                    items => Ok(Self(items)),
                }
            }
        }
        assert_eq!(Name::<User>::from_json(r#"" a ""#).unwrap().0, "a");
        refuses::<Name<User>>(&[r#""..""#]);
        takes::<NonEmpty<u8>>(&["[1]", "[1.0]"]);
        refuses::<NonEmpty<u8>>(&["[]", "[256]"]);
    }
}

#[test]
fn a_transparent_type_takes_an_integer_of_over_64_bits() {
    #[derive(Contract, Deserialize, Debug)]
    #[serde(transparent)]
    struct Amount(#[contract(range(min = 1))] i128);
    #[derive(Contract, Deserialize, Debug)]
    #[serde(transparent)]
    struct Amounts<T>(Vec<T>);
    #[derive(Contract, Debug)]
    #[serde(transparent)]
    struct Even(u128);
    by_hand!(Even, u128, |number| (number % 2 == 0)
        .then_some(Self(number)));

    let wide = 123_456_789_012_345_678_901_234_567_890_i128;
    let amounts = Amounts::<Amount>::from_json(&format!("[1, {wide}]")).unwrap();
    assert_eq!(amounts.0[1].0, wide);
    assert!(Amount::from_json(&(-wide).to_string()).is_err());
    assert!(Even::from_json(&wide.to_string()).is_ok());
    assert!(Even::from_json(&(wide + 1).to_string()).is_err());
}
