//! Listings as people have them.

use contract_core::{Catalog, CatalogError, Dialect, Severity};
use serde_json::{Value, json};

use crate::{catalog_of, findings, listing_of, listing_with};

/// The tools that are refused, mended or passed over.
fn reported(catalog: &Catalog, refused: &[CatalogError]) -> Vec<String> {
    let found = catalog.findings().iter().map(|finding| finding.tool());
    let mut names = Vec::from_iter(found.chain(refused.iter().filter_map(CatalogError::tool)));
    names.dedup();
    names.into_iter().map(str::to_owned).collect()
}

fn names(catalog: &Catalog) -> Vec<&str> {
    catalog.iter().map(|tool| tool.name()).collect()
}

#[test]
fn each_case_gives_its_tools_parameters_and_reports() {
    for line in include_str!("../../cases/listings.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (catalog, refused) = Catalog::from_listing_partly(&case["listing"]).unwrap();
        let listing = catalog.listing(Dialect::Mcp);
        let parameters = listing.entries().iter().map(|entry| {
            let properties = entry.json()["inputSchema"]["properties"].as_object();
            (
                entry.name(),
                Value::from_iter(properties.unwrap().keys().cloned()),
            )
        });
        assert_eq!(
            json!([
                names(&catalog),
                Value::from_iter(parameters),
                reported(&catalog, &refused)
            ]),
            json!([case["tools"], case["parameters"], case["reported"]]),
            "{}",
            case["id"]
        );
    }
}

/// `fields` as the tool `odd`, before a sound one.
fn beside_a_sound_tool(mut fields: Value) -> (Catalog, Vec<CatalogError>) {
    fields["name"] = "odd".into();
    Catalog::from_listing_partly(&json!([fields, {"name": "sound"}])).unwrap()
}

