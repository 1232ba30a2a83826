//! Searching a catalog, and tools that a model sees only once it has found them.

use contract_core::prelude::*;
use contract_core::{Call, Catalog, Definition, Loss, Turn};
use pollster::block_on;
use serde_json::{Value, json};

use crate::answers::dialects;
use crate::requests::toolset_of;

fn garden() -> Toolset {
    let tools = [
        ("clock", "Tell the time."),
        ("beds.water", "Pour water on a bed."),
        ("pruneTrees", "Cut branches back."),
        ("tianqi", "查询明天的天气"),
        ("poliv", "Включить полив газона"),
    ];
    let input = Shape::object([("litres", Shape::integer().optional())]);
    toolset_of(tools.map(|(name, description)| Definition::new(name, description, input.clone())))
        .defer(|tool| tool.name() != "clock")
}

#[test]
fn a_search_reads_names_descriptions_and_parameters_in_any_script() {
    let tools = garden();
    let best = |query| {
        tools
            .catalog()
            .search(query, 1)
            .first()
            .map(|tool| tool.name())
    };
    assert_eq!(best("pruning a tree"), Some("pruneTrees"));
    assert_eq!(best("天气怎么样"), Some("tianqi"));
    assert_eq!(best("ПОЛИВ"), Some("poliv"));
    assert_eq!((best("rocket"), best("")), (None, None));
    assert_eq!(tools.catalog().search("litres", 9).len(), 5);
    assert!(
        tools.catalog().search("litres", 0).is_empty() && Catalog::new().search("a", 5).is_empty()
    );
}

#[test]
fn a_word_is_found_whatever_its_capitals() {
    let tools = [
        ("getYouTubeVideo", "Fetch a clip."),
        ("slides", "Make a PowerPoint deck on GitHub."),
        ("power", "Point at the tube, at a hub or at a Straße."),
        ("repo", "Clone from github."),
    ];
    let tools = toolset_of(
        tools.map(|(name, text)| Definition::new(name, text, Shape::object::<&str>([]))),
    );
    for (word, expected) in [
        ("YouTube", &["getYouTubeVideo"][..]),
        ("PowerPoint", &["slides"]),
        ("GitHub", &["repo", "slides"]),
        ("Straße", &["power"]),
        ("getYouTubeVideo", &["getYouTubeVideo"]),
    ] {
        for query in [word.to_owned(), word.to_lowercase(), word.to_uppercase()] {
            let found: Vec<_> = tools
                .catalog()
                .search(&query, 5)
                .into_iter()
                .map(Definition::name)
                .collect();
            assert_eq!(found, expected, "{query}");
        }
    }
}

#[test]
fn the_search_tool_names_servers_and_topics_in_bounded_space() {
    let description = |tools: Toolset| {
        let request = tools
            .defer(|_| true)
            .request(Dialect::Ollama)
            .build()
            .unwrap();
        request.fields()["tools"][0]["function"]["description"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let server = |names: &[&str]| {
        toolset_of(
            names
                .iter()
                .map(|name| Definition::new(name, "Do.", Shape::object::<&str>([]))),
        )
    };
    let tools = server(&["ring_bell"]).merge(
        "forge",
        server(&["get_issue", "list_issues", "createBranch"]),
    );
    let said = description(tools.unwrap());
    assert!(
        said.ends_with("\n- ring, bell\n- forge: issue, branch"),
        "{said}"
    );

    let many = (0..300).try_fold(Toolset::new(), |all, n| {
        all.merge(&format!("s{n}"), server(&["aa_bb_cc_dd"]))
    });
    let said = description(many.unwrap());
    assert!(
        said.len() < 2500 && said.ends_with("and 200 more servers"),
        "{said}"
    );
}

/// A response in which the model makes one call.
fn calling(dialect: Dialect, name: &str, arguments: &str) -> Value {
    let value = || serde_json::from_str::<Value>(arguments).unwrap();
    match dialect {
        Dialect::OpenAiResponses => {
            json!({"status": "completed", "output": [{"type": "function_call", "call_id": "1", "name": name, "arguments": arguments}]})
        }
        Dialect::Anthropic => {
            json!({"stop_reason": "tool_use", "content": [{"type": "tool_use", "id": "1", "name": name, "input": value()}]})
        }
        Dialect::Gemini | Dialect::GeminiOpenApi => {
            json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [{"functionCall": {"name": name, "args": value()}}]}}]})
        }
        Dialect::GeminiInteractions => {
            json!({"status": "requires_action", "steps": [{"type": "function_call", "id": "1", "name": name, "arguments": value()}]})
        }
        Dialect::Bedrock => {
            json!({"stopReason": "tool_use", "output": {"message": {"content": [{"toolUse": {"toolUseId": "1", "name": name, "input": value()}}]}}})
        }
        Dialect::Ollama => {
            json!({"done_reason": "stop", "message": {"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": value()}}]}})
        }
        _ => {
            json!({"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": {"name": name, "arguments": arguments}}]}}]})
        }
    }
}

