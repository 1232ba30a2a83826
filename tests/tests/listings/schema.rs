//! The form of the published schema.

use contract_core::prelude::*;
use serde_json::json;

#[allow(dead_code)]
#[derive(Contract)]
#[serde(rename_all = "lowercase")]
enum Speed {
    /// Quiet.
    Low,
    High,
}

/// Sets the fan,
/// at once.
///
/// - first
///   item
/// - second
///
/// ```json
/// {
///   "a": 1
/// }
/// ```
#[allow(dead_code)]
#[derive(Contract)]
#[contract(strict, example = serde_json::json!({"zone": 1, "speed": "low", "owner": null}))]
struct Fan {
    /// Which zone.
    zone: u8,
    /// How fast.
    speed: Speed,
    #[contract(example = 5, deprecated, description = "Seconds.")]
    delay: Option<u64>,
    #[contract(nullable)]
    owner: Option<String>,
    #[contract(default = 1)]
    offset: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<Option<bool>>,
}

#[test]
fn input_is_inline_ordered_and_typed() {
    let expected = json!({
        "type": "object",
        "description": "Sets the fan, at once.\n\n- first item\n- second\n\n```json\n{\n  \"a\": 1\n}\n```",
        "properties": {
            "zone": {"type": "integer", "description": "Which zone.", "minimum": 0, "maximum": 255},
            "speed": {"type": "string", "description": "How fast.\n\n- \"low\": Quiet.", "enum": ["low", "high"]},
            "delay": {"type": "integer", "description": "Seconds.", "minimum": 0, "examples": [5], "deprecated": true},
            "owner": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "offset": {"type": "integer", "default": 1},
            "label": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        },
        "required": ["zone", "speed", "owner"],
        "additionalProperties": false,
        "examples": [{"zone": 1, "speed": "low", "owner": null}],
    });
    assert_eq!(
        format!("{:#}", Fan::input_schema()),
        format!("{expected:#}")
    );
    assert!(std::ptr::eq(Fan::input_schema(), Fan::input_schema()));
}

#[test]
fn output_requires_what_serde_always_writes() {
    let schema = Fan::output_schema();
    assert_eq!(
        schema["required"],
        json!(["zone", "speed", "delay", "owner", "offset"])
    );
    assert_eq!(
        schema["properties"]["delay"]["anyOf"],
        json!([{"type": "integer", "minimum": 0}, {"type": "null"}])
    );
    assert_eq!(schema["properties"]["offset"], json!({"type": "integer"}));
}

#[test]
fn only_recursion_is_defined() {
    #[allow(dead_code)]
    #[derive(Contract)]
    #[contract(name = "Heading")]
    struct Node {
        speed: Speed,
        below: Vec<Node>,
    }
    let schema = Node::input_schema();
    assert_eq!(
        (&schema["type"], &schema["properties"]["below"]["items"]),
        (&json!("object"), &json!({"$ref": "#/$defs/Heading"}))
    );
    assert_eq!(
        Vec::from_iter(schema["$defs"].as_object().unwrap().keys()),
        ["Heading"]
    );
}

#[test]
fn a_default_that_varies_or_is_secret_or_invalid_is_not_published() {
    fn next() -> u32 {
        static COUNT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
    }
    #[allow(dead_code)]
    #[derive(Contract)]
    struct Job {
        #[contract(default = next())]
        id: u32,
        #[contract(default = "key", secret)]
        token: String,
        #[contract(default, length(min = 1))]
        tags: Vec<u8>,
    }
    assert!(!Job::input_schema().to_string().contains("default"));
    assert_eq!(Job::input_schema()["required"], serde_json::json!(["tags"]));
    assert!(Job::from_json(r#"{"tags": [1]}"#).is_ok());
}

#[test]
fn block_comments_lose_their_margin() {
    #[rustfmt::skip]
    #[derive(Contract)]
    /**
     * One
     * line.
     */
    struct Starred {}
    assert_eq!(Starred::input_schema()["description"], "One line.");
}
