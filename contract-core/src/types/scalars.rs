#![allow(
    clippy::cast_lossless,
    reason = "one macro serves all integers, and only some have a `From`"
)]

use std::marker::PhantomData;
use std::num::NonZero;

use serde_json::{Number, Value};

use crate::decode::{Decoder, Precision, REJECTED, Rejected};
use crate::issue::Code;
use crate::shape::{Assertion, Class, Context, NodeKind, Shape, Sort};
use crate::{Contract, Describe};

impl Describe for bool {
    const CLASS: Class = Class::of(Sort::Boolean);

    fn shape(_: &mut Context) -> Shape {
        Shape::boolean()
    }

    fn __audit(&self, _: &mut crate::decode::Audit) {}

    fn __encode(&self) -> Option<Value> {
        Some((*self).into())
    }
}

impl Contract for bool {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        decoder.boolean(shape)
    }
}

/// The ends of a 64-bit range tell a model nothing, and JavaScript would round them.
fn integer_shape(min: i128, max: u128) -> Shape {
    match u32::try_from(max) {
        Ok(max) => Shape::integer().minimum(min).maximum(max),
        Err(_) if min >= 0 => Shape::integer().minimum(min),
        Err(_) => Shape::integer(),
    }
}

fn non_zero_shape(min: i128, max: u128) -> Shape {
    let shape = integer_shape(min, max);
    if min > 0 {
        shape
    } else {
        shape.edit(|node| node.also.push(Assertion::Not(Shape::enumeration([0]))))
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Describe for $integer {
            const CLASS: Class = Class::of(Sort::Integer { min: Self::MIN as i128, max: Self::MAX as u128 });

            fn shape(_: &mut Context) -> Shape {
                integer_shape(Self::MIN as i128, Self::MAX as u128)
            }

            fn __audit(&self, _: &mut $crate::decode::Audit) {}

            fn __encode(&self) -> Option<Value> {
                // No JSON number here holds 128 bits, and a person must still see the digits.
                Some(serde_json::to_value(self).unwrap_or_else(|_| self.to_string().into()))
            }
        }

        impl Contract for $integer {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                decoder.integer(shape, Self::MIN as i128, Self::MAX as u128).map(|bits| bits as Self)
            }
        }

        impl Describe for NonZero<$integer> {
            const CLASS: Class = Class::of(Sort::Integer { min: Self::MIN.get() as i128, max: Self::MAX.get() as u128 });

            fn shape(_: &mut Context) -> Shape {
                non_zero_shape(Self::MIN.get() as i128, Self::MAX.get() as u128)
            }

            fn __audit(&self, _: &mut $crate::decode::Audit) {}

            fn __encode(&self) -> Option<Value> {
                self.get().__encode()
            }
        }

        impl Contract for NonZero<$integer> {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                let start = decoder.mark();
                Self::new(<$integer>::decode(decoder, shape)?).ok_or_else(|| decoder.refuse(Code::NoMatch, shape, start))
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

macro_rules! floats {
    ($($float:ty, $precision:expr;)*) => {$(
        impl Describe for $float {
            const CLASS: Class = Class::of(Sort::Float { max: $precision.largest() });

            fn shape(_: &mut Context) -> Shape {
                Shape::number()
            }

            fn __audit(&self, _: &mut $crate::decode::Audit) {}

            fn __encode(&self) -> Option<Value> {
                Number::from_f64(crate::Bound::from(*self).0.to_f64()).map(Value::Number)
            }
        }

        impl Contract for $float {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                decoder.float(shape, $precision).map(|value| value as Self)
            }
        }
    )*};
}
floats!(f32, Precision::Single; f64, Precision::Double;);

macro_rules! units {
    ($([$($generics:tt)*] $unit:ty = $value:expr;)*) => {$(
        impl<$($generics)*> Describe for $unit {
            const CLASS: Class = Class::UNIT;

            fn shape(_: &mut Context) -> Shape {
                Shape::void()
            }

            fn __audit(&self, _: &mut $crate::decode::Audit) {}

            fn __encode(&self) -> Option<Value> {
                Some(Value::Null)
            }
        }

        impl<$($generics)*> Contract for $unit {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                decoder.discard(shape).map(|()| $value)
            }
        }
    )*};
}
units!([] () = (); [T: ?Sized] PhantomData<T> = PhantomData;);

macro_rules! json_values {
    ($($value:ty, $sort:expr, $shape:expr, $read:ident, $pattern:pat => $inner:ident;)*) => {$(
        impl Describe for $value {
            const CLASS: Class = Class::of($sort);

            fn shape(_: &mut Context) -> Shape {
                $shape
            }

            fn __audit(&self, _: &mut $crate::decode::Audit) {}

            fn __encode(&self) -> Option<Value> {
                Some(self.clone().into())
            }
        }

        impl Contract for $value {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                #[allow(unreachable_patterns)]
                match decoder.$read(shape)? {
                    $pattern => Ok($inner),
                    _ => Err(REJECTED),
                }
            }
        }
    )*};
}
json_values! {
    Value, Sort::Any, NodeKind::Any.into(), value, value => value;
    Number, Sort::Float { max: f64::MAX }, Shape::number(), unrounded_number, Value::Number(number) => number;
    serde_json::Map<String, Value>, Sort::Map, Shape::map(Shape::unknown()), value, Value::Object(map) => map;
}
