//! Traits that generated code uses if a type has them, and does without if not.
//!
//! `<Has<T>>::NAME` is the inherent constant where `T` meets its bounds, and else the one of
//! [`Lacks`]. The compiler chooses, so a type pays nothing for a trait that it lacks.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::{Deserialize, DeserializeOwned};
use serde_json::Value;

use super::serde_code::{check_as_own_type, through_own_impl, through_transparent_impl};
use crate::contract::OutputField;
use crate::decode::Audit;
use crate::shape::derived::FieldType;
use crate::shape::{OwnImpl, SerdeLayout};
use crate::{Contract, Decoder, Rejected, Shape};

/// Reads a value through its type's own `Deserialize`; `None` if the derived decoder is to go on.
type ReadOwn<T> = fn(&mut Decoder<'_>, &Shape) -> Option<Result<T, Rejected>>;
/// Has a `Deserialize` judge a value, which is left unread.
pub type AskOwn = fn(&mut Decoder<'_>, &Shape) -> Result<(), Rejected>;
/// Judges a value that serde code has made. The shape is that of its place.
type CheckOwn<T> = fn(&mut Decoder<'_>, &Shape, T) -> Result<T, Rejected>;

pub struct Has<T>(PhantomData<T>);

pub trait Lacks<T> {
    const OWN_IMPL: Option<&'static OwnImpl> = None;
    const READ_OWN: Option<ReadOwn<T>> = None;
    const READ_TRANSPARENT: Option<ReadOwn<T>> = None;
    const ASK_OWN: Option<AskOwn> = None;
    const GENERIC_IMPL: Option<OwnImpl> = None;
    const CHECK: CheckOwn<T> = |_, _, value| Ok(value);
    const TYPE_WRITTEN: Option<FieldType> = None;
    const AUDIT: fn(&T, &mut Audit, Option<&str>) = |_, _, _| ();
    const SERIALIZE: fn(&T) -> Option<Value> = |_| None;
}

impl<T> Lacks<T> for Has<T> {}

impl<T: Contract + DeserializeOwned> Has<T> {
    pub const OWN_IMPL: Option<&'static OwnImpl> = Some(&OwnImpl {
        read_fields: |sent| T::deserialize(sent).ok()?.__encode_fields(),
        ..probed_impl::<T>()
    });
    pub const READ_OWN: Option<ReadOwn<T>> = Some(through_own_impl::<T>);
    pub const READ_TRANSPARENT: Option<ReadOwn<T>> = Some(through_transparent_impl::<T>);
    /// The impl, if this is an instance of a generic type that derives its contract.
    pub const GENERIC_IMPL: Option<OwnImpl> = match T::__GENERIC_LAYOUT {
        Some(layout) => Some(OwnImpl {
            layout,
            ..probed_impl::<T>()
        }),
        None => None,
    };
}

impl<T: Contract> Has<T> {
    pub const CHECK: CheckOwn<T> = check_as_own_type::<T>;
}

impl<T: OutputField> Has<T> {
    pub const TYPE_WRITTEN: Option<FieldType> = Some(T::TYPE);
    pub const AUDIT: fn(&T, &mut Audit, Option<&str>) = T::audit;
}

impl<T: Serialize> Has<T> {
    pub const SERIALIZE: fn(&T) -> Option<Value> = |value| serde_json::to_value(value).ok();
}

/// An impl that can be probed, and reads nothing.
#[must_use]
pub const fn probed_impl<T: Deserialize<'static>>() -> OwnImpl {
    OwnImpl {
        type_name: std::any::type_name::<T>,
        probe: |prober| T::deserialize(prober).map(drop),
        read_fields: |_| None,
        layout: SerdeLayout::Plain,
    }
}
