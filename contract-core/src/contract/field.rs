//! What generated code asks of a field's type.

use serde_json::Value;

use super::serde_fn::{SerdeFn, read_and_check};
use super::{Contract, Describe};
use crate::decode::{Audit, Decoder, REJECTED, Rejected};
use crate::shape::derived::FieldType;
use crate::shape::{Class, Keys, Shape};

/// Generated code asks a field's type for everything through one of these two traits. They have
/// no supertraits, so that every use of a type with no contract gives the very same error, which
/// rustc shows once.
///
/// Collections ask their items through them too. `value` reads by all that a shape says, and
/// `of_kind` by its kind alone, for a caller that has seen to the rest.
macro_rules! field_trait {
    ($(#[$diagnostic:meta])* $name:ident for $bound:ident { $(fn $method:ident $parameters:tt -> $result:ty $body:block)* } $($provided:item)*) => {
        $(#[$diagnostic])*
        pub trait $name: Sized {
            const TYPE: FieldType;
            const VALUE_CLASS: Class;
            const ITEM_CLASS: Class;
            const INNER_ITEM_CLASS: Class;
            const CHECKERS: u8 = 0;
            const KEYS: &'static Keys;
            fn encode(value: &Self) -> Option<Value>;
            /// Runs the `validate` functions inside an output value. `key` is `None` for a
            /// flattened or newtype field, which adds nothing to the path.
            fn audit(value: &Self, audit: &mut Audit, key: Option<&str>);
            fn skips_none(skips: fn(&Self) -> bool) -> bool;
            $(fn $method $parameters -> $result;)*
            $($provided)*
        }

        #[diagnostic::do_not_recommend]
        impl<T: $bound> $name for T {
            const TYPE: FieldType = FieldType { shape: T::shape, present: T::__PRESENT };
            const VALUE_CLASS: Class = T::CLASS;
            const ITEM_CLASS: Class = T::__ITEM;
            const INNER_ITEM_CLASS: Class = T::__INNER_ITEM;
            const CHECKERS: u8 = T::__CHECKERS;
            const KEYS: &'static Keys = T::__KEYS;

            fn encode(value: &Self) -> Option<Value> {
                value.__encode()
            }

            fn audit(value: &Self, audit: &mut Audit, key: Option<&str>) {
                let mark = audit.mark();
                value.__audit(audit);
                if let Some(key) = key {
                    audit.under(mark, &key);
                }
            }

            fn skips_none(skips: fn(&Self) -> bool) -> bool {
                T::__none().is_some_and(|none| skips(&none))
            }

            $(#[inline] fn $method $parameters -> $result $body)*
        }
    };
}

field_trait!(
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a contract",
    label = "no contract describes this type",
    note = "add `#[derive(Contract)]` to a type of yours; for one with serde impls, write `#[contract(wire = Type)]` on the field, with the type that is on the wire, such as `String`"
)]
OutputField for Describe {}
    /// Reads a field that has a `deserialize_with` function and no `wire` type.
    fn through_function(decoder: &mut Decoder<'_>, shape: &Shape, function: SerdeFn<Self>) -> Result<Self, Rejected> {
        read_and_check(decoder, shape, function, Self::encode)
    }

    /// `value` as JSON, if `function` reads the same value from that JSON. One that turns seconds
    /// into milliseconds does not.
    fn encode_if_stable(value: &Self, function: SerdeFn<Self>) -> Option<Value> {
        let encoded = Self::encode(value)?;
        let again = Self::encode(&function(&encoded).ok()?)?;
        (again == encoded).then_some(encoded)
    }
);

field_trait!(
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a contract that can be read",
    label = "no contract reads this type",
    note = "add `#[derive(Contract)]` to a type of yours; for one with serde impls, write `#[contract(wire = Type)]` on the field, with the type that is on the wire, such as `String`",
    note = "a type that borrows, or is only ever written, needs `#[contract(output)]` on its owner",
    note = "a tool's state, such as a database, is no argument: write `#[context] state: &State`"
)]
InputField for Contract {
    fn of_kind(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        Self::decode(decoder, shape)
    }

    fn value(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        decoder.typed(shape, Self::decode)
    }

    fn item(decoder: &mut Decoder<'_>, shape: &Shape, slot: &mut Option<Self>) -> Result<(), Rejected> {
        *slot = Some(decoder.typed(shape, Self::decode)?);
        Ok(())
    }

    fn property(decoder: &mut Decoder<'_>, shape: &Shape, slot: &mut Option<Self>) -> Result<(), Rejected> {
        *slot = Some(decoder.typed(shape, Self::__decode_present)?);
        Ok(())
    }

    fn sent_or_absent(slot: Option<Self>) -> Result<Self, Rejected> {
        slot.or_else(Self::__decode_absent).ok_or(REJECTED)
    }
});
