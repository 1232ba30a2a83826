//! Content, caps and errors with data. The providers' own SDKs judge the forms too, in `judges/`.

use contract_core::prelude::*;
use contract_core::{
    Audience, Call, Content, Definition, Failure, McpRevision, Reply, Tool, ToolCall,
};
use pollster::block_on;
use serde_json::{Value, json};

/// In base64: `aW1hZ2U=`, `c291bmQ=` and `cGFwZXI=`.
fn content() -> Vec<Content> {
    vec![
        Content::image(*b"image", "image/png"),
        Content::audio(*b"sound", "audio/wav"),
        Content::blob("file:///a.pdf", *b"paper", "application/pdf"),
        Content::resource("file:///a.txt", "Dear all", "text/plain"),
        Content::link("file:///b.txt", "The rest", None),
    ]
}

#[derive(Contract, serde::Serialize)]
struct Total {
    #[contract(range(max = 9))]
    total: u8,
}

/// Sum up.
#[tool]
fn sum(total: u8, text: Option<String>) -> Reply<Total> {
    let reply = content()
        .into_iter()
        .fold(Reply::new(Total { total }), Reply::with);
    text.into_iter()
        .fold(reply, Reply::with_text)
        .with_meta("example.com/cost", 2)
}

/// Draw.
#[tool]
fn draw() -> Content {
    content().remove(0)
}

fn result(dialect: Dialect, outcome: &Outcome) -> Value {
    dialect.result(&ToolCall::new(Some("1"), "a", ""), outcome)
}

fn called(tool: Tool, arguments: Value) -> Outcome {
    let name = tool.definition().name().to_owned();
    block_on(
        Toolset::new()
            .with(tool)
            .unwrap()
            .call(&(), &name, &arguments),
    )
}

#[test]
fn each_dialect_carries_what_it_can_and_names_the_rest() {
    let outcome = called(sum_tool(), json!({"total": 7}));
    let carried = [
        (Dialect::Mcp, [true, true, true]),
        (
            Dialect::McpAt(McpRevision::V2024_11_05),
            [true, false, true],
        ),
        (Dialect::OpenAiChat, [false; 3]),
        (Dialect::Ollama, [false; 3]),
        (Dialect::OpenAiResponses, [true; 3]),
        (Dialect::Anthropic, [true, false, true]),
        (Dialect::Gemini, [true, false, true]),
        (Dialect::Bedrock, [true, false, true]),
    ];
    for (dialect, carried) in carried {
        let text = result(dialect, &outcome).to_string();
        assert_eq!(
            ["aW1hZ2U=", "c291bmQ=", "cGFwZXI="].map(|data| text.contains(data)),
            carried,
            "{text}"
        );
        assert_eq!(
            text.matches("Left out").count(),
            carried.iter().filter(|is| !**is).count(),
            "{text}"
        );
        assert!(
            ["total", "Dear all", "file:///b.txt"]
                .iter()
                .all(|part| text.contains(part)),
            "{text}"
        );
        assert_eq!(
            text.contains("example.com/cost"),
            matches!(dialect, Dialect::Mcp | Dialect::McpAt(_)),
            "{text}"
        );
    }
}

#[test]
fn a_reply_is_checked_as_its_value_and_may_have_another_text() {
    assert_eq!(
        sum_tool::<()>().definition().output().unwrap().to_schema(),
        *Total::output_schema()
    );
    assert_eq!(
        called(sum_tool(), json!({"total": 10})).as_str(),
        "invalid_output"
    );
    let outcome = called(sum_tool(), json!({"total": 7, "text": "Seven."}));
    let mcp = result(Dialect::Mcp, &outcome);
    assert_eq!(
        (&mcp["content"][0]["text"], &mcp["structuredContent"]),
        (&json!("Seven."), &json!({"total": 7}))
    );
    for &dialect in Dialect::ALL
        .iter()
        .filter(|dialect| **dialect != Dialect::Mcp)
    {
        let text = result(dialect, &outcome).to_string();
        assert!(text.contains("Seven.") && !text.contains("total"), "{text}");
    }
    let image = json!({"type": "image", "data": "aW1hZ2U=", "mimeType": "image/png"});
    assert_eq!(
        result(Dialect::Mcp, &called(draw_tool(), json!({}))),
        json!({"content": [image], "isError": false})
    );
}

