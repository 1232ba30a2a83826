//! `list` and `call` with a server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::stage::{Running, response};

const TOOLS: &str = r#"{"tools":[{"name":"a","x":1.50}]}"#;

fn start(options: &str) -> (Running, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let arguments = format!(
        "list --json --url http://{}/mcp {options}",
        listener.local_addr().unwrap()
    );
    (
        Running::start(tempfile::tempdir().unwrap(), &arguments, None),
        listener,
    )
}

/// Answers the next request, which must hold each of `parts`. The body ends when the stream is dropped.
fn serve(listener: &TcpListener, parts: &[&str], head: &str, body: &str) -> TcpStream {
    let mut reader = BufReader::new(listener.accept().unwrap().0);
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") {
        assert_ne!(reader.read_line(&mut request).unwrap(), 0);
    }
    let length = request
        .lines()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader
        .by_ref()
        .take(length.unwrap_or(0))
        .read_to_string(&mut request)
        .unwrap();
    assert!(
        parts.iter().all(|part| request.contains(part)),
        "{parts:?}: {request}"
    );
    let mut stream = reader.into_inner();
    write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n{body}").unwrap();
    stream
}

const JSON: &str = "200 OK\r\ncontent-type: application/json";
const STREAM: &str = "200 OK\r\ncontent-type: text/event-stream";

#[test]
fn a_session_is_opened_used_and_ended() {
    let (mut list, server) = start("--header Authorization:Secret");
    let greeting = response(1, r#"{"protocolVersion":"2025-06-18"}"#);
    serve(&server, &["POST /mcp "], "307 Moved\r\nlocation: /mcp/", "");
    serve(
        &server,
        &["POST /mcp/ ", "initialize"],
        &format!("{JSON}\r\nmcp-session-id: s1"),
        &greeting,
    );
    let session = [
        "authorization: Secret",
        "mcp-session-id: s1",
        "mcp-protocol-version: 2025-06-18",
    ];
    serve(&server, &session, "202 Accepted", "");
    let ping =
        ": hello\r\nid: 1\r\ndata:\r\n\r\ndata: {\"id\":9,\r\ndata: \"method\":\"ping\"}\r\n\r\n";
    let mut stream = serve(&server, &session, STREAM, ping);
    serve(&server, &[r#""id":9,"result""#], "202 Accepted", "");
    write!(stream, "event: message\ndata: {}\n\n", response(2, TOOLS)).unwrap();
    serve(&server, &["DELETE /mcp/ ", "s1"], "200 OK", "");
    assert_eq!(list.end(), (0, format!("{TOOLS}\n"), String::new()));
}

#[test]
fn a_server_without_a_handshake_gets_its_headers() {
    let (mut list, server) = start("");
    serve(
        &server,
        &["initialize"],
        "400 Bad",
        r#"{"id":1,"error":{"code":-32022,"message":"No."}}"#,
    );
    serve(&server, &["GET"], "405 No", "");
    let parts = [
        "mcp-method: tools/list",
        "mcp-protocol-version: 2026-07-28",
        "clientCapabilities",
    ];
    serve(&server, &parts, JSON, &response(1, TOOLS));
    assert_eq!(list.end().1.trim(), TOOLS);
}

#[test]
fn the_oldest_servers_answer_on_one_stream() {
    let (mut list, server) = start("");
    serve(&server, &["POST /mcp "], "405 No", "");
    let mut stream = serve(
        &server,
        &["GET /mcp "],
        STREAM,
        "event: endpoint\ndata: /post?s=1\n\n",
    );
    serve(
        &server,
        &["POST /post?s=1 ", "initialize"],
        "202 Accepted",
        "",
    );
    write!(stream, "data: {}\n\n", response(1, "{}")).unwrap();
    serve(&server, &["initialized"], "202 Accepted", "");
    serve(&server, &["tools/list"], "202 Accepted", "");
    write!(stream, "data: {}\n\n", response(2, TOOLS)).unwrap();
    assert_eq!(list.end().1.trim(), TOOLS);
}

#[test]
fn a_failure_is_named() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let elsewhere = format!(
        "307 Moved\r\nlocation: http://{}/",
        other.local_addr().unwrap()
    );
    for (head, body, cause) in [
        ("401 Unauthorized", "", "--header"),
        (
            "500 Oops",
            "Broken.",
            "HTTP 500 Internal Server Error: \"Broken.\"",
        ),
        ("200 OK", "<html>", "\"<html>\", which is not JSON-RPC"),
        (STREAM, ": bye\n\n", "ended its stream"),
        (&elsewhere, "", "another origin"),
    ] {
        let (mut list, server) = start("");
        serve(&server, &[], head, body);
        let (code, _, err) = list.end();
        assert!(code == 2 && err.contains(cause), "{cause}: {err}");
    }
    let (mut list, _silent) = start("--timeout 0.2");
    assert!(list.end().2.contains("timed out"));
}

#[test]
fn a_stream_is_read_however_it_is_spelt_and_resumed_when_it_is_closed() {
    let (mut list, server) = start("--revision 2025-11-25");
    let greeting = format!(
        "\u{feff}data: {}\r\r",
        response(1, r#"{"protocolVersion":"2025-11-25"}"#)
    );
    serve(
        &server,
        &["initialize"],
        "200 OK\r\nContent-Type: Text/Event-Stream; charset=utf-8",
        &greeting,
    );
    serve(&server, &["initialized"], "202 Accepted", "");
    serve(
        &server,
        &["tools/list"],
        STREAM,
        "id: e1\nretry: 10\ndata:\n\n",
    );
    serve(
        &server,
        &["GET /mcp ", "last-event-id: e1"],
        STREAM,
        &format!("data: {}\n\n", response(2, TOOLS)),
    );
    assert_eq!(list.end(), (0, format!("{TOOLS}\n"), String::new()));
}

#[test]
fn a_refused_revision_is_followed_by_one_that_the_server_supports() {
    let (mut list, server) = start("");
    let refusal = r#"{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"Unsupported.","data":{"supported":["2025-03-26"]}}}"#;
    serve(&server, &["2025-11-25"], JSON, refusal);
    serve(
        &server,
        &["initialize", "2025-03-26"],
        JSON,
        &response(1, r#"{"protocolVersion":"2025-03-26"}"#),
    );
    serve(&server, &["initialized"], "202 Accepted", "");
    serve(&server, &["tools/list"], JSON, &response(2, TOOLS));
    assert_eq!(list.end().1, format!("{TOOLS}\n"));
}

#[test]
fn a_call_that_times_out_is_cancelled_in_its_session() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let arguments = format!(
        "call a --timeout 6 --url http://{}/mcp",
        server.local_addr().unwrap()
    );
    let mut call = Running::start(tempfile::tempdir().unwrap(), &arguments, None);
    let greeting = response(1, r#"{"protocolVersion":"2025-11-25"}"#);
    serve(
        &server,
        &["initialize"],
        &format!("{JSON}\r\nmcp-session-id: s1"),
        &greeting,
    );
    serve(&server, &["initialized"], "202 Accepted", "");
    serve(&server, &["tools/list"], JSON, &response(2, TOOLS));
    let _unfinished = serve(&server, &["tools/call"], JSON, "");
    let cancellation = ["notifications/cancelled", r#""requestId":3"#, "s1"];
    serve(&server, &cancellation, "202 Accepted", "");
    assert_eq!(call.end().0, 2);
}
