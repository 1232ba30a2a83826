//! What generated code calls. None of it is API.

mod decode;
mod encode;
mod literal;
mod other_crates;

pub use std::convert::{From, Into, TryFrom};
pub use std::default::Default;
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, f64, i128, str, usize};
pub use std::result::Result::{self, Err, Ok};

#[cfg(feature = "schemars")]
pub use schemars;
pub use serde;
pub use serde_json::{self, Value};

pub use self::decode::{deserialize, reread};
pub use self::encode::{encode_array, encode_object, encode_variant};
pub use self::literal::{Literal, literal};
pub use self::other_crates::{Constant, NumberConstant, OtherConstant};
pub use crate::cache::Cache;
pub use crate::contract::{InputField, OutputField};
pub use crate::decode::Audit;
pub use crate::shape::derived::{
    DerivedBody, DerivedData, DerivedField, DerivedItem, DerivedVariant, FieldOptions, FieldType,
    Tagging,
};
pub use crate::shape::{Doc, Keys, Rereading, Rule, unwrap_doc};
#[cfg(feature = "tools")]
pub use crate::tools::typed::*;
#[cfg(feature = "schemars")]
pub use crate::types::foreign::json_schema;
use crate::{Context, Rejected, Shape};

/// The error for a required field that was not sent. The decoder has already reported the issue.
pub const REJECTED: Rejected = crate::decode::REJECTED;

pub fn describe<T: ?Sized>(context: &mut Context, item: &DerivedItem<'_>) -> Shape {
    crate::shape::derived::describe(context, typeid::of::<T>(), item)
}

/// Expands to its input only if the `schemars` feature is on, which the macro crate cannot see.
#[cfg(feature = "schemars")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_schemars {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(not(feature = "schemars"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_schemars {
    ($($item:tt)*) => {
        ::core::compile_error!(
            "`#[contract(json_schema)]` needs contract-core's `schemars` feature"
        );
    };
}
