//! A server that was written with rmcp's macros. Only the last line knows of contract.

use contract_rmcp::{Server, adopt};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResult, ContentBlock};
use rmcp::{ErrorData, ServerHandler, schemars, tool, tool_handler, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Water {
    /// The bed's name.
    bed: String,
    /// rmcp publishes this range, and does not enforce it.
    #[schemars(range(min = 1, max = 60))]
    minutes: u32,
}

struct Garden;

#[tool_router]
impl Garden {
    #[tool(description = "Water a bed.")]
    async fn water(
        &self,
        Parameters(Water { bed, minutes }): Parameters<Water>,
    ) -> Result<CallToolResult, ErrorData> {
        if bed != "roses" {
            return Err(ErrorData::invalid_params("There is no such bed.", None));
        }
        let text = format!("Watering the {bed} for {minutes} minutes.");
        Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
    }
}

#[tool_handler(name = "garden", version = "1.0.0")]
impl ServerHandler for Garden {}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    // In place of `Garden.serve(stdio()).await?.waiting().await?`.
    Ok(Server::from_handler(Garden, adopt(Garden::tool_router())?)
        .serve_stdio()
        .await?)
}
