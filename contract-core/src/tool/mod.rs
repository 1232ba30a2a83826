//! What runs: tools, the toolset that calls them, and the stages of a call.
//!
//! A `Toolset` finds the tool and decodes its arguments, which gives a `Prepared` call. `run.rs`
//! then takes that call through the `before` hooks, the tool's function, the check of the output
//! and the `after` hooks.

mod call;
mod config;
mod from_fn;
mod handler;
mod hook;
mod pending;
mod prepared;
mod request;
mod returned;
mod run;
mod runtime;
mod shown;
mod stream;
mod supervise;
mod toolset;
#[doc(hidden)]
pub(crate) mod typed;

pub use call::{AskError, Call, Host, Level, Question, Reported};
pub use handler::{Running, Tool};
pub use hook::Hook;
pub use pending::{NotWaiting, Pending, Waiting};
pub use prepared::{Prepared, Proposal};
pub use request::{Request, RequestBuilder, RequestError};
pub use returned::Returned;
pub use stream::{CallStream, PendingCall};
pub use toolset::{Concurrency, Toolset};
