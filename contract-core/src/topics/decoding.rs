//! Types as contracts: decoding and validating JSON, and the issues and repairs that result.
//!
//! ```
//! use contract_core::{Code, Contract, Options};
//!
//! #[derive(Contract, Debug)]
//! struct Water {
//!     #[contract(range(max = 60))]
//!     minutes: u8,
//! }
//!
//! let invalid = Water::from_json(r#"{"minutes": "5"}"#).unwrap_err();
//! assert_eq!(invalid.issues()[0].code(), Code::WrongType);
//!
//! let decoded = Water::from_json_with(r#"{"minutes": "5"}"#, &Options::lenient())?;
//! assert_eq!((decoded.value.minutes, decoded.repairs.len()), (5, 1));
//! # Ok::<(), contract_core::Invalid>(())
//! ```
//!
//! A [`Contract`](trait@Contract) decodes an [`Input`] under some [`Options`]. The result is a
//! [`Decoded`] value with each [`Repair`] that was made, or an [`Invalid`] with every [`Issue`].

pub use contract_derive::Contract;

pub use crate::contract::{Contract, Describe};
#[doc(hidden)]
pub use crate::decode::JsonScanner;
pub use crate::decode::{Decoded, Decoder, Failed, Input, Options, Stream, Violation};
pub use crate::issue::{Code, Invalid, Issue, Path, PathSegment, Repair, RepairKind};
pub use crate::types::Base64;
#[cfg(feature = "schemars")]
pub use crate::types::foreign::Foreign;
