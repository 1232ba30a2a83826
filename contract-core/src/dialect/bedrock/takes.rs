//! The schemas and names that Bedrock takes, and a tool's entry in its listing.

use serde_json::json;

use crate::dialect::anthropic::takes as anthropic;
use crate::dialect::compact;
use crate::dialect::openai::takes::LOOSE;
use crate::dialect::takes::{Strict, Takes, is_word};
use crate::schema::Subset;

static STRICT: Subset = Subset {
    lacks: anthropic::LACKS.split_at(2).1,
    ..anthropic::STRICT
};

pub(super) static TAKES: Takes = Takes {
    subset: &LOOSE,
    // Bedrock states no budgets, but serves the models that have Anthropic's.
    strict: Some(Strict {
        subset: &STRICT,
        over_budget: anthropic::over_budget,
    }),
    takes_name: |name| is_word(name, "_-", 64),
    takes_key: |_| true,
    define: |tool| {
        let (input, strict) = (json!({"json": tool.input}), tool.is_strict.then_some(true));
        json!({"toolSpec": compact(json!({"name": tool.name, "description": tool.description(), "inputSchema": input, "strict": strict}))})
    },
};