fn returning(reply: Result<Reply<Value>, Failure>, output: Option<Shape>) -> Tool {
    let definition = Definition::new("a", "Return.", Shape::object::<&str>([]));
    Tool::from_json_fn(
        output.into_iter().fold(definition, Definition::with_output),
        move |_: &(), _: Value, _: &contract_core::Call| std::future::ready(reply.clone()),
    )
}

/// A tool on another server, which answers with this result.
fn relaying(result: Value, output: Option<Value>) -> Toolset {
    let tool = json!({"name": "a", "inputSchema": {"type": "object"}, "outputSchema": output});
    Toolset::forwarding(&json!([tool]), move |_, _, _, _| {
        Box::pin(std::future::ready(Outcome::from_mcp(result.clone())))
    })
    .unwrap()
}

#[test]
fn a_failure_is_the_same_from_either_kind_of_runtime_tool() {
    let failure = || Failure::new("Taken.").with(Content::text("Try seat 2."));
    let definition = Definition::new("a", "Fail.", Shape::object::<&str>([]));
    let short = Tool::new(definition, move |_: &(), _| async move { Err(failure()) });
    let [short, long] = [short, returning(Err(failure()), None)]
        .map(|tool| result(Dialect::Mcp, &called(tool, json!({}))));
    assert_eq!(short["content"][1]["text"], "Try seat 2.");
    assert_eq!(short, long);
}

#[test]
fn a_reference_does_not_reach_gemini_as_one() {
    let value = json!({"schemas": [{"$ref": "#/a"}]});
    let outcome = called(returning(Ok(value.clone().into()), None), json!({}));
    assert_eq!(
        result(Dialect::Gemini, &outcome)["functionResponse"]["response"],
        json!({"output": value.to_string()})
    );
}

#[test]
fn an_error_may_carry_data_and_be_had_back() {
    let failure = Failure::new("Taken.").with_data(json!({"free": [4]}));
    let (tools, call) = (
        Toolset::new()
            .with(returning(Err(failure.clone()), None))
            .unwrap(),
        Call::new(),
    );
    let outcome = block_on(tools.call_with(&(), "a", "", &call));
    assert_eq!(
        (outcome.as_str(), outcome.text().as_str()),
        ("tool_error", "Taken.\n{\"free\":[4]}")
    );
    assert_eq!(call.error::<Failure>().as_deref(), Some(&failure));
    assert_eq!(
        result(Dialect::Mcp, &outcome)["structuredContent"],
        json!({"free": [4]})
    );
    let beside_schema = called(
        returning(Err(failure), Some(Total::output_shape().clone())),
        json!({}),
    );
    assert_eq!(
        result(Dialect::Mcp, &beside_schema).get("structuredContent"),
        None
    );
}

#[test]
fn a_cap_cuts_text_between_characters_and_json_between_values() {
    let capped = |reply, output, max| {
        let tools = Toolset::new()
            .with(returning(reply, output))
            .unwrap()
            .with_max_text(max);
        block_on(tools.call(&(), "a", ""))
    };
    let long = "é\"🌿".repeat(3000);
    let rows = json!({"name": "all", "rows": vec![json!({"id": 123_456, "text": "é\"🌿\n"}); 900], "last": long});
    for max in [0, 7, 301, 302, 303, 4000] {
        let fits = |text: &str| {
            assert!(
                text.len() <= max.max(100) && text.contains("are missing"),
                "{max}: {text}"
            )
        };
        let text = capped(Ok(json!(long).into()), None, max).text();
        let (start, rest) = text.split_once("\n[Cut: ").unwrap();
        let (note, end) = rest.split_once("]\n").unwrap();
        assert!(long.starts_with(start) && long.ends_with(end));
        let missing = long.len() - start.len() - end.len();
        assert!(note.starts_with(&format!("{missing} of {}", long.len())));
        fits(&text);
        fits(&capped(Err(Failure::new(&long)), None, max).text());
        for value in [&rows, &json!([long])] {
            let outcome = capped(Ok(value.clone().into()), Some(Shape::unknown()), max);
            fits(&outcome.text());
            assert!(serde_json::from_str::<Value>(&outcome.text()).unwrap()["cut"].is_string());
            assert_eq!(outcome.output().unwrap().value(), value);
            for &dialect in Dialect::ALL {
                let mut result = result(dialect, &outcome);
                result.as_object_mut().unwrap().remove("structuredContent");
                assert!(result.to_string().len() < 2 * max + 400, "{dialect}");
            }
        }
        let many = (0..50).fold(Reply::new(Value::Null), |reply, _| {
            reply.with(Content::text(&long))
        });
        assert!(capped(Ok(many), None, max).text().len() < max + 100);
    }
    assert_eq!(capped(Ok(json!("short").into()), None, 5).text(), "short");
}

