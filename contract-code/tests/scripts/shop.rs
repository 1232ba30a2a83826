//! The tools that the cases are written for. They answer as an MCP server would.

use std::sync::Mutex;

use contract_core::{Outcome, Toolset};
use serde_json::{Value, json};

/// Keeps each call that reaches it.
#[derive(Default)]
pub struct Shop(Mutex<Vec<Value>>);

impl Shop {
    pub fn calls(&self) -> Vec<Value> {
        self.0.lock().unwrap().clone()
    }

    pub fn names(&self) -> Vec<String> {
        let name = |call: &Value| call["name"].as_str().unwrap().to_owned();
        self.calls().iter().map(name).collect()
    }
}

pub fn record(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn listing() -> Value {
    let [whole, text, flag] = ["integer", "string", "boolean"].map(|name| json!({"type": name}));
    let order = record(
        json!({"id": whole, "total": {"type": "number"}, "status": text}),
        &["id", "total", "status"],
    );
    let wrapped = |value: Value| record(json!({"result": value}), &["result"]);
    let (nothing, id) = (
        record(json!({}), &[]),
        record(json!({"id": whole}), &["id"]),
    );
    let status = record(
        json!({"status": {"type": "string", "enum": ["open", "paid"]}}),
        &[],
    );
    json!([
        {"name": "add", "inputSchema": record(json!({"a": whole, "b": whole}), &["a", "b"]), "outputSchema": wrapped(whole.clone())},
        {"name": "orders.list", "inputSchema": status, "outputSchema": wrapped(json!({"type": "array", "items": order}))},
        {
            "name": "orders.cancel",
            "inputSchema": record(json!({"id": whole, "dryRun": flag}), &["id"]),
            "outputSchema": record(json!({"cancelled": flag}), &["cancelled"]),
        },
        {"name": "get-note", "inputSchema": record(json!({"title": text}), &["title"])},
        {"name": "fail", "inputSchema": nothing},
        {"name": "big_id", "inputSchema": nothing, "outputSchema": id},
        {"name": "echo_id", "inputSchema": id},
    ])
}

fn answer(name: &str, arguments: &Value) -> Value {
    let text = |text: String| json!({"content": [{"type": "text", "text": text}]});
    let data = |value: Value| json!({"content": [{"type": "text", "text": value.to_string()}], "structuredContent": value});
    let number = |key: &str| arguments[key].as_i64().unwrap();
    match name {
        "add" => data(json!({"result": number("a") + number("b")})),
        "orders.list" => {
            let mut orders = vec![
                json!({"id": 1, "total": 10.5, "status": "open"}),
                json!({"id": 2, "total": 20, "status": "paid"}),
                json!({"id": 3, "total": 7, "status": "open"}),
            ];
            orders.retain(|order| {
                arguments
                    .get("status")
                    .is_none_or(|it| *it == order["status"])
            });
            data(json!({"result": orders}))
        }
        "orders.cancel" => data(json!({"cancelled": true})),
        "big_id" => data(json!({"id": (1_u64 << 53) + 1})),
        "get-note" => text(format!("note: {}", arguments["title"].as_str().unwrap())),
        "echo_id" => text(arguments["id"].to_string()),
        _ => json!({"content": [{"type": "text", "text": "out of paper"}], "isError": true}),
    }
}

pub fn tools() -> Toolset<Shop> {
    let tools = Toolset::forwarding(&listing(), |shop: &Shop, name, arguments, _| {
        let outcome = Outcome::from_mcp(answer(name, &arguments));
        let call = json!({"name": name, "arguments": arguments});
        shop.0.lock().unwrap().push(call);
        Box::pin(async { outcome })
    });
    tools.unwrap()
}
