//! What goes out. The providers' SDKs judge the same requests in `judges/`.

use contract_core::prelude::*;
use contract_core::{Catalog, Definition, ListingOptions, Request, ResponseFormat, Tool};
use serde_json::{Value, json};

use crate::answers::dialects;
use crate::turns::{Runs, recorders};

#[derive(Contract)]
struct Verdict {
    _note: Option<String>,
}

fn loses(request: &Request, keyword: &str) -> bool {
    request
        .losses()
        .iter()
        .any(|loss| loss.keyword() == keyword)
}

pub fn toolset_of(definitions: impl IntoIterator<Item = Definition>) -> Toolset {
    let tool = |definition| {
        Tool::new(definition, |_: &(), _| async {
            Ok::<_, String>(json!("ok"))
        })
    };
    Toolset::from_tools(definitions.into_iter().map(tool)).unwrap()
}

#[test]
fn a_forced_tool_is_named_as_it_is_listed_or_is_the_only_tool() {
    let tools = recorders(&["plan.make", "other"]);
    for dialect in dialects() {
        let request = tools.request(dialect).force("plan.make").build().unwrap();
        let (fields, listing) = (request.fields(), tools.listing(dialect));
        let name = listing.entries()[0].name();
        let named = match dialect {
            Dialect::OpenAiChat => &fields["tool_choice"]["function"]["name"],
            Dialect::OpenAiResponses | Dialect::Anthropic => &fields["tool_choice"]["name"],
            Dialect::Bedrock => &fields["toolConfig"]["toolChoice"]["tool"]["name"],
            Dialect::GeminiInteractions => {
                &fields["generation_config"]["tool_choice"]["allowed_tools"]["tools"][0]
            }
            Dialect::Gemini | Dialect::GeminiOpenApi => {
                &fields["toolConfig"]["functionCallingConfig"]["allowedFunctionNames"][0]
            }
            _ => {
                assert_eq!(fields["tools"].as_array().unwrap().len(), 1);
                &fields["tools"][0]["function"]["name"]
            }
        };
        assert_eq!(named, name, "{dialect}");
        let is_unsure = matches!(
            dialect,
            Dialect::Ollama | Dialect::Anthropic | Dialect::Bedrock
        );
        assert_eq!(loses(&request, "tool_choice"), is_unsure);
    }
}

