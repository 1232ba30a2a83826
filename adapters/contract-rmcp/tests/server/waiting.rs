//! On 2026-07-28 a call waits at its question, and goes on once.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::time::Duration;

use contract_core::{AskError, Call, Toolset, tool};
use contract_rmcp::{Caller, Server};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::asking::{accept, again};
use crate::wire::{Client, NEW, set, soon, text};

#[derive(Default)]
struct Depot {
    reserved: AtomicU32,
    shipped: AtomicU32,
    released: Notify,
}

impl Depot {
    fn counts(&self) -> (u32, u32) {
        (self.reserved.load(SeqCst), self.shipped.load(SeqCst))
    }
}

/// Reserve, ask, and ship.
#[tool]
async fn ship(#[context] depot: &Arc<Depot>, #[call] call: &Call) -> Result<String, AskError> {
    depot.reserved.fetch_add(1, SeqCst);
    call.progress(1.0, None, "reserved").await;
    tokio::select! {
        biased;
        () = call.cancelled() => {
            depot.released.notify_one();
            return Err(AskError::Cancelled);
        }
        sure = call.ask::<bool>("sure", "Ship it?") => sure?,
    };
    depot.shipped.fetch_add(1, SeqCst);
    call.progress(2.0, None, "shipped").await;
    let request = call.extension::<Caller>().unwrap().request();
    Ok(format!("{} {}", request.id, request.ct.is_cancelled()))
}

/// Ask two questions at once.
#[tool]
async fn add(#[context] _depot: &Arc<Depot>, #[call] call: &Call) -> Result<u8, AskError> {
    let (a, b) = tokio::join!(call.ask::<u8>("a", "A?"), call.ask::<u8>("b", "B?"));
    Ok(a? + b?)
}

fn tools() -> Toolset<Arc<Depot>> {
    set([ship_tool(), add_tool()])
}

fn depot(tools: Toolset<Arc<Depot>>) -> (Server<Arc<Depot>>, Arc<Depot>) {
    let depot = Arc::<Depot>::default();
    (Server::new("test", "1", tools, depot.clone()), depot)
}

fn shipping() -> Value {
    json!({"name": "ship"})
}

async fn ask(client: &mut Client) -> Value {
    let question = client.request("tools/call", shipping()).await;
    again(&shipping(), &question, accept(true))
}

fn error(answer: &Value) -> &str {
    answer["error"]["message"].as_str().unwrap_or_default()
}

#[tokio::test]
async fn work_before_a_question_is_done_once_and_a_yes_counts_once() {
    let (server, depot) = depot(tools());
    let mut client = Client::new(server.clone(), NEW).await;
    let mut yes = ask(&mut client).await;

    // Neither a malformed nor a missing reply costs the call.
    let mut other = yes.clone();
    other["inputResponses"]["sure"] = json!({"action": "maybe"});
    assert!(error(&client.request("tools/call", other.clone()).await).contains("action"));
    other["inputResponses"] = json!({});
    let question = client.request("tools/call", other).await;
    yes["requestState"] = question["result"]["requestState"].clone();

    let mut elsewhere = Client::new(server, NEW).await;
    assert_eq!(
        text(&elsewhere.request("tools/call", yes.clone()).await),
        "1 false"
    );
    assert!(error(&client.request("tools/call", yes).await).contains("No call waits"));
    assert_eq!(depot.counts(), (1, 1));
}

#[tokio::test]
async fn progress_goes_to_the_request_that_is_open() {
    let mut client = Client::new(depot(tools()).0, NEW).await;
    let with_token = |token| json!({"name": "ship", "_meta": {"progressToken": token}});
    let question = client.request("tools/call", with_token("first")).await;
    assert_eq!(client.take("progressToken"), json!(["first"]));
    let yes = again(&with_token("second"), &question, accept(true));
    client.request("tools/call", yes).await;
    assert_eq!(client.take("progressToken"), json!(["second"]));
}

#[tokio::test]
async fn questions_that_are_open_together_are_put_together() {
    let mut client = Client::new(depot(tools()).0, NEW).await;
    let asked = client.request("tools/call", json!({"name": "add"})).await;
    assert_eq!(
        asked["result"]["inputRequests"].as_object().unwrap().len(),
        2
    );
    let replies = json!({"a": accept(2), "b": accept(3)});
    let call = json!({"name": "add", "requestState": asked["result"]["requestState"], "inputResponses": replies});
    assert_eq!(text(&client.request("tools/call", call).await), "5");
}

#[tokio::test(start_paused = true)]
async fn only_so_many_calls_wait_and_only_for_so_long() {
    let (server, depot) = depot(tools());
    let minutes = |count: u64| Duration::from_secs(60 * count);
    let mut client = Client::new(server.with_waiting_limits(1, minutes(10)), NEW).await;
    let first = ask(&mut client).await;
    let refused = client.request("tools/call", shipping()).await;
    assert!(text(&refused).contains("too many calls are waiting"));

    tokio::time::sleep(minutes(2)).await;
    let second = ask(&mut client).await;
    soon(depot.released.notified()).await;
    tokio::time::sleep(minutes(11)).await;
    soon(depot.released.notified()).await;
    for yes in [first, second] {
        assert!(error(&client.request("tools/call", yes).await).contains("No call waits"));
    }
    assert_eq!(depot.counts(), (3, 0));
}

#[tokio::test]
async fn a_timeout_runs_on_while_the_call_waits() {
    let (server, depot) = depot(tools().with_timeout(Duration::from_secs(2)));
    let mut client = Client::new(server, NEW).await;
    let yes = ask(&mut client).await;
    soon(depot.released.notified()).await;
    assert!(text(&client.request("tools/call", yes).await).contains("did not finish"));
    assert_eq!(depot.counts(), (1, 0));
}

#[tokio::test]
async fn a_tool_that_is_hidden_by_now_is_not_resumed() {
    let ((server, depot), is_shown) = (depot(tools()), Arc::new(AtomicBool::new(true)));
    let shows = is_shown.clone();
    let mut client = Client::new(server.with_filter(move |_, _| shows.load(SeqCst)), NEW).await;
    let yes = ask(&mut client).await;
    is_shown.store(false, SeqCst);
    assert_eq!(
        client.request("tools/call", yes).await["error"]["code"],
        -32602
    );
    assert_eq!(depot.counts(), (1, 0));
}

#[tokio::test]
async fn replicas_start_again() {
    let (server, depot) = depot(tools());
    let mut client = Client::new(server.with_state_key([1; 32]), NEW).await;
    let yes = ask(&mut client).await;
    client.request("tools/call", yes).await;
    assert_eq!(depot.counts(), (2, 1));
}