#[test]
fn a_cap_counts_links_headings_and_empty_lists() {
    let many = |content: Content| {
        (0..500).fold(Reply::new(json!("Found:")), |reply, _| {
            reply.with(content.clone())
        })
    };
    let replies = [
        many(Content::link("file:///a/long/way/down.txt", "down", None)),
        many(Content::resource("file:///a.txt", "a", "text/plain")),
        many(Content::text("a")),
        Reply::new(json!("a".repeat(599))).with(Content::text("b".repeat(599))),
        Reply::new(json!(vec![json!([[], {}]); 900])),
    ];
    for reply in replies {
        let tools = Toolset::new().with(returning(Ok(reply), None)).unwrap();
        let text = block_on(tools.with_max_text(600).call(&(), "a", "")).text();
        assert!(text.len() <= 600 && text.contains("are missing"), "{text}");
    }
}

#[test]
fn a_data_url_is_named_without_its_base64() {
    let link = Content::link("data:image/png;base64,aW1hZ2U=", "Chart", None);
    let outcome = Outcome::success(Reply::new(Value::Null).with(link));
    assert_eq!(outcome.text(), "[Link to Chart: data:image/png;…]");
}

#[test]
fn the_model_reads_the_data_of_a_runtime_tools_failure() {
    let definition = Definition::new("book", "Book.", Shape::object::<&str>([]));
    let book = Tool::new(definition, |_: &(), _| async {
        Err(Failure::new("Taken.").with_data(json!({"free": 4})))
    });
    let tools = Toolset::new().with(book).unwrap();
    let outcome = block_on(tools.call(&(), "book", "{}"));
    assert_eq!(outcome.text(), "Taken.\n{\"free\":4}");
}

fn capped(reply: Result<Reply<Value>, Failure>, max: usize) -> Outcome {
    let tools = Toolset::new().with(returning(reply, None)).unwrap();
    block_on(tools.with_max_text(max).call(&(), "a", ""))
}

#[test]
fn a_cap_shrinks_the_largest_value_and_keeps_both_ends_of_a_text() {
    let log = format!(
        "Compiling\n{}error: no such file",
        "warning: \"unused\"\n".repeat(900)
    );
    let rows = Value::from_iter((0..900).map(|id| json!({"id": id, "name": "a row"})));
    let keys = Value::from_iter((0..900).map(|id| (format!("key{id}"), id)));
    let page = json!({"total": 900, "page": {"rows": rows, "next_cursor": "p2"}, "log": log, "keys": keys, "done": false});
    let as_sent = json!({"content": [{"type": "text", "text": format!("{page:#}")}], "structuredContent": page});
    for max in [1000, 1500, 4000, 20_000] {
        let relayed = relaying(as_sent.clone(), None).with_max_text(max);
        let relayed = block_on(relayed.call(&(), "a", ""));
        for outcome in [capped(Ok(page.clone().into()), max), relayed] {
            let text = outcome.text();
            assert!((max * 2 / 3..=max).contains(&text.len()), "{max}: {text}");
            let kept = &serde_json::from_str::<Value>(&text).unwrap()["start"];
            assert_eq!(
                [&kept["total"], &kept["done"]],
                [&json!(900), &json!(false)]
            );
            assert_eq!(kept["page"]["next_cursor"], "p2", "{text}");
            assert_eq!(kept["page"]["rows"][0], rows[0]);
            assert!(kept["log"].as_str().unwrap().ends_with("no such file"));
            assert_eq!(kept["keys"]["key0"], 0);
        }
        let replies = [
            Ok(json!(log).into()),
            Err(Failure::new(&log)),
            Err(Failure::new(&log).with_data(page.clone())),
            Ok(Reply::new(json!("Compiling"))
                .with(Content::text(&log))
                .with(Content::text(&log))),
        ];
        for reply in replies {
            let text = capped(reply, max).text();
            assert!(
                text.len() <= max && text.starts_with("Compiling") && text.contains("no such file"),
                "{text}"
            );
        }
    }
    let reply = Reply::new(json!(log)).with(Content::text("Exit status 1"));
    assert!(
        capped(Ok(reply), 600)
            .text()
            .ends_with("no such file\nExit status 1")
    );
}

