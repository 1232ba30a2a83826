//! Requests that every model of a provider takes, and turns after which the model is asked again.

use contract_core::prelude::*;
use contract_core::{
    CallStream, Catalog, Content, Definition, Ending, ListingOptions, Loss, Reply, ResponseFormat,
    ToolCall, Turn,
};
use serde_json::{Value, json};

use crate::requests::toolset_of;
use crate::turns::recorders;

fn no_tools() -> Toolset {
    Toolset::new()
}

fn streamed(dialect: Dialect, events: &[Value]) -> Turn {
    let tools = no_tools();
    let mut stream = CallStream::new(dialect, &tools);
    events.iter().for_each(|event| stream.push(event));
    stream.into_turn()
}

#[test]
fn an_interaction_goes_on_from_its_token_stored_or_not() {
    let (dialect, tools) = (Dialect::GeminiInteractions, no_tools());
    let step = json!({"type": "model_output", "content": [{"type": "text", "text": "Once"}]});
    let paused = json!({"id": "i1", "status": "requires_continuation", "continuation_token": "t", "steps": [step]});
    let events = [
        json!({"event_type": "interaction.created", "interaction": {"id": "i1"}}),
        json!({"event_type": "step.start", "index": 0, "step": step}),
        json!({"event_type": "interaction.status_update", "status": "requires_continuation", "continuation_token": "t"}),
    ];
    for turn in [
        tools.read(dialect, &paused).unwrap(),
        streamed(dialect, &events),
    ] {
        let turn: Turn = serde_json::from_value(json!(turn)).unwrap();
        assert_eq!(turn.ending(), Ending::Paused);
        let stored = tools.request(dialect).build().unwrap().after(&turn);
        let history = [vec![stored.user_message("A tale.")], turn.messages()].concat();
        assert_eq!(
            stored.body(&history),
            json!({"previous_interaction_id": "i1", "continuation_token": "t"})
        );

        let unstored = tools
            .request(dialect)
            .field("store", false)
            .build()
            .unwrap();
        assert_eq!(
            unstored.after(&turn).body(&history),
            json!({"store": false, "continuation_token": "t", "input": history[..1]})
        );
        let done = json!({"id": "i2", "status": "completed", "steps": [step]});
        assert_eq!(
            stored.after(&tools.read(dialect, &done).unwrap()).fields(),
            &json!({})
        );
    }
}

#[test]
fn a_container_is_named_while_its_code_waits() {
    let (dialect, tools) = (Dialect::Anthropic, no_tools());
    let container_after = |reason| {
        let response = json!({"content": [], "stop_reason": reason, "container": {"id": "c1"}});
        let turn = tools.read(dialect, &response).unwrap();
        tools
            .request(dialect)
            .build()
            .unwrap()
            .after(&turn)
            .fields()["container"]
            .clone()
    };
    assert_eq!(container_after("pause_turn"), "c1");
    assert!(container_after("end_turn").is_null());
}

#[test]
fn instructions_follow_the_system_prompt_while_one_of_their_tools_is_there() {
    let server = recorders(&["open", "close"]).with_instructions("Knock first.");
    let tools = recorders(&["own"]).merge("door", server).unwrap();
    for dialect in crate::answers::dialects() {
        let body = |tools: &Toolset<_>| {
            tools
                .request(dialect)
                .system("Be brief.")
                .build()
                .unwrap()
                .body(&[])
                .to_string()
        };
        let with = body(&tools);
        assert!(
            with.contains(r"Be brief.\n\nInstructions") && with.contains("`door_*`"),
            "{with}"
        );
        assert_eq!(with.matches("Knock first.").count(), 1);
        assert!(body(&tools.clone().defer(|_| true)).contains("Knock"));
        assert!(!body(&tools.clone().filter(|tool| tool.name() == "own")).contains("Knock"));
    }
}

