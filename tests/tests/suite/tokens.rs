//! The shortcuts for plain tokens, against serde_json.

use contract_core::prelude::*;
use contract_tests::harness::property;
use proptest::prelude::*;

#[test]
fn strings_are_read_as_serde_reads_them() {
    let pieces = prop_oneof![
        8 => "[a-z é🌱]{0,40}",
        4 => r#"\\["\\/bfnrt]"#,
        2 => r"\\u(00e9|0000|20AC|d83c\\udf31)",
        1 => r#"\\u[dD][89c-f]3c|\\u(\+0e9|00é|12)|\\[ax]|["\\\n\x01\x7f]"#,
    ];
    property(3000, prop::collection::vec(pieces, 0..8), |pieces| {
        let text = format!("\"{}\"", pieces.concat());
        let theirs = serde_json::from_str::<String>(&text).ok();
        assert_eq!(
            Shape::string().check(&text, &Options::default()).is_ok(),
            theirs.is_some()
        );
        assert_eq!(String::from_json(&text).ok(), theirs);
    });
}

#[test]
fn floats_are_rounded_correctly() {
    let texts = prop_oneof![
        r"-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,22})?",
        r"-?[0-9]{0,3}\.?[0-9]{0,18}([eE][-+]?[0-9]{0,2})?",
        (0.0..1000.0).prop_map(|float: f64| float.to_string()),
        // Halfway between two floats.
        (1_u64 << 52..1 << 53).prop_map(|whole| format!("{whole}.5")),
    ];
    property(20_000, texts, |text| {
        let theirs = serde_json::from_str::<f64>(&text).ok();
        assert_eq!(f64::from_json(&text).ok(), theirs);
        assert_eq!(
            Shape::number()
                .decode(&text)
                .ok()
                .and_then(|value| value.as_f64()),
            theirs
        );
    });
}

#[test]
fn a_member_is_read_whole_and_in_any_spelling_of_json() {
    let long = "a member of more than sixteen bytes";
    let shape = Shape::array(Shape::enumeration(["on", "one", "o\"n", long]));
    let text = format!(r#"["one", "on", "\u006fn", "o\"n", "{long}", "on"]"#);
    assert_eq!(shape.decode(&text).ok(), serde_json::from_str(&text).ok());
    for text in [r#"["once"]"#, r#"["on]"#, &format!(r#"["{long}!"]"#)] {
        assert!(shape.decode(text).is_err(), "{text}");
    }
}

#[test]
fn an_object_has_the_keys_that_were_sent_in_their_order() {
    let (required, optional) = (Shape::integer, || Shape::integer().optional());
    let shape = Shape::object([
        ("z", required()),
        ("a", required()),
        ("m", required()),
        ("b", optional()),
        ("c", optional()),
    ]);
    let keys = prop::sample::subsequence(vec!["z", "a", "m", "b", "c", "other"], 3..=6);
    property(
        600,
        prop_oneof![keys.clone(), keys.prop_shuffle()],
        |keys| {
            let text = serde_json::Value::from_iter(keys.iter().copied().zip(1..)).to_string();
            let is_valid = ["z", "a", "m"].iter().all(|key| keys.contains(key));
            let decoded = shape.decode(&text).ok().map(|value| value.to_string());
            assert_eq!(decoded, is_valid.then_some(text));
        },
    );
}
