//! A running call: its surroundings, its reports, and the ways that it ends.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use contract_core::{Call, Hook, Level, Outcome, Toolset, tool};
use contract_rmcp::{Caller, Server};
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::wire::{Client, NEW, OLD, server, set, soon, text};

/// Describe the call.
#[tool]
fn about(#[call] call: &Call) -> String {
    let caller = call.extension::<Caller>().unwrap();
    let (client, header) = (caller.client().unwrap().name, caller.header("host"));
    let (id, trace) = (call.id().unwrap(), &call.meta()["trace"]);
    format!("{id} {trace} {client} {header:?}")
}

#[tokio::test]
async fn a_tool_knows_its_request() {
    for revision in [OLD, NEW] {
        let mut client = Client::new(server([about_tool()]), revision).await;
        let call = json!({"name": "about", "_meta": {"trace": 7}});
        let answer = client.request("tools/call", call).await;
        assert_eq!(text(&answer), format!("{} 7 wire None", answer["id"]));
    }
}

/// Report these steps.
#[tool]
fn steps(steps: Vec<Option<f64>>, #[call] call: &Call) {
    for done in steps {
        call.progress(done.unwrap_or(f64::NAN), Some(9.0), "");
    }
}

#[tokio::test]
async fn progress_needs_a_token_and_rises_before_the_result() {
    for revision in [OLD, NEW] {
        let mut client = Client::new(server([steps_tool()]), revision).await;
        let mut call = json!({"name": "steps", "arguments": {"steps": [0, 2, 2, 1, null, 9]}});
        client.request("tools/call", call.clone()).await;
        assert!(client.heard.is_empty());
        call["_meta"] = json!({"progressToken": "p"});
        client.request("tools/call", call.clone()).await;
        let first = json!({"progressToken": "p", "progress": 0.0, "total": 9.0});
        assert_eq!(client.heard[0]["params"], first);
        assert_eq!(client.take("progress"), json!([0.0, 2.0, 9.0]));
    }
}

/// Report faster than any client reads.
#[tool]
async fn flood(#[call] call: &Call) {
    for done in 1..=50_000 {
        call.progress(done.into(), None, "");
    }
    for line in 0..10_000 {
        call.log(Level::Error, line);
    }
}

#[tokio::test]
async fn a_flood_of_reports_is_thinned_and_says_so() {
    let mut client = Client::new(server([flood_tool()]), OLD).await;
    let call = json!({"name": "flood", "_meta": {"progressToken": 1}});
    client.request("tools/call", call).await;
    assert_eq!(client.heard[255]["params"]["progress"], 50_000.0);
    assert_eq!(client.heard.len(), 10_001);
    let note = "256 log messages were dropped, as they came too fast.";
    assert_eq!(client.heard[10_000]["params"]["data"], note);
}

/// Log at three levels.
#[tool]
async fn chatter(#[call] call: &Call) {
    for level in [Level::Debug, Level::Info, Level::Error] {
        call.log(level, "hello").await;
    }
}

#[tokio::test]
async fn each_client_gets_the_log_at_its_own_level() {
    let server = server([chatter_tool()]);
    let mut quiet = Client::new(server.clone(), OLD).await;
    let level = json!({"level": "warning"});
    assert_eq!(
        quiet.request("logging/setLevel", level).await["result"],
        json!({})
    );
    let usual = Client::new(server.clone(), OLD).await;
    let latest = Client::new(server.clone(), NEW).await;
    let curious = Client::new(server, NEW).await;
    let debug = json!({"io.modelcontextprotocol/logLevel": "debug"});
    for (mut client, meta, levels) in [
        (quiet, json!({}), json!(["error"])),
        (usual, json!({}), json!(["info", "error"])),
        (latest, json!({}), json!([])),
        (curious, debug, json!(["debug", "info", "error"])),
    ] {
        let call = json!({"name": "chatter", "_meta": meta});
        client.request("tools/call", call).await;
        assert_eq!(client.take("level"), levels);
    }
}

