//! The rules that always hold.

use contract_core::prelude::*;
use contract_tests::issues;
use serde_json::{Value, json};

#[derive(Contract, Debug, PartialEq)]
struct Query {
    text: Option<String>,
    rows: Option<Vec<Row>>,
}

#[derive(Contract, Debug, PartialEq)]
struct Row {
    id: u8,
}

#[test]
fn nothing_is_an_empty_object_only_for_an_object() {
    for text in ["", " \r\n", "null", " null "] {
        assert_eq!(
            Query::from_json(text),
            Ok(Query {
                text: None,
                rows: None
            })
        );
    }
    assert!(Query::from_value(&Value::Null).is_ok());
    assert_eq!(issues(&Vec::<u8>::from_json("")), [" truncated"]);
    assert_eq!(issues(&Vec::<u8>::from_json("null")), [" wrong_type"]);
}

#[test]
fn a_repeated_key_is_an_issue_wherever_it_is() {
    let result = Query::from_json(
        r#"{"text": null, "te\u0078t": "a", "x": 1, "x": 2, "y": {"a": 1, "a": 1}}"#,
    );
    assert_eq!(
        issues(&result),
        [
            "/text duplicate_key",
            "/x duplicate_key",
            "/y/a duplicate_key"
        ]
    );
}

#[test]
fn skipped_keys_are_listed_with_their_paths() {
    let decoded = Query::from_json_with(
        r#"{"a/b": 1, "rows": [{"id": 1}, {"id": 2, "x": [], "y": 0}]}"#,
        &Options::default(),
    )
    .unwrap();
    assert_eq!(
        Vec::from_iter(decoded.ignored.iter().map(ToString::to_string)),
        ["/a~1b", "/rows/1/x", "/rows/1/y"]
    );
}

#[test]
fn broken_text_is_one_issue_with_line_and_column() {
    let invalid = Query::from_json("{\"text\": 5,\n \"é\": tru }").unwrap_err();
    assert_eq!(issues::<()>(&Err(invalid.clone())), [" syntax"]);
    assert!(
        invalid.to_string().contains("line 2, column 10"),
        "{invalid}"
    );
    for text in [
        r#"{"rows": [{"id": 1},]}"#,
        r#"{"rows": [{"id": 1} {"id": 2}]}"#,
        r#"{"text" "a"}"#,
        r#"{,"text": "a"}"#,
        "{\"x\": \"\\ud800\"}",
        "{} x",
        "\u{c}",
        "\u{c}null",
        "\u{0}",
    ] {
        assert_eq!(issues(&Query::from_json(text)), [" syntax"], "{text}");
    }
    let whole = r#"{"text": "a\u00e9", "rows": [{"id": 1, "x": [true, null, -1.5e3]}]}"#;
    for end in 1..whole.len() {
        assert_eq!(
            issues(&Query::from_json(&whole[..end])),
            [" truncated"],
            "{}",
            &whole[..end]
        );
    }
}

#[test]
fn a_struct_may_have_more_fields_than_a_word_has_bits() {
    let shape =
        Shape::object((0..200).map(|index| (format!("k{index}"), Shape::boolean()))).strict();
    let mut sent = Value::from_iter((0..200).rev().map(|index| (format!("k{index}"), true)));
    assert!(shape.decode(&sent.to_string()).is_ok());
    sent.as_object_mut().unwrap().remove("k150");
    assert_eq!(issues(&shape.decode(&sent)), ["/k150 missing"]);
}

