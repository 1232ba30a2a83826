//! Functions as tools: toolsets, hooks, approvals and the context of a call.

pub use contract_derive::{tool, tools};

pub use crate::tool::{
    AskError, Call, Concurrency, Hook, Host, Level, Prepared, Proposal, Question, Reported,
    Returned, Running, Tool, Toolset,
};
