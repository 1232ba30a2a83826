use contract_core::{Dialect, ListingOptions};
use serde_json::json;

use crate::{assert_exports_pass_lint, awkward, catalog_of, findings as lint};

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
    assert_exports_pass_lint(&catalog_of(&awkward()));
}

#[test]
fn an_export_is_not_blamed_for_the_strict_mode_that_it_leaves_off() {
    for dialect in [Dialect::OpenAiChat, Dialect::Anthropic, Dialect::Bedrock] {
        let catalog = catalog_of(&awkward());
        for listing in [
            catalog.listing(dialect),
            catalog.listing_with(dialect, ListingOptions::new().without_strict()),
        ] {
            assert_eq!(lint(listing.tools(), Some(dialect)), [""; 0], "{dialect}");
        }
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
