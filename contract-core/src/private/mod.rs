//! What generated code calls. None of it is API.

mod decode;
mod encode;
mod has;
mod literal;
mod other_crates;
mod serde_code;
mod validate;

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
pub use self::has::{AskOwn, Has, Lacks, probed_impl};
pub use self::literal::{Literal, literal};
pub use self::other_crates::{is_alphanumeric, is_ip_address, is_set, pattern_of, violation_of};
pub use self::serde_code::{ask_own_impl, refuse_bypassed, refuse_own_impl};
pub use self::validate::{ValidateFn, Verdict, is_valid_default};
pub use crate::cache::Cache;
pub use crate::contract::{InputField, OutputField};
pub use crate::decode::Audit;
#[cfg(feature = "import")]
pub use crate::import::schemars::{extended, schema_with};
pub use crate::shape::derived::{
    DerivedBody, DerivedData, DerivedField, DerivedItem, DerivedVariant, FieldOptions, FieldType,
    Tagging, Writer,
};
pub use crate::shape::{
    Doc, FieldDefault, ForeignRule, Keys, OwnImpl, Relation, Rereading, Rule, SerdeLayout, Written,
    unwrap_doc,
};
#[cfg(feature = "tools")]
pub use crate::tools::typed::*;
#[cfg(feature = "schemars")]
pub use crate::types::foreign::json_schema;
use crate::{Context, Describe, Rejected, Shape};

/// The error for a required field that was not sent. The decoder has already reported the issue.
pub const REJECTED: Rejected = crate::decode::REJECTED;

pub fn describe<T: Describe + ?Sized>(context: &mut Context, item: &DerivedItem<'_>) -> Shape {
    crate::shape::derived::describe(context, typeid::of::<T>(), T::__OWN_IMPL, item)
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

/// The same for an expression that needs the `import` feature.
#[cfg(feature = "import")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_import {
    ($expression:expr) => {
        $expression
    };
}

#[cfg(not(feature = "import"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_import {
    ($expression:expr) => {
        ::core::compile_error!(
            "schemars' `schema_with` and `extend` need contract-core's `import` feature"
        )
    };
}
