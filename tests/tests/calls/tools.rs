use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use contract_core::prelude::*;
use contract_core::{CatalogError, Definition, Tool};
use pollster::block_on;
use serde_json::json;

/// Add two
/// numbers.
#[tool(read_only, title = "Add", destructive = false)]
fn add(
    /** Left term. */
    a: i64,
    #[contract(default = 1)] b: i64,
) -> i64 {
    a + b
}

#[derive(Default)]
struct Counter(AtomicUsize);

#[derive(Contract, serde::Serialize)]
struct Count {
    #[contract(range(max = 2))]
    total: usize,
}

#[derive(Contract)]
struct Step {
    by: usize,
}

type Fallible<T> = Result<T, std::io::Error>;

/// Count.
#[tool]
async fn count(#[args] Step { by }: Step, #[context] counter: &Counter) -> Fallible<Count> {
    match by {
        0 => Err(std::io::Error::other("Nothing to count.")),
        13 => panic!("unlucky"),
        _ => Ok(Count {
            total: counter.0.fetch_add(by, Ordering::SeqCst) + by,
        }),
    }
}

#[tools]
impl Counter {
    /// Start again.
    #[tool(idempotent)]
    fn reset(&self) {
        self.0.store(0, Ordering::SeqCst);
    }

    #[tool(
        name = "say-total",
        description = "Say the total.",
        lenient,
        strict = false
    )]
    async fn say(&self, r#type: Option<u8>, _unit: Option<String>) -> String {
        format!("{} {type:?}", self.total())
    }

    fn total(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }
}

