//! Schemas for llama.cpp and Ollama. A real `llama-server` judges them too, in `live`.

use contract_core::Dialect;
use contract_tests::judge;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{awkward, catalog_of, findings, listing_with, lost, seeded};

/// The parameter as it is listed, and the losses.
fn listed(parameter: &Value, dialect: Dialect) -> (Value, Vec<String>) {
    let listing = catalog_of(&listing_with(parameter)).listing(dialect);
    assert_eq!(findings(listing.tools(), Some(dialect)), [""; 0]);
    let schema = &listing.tools()[0]["function"]["parameters"];
    (schema["properties"]["a"].clone(), lost(&listing))
}

fn string(pattern: &str) -> Value {
    json!({"type": "string", "pattern": pattern})
}

#[test]
fn patterns_are_spelt_as_the_grammar_reads_them() {
    let any = r#"([^"\\]|[\\].)*"#;
    for (written, spelt) in [
        ("^[a-z0-9-]+$", "^[a-z0-9-]+$"),
        (r"^\d{3}-\d{4}$", "^[0-9]{3}-[0-9]{4}$"),
        (r"^(?:\w+\.)+?é$", "^([0-9A-Z_a-z]+[.])+[é]$"),
        (r"^a\/[^\]]$|^b$", r"^(a/[^\x5D]|b)$"),
        ("(?i)^a$", "^[Aa]$"),
        (r"^(.|\n)+$", r"^[^\x0D\u2028-\u2029]+$"),
        ("^https:", &format!("^https:{any}$")),
    ] {
        let expected = (string(spelt), vec![]);
        assert_eq!(listed(&string(written), Dialect::LlamaCpp), expected);
    }
    let (narrowed, losses) = listed(&string(r"^a\sb$"), Dialect::LlamaCpp);
    assert_eq!(
        (&narrowed["pattern"], &losses[0][..]),
        (&json!("^a b$"), "/a pattern")
    );
}

/// What llama.cpp would fail on or pass over, each with the keyword that is lost.
pub fn beyond_the_grammar() -> Vec<(Value, &'static str)> {
    let word = json!({"type": "string"});
    vec![
        (string(r"^\bx$"), "pattern"),
        (string("^(a*)*$"), "pattern"),
        (string("^\"a$"), "pattern"),
        (string("^(a{50}b){50}$"), "pattern"),
        (string(r"^\p{L}+$"), "pattern"),
        (json!({"type": "string", "maxLength": 2000}), "maxLength"),
        (
            json!({"type": "string", "pattern": "^a+$", "minLength": 2}),
            "minLength",
        ),
        (json!({"type": "string", "format": "email"}), "format"),
        (
            json!({"type": "array", "items": word, "minItems": 3000}),
            "minItems",
        ),
        (
            json!({"type": "array", "prefixItems": [word], "items": word}),
            "prefixItems",
        ),
        (json!({"type": "number", "minimum": 0}), "minimum"),
        (json!({"type": "integer", "minimum": 0.5}), "minimum"),
        (
            json!({"type": "integer", "minimum": 1_u64 << 62}),
            "minimum",
        ),
        (json!({"type": "integer", "maximum": u64::MAX}), "maximum"),
        (json!({"type": "integer", "multipleOf": 2}), "multipleOf"),
        (json!({"const": {"$ref": "x"}}), "enum"),
        (
            json!({"type": "object", "properties": {"$ref": word}}),
            "properties",
        ),
        (
            json!({"type": "object", "properties": {"a[b]": word}, "additionalProperties": true}),
            "additionalProperties",
        ),
    ]
}

#[test]
fn what_the_grammar_cannot_hold_is_a_loss_and_a_finding() {
    for (parameter, keyword) in beyond_the_grammar() {
        let (_, losses) = listed(&parameter, Dialect::LlamaCpp);
        assert_eq!(losses, [format!("/a {keyword}")], "{parameter}");
        assert_ne!(
            findings(&listing_with(&parameter), Some(Dialect::LlamaCpp)),
            [""; 0]
        );
    }
    let crossed = json!({"type": "string", "minLength": 5, "maxLength": 2});
    assert_eq!(
        listed(&crossed, Dialect::LlamaCpp).1,
        ["/a minLength", "/a maxLength"]
    );
}

