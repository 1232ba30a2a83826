//! Calls that wait for a person, across a restart.

use std::future::ready;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use contract_core::prelude::*;
use contract_core::{AskError, Call, Concurrency, Host, Pending, Question, Turn};
use pollster::block_on;
use serde_json::{Value, json};

#[derive(Default)]
struct Garden(Mutex<Vec<String>>);

fn ticket() -> usize {
    static TICKETS: AtomicUsize = AtomicUsize::new(0);
    TICKETS.fetch_add(1, SeqCst)
}

#[tools]
impl Garden {
    /// Look at a bed.
    #[tool(read_only)]
    fn look(&self, bed: u8) {
        self.note(format!("look {bed}"));
    }

    /// Dig up a bed.
    #[tool]
    fn dig(&self, bed: u8, #[contract(secret)] code: Option<String>) {
        self.note(format!("dig {bed}{}", code.unwrap_or_default()));
    }

    /// Order seeds.
    #[tool]
    fn order(&self, #[serde(default = "ticket")] ticket: usize) {
        self.note(format!("order {ticket}"));
    }

    /// Ask first.
    #[tool(read_only)]
    async fn consult(&self, #[call] call: &Call) -> Result<(), AskError> {
        self.note(format!(
            "consult {}",
            call.ask::<bool>("go", "Go on?").await?
        ));
        Ok(())
    }
}

impl Garden {
    fn note(&self, run: String) {
        self.0.lock().unwrap().push(run);
    }

    fn runs(&self) -> String {
        self.0.lock().unwrap().join(", ")
    }
}

fn tools() -> Toolset<Garden> {
    Garden::toolset().with_approval(|call| call.definition().hints().may_destroy())
}

fn turn(calls: &[(&str, Value)]) -> Turn {
    let blocks = (0..).zip(calls).map(|(id, (name, input))| json!({"type": "tool_use", "id": format!("c{id}"), "name": name, "input": input}));
    Dialect::Anthropic
        .read(&json!({"content": Value::from_iter(blocks), "stop_reason": "tool_use"}))
        .unwrap()
}

fn look_dig_look() -> Turn {
    turn(&[
        ("look", json!({"bed": 1})),
        ("dig", json!({"bed": 2})),
        ("look", json!({"bed": 3})),
    ])
}

/// Advances, and then saves and loads as a restart would.
fn advance(
    tools: &Toolset<Garden>,
    garden: &Garden,
    pending: &mut Pending,
    call: &Call,
) -> Option<Value> {
    fn sendable<F: Send>(future: F) -> F {
        future
    }
    let results = block_on(sendable(tools.advance(garden, pending, call)));
    let loaded = serde_json::from_str(&serde_json::to_string(pending).unwrap()).unwrap();
    assert_eq!(*pending, loaded);
    *pending = loaded;
    results.map(|messages| messages[0]["content"].clone())
}

fn approve_all(pending: &mut Pending) {
    for waiting in pending.waiting() {
        pending.approve(waiting.key()).unwrap();
    }
}

#[test]
fn nothing_passes_a_waiting_call_and_nothing_runs_twice() {
    let (garden, mut pending, call) = (
        Garden::default(),
        Pending::new(look_dig_look()),
        Call::new(),
    );
    for _ in 0..2 {
        assert_eq!(advance(&tools(), &garden, &mut pending, &call), None);
        assert_eq!(garden.runs(), "look 1");
    }
    let key = pending.waiting()[0].key().to_owned();
    pending.approve(&key).unwrap();
    assert!(pending.deny(&key, "Too late.").is_err());
    for _ in 0..2 {
        let results = advance(&tools(), &garden, &mut pending, &call).unwrap();
        assert_eq!(results[2]["tool_use_id"], "c2");
        assert_eq!(garden.runs(), "look 1, dig 2, look 3");
    }
}

