//! What only HTTP has: headers, an identity, and a connection for each request.

use std::net::{Ipv4Addr, SocketAddr};

use contract_core::{Call, tool};
use contract_rmcp::{Caller, Server};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::asking::{again, ordering, shop};
use crate::during::endless;
use crate::listing::wipe_tool;
use crate::wire::{NEW, introduce, names, server, soon, text};

async fn serve<C: Send + Sync + 'static>(server: Server<C>) -> SocketAddr {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(server.serve_http(listener));
    address
}

async fn send(to: SocketAddr, token: &str, method: &str, mut parameters: Value) -> TcpStream {
    introduce(&mut parameters, &json!({"elicitation": {}}));
    let name = parameters["name"]
        .as_str()
        .map(|name| format!("Mcp-Name: {name}\r\n"));
    let body =
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}).to_string();
    let (name, length) = (name.unwrap_or_default(), body.len());
    let request = format!(
        "POST /mcp HTTP/1.1\r\nHost: {to}\r\nConnection: close\r\nAuthorization: {token}\r\n\
         Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
         MCP-Protocol-Version: {NEW}\r\nMcp-Method: {method}\r\n{name}\
         Content-Length: {length}\r\n\r\n{body}"
    );
    let mut stream = TcpStream::connect(to).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    stream
}

async fn post(to: SocketAddr, token: &str, method: &str, parameters: Value) -> Value {
    let (mut stream, mut response) = (send(to, token, method, parameters).await, String::new());
    soon(stream.read_to_string(&mut response)).await.unwrap();
    let json = &response[response.find('{').unwrap()..];
    serde_json::from_str(json.lines().next().unwrap()).unwrap()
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
