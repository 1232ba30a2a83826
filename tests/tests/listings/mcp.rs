//! What only MCP is told: schemas as they were written, and the keys that we do not interpret.

use contract_core::prelude::*;
use contract_core::{Catalog, Definition, Diff};
use serde_json::{Value, json};

use crate::{catalog_of, findings, listing_of, listing_with, lost};

fn decorated() -> Value {
    let region = json!({"type": "string", "title": "Region", "x-mcp-header": "Region"});
    json!([{
        "name": "fs.read",
        "title": "Read",
        "description": "Reads.",
        "inputSchema": {"type": "object", "properties": {"region": region}},
        "outputSchema": {"type": "object", "title": "Text"},
        "annotations": {"readOnlyHint": true, "title": "Read a file", "x-cost": 2},
        "icons": [{"src": "https://example.com/a.png"}],
        "_meta": {"example.com/owner": "files"},
        "execution": {"taskSupport": "optional"},
        "x-team": "storage",
    }])
}

#[test]
fn a_listing_comes_back_whole() {
    let listing = catalog_of(&decorated()).listing(Dialect::Mcp);
    assert_eq!((listing.tools(), listing.losses()), (&decorated(), &[][..]));
}

#[test]
fn what_a_revision_or_provider_lacks_is_a_loss() {
    let lost_for = |name: &str| {
        let listing = catalog_of(&decorated()).listing(name.parse().unwrap());
        let (text, lost) = (listing.tools().to_string(), lost(&listing));
        for key in [
            "icons",
            "_meta",
            "execution",
            "x-team",
            "x-cost",
            "x-mcp-header",
        ] {
            assert_ne!(
                text.contains(key),
                lost.concat().contains(key),
                "{name} {key}"
            );
        }
        lost.join(", ")
    };
    assert_eq!(lost_for("mcp-2026-07-28"), "execution");
    assert_eq!(lost_for("mcp-2025-06-18"), "icons, execution");
    assert_eq!(lost_for("mcp-2025-03-26"), "icons, _meta, execution");
    for dialect in Dialect::ALL.iter().filter(|it| **it != Dialect::Mcp) {
        assert!(lost_for(&dialect.to_string()).contains("/region x-mcp-header"));
    }
    assert!(lost_for("anthropic").starts_with("name"));
}

#[test]
fn an_icon_that_would_fail_the_whole_listing_is_left_out() {
    let tool = Definition::new("t", "Does it.", Shape::object::<&str>([])).with_meta("a", json!(1));
    let listed = |icons| {
        let mut catalog = Catalog::new();
        catalog.add(tool.clone().with_icons(icons)).unwrap();
        let listing = catalog.listing(Dialect::Mcp);
        assert_eq!(listing.tools()[0]["_meta"], json!({"a": 1}));
        (listing.tools()[0]["icons"].clone(), lost(&listing))
    };
    assert_eq!(
        listed(json!({"src": "a.png"})),
        (json!([{"src": "a.png"}]), vec![])
    );
    assert_eq!(
        listed(json!([{"url": "a.png"}])),
        (Value::Null, vec!["icons".into()])
    );
}

#[test]
fn definitions_and_anchors_stay_as_written() {
    let input = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"place": {"$anchor": "place", "type": "object", "properties": {"city": {"type": "string"}}}},
        "properties": {"home": {"$ref": "#/$defs/place"}, "work": {"$ref": "#place"}, "phone": {"type": "string"}},
        "allOf": [{"anyOf": [{"required": ["home"]}, {"required": ["work"]}]}],
        "if": {"required": ["work"]},
        "then": {"required": ["phone"]},
        "additionalProperties": false,
    });
    let catalog = catalog_of(&listing_of(&input));
    for name in ["mcp", "mcp-2024-11-05", "mcp-2026-07-28"] {
        assert_eq!(
            catalog.listing(name.parse().unwrap()).tools()[0]["inputSchema"],
            input
        );
    }
}

