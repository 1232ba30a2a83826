//! Types, shapes and decoding. A module for each feature.

mod advice;
mod bridges;
mod builder;
mod built_in_patterns;
mod cases;
mod checkers;
mod decoding;
mod defaults;
mod dependencies;
mod enums;
mod flatten;
mod foreign_attributes;
mod limits;
mod messages;
mod near_keys;
mod own_serde;
mod secrets;
mod serde_functions;
mod serde_keys;
mod stream;
mod structs;
mod tokens;
mod tool_keys;
mod type_cases;
mod types;
mod validate;
mod wrappers;

/// Declares types with every derive that the harness needs.
macro_rules! contracts {
    ($($item:item)*) => {$(
        #[derive(contract_core::Contract, serde::Serialize, serde::Deserialize, Clone, Debug, PartialEq)]
        $item
    )*};
}
pub(crate) use contracts;

/// A test for each type, which holds it to the invariant and compares it with serde.
macro_rules! invariant {
    ($($name:ident: $type:ty,)*) => {
        $crate::invariant!(check; $($name: $type,)*);
    };
    ($check:ident; $($name:ident: $type:ty,)*) => {$(
        #[test]
        fn $name() {
            contract_tests::harness::$check::<$type>();
        }
    )*};
}
pub(crate) use invariant;
