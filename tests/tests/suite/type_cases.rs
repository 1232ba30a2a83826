//! Types as people write them, each with what it must take, refuse, publish and write. The cases
//! are model-labelled.
#![allow(dead_code, reason = "only the schemas and the verdicts are looked at")]

use std::fmt::Debug;

use contract_core::{Contract, Describe};

#[track_caller]
pub fn takes<T: Contract>(texts: &[&str]) {
    for text in texts {
        if let Err(invalid) = T::from_json(text) {
            panic!("{text} is refused: {invalid}");
        }
    }
}

#[track_caller]
pub fn refuses<T: Contract + Debug>(texts: &[&str]) {
    for text in texts {
        if let Ok(value) = T::from_json(text) {
            panic!("{text} is taken as {value:?}");
        }
    }
}

/// The value that `text` is read as, in its `Debug` form.
#[track_caller]
pub fn read<T: Contract + Debug>(text: &str) -> String {
    format!("{:?}", T::from_json(text).unwrap())
}

pub fn publishes<T: Contract>(piece: &str) -> bool {
    T::input_schema().to_string().contains(piece)
}

#[test]
fn near_keys() {
    #[derive(Contract, Debug)]
    #[serde(rename_all = "camelCase")]
    struct T {
        path: String,
        #[contract(default)]
        dry_run: bool,
    }

    takes::<T>(&[
        r#"{"path":"/a","dryRun":true}"#,
        r#"{"path":"/a","traceId":"7"}"#,
    ]);
    refuses::<T>(&[
        r#"{"path":"/a","dry_run":true}"#,
        r#"{"path":"/a","dryRnu":true}"#,
        r#"{"path":"/a","dry_rn":true}"#,
        r#"{"path":"/a","dryRun":false,"dry_run":true}"#,
        r#"{"path":"/a","options":{"dryRun":true}}"#,
    ]);
}

