//! Each line of the case files has a script, the calls that reach the shop, and the script's value
//! or what its error says. They are model-labelled.

use std::time::Duration;

use serde_json::Value;

use crate::{mode, run_in};

fn fault_of(case: &Value) -> Option<String> {
    let says = case["says"].as_array().cloned().unwrap_or_default();
    let is_endless = case["error"] == true && (says.is_empty() || says.contains(&"time".into()));
    let limit = Duration::from_millis(if is_endless { 500 } else { 30_000 });
    let (outcome, calls) = run_in(&mode().max_time(limit), case["script"].as_str().unwrap());
    let text = outcome.text().to_lowercase();
    let is_said = |word: &Value| text.contains(&word.as_str().unwrap().to_lowercase());
    let is_right = match outcome.output() {
        Some(output) => case.get("value") == Some(&output.value()["value"]),
        None => case["error"] == true && says.iter().all(is_said),
    };
    let calls = Value::from(calls);
    let are_calls_right = case.get("calls").is_none_or(|expected| *expected == calls);
    (!is_right || !are_calls_right)
        .then(|| format!("{}: {}\ncalls: {calls}", case["id"], outcome.text()))
}

fn hold(cases: &str) {
    let cases = cases
        .lines()
        .map(|line| serde_json::from_str(line).unwrap());
    let faults: Vec<_> = cases.filter_map(|case| fault_of(&case)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn scripts_as_models_write_them() {
    hold(include_str!("../cases/scripts.jsonl"));
}

#[test]
fn more_of_each_kind() {
    hold(include_str!("../cases/more-scripts.jsonl"));
}
