//! The tools, served by contract-rmcp.

use contract_core::tools;
use contract_rmcp::Server;

use super::work::{Hits, Number, Pair, Pause, Query};

pub struct Tools;

#[tools]
impl Tools {
    /// Add two numbers.
    #[tool]
    async fn add(&self, #[args] pair: Pair) -> Number {
        pair.sum(1)
    }

    /// Subtract a number from another.
    #[tool]
    fn subtract(&self, #[args] pair: Pair) -> Number {
        pair.sum(-1)
    }

    /// Search the notes.
    #[tool]
    fn search(&self, #[args] query: Query) -> Hits {
        query.search()
    }

    /// Wait a moment.
    #[tool]
    async fn wait(&self, #[args] pause: Pause) -> Number {
        pause.wait().await
    }
}

pub fn server() -> Server<Tools> {
    Server::new("bench", "1", Tools::toolset(), Tools)
}