#[test]
fn usage_counts_tool_prompts_compactions_and_cached_tokens() {
    let counts = |input, output| json!({"input_tokens": input, "output_tokens": output});
    let mut compacted = counts(10, 2);
    compacted["iterations"] = json!([counts(100, 20), counts(10, 2)]);
    compacted["iterations"][0]["type"] = "compaction".into();
    compacted["iterations"][1]["type"] = "message".into();
    let with_tools =
        json!({"total_input_tokens": 10, "total_tool_use_tokens": 5, "total_output_tokens": 2});
    let cached = json!({"message": {"content": "a"}, "prompt_eval_count": 10, "prompt_eval_cached_count": 7, "eval_count": 2, "done": true});
    for (dialect, response, expected) in [
        (
            Dialect::Anthropic,
            json!({"content": [], "usage": compacted}),
            (110, 0, 22),
        ),
        (
            Dialect::GeminiInteractions,
            json!({"steps": [], "usage": with_tools}),
            (15, 0, 2),
        ),
        (Dialect::Ollama, cached, (10, 7, 2)),
    ] {
        let usage = no_tools()
            .read(dialect, &response)
            .unwrap()
            .usage()
            .unwrap();
        assert_eq!(
            (usage.input, usage.cached, usage.output),
            expected,
            "{dialect}"
        );
    }
}

#[test]
fn bedrocks_redacted_reasoning_is_joined_as_bytes() {
    let delta = |at, delta| json!({"contentBlockDelta": {"contentBlockIndex": at, "delta": delta}});
    let redacted = |piece| delta(0, json!({"reasoningContent": {"redactedContent": piece}}));
    let stop = json!({"messageStop": {"stopReason": "end_turn"}});
    let events = [
        redacted("YQ=="),
        redacted("YmM="),
        delta(1, json!({"text": "Yes."})),
        stop,
    ];
    assert_eq!(
        streamed(Dialect::Bedrock, &events).messages()[0]["content"],
        json!([{"reasoningContent": {"redactedContent": "YWJj"}}, {"text": "Yes."}])
    );
}

#[test]
fn a_response_that_has_no_answer_yet_is_paused_whole_and_streamed() {
    let message = |phase| json!({"type": "message", "role": "assistant", "phase": phase, "content": [{"type": "output_text", "text": "Hm."}]});
    let program = json!({"type": "program_output", "call_id": "p", "result": "3"});
    for (output, end_turn, ending) in [
        (vec![message("commentary")], None, Ending::Paused),
        (vec![program.clone()], None, Ending::Paused),
        (vec![message("final_answer")], Some(false), Ending::Paused),
        (vec![message("final_answer")], Some(true), Ending::Done),
        (
            vec![message("commentary"), program, message("final_answer")],
            None,
            Ending::Done,
        ),
        (vec![], None, Ending::Done),
    ] {
        let dialect = Dialect::OpenAiResponses;
        let whole = json!({"status": "completed", "end_turn": end_turn, "output": output});
        let done = |(at, item)| json!({"type": "response.output_item.done", "output_index": at, "item": item});
        let mut events: Vec<_> = output.iter().enumerate().map(done).collect();
        events.push(json!({"type": "response.completed", "response": {"end_turn": end_turn}}));
        for turn in [
            no_tools().read(dialect, &whole).unwrap(),
            streamed(dialect, &events),
        ] {
            assert_eq!(
                (turn.ending(), turn.is_final()),
                (ending, ending == Ending::Done),
                "{whole}"
            );
            assert_eq!(turn.messages(), output);
        }
    }
}

/// The keywords of the losses that are not routine.
fn serious(losses: &[Loss]) -> Vec<&str> {
    let serious = losses.iter().filter(|loss| !loss.is_routine());
    serious.map(Loss::keyword).collect()
}