#[test]
fn patterns_mean_what_they_mean_in_javascript() {
    let matches = |pattern: &str, text: &str| {
        Shape::string()
            .pattern(pattern)
            .unwrap()
            .decode(&json!(text))
            .is_ok()
    };
    assert!(!matches(r"^\d+$", "١٢") && !matches(r"^\w+$", "é") && !matches("^a$", "a\n"));
    assert!(
        matches(r"^[\w-.]+$", "a-b.c")
            && matches(r"^[a[&&]+$", "[&")
            && matches(r"^\<a\>{x}\/$", "<a>{x}/")
            && matches("^[^]$", "\n")
    );
    let email = r"^(?!\.)(?!.*\.\.)(?=.*@)[a-z.@]+$";
    assert!(
        matches(email, "a.b@c")
            && !matches(email, ".a@c")
            && !matches(email, "a..b@c")
            && !matches(email, "ab")
    );
    for pattern in ["(a", "a)", r"(a)\2", "[z-a]", "\\"] {
        assert_eq!(
            Shape::string().pattern(pattern).unwrap_err().keyword(),
            "pattern",
            "{pattern}"
        );
    }
}

#[test]
fn formats_agree_with_the_judge() {
    let texts = [
        "",
        "2024-02-29",
        "2100-02-29",
        "2025-13-01",
        "2025-1-01",
        "2025-01-31T09:30:00Z",
        "2025-01-31t09:30:00.123z",
        "2025-01-31 09:30:00Z",
        "2025-01-31T09:30:00",
        "2025-01-31T09:30:00+24:00",
        "1998-12-31T15:59:60-08:00",
        "1998-12-31T23:58:60Z",
        "09:30:00Z",
        "09:30:00.Z",
        "9:30:00Z",
        "P1Y2M3DT4H5M6S",
        "P1W",
        "PT",
        "P1D2H",
        "P1Y1W",
        "PT36H",
        "a@b.c",
        "a.@b.c",
        "a b@c.d",
        "\"a b\"@c.d",
        "a@[127.0.0.1]",
        "@b.c",
        "a@b_c.d",
        "example.com",
        "a-.com",
        "a..b",
        "1.2.3.4",
        "01.2.3.4",
        "1.2.3",
        "::1",
        "::ffff:1.2.3.4",
        "fe80::1%eth0",
        "123e4567-e89b-42d3-a456-426614174000",
        "123E4567-E89B-42D3-A456-42661417400G",
        "http://a.b/c?d=e#f",
        "http://[::1]:80/",
        "http://[zz]/",
        "urn:x:y",
        "//a.b/c",
        "/a",
        "a%2",
        "a%20b",
        "http://a b",
        "http://a/é",
        "1a:b",
        "http://a:b/",
        "#f",
        "a#b#c",
        "file:///a",
        "\\\\a",
        "٢٠٢٤-٠٢-٢٩",
    ];
    for format in [
        "date",
        "date-time",
        "time",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
        "uri",
        "uri-reference",
    ] {
        let shape = Shape::string().format(format);
        let judge = contract_tests::judge(&shape.to_schema());
        for text in texts.map(Value::from) {
            assert_eq!(
                shape.decode(&text).is_ok(),
                judge.is_valid(&text),
                "{text} as {format}"
            );
        }
    }
    assert!(
        Shape::string()
            .format("colour")
            .decode(r#""anything""#)
            .is_ok()
    );
}

#[test]
fn a_valid_call_allocates_only_its_result() {
    #[derive(Contract)]
    #[allow(dead_code)]
    struct Call {
        #[contract(length(min = 1), pattern = "^a")]
        escaped: String,
        #[contract(unique)]
        seats: [u8; 3],
        kind: Kind,
        #[contract(default = 2.5, range(max = 9))]
        ratio: f64,
    }
    #[derive(Contract)]
    #[serde(tag = "type")]
    #[allow(dead_code)]
    enum Kind {
        A { size: u64 },
        B,
    }
    let text = r#"{"kind": {"size": 1, "type": "A"}, "escaped": "a\nb", "unknown": "x", "seats": [1, 2, 3], "ratio": null}"#;
    assert!(Call::from_json(text).is_ok());
    let counted = allocation_counter::measure(|| assert!(Call::from_json(text).is_ok()));
    assert_eq!((counted.count_total, counted.bytes_total), (1, 3));
}
