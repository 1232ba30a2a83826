//! The types and the work that both servers share.

use contract_core::Contract;
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};

#[derive(Contract, Deserialize, JsonSchema)]
pub struct Pair {
    pub a: i32,
    pub b: i32,
}

#[derive(Contract, Serialize, JsonSchema)]
pub struct Number {
    pub value: i64,
}

#[derive(Contract, Deserialize, JsonSchema)]
pub struct Pause {
    ms: u8,
}

#[derive(Contract, Deserialize, JsonSchema)]
pub struct Query {
    /// What to look for.
    query: String,
    /// How many to give.
    limit: u8,
    tags: Vec<String>,
}

#[derive(Contract, Serialize, JsonSchema)]
pub struct Hits {
    hits: Vec<Hit>,
}

#[derive(Contract, Serialize, JsonSchema)]
struct Hit {
    rank: u8,
    title: String,
    tags: Vec<String>,
}

impl Pair {
    pub fn sum(self, sign: i64) -> Number {
        let value = i64::from(self.a) + sign * i64::from(self.b);
        Number { value }
    }
}

impl Pause {
    pub async fn wait(self) -> Number {
        tokio::time::sleep(std::time::Duration::from_millis(self.ms.into())).await;
        Number {
            value: self.ms.into(),
        }
    }
}

impl Query {
    pub fn search(self) -> Hits {
        let hit = |rank| Hit {
            rank,
            title: format!("{}, part {rank}", self.query),
            tags: self.tags.clone(),
        };
        Hits {
            hits: (0..self.limit).map(hit).collect(),
        }
    }
}
