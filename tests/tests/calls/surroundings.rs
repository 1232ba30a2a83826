//! What a tool can do during a call: report, be cancelled, run out of time, and ask.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use contract_core::prelude::*;
use contract_core::{AskError, Call, Host, Level, Question};
use pollster::block_on;
use serde_json::{Value, json};

#[derive(Clone)]
struct Person {
    heard: Arc<Mutex<Vec<Value>>>,
    reply: Result<Value, AskError>,
}

impl Person {
    fn replying(reply: Result<Value, AskError>) -> (Self, Call) {
        let person = Self {
            heard: Arc::default(),
            reply,
        };
        (person.clone(), Call::new().with_host(person))
    }

    fn heard(&self) -> Value {
        json!(*self.heard.lock().unwrap())
    }
}

impl Host for Person {
    fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        self.heard
            .lock()
            .unwrap()
            .push(json!([done, total, message]));
    }

    fn log(&self, _: Option<&str>, level: Level, data: Value) {
        self.heard
            .lock()
            .unwrap()
            .push(json!([format!("{level:?}"), data]));
    }

    async fn ask(&self, question: &Question<'_>) -> Result<Value, AskError> {
        self.heard.lock().unwrap().push(question.form().clone());
        self.reply.clone()
    }
}

struct User(&'static str);

/// Report.
#[tool]
fn report(#[call] call: &Call) -> String {
    call.progress(1.0, Some(2.0), "half");
    call.log(Level::Info, "hello");
    format!(
        "{:?} {:?} {:?}",
        call.id(),
        call.meta().get("k"),
        call.extension::<User>().map(|user| user.0)
    )
}

#[test]
fn a_tool_sees_who_calls_and_is_heard() {
    let tools = Toolset::new().with(report_tool()).unwrap();
    assert_eq!(
        tools.listing(Dialect::Mcp).entries()[0].input_schema()["properties"],
        json!({})
    );
    assert_eq!(
        block_on(tools.call(&(), "report", "")).text(),
        "None None None"
    );
    let (person, call) = Person::replying(Err(AskError::Declined));
    let call = call
        .with_extension(User("ann"))
        .with_meta([("k".to_owned(), json!(1))].into_iter().collect());
    let asked =
        json!({"content": [{"type": "tool_use", "id": "t1", "name": "report", "input": {}}]});
    let answers = block_on(tools.answer_turn(
        &(),
        &crate::read(Dialect::Anthropic, &asked).unwrap(),
        &call,
    ));
    assert_eq!(
        answers[0]["content"][0]["content"],
        r#"Some("t1") Some(Number(1)) Some("ann")"#
    );
    assert_eq!(
        person.heard(),
        json!([[1.0, 2.0, "half"], ["Info", "hello"]])
    );
}

struct Work {
    started: Barrier,
    is_dropped: AtomicBool,
}

#[tools]
impl Work {
    /// Wait for ever.
    #[tool]
    async fn wait(&self) {
        struct Note<'a>(&'a AtomicBool);
        impl Drop for Note<'_> {
            fn drop(&mut self) {
                self.0.store(true, SeqCst);
            }
        }
        let _note = Note(&self.is_dropped);
        self.started.wait();
        std::future::pending().await
    }

    /// Spin until told to stop.
    #[tool]
    fn spin(&self, #[call] call: &Call) {
        self.started.wait();
        while !call.is_cancelled() {
            std::thread::yield_now();
        }
    }

    /// Wait, but not for long.
    #[tool(timeout = Duration::from_millis(30))]
    async fn hurry(&self) {
        std::future::pending().await
    }
}

fn work(threads: usize) -> Work {
    Work {
        started: Barrier::new(threads),
        is_dropped: false.into(),
    }
}

#[test]
fn a_cancelled_async_tool_is_dropped_and_a_sync_one_sees_it() {
    for name in ["wait", "spin"] {
        let (tools, work, call) = (Work::toolset(), work(2), Call::new());
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| {
                work.started.wait();
                call.cancel();
            });
            block_on(tools.call_with(&work, name, "", &call))
        });
        assert_eq!(
            (outcome.as_str(), work.is_dropped.load(SeqCst)),
            ("cancelled", name == "wait")
        );
        // It would wait at the barrier for ever, if it started.
        assert_eq!(
            block_on(tools.call_with(&work, name, "", &call)),
            Outcome::Cancelled
        );
    }
}