#[test]
fn routine_losses_are_told_from_those_that_matter() {
    let tool = |name: &str, key: &str| json!({"name": name, "inputSchema": {"type": "object", "properties": {key: {"type": "integer", "minimum": 1}}}});
    let many: Vec<_> = (0..129).map(|n| tool(&format!("t.{n}"), "n")).collect();
    let many = Catalog::from_listing(&json!(many)).unwrap();
    let listing = many.listing(Dialect::Anthropic);
    assert!(listing.losses().len() > 129 && serious(listing.losses()).is_empty());
    assert_eq!(
        serious(many.listing(Dialect::OpenAiChat).losses()),
        ["tools"]
    );
    let odd = Catalog::from_listing(&json!([tool("t", "$top")])).unwrap();
    assert_eq!(
        serious(odd.listing(Dialect::Anthropic).losses()),
        ["properties"]
    );
}

fn watering() -> Toolset {
    let input = Shape::object([("litres", Shape::integer())]);
    toolset_of([Definition::new("water", "Water.", input)])
}

#[test]
fn bedrock_is_strict_only_when_asked() {
    let strict = |options| {
        let listing = watering().catalog().listing_with(Dialect::Bedrock, options);
        listing.tools()[0]["toolSpec"]["strict"].clone()
    };
    assert!(strict(ListingOptions::new()).is_null());
    assert_eq!(strict(ListingOptions::new().with_strict()), true);
}

#[test]
fn strict_mode_forces_no_null_that_a_forwarded_tool_would_get() {
    let is_strict = |assignee: Value, dialect| {
        let issue = json!({"type": "object", "properties": {"assignee": assignee}});
        let input =
            json!({"type": "object", "properties": {"issue": issue}, "required": ["issue"]});
        let listing = json!([{"name": "update", "inputSchema": input}]);
        let tools = Toolset::forwarding(&listing, |(), _, _, _| {
            Box::pin(async { Outcome::Cancelled })
        });
        tools.unwrap().listing(dialect).entries()[0].is_strict()
    };
    for default in [json!(null), json!("me")] {
        let nullable = json!({"type": ["string", "null"], "default": default});
        assert!(!is_strict(nullable.clone(), Dialect::OpenAiChat));
        assert!(is_strict(nullable, Dialect::Anthropic));
    }
    assert!(is_strict(json!({"type": "string"}), Dialect::OpenAiChat));
}

#[test]
fn a_deferred_tool_has_no_cache_control() {
    let cached = |tool: Definition| tool.with_cache_control(json!({"type": "ephemeral"}));
    let tools = watering().edit("water", cached).unwrap().defer(|_| true);
    let listing = tools.listing(Dialect::Anthropic);
    assert!(listing.tools()[0]["cache_control"].is_null());
    assert!(serious(listing.losses()).contains(&"cache_control"));
}

#[test]
fn anthropics_body_has_a_token_limit_and_names_no_tool_that_is_gone() {
    let reference = |name| json!({"type": "tool_reference", "tool_name": name});
    let found = json!({"type": "tool_search_tool_search_result", "tool_references": [reference("water"), reference("gone")]});
    let history = [
        json!({"role": "assistant", "content": [{"type": "tool_search_tool_result", "tool_use_id": "s", "content": found}]}),
        json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": [reference("gone")]}]}),
    ];
    let tools = watering().defer(|_| true);
    let request = tools.request(Dialect::Anthropic).build().unwrap();
    let body = request.body(&history);
    assert_eq!(body["max_tokens"], 4096);
    // Fields are merged into the user's own body, which may have a limit.
    assert!(request.fields()["max_tokens"].is_null());
    let block = |at: usize| &body["messages"][at]["content"][0];
    assert_eq!(
        block(0)["content"]["tool_references"],
        json!([reference("water")])
    );
    assert!(block(1)["content"].is_string());
}

#[test]
fn bedrocks_results_have_no_status_and_media_only_when_asked() {
    let (dialect, call) = (Dialect::Bedrock, ToolCall::new(Some("1"), "water", "{}"));
    let picture =
        Outcome::success(Reply::new(json!("Wet.")).with(Content::image(vec![1], "image/png")));
    let results = [picture, Outcome::Cancelled].map(|outcome| dialect.result(&call, &outcome));
    let (tools, history) = (watering(), dialect.messages(results.into()));
    let usual = tools
        .request(dialect)
        .build()
        .unwrap()
        .body(&history)
        .to_string();
    assert!(usual.contains("Wet.") && usual.contains("one image") && usual.contains("Error: "));
    assert!(
        !usual.contains("status") && !usual.contains("bytes"),
        "{usual}"
    );
    let with_media = tools.request(dialect).media_results().build().unwrap();
    assert_eq!(with_media.body(&history)["messages"], json!(history));
}

