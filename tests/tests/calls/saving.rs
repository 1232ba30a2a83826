//! `advance_saving` beside a `save` that is slow, fails, or shares a lock with the tools.

use std::convert::Infallible;
use std::future::ready;
use std::time::Duration;

use contract_core::prelude::*;
use contract_core::{Call, Concurrency, Pending};
use serde_json::{Value, json};
use tokio::sync::{Mutex, Notify};
use tokio::task::yield_now;

use crate::approvals::{Garden, advance, tools, turn};

#[derive(Default)]
struct Bank {
    book: Mutex<Vec<String>>,
    opened: Notify,
}

#[tools]
impl Bank {
    /// Hold the book for a while.
    #[tool]
    async fn write(&self, #[call] call: &Call) {
        let mut book = self.book.lock().await;
        for _ in 0..5 {
            yield_now().await;
        }
        book.push(call.idempotency_key().unwrap().to_owned());
    }

    /// Wait until the bank opens.
    #[tool]
    async fn queue(&self) {
        self.opened.notified().await;
    }

    /// Do nothing.
    #[tool]
    fn nod(&self) {}
}

fn bank_tools() -> Toolset<Bank> {
    Bank::toolset().with_concurrency(Concurrency::UpTo(2))
}

fn calls(names: &[&str]) -> Pending {
    let calls: Vec<_> = names.iter().map(|name| (*name, json!({}))).collect();
    Pending::new(turn(&calls))
}

#[tokio::test]
async fn save_may_wait_for_a_lock_that_a_tool_holds() {
    let (bank, mut pending) = (Bank::default(), calls(&["write"; 4]));
    let save = |_| async {
        drop(bank.book.lock().await);
        Ok::<_, Infallible>(())
    };
    let Ok(results) = bank_tools()
        .advance_saving(&bank, &mut pending, &Call::new(), save)
        .await;
    let mut keys = bank.book.into_inner();
    keys.sort();
    keys.dedup();
    assert!(results.is_some() && keys.len() == 4);
}

#[tokio::test]
async fn a_result_is_saved_while_another_call_runs_and_costs_that_call_no_time() {
    let (bank, mut pending) = (Bank::default(), calls(&["queue", "nod"]));
    let (timeout, mut has_blocked) = (Duration::from_millis(400), false);
    let save = |saved: Pending| {
        if json!(saved)["calls"][1][0] == "finished" && !has_blocked {
            has_blocked = true;
            std::thread::sleep(timeout);
            bank.opened.notify_one();
        }
        ready(Ok::<_, Infallible>(()))
    };
    let tools = bank_tools().with_timeout(timeout);
    let Ok(results) = tools
        .advance_saving(&bank, &mut pending, &Call::new(), save)
        .await;
    assert_eq!(results.unwrap()[0]["content"][0]["content"], "Done.");
}

#[tokio::test]
async fn a_failed_save_lets_the_running_call_finish_and_starts_no_other() {
    let (bank, mut pending, mut saves) = (Bank::default(), calls(&["write"; 2]), 0);
    let save = |_| {
        saves += 1;
        ready(if saves == 1 { Ok(()) } else { Err("full") })
    };
    let ended = bank_tools()
        .advance_saving(&bank, &mut pending, &Call::new(), save)
        .await;
    assert_eq!((ended, bank.book.into_inner().len()), (Err("full"), 1));
    let states = &json!(pending)["calls"];
    assert_eq!([&states[0][0], &states[1][0]], ["finished", "new"]);
}

#[tokio::test]
async fn a_denied_call_is_never_reported_as_perhaps_done() {
    let (garden, call) = (Garden::default(), Call::new());
    let mut pending = Pending::new(turn(&[
        ("dig", json!({"bed": 1})),
        ("look", json!({"bed": 1})),
    ]));
    advance(&tools(), &garden, &mut pending, &call);
    pending.deny(pending.waiting()[0].key(), "No.").unwrap();
    let mut saves = Vec::new();
    let save = |saved| {
        saves.push(saved);
        ready(Ok::<_, Infallible>(()))
    };
    let Ok(_) = tools()
        .advance_saving(&garden, &mut pending, &call, save)
        .await;
    for mut saved in saves {
        let results = advance(&tools(), &garden, &mut saved, &call).unwrap();
        assert_eq!(results[0]["content"], "The call was denied. No.");
    }
}

#[tokio::test]
async fn the_saves_of_a_turn_are_bounded() {
    let (mut pending, mut saves) = (calls(&["nod"; 1000]), 0);
    let save = |_| {
        saves += 1;
        ready(Ok::<_, Infallible>(()))
    };
    let Ok(results) = Bank::toolset()
        .advance_saving(&Bank::default(), &mut pending, &Call::new(), save)
        .await;
    let results: &Value = &results.unwrap()[0]["content"];
    assert_eq!(results[255]["content"], "Done.");
    assert!(
        results[256]["content"]
            .to_string()
            .contains("first 256 calls")
    );
    assert!(saves <= 258, "{saves}");
}
