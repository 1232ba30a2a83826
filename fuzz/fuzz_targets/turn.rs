//! Responses and their streams, in every dialect. The text is `[event, event, …]`, and each event
//! is also read as a whole response.
#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use contract_core::{CallStream, Dialect, Toolset, Turn, tool};
use contract_fuzz::Call;
use serde_json::Value;

contract_fuzz::target!(check);

/// Takes `{}` too, as a call that was cut off early would be.
#[tool]
fn run(#[args] _call: Call) {}

static TOOLS: LazyLock<Toolset> =
    LazyLock::new(|| Toolset::new().with(run_tool()).unwrap().lenient());

fn check(text: &str) {
    let Ok(Value::Array(events)) = serde_json::from_str(text) else {
        return;
    };
    for &dialect in Dialect::ALL {
        let mut stream = CallStream::new(dialect, &*TOOLS);
        for event in &events {
            stream.push(event);
            for call in stream.pending() {
                call.issues();
            }
            TOOLS.read(dialect, event).iter().for_each(prepare);
        }
        prepare(&stream.into_turn());
    }
}

/// Only a finished call is prepared, and what is shown of it can be prepared again.
fn prepare(turn: &Turn) {
    for call in turn.calls() {
        if let Ok(prepared) = TOOLS.prepare(call.name(), call.arguments()) {
            assert!(call.is_runnable(), "{call:?}");
            let again = TOOLS.prepare(call.name(), prepared.arguments()).unwrap();
            assert!(again.repairs().is_empty());
            assert_eq!(again.arguments(), prepared.arguments());
        }
    }
}
