//! Progress and log messages.

use std::time::Duration;

use contract_core::{Call, CatalogError, Level, Toolset, tool};
use tokio::time::sleep;

const STEP: Duration = Duration::from_millis(50);

pub fn tools() -> Result<Toolset, CatalogError> {
    Toolset::new()
        .with(test_tool_with_progress_tool())?
        .with(test_tool_with_logging_tool())?
        .with(test_logging_tool_tool())
}

/// Report progress three times.
#[tool(read_only)]
async fn test_tool_with_progress(#[call] call: &Call) {
    for done in [0.0, 50.0, 100.0] {
        call.progress(done, Some(100.0), "working").await;
        sleep(STEP).await;
    }
}

/// Log three messages.
#[tool(read_only)]
async fn test_tool_with_logging(#[call] call: &Call) {
    for stage in [
        "execution started",
        "processing data",
        "execution completed",
    ] {
        call.log(Level::Info, format!("Tool {stage}")).await;
        sleep(STEP).await;
    }
}

/// Log one message, from a sync tool.
#[tool(read_only)]
fn test_logging_tool(#[call] call: &Call) {
    call.log(Level::Info, "Only a client that named a level reads this.");
}
