//! Text or a `Value`, read once into a typed value, with every issue gathered on the way.
//!
//! A decoder is handed the [`Shape`](crate::Shape) of the place that it reads, and all rules come from there.
//! Derived types and the interpreter of runtime shapes call the same functions, so what is
//! published is what is enforced, and both give the same issues.
//!
//! `decoder.rs` has the [`Decoder`] and lists its parts, none of which knows it. The other files add
//! methods to it: one file for each kind of shape, and one for each kind of repair or advice.
//! `root.rs` starts and ends a decode. No two files import each other, directly or not.

mod advice;
mod array;
mod assertion;
mod audit;
mod branch;
mod branch_cache;
mod budget;
mod check;
mod decoder;
mod dynamic;
mod edit;
mod envelope;
mod format_advice;
mod log;
mod map_builder;
mod number;
mod object;
mod options;
mod policy;
mod reader;
mod rejected;
mod repair;
mod report;
mod rewrite;
mod root;
mod run_on;
mod scalar;
mod scanner;
mod scope;
mod score;
mod secrets;
mod stop_token;
mod strays;
mod stream;
mod through_serde;
mod typed;
mod unique;
mod validate;
mod wrap;

pub use audit::Audit;
use branch_cache::BranchCache;
use budget::Budget;
pub use check::undeclared_keys;
pub use decoder::Decoder;
pub(crate) use decoder::Visit;
pub(crate) use number::Precision;
pub(crate) use object::EntryFilter;
pub(crate) use options::Lookalikes;
use options::Tolerance;
pub use options::{Decoded, Options};
pub(crate) use policy::Purpose;
use policy::{IssueMode, Policy, ResultUse, Secrecy, Subject};
pub(crate) use reader::Cursor;
use reader::{OpensContainers, Reader};
pub use rejected::Rejected;
pub(crate) use rejected::{REJECTED, ReadResult};
pub use root::Input;
pub(crate) use root::{measure, run, unexplained};
pub use scanner::JsonScanner;
use scope::{Scope, ScopeStep};
use secrets::SecretsRead;
pub use stream::Stream;
pub(crate) use through_serde::Given;
pub(crate) use typed::run_typed;
pub use validate::Violation;
