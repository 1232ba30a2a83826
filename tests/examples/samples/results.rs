//! The messages that answer calls, for each kind of outcome and of call.

use contract_core::prelude::*;
use contract_core::{Content, Failure, Reply};
use serde_json::{Value, json};

/// Return every kind of content.
#[tool]
fn content() -> Vec<Content> {
    vec![
        Content::text("Here it is."),
        Content::text(""),
        Content::image(*b"\x89PNG\xFF\xFE", "image/png"),
        Content::image(*b"jpeg", "IMAGE/JPG; q=1"),
        Content::image(*b"gif", "image/gif"),
        Content::image(*b"webp", "image/webp"),
        Content::image(*b"<svg/>", "image/svg+xml"),
        Content::audio(*b"sound", "audio/wav"),
        Content::blob("file:///a_b.c.pdf", *b"paper", "application/pdf"),
        Content::blob("file:///a.zip", *b"archive", "application/zip"),
        Content::resource("file:///a.txt", "Dear all", "text/plain"),
        Content::link("file:///b.txt", "The rest", None),
        Content::link("https://example.com/c", "More", Some("text/html")),
    ]
}

/// Return an image alone.
#[tool]
fn image() -> Content {
    Content::image(*b"image", "image/png")
}

#[derive(Contract, serde::Serialize)]
struct Total {
    #[contract(range(max = 9))]
    total: u8,
}

/// Return an object with content and metadata.
#[tool]
fn reply() -> Reply<Total> {
    let reply = Reply::new(Total { total: 7 }).with_meta("example.com/cost", 2);
    content().into_iter().fold(reply, Reply::with)
}

/// Return a list with a text in its place.
#[tool]
fn retold() -> Reply<Vec<u8>> {
    Reply::new(vec![1, 2]).with_text("Two of them.")
}

/// Return an empty text.
#[tool]
fn blank() -> String {
    String::new()
}

/// Return nothing.
#[tool]
fn nothing() {}

fn taken() -> Failure {
    Failure::new("Taken.").with_data(json!({"free": [4]}))
}

/// Fail with data.
#[tool]
fn failure() -> Result<(), Failure> {
    Err(taken())
}

/// Fail with data that the output schema does not describe.
#[tool]
fn failure_beside_schema() -> Result<Total, Failure> {
    Err(taken())
}

/// Return what the contract forbids.
#[tool]
fn invalid_output() -> Total {
    Total { total: 10 }
}

/// Want an argument.
#[tool]
fn invalid_arguments(total: u8) -> Total {
    Total { total }
}

/// A finished response that calls `name` without arguments.
fn calling(dialect: Dialect, name: &str) -> Value {
    match dialect {
        Dialect::Mcp | Dialect::McpAt(_) => {
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name}})
        }
        Dialect::OpenAiResponses => {
            json!({"output": [{"type": "function_call", "call_id": "a", "name": name, "arguments": "{}"}]})
        }
        Dialect::Anthropic => {
            json!({"content": [{"type": "tool_use", "id": "a", "name": name, "input": {}}]})
        }
        Dialect::Gemini | Dialect::GeminiOpenApi => {
            let part = json!({"functionCall": {"id": "a", "name": name, "args": {}}});
            json!({"candidates": [{"content": {"parts": [part]}}]})
        }
        Dialect::GeminiInteractions => {
            json!({"steps": [{"type": "function_call", "id": "a", "name": name, "arguments": {}}]})
        }
        Dialect::Bedrock => {
            let block = json!({"toolUse": {"toolUseId": "a", "name": name, "input": {}}});
            json!({"output": {"message": {"content": [block]}}})
        }
        Dialect::Ollama => {
            let call = json!({"function": {"name": name, "arguments": {}}});
            json!({"message": {"role": "assistant", "tool_calls": [call]}})
        }
        _ => {
            let call = json!({"id": "a", "function": {"name": name, "arguments": "{}"}});
            json!({"choices": [{"message": {"role": "assistant", "tool_calls": [call]}}]})
        }
    }
}

/// Responses whose calls are not ours, or are answered in a form of their own.
fn other_calls() -> Vec<(&'static str, Dialect, Value)> {
    let caller = json!({"type": "program", "caller_id": "p"});
    let items = [
        json!({"type": "custom_tool_call", "call_id": "a", "name": "image", "input": "", "caller": caller}),
        json!({"type": "function_call", "call_id": "a", "name": "image", "arguments": "{}", "namespace": "theirs", "caller": caller}),
        json!({"type": "computer_call", "call_id": "a", "action": {"type": "screenshot"}}),
        json!({"type": "shell_call", "call_id": "a", "action": {"commands": ["ls"]}, "caller": caller}),
        json!({"type": "local_shell_call", "id": "b", "call_id": "a", "action": {"command": ["ls"]}}),
        json!({"type": "apply_patch_call", "call_id": "a", "operation": {}, "caller": caller}),
        json!({"type": "tool_search_call", "call_id": "a", "execution": "client", "arguments": {}}),
        json!({"type": "mcp_approval_request", "id": "a", "name": "image", "arguments": "{}"}),
    ];
    let custom = json!({"id": "a", "type": "custom", "custom": {"name": "image", "input": ""}});
    let built_in = json!({"type": "tool_use", "id": "a", "name": "image", "input": {}, "toolset_name": "browser"});
    let live = ["reply", "failure", "unknown"].map(|name| json!({"id": name, "name": name}));
    let mut all = vec![
        (
            "custom",
            Dialect::OpenAiChat,
            json!({"choices": [{"message": {"role": "assistant", "tool_calls": [custom]}}]}),
        ),
        (
            "toolset",
            Dialect::Anthropic,
            json!({"content": [built_in]}),
        ),
        (
            "live",
            Dialect::GeminiOpenApi,
            json!({"toolCall": {"functionCalls": live}}),
        ),
    ];
    let response = |item| ("item", Dialect::OpenAiResponses, json!({"output": [item]}));
    all.extend(items.map(response));
    all
}

/// Each with its dialect, its case, its messages and, for MCP, the tool as it is listed.
pub fn all() -> Value {
    let all = [
        content_tool(),
        image_tool(),
        reply_tool(),
        retold_tool(),
        blank_tool(),
        nothing_tool(),
        failure_tool(),
        failure_beside_schema_tool(),
        invalid_output_tool(),
        invalid_arguments_tool(),
    ];
    let tools = all.into_iter().try_fold(Toolset::new(), Toolset::with);
    let tools = tools.expect("the names differ");
    let sample = |case: &str, dialect: Dialect, response: &Value| {
        let turn = tools.read(dialect, response).expect("a response");
        let messages =
            pollster::block_on(tools.answer_turn(&(), &turn, &contract_core::Call::new()));
        json!({"dialect": dialect.to_string(), "case": case, "messages": messages})
    };
    let dates = [
        "2024-11-05",
        "2025-03-26",
        "2025-06-18",
        "2025-11-25",
        "2026-07-28",
    ];
    let revisions = dates.map(|date| Dialect::McpAt(contract_core::McpRevision::at(date)));
    let mut samples = Vec::new();
    for &dialect in Dialect::ALL.iter().chain(&revisions) {
        for tool in tools.listing(dialect).entries() {
            let mut sample = sample(tool.name(), dialect, &calling(dialect, tool.name()));
            sample["tool"] = tool.json().clone();
            samples.push(sample);
        }
    }
    let others = other_calls().into_iter();
    samples.extend(others.map(|(case, dialect, response)| sample(case, dialect, &response)));
    samples.into()
}
