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
//! The [guide](manual::guide) goes from a first struct to a tested tool, and the
//! [attribute reference](manual::attributes) lists every key of the macros.
//!
//! | To | Start at |
//! |---|---|
//! | decode arguments, check outputs | [`Contract`](trait@Contract), [`Describe`], [`Options`], [`Invalid`] |
//! | guard a tool that you did not compile | [`Shape`], [`Catalog`] |
//! | turn functions into tools and call them | [`tool`](macro@tool), [`tools`], [`Toolset`], [`Outcome`] |
//! | approve, deny or log calls | [`Prepared`], [`Hook`] |
//! | report progress, ask the person, cancel | [`Call`], [`Host`] |
//! | return more than JSON | [`Content`], [`Reply`], [`Failure`] |
//! | run an agent | [`Conversation`] |
//! | talk to a provider | [`Dialect`], [`Listing`], [`Turn`], [`ToolCall`] |
//! | get a typed answer | [`ResponseFormat`] |
//! | show arguments as they arrive | [`Stream`], [`CallStream`] |
//! | catch a breaking change | [`Diff`], [`Toolset::assert_compatible`] |
//!
//! # Features
//!
//! The first six are on by default. Without any, you have the derive, shapes, decoding and schemas.
//!
//! | Feature | Adds |
//! |---|---|
//! | `regex` | `pattern`, with the engines that match it |
//! | `import` | shapes from JSON Schema, and with `tools`, catalogs from listings; needs `regex` |
//! | `tools` | `#[tool]`, toolsets, hooks, listings and MCP results |
//! | `agent` | requests, turns, streams, approvals, typed answers and conversations; needs `tools` |
//! | `inspect` | diffs, lint and TypeScript; needs `tools` and `import` |
//! | `preserve_order` | properties in declaration order |
//! | `chrono`, `indexmap`, `jiff`, `time`, `url`, `uuid` | contracts for those crates' types |
//! | `schemars` | `Foreign` and `#[contract(json_schema)]`; needs `import` |
//! | `scripts` | what the crate contract-code needs, which turns it on |
//! | `tracing` | a span for each tool call |

#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(clippy::pedantic)]
#![allow(clippy::must_use_candidate, reason = "it would mark every getter")]
#![allow(
    clippy::format_push_string,
    reason = "`write!` to a string has a result that must be dropped"
)]
#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "the code on numbers casts on purpose, within ranges that it has checked"
)]
#![allow(
    clippy::inline_always,
    reason = "the decoder's hot path was measured with it"
)]
#![allow(
    clippy::needless_pass_by_value,
    reason = "builders and tables of functions share one signature"
)]
#![allow(
    clippy::struct_excessive_bools,
    reason = "options and keywords are independent flags"
)]
#![allow(
    clippy::similar_names,
    reason = "it objects to pairs such as `reader` and `header`"
)]
// A folder's private helpers serve the folders above it. The full build finds those that serve none.
#![cfg_attr(not(feature = "scripts"), allow(dead_code, unused_imports))]

mod cache;
mod contract;
mod decode;
mod export;
mod issue;
mod shape;
mod types;

#[cfg(feature = "agent")]
mod agent;
#[cfg(feature = "import")]
mod import;
#[cfg(feature = "inspect")]
mod inspect;
#[cfg(feature = "tools")]
mod tools;

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;

#[doc(hidden)]
#[path = "adapter.rs"]
pub mod __adapter;

#[cfg(all(doc, not(doctest)))] // The crate in `tests/` runs the manual's snippets.
pub mod manual;

pub use contract_derive::Contract;

pub use crate::contract::{Contract, Describe};
pub use crate::decode::{Decoded, Decoder, Input, Options, Rejected, Stream, Violation};
pub use crate::issue::{Code, Invalid, Issue, Path, PathSegment, Repair, RepairKind};
pub use crate::shape::{Bound, Class, Context, Shape, ShapeError, Side};
pub use crate::types::Base64;
#[cfg(feature = "schemars")]
pub use crate::types::foreign::Foreign;

#[cfg(feature = "tools")]
pub use contract_derive::{tool, tools};

#[cfg(feature = "tools")]
pub use crate::tools::{
    AskError, BoxFuture, Call, Hook, Host, Level, Prepared, Proposal, Question, Reported, Returned,
    Tool, Toolset,
    catalog::{Catalog, CatalogError, Definition, Hints},
    content::{Audience, Content, ContentKind, Reply},
    dialect::{Dialect, McpRevision, UnknownDialect},
    finding::{Finding, Severity},
    listing::{Listed, Listing, ListingOptions, Loss},
    outcome::{Failure, Outcome, Output},
};

/// The `http` crate, whose types [`Request::http`] and [`BodyDecoder`] use.
#[cfg(feature = "agent")]
pub use ::http;

#[cfg(feature = "agent")]
pub use crate::agent::{
    answer::{AnswerError, AnswerStream, ResponseFormat},
    conversation::{Conversation, ConversationError, Exchange, Step},
    http::{BodyDecoder, HttpError},
    pending::{ApprovalError, Pending, Waiting, WaitsFor},
    provider::{Ending, TokenUsage, ToolCall},
    request::{Request, RequestBuilder, RequestError},
    stream::{CallStream, Preview},
    toolset::Concurrency,
    turn::{ResponseError, Turn},
};

#[cfg(feature = "inspect")]
pub use crate::inspect::diff::{Change, Diff, Impact};

/// The names that nearly every user needs.
pub mod prelude {
    pub use crate::{Contract, Describe, Options, Shape};
    #[cfg(feature = "tools")]
    pub use crate::{Dialect, Outcome, Toolset, tool, tools};
}
