//! What only HTTP has: headers, an identity, and a connection for each request.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicU8, Ordering};

use contract_core::{Call, tool, tools};
use contract_rmcp::{Caller, Server};
use rmcp::ServerHandler;
use rmcp::transport::StreamableHttpServerConfig;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::asking::{again, ordering, shop};
use crate::during::endless;
use crate::listing::wipe_tool;
use crate::wire::{NEW, OLD, introduce, names, server, set, soon, text};

pub async fn serve<C: Send + Sync + 'static>(server: Server<C, impl ServerHandler>) -> SocketAddr {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(server.serve_http(listener));
    address
}

pub async fn send_text(to: SocketAddr, headers: &str, body: &str) -> TcpStream {
    let request = format!(
        "POST /mcp HTTP/1.1\r\nHost: {to}\r\nConnection: close\r\n{headers}\
         Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
         Content-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(to).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    stream
}

/// The headers and the body of a request of 2026-07-28.
fn request(token: &str, method: &str, mut parameters: Value) -> (String, String) {
    introduce(&mut parameters, &json!({"elicitation": {}}));
    let name = parameters["name"]
        .as_str()
        .map(|name| format!("Mcp-Name: {name}\r\n"));
    let headers = format!(
        "Authorization: {token}\r\nMCP-Protocol-Version: {NEW}\r\nMcp-Method: {method}\r\n{}",
        name.unwrap_or_default()
    );
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters});
    (headers, body.to_string())
}

async fn send(to: SocketAddr, token: &str, method: &str, parameters: Value) -> TcpStream {
    let (headers, body) = request(token, method, parameters);
    send_text(to, &headers, &body).await
}

pub async fn response(mut stream: TcpStream) -> String {
    let mut response = String::new();
    soon(stream.read_to_string(&mut response)).await.unwrap();
    response
}

pub fn message(response: &str) -> Value {
    let json = &response[response.find('{').unwrap()..];
    serde_json::from_str(json.lines().next().unwrap()).unwrap()
}

async fn post(to: SocketAddr, token: &str, method: &str, parameters: Value) -> Value {
    message(&response(send(to, token, method, parameters).await).await)
}

pub fn hello() -> Value {
    let about = json!({"name": "test", "version": "1"});
    let offer = json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": about});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": offer})
}

/// A client before 2026-07-28.
pub struct Session {
    to: SocketAddr,
    pub header: String,
}

impl Session {
    pub async fn open(to: SocketAddr) -> Self {
        let mut session = Self {
            to,
            header: String::new(),
        };
        let head = session.post(hello()).await;
        let header = head.lines().find(|line| line.starts_with("mcp-session-id"));
        session.header = format!("{}\r\n", header.unwrap());
        session
    }

    pub async fn post(&self, mut message: Value) -> String {
        message["jsonrpc"] = "2.0".into();
        response(send_text(self.to, &self.header, &message.to_string()).await).await
    }

    pub async fn call(&self, id: u32, name: &str) -> Value {
        message(
            &self
                .post(json!({"id": id, "method": "tools/call", "params": {"name": name}}))
                .await,
        )
    }
}

#[derive(serde::Serialize)]
struct User(String);

/// A token is a name, a colon and a serial number.
fn user(caller: &Caller) -> Option<User> {
    let (name, _) = caller.header("Authorization")?.split_once(':')?;
    Some(User(name.into()))
}

/// Say who is calling.
#[tool(read_only)]
fn who(#[call] call: &Call) -> String {
    let user = call.extension::<User>();
    user.map_or("nobody", |user| &user.0).to_owned()
}

#[tokio::test]
async fn each_caller_has_an_identity_and_its_own_tools() {
    let server = server([who_tool(), wipe_tool()])
        .with_identity(user)
        .with_filter(|tool, call| {
            tool.name() == "who" || call.extension::<User>().is_some_and(|user| user.0 == "ada")
        });
    let to = serve(server).await;
    for (token, name, tools) in [
        ("ada:1", "ada", &["who", "wipe"][..]),
        ("bo:1", "bo", &["who"]),
        ("none", "nobody", &["who"]),
    ] {
        assert_eq!(
            names(&post(to, token, "tools/list", json!({})).await),
            tools
        );
        assert_eq!(
            text(&post(to, token, "tools/call", json!({"name": "who"})).await),
            name
        );
        let wiped = post(to, token, "tools/call", json!({"name": "wipe"})).await;
        assert_eq!(wiped["error"].is_null(), name == "ada");
    }
}