#[test]
fn a_denial_tells_the_model_why_and_the_rest_goes_on() {
    let (garden, call) = (Garden::default(), Call::new());
    let mut pending = Pending::new(turn(&[
        ("dig", json!({"bed": 1, "code": "hunter2"})),
        ("dig", json!({"bed": 2})),
    ]));
    advance(&tools(), &garden, &mut pending, &call);
    let waiting = pending.waiting();
    assert!(
        !waiting[0]
            .masked_arguments()
            .to_string()
            .contains("hunter2")
    );
    pending.approve(waiting[1].key()).unwrap();
    assert_eq!(
        (
            advance(&tools(), &garden, &mut pending, &call),
            garden.runs()
        ),
        (None, String::new())
    );
    pending
        .deny(waiting[0].key(), "The roses are there.")
        .unwrap();
    let results = advance(&tools(), &garden, &mut pending, &call).unwrap();
    assert_eq!(
        results[0]["content"],
        "The call was denied. The roses are there."
    );
    assert_eq!(garden.runs(), "dig 2");
}

#[test]
fn the_concurrency_decides_what_may_pass_and_a_cancellation_ends_the_wait() {
    for (concurrency, runs) in [
        (Concurrency::UpTo(2), "look 1, look 3"),
        (Concurrency::ReadOnlyUpTo(4), "look 1"),
    ] {
        let (garden, mut pending, call) = (
            Garden::default(),
            Pending::new(look_dig_look()),
            Call::new(),
        );
        let tools = tools().with_concurrency(concurrency);
        assert_eq!(advance(&tools, &garden, &mut pending, &call), None);
        call.cancel();
        let results = advance(&tools, &garden, &mut pending, &call).unwrap();
        assert!(
            results[1]["content"]
                .as_str()
                .unwrap()
                .contains("cancelled")
        );
        assert_eq!(garden.runs(), runs);
    }
}