#[test]
fn envelope_around_optionals() {
    #[derive(Contract, Debug)]
    struct T {
        older_than_days: Option<u32>,
        id: Option<u32>,
    }

    takes::<T>(&["{}", r#"{"request_id":4}"#]);
    refuses::<T>(&[r#"{"input":{"older_than_days":30}}"#]);
}

#[test]
fn untagged_falls_through() {
    #[derive(Contract, Debug)]
    #[serde(untagged)]
    enum T {
        One {
            #[contract(range(min = 1))]
            id: u32,
        },
        All {
            folder: Option<String>,
        },
    }

    takes::<T>(&[r#"{"id":1}"#, r#"{"folder":"a"}"#, "{}"]);
    refuses::<T>(&[r#"{"id":0}"#, r#"{"id":"7"}"#]);
}

#[test]
fn default_breaks_its_rule() {
    #[derive(Contract, Debug)]
    struct T {
        #[contract(default, length(min = 1))]
        prefix: String,
    }

    takes::<T>(&[r#"{"prefix":"a"}"#]);
    refuses::<T>(&["{}"]);
    assert!(publishes::<T>(r#""required":["prefix"]"#));
}

#[test]
fn own_deserialize() {
    use serde::Deserialize;

    #[derive(Contract, Debug)]
    struct T(String);
    impl<'de> Deserialize<'de> for T {
        fn deserialize<D: serde::Deserializer<'de>>(d: D) -> Result<Self, D::Error> {
            let path = String::deserialize(d)?;
            if path.contains("..") {
                Err(serde::de::Error::custom("leaves the folder"))
            } else {
                Ok(Self(path))
            }
        }
    }

    takes::<T>(&[r#""a/b""#]);
    refuses::<T>(&[r#""../x""#]);
}

#[test]
fn numbered_enum() {
    #[derive(Contract, Debug, serde_repr::Serialize_repr, serde_repr::Deserialize_repr)]
    #[repr(u8)]
    enum T {
        Low = 1,
        High = 5,
    }

    takes::<T>(&["5"]);
    refuses::<T>(&[r#""High""#, "2"]);
    assert!(T::Low.to_checked_value().is_ok());
}

#[test]
fn rules_add_up() {
    #[derive(Contract, Debug)]
    struct T {
        #[schemars(range(min = 1))]
        #[garde(range(max = 100))]
        amount: u32,
    }

    takes::<T>(&[r#"{"amount":100}"#]);
    refuses::<T>(&[r#"{"amount":0}"#, r#"{"amount":5000}"#]);
}

#[test]
fn garde_custom() {
    fn inside(path: &str, _: &()) -> garde::Result {
        if path.contains("..") {
            Err(garde::Error::new("leaves"))
        } else {
            Ok(())
        }
    }
    #[derive(Contract, Debug, garde::Validate)]
    struct T {
        #[garde(custom(inside))]
        path: String,
    }

    takes::<T>(&[r#"{"path":"a"}"#]);
    refuses::<T>(&[r#"{"path":"../x"}"#]);
}

#[test]
fn garde_inner_option() {
    #[derive(Contract, Debug, garde::Validate)]
    struct T {
        #[garde(inner(length(min = 1)))]
        nick: Option<String>,
        #[garde(inner(length(max = 2)))]
        authors: Option<Vec<String>>,
    }

    takes::<T>(&[r#"{"authors":["Ines"]}"#]);
    refuses::<T>(&[r#"{"nick":""}"#, r#"{"authors":["a","b","c"]}"#]);
}

#[test]
fn length_in_bytes() {
    #[derive(Contract, Debug, garde::Validate)]
    struct T {
        #[garde(length(bytes, max = 4))]
        name: String,
    }

    takes::<T>(&[r#"{"name":"éé"}"#]);
    refuses::<T>(&[r#"{"name":"éééé"}"#]);
}

#[test]
fn rule_after_a_function() {
    use serde::Deserialize;

    fn trim<'de, D: serde::Deserializer<'de>>(d: D) -> Result<String, D::Error> {
        String::deserialize(d).map(|s| s.trim().to_owned())
    }
    #[derive(Contract, Debug, garde::Validate)]
    struct T {
        #[serde(deserialize_with = "trim")]
        #[contract(wire = String)]
        #[garde(length(min = 1))]
        name: String,
    }

    takes::<T>(&[r#"{"name":" a "}"#]);
    refuses::<T>(&[r#"{"name":"   "}"#]);
}

#[test]
fn hidden_default() {
    fn server_key() -> String {
        "made-up-key".into()
    }
    #[derive(Contract, Debug)]
    struct T {
        #[serde(default = "server_key", skip_serializing)]
        key: String,
    }

    takes::<T>(&["{}"]);
    assert!(!publishes::<T>("made-up-key"));
}

#[test]
fn hidden_field_under_strict() {
    #[derive(Contract, Debug)]
    #[contract(strict)]
    struct T {
        name: String,
        #[schemars(skip)]
        #[serde(default)]
        is_admin: bool,
    }

    takes::<T>(&[r#"{"name":"a"}"#]);
    refuses::<T>(&[r#"{"name":"a","is_admin":true}"#]);
}

#[test]
fn foreign_odd_pattern() {
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    struct Theirs {
        #[schemars(range(max = 60))]
        minutes: u32,
        #[schemars(regex(pattern = r"^\pL+$"))]
        bed: String,
    }
    type T = contract_core::Foreign<Theirs>;

    takes::<T>(&[r#"{"minutes":6,"bed":"Köln"}"#]);
    refuses::<T>(&[
        r#"{"minutes":6000,"bed":"a"}"#,
        r#"{"minutes":6,"bed":"../x"}"#,
    ]);
}

#[test]
fn not_a_number() {
    #[derive(Contract, Debug, serde::Serialize)]
    struct T {
        mean: Option<f64>,
    }

    let is_written = |mean| T { mean }.to_checked_value().is_ok();
    assert!(is_written(None) && is_written(Some(0.5)));
    assert!(!is_written(Some(f64::NAN)));
}

#[test]
fn real_urls() {
    #[derive(Contract, Debug, serde::Serialize)]
    struct T {
        url: url::Url,
    }

    takes::<T>(&[
        r#"{"url":"https://example.com/wiki/Köln"}"#,
        r#"{"url":"https://example.com/items?page[size]=10"}"#,
    ]);
    refuses::<T>(&[r#"{"url":"example"}"#]);
    assert!(
        T {
            url: "https://example.com/items?page[size]=10".parse().unwrap()
        }
        .to_checked_value()
        .is_ok()
    );
}

#[test]
fn wire_on_a_field() {
    #[derive(Contract, Debug, serde::Serialize)]
    struct T {
        #[contract(wire = String)]
        version: semver::Version,
    }

    takes::<T>(&[r#"{"version":"1.2.3"}"#]);
    refuses::<T>(&[r#"{"version":"one"}"#, r#"{"version":1}"#]);
    assert!(publishes::<T>(r#""type":"string""#));
    assert!(
        T {
            version: semver::Version::new(1, 0, 0)
        }
        .to_checked_value()
        .is_ok()
    );
}

#[test]
fn wire_on_a_type() {
    #[derive(Contract, Debug, serde_repr::Serialize_repr, serde_repr::Deserialize_repr)]
    #[repr(u8)]
    #[contract(wire = u8)]
    enum T {
        Low = 1,
        High = 5,
    }

    takes::<T>(&["5"]);
    refuses::<T>(&[r#""High""#, "2"]);
    assert_eq!(read::<T>("5"), "High");
    assert!(T::Low.to_checked_value().is_ok());
}

#[test]
fn function_without_wire() {
    use serde::Deserialize;

    fn loose<'de, D: serde::Deserializer<'de>>(d: D) -> Result<u32, D::Error> {
        let sent = serde_json::Value::deserialize(d)?;
        sent.as_str()
            .map_or_else(|| sent.to_string(), str::to_owned)
            .parse()
            .map_err(serde::de::Error::custom)
    }
    #[derive(Contract, Debug)]
    struct T {
        #[serde(deserialize_with = "loose")]
        #[contract(range(max = 50))]
        limit: u32,
    }

    takes::<T>(&[r#"{"limit":"5"}"#, r#"{"limit":5}"#]);
    refuses::<T>(&[r#"{"limit":"51"}"#, r#"{"limit":51}"#, r#"{"limit":"x"}"#]);
    assert_eq!(read::<T>(r#"{"limit":"5"}"#), "T { limit: 5 }");
    assert!(publishes::<T>(r#""type":"integer""#));
    assert!(publishes::<T>(r#""maximum":50"#));
}

#[test]
fn function_on_a_type_that_is_only_read() {
    use serde::Deserialize;

    fn parse<'de, D: serde::Deserializer<'de>>(d: D) -> Result<semver::Version, D::Error> {
        String::deserialize(d)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
    #[derive(Contract, Debug)]
    struct T {
        #[serde(deserialize_with = "parse")]
        #[contract(wire = String)]
        version: semver::Version,
    }

    takes::<T>(&[r#"{"version":"1.2.3"}"#]);
    refuses::<T>(&[r#"{"version":"one"}"#]);
}

#[test]
fn requires_and_conflicts() {
    #[derive(Contract, Debug)]
    #[serde(rename_all = "camelCase")]
    struct T {
        #[contract(requires = end_line)]
        start_line: Option<u32>,
        end_line: Option<u32>,
        #[contract(conflicts_with = start_line)]
        heading: Option<String>,
    }

    takes::<T>(&[
        "{}",
        r#"{"startLine":1,"endLine":2}"#,
        r#"{"heading":"a","startLine":null,"endLine":null}"#,
    ]);
    refuses::<T>(&[
        r#"{"startLine":1}"#,
        r#"{"startLine":1,"endLine":2,"heading":"a"}"#,
    ]);
}

#[test]
fn range_as_rust_writes_it() {
    const CODE: &str = "^[A-Z]{3}$";
    #[derive(Contract, Debug)]
    struct T {
        #[contract(range(1..=5))]
        stars: u8,
        #[contract(pattern = CODE)]
        code: String,
    }

    takes::<T>(&[r#"{"stars":5,"code":"EUR"}"#]);
    refuses::<T>(&[r#"{"stars":6,"code":"EUR"}"#, r#"{"stars":5,"code":"eur"}"#]);
}

#[test]
fn std_types() {
    #[derive(Contract, Debug, serde::Serialize)]
    struct T {
        each: Vec<Result<u32, String>>,
        lines: std::ops::Range<u32>,
    }

    takes::<T>(&[r#"{"each":[{"Ok":1},{"Err":"no"}],"lines":{"start":1,"end":3}}"#]);
    assert!(
        T {
            each: vec![Err("no".into())],
            lines: 1..3
        }
        .to_checked_value()
        .is_ok()
    );
}

#[test]
fn open_enum_as_key() {
    #[derive(Contract, Debug, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "lowercase")]
    enum Language {
        Rust,
        #[serde(untagged)]
        Other(String),
    }
    #[derive(Contract, Debug)]
    struct T {
        lines: std::collections::BTreeMap<Language, u32>,
    }

    takes::<T>(&[r#"{"lines":{"rust":1,"zig":2}}"#]);
    assert_eq!(
        read::<T>(r#"{"lines":{"rust":1,"zig":2}}"#),
        r#"T { lines: {Rust: 1, Other("zig"): 2} }"#
    );
}

#[test]
fn docs_for_a_model() {
    /// Finds [`Row`](crate::Row)s.
    ///
    /// <example>
    /// find ten
    /// </example>
    ///
    /// # Errors
    /// Only for maintainers.
    #[derive(Contract, Debug)]
    struct T {
        /** How many.
         * - ten at most
         */
        count: u32,
    }

    assert!(publishes::<T>(r"<example>\nfind ten\n</example>"));
    assert!(publishes::<T>(r"How many.\n- ten at most"));
    assert!(!publishes::<T>("crate::Row") && !publishes::<T>("maintainers"));
}
