//! A tool that waits for its cancellation gets time to clean up, and no other tool does.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Mutex;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use contract_core::Call;
use contract_core::prelude::*;
use pollster::block_on;

const AN_HOUR: Duration = Duration::from_secs(3600);

#[derive(Default)]
struct Shell(Mutex<Vec<&'static str>>);

impl Shell {
    fn note(&self, event: &'static str) {
        self.0.lock().unwrap().push(event);
    }

    fn events(&self) -> Vec<&'static str> {
        self.0.lock().unwrap().clone()
    }
}

#[tools]
impl Shell {
    /// Stop the child when cancelled.
    #[tool]
    async fn tidy(&self, #[call] call: &Call) -> &'static str {
        tokio::select! {
            () = pending() => {}
            () = call.cancelled() => self.note("kill"),
        }
        call.progress(1.0, None, "reaping").await;
        self.note("reaped");
        "part of the output"
    }

    /// Be outside the `select!` at the moment of the cancellation.
    #[tool]
    async fn busy(&self, #[call] call: &Call) {
        loop {
            tokio::select! {
                biased;
                () = call.cancelled() => return self.note("kill"),
                () = async {} => call.progress(1.0, None, "a line").await,
            }
        }
    }

    /// Never finish cleaning up.
    #[tool]
    async fn stubborn(&self, #[call] call: &Call) {
        call.cancelled().await;
        self.note("kill");
        pending().await
    }

    /// Leave the waiting to another tool.
    #[tool]
    async fn delegate(&self, #[call] call: &Call) -> Outcome {
        Self::toolset().call_with(self, "tidy", "", call).await
    }

    /// Know nothing of cancellation.
    #[tool]
    async fn unaware(&self, #[call] call: &Call) {
        call.progress(1.0, None, "started").await;
        self.note("went on");
    }

    /// Panic when dropped.
    #[tool]
    async fn fragile(&self) {
        struct Fragile;
        impl Drop for Fragile {
            fn drop(&mut self) {
                panic!("in drop");
            }
        }
        let _fragile = Fragile;
        pending().await
    }
}

/// Starts the call, cancels it where it first waits, and gives the outcome and the tool's events.
fn cancel(tools: &Toolset<Shell>, name: &str) -> (Outcome, Vec<&'static str>) {
    let (shell, call) = (Shell::default(), Call::new());
    let mut running = pin!(tools.call_with(&shell, name, "", &call));
    // That the caller waits for the cancellation gains the tool nothing.
    let mut callers_wait = pin!(call.cancelled());
    block_on(poll_fn(|task| {
        assert!(callers_wait.as_mut().poll(task).is_pending());
        assert!(running.as_mut().poll(task).is_pending());
        Poll::Ready(())
    }));
    call.cancel();
    (block_on(running), shell.events())
}

#[test]
fn only_a_tool_that_waits_for_its_cancellation_runs_on() {
    let tools = Shell::toolset().with_grace(AN_HOUR);
    for (name, events) in [
        ("tidy", vec!["kill", "reaped"]),
        ("delegate", vec!["kill", "reaped"]),
        ("busy", vec!["kill"]),
        ("unaware", vec![]),
        ("fragile", vec![]),
    ] {
        assert_eq!(cancel(&tools, name), (Outcome::Cancelled, events), "{name}");
    }
}

#[test]
fn the_grace_time_ends_and_survives_a_merge() {
    let merged = |grace| {
        let outer = Toolset::new().with_grace(AN_HOUR);
        outer.merge("", Shell::toolset().with_grace(grace)).unwrap()
    };
    assert_eq!(
        cancel(&merged(Duration::from_millis(10)), "stubborn"),
        (Outcome::Cancelled, vec!["kill"])
    );
    assert_eq!(
        cancel(&merged(Duration::ZERO), "tidy"),
        (Outcome::Cancelled, vec![])
    );
    assert_eq!(cancel(&merged(Duration::MAX), "tidy").1, ["kill", "reaped"]);
}

#[test]
fn a_timeout_gives_the_grace_time_too() {
    let limit = Duration::from_millis(200);
    let (tools, shell) = (
        Shell::toolset().with_timeout(limit).with_grace(AN_HOUR),
        Shell::default(),
    );
    assert_eq!(
        block_on(tools.call(&shell, "tidy", "")),
        Outcome::TimedOut(limit)
    );
    assert_eq!(shell.events(), ["kill", "reaped"]);
}

#[test]
fn a_panic_in_a_drop_does_not_reach_a_caller_who_gives_up() {
    let (tools, shell) = (Shell::toolset(), Shell::default());
    let mut running = Box::pin(tools.call(&shell, "fragile", ""));
    let step = running
        .as_mut()
        .poll(&mut Context::from_waker(Waker::noop()));
    assert!(step.is_pending());
    drop(running);
}