#[test]
fn what_clients_would_refuse_or_misread_is_exported_and_keeps_its_x_keys() {
    for mut parameter in [
        json!({"type": "STRING"}),
        json!({"type": "string", "nullable": true}),
        json!({"type": "string", "required": true}),
        json!({"type": "string", "maxLength": "3"}),
        json!({"type": "string", "description": null}),
        json!({"type": "string", "id": "a"}),
        json!({"type": "string", "default": 1}),
        json!({"type": "number", "minimum": 0, "exclusiveMinimum": true}),
        json!({"type": "array", "items": [{"type": "string"}]}),
    ] {
        parameter["x-unit"] = "m".into();
        let written = listing_with(&parameter);
        assert_ne!(
            findings(&written, Some(Dialect::Mcp)),
            [""; 0],
            "{parameter}"
        );
        let catalog = catalog_of(&written);
        let listing = catalog.listing(Dialect::Mcp);
        assert_eq!(findings(listing.tools(), Some(Dialect::Mcp)), [""; 0]);
        assert_eq!(
            listing.tools()[0]["inputSchema"]["properties"]["a"]["x-unit"],
            "m",
            "{parameter}"
        );
        assert!(!Diff::of_catalogs(&catalog, &catalog_of(listing.tools())).is_breaking());
    }
}

#[test]
fn a_schema_that_has_been_made_secret_is_not_listed_as_written() {
    let written = json!({"type": "object", "properties": {"key": {"type": "string", "default": "hunter2", "examples": ["hunter2"]}}});
    let input = Shape::from_schema(&written).unwrap().secret();
    let mut catalog = Catalog::new();
    catalog
        .add(Definition::new("t", "Does it.", input))
        .unwrap();
    for &dialect in Dialect::ALL {
        assert!(
            !catalog
                .listing(dialect)
                .tools()
                .to_string()
                .contains("hunter2"),
            "{dialect}"
        );
    }
    assert!(!catalog.to_typescript(None).contains("hunter2"));
}

#[allow(dead_code)]
#[derive(Contract)]
struct Query {
    region: Option<String>,
    shard: u8,
    #[contract(nullable)]
    tenant: Option<String>,
    share: f64,
}

#[test]
fn a_typed_parameter_can_be_a_header() {
    let plain = Definition::new("query", "Asks.", Query::input_shape().clone());
    let tool = plain.with_header("region", "Region").unwrap();
    for (property, header, cause) in [
        ("shard", "region", "another property"),
        ("shard", "A b", "not the name"),
        ("tenant", "Tenant", "not nullable"),
        ("share", "Share", "only for a string"),
        ("zone", "Zone", "lacks"),
    ] {
        let error = tool.clone().with_header(property, header).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let mut catalog = Catalog::new();
    catalog.add(tool).unwrap();
    assert_eq!(
        catalog.listing(Dialect::Mcp).tools()[0]["inputSchema"]["properties"]["region"],
        json!({"type": "string", "x-mcp-header": "Region"})
    );
}

#[test]
fn a_header_over_which_clients_would_drop_the_tool_is_found_and_left_out() {
    let marked = json!({"type": "string", "x-mcp-header": "A"});
    for (parameter, path) in [
        (json!({"type": "array", "items": marked}), "/a/*"),
        (
            json!({"type": ["string", "null"], "x-mcp-header": "A"}),
            "/a",
        ),
        (
            json!({"type": "object", "properties": {"b": marked, "c": marked}}),
            "/a/c",
        ),
    ] {
        let written = listing_with(&parameter);
        assert!(
            findings(&written, Some(Dialect::Mcp))[0].starts_with(&format!("error: t {path}:"))
        );
        let listing = catalog_of(&written).listing(Dialect::Mcp);
        assert_eq!(lost(&listing), [format!("{path} x-mcp-header")]);
        assert_eq!(findings(listing.tools(), Some(Dialect::Mcp)), [""; 0]);
    }
}
