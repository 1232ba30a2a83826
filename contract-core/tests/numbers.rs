//! Numbers. These hold with and without serde_json's `arbitrary_precision`, which any other crate
//! of a program may turn on.

use contract_core::Invalid;
use contract_core::prelude::*;
use serde_json::{Value, json};

fn issues<T>(result: &Result<T, Invalid>) -> Vec<String> {
    let all = result.as_ref().err().into_iter().flat_map(Invalid::issues);
    all.map(|issue| format!("{} {}", issue.path(), issue.code().as_str()))
        .collect()
}

#[test]
fn integers_are_read_from_their_digits() {
    for (text, value) in [
        ("5.0", 5),
        ("1e2", 100),
        ("1200e-2", 12),
        ("-0", 0),
        ("0e999999999999999999999", 0),
        ("9223372036854775807", i64::MAX),
        ("-9223372036854775808", i64::MIN),
        ("9007199254740993.0", 9_007_199_254_740_993),
    ] {
        assert_eq!(i64::from_json(text), Ok(value), "{text}");
    }
    let refused = [
        ("5.7", "wrong_type"),
        ("1e-400", "wrong_type"),
        ("1.00000000000000000000000001", "wrong_type"),
        ("9223372036854775808", "too_large"),
        ("-9223372036854775809", "too_small"),
        ("1e999999999", "too_large"),
        ("01", "syntax"),
        ("-", "truncated"),
        ("NaN", "syntax"),
        ("-Infinity", "syntax"),
    ];
    for (text, code) in refused {
        assert_eq!(
            issues(&i64::from_json(text)),
            [format!(" {code}")],
            "{text}"
        );
    }
}

#[test]
fn no_float_becomes_infinite_and_no_integer_is_rounded() {
    assert_eq!(issues(&f64::from_json("1e400")), [" too_large"]);
    assert_eq!(issues(&f32::from_json("1e39")), [" too_large"]);
    assert_eq!(issues(&Value::from_json("[1e400]")), ["/0 too_large"]);
    assert_eq!(f32::from_json("3.4028235e38"), Ok(f32::MAX));
    let long = "123456789012345678901234567890";
    assert!(
        Value::from_json(long)
            .map(|value| value.to_string())
            .map_or(true, |kept| kept == long)
    );
    let parsed: Value = serde_json::from_str(long).unwrap();
    assert!(u128::from_value(&parsed).map_or(true, |value| value.to_string() == long));
}

#[test]
fn steps_are_decimal() {
    let cents = Shape::number().multiple_of(0.01).unwrap();
    assert!(
        ["0.07", "19.99", "1e300", "0"]
            .iter()
            .all(|text| cents.decode(*text).is_ok())
    );
    assert_eq!(issues(&cents.decode("0.075")), [" not_multiple"]);
}

#[derive(Contract, serde::Serialize, Debug, PartialEq)]
struct Reading {
    count: u8,
    #[contract(range(max = 2.5))]
    level: f64,
    extra: Value,
}

#[test]
fn text_value_and_output_agree() {
    let text = r#"{"count": 5.0, "level": 25e-1, "extra": [1.5, -2]}"#;
    let reading = Reading {
        count: 5,
        level: 2.5,
        extra: json!([1.5, -2]),
    };
    assert_eq!(Reading::from_json(text).as_ref(), Ok(&reading));
    assert_eq!(
        Reading::from_value(&text.parse().unwrap()).as_ref(),
        Ok(&reading)
    );
    assert_eq!(
        reading.to_checked_value(),
        Ok(json!({"count": 5, "level": 2.5, "extra": [1.5, -2]}))
    );

    let wrong = r#"{"count": 5.5, "level": 2.51, "extra": 0}"#;
    let wanted = ["/count wrong_type", "/level too_large"];
    assert_eq!(issues(&Reading::from_json(wrong)), wanted);
    assert_eq!(
        issues(&Reading::from_value(&wrong.parse().unwrap())),
        wanted
    );
    assert_eq!(
        issues(
            &Reading {
                level: 2.51,
                ..reading
            }
            .to_checked_value()
        ),
        ["/level too_large"]
    );
}

#[test]
fn equal_numbers_are_equal_however_they_are_written() {
    let shape =
        Shape::from_schema(&json!({"items": {"enum": [1, 2.5]}, "uniqueItems": true})).unwrap();
    for (text, wanted) in [
        ("[1.0, 2.50]", vec![]),
        ("[2.5, 25e-1]", vec![" not_unique"]),
    ] {
        assert_eq!(issues(&shape.decode(text)), wanted);
        assert_eq!(
            issues(&shape.decode(&text.parse::<Value>().unwrap())),
            wanted
        );
    }
}

#[test]
fn a_float_keeps_its_bounds_once_it_is_rounded() {
    #[derive(Contract, Debug)]
    struct Odds(#[contract(range(exclusive_min = 0, exclusive_max = 1))] f32);
    #[derive(Contract, Debug)]
    struct Tenth(#[contract(range(min = 0.1, max = 0.1))] f32);
    #[derive(Contract, Debug)]
    struct Above(#[contract(range(exclusive_min = 9007199254740992))] f64);

    assert_eq!(issues(&Odds::from_json("1e-60")), [" too_small"]);
    assert_eq!(
        issues(&Odds::from_value(&json!(0.999_999_999))),
        [" too_large"]
    );
    assert_eq!(Odds::from_json("1e-40").unwrap().0, 1e-40);
    assert_eq!(Tenth::from_json("0.1").unwrap().0, 0.1);
    assert_eq!(
        issues(&Above::from_json("9007199254740993")),
        [" too_small"]
    );
    assert_eq!(Above::from_json("1e17").unwrap().0, 1e17);
}
