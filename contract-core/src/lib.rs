//! One annotated Rust type is a language-model tool's whole contract: the JSON Schema that the
//! model reads, the validator that guards the function, the typed arguments and the checked output.
//!
//! ```
//! use contract_core::prelude::*;
//!
//! #[derive(Contract, Debug)]
//! #[contract(strict)]
//! struct Search {
//!     /// What to look for.
//!     #[contract(length(min = 1))]
//!     query: String,
//!     #[contract(default = 10, range(min = 1, max = 50))]
//!     limit: u8,
//! }
//!
//! assert_eq!(Search::input_schema()["properties"]["limit"]["maximum"], 50);
//! assert_eq!(Search::from_json(r#"{"query": "tea"}"#)?.limit, 10);
//!
//! let invalid = Search::from_json(r#"{"query": "tea", "limit": 99}"#).unwrap_err();
//! assert_eq!(
//!     invalid.issues()[0].to_string(),
//!     "/limit: expected an integer from 1 to 50, found 99. Send a smaller number."
//! );
//! # Ok::<(), contract_core::Invalid>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | decode arguments, check outputs | [`Contract`](trait@Contract), [`Describe`], [`Options`], [`Invalid`] |
//! | guard a tool that you did not compile | [`Shape`], [`Catalog`] |
//! | turn functions into tools and call them | [`tool`](macro@tool), [`tools`], [`Toolset`], [`Outcome`] |
//! | approve, deny or log calls | [`Prepared`], [`Hook`] |
//! | report progress, ask the person, cancel | [`Call`], [`Host`] |
//! | return more than JSON | [`Content`], [`Reply`], [`Failure`] |
//! | talk to a provider | [`Dialect`], [`Listing`], [`Turn`], [`ToolCall`] |
//! | get a typed answer | [`ResponseFormat`] |
//! | show arguments as they arrive | [`Stream`], [`CallStream`] |
//! | catch a breaking change | [`Diff`], [`Toolset::assert_compatible`] |
//!
//! # Features
//!
//! `preserve_order` (default) keeps properties in declaration order. `chrono`, `indexmap`, `jiff`,
//! `url` and `uuid` add contracts for those crates' types. `schemars` adds `Foreign` and
//! `#[contract(json_schema)]`. `tracing` gives each tool call a span.

mod answer;
mod cache;
mod catalog;
mod contract;
mod decode;
mod issue;
mod listing;
mod provider;
mod schema;
mod shape;
mod tool;
mod turn;
mod types;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use contract_derive::{Contract, tool, tools};

pub use crate::answer::{AnswerError, AnswerStream, ResponseFormat};
pub use crate::catalog::{
    Catalog, CatalogError, Content, Definition, Failure, Finding, Hints, Outcome, Output, Reply,
    Severity,
};
pub use crate::contract::{Contract, Describe};
pub use crate::decode::{Decoded, Decoder, Failed, Input, Options, Stream, Violation};
pub use crate::issue::{Code, Invalid, Issue, Path, Repair, RepairKind};
pub use crate::listing::{Listed, Listing, Loss};
pub use crate::provider::{Dialect, McpRevision, UnknownDialect};
pub use crate::schema::{Change, Diff, Impact, Side};
pub use crate::shape::{Bound, Class, Context, Shape, ShapeError};
pub use crate::tool::{
    AskError, Call, CallStream, Concurrency, Hook, Host, Level, PendingCall, Prepared, Proposal,
    Question, Reported, Returned, Running, Tool, Toolset,
};
pub use crate::turn::{Ending, ResponseError, ToolCall, Turn};
pub use crate::types::Base64;
#[cfg(feature = "schemars")]
pub use crate::types::foreign::Foreign;

/// The names that nearly every user needs.
pub mod prelude {
    pub use crate::{Contract, Describe, Dialect, Options, Outcome, Shape, Toolset, tool, tools};
}
