//! The literal of a `#[contract(default = …)]`, as a value of the field's type.

use std::borrow::Cow;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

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
