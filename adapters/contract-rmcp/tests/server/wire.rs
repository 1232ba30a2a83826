//! A client that writes and reads plain JSON.

use std::time::Duration;

use contract_core::{Tool, Toolset};
use contract_rmcp::Server;
use rmcp::{ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

pub const OLD: &str = "2025-11-25";
pub const NEW: &str = "2026-07-28";

pub fn set<C>(tools: impl IntoIterator<Item = Tool<C>>) -> Toolset<C> {
    let added = tools.into_iter().try_fold(Toolset::new(), Toolset::with);
    added.unwrap()
}

pub fn server(tools: impl IntoIterator<Item = Tool>) -> Server {
    Server::new("test", "1", set(tools), ())
}

/// Turns a hang into a failure.
pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    let limited = tokio::time::timeout(Duration::from_secs(30), work);
    limited.await.expect("it hangs")
}

pub fn text(answer: &Value) -> &str {
    let text = answer["result"]["content"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("no text in {answer}"))
}

pub fn names(answer: &Value) -> Vec<&str> {
    let tools = answer["result"]["tools"].as_array().unwrap();
    Vec::from_iter(tools.iter().map(|tool| tool["name"].as_str().unwrap()))
}

/// What every request of 2026-07-28 carries.
pub fn introduce(parameters: &mut Value, capabilities: &Value) {
    let meta = &mut parameters["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] = NEW.into();
    meta["io.modelcontextprotocol/clientCapabilities"] = capabilities.clone();
    meta["io.modelcontextprotocol/clientInfo"] = json!({"name": "wire", "version": "1"});
}

pub struct Client {
    pipe: BufReader<DuplexStream>,
    revision: &'static str,
    capabilities: Value,
    last_id: u32,
    /// What came before the answers.
    pub heard: Vec<Value>,
}

impl Client {
    pub async fn new(server: impl ServerHandler, revision: &'static str) -> Self {
        Self::with(server, revision, json!({"elicitation": {}})).await
    }

    pub async fn with(server: impl ServerHandler, revision: &'static str, can: Value) -> Self {
        let (near, far) = tokio::io::duplex(4096);
        tokio::spawn(async { server.serve(far).await.unwrap().waiting().await });
        let mut client = Self {
            pipe: BufReader::new(near),
            revision,
            capabilities: can.clone(),
            last_id: 0,
            heard: Vec::new(),
        };
        if revision != NEW {
            let about = json!({"name": "wire", "version": "1"});
            let hello =
                json!({"protocolVersion": revision, "capabilities": can, "clientInfo": about});
            client.request("initialize", hello).await;
        }
        client
    }

    pub async fn write(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let line = format!("{message}\n");
        self.pipe.write_all(line.as_bytes()).await.unwrap();
    }

    pub async fn read(&mut self) -> Value {
        let mut line = String::new();
        soon(self.pipe.read_line(&mut line)).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub async fn start(&mut self, method: &str, mut parameters: Value) -> u32 {
        if self.revision == NEW {
            introduce(&mut parameters, &self.capabilities);
        }
        self.last_id += 1;
        let request = json!({"id": self.last_id, "method": method, "params": parameters});
        self.write(request).await;
        self.last_id
    }

    pub async fn answer(&mut self, id: u32) -> Value {
        loop {
            let message = self.read().await;
            if message["id"] == id && message.get("method").is_none() {
                return message;
            }
            self.heard.push(message);
        }
    }

    pub async fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.start(method, parameters).await;
        self.answer(id).await
    }

    pub async fn call(&mut self, name: &str, arguments: Value) -> Value {
        let parameters = json!({"name": name, "arguments": arguments});
        self.request("tools/call", parameters).await
    }

    pub async fn list(&mut self) -> Value {
        self.request("tools/list", json!({})).await
    }

    pub async fn cancel(&mut self, id: u32) {
        let message = json!({"method": "notifications/cancelled", "params": {"requestId": id}});
        self.write(message).await;
    }

    /// This parameter of each message that was heard since the last time.
    pub fn take(&mut self, parameter: &str) -> Value {
        let heard = self.heard.drain(..);
        heard.map(|it| it["params"][parameter].clone()).collect()
    }
}
