//! Calls that wait for a person, across a restart.

use std::convert::Infallible;
use std::future::ready;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use contract_core::prelude::*;
use contract_core::{
    ApprovalError, AskError, Call, Concurrency, Host, Pending, Question, Turn, WaitsFor,
};
use pollster::block_on;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Garden(Mutex<Vec<String>>);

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

    /// Open the shed.
    #[tool]
    fn open(&self, door: u8, #[contract(secret, default = "sesame")] word: String) {
        self.note(format!("open {door} {word}"));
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

    pub fn runs(&self) -> String {
        self.0.lock().unwrap().join(", ")
    }
}

pub fn tools() -> Toolset<Garden> {
    Garden::toolset().with_approval(|call| call.definition().hints().may_destroy())
}

pub fn turn(calls: &[(&str, Value)]) -> Turn {
    let blocks = (0..).zip(calls).map(|(id, (name, input))| json!({"type": "tool_use", "id": format!("c{id}"), "name": name, "input": input}));
    crate::read(
        Dialect::Anthropic,
        &json!({"content": Value::from_iter(blocks), "stop_reason": "tool_use"}),
    )
    .unwrap()
}

pub fn look_dig_look() -> Turn {
    turn(&[
        ("look", json!({"bed": 1})),
        ("dig", json!({"bed": 2})),
        ("look", json!({"bed": 3})),
    ])
}

/// Advances, and then saves and loads as a restart would.
pub fn advance(
    tools: &Toolset<Garden>,
    garden: &Garden,
    pending: &mut Pending,
    call: &Call,
) -> Option<Value> {
    fn sendable<F: Send>(future: F) -> F {
        future
    }
    let save = |_| ready(Ok::<_, Infallible>(()));
    let Ok(results) = block_on(sendable(tools.advance_saving(garden, pending, call, save)));
    let loaded = serde_json::from_str(&serde_json::to_string(pending).unwrap()).unwrap();
    assert_eq!(*pending, loaded);
    *pending = loaded;
    results.map(|messages| messages[0]["content"].clone())
}

pub fn approve_all(pending: &mut Pending) {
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
    assert_eq!(pending.waiting()[0].waits_for(), WaitsFor::Reply);
    HAS_REPLY.store(true, SeqCst);
    assert!(advance(&tools(), &garden, &mut pending, &call).is_some());
    assert_eq!(garden.runs(), "consult true, look 1");
}

#[test]
fn a_crash_at_any_save_runs_nothing_twice() {
    for saves_before_crash in 0..5 {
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
        assert_eq!(has_crashed, saves_before_crash < 4);
        let results = advance(&tools, &garden, stored.last_mut().unwrap(), &call).unwrap();
        assert_eq!(garden.runs(), "look 1, dig 2, look 3");
        assert_eq!(
            results.to_string().contains("interrupted"),
            [1, 2, 3].contains(&saves_before_crash)
        );
    }
}

#[test]
fn a_key_belongs_to_one_call_of_one_turn() {
    let call = json!({"functionCall": {"name": "dig", "args": {"bed": 2}}});
    let response = json!({"candidates": [{"content": {"parts": [call]}, "finishReason": "STOP"}]});
    let [monday, mut tuesday] = [(); 2].map(|()| {
        let mut pending = Pending::new(tools().read(Dialect::Gemini, &response).unwrap());
        advance(&tools(), &Garden::default(), &mut pending, &Call::new());
        pending
    });
    let error = tuesday.approve(monday.waiting()[0].key()).unwrap_err();
    assert!(matches!(error, ApprovalError::NotWaiting(_)));
}

#[test]
fn an_edit_is_checked_and_runs_and_the_model_is_told() {
    let (garden, tools, call) = (Garden::default(), tools(), Call::new());
    let mut pending = Pending::new(turn(&[("dig", json!({"bed": 1, "code": "hunter2"}))]));
    advance(&tools, &garden, &mut pending, &call);
    let waiting = pending.waiting().remove(0);
    let mut edit = |arguments: &Value| pending.approve_edited(waiting.key(), arguments, &tools);
    assert!(matches!(
        edit(&json!({"bed": 300})),
        Err(ApprovalError::Invalid(_))
    ));
    assert_eq!(edit(waiting.masked_arguments()), Err(ApprovalError::Masked));
    edit(&json!({"bed": 7, "code": "hunter3"})).unwrap();

    let mut pending = serde_json::from_value(json!(pending)).unwrap();
    let results = advance(&tools, &garden, &mut pending, &call).unwrap();
    assert_eq!(garden.runs(), "dig 7hunter3");
    assert_eq!(
        results[0]["content"],
        r#"The user changed the call's arguments to {"bed":7,"code":"(secret)"}."#
    );
}

#[test]
fn a_rule_sees_the_context() {
    let tools = Garden::toolset().with_approval_in_context(|garden, _| !garden.runs().is_empty());
    let (garden, mut pending) = (Garden::default(), Pending::new(look_dig_look()));
    assert_eq!(advance(&tools, &garden, &mut pending, &Call::new()), None);
    assert_eq!(garden.runs(), "look 1");
    let look = |garden| block_on(tools.call(garden, "look", r#"{"bed": 1}"#)).as_str();
    assert_eq!(
        [look(&Garden::default()), look(&garden)],
        ["success", "denied"]
    );
}

#[test]
fn an_approved_call_waits_while_its_tool_or_its_server_is_away() {
    let listing = json!({"tools": [{"name": "dig", "inputSchema": {"type": "object"}}]});
    let server = |outcome: Outcome| {
        let tools = Toolset::forwarding(&listing, move |_: &Garden, _, _, _| {
            Box::pin(ready(outcome.clone()))
        });
        tools.unwrap().with_approval(|_| true)
    };
    let (up, down) = (
        server(Outcome::success(json!("dug"))),
        server(Outcome::Unavailable("it has exited".into())),
    );
    let (garden, call) = (Garden::default(), Call::new());
    let mut pending = Pending::new(turn(&[("dig", json!({}))]));
    advance(&up, &garden, &mut pending, &call);
    assert_eq!(advance(&Toolset::new(), &garden, &mut pending, &call), None);
    approve_all(&mut pending);
    for away in [Toolset::new(), down] {
        assert_eq!(advance(&away, &garden, &mut pending, &call), None);
        let waiting = pending.waiting().remove(0);
        assert_eq!(waiting.waits_for(), WaitsFor::Tool);
        assert_eq!(
            pending.approve(waiting.key()),
            Err(ApprovalError::ToolIsAway("dig".into()))
        );
    }
    assert_eq!(
        advance(&up, &garden, &mut pending, &call).unwrap()[0]["content"],
        "dug"
    );
}

#[test]
fn a_secret_default_is_not_saved_and_no_secret_is_in_debug() {
    let (garden, call) = (Garden::default(), Call::new());
    let mut pending = Pending::new(turn(&[
        ("open", json!({"door": 1})),
        ("open", json!({"door": 2, "word": "hunter2"})),
    ]));
    advance(&tools(), &garden, &mut pending, &call);
    assert!(!json!(pending).to_string().contains("sesame"));
    assert!(!format!("{pending:?}").contains("hunter2"));
    approve_all(&mut pending);
    advance(&tools(), &garden, &mut pending, &call).unwrap();
    assert_eq!(garden.runs(), "open 1 sesame, open 2 hunter2");
}
