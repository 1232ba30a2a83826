use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::decode::{Decoder, Rejected};
use crate::shape::{Class, Context, Shape, Sort};
use crate::{Contract, Describe, Invalid};

macro_rules! plain_text {
    ($($text:ty { $($more:item)* })*) => {$(
        impl Describe for $text {
            const CLASS: Class = Class::of(Sort::Text);

            fn shape(_: &mut Context) -> Shape {
                Shape::string()
            }

            fn __audit(&self, _: &mut $crate::decode::Audit) {}

            fn __encode(&self) -> Option<Value> {
                serde_json::to_value(self).ok()
            }

            $($more)*
        }
    )*};
}
plain_text! {
    str {}
    Path {}
    PathBuf {}
    String {
        /// A `String` has no constraints, so this skips serialising and checking it.
        fn to_checked_value(&self) -> Result<Value, Invalid> {
            Ok(Value::String(self.clone()))
        }
    }
}

impl Contract for String {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        decoder.owned_string(shape)
    }

    fn __decode_key(_: &mut Decoder<'_>, key: &str) -> Result<Self, Rejected> {
        Ok(key.to_owned())
    }
}

impl Contract for PathBuf {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        String::decode(decoder, shape).map(Into::into)
    }
}

/// A type that is a string on the wire: its shape, how it is parsed and how it is written.
macro_rules! parsed_text {
    ($text:ty, $shape:expr) => {
        parsed_text!($text, $shape, |text| text.parse().ok(), ToString::to_string);
    };
    ($text:ty, |$context:ident| $shape:expr, $parse:expr, $write:expr) => {
        impl $crate::Describe for $text {
            const CLASS: $crate::Class = $crate::Class::of($crate::shape::Sort::Text);

            fn shape($context: &mut $crate::Context) -> Shape {
                $shape
            }

            fn __audit(&self, _: &mut $crate::decode::Audit) {}

            fn __encode(&self) -> Option<serde_json::Value> {
                let write: fn(&Self) -> String = $write;
                Some(write(self).into())
            }
        }

        impl $crate::Contract for $text {
            fn decode(
                decoder: &mut $crate::Decoder<'_>,
                shape: &Shape,
            ) -> Result<Self, $crate::Rejected> {
                decoder.parsed(shape, $parse)
            }
        }
    };
    ($text:ty, $shape:expr, $parse:expr, $write:expr) => {
        parsed_text!($text, |_context| $shape, $parse, $write);
    };
}
#[allow(unused_imports, reason = "only optional features use it")]
pub(super) use parsed_text;

parsed_text!(char, Shape::string().min_length(1).max_length(1));
parsed_text!(Ipv4Addr, Shape::string().format("ipv4"));
parsed_text!(Ipv6Addr, Shape::string().format("ipv6"));

impl Describe for IpAddr {
    fn shape(context: &mut Context) -> Shape {
        Shape::union([Ipv4Addr::shape(context), Ipv6Addr::shape(context)])
    }

    fn __audit(&self, _: &mut crate::decode::Audit) {}

    fn __encode(&self) -> Option<Value> {
        Some(self.to_string().into())
    }
}

impl Contract for IpAddr {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        let address = decoder.value(shape)?;
        decoder.converted(shape, address.as_str().unwrap_or_default().parse())
    }
}
