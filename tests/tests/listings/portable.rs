//! The portable listing: what it leaves out, and that it still takes the calls that it should.

use contract_core::{Catalog, Dialect, ListingOptions, Severity};
use contract_tests::values::Values;
use contract_tests::{corpus, judge, read_json};
use serde_json::Value;

fn assert_portable(schema: &Value, tool: &str) {
    assert!(
        schema["type"].is_string() != schema["anyOf"].is_array(),
        "{tool}: {schema}"
    );
    assert!(
        ["$ref", "$defs", "oneOf", "allOf"]
            .iter()
            .all(|key| schema[key].is_null()),
        "{tool}: {schema}"
    );
    let branches = schema["anyOf"].as_array().into_iter().flatten();
    assert!(
        branches.clone().all(|branch| branch["type"] != "null"),
        "{tool}: {schema}"
    );
    let properties = schema["properties"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.values());
    properties
        .chain(branches)
        .chain(schema.get("items"))
        .for_each(|inner| assert_portable(inner, tool));
}

fn check(listing: &Value) {
    let catalog = Catalog::from_listing(listing).unwrap();
    for dialect in [Dialect::Mcp, Dialect::OpenAiChat] {
        let portable = catalog.listing_with(dialect, ListingOptions::new().portable());
        for (tool, entry) in catalog.iter().zip(portable.entries()) {
            let (name, schema) = (entry.name(), entry.input_schema());
            assert!(
                name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                    && schema["type"] == "object"
            );
            assert_portable(schema, name);
            // Without a named loss, the portable schema means what the tool's own does.
            if portable
                .losses()
                .iter()
                .all(|loss| loss.tool() != tool.name())
            {
                let own = tool.input().to_schema();
                let (before, after) = (judge(&own), judge(schema));
                for value in (0..5)
                    .map(|seed| Values::new(seed).of(&own))
                    .filter(Value::is_object)
                {
                    assert_eq!(
                        before.is_valid(&value),
                        after.is_valid(&value),
                        "{name}: {value}"
                    );
                }
            }
        }
        let findings = Catalog::lint(portable.tools(), None).unwrap();
        let errors = Vec::from_iter(
            findings
                .iter()
                .filter(|finding| finding.severity() == Severity::Error),
        );
        assert!(errors.is_empty(), "{dialect}: {errors:#?}");
    }
}

#[test]
fn awkward_tools_become_portable() {
    for file in ["cases/awkward-tools.json", "cases/rejected-tools.json"] {
        check(&read_json(file));
    }
}

#[test]
#[ignore = "needs the public data"]
fn real_tools_become_portable() {
    check(&read_json(corpus("mcp-tools.json")));
}