pub type Diary = UnboundedSender<&'static str>;

struct Farewell<'d>(&'d Diary);

impl Drop for Farewell<'_> {
    fn drop(&mut self) {
        let _ = self.0.send("ended");
    }
}

/// Wait for ever, and never look at the call.
#[tool]
async fn wait(#[context] diary: &Diary) {
    let _farewell = Farewell(diary);
    diary.send("started").unwrap();
    std::future::pending::<()>().await;
}

/// Work until the call ends.
#[tool]
fn spin(#[context] diary: &Diary, #[call] call: &Call) {
    let _farewell = Farewell(diary);
    diary.send("started").unwrap();
    while !call.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub fn endless() -> (Server<Diary>, UnboundedReceiver<&'static str>) {
    let (diary, entries) = unbounded_channel();
    let tools = set([wait_tool(), spin_tool()]);
    (Server::new("test", "1", tools, diary), entries)
}

#[tokio::test]
async fn a_cancelled_tool_ends() {
    for (revision, name) in [(OLD, "wait"), (OLD, "spin"), (NEW, "wait"), (NEW, "spin")] {
        let (server, mut entries) = endless();
        let mut client = Client::new(server, revision).await;
        let id = client.start("tools/call", json!({"name": name})).await;
        assert_eq!(soon(entries.recv()).await, Some("started"));
        client.cancel(id).await;
        assert_eq!(soon(entries.recv()).await, Some("ended"));
        client.list().await;
        assert_eq!(client.heard, [] as [Value; 0]);
    }
}

#[tokio::test]
async fn tools_end_when_their_client_leaves() {
    let (server, mut entries) = endless();
    let mut client = Client::new(server, OLD).await;
    for name in ["wait", "spin"] {
        client.start("tools/call", json!({"name": name})).await;
        assert_eq!(soon(entries.recv()).await, Some("started"));
    }
    drop(client);
    assert_eq!(soon(entries.recv()).await, Some("ended"));
    assert_eq!(soon(entries.recv()).await, Some("ended"));
}

/// Block until enough others have come.
#[tool]
fn meet(#[context] barrier: &Arc<Barrier>) {
    barrier.wait();
}

#[tokio::test]
async fn slow_sync_tools_run_side_by_side_on_a_runtime_of_one_thread() {
    let barrier = Arc::new(Barrier::new(40));
    let mut client = Client::new(Server::new("test", "1", set([meet_tool()]), barrier), OLD).await;
    for _ in 0..39 {
        client.start("tools/call", json!({"name": "meet"})).await;
    }
    assert_eq!(client.request("ping", json!({})).await["result"], json!({}));
    assert_eq!(text(&client.call("meet", json!({})).await), "Done.");
}

/// Puts the kind of each outcome in its place.
pub struct Naming;

impl<C> Hook<C> for Naming {
    fn after(&self, _: &C, _: &str, outcome: Outcome, _: &Call) -> impl Future<Output = Outcome> {
        std::future::ready(Outcome::ToolError(outcome.as_str().into()))
    }
}

/// Block, and never look at the call.
#[tool]
fn stuck(#[context] gate: &Arc<tokio::sync::Mutex<()>>) {
    drop(gate.blocking_lock());
}

/// Panic.
#[tool]
fn broken() {
    panic!("a fault");
}

#[tokio::test]
async fn hooks_see_the_timeout_and_the_panic_of_a_sync_tool() {
    let gate = Arc::new(tokio::sync::Mutex::new(()));
    let _shut = gate.lock().await;
    let stuck = stuck_tool().with_timeout(Duration::from_millis(20));
    let tools: Toolset<_> = set([stuck, broken_tool()]).with_hook(Naming);
    let mut client = Client::new(Server::new("test", "1", tools, gate.clone()), OLD).await;
    assert_eq!(text(&client.call("stuck", json!({})).await), "timed_out");
    assert_eq!(text(&client.call("broken", json!({})).await), "panic");
}
