//! Compile errors that need garde, which contract-core's own tests do without.
//!
//! A `dive` to a hand-written `Validate` is checked through the owner's `Validate`:
//!
//! ```
//! # #[derive(contract_core::Contract)]
//! # struct Port(u16);
//! # impl garde::Validate for Port {
//! #     type Context = ();
//! #     fn validate_into(&self, _: &(), _: &mut dyn FnMut() -> garde::Path, _: &mut garde::Report) {}
//! # }
//! #[derive(contract_core::Contract, garde::Validate)]
//! struct Listen {
//!     #[garde(dive)]
//!     port: Port,
//! }
//! ```
//!
//! With a context nothing could call that, and the rule would be lost:
//!
//! ```compile_fail,E0080
//! # #[derive(contract_core::Contract)]
//! # struct Port(u16);
//! # impl garde::Validate for Port {
//! #     type Context = u8;
//! #     fn validate_into(&self, _: &u8, _: &mut dyn FnMut() -> garde::Path, _: &mut garde::Report) {}
//! # }
//! #[derive(contract_core::Contract, garde::Validate)]
//! #[garde(context(u8))]
//! struct Listen {
//!     #[garde(dive)]
//!     port: Port,
//! }
//! ```
