use contract_core::prelude::*;
use std::sync::Arc;

struct Db;

#[derive(Contract)]
struct Row {}

/// Forgets `#[context]`.
#[tool]
fn count(_db: Arc<Db>) {}

/// Forgets `Serialize`.
#[tool]
fn first() -> Row {
    Row {}
}

/// Forgets it inside a `Result`.
#[tool]
async fn last() -> Result<Row, String> {
    Ok(Row {})
}

/// Forgets `#[args]`.
#[tool]
fn insert(_params: Row) {}

/// Means it.
#[tool]
fn nest(#[serde(rename = "params")] _params: Row) {}

/// Has no struct.
#[tool]
fn run(_args: Vec<String>) {}

/// Contradicts itself.
#[tool(read_only, destructive)]
fn wipe() {}

/// Speaks rmcp's language.
#[tool(annotations(title = "Look", read_only_hint = true, open_world_hint = false))]
fn look() {}

fn main() {}
