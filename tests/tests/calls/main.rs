//! Tools, and the call around them. A module for each feature.

mod answers;
mod approvals;
mod conversation;
mod cuts;
mod deferred;
mod edits;
mod grace;
mod habits;
mod history;
mod http;
mod interruptions;
mod kills;
mod making;
mod parameters;
mod policy;
mod redaction;
mod requests;
mod results;
mod saving;
mod shown;
mod stages;
mod stored;
mod surroundings;
mod taken;
mod text_calls;
mod tools;
mod transfer;
mod turn_size;
mod turns;
mod values;
mod wire;

use contract_core::{Call, Dialect, ResponseError, Toolset, Turn};
use serde_json::Value;

/// Reads a response with no tool known.
fn read(dialect: Dialect, response: &Value) -> Result<Turn, ResponseError> {
    Toolset::<()>::new().read(dialect, response)
}

/// The messages that answer the calls of a response.
fn answer<C>(
    tools: &Toolset<C>,
    context: &C,
    dialect: Dialect,
    response: &Value,
) -> Result<Vec<Value>, ResponseError> {
    let turn = tools.read(dialect, response)?;
    Ok(pollster::block_on(tools.answer_turn(
        context,
        &turn,
        &Call::new(),
    )))
}
