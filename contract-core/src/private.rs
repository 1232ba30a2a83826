//! What generated code calls. None of it is API.

use std::borrow::Cow;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

pub use std::convert::{From, Into, TryFrom};
pub use std::default::Default;
pub use std::option::Option::{self, None, Some};
pub use std::primitive::{bool, f64, i128, str, usize};
pub use std::result::Result::{self, Err, Ok};

#[cfg(feature = "schemars")]
pub use schemars;
pub use serde;
pub use serde_json::{self, Value};

pub use crate::cache::Cache;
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
use crate::{
    Bound, Class, Context, Contract, Decoder, Describe, Invalid, Options, Rejected, Shape,
};

/// The error for a required field that was not sent. The decoder has already reported the issue.
pub const REJECTED: Rejected = crate::decode::REJECTED;

pub fn describe<T: ?Sized>(context: &mut Context, item: &DerivedItem<'_>) -> Shape {
    crate::shape::derived::describe(context, typeid::of::<T>(), item)
}

/// Generated code asks a field's type for everything through one of these two traits. They have
/// no supertraits, so that every use of a type with no contract gives the very same error, which
/// rustc shows once.
macro_rules! field_trait {
    ($(#[$diagnostic:meta])* $name:ident for $bound:ident { $(fn $method:ident $parameters:tt -> $result:ty $body:block)* }) => {
        $(#[$diagnostic])*
        pub trait $name: Sized {
            const TYPE: FieldType;
            const VALUE_CLASS: Class;
            const ITEM_CLASS: Class;
            const INNER_ITEM_CLASS: Class;
            const KEYS: &'static Keys;
            fn encode(value: &Self) -> Option<Value>;
            /// Runs the `validate` functions inside an output value. `key` is `None` for a
            /// flattened or newtype field, which adds nothing to the path.
            fn audit(value: &Self, audit: &mut Audit, key: Option<&str>);
            fn skips_none(skips: fn(&Self) -> bool) -> bool;
            $(fn $method $parameters -> $result;)*
        }

        #[diagnostic::do_not_recommend]
        impl<T: $bound> $name for T {
            const TYPE: FieldType = FieldType { shape: T::shape, present: T::__PRESENT };
            const VALUE_CLASS: Class = T::CLASS;
            const ITEM_CLASS: Class = T::__ITEM;
            const INNER_ITEM_CLASS: Class = T::__INNER_ITEM;
            const KEYS: &'static Keys = T::__KEYS;

            fn encode(value: &Self) -> Option<Value> {
                value.__encode()
            }

            fn audit(value: &Self, audit: &mut Audit, key: Option<&str>) {
                let mark = audit.mark();
                value.__audit(audit);
                key.into_iter().for_each(|key| audit.under(mark, &key));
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
    note = "add `#[derive(Contract)]` to a type of yours; put one with serde and schemars impls in `Foreign<…>`"
)]
OutputField for Describe {});

field_trait!(
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a contract that can be read",
    label = "no contract reads this type",
    note = "add `#[derive(Contract)]` to a type of yours; put one with serde and schemars impls in `Foreign<…>`",
    note = "a type that borrows, or is only ever written, needs `#[contract(output)]` on its owner"
)]
InputField for Contract {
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

/// Decodes `value` as a `T`, and gives the complaints of its `validate` functions: each message
/// with the keys of its path.
pub fn reread<T: Contract>(value: &Value) -> Vec<(String, Vec<String>)> {
    let options = Options::EXACT.max_bytes(usize::MAX);
    custom_issues(T::from_value_with(value, &options).err())
}

fn custom_issues(invalid: Option<Invalid>) -> Vec<(String, Vec<String>)> {
    let issues = invalid.iter().flat_map(Invalid::issues);
    let issues = issues.filter(|issue| issue.code() == crate::Code::Custom);
    Vec::from_iter(issues.map(|issue| {
        let keys = issue
            .path()
            .segments()
            .iter()
            .map(|step| step.text())
            .collect();
        (issue.expected().to_owned(), keys)
    }))
}

/// An object from its fields. A field without a name is flattened.
pub fn encode_object(fields: &mut [(Option<&str>, Option<Value>)]) -> Option<Value> {
    let mut map = serde_json::Map::new();
    for (name, value) in fields {
        let unknown = || name.map(|_| crate::shape::derived::UNKNOWN.into());
        match (*name, value.take().or_else(unknown)?) {
            (Some(name), value) => drop(map.insert(name.to_owned(), value)),
            (None, Value::Object(entries)) => map.extend(entries),
            (None, Value::String(variant)) => drop(map.insert(variant, Value::Null)),
            (None, _) => {}
        }
    }
    Some(map.into())
}

pub fn encode_array(items: &mut [Option<Value>]) -> Option<Value> {
    items.iter_mut().map(Option::take).collect()
}

/// `content` is `None` for a unit variant.
pub fn encode_variant(
    tagging: Tagging<'_>,
    name: &str,
    content: Option<Option<Value>>,
) -> Option<Value> {
    let tag = |key| (Some(key), Some(Value::from(name)));
    match (tagging, content) {
        (Tagging::External, None) => Some(name.into()),
        (Tagging::External, Some(content)) => encode_object(&mut [(Some(name), content)]),
        (Tagging::Internal(key) | Tagging::Adjacent(key, _), None) => {
            encode_object(&mut [tag(key)])
        }
        (Tagging::Internal(key), Some(content)) => encode_object(&mut [tag(key), (None, content)]),
        (Tagging::Adjacent(key, inner), Some(content)) => {
            encode_object(&mut [tag(key), (Some(inner), content)])
        }
        (Tagging::Untagged, content) => content.unwrap_or(Some(Value::Null)),
    }
}

/// The body of the `Deserialize` impl that `#[contract(deserialize)]` emits.
pub fn deserialize<'de, T: Contract, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let value: Value = serde::Deserialize::deserialize(deserializer)?;
    T::from_value(&value).map_err(serde::de::Error::custom)
}

/// Lets `default = "text"` stand for a `String`, and `default = 5` for an `Option<u32>`.
#[diagnostic::on_unimplemented(
    message = "this default is not a `{Self}`",
    label = "the field's type is `{Self}`",
    note = "write an expression of that type"
)]
pub trait Literal<L> {
    fn of(literal: L) -> Self;
}