#[test]
fn an_answers_schema_is_in_the_prompt_where_some_models_refuse_a_format() {
    for (dialect, tools, is_prompted) in [
        (Dialect::Bedrock, no_tools(), true),
        (Dialect::Gemini, watering(), true),
        (Dialect::GeminiInteractions, watering(), true),
        (Dialect::Gemini, no_tools(), false),
        (Dialect::OpenAiChat, watering(), false),
    ] {
        let format =
            ResponseFormat::from_shape(dialect, &Shape::object([("depth", Shape::integer())]));
        let builder = tools.request(dialect).answer(&format);
        let (usual, native) = (
            builder.clone().build().unwrap(),
            builder.native_answer().build().unwrap(),
        );
        let body = usual.body(&[]).to_string();
        assert_eq!(
            body.matches("\"depth").count(),
            native.body(&[]).to_string().matches("\"depth").count()
        );
        assert_eq!(
            body.contains("Write your final answer"),
            is_prompted,
            "{body}"
        );
        assert_eq!(
            usual.losses().iter().any(|loss| loss.keyword() == "answer"),
            is_prompted
        );
        assert!(
            !native
                .body(&[])
                .to_string()
                .contains("Write your final answer")
        );
    }
}

#[test]
fn a_local_model_is_shown_its_answers_schema_in_the_one_system_message() {
    for dialect in [Dialect::LlamaCpp, Dialect::Ollama] {
        let format = ResponseFormat::<u8>::new(dialect);
        let request = no_tools().request(dialect).answer(&format).build().unwrap();
        let body = request.body(&[json!({"role": "system", "content": "Be brief."})]);
        let [system] = &body["messages"].as_array().unwrap()[..] else {
            panic!("{body}")
        };
        let prompt = system["content"].as_str().unwrap();
        assert!(prompt.contains(&format.schema().to_string()) && prompt.ends_with("Be brief."));
    }
}

#[test]
fn a_request_that_some_models_refuse_has_a_loss_that_matters() {
    let tools = watering();
    for dialect in [Dialect::Anthropic, Dialect::Bedrock] {
        let request = tools.request(dialect);
        for request in [request.clone().force("water"), request.require_call()] {
            assert_eq!(serious(request.build().unwrap().losses()), ["tool_choice"]);
        }
    }
}

#[test]
fn the_search_tools_are_not_strict_when_that_is_off() {
    let tools = watering().defer(|_| true);
    let request = tools.request(Dialect::OpenAiResponses).search_locally();
    let request = request.listing(ListingOptions::new().without_strict());
    let fields = request.build().unwrap().fields().to_string();
    assert!(fields.contains("search_tools") && !fields.contains(r#""strict":true"#));
}

#[test]
fn a_forced_tool_is_named_with_its_namespace() {
    let tools = watering().with_namespace("garden");
    let request = tools
        .request(Dialect::OpenAiResponses)
        .force("water")
        .build()
        .unwrap();
    assert_eq!(request.fields()["tool_choice"]["name"], "garden.water");
}

#[test]
fn a_chat_server_gets_the_token_limit_under_the_key_that_it_reads() {
    for (url, key) in [
        ("https://api.openai.com/v1", "max_completion_tokens"),
        (
            "https://mine.openai.azure.com/openai/v1",
            "max_completion_tokens",
        ),
        ("https://api.mistral.ai/v1", "max_tokens"),
        ("http://localhost:11434/v1", "max_tokens"),
    ] {
        let tools = no_tools();
        let builder = tools
            .request(Dialect::OpenAiChat)
            .max_tokens(9)
            .endpoint(url, None);
        assert_eq!(builder.build().unwrap().fields(), &json!({key: 9}));
    }
}
