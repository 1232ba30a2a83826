//! What a person is shown of a call is what runs, for every type that the harness checks.

use std::fmt::Debug;
use std::sync::Mutex;

use contract_core::{Call, Contract, Tool, Toolset};
use pollster::block_on;
use serde_json::{Value, json};

#[derive(Contract)]
struct Argument<T> {
    value: T,
}

async fn keep<T: Send>(received: &Mutex<Vec<T>>, argument: Argument<T>, _: &Call) {
    received.lock().unwrap().push(argument.value);
}

/// A call runs the same whether nobody read its arguments, somebody did, or they are sent anew.
pub fn assert_shown_is_what_runs<T: Contract + PartialEq + Debug + Send + 'static>(sent: &Value) {
    let tool = Tool::from_fn("keep", "Keep the value.", keep::<T>);
    let (tools, received) = (
        Toolset::from_tools([tool]).unwrap().lenient(),
        Mutex::default(),
    );
    let sent = json!({"value": sent});
    let Ok(prepared) = tools.prepare("keep", &sent) else {
        return;
    };
    let shown = prepared.arguments().clone();
    let outcomes = [
        block_on(prepared.run(&received)),
        block_on(tools.call(&received, "keep", &sent)),
        block_on(tools.call(&received, "keep", &shown)),
    ];
    assert!(
        outcomes.iter().all(|outcome| outcome.is_success()),
        "{sent} was shown as {shown}: {outcomes:?}"
    );
    let runs = received.into_inner().unwrap();
    assert!(
        runs[0] == runs[1] && runs[1] == runs[2],
        "{sent} was shown as {shown}: {runs:?}"
    );
}
