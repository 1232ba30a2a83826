//! Code mode: a model reads TypeScript declarations of your tools, and writes one script that
//! calls them. The script is checked before it runs, and is contained in a child process.
//!
//! ```no_run
//! use contract_code::CodeMode;
//! use contract_core::prelude::*;
//! use serde_json::json;
//!
//! /// Add two numbers.
//! #[tool(read_only)]
//! fn add(a: i32, b: i32) -> i64 {
//!     i64::from(a) + i64::from(b)
//! }
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     contract_code::worker();
//!     let tools = CodeMode::new()?.apply(Toolset::new().with(add_tool())?)?;
//!
//!     let script = json!({"code": "return await tools.add({ a: 2, b: 3 })"});
//!     let outcome = pollster::block_on(tools.call(&(), "run_code", &script));
//!     assert_eq!(outcome.text(), r#"{"value":5,"logs":[]}"#);
//!     Ok(())
//! }
//! ```
//!
//! [`CodeMode::apply`] gives an ordinary [`Toolset`](contract_core::Toolset), for any provider or
//! an MCP server. The feature `program`, which is on by default, builds the `contract-code` program.

#![warn(clippy::pedantic)]
#![allow(clippy::needless_doctest_main, reason = "the worker starts in `main`")]

mod check;
mod host;
mod mode;
mod names;
mod protocol;
mod worker;

#[doc(hidden)]
pub use crate::check::__checked;
pub use crate::host::process::WorkerError;
pub use crate::mode::CodeMode;
pub use crate::worker::worker;