fn answer(tools: &Toolset, turn: &Turn) -> Vec<Value> {
    [
        turn.messages(),
        block_on(tools.answer_turn(&(), turn, &Call::new())),
    ]
    .concat()
}

const PRUNE: &str = r#"{"name": "pruneTrees", "arguments": {"litres": 2}}"#;

#[test]
fn a_found_tool_is_described_in_the_result_and_called_under_its_own_name() {
    let tools = garden().with_max_text(20);
    for dialect in dialects() {
        let read = |name, arguments| {
            tools
                .read(dialect, &calling(dialect, name, arguments))
                .unwrap()
        };
        let history = answer(
            &tools,
            &read("search_tools", r#"{"query": "cut branches"}"#),
        );
        let found = history.last().unwrap().to_string();
        assert!(
            ["pruneTrees", "Cut branches back.", "litres"]
                .iter()
                .all(|it| found.contains(it)),
            "{found}"
        );

        let request = tools.request(dialect).search_locally().build().unwrap();
        let body = request.body(&history);
        assert!(
            body["tools"] == request.fields()["tools"]
                && body["toolConfig"] == request.fields()["toolConfig"]
        );
        let listed = request.fields().to_string();
        assert!(
            listed.contains("call_tool") && !listed.contains("pruneTrees"),
            "{listed}"
        );
        assert!(
            request.losses().iter().all(Loss::is_routine),
            "{:?}",
            request.losses()
        );

        let turn: Turn = serde_json::from_value(json!(read("call_tool", PRUNE))).unwrap();
        assert_eq!(turn.calls()[0].name(), "pruneTrees");
        let messages = answer(&tools, &turn);
        let result = messages.last().unwrap().to_string();
        assert!(messages[0].to_string().contains("call_tool"));
        assert!(
            result.contains("\"ok\"") && !result.contains("pruneTrees"),
            "{result}"
        );
    }
}

#[test]
fn a_call_through_the_call_tool_is_checked_and_guarded_as_any_other() {
    let tools = garden()
        .with_approval(|call| call.definition().name() == "poliv")
        .edit("tianqi", |tool| {
            tool.with_meta("ui", json!({"visibility": ["app"]}))
        })
        .unwrap();
    for (arguments, runs) in [
        (PRUNE, true),
        (
            r#"{"arguments": "{\"litres\": 2}", "name": "pruneTrees"}"#,
            true,
        ),
        (r#"{"name": "pruneTrees"}"#, true),
        (
            r#"{"name": "pruneTrees", "arguments": {"litres": "x"}}"#,
            false,
        ),
        (
            r#"{"name": "pruneTrees", "arguments": {"litres": 1, "litres": 2}}"#,
            false,
        ),
        (
            r#"{"name": "pruneTrees", "arguments": {"litres": 1}"#,
            false,
        ),
        (r#"{"name": "pruneTrees", "litres": 2}"#, false),
        (r#"{"name": "poliv", "name": "pruneTrees"}"#, false),
        (r#"{"name": "poliv", "arguments": {}}"#, false),
        (r#"{"name": "tianqi", "arguments": {}}"#, false),
        (r#"{"name": "rocket", "arguments": {}}"#, false),
        (
            r#"{"name": "call_tool", "arguments": {"name": "poliv"}}"#,
            false,
        ),
    ] {
        let dialect = Dialect::OpenAiChat;
        let turn = tools
            .read(dialect, &calling(dialect, "call_tool", arguments))
            .unwrap();
        assert_eq!(
            answer(&tools, &turn)[1]["content"] == "ok",
            runs,
            "{arguments}"
        );
        let by_hand = block_on(tools.call(&(), "call_tool", arguments));
        assert_eq!(by_hand.is_success(), runs, "{arguments}");
    }
    let found = block_on(tools.call(&(), "search_tools", r#"{"query": "prune"}"#));
    assert!(found.text().contains("pruneTrees"));
}

#[test]
fn a_listing_has_the_tools_that_a_request_has() {
    let tools = garden();
    for dialect in dialects() {
        let request = tools.request(dialect).build().unwrap();
        let fields = request.fields();
        let listed = fields
            .get("tools")
            .unwrap_or(&fields["toolConfig"]["tools"]);
        assert_eq!(tools.listing(dialect).tools(), listed, "{dialect}");
    }
    assert_eq!(tools.listing(Dialect::Mcp).entries().len(), 5);
}

#[test]
fn providers_that_can_defer_get_every_tool_and_a_search() {
    let tools = garden();
    for (dialect, kind) in [
        (Dialect::Anthropic, "tool_search_tool_bm25_20251119"),
        (Dialect::OpenAiResponses, "tool_search"),
    ] {
        let request = tools.request(dialect).force("poliv").build().unwrap();
        let listed = request.fields()["tools"].as_array().unwrap();
        let deferred = listed.iter().filter(|tool| tool["defer_loading"] == true);
        assert_eq!(
            (listed.len(), deferred.count(), &listed[5]["type"]),
            (6, 3, &json!(kind))
        );
    }
}
