use contract_core::{Catalog, Dialect, Severity};
use serde_json::{Value, json};

fn lint(listing: &Value, dialect: Option<Dialect>) -> Vec<String> {
    let findings = Catalog::lint(listing, dialect).unwrap();
    findings
        .iter()
        .filter(|finding| finding.severity() != Severity::Note)
        .map(ToString::to_string)
        .collect()
}

fn awkward() -> Value {
    serde_json::from_str(include_str!("../../cases/awkward-tools.json")).unwrap()
}

#[test]
fn what_providers_refuse_is_found() {
    let expected = [
        "error: brew_drink /cup: Gemini may refuse other keywords beside `$ref`",
        "error: store_setting /value: MCP may refuse a boolean schema here; write {}",
        "error: add_marker /marker: OpenAI Chat may refuse an array without `items`",
        "error: append_row /cells: OpenAI Chat may refuse an array without `items`",
        "error: open_recipe: OpenAI Chat, Anthropic, Bedrock may refuse `oneOf` at the root",
    ];
    assert_eq!(lint(&awkward(), None), expected);
    assert!(lint(&awkward(), Some(Dialect::Anthropic)).contains(&"warning: set_dose /drops: Anthropic cannot take `exclusiveMinimum` here in strict mode".into()));
}

#[test]
fn our_own_exports_have_no_errors() {
    let catalog = Catalog::from_listing(&awkward()).unwrap();
    for &dialect in Dialect::ALL {
        let findings = lint(catalog.listing(dialect).tools(), Some(dialect));
        assert!(
            findings.iter().all(|finding| !finding.starts_with("error")),
            "{dialect:?}: {findings:#?}"
        );
    }
}

#[test]
fn what_a_model_trips_on_is_found() {
    let properties = json!({"rowId": {"type": "integer", "default": "1"}, "row_id": {"type": "string", "pattern": "(?i)a"}});
    let tool = json!({"name": "a b", "inputSchema": {"type": "object", "properties": properties, "required": ["id"]}, "outputSchema": {"type": "array"}});
    let findings = lint(&json!([tool, tool]), Some(Dialect::Mcp)).join("\n");
    for part in [
        "no description",
        "this name",
        "another tool",
        "not among the properties",
        "differ only in case",
        "the default \"1\"",
        "the pattern",
        "not an object",
    ] {
        assert!(findings.contains(part), "{part}: {findings}");
    }
}
