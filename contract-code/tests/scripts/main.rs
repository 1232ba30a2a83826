//! Scripts as models write them, run in real workers. A module for each topic.

mod approvals;
mod cases;
mod contained;
mod kills;
mod one_path;
#[cfg(feature = "program")]
mod program;
#[cfg(feature = "program")]
mod served;
mod shop;
mod values;

use contract_code::CodeMode;
use contract_core::{Outcome, Toolset};
use serde_json::{Value, json};

use self::shop::Shop;

#[test]
fn contract_code_worker() {
    contract_code::worker();
}

fn mode() -> CodeMode {
    static MODE: std::sync::OnceLock<CodeMode> = std::sync::OnceLock::new();
    // Tests run side by side, and must not take each other's workers.
    MODE.get_or_init(|| CodeMode::new().unwrap())
        .clone()
        .max_workers(16)
}

fn run_on<C>(tools: &Toolset<C>, context: &C, script: &str) -> Outcome {
    pollster::block_on(tools.call(context, "run_code", &json!({"code": script})))
}

/// Runs a script over the shop, and gives the calls that reached it too.
fn run_in(mode: &CodeMode, script: &str) -> (Outcome, Vec<Value>) {
    let (tools, shop) = (mode.apply(shop::tools()).unwrap(), Shop::default());
    (run_on(&tools, &shop, script), shop.calls())
}

#[track_caller]
fn value_of(outcome: &Outcome) -> &Value {
    let output = outcome.output();
    &output
        .unwrap_or_else(|| panic!("{}", outcome.text()))
        .value()["value"]
}

/// Asserts that the outcome is an error which has each of `words`, in any case.
#[track_caller]
fn assert_says(outcome: &Outcome, words: &[&str]) {
    let text = outcome.text();
    assert!(!outcome.is_success(), "no error: {text}");
    for word in words {
        let is_said = text.to_lowercase().contains(&word.to_lowercase());
        assert!(is_said, "{word:?} is not in:\n{text}");
    }
}
