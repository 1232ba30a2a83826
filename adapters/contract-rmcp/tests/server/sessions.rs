//! HTTP sessions: their ids, their batches and their limits. Also who may reach them.

use std::sync::Arc;

use contract_core::tool;
use contract_rmcp::Server;
use rmcp::transport::StreamableHttpServerConfig;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use crate::listing::look_tool;
use crate::over_http::{Session, hello, message, response, send_text, serve};
use crate::wire::{server, set, soon, text};

#[tokio::test]
async fn a_web_page_is_refused_unless_its_origin_is_allowed() {
    let page = "https://app.example.com";
    let default = StreamableHttpServerConfig::default;
    let allowing = default().with_allowed_origins([format!("{page}:443")]);
    for (config, status) in [
        (None, "403"),
        (Some(default()), "403"),
        (Some(allowing), "200"),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let to = listener.local_addr().unwrap();
        match config {
            Some(config) => tokio::spawn(server([]).serve_http_with(listener, config)),
            None => tokio::spawn(server([]).serve_http(listener)),
        };
        for (origin, status) in [(page, status), ("https://other.example.com", "403")] {
            let header = format!("Origin: {origin}\r\n");
            let answer = response(send_text(to, &header, &hello().to_string()).await).await;
            assert!(
                answer.starts_with(&format!("HTTP/1.1 {status}")),
                "{answer}"
            );
        }
    }
}

#[derive(Default)]
struct Gate {
    reached: Notify,
    opened: Notify,
}

/// Wait at the gate.
#[tool]
async fn slow(#[context] gate: &Arc<Gate>) -> String {
    gate.reached.notify_one();
    gate.opened.notified().await;
    "slow".into()
}

#[tokio::test]
async fn a_request_with_a_running_id_is_refused_and_takes_no_answer() {
    let gate = Arc::<Gate>::default();
    let to = serve(Server::new(
        "test",
        "1",
        set([slow_tool(), look_tool()]),
        gate.clone(),
    ))
    .await;
    let (session, other) = (Session::open(to).await, Session::open(to).await);
    let reusing = async {
        soon(gate.reached.notified()).await;
        assert_eq!(session.call(1, "look").await["error"]["code"], -32600);
        assert_eq!(text(&other.call(1, "look").await), "Done.");
        gate.opened.notify_one();
    };
    let (first, ()) = tokio::join!(session.call(1, "slow"), reusing);
    assert_eq!(text(&first), "slow");
    assert_eq!(text(&session.call(1, "look").await), "Done.");
}

#[tokio::test]
async fn one_sessions_cancellations_do_not_push_out_anothers() {
    let to = serve(server([look_tool()])).await;
    let (quiet, busy) = (Session::open(to).await, Session::open(to).await);
    let cancel = |id| json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
    quiet.post(cancel(1)).await;
    // More than a session remembers.
    for first in (0..4200).step_by(700) {
        let batch: Vec<_> = (first..first + 700).map(cancel).collect();
        response(send_text(to, &busy.header, &json!(batch).to_string()).await).await;
    }
    assert_eq!(text(&busy.call(1, "look").await), "Done.");
    assert_eq!(busy.call(4199, "look").await["error"]["code"], -32600);
    assert_eq!(quiet.call(1, "look").await["error"]["code"], -32600);
}

#[tokio::test]
async fn a_batch_is_served_to_the_revision_that_has_batches() {
    let to = serve(server([look_tool()])).await;
    let session = Session::open(to).await;
    let call = |id| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "look"}});
    for (revision, answers) in [("", 2), ("MCP-Protocol-Version: 2025-11-25\r\n", 0)] {
        let (headers, batch) = (session.header.clone() + revision, json!([call(1), call(2)]));
        let answer = response(send_text(to, &headers, &batch.to_string()).await).await;
        assert_eq!(answer.matches("Done.").count(), answers, "{answer}");
        assert_eq!(answer.contains("has batches"), answers == 0, "{answer}");
    }
}

#[tokio::test]
async fn a_session_past_the_limit_is_refused() {
    let to = serve(server([look_tool()]).with_max_sessions(2)).await;
    let (first, _second) = (Session::open(to).await, Session::open(to).await);
    let third = message(&response(send_text(to, "", &hello().to_string()).await).await);
    let cause = third["error"]["message"].as_str().unwrap();
    assert!(cause.contains("no room for another session (at most 2)"));
    assert_eq!(text(&first.call(1, "look").await), "Done.");

    let mut stream = TcpStream::connect(to).await.unwrap();
    let end = format!(
        "DELETE /mcp HTTP/1.1\r\nHost: {to}\r\nConnection: close\r\n{}\r\n",
        first.header
    );
    stream.write_all(end.as_bytes()).await.unwrap();
    response(stream).await;
    assert_eq!(
        text(&Session::open(to).await.call(1, "look").await),
        "Done."
    );
}
