//! What a tool returns, and how a call ends.
//!
//! ```
//! use contract_core::prelude::*;
//! use contract_core::{Content, Failure, Reply};
//! use serde_json::json;
//!
//! /// Book a seat.
//! #[tool]
//! fn book(seat: u8) -> Result<Reply<String>, Failure> {
//!     if seat == 1 {
//!         return Err(Failure::new("That seat is taken.").with_data(json!({"free": [2]})));
//!     }
//!     let ticket = Content::link("file:///ticket.pdf", "Ticket", Some("application/pdf"));
//!     Ok(Reply::new("Booked.".to_owned()).with(ticket))
//! }
//!
//! let tools = Toolset::new().with(book_tool())?;
//! let book = |arguments: &str| pollster::block_on(tools.call(&(), "book", arguments));
//! assert_eq!(book(r#"{"seat": 2}"#).text(), "Booked.\n[Link to Ticket: file:///ticket.pdf]");
//! assert_eq!(book(r#"{"seat": 1}"#).text(), "That seat is taken.\n{\"free\":[2]}");
//! # Ok::<(), contract_core::CatalogError>(())
//! ```
//!
//! A tool returns a value, [`Content`] such as an image, a [`Reply`] that has both, or an error,
//! which may be a [`Failure`] with data. Its caller gets an [`Outcome`], which for a success holds
//! the checked [`Output`].

pub use crate::catalog::{Audience, Content, Failure, Outcome, Output, Reply};
