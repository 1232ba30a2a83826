//! What runs: tools, the set that calls them, and the stages of a call.
//!
//! `toolset` finds a tool and has its arguments decoded, which gives a `prepared` call. `run` then
//! takes that through each `hook`, the tool's `handler`, the check of its output and the hooks again.

mod call;
mod handler;
mod hook;
mod prepared;
mod returned;
mod run;
mod runtime;
mod shown;
mod stream;
mod toolset;
#[doc(hidden)]
pub(crate) mod typed;

pub use call::{AskError, Call, Host, Level, Question, Reported};
pub use handler::{Running, Tool};
pub use hook::Hook;
pub use prepared::{Prepared, Proposal};
pub use returned::Returned;
pub use stream::{CallStream, PendingCall};
pub use toolset::{Concurrency, Toolset};