#[test]
fn lint_finds_what_llama_cpp_fails_on() {
    for parameter in [
        json!(true),
        json!({"$ref": "#"}),
        json!({"enum": []}),
        json!({"type": "string", "minLength": 2001}),
        json!({"type": "string", "minLength": 5, "maxLength": 2}),
        string("a"),
        string(r"^\d$"),
        string(r"^[\.]$"),
    ] {
        let found = findings(&listing_with(&parameter), Some(Dialect::LlamaCpp));
        assert!(
            found[0].starts_with("error: t /a: llama.cpp may refuse"),
            "{found:?}"
        );
    }
    assert_eq!(
        findings(&listing_with(&string(r"^a\.b$")), Some(Dialect::LlamaCpp)),
        [""; 0]
    );
}

#[test]
fn what_is_open_is_said_to_be() {
    let open = json!({"type": "object", "properties": {"b": {"type": "null"}}, "additionalProperties": true});
    assert_eq!(listed(&open, Dialect::LlamaCpp), (open, vec![]));
    let (any, losses) = listed(&json!({}), Dialect::LlamaCpp);
    assert_eq!(
        (any["anyOf"].as_array().unwrap().len(), losses),
        (6, vec![])
    );
}

#[test]
fn neither_gets_a_reference() {
    for dialect in [Dialect::LlamaCpp, Dialect::Ollama] {
        for entry in catalog_of(&awkward()).listing(dialect).entries() {
            assert!(
                !entry.input_schema().to_string().contains("\"$ref\""),
                "{}",
                entry.name()
            );
        }
    }
    let found = findings(&awkward(), Some(Dialect::Ollama));
    assert!(
        found.contains(
            &"warning: brew_drink /cup: Ollama may misread a `$ref`, which it drops".into()
        )
    );
}

#[test]
fn ollama_gets_in_words_what_it_has_no_field_for() {
    let (count, losses) = listed(&json!({"type": "integer", "maximum": 9}), Dialect::Ollama);
    assert_eq!(
        count,
        json!({"type": "integer", "description": "(maximum: 9)"})
    );
    assert_eq!(losses, ["/a maximum"]);
    let listing = catalog_of(&awkward()).listing(Dialect::Ollama);
    let choice = listing
        .entries()
        .iter()
        .find(|it| it.name() == "open_recipe");
    let function = &choice.unwrap().json()["function"];
    assert!(
        function["description"]
            .as_str()
            .unwrap()
            .contains("one of these")
    );
    assert!(function["parameters"].get("description").is_none());
}

pub fn patterns() -> impl Strategy<Value = String> {
    let atoms = [
        "a", "b", "-", "é", ".", r"\.", r"\d", r"\w", r"\W", r"\s", r"\S", "[ab]", "[^a]",
        r"[\]^-]", r"[\s\S]",
    ];
    let atom = prop::sample::select(atoms.to_vec()).prop_map(String::from);
    let body = atom.prop_recursive(3, 12, 3, |inner| {
        let counts = prop::sample::select(vec!["?", "*", "+", "+?", "{2}", "{0,2}", "{1,}"]);
        prop_oneof![
            prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("{a}|{b}")),
            (inner, counts).prop_map(|(body, count)| format!("(?:{body}){count}")),
        ]
    });
    ("\\^?", body, "\\$?").prop_map(|(start, body, end)| format!("{start}{body}{end}"))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_spelling_matches_what_its_pattern_does(
        pattern in patterns(),
        texts in prop::collection::vec("[ab1 .é\\]-]{0,4}", 40),
    ) {
        let written = string(&pattern);
        let (spelt, _) = listed(&written, Dialect::LlamaCpp);
        if spelt.get("pattern").is_some() {
            let (shape, judge) = (contract_core::Shape::from_schema(&written).unwrap(), judge(&spelt));
            for text in texts.into_iter().map(Value::from) {
                prop_assert_eq!(shape.decode(&text).is_ok(), judge.is_valid(&text), "{} {}", spelt, text);
            }
        }
    }
}