#[test]
fn no_cap_is_overrun_by_any_nesting() {
    let mut value = json!("\u{1}é\"".repeat(200));
    for level in 0..6 {
        value = match level % 2 {
            0 => json!([value, 1.5, value, null]),
            _ => json!({"a\n": value, "b": true, "c".repeat(300): value}),
        };
        for max in (100..3000).step_by(397) {
            let text = capped(Ok(value.clone().into()), max).text();
            assert!(text.len() <= max, "{level} {max}: {text}");
            serde_json::from_str::<Value>(&text).unwrap();
        }
    }
}

#[test]
fn a_replaced_text_keeps_the_media() {
    let outcome = called(sum_tool(), json!({"total": 7})).with_text("Hidden.");
    let text = result(Dialect::Anthropic, &outcome).to_string();
    assert!(text.contains("Hidden.") && text.contains("aW1hZ2U="));
    assert!(!text.contains("total") && !text.contains("Dear all"));
    let failed = Outcome::Failed(Failure::new("Key 123 is bad.").with_data(json!([123])));
    assert_eq!(
        failed.with_text("The key is bad.").text(),
        "The key is bad."
    );
}

#[test]
fn media_past_a_limit_is_left_out_with_the_reason() {
    let with = |content| Outcome::success(Reply::new(Value::Null).with(content));
    let large = with(Content::image(vec![0; 4_000_000], "image/png"));
    for dialect in [Dialect::Anthropic, Dialect::Bedrock] {
        let text = result(dialect, &large).to_string();
        assert!(
            text.len() < 300 && text.contains("over the limit"),
            "{dialect}"
        );
    }
    let text = |content| result(Dialect::OpenAiResponses, &with(content))["output"].to_string();
    assert!(text(Content::audio(*b"raw", "audio/L16;rate=8000")).contains("Left out"));
    assert!(text(Content::image([], "image/png")).contains("it is empty"));

    let paper = || Content::blob("file:///a.pdf", *b"paper", "application/pdf");
    let papers =
        Outcome::success((0..7).fold(Reply::new(Value::Null), |reply, _| reply.with(paper())));
    let sent = result(Dialect::Bedrock, &papers);
    let blocks = sent["toolResult"]["content"].as_array().unwrap();
    let names = blocks
        .iter()
        .filter_map(|block| block["document"]["name"].as_str());
    assert_eq!(std::collections::BTreeSet::from_iter(names).len(), 5);
    assert_eq!(sent.to_string().matches("Left out").count(), 2);
}