#[test]
fn parameters_in_other_forms_are_enforced() {
    let city = json!({"type": "string"});
    let schema = json!({"type": "object", "properties": {"city": city}});
    for fields in [
        json!({"args": [{"name": "city", "type": "str"}]}),
        json!({"parameters": [{"name": "city", "in": "query", "schema": city}]}),
        json!({"parameters": {"city": city}}),
        json!({"parameters": {"type": "object", "city": city, "required": ["city"]}}),
        json!({"parameters": {"city": "string"}}),
        json!({"parameters": {"city": city, "type": city, "description": city}}),
        json!({"parameter_definitions": {"city": {"type": "str", "required": true}}}),
        json!({"type": "object", "properties": {"city": city}}),
        json!({"inputSchema": {}, "params": {"city": city}}),
        json!({"inputSchema": {}, "parameters": schema}),
        json!({"inputSchema": {"type": "object", "properties": {}}, "args": {"city": city}}),
        json!({"inputSchema": {"json": schema}}),
        json!({"inputSchema": schema.to_string()}),
        json!({"inputSchema": {"type": "object", "properties": [{"name": "city", "type": "string"}]}}),
    ] {
        let (catalog, refused) = beside_a_sound_tool(fields.clone());
        assert_eq!(refused, [], "{fields}");
        let input = catalog.get("odd").unwrap().input();
        assert!(input.decode(r#"{"city": "Oslo"}"#).is_ok(), "{fields}");
        assert!(input.decode(r#"{"city": 1}"#).is_err(), "{fields}");
    }
}

#[test]
fn a_list_says_what_is_required_in_either_way() {
    let required = |list: Value| {
        let catalog = catalog_of(&json!([{"name": "t", "arguments": list}]));
        catalog.get("t").unwrap().input().to_schema()["required"].clone()
    };
    let by_optional =
        json!([{"name": "a"}, {"name": "b", "optional": true}, {"name": "c", "default": 1}]);
    assert_eq!(required(by_optional), json!(["a"]));
    assert_eq!(
        required(json!([{"name": "a"}, {"name": "b", "required": true}])),
        json!(["b"])
    );
}

#[test]
fn parameters_that_are_not_understood_cost_their_tool_by_name() {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string"}}});
    for fields in [
        json!({"arguments": ["city"]}),
        json!({"arguments": [{"name": "a"}, {"name": "a"}]}),
        json!({"arguments": [{"name": "city", "type": "Town"}]}),
        json!({"required_args": [{"name": "a"}], "other_args": [{"name": "b"}]}),
        json!({"required_parameters": [], "optional_parameters": [{"name": "b"}]}),
        json!({"signature": "(city: str)"}),
        json!({"args_schema": schema}),
        json!({"takes": schema}),
        json!({"spec": {"parameters": schema}}),
        json!({"parameters": "city"}),
        json!({"parameters": 3}),
        json!({"parameters": {"city": "Where to look."}}),
        json!({"parameters": {"jsonSchema": schema}}),
        json!({"parameters": {"type": "object", "props": schema["properties"]}}),
        json!({"parameters": {"type": "string"}}),
    ] {
        let (catalog, refused) = beside_a_sound_tool(fields.clone());
        assert_eq!(names(&catalog), ["sound"], "{fields}");
        assert_eq!(reported(&catalog, &refused), ["odd"], "{fields}");
    }
}

#[test]
fn other_keys_do_not_make_parameters() {
    for fields in [
        json!({"tags": ["a"], "version": "1", "owner": {"name": "A"}}),
        json!({"arguments": [], "parameters": null}),
        json!({"inputSchema": []}),
        json!({"inputSchema": {"type": "object"}, "options": {"auth": {"type": "none"}}}),
        json!({"inputSchema": {"type": "object", "title": "Args", "strict": true, "x-a": {"type": "b"}}}),
        json!({"outputSchema": {"type": "object", "properties": {"a": {}}}}),
    ] {
        let (catalog, refused) = beside_a_sound_tool(fields.clone());
        assert_eq!(reported(&catalog, &refused), [""; 0], "{fields}");
    }
}

#[test]
fn servers_that_gemini_calls_itself_are_built_in() {
    let listing = json!([{"mcpServers": [{"name": "a"}]}, {"name": "sound"}]);
    let catalog = catalog_of(&listing);
    assert_eq!(names(&catalog), ["sound"]);
    assert_eq!(reported(&catalog, &[]), ["mcpServers"]);
}

#[test]
fn a_missing_name_costs_one_tool_and_a_file_of_no_tools_is_no_listing() {
    let listing =
        json!([{"name": "a"}, {"description": "B.", "inputSchema": {"type": "object"}}, 7]);
    let (catalog, refused) = Catalog::from_listing_partly(&listing).unwrap();
    assert_eq!(names(&catalog), ["a"]);
    assert_eq!(reported(&catalog, &refused), ["number 2", "number 3"]);
    assert!(findings(&listing, None).contains(&"error: number 2: it has no \"name\"".into()));
    let error = Catalog::from_listing_partly(&json!([1, 2])).unwrap_err();
    assert!(matches!(error, CatalogError::Malformed(_)), "{error}");
}

#[test]
fn plain_slips_are_mended_reported_and_still_errors_to_lint() {
    let cases = [
        (json!({"type": "float"}), "1.5", "\"1\""),
        (json!({"type": ["int", "None"]}), "null", "1.5"),
        (json!({"type": "Optional[List[str]]"}), "[\"a\"]", "[1]"),
        (
            json!({"type": "dict[str, int]"}),
            "{\"a\": 1}",
            "{\"a\": true}",
        ),
        (json!({"type": "string | null"}), "null", "1"),
        (
            json!({"type": "tuple", "items": {"type": "bool"}}),
            "[true]",
            "[1]",
        ),
        (
            json!({"type": "array", "items": "string"}),
            "[\"a\"]",
            "[1]",
        ),
        (json!("integer"), "1", "1.5"),
        (json!({"type": "integer", "minimum": "2"}), "2", "1"),
        (
            json!({"type": "object", "properties": [], "required": {}}),
            "{}",
            "[]",
        ),
        (
            json!({"type": "object", "properties": {"b": []}, "required": "b"}),
            "{\"b\": 1}",
            "{}",
        ),
    ];
    for (parameter, valid, invalid) in cases {
        let listing = listing_with(&parameter);
        let catalog = catalog_of(&listing);
        let decode = |text| {
            catalog
                .get("t")
                .unwrap()
                .input()
                .decode(&format!("{{\"a\": {text}}}"))
        };
        assert!(
            decode(valid).is_ok() && decode(invalid).is_err(),
            "{parameter}"
        );
        assert!(
            catalog.findings()[0].message().contains("#/properties/a"),
            "{parameter}"
        );
        assert!(findings(&listing, Some(Dialect::Anthropic))[0].starts_with("error: t"));
        crate::assert_exports_pass_lint(&catalog);
    }
}

#[test]
fn mending_leaves_values_that_look_like_schemas_alone() {
    let value = json!({"type": "dict"});
    let properties = json!({"type": {"type": "str"}, "kind": {"const": value}});
    let catalog = catalog_of(&listing_of(
        &json!({"type": "dict", "properties": properties}),
    ));
    let schema = catalog.get("t").unwrap().input().to_schema();
    assert_eq!(schema["properties"]["kind"]["const"], value);
    assert_eq!(catalog.findings().len(), 2);
}

#[test]
fn built_in_tools_of_each_provider_are_passed_over_by_name() {
    let ours = json!({"name": "ours", "description": "Ours."});
    let cases = [
        (
            json!([{"type": "custom", "name": "sql", "description": "Free text."}, ours]),
            "sql",
        ),
        (
            json!([{"type": "custom", "custom": {"name": "sql"}}, ours]),
            "sql",
        ),
        (
            json!([{"type": "mcp", "server_label": "docs"}, ours]),
            "mcp",
        ),
        (
            json!([{"type": "tool_search", "parameters": {"type": "object"}}, ours]),
            "tool_search",
        ),
        (
            json!([{"type": "bash_20250124", "name": "bash"}, ours]),
            "bash",
        ),
        (
            json!([{"code_execution": {}, "retrieval": null, "function_declarations": [ours]}]),
            "code_execution",
        ),
        (
            json!([{"systemTool": {"name": "nova_grounding"}}, {"toolSpec": ours}]),
            "nova_grounding",
        ),
    ];
    for (listing, name) in cases {
        let catalog = catalog_of(&listing);
        assert_eq!(names(&catalog), ["ours"], "{listing}");
        assert_eq!(reported(&catalog, &[]), [name]);
        assert_eq!(catalog.findings()[0].severity(), Severity::Note);
        assert_eq!(findings(&listing, None), [""; 0]);
    }
}

#[test]
fn namesakes_in_two_namespaces_are_both_read() {
    let namespace = |name| json!({"type": "namespace", "name": name, "tools": [{"type": "function", "name": "find"}]});
    let catalog = catalog_of(&json!([namespace("shed"), namespace("barn")]));
    assert_eq!(names(&catalog), ["shed.find", "barn.find"]);
    assert_eq!(reported(&catalog, &[]), names(&catalog));
}