#[test]
fn where_nothing_can_wait_the_call_is_denied_and_holds_up_the_next() {
    let (garden, tools) = (
        Garden::default(),
        Toolset::new().merge("", tools()).unwrap(),
    );
    let results = block_on(tools.answer_turn(&garden, &look_dig_look(), &Call::new()));
    assert_eq!(results[0]["content"][2]["is_error"], true);
    assert_eq!(
        block_on(tools.call(&garden, "dig", r#"{"bed": 4}"#)).as_str(),
        "denied"
    );
    let prepared = tools.prepare("dig", r#"{"bed": 5}"#).unwrap();
    assert!(prepared.needs_approval() && block_on(prepared.approve().run(&garden)).is_success());
    assert_eq!(garden.runs(), "look 1, dig 5");
}

#[test]
fn a_rule_keeps_the_name_that_it_knew_when_its_set_is_merged() {
    let by_name = Garden::toolset().with_approval(|call| call.definition().name() == "look");
    let tools = Toolset::new().merge("far", by_name).unwrap();
    assert!(
        tools
            .prepare("far_look", r#"{"bed": 1}"#)
            .unwrap()
            .needs_approval()
    );
    assert!(
        !tools
            .prepare("far_dig", r#"{"bed": 1}"#)
            .unwrap()
            .needs_approval()
    );
}

#[test]
fn a_computed_default_runs_as_it_was_shown() {
    let (garden, mut pending, call) = (
        Garden::default(),
        Pending::new(turn(&[("order", json!({}))])),
        Call::new(),
    );
    advance(&tools(), &garden, &mut pending, &call);
    let shown = pending.waiting();
    advance(&tools(), &garden, &mut pending, &call);
    pending.approve(shown[0].key()).unwrap();
    advance(&tools(), &garden, &mut pending, &call).unwrap();
    assert_eq!(
        garden.runs(),
        format!("order {}", shown[0].arguments()["ticket"])
    );
}

#[test]
fn an_approval_is_void_once_the_contract_has_changed() {
    let (garden, mut pending, call) = (
        Garden::default(),
        Pending::new(turn(&[("dig", json!({"bed": 2}))])),
        Call::new(),
    );
    advance(&tools(), &garden, &mut pending, &call);
    let old_key = pending.waiting()[0].key().to_owned();
    approve_all(&mut pending);
    let changed = Garden::toolset()
        .edit("dig", |tool| {
            tool.with_description("Dig up a bed and its neighbours.")
        })
        .unwrap();
    assert_eq!(
        (
            advance(&changed, &garden, &mut pending, &call),
            garden.runs()
        ),
        (None, String::new())
    );
    assert!(pending.approve(&old_key).is_err());
    approve_all(&mut pending);
    assert!(advance(&changed, &garden, &mut pending, &call).is_some() && garden.runs() == "dig 2");
}

struct Later(&'static AtomicBool);

impl Host for Later {
    async fn ask(&self, _: &Question<'_>) -> Result<Value, AskError> {
        self.0
            .load(SeqCst)
            .then(|| json!({"value": true}))
            .ok_or(AskError::Postponed)
    }
}

#[test]
fn a_postponed_question_waits_too() {
    static HAS_REPLY: AtomicBool = AtomicBool::new(false);
    let (garden, call) = (Garden::default(), Call::new().with_host(Later(&HAS_REPLY)));
    let turn = turn(&[("consult", json!({})), ("look", json!({"bed": 1}))]);
    block_on(tools().answer_turn(&garden, &turn, &call));
    let mut pending = Pending::new(turn);
    assert_eq!(
        (
            advance(&tools(), &garden, &mut pending, &call),
            garden.runs()
        ),
        (None, String::new())
    );
    assert!(!pending.waiting()[0].needs_approval());
    HAS_REPLY.store(true, SeqCst);
    assert!(advance(&tools(), &garden, &mut pending, &call).is_some());
    assert_eq!(garden.runs(), "consult true, look 1");
}

#[test]
fn a_crash_at_any_save_runs_nothing_twice() {
    for saves_before_crash in 0..8 {
        let (garden, tools, call) = (Garden::default(), Garden::toolset(), Call::new());
        let mut stored = vec![Pending::new(look_dig_look())];
        let mut pending = stored[0].clone();
        let save = |pending| {
            ready(
                (stored.len() <= saves_before_crash)
                    .then(|| stored.push(pending))
                    .ok_or("The disk is gone."),
            )
        };
        let has_crashed =
            block_on(tools.advance_saving(&garden, &mut pending, &call, save)).is_err();
        assert_eq!(has_crashed, saves_before_crash < 7);
        let results = advance(&tools, &garden, stored.last_mut().unwrap(), &call).unwrap();
        assert_eq!(garden.runs(), "look 1, dig 2, look 3");
        assert_eq!(
            results.to_string().contains("interrupted"),
            [1, 3, 5].contains(&saves_before_crash)
        );
    }
}

/// Version 1 of the format: a finished call, an approved one, one that waits, and one that was cut off.
const SAVED: &str = include_str!("../../cases/pending-v1.json");

#[test]
fn the_first_format_loads_and_goes_on() {
    let (garden, mut pending) = (
        Garden::default(),
        serde_json::from_str::<Pending>(SAVED).unwrap(),
    );
    assert_eq!(pending.turn().thinking(), "Beds first.");
    assert_eq!(pending.waiting()[0].arguments(), &json!({"bed": 3}));
    approve_all(&mut pending);
    let results = advance(&tools(), &garden, &mut pending, &Call::new()).unwrap();
    assert!(
        results[3]["content"]
            .as_str()
            .unwrap()
            .contains("ran out of tokens")
    );
    assert_eq!(garden.runs(), "dig 2, dig 3");
}

#[test]
fn a_damaged_or_newer_one_is_a_clear_error() {
    let error = |pointer: &str, value: Value| {
        let mut saved: Value = serde_json::from_str(SAVED).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        serde_json::from_value::<Pending>(saved)
            .unwrap_err()
            .to_string()
    };
    assert!(error("/version", json!(2)).contains("format version 2"));
    assert!(error("/turn/version", json!(2)).contains("format version 2"));
    assert!(error("", json!([])).contains("no format version"));
    for (pointer, value) in [
        ("/calls/0", json!(["new"])),
        ("/calls/2/0", json!("approved")),
        ("/calls", json!([])),
        ("/turn/calls/3/withheld", json!(null)),
        ("/turn/calls/1/value", json!("{\"bed\":9}")),
        ("/turn/messages", json!(7)),
    ] {
        assert!(error(pointer, value).contains("damaged"), "{pointer}");
    }
}