#[test]
fn a_function_defines_its_tool_and_stays_callable() {
    assert_eq!(add(2, 3), 5);
    let tools: Toolset = Toolset::new().with(add_tool()).unwrap();
    let expected = json!([{
        "name": "add",
        "title": "Add",
        "description": "Add two numbers.",
        "inputSchema": {
            "type": "object",
            "properties": {"a": {"type": "integer", "description": "Left term."}, "b": {"type": "integer", "default": 1}},
            "required": ["a"],
            "additionalProperties": false,
        },
        "outputSchema": {"type": "object", "properties": {"result": {"type": "integer"}}, "required": ["result"]},
        "annotations": {"readOnlyHint": true, "destructiveHint": false},
    }]);
    assert_eq!(tools.listing(Dialect::Mcp).tools(), &expected);
    assert_eq!(block_on(tools.call(&(), "add", r#"{"a": 2}"#)).text(), "3");
}

#[test]
fn outcomes_are_told_apart() {
    let (tools, counter) = (
        Toolset::new()
            .with(count_tool())
            .unwrap()
            .with(add_tool())
            .unwrap(),
        Counter::default(),
    );
    let call = |name, arguments: &str| block_on(tools.call(&counter, name, arguments));
    assert!(matches!(
        call("count", r#"{"by": "1"}"#),
        Outcome::InvalidArguments(_)
    ));
    assert_eq!(counter.total(), 0);
    assert_eq!(
        call("count", r#"{"by": 2}"#).output().unwrap().value(),
        &json!({"total": 2})
    );
    assert_eq!(
        call("count", r#"{"by": 0}"#),
        Outcome::ToolError("Nothing to count.".into())
    );
    assert_eq!(
        call("count", r#"{"by": 13}"#),
        Outcome::Panic("unlucky".into())
    );
    assert!(!call("count", r#"{"by": 13}"#).text().contains("unlucky"));
    assert!(matches!(
        call("count", r#"{"by": 1}"#),
        Outcome::InvalidOutput(_)
    ));
    assert_eq!(
        call("cuont", "").text(),
        r#"There is no tool named "cuont". Did you mean "count"?"#
    );
}

#[test]
fn methods_become_a_toolset_with_text_and_empty_outputs() {
    let (tools, counter) = (Counter::toolset(), Counter(5.into()));
    let listing = tools.listing(Dialect::Mcp);
    assert_eq!(
        Vec::from_iter(listing.entries().iter().map(|entry| entry.name())),
        ["reset", "say-total"]
    );
    assert!(!listing.tools().to_string().contains("outputSchema"));
    let said = block_on(tools.call(
        &counter,
        "say-total",
        &json!({"type": "7", "unit": "m", "other": 1}),
    ));
    assert!(matches!(&said, Outcome::Success { repairs, .. } if repairs.len() == 1));
    assert_eq!(
        said.text(),
        "5 Some(7)\n[Ignored, as the tool has no such key: /other]"
    );
    assert_eq!(
        (
            block_on(tools.call(&counter, "reset", "")).text(),
            counter.total()
        ),
        ("Done.".into(), 0)
    );
}

#[test]
fn sets_merge_and_refuse_a_second_name() {
    struct App {
        counter: Counter,
    }
    let adding = || Toolset::<App>::new().with(add_tool()).unwrap();
    assert_eq!(
        adding().with(add_tool()).unwrap_err(),
        CatalogError::DuplicateName("add".into())
    );
    assert!(adding().merge("", adding()).is_err());
    let tools = adding()
        .merge("loose", adding().lenient())
        .unwrap()
        .merge("c", Counter::toolset().within(|app: &App| &app.counter))
        .unwrap();
    assert_eq!(
        format!("{tools:?}"),
        r#"["add", "loose_add", "c_reset", "c_say-total"]"#
    );
    let app = App {
        counter: Counter::default(),
    };
    let passes = |tools: &Toolset<App>| {
        ["add", "loose_add"]
            .map(|name| block_on(tools.call(&app, name, r#"{"a": "1"}"#)).is_success())
    };
    assert_eq!(
        [passes(&tools), passes(&tools.clone().lenient())],
        [[false, true], [true, true]]
    );
}

#[test]
fn a_runtime_tool_is_guarded_on_both_sides() {
    let definition = Definition::new(
        "echo",
        "Echo.",
        Shape::object([("n", Shape::integer().default(1))]),
    )
    .with_output(Shape::integer().maximum(5));
    let echo = Tool::new(definition, |_: &(), arguments| {
        assert_ne!(arguments["n"], 0);
        async move { Ok::<_, String>(arguments["n"].clone()) }
    });
    let tools = Toolset::new().with(echo).unwrap().with(add_tool()).unwrap();
    let kinds = ["", r#"{"n": true}"#, r#"{"n": 6}"#, r#"{"n": 0}"#]
        .map(|text| block_on(tools.call(&(), "echo", text)).as_str());
    assert_eq!(
        kinds,
        ["success", "invalid_arguments", "invalid_output", "panic"]
    );
    let scalar = Tool::new(
        Definition::new("bad", "Bad.", Shape::string()),
        |_: &(), value| async { Ok::<_, String>(value) },
    );
    assert_eq!(
        tools.with(scalar).unwrap_err(),
        CatalogError::InputNotObject("bad".into())
    );
}

/// Wait for the others.
#[tool]
async fn meet(#[context] barrier: &tokio::sync::Barrier) -> bool {
    barrier.wait().await.is_leader()
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_run_at_once() {
    let shared = Arc::new((
        Toolset::new().with(meet_tool()).unwrap(),
        tokio::sync::Barrier::new(50),
    ));
    let calls = (0..50).map(|_| shared.clone()).map(|shared| {
        tokio::spawn(async move { shared.0.call(&shared.1, "meet", "{}").await.text() })
    });
    let mut leaders = 0;
    for call in Vec::from_iter(calls) {
        leaders += usize::from(call.await.unwrap() == "true");
    }
    assert_eq!(leaders, 1);
}

#[test]
fn a_call_has_a_span_without_its_arguments() {
    #[derive(Clone, Default)]
    struct Log(Arc<Mutex<Vec<u8>>>);
    impl std::io::Write for Log {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0.lock().unwrap().write(bytes)
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let (log, tools) = (
        Log::default(),
        Toolset::new()
            .merge("traced", Toolset::new().with(add_tool()).unwrap())
            .unwrap(),
    );
    let writer = log.clone();
    // For the whole process, since tracing caches whether anybody listens across threads.
    tracing_subscriber::fmt()
        .with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE)
        .with_writer(move || writer.clone())
        .init();
    assert!(!block_on(tools.call(&(), "traced_add", r#"{"a": "private"}"#)).is_success());
    let text = String::from_utf8(log.0.lock().unwrap().clone()).unwrap();
    assert!(
        text.contains(r#"tool_call{tool="traced_add" outcome="invalid_arguments" issues=1}"#)
            && !text.contains("private"),
        "{text}"
    );
}

#[derive(Contract)]
struct Context {
    lines: u8,
}

/// Move a file.
#[tool(rename_all = "camelCase")]
#[allow(clippy::needless_lifetimes)]
fn shift<'a>(
    /** The file to rename. */
    _path: String,
    with_context: Context,
    #[context] names: &'a [String],
) -> &'a str {
    &names[usize::from(with_context.lines)]
}

#[test]
fn parameters_are_renamed_and_may_have_any_name() {
    let tools = Toolset::new().with(shift_tool()).unwrap();
    let outcome = block_on(tools.call(
        &["first".to_owned()][..],
        "shift",
        r#"{"path": "a", "withContext": {"lines": 0}}"#,
    ));
    assert_eq!(outcome.text(), "first");
}
