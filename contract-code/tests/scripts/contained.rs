//! What a script cannot reach, and each limit.

use std::time::Duration;

use contract_code::CodeMode;
use contract_core::{Call, Definition, Shape, Tool, Toolset};
use serde_json::{Value, json};

use crate::shop::{self, Shop};
use crate::{assert_says, mode, run_in, run_on, value_of};

#[test]
fn no_code_comes_from_a_string() {
    let script = r"
        const samples = [() => {}, async () => {}, function* () {}, async function* () {}];
        const makers = [...samples.map(f => f.constructor), globalThis.Function, globalThis.eval];
        return makers.map(make => { try { return make('1') } catch { return 'refused' } });";
    assert_eq!(
        *value_of(&run_in(&mode(), script).0),
        json!(vec!["refused"; 6])
    );
}

#[test]
fn a_script_leaves_nothing_for_the_next() {
    let (tools, shop) = (mode().apply(shop::tools()).unwrap(), Shop::default());
    let spoil = "globalThis.left = 1; Array.prototype.map = null; Object.prototype.toJSON = () => 5; await tools.fail()";
    assert!(!run_on(&tools, &shop, spoil).is_success());
    let next = run_on(&tools, &shop, "return [typeof left, [1].map(n => n + 1)]");
    assert_eq!(*value_of(&next), json!(["undefined", [2]]));
}

#[test]
fn each_limit_is_named() {
    let says =
        |mode: CodeMode, script: &str, words: &[&str]| assert_says(&run_in(&mode, script).0, words);
    says(mode().max_source(8), "return 1 + 1", &["source", "8 bytes"]);
    says(
        mode().max_result(1024),
        "'é'.repeat(600)",
        &["result", "1 KiB"],
    );
    says(
        mode().max_memory(4 << 20),
        "new Uint8Array(5e6).length",
        &["memory", "4 MiB"],
    );
    says(
        mode().max_time(Duration::from_millis(200)),
        "for (;;) await new Promise(r => setTimeout(r, 50))",
        &["time limit of 200ms"],
    );
    says(
        mode(),
        "let a = []; for (let i = 0; i < 200; i++) a = [a]; return a",
        &["100 levels"],
    );

    let retrying = "for (;;) try { await tools.add({ a: 1, b: 1 }) } catch {}";
    let (outcome, calls) = run_in(&mode().max_calls(100), retrying);
    assert_says(&outcome, &["limit of 100 calls", "add, 20 more times"]);
    assert_eq!(calls.len(), 100);

    let (outcome, _) = run_in(
        &mode().max_logs(20),
        "for (let i = 0; i < 99; i++) console.log('ééé'); return 1",
    );
    let logs = outcome.output().unwrap().value()["logs"]
        .as_array()
        .unwrap();
    assert_eq!(logs.len(), 3);
    assert!(logs[2].as_str().unwrap().contains("limit of 20 bytes"));
}

#[test]
fn what_the_host_keeps_counts_as_memory() {
    let script = "const title = 'x'.repeat(3e5); for (;;) await tools.get_note({ title })";
    assert_says(
        &run_in(&mode().max_memory(4 << 20), script).0,
        &["memory limit"],
    );
}

/// A tool that calls `work`, and holds up the task meanwhile.
fn blocking(work: impl Fn() + Send + Sync + 'static) -> Toolset {
    let definition = Definition::new("wait", "", Shape::object::<&str>([]));
    let tool = Tool::new(definition, move |(), _| {
        work();
        async { Ok::<_, String>(Value::Null) }
    });
    Toolset::new().with(tool).unwrap()
}

#[test]
fn time_in_tools_does_not_count() {
    let tools = blocking(|| std::thread::sleep(Duration::from_millis(1200)));
    let tools = mode()
        .max_time(Duration::from_secs(1))
        .apply(tools)
        .unwrap();
    assert_eq!(
        *value_of(&run_on(&tools, &(), "await tools.wait(); return 1")),
        1
    );
}

#[test]
fn one_script_too_many_is_refused_and_a_cancelled_one_frees_its_worker() {
    let (started, has_started) = std::sync::mpsc::channel();
    let tools = blocking(move || started.send(()).unwrap());
    let (tools, call) = (mode().max_workers(1).apply(tools).unwrap(), Call::new());
    std::thread::scope(|threads| {
        let sleeper =
            json!({"code": "await tools.wait(); await new Promise(r => setTimeout(r, 25000))"});
        let (tools, call) = (&tools, &call);
        let first = threads
            .spawn(move || pollster::block_on(tools.call_with(&(), "run_code", &sleeper, call)));
        has_started.recv().unwrap();
        assert_says(&run_on(tools, &(), "1"), &["limit is 1 scripts at once"]);
        call.cancel();
        assert_eq!(first.join().unwrap().as_str(), "cancelled");
    });
    assert_eq!(*value_of(&run_on(&tools, &(), "1")), 1);
}

#[test]
fn a_program_that_is_no_worker_is_named() {
    let missing = CodeMode::with_program("no-such-contract-code").unwrap_err();
    assert!(
        missing
            .to_string()
            .contains("no-such-contract-code does not start")
    );
    #[cfg(unix)]
    assert!(
        CodeMode::with_program("true")
            .unwrap_err()
            .to_string()
            .contains("did not answer")
    );
}

#[cfg(feature = "program")]
#[test]
fn the_installed_program_is_a_worker() {
    let mode = CodeMode::with_program(env!("CARGO_BIN_EXE_contract-code")).unwrap();
    assert_eq!(*value_of(&run_in(&mode, "tools.add({ a: 1, b: 2 })").0), 3);
}
