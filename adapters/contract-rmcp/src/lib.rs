//! Serves a [`Toolset`](contract_core::Toolset) over the Model Context Protocol, with [`rmcp`].
//!
//! ```no_run
//! use contract_core::prelude::*;
//! use contract_rmcp::Server;
//!
//! /// Greet someone.
//! #[tool(read_only)]
//! fn greet(name: String) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! # #[cfg(not(feature = "stdio"))] fn main() {}
//! # #[cfg(feature = "stdio")]
//! #[tokio::main]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let tools = Toolset::new().with(greet_tool())?;
//!     Ok(Server::new("greeter", "1.0.0", tools, ()).serve_stdio().await?)
//! }
//! ```
//!
//! Invalid arguments, tool errors and panics come back as `isError` text, which the model reads.
//! An unknown tool is the protocol error -32602. An output that is not an object is listed and
//! sent as `{"result": …}` to clients before revision 2026-07-28.
//!
//! | To | Start at |
//! |---|---|
//! | report progress, log, ask, see a cancellation | [`Call`](contract_core::Call) |
//! | know who is calling | [`Caller`], [`Server::with_identity`] |
//! | show each caller other tools | [`Server::with_filter`] |
//! | change the tools while serving | [`LiveTools`] |
//! | keep the tools of a `#[tool_router]` | [`adopt`], [`Server::from_handler`] |
//! | use another server's tools | `Servers`, `mount` |
//! | add prompts and resources | [`Server::with_handler`] |
//!
//! The features `stdio` and `http` add the two transports, `adopt` takes over a server that was
//! written for rmcp, and `mount` adds rmcp's client. All four are on by default.

#![warn(clippy::pedantic)]
#![allow(clippy::must_use_candidate, reason = "it would mark every getter")]
#![allow(
    clippy::similar_names,
    reason = "it objects to pairs such as `patched` and `patches`"
)]

mod access;
#[cfg(feature = "adopt")]
mod adopt;
mod background;
#[cfg(any(feature = "stdio", feature = "http"))]
mod batch;
mod blocking;
mod call;
#[cfg(any(feature = "stdio", feature = "http"))]
mod cancelled;
mod dispatch;
mod exchange;
mod handler;
mod listing;
mod live;
#[cfg(feature = "mount")]
mod mount;
#[cfg(any(feature = "stdio", feature = "mount"))]
mod outline;
mod router;
mod server;
mod session;
mod size;
#[cfg(feature = "stdio")]
mod stdio;
#[cfg(feature = "http")]
mod streamable;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use rmcp;

pub use crate::access::Caller;
#[cfg(feature = "adopt")]
pub use crate::adopt::adopt;
pub use crate::exchange::from_rmcp;
pub use crate::live::LiveTools;
#[cfg(feature = "mount")]
pub use crate::mount::{MountClient, MountError, Servers, ToolChanges, mount};
pub use crate::router::add_to_router;
pub use crate::server::{Server, ToolsOnly};
#[cfg(feature = "stdio")]
pub use crate::stdio::stdio;
#[cfg(feature = "http")]
pub use crate::streamable::HttpEndpoint;

/// The protocol error for a fault of this crate or of the machine, never of the client.
fn internal(cause: impl std::fmt::Display) -> rmcp::ErrorData {
    rmcp::ErrorData::internal_error(cause.to_string(), None)
}

/// Locks a mutex even if it is poisoned: a panic in one call must not fail the next call.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
