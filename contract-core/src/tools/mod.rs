//! Tools: what a model is told of them (`catalog`, `dialect`, `listing`), the toolset that calls
//! them, and what comes back (`content`, `outcome`).
//!
//! A `Toolset` finds the tool and decodes its arguments, which gives a `Prepared` call. `run.rs`
//! then takes that call through the `before` hooks, the tool's function, the check of the output
//! and the `after` hooks.

pub(crate) mod adapter;
#[cfg(feature = "import")]
pub(crate) mod adopted;
pub(crate) mod blank;
mod call;
pub(crate) mod catalog;
pub(crate) mod config;
pub(crate) mod content;
pub(crate) mod dialect;
pub(crate) mod finding;
mod from_fn;
pub(crate) mod handler;
pub(crate) mod hook;
pub(crate) mod listing;
mod narrow;
pub(crate) mod nested;
pub(crate) mod outcome;
pub(crate) mod prepared;
#[doc(hidden)]
mod return_type;
mod returned;
pub(crate) mod run;
pub(crate) mod runtime;
pub(crate) mod samples;
pub(crate) mod shown;
pub(crate) mod supervise;
pub(crate) mod toolset;
#[doc(hidden)]
pub(crate) mod typed;

pub use call::{AskError, Call, Host, Level, Question, Reported};
pub use handler::{BoxFuture, Tool};
pub use hook::Hook;
pub use prepared::{Prepared, Proposal};
pub use returned::Returned;
pub use toolset::Toolset;
