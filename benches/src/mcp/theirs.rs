//! The tools, on rmcp's own macros.

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::{ServerHandler, tool, tool_handler, tool_router};
use tokio::task::spawn_blocking;

use super::work::{Hits, Number, Pair, Pause, Query};

pub struct Tools {
    /// Kept, as by default the macros build a router for each request.
    router: ToolRouter<Self>,
}

#[tool_router(vis = "pub")]
impl Tools {
    pub fn new() -> Self {
        Self {
            router: Self::tool_router(),
        }
    }

    /// Add two numbers.
    #[tool]
    async fn add(&self, Parameters(pair): Parameters<Pair>) -> Json<Number> {
        Json(pair.sum(1))
    }

    /// Subtract a number from another.
    #[tool]
    fn subtract(&self, Parameters(pair): Parameters<Pair>) -> Json<Number> {
        Json(pair.sum(-1))
    }

    /// Search the notes.
    #[tool]
    fn search(&self, Parameters(query): Parameters<Query>) -> Json<Hits> {
        Json(query.search())
    }

    /// Wait a moment.
    #[tool]
    async fn wait(&self, Parameters(pause): Parameters<Pause>) -> Json<Number> {
        Json(pause.wait().await)
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Tools {}

/// The sync tools, each call on a thread of its own as with us, so that none holds up the runtime.
pub struct OnThreads {
    router: ToolRouter<Self>,
}

#[tool_router]
impl OnThreads {
    pub fn new() -> Self {
        Self {
            router: Self::tool_router(),
        }
    }

    /// Subtract a number from another.
    #[tool]
    async fn subtract(&self, Parameters(pair): Parameters<Pair>) -> Json<Number> {
        Json(spawn_blocking(|| pair.sum(-1)).await.unwrap())
    }

    /// Search the notes.
    #[tool]
    async fn search(&self, Parameters(query): Parameters<Query>) -> Json<Hits> {
        Json(spawn_blocking(|| query.search()).await.unwrap())
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for OnThreads {}
