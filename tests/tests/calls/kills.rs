//! A conversation that is killed at any moment, and resumed from its last save.
//!
//! The agent is one future, which yields around every effect: a tool's work, a save, a request and
//! an approval. Dropping it after some number of polls is a kill between two of those effects.

use std::cell::RefCell;
use std::convert::Infallible;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use contract_core::prelude::*;
use contract_core::{Call, Concurrency, Conversation, Step, Turn};
use serde_json::json;

use crate::conversation::calling;

async fn moment() {
    let mut has_passed = false;
    poll_fn(|_| {
        if std::mem::replace(&mut has_passed, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

/// Each payment that was made, with its idempotency key.
#[derive(Default)]
struct Ledger(Mutex<Vec<(u8, String)>>);

#[tools]
impl Ledger {
    /// Pay a bill.
    #[tool]
    async fn pay(&self, bill: u8, #[call] call: &Call) -> String {
        moment().await;
        self.0
            .lock()
            .unwrap()
            .push((bill, call.id().unwrap().to_owned()));
        for _ in 0..bill {
            moment().await;
        }
        format!("receipt {bill}")
    }
}

struct World {
    dialect: Dialect,
    tools: Toolset<Ledger>,
    ledger: Ledger,
    saves: RefCell<Vec<String>>,
}

impl World {
    fn new(dialect: Dialect, concurrency: Concurrency) -> Self {
        let tools = Ledger::toolset().with_concurrency(concurrency);
        Self {
            dialect,
            tools: tools
                .with_approval(|call| matches!(call.arguments()["bill"].as_u64(), Some(2 | 5))),
            ledger: Ledger::default(),
            saves: RefCell::default(),
        }
    }

    /// The model goes by what it reads, as it may be asked the same again.
    fn model(&self, request: &str) -> Turn {
        let pay = |bills: &[u8]| {
            let bills: Vec<_> = bills
                .iter()
                .map(|bill| json!({"bill": bill}).to_string())
                .collect();
            let calls: Vec<_> = bills.iter().map(|bill| ("pay", bill.as_str())).collect();
            calling(self.dialect, &calls)
        };
        let has_asked_for = |bill| {
            request
                .replace('\\', "")
                .contains(&format!("\"bill\":{bill}"))
        };
        match (has_asked_for(1), has_asked_for(4)) {
            (false, _) => pay(&[3, 1, 2]),
            (true, false) => pay(&[4, 5, 6]),
            (true, true) => Turn::new(self.dialect, "Paid.", []),
        }
    }

    /// The whole program, from its start. Gives the history.
    async fn agent(&self) -> String {
        let request = self.tools.request(self.dialect).build().unwrap();
        let saved = self
            .saves
            .borrow()
            .last()
            .map(|saved| serde_json::from_str(saved).unwrap());
        let mut chat = saved.unwrap_or_else(|| {
            let mut chat = Conversation::new(self.dialect);
            chat.say("Pay.").unwrap();
            chat
        });
        let save = |chat: Conversation| async move {
            moment().await;
            self.saves.borrow_mut().push(json!(chat).to_string());
            moment().await;
            Ok::<_, Infallible>(())
        };
        loop {
            let step = chat
                .step(&self.tools, &request, &self.ledger, &Call::new(), save)
                .await;
            moment().await;
            match step.unwrap() {
                Step::Send(exchange) => {
                    let turn = self.model(&exchange.body().to_string());
                    exchange.receive(turn).unwrap();
                }
                Step::Wait(calls) if calls[0].arguments()["bill"] == 5 => {
                    chat.deny(calls[0].key(), "Not that one.").unwrap()
                }
                Step::Wait(calls) => chat.approve(calls[0].key()).unwrap(),
                Step::Done(_) => return json!(chat.history()).to_string(),
            }
            moment().await;
        }
    }

    /// Starts the program, and kills it after so many moments unless it has ended.
    fn live_for(&self, moments: usize) -> Option<String> {
        let mut agent = pin!(self.agent());
        (0..moments).find_map(|_| {
            match agent.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(history) => Some(history),
                Poll::Pending => None,
            }
        })
    }

    /// `at_risk` is how many calls can have been running at the kills.
    fn assert_sound(&self, history: &str, at_risk: usize) {
        let payments = self.ledger.0.lock().unwrap();
        for bill in 1..=6 {
            let runs = payments.iter().filter(|(paid, _)| *paid == bill).count();
            let receipt = format!("receipt {bill}");
            let was_saved = self
                .saves
                .borrow()
                .iter()
                .any(|saved| saved.contains(&receipt));
            assert!(
                runs <= usize::from(bill != 5),
                "bill {bill} was paid {runs} times"
            );
            assert_eq!(history.matches(&receipt).count(), usize::from(was_saved));
        }
        let mut keys: Vec<_> = payments.iter().map(|(_, key)| key).collect();
        keys.sort();
        keys.dedup();
        assert_eq!(keys.len(), payments.len());
        let [receipts, unknown, denied] =
            ["receipt", "interrupted", "Not that one."].map(|words| history.matches(words).count());
        assert!(
            receipts + unknown == 5 && denied == 1 && unknown <= at_risk,
            "{history}"
        );
    }
}

const SETTINGS: [(Dialect, Concurrency, usize); 2] = [
    (Dialect::Anthropic, Concurrency::OneAtATime, 1),
    (Dialect::Gemini, Concurrency::UpTo(3), 3),
];

#[test]
fn a_kill_at_any_moment_repeats_no_call_and_loses_no_result() {
    for (dialect, concurrency, at_once) in SETTINGS {
        for moments in 1.. {
            let world = World::new(dialect, concurrency);
            if let Some(history) = world.live_for(moments) {
                world.assert_sound(&history, 0);
                assert!(moments > 30);
                break;
            }
            world.assert_sound(&world.live_for(1000).unwrap(), at_once);
        }
    }
}

#[test]
fn so_do_many_kills() {
    let mut random = fastrand::Rng::with_seed(7);
    for (dialect, concurrency, _) in SETTINGS.repeat(20) {
        let world = World::new(dialect, concurrency);
        let history = (0..1000).find_map(|_| world.live_for(random.usize(1..20)));
        world.assert_sound(&history.unwrap(), 5);
    }
}