#[test]
fn a_timeout_needs_no_executor_and_the_tools_own_goes_first() {
    let tools = Toolset::new()
        .merge("", Work::toolset().with_timeout(Duration::from_millis(20)))
        .unwrap();
    let call = Call::new();
    for (name, limit) in [("wait", 20), ("spin", 20), ("hurry", 30)] {
        let outcome = block_on(tools.call_with(&work(1), name, "", &call));
        assert_eq!(outcome, Outcome::TimedOut(Duration::from_millis(limit)));
        assert!(outcome.as_str() == "timed_out" && outcome.text().contains("partly done"));
    }
    assert!(!call.is_cancelled());
}

#[derive(Contract, Debug, PartialEq)]
enum Speed {
    /// Take care.
    Slow,
    Fast,
}

#[derive(Contract, Debug)]
#[allow(dead_code)]
struct Order {
    /// Who it is for.
    #[contract(pattern = "^[A-Z]", length(max = 9))]
    name: String,
    #[contract(default = 1, range(min = 1, max = 5))]
    count: u8,
    speed: Option<Speed>,
    #[contract(default)]
    others: Vec<Speed>,
}

#[test]
fn the_form_is_the_contract_and_the_reply_is_held_to_it() {
    let (person, call) = Person::replying(Ok(json!({"name": "Ann", "speed": "Fast"})));
    let order: Order = block_on(call.ask("order", "What?")).unwrap();
    assert_eq!((order.count, order.speed), (1, Some(Speed::Fast)));
    let options =
        json!([{"const": "Slow", "title": "Take care."}, {"const": "Fast", "title": "Fast"}]);
    let fields = json!({
        "name": {"type": "string", "maxLength": 9, "description": "Who it is for. (pattern: \"^[A-Z]\")"},
        "count": {"type": "integer", "minimum": 1, "maximum": 5, "default": 1},
        "speed": {"type": "string", "oneOf": options},
        "others": {"type": "array", "items": {"type": "string", "anyOf": options}, "default": []},
    });
    assert_eq!(
        person.heard(),
        json!([{"type": "object", "properties": fields, "required": ["name"]}])
    );

    let ask =
        |reply| block_on(Person::replying(reply).1.ask::<Order>("order", "What?")).unwrap_err();
    assert!(
        ask(Ok(json!({"name": "ann"})))
            .to_string()
            .contains("/name")
    );
    assert_eq!(ask(Err(AskError::Declined)), AskError::Declined);
    assert_eq!(
        block_on(
            Person::replying(Ok(json!({"value": true})))
                .1
                .ask("sure", "Sure?")
        ),
        Ok(true)
    );
    assert_eq!(
        block_on(Call::new().ask::<bool>("sure", "Sure?")),
        Err(AskError::Unsupported)
    );
    assert!(matches!(
        block_on(call.ask::<Vec<Order>>("all", "All?")),
        Err(AskError::NoForm(_))
    ));
    let secret = Shape::object([("pin", Shape::string().secret())]);
    assert!(matches!(
        block_on(call.ask_for("pin", "Pin?", &secret)),
        Err(AskError::NoForm(_))
    ));
}

/// Act, unless told not to.
#[tool]
async fn act(#[context] has_acted: &AtomicBool, #[call] call: &Call) {
    if call.ask("sure", "Sure?").await.unwrap_or(true) {
        has_acted.store(true, SeqCst);
    }
}

#[test]
fn a_postponed_question_stops_the_tool_where_it_asked() {
    let (tools, has_acted) = (
        Toolset::new().with(act_tool()).unwrap(),
        AtomicBool::new(false),
    );
    let (_, call) = Person::replying(Err(AskError::Postponed));
    assert_eq!(
        block_on(tools.call_with(&has_acted, "act", "", &call)),
        Outcome::Postponed
    );
    assert!(!has_acted.load(SeqCst));
}