#[test]
fn what_a_provider_cannot_do_is_an_error_or_a_loss() {
    let tools = recorders(&["water"]);
    for dialect in dialects() {
        let plain = tools.request(dialect).build().unwrap();
        let changed = |request: Request, keyword| {
            request.fields() != plain.fields() || loses(&request, keyword)
        };
        assert!(
            changed(
                tools.request(dialect).require_call().build().unwrap(),
                "tool_choice"
            ),
            "{dialect}"
        );
        assert!(
            changed(
                tools.request(dialect).one_call_at_a_time().build().unwrap(),
                "parallel_tool_calls"
            ),
            "{dialect}"
        );
        match tools.request(dialect).forbid_calls().build() {
            Ok(request) => assert_ne!(request.fields(), plain.fields(), "{dialect}"),
            Err(_) => assert_eq!(dialect, Dialect::Bedrock),
        }
        let none = Toolset::<Runs>::new();
        assert_eq!(
            none.request(dialect)
                .one_call_at_a_time()
                .build()
                .unwrap()
                .fields(),
            &json!({})
        );
        assert!(none.request(dialect).require_call().build().is_err());
    }
    let error = tools
        .request(Dialect::Anthropic)
        .force("watter")
        .build()
        .unwrap_err();
    assert!(
        error.to_string().ends_with(r#"did you mean "water"?"#),
        "{error}"
    );
    assert!(tools.request(Dialect::Mcp).build().is_err());
    let format = ResponseFormat::<Verdict>::new(Dialect::Gemini);
    assert!(
        tools
            .request(Dialect::Anthropic)
            .answer(&format)
            .build()
            .is_err()
    );
    let request = tools
        .request(Dialect::Gemini)
        .answer(&format)
        .native_answer()
        .max_tokens(9)
        .build()
        .unwrap();
    let config = &request.fields()["generationConfig"];
    assert!(config["maxOutputTokens"] == 9 && config["responseJsonSchema"].is_object());
}

#[test]
fn the_answer_and_the_tools_share_anthropics_strict_budget() {
    let input = Shape::object(["a", "b", "c", "d"].map(|key| (key, Shape::string().optional())));
    let tools = toolset_of((0..6).map(|n| Definition::new(&format!("t{n}"), "Do.", input.clone())));
    let strict = |request: Request| {
        request.fields()["tools"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|tool| tool["strict"] == true)
            .count()
    };
    let format = ResponseFormat::<Verdict>::new(Dialect::Anthropic);
    assert_eq!(
        strict(tools.request(Dialect::Anthropic).build().unwrap()),
        6
    );
    assert_eq!(
        strict(
            tools
                .request(Dialect::Anthropic)
                .answer(&format)
                .build()
                .unwrap()
        ),
        5
    );
    let tools = tools.edit("t0", Definition::without_strict).unwrap();
    let request = tools
        .request(Dialect::Anthropic)
        .answer(&format)
        .build()
        .unwrap();
    assert!(request.fields()["tools"][0]["strict"].is_null() && strict(request) == 5);
}

#[test]
fn a_providers_own_keys_are_kept_where_they_are_taken_and_named_elsewhere() {
    let keys = json!({"defer_loading": false, "cache_control": {"type": "ephemeral"}, "allowed_callers": ["code_execution_20260120"], "input_examples": [{}]});
    let mut entry = json!({"name": "a", "description": "Do.", "input_schema": {"type": "object", "properties": {}}});
    entry
        .as_object_mut()
        .unwrap()
        .extend(keys.as_object().unwrap().clone());
    let catalog = Catalog::from_listing(&json!([entry])).unwrap();
    assert_eq!(catalog.listing(Dialect::Anthropic).tools()[0], entry);
    for dialect in dialects() {
        let listing = catalog.listing(dialect);
        for key in keys.as_object().unwrap().keys() {
            let is_named = listing.losses().iter().any(|loss| loss.keyword() == key);
            assert_ne!(
                listing.entries()[0].json().get(key).is_some(),
                is_named,
                "{dialect} {key}"
            );
        }
    }
}

#[test]
fn examples_and_output_schemas_are_listed_when_asked_for() {
    let input = Shape::from_schema(&json!({"type": "object", "properties": {"n": {"type": "integer"}}, "examples": [{"n": 1}, {"n": "x"}]})).unwrap();
    let tools =
        toolset_of([Definition::new("a", "Do.", input)
            .with_output(Shape::object([("sum", Shape::integer())]))]);
    let entry = |dialect, options| {
        tools.catalog().listing_with(dialect, options).entries()[0]
            .json()
            .clone()
    };
    let all = ListingOptions::new()
        .with_input_examples()
        .with_output_schemas();
    assert_eq!(
        entry(Dialect::Anthropic, all)["input_examples"],
        json!([{"n": 1}])
    );
    for (dialect, key) in [
        (Dialect::OpenAiResponses, "output_schema"),
        (Dialect::Gemini, "responseJsonSchema"),
    ] {
        let with = entry(dialect, all);
        assert!(
            with[key]["properties"]["sum"].is_object()
                && entry(dialect, ListingOptions::new())[key].is_null()
        );
        let imported = Catalog::from_listing(&json!([with])).unwrap();
        assert_eq!(
            imported.listing(dialect).entries()[0].json()[key],
            with[key]
        );
    }
}

#[test]
fn a_tool_that_is_only_for_an_app_is_neither_listed_nor_run_for_a_model() {
    let tools = recorders(&["refresh", "water"])
        .edit("refresh", |tool| {
            tool.with_meta("ui", json!({"visibility": ["app"]}))
        })
        .unwrap();
    assert_eq!(tools.listing(Dialect::Mcp).entries().len(), 2);
    for dialect in dialects() {
        assert!(
            !tools
                .request(dialect)
                .build()
                .unwrap()
                .fields()
                .to_string()
                .contains("refresh")
        );
        assert!(tools.request(dialect).force("refresh").build().is_err());
    }
    assert!(tools.catalog().search("refresh", 5).is_empty());
    let response = json!({"content": [{"type": "tool_use", "id": "1", "name": "refresh", "input": {}}], "stop_reason": "tool_use"});
    for turn in [
        tools.read(Dialect::Anthropic, &response),
        crate::read(Dialect::Anthropic, &response),
    ] {
        let (runs, results): (Value, _) = crate::history::answered(&tools, &turn.unwrap());
        assert!(runs == json!([]) && results[0]["content"][0]["is_error"] == true);
    }
}
