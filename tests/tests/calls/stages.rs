//! Preparing, hooks, and calls side by side.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use contract_core::prelude::*;
use contract_core::{Call, Concurrency, Definition, Hook, Proposal, Tool};
use pollster::block_on;
use serde_json::{Value, json};

static TICKETS: AtomicUsize = AtomicUsize::new(0);
static CHECKS: AtomicUsize = AtomicUsize::new(0);

fn ticket() -> usize {
    TICKETS.fetch_add(1, SeqCst)
}

fn counted(_: &u8) -> Result<(), &'static str> {
    CHECKS.fetch_add(1, SeqCst);
    Ok(())
}

/// Prune.
#[tool(destructive, lenient, strict = false)]
fn prune(
    #[contract(validate = counted)] keep: u8,
    #[serde(default = "ticket")] ticket: usize,
    note: Option<String>,
    owner: Option<Option<String>>,
    #[contract(default)] tags: HashSet<String>,
    #[contract(secret)] token: String,
    #[contract(default = 0.1)] share: f32,
) -> String {
    format!(
        "{keep} {ticket} {note:?} {owner:?} {} {token} {share}",
        tags.len()
    )
}

#[test]
fn what_is_shown_is_what_runs_and_it_is_decoded_once() {
    let tools = Toolset::new().with(prune_tool()).unwrap();
    let sent = json!({"keep": "3", "note": null, "tags": ["e", "d", "c", "b", "a"], "token": "hush", "stray": 1});
    let prepared = tools.prepare("prune", &sent.to_string()).unwrap();
    let shown = prepared.arguments().clone();
    let ticket = &shown["ticket"];
    assert_eq!(shown["tags"], sent["tags"]);
    assert_eq!((&shown["keep"], &shown["share"]), (&json!(3), &json!(0.1)));
    assert!(shown.get("stray").or(shown.get("owner")).is_none());
    assert_eq!(
        (
            prepared.repairs().len(),
            prepared.definition().hints().destructive
        ),
        (1, Some(true))
    );
    assert!(!format!("{} {prepared:?}", prepared.masked_arguments()).contains("hush"));
    let outcome = block_on(prepared.run(&()));
    assert_eq!(
        *outcome.output().unwrap().value(),
        format!("3 {ticket} None None 5 hush 0.1")
    );
    assert_eq!(outcome.ignored()[0].to_string(), "/stray");
    assert_eq!(CHECKS.load(SeqCst), 1);

    let again = tools.prepare("prune", &shown).unwrap();
    assert_eq!((again.arguments(), again.repairs().len()), (&shown, 0));
    assert_eq!(
        block_on(again.run(&())).output().unwrap().value(),
        outcome.output().unwrap().value()
    );
    let cleared = tools
        .prepare("prune", r#"{"keep": 1, "token": "", "owner": null}"#)
        .unwrap();
    assert_eq!(cleared.arguments().get("owner"), Some(&Value::Null));
    assert_eq!(
        tools.prepare("prune", "{}").unwrap_err().as_str(),
        "invalid_arguments"
    );
    assert_eq!(
        tools.prepare("prunes", "{}").unwrap_err().as_str(),
        "unknown_tool"
    );
}

/// Measure.
#[tool]
fn measure(text: Rc<str>) -> Result<usize, Rc<str>> {
    Some(text.len()).filter(|size| *size > 0).ok_or(text)
}

/// Borrow.
#[tool]
fn borrow(#[context] reason: &str) -> Result<(), &str> {
    Err(reason)
}

#[test]
fn arguments_and_errors_may_still_borrow_or_stay_on_their_thread() {
    let tools = Toolset::new()
        .with(measure_tool())
        .unwrap()
        .with(borrow_tool())
        .unwrap();
    let (prepared, context) = (
        tools.prepare("measure", r#"{"text": "abc"}"#).unwrap(),
        "No.",
    );
    assert_eq!(prepared.arguments(), &json!({"text": "abc"}));
    assert_eq!(block_on(prepared.run(context)).text(), "3");
    assert_eq!(
        block_on(tools.call(context, "borrow", "")),
        Outcome::ToolError("No.".into())
    );
}

#[test]
fn a_runtime_tool_is_prepared_too() {
    let input = Shape::object([("n", Shape::integer().default(2))]);
    let echo = Tool::new(
        Definition::new("echo", "Echo.", input),
        |_: &(), value| async { Ok::<_, String>(value) },
    );
    let tools = Toolset::new().with(echo).unwrap();
    let prepared = tools.prepare("echo", "").unwrap();
    assert_eq!(prepared.arguments(), &json!({"n": 2}));
    assert_eq!(
        block_on(prepared.run(&())).output().unwrap().value(),
        &json!({"n": 2})
    );
}

type Log = Mutex<Vec<String>>;

/// Step.
#[tool]
fn step(n: u8, #[context] log: &Log) -> u8 {
    log.lock().unwrap().push("run".into());
    n
}

struct Watch(&'static str);

impl Hook<Log> for Watch {
    async fn before(&self, log: &Log, proposal: &Proposal<'_>, _: &Call) -> Result<(), String> {
        log.lock().unwrap().push(format!("{}>", self.0));
        match (self.0, proposal.arguments()["n"].as_u64()) {
            ("b", Some(1)) => Err("Not one.".into()),
            ("b", Some(2)) => panic!("two"),
            _ => Ok(()),
        }
    }

    async fn after(&self, log: &Log, _: &str, outcome: Outcome, _: &Call) -> Outcome {
        log.lock()
            .unwrap()
            .push(format!("<{} {}", self.0, outcome.as_str()));
        match (self.0, outcome.text().as_str()) {
            ("b", "3") => Outcome::success(json!(30)),
            ("b", "4") => Outcome::success(json!("no number")),
            ("b", "5") => panic!("five"),
            _ => outcome,
        }
    }
}

#[test]
fn hooks_go_in_order_deny_replace_and_survive_merging() {
    struct App(Log);
    struct Outer;
    impl Hook<App> for Outer {
        async fn after(&self, app: &App, name: &str, outcome: Outcome, _: &Call) -> Outcome {
            app.0.lock().unwrap().push(name.to_owned());
            outcome
        }
    }
    let inner = Toolset::new()
        .with_hook(Watch("a"))
        .with(step_tool())
        .unwrap()
        .with_hook(Watch("b"));
    let tools = Toolset::new()
        .with_hook(Outer)
        .merge("in", inner.within(|app: &App| &app.0))
        .unwrap();
    let call = |name: &str, n: Value| {
        let app = App(Log::default());
        let outcome = block_on(tools.call(&app, name, &json!({"n": n})));
        (outcome, app.0.into_inner().unwrap().join(", "))
    };
    assert_eq!(
        call("in_step", json!(0)).1,
        "a>, b>, run, <b success, <a success, in_step"
    );
    let (denied, log) = call("in_step", json!(1));
    assert_eq!(
        (denied.text().as_str(), log.as_str()),
        (
            "The call was denied. Not one.",
            "a>, b>, <b denied, <a denied, in_step"
        )
    );
    assert_eq!(call("in_step", json!(2)).1, log);
    let replaced = call("in_step", json!(3)).0;
    assert!(
        replaced.text() == "30"
            && replaced.to_mcp(contract_core::McpRevision::V2026_07_28)["structuredContent"] == 30
    );
    assert_eq!(call("in_step", json!(4)).0.as_str(), "invalid_output");
    assert_eq!(call("in_step", json!(5)).0.as_str(), "denied");
    assert_eq!(
        call("in_step", json!("x")).1,
        "<b invalid_arguments, <a invalid_arguments, in_step"
    );
    assert_eq!(call("other", json!(0)).1, "other");

    let swapped = step_tool().edit(|tool| tool.with_name("in_step"));
    let swapped = Toolset::new()
        .with(swapped)
        .unwrap()
        .within(|app: &App| &app.0)
        .get("in_step")
        .unwrap()
        .clone();
    let tools = tools.replace(swapped).unwrap();
    let prepared = tools.prepare("in_step", r#"{"n": 1}"#).unwrap();
    assert_eq!(
        block_on(prepared.run(&App(Log::default()))).as_str(),
        "denied"
    );
}

#[derive(Default)]
struct Busy {
    now: AtomicUsize,
    /// How many ran as each began.
    seen: Mutex<Vec<usize>>,
}

#[tools]
impl Busy {
    /// Look.
    #[tool(read_only)]
    async fn look(&self, turns: u8) -> u8 {
        self.seen
            .lock()
            .unwrap()
            .push(self.now.fetch_add(1, SeqCst) + 1);
        for _ in 0..turns {
            tokio::task::yield_now().await;
        }
        self.now.fetch_sub(1, SeqCst);
        turns
    }

    /// Write.
    #[tool]
    async fn write(&self, turns: u8) -> u8 {
        self.look(turns).await
    }
}

#[tokio::test]
async fn calls_overlap_as_far_as_the_policy_allows_and_answer_in_order() {
    let asked = [
        ("look", 9),
        ("look", 1),
        ("look", 8),
        ("write", 2),
        ("look", 7),
        ("look", 3),
    ];
    let blocks = asked.map(|(name, turns)| json!({"type": "tool_use", "id": "1", "name": name, "input": {"turns": turns}}));
    let policies = [
        (Concurrency::OneAtATime, [1, 1, 1, 1, 1, 1]),
        (Concurrency::UpTo(0), [1, 1, 1, 1, 1, 1]),
        (Concurrency::UpTo(9), [1, 2, 3, 4, 5, 6]),
        (Concurrency::ReadOnlyUpTo(2), [1, 2, 2, 1, 1, 2]),
    ];
    for (concurrency, overlaps) in policies {
        let (tools, busy) = (
            Busy::toolset().with_concurrency(concurrency),
            Arc::new(Busy::default()),
        );
        let (response, context) = (json!({"content": blocks}), busy.clone());
        // Spawned, so that the future must be `Send`.
        let answer = tokio::spawn(async move {
            let turn = tools.read(Dialect::Anthropic, &response).unwrap();
            tools
                .answer_turn(&context, &turn, &contract_core::Call::new())
                .await
        });
        let messages = answer.await.unwrap();
        let results = messages[0]["content"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["content"].as_str().unwrap());
        assert_eq!(String::from_iter(results), "918273");
        assert_eq!(*busy.seen.lock().unwrap(), overlaps, "{concurrency:?}");
    }
}

#[test]
fn a_hook_that_denies_by_name_still_does_after_a_merge_and_a_rename() {
    struct NoStep;
    impl Hook<Log> for NoStep {
        async fn before(&self, _: &Log, proposal: &Proposal<'_>, _: &Call) -> Result<(), String> {
            match proposal.definition().name() {
                "step" => Err(format!("Not {}.", proposal.arguments()["n"])),
                _ => Ok(()),
            }
        }

        async fn after(&self, log: &Log, name: &str, outcome: Outcome, _: &Call) -> Outcome {
            log.lock().unwrap().push(name.to_owned());
            outcome
        }
    }
    let inner = Toolset::new().with(step_tool()).unwrap().with_hook(NoStep);
    let tools = Toolset::new().merge("a", inner).unwrap();
    let tools = Toolset::new().merge("b", tools).unwrap();
    let tools = tools.edit("b_a_step", |it| it.with_name("walk")).unwrap();
    let log = Log::default();
    let outcome = block_on(tools.call(&log, "walk", r#"{"n": 7}"#));
    assert_eq!(outcome.text(), "The call was denied. Not 7.");
    assert_eq!(log.into_inner().unwrap(), ["step"]);
}
