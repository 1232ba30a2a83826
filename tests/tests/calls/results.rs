//! Content, caps and errors with data. The providers' own SDKs judge the forms too, in `judges/`.

use contract_core::prelude::*;
use contract_core::{Call, Content, Definition, Failure, McpRevision, Reply, Tool, ToolCall};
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
    Tool::dynamic(
        output.into_iter().fold(definition, Definition::with_output),
        move |_, _, _| Box::pin(std::future::ready(reply.clone())),
    )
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
        let (kept, note) = text.split_once("\n[Cut: ").unwrap();
        assert!(
            long.starts_with(kept)
                && note.starts_with(&format!("{} of {}", long.len() - kept.len(), long.len()))
        );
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
    assert_eq!(link.words(), "[Link to Chart: data:image/png;…]");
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