#[test]
fn annotations_reach_a_client_and_what_is_for_the_person_reaches_no_model() {
    let short = Content::text("2 failed").with_audience(Audience::Model);
    let long = Content::text("The log")
        .with_audience(Audience::User)
        .with_priority(7.0);
    let outcome = Outcome::success(
        Reply::new(Value::Null)
            .with(short.clone())
            .with(long.clone()),
    );
    let blocks = json!([
        {"type": "text", "text": "2 failed", "annotations": {"audience": ["assistant"]}},
        {"type": "text", "text": "The log", "annotations": {"audience": ["user"], "priority": 1.0}},
    ]);
    assert_eq!(result(Dialect::Mcp, &outcome)["content"], blocks);
    let failed = Outcome::Failed(Failure::new("").with(short).with(long).with_meta("a/b", 1));
    assert_eq!(
        result(Dialect::Mcp, &failed),
        json!({"content": blocks, "isError": true, "_meta": {"a/b": 1}})
    );
    for &dialect in Dialect::ALL.iter().filter(|it| **it != Dialect::Mcp) {
        for outcome in [&outcome, &failed] {
            let text = result(dialect, outcome).to_string();
            assert!(
                text.contains("2 failed") && !text.contains("The log") && !text.contains("a/b")
            );
        }
    }
}

#[test]
fn an_mcp_result_is_written_back_as_it_came() {
    let blocks = json!([
        {"type": "text", "text": " a ", "annotations": {"lastModified": "2026-01-01T00:00:00Z"}, "_meta": {"a": 1}},
        {"type": "text", "text": ""},
        {"type": "image", "data": "aW1hZ2U=", "mimeType": "image/png"},
        {"type": "audio", "data": "not base64", "mimeType": "audio/wav"},
        {"type": "resource", "resource": {"uri": "a:b", "text": "c", "_meta": {"d": 1}}},
        {"type": "resource", "resource": {"uri": "a:b", "blob": "cGFwZXI=", "mimeType": "application/pdf"}},
        {"type": "resource_link", "uri": "a:b", "name": "b", "title": "B", "size": 3},
        {"type": "hologram", "data": "c291bmQ="},
    ]);
    for is_error in [false, true] {
        for mut sent in [
            json!({"content": []}),
            json!({"content": blocks, "_meta": {"a/b": 1}}),
            json!({"content": blocks, "structuredContent": {"a": 1}}),
            json!({"content": [], "structuredContent": {"a": 1}}),
            json!({"content": [{"type": "text", "text": "{ \"a\": 1 }"}], "structuredContent": {"a": 1}}),
        ] {
            sent["isError"] = is_error.into();
            for output in [None, Some(Shape::map(Shape::integer()).to_schema())] {
                if output.is_some() && sent.get("structuredContent").is_none() {
                    continue;
                }
                let outcome = block_on(relaying(sent.clone(), output).call(&(), "a", ""));
                assert_eq!(result(Dialect::Mcp, &outcome), sent);
                assert!(!outcome.text().is_empty() && !outcome.text().contains("c291bmQ="));
            }
        }
    }
    for broken in [
        json!(null),
        json!({}),
        json!({"content": "a"}),
        json!({"resultType": "task", "content": []}),
    ] {
        assert!(Outcome::from_mcp(broken).text().contains("sent no result"));
    }
}

#[test]
fn a_model_reads_an_mcp_results_structured_content_once() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "data": "aW1hZ2U=", "mimeType": "image/png"});
    for (content, structured, needle) in [
        (
            json!([text("{\"a\": \"fig\"}")]),
            json!({"a": "fig"}),
            "fig",
        ),
        (json!([text("fig")]), json!({"content": "fig"}), "fig"),
        (
            json!([text("fig"), text("2")]),
            json!({"result": ["fig", 2]}),
            "fig",
        ),
        (json!([text("One was found.")]), json!({"a": "fig"}), "fig"),
        (json!([]), json!({"a": "fig"}), "fig"),
        (json!([image]), json!({"content": [image]}), "aW1hZ2U="),
    ] {
        let outcome =
            Outcome::from_mcp(json!({"content": content, "structuredContent": structured}));
        assert_eq!(outcome.output().unwrap().value(), &structured);
        for dialect in [
            Dialect::Anthropic,
            Dialect::Gemini,
            Dialect::Bedrock,
            Dialect::OpenAiResponses,
        ] {
            let sent = result(dialect, &outcome).to_string();
            assert_eq!(sent.matches(needle).count(), 1, "{sent}");
        }
    }
}
