//! Rules about text that `contract-core` applies at run time and `contract-derive` at compile
//! time. They live here so that the two cannot disagree. Nothing in this crate is a stable API.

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
    clippy::missing_errors_doc,
    reason = "only our own crates call these functions"
)]

pub mod decimal;
pub mod format;
#[cfg(feature = "pattern")]
mod pattern;
pub mod spelling;
pub mod uri;

pub use format::Format;
#[cfg(feature = "pattern")]
pub use pattern::*;
