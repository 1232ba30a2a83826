//! `Option`, and the pointers that are invisible on the wire.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use crate::contract::{InputField, OutputField};
use crate::decode::{Audit, Decoder, Rejected};
use crate::shape::{Class, Context, Keys, NodeKind, Shape};
use crate::{Contract, Describe};

impl<T: OutputField> Describe for Option<T> {
    const CLASS: Class = Class {
        options: T::VALUE_CLASS.options + 1,
        ..T::VALUE_CLASS
    };
    const __ITEM: Class = T::ITEM_CLASS;
    const __INNER_ITEM: Class = T::INNER_ITEM_CLASS;
    const __CHECKERS: u8 = T::CHECKERS;
    const __KEYS: &'static Keys = T::KEYS;
    const __PRESENT: Option<fn(&mut Context) -> Shape> = Some(T::TYPE.shape);

    fn shape(context: &mut Context) -> Shape {
        (T::TYPE.shape)(context).nullable()
    }

    fn __none() -> Option<Self> {
        Some(None)
    }

    fn __encode(&self) -> Option<Value> {
        self.as_ref().map_or(Some(Value::Null), T::encode)
    }

    fn __audit(&self, audit: &mut Audit) {
        if let Some(value) = self {
            T::audit(value, audit, None);
        }
    }
}

impl<T: InputField + OutputField> Contract for Option<T> {
    #[inline]
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        if decoder.reader.at_null() {
            decoder.reader.skip().map(|()| None)
        } else {
            T::of_kind(decoder, shape).map(Some)
        }
    }

    #[inline]
    fn __decode_present(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        match shape.kind() {
            _ if <T as InputField>::VALUE_CLASS.is_optional() => {
                T::of_kind(decoder, shape).map(Some)
            }
            // A flattened field none of whose keys were sent.
            NodeKind::Void if shape.node.optional => Ok(None),
            _ => Self::decode(decoder, shape),
        }
    }
}

macro_rules! describe_as_target {
    ($([$($bound:tt)*] $pointer:ty;)*) => {$(
        impl<T: Describe + ?Sized $($bound)*> Describe for $pointer {
            const CLASS: Class = T::CLASS;
            const __ITEM: Class = T::__ITEM;
            const __INNER_ITEM: Class = T::__INNER_ITEM;
            const __CHECKERS: u8 = T::__CHECKERS;
            const __KEYS: &'static Keys = T::__KEYS;
            const __PRESENT: Option<fn(&mut Context) -> Shape> = T::__PRESENT;

            fn shape(context: &mut Context) -> Shape {
                T::shape(context)
            }

            fn __encode(&self) -> Option<Value> {
                T::__encode(self)
            }

            fn __audit(&self, audit: &mut Audit) {
                T::__audit(self, audit);
            }
        }
    )*};
}
describe_as_target!([] &T; [] &mut T; [] Box<T>; [] Rc<T>; [] Arc<T>; [+ ToOwned] Cow<'_, T>;);

macro_rules! decode_as_owned {
    ($([$($generics:tt)*] $pointer:ty, $owned:ty, $wrap:expr;)*) => {$(
        impl<$($generics)*> Contract for $pointer {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                <$owned>::decode(decoder, shape).map($wrap)
            }

            fn __decode_present(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                <$owned>::__decode_present(decoder, shape).map($wrap)
            }

            fn __decode_absent() -> Option<Self> {
                <$owned>::__decode_absent().map($wrap)
            }
        }
    )*};
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(
        decode_as_owned! {
            [T: Contract] $pointer<T>, T, $pointer::new;
            [T: Contract] $pointer<[T]>, Vec<T>, Into::into;
            [] $pointer<str>, String, Into::into;
            [] $pointer<Path>, PathBuf, Into::into;
        }
    )*};
}
pointers!(Box Rc Arc);
decode_as_owned!([T: Describe + ToOwned<Owned: Contract> + ?Sized] Cow<'_, T>, T::Owned, Cow::Owned;);