#[tokio::test]
async fn a_state_holds_for_one_caller() {
    let (by_name, by_token) = (serve(shop().with_identity(user)).await, serve(shop()).await);
    for (to, token, is_taken) in [
        (by_name, "ada:2", true),
        (by_name, "bo:1", false),
        (by_token, "ada:1", true),
        (by_token, "ada:2", false),
    ] {
        let question = post(to, "ada:1", "tools/call", ordering()).await;
        let call = again(&ordering(), &question, json!({"action": "decline"}));
        let answer = post(to, token, "tools/call", call).await;
        assert_eq!(answer["error"].is_null(), is_taken, "{answer}");
    }
}

#[tokio::test]
async fn a_tool_ends_with_its_connection() {
    let (server, mut entries) = endless();
    let to = serve(server).await;
    for name in ["wait", "spin"] {
        let stream = send(to, "none", "tools/call", json!({"name": name})).await;
        assert_eq!(soon(entries.recv()).await, Some("started"));
        drop(stream);
        assert_eq!(soon(entries.recv()).await, Some("ended"));
    }
}

/// Say two numbers back.
#[tool]
fn repeat(float: Option<f64>, integer: Option<u128>) -> String {
    format!("{float:?} {integer:?}")
}

#[tokio::test]
async fn arguments_arrive_as_they_were_written() {
    let to = serve(server([repeat_tool()])).await;
    let (headers, body) = request(
        "",
        "tools/call",
        json!({"name": "repeat", "arguments": "HERE"}),
    );
    let call = async |arguments: String| {
        let stream = send_text(to, &headers, &body.replace(r#""HERE""#, &arguments)).await;
        text(&message(&response(stream).await)).to_owned()
    };
    for float in (1..40).map(|divisor| 1e6 / f64::from(divisor).sqrt()) {
        assert_eq!(
            call(format!(r#"{{"float": {float:?}}}"#)).await,
            format!("Some({float:?}) None")
        );
    }
    let largest = u128::MAX;
    assert_eq!(
        call(format!(r#"{{"integer": {largest}}}"#)).await,
        format!("None Some({largest})")
    );
    for refused in [r#"{"float": 1, "float": 2}"#, r#"{"float": 1e999}"#] {
        assert!(call(refused.into()).await.contains("- /float: "));
    }
}

#[tokio::test]
async fn the_limit_on_a_body_can_be_set() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let to = listener.local_addr().unwrap();
    let (headers, body) = request("", "tools/call", json!({"name": "who"}));
    let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(body.len());
    tokio::spawn(Server::new("test", "1", set([who_tool()]), ()).serve_http_with(listener, config));
    for (padding, status) in [("", "200"), (" ", "413")] {
        let answer = response(send_text(to, &headers, &(body.clone() + padding)).await).await;
        assert!(
            answer.starts_with(&format!("HTTP/1.1 {status}")),
            "{answer}"
        );
    }
}

#[derive(Default)]
struct Counter(AtomicU8);

#[tools]
impl Counter {
    /// Count one more.
    #[tool]
    fn count(&self) -> String {
        (self.0.fetch_add(1, Ordering::Relaxed) + 1).to_string()
    }
}

#[tokio::test]
async fn sessions_share_a_context_unless_each_is_given_its_own() {
    let counter = || Server::new("test", "1", Counter::toolset(), Counter::default());
    let separate = counter().with_session_context(Counter::default);
    for (server, expected) in [(counter(), ["1", "2", "3"]), (separate, ["1", "1", "2"])] {
        let to = serve(server).await;
        let (first, second) = (Session::open(to).await, Session::open(to).await);
        for ((session, id), count) in [(&first, 1), (&second, 1), (&first, 2)]
            .into_iter()
            .zip(expected)
        {
            assert_eq!(text(&session.call(id, "count").await), count);
        }
    }
}

#[tokio::test]
async fn a_session_cannot_reuse_the_id_of_a_cancelled_request() {
    let to = serve(server([who_tool()])).await;
    let (first, second) = (Session::open(to).await, Session::open(to).await);
    first
        .post(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}))
        .await;
    assert_eq!(first.call(1, "who").await["error"]["code"], -32600);
    assert_eq!(text(&first.call(2, "who").await), "nobody");
    assert_eq!(text(&second.call(1, "who").await), "nobody");
}
