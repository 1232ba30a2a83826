//! Import and export. The text is `[schema, value, value, …]`.
#![cfg_attr(fuzzing, no_main)]

use contract_core::{Catalog, Definition, Dialect, Diff, Options, Shape, Side};
use serde_json::{Value, json};

contract_fuzz::target!(check);

fn check(text: &str) {
    let Ok(Value::Array(all)) = serde_json::from_str(text) else {
        return;
    };
    let Some((schema, values)) = all.split_first() else {
        return;
    };
    Catalog::lint(&json!([{"name": "tool", "inputSchema": schema}]), None).unwrap();
    let Ok(shape) = Shape::from_schema(schema) else {
        return;
    };
    let again = Shape::from_schema(&shape.to_schema());
    let Some(again) = again
        .inspect_err(|error| assert!(error.to_string().contains("128 levels"), "{error}"))
        .ok()
    else {
        return;
    };
    for value in values {
        let verdicts = [&shape, &again].map(|shape| shape.check_output(value));
        let is_limited = verdicts.iter().any(|verdict| {
            contract_fuzz::issues(verdict)
                .iter()
                .any(|issue| issue.1 == "limit")
        });
        assert!(
            is_limited || verdicts[0].is_ok() == verdicts[1].is_ok(),
            "{}",
            shape.to_schema()
        );
        if let Ok(decoded) = shape.decode_with(value, &Options::lenient()) {
            assert!(
                is_limited || shape.check_output(&decoded.value).is_ok(),
                "{decoded:?}"
            );
        }
        if let Ok(other) = Shape::from_schema(value) {
            Diff::of_shapes(&shape, &other, Side::Input).to_string();
        }
    }
    let mut catalog = Catalog::new();
    if catalog.add(Definition::new("tool", "", shape)).is_ok() {
        catalog.to_typescript(None);
        for dialect in [
            Dialect::Mcp,
            Dialect::OpenAiChat,
            Dialect::Anthropic,
            Dialect::Gemini,
            Dialect::GeminiOpenApi,
        ] {
            Catalog::from_listing(catalog.listing(dialect).tools())
                .map(drop)
                .or_else(|error| {
                    error
                        .to_string()
                        .contains("128 levels")
                        .then_some(())
                        .ok_or(error)
                })
                .unwrap();
        }
    }
}
