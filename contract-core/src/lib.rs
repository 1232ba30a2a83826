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

#[cfg(all(doc, not(doctest)))] // The crate in `tests/` runs the manual's snippets.
#[path = "topics/manual.rs"]
pub mod manual;

// Each public name belongs to one topic, which has its page in rustdoc.
#[path = "topics/answers.rs"]
pub mod answers;
#[path = "topics/changes.rs"]
pub mod changes;
#[path = "topics/decoding.rs"]
pub mod decoding;
#[path = "topics/listings.rs"]
pub mod listings;
#[path = "topics/results.rs"]
pub mod results;
#[path = "topics/shapes.rs"]
pub mod shapes;
#[path = "topics/toolsets.rs"]
pub mod toolsets;
#[path = "topics/turns.rs"]
pub mod turns;

// Every name is also at the root.
#[doc(no_inline)]
pub use self::{
    answers::*, changes::*, decoding::*, listings::*, results::*, shapes::*, toolsets::*, turns::*,
};

/// The names that nearly every user needs.
pub mod prelude {
    pub use crate::{Contract, Describe, Dialect, Options, Outcome, Shape, Toolset, tool, tools};
}
