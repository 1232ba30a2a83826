//! Types as contracts: decoding and validating JSON, and the issues and repairs that result.

pub use contract_derive::Contract;

pub use crate::contract::{Contract, Describe};
#[doc(hidden)]
pub use crate::decode::JsonScanner;
pub use crate::decode::{Decoded, Decoder, Failed, Input, Options, Stream, Violation};
pub use crate::issue::{Code, Invalid, Issue, Path, PathSegment, Repair, RepairKind};
pub use crate::types::Base64;
#[cfg(feature = "schemars")]
pub use crate::types::foreign::Foreign;