pub fn literal<T: Literal<L>, L>(literal: L) -> T {
    T::of(literal)
}

macro_rules! literals {
    ($($literal:ty => $($field:ty),*;)*) => {$($(
        impl Literal<$literal> for $field {
            fn of(literal: $literal) -> Self {
                literal.into()
            }
        }
    )*)*};
}

literals! {
    &'static str => String, PathBuf, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>, &str, Value;
    bool => bool, Value;
    char => char;
    i8 => i8; i16 => i16; i32 => i32; i64 => i64, Value; i128 => i128; isize => isize;
    u8 => u8; u16 => u16; u32 => u32; u64 => u64; u128 => u128; usize => usize;
    f32 => f32; i16 => f32; f64 => f64, Value; i32 => f64;
}

impl<L, T: Literal<L>> Literal<L> for Option<T> {
    fn of(literal: L) -> Self {
        Some(T::of(literal))
    }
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

/// A constant in another crate's `range` or `length`, which may be of any type. By autoref,
/// `(&Constant(&value)).bound()` finds [`NumberConstant`] for a number, and else [`OtherConstant`].
pub struct Constant<'a, T>(pub &'a T);

pub trait NumberConstant {
    fn bound(&self) -> Option<Bound>;

    fn length(&self) -> Option<usize> {
        self.bound().map(|bound| bound.0.to_f64() as usize)
    }
}

impl<T: Copy + Into<Bound>> NumberConstant for Constant<'_, T> {
    fn bound(&self) -> Option<Bound> {
        Some((*self.0).into())
    }
}

pub trait OtherConstant {
    fn bound(&self) -> Option<Bound> {
        None
    }

    fn length(&self) -> Option<usize> {
        None
    }
}

impl<T> OtherConstant for &Constant<'_, T> {}
