//! Reading a type through its own `Deserialize`.

use serde::de::DeserializeOwned;

use crate::contract::serde_fn::{SerdeFn, read_and_check, validate};
use crate::decode::Given;
use crate::shape::{Author, JsonTypes, OwnImpl};
use crate::{Context, Contract, Decoder, Rejected, Shape};

#[inline(always)]
pub(super) fn through_own_impl<T: Contract + DeserializeOwned>(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
) -> Option<Result<T, Rejected>> {
    if T::__cache().is_known_to_be_derived() {
        return None;
    }
    read_by_author(decoder, shape)
}

#[cold]
#[inline(never)]
fn read_by_author<T: Contract + DeserializeOwned>(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
) -> Option<Result<T, Rejected>> {
    (T::__cache().author(T::__OWN_IMPL) != Author::SerdeDerive)
        .then(|| read_with_impl(decoder, shape))
}

fn read_with_impl<T: Contract + DeserializeOwned>(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
) -> Result<T, Rejected> {
    let deserialize: SerdeFn<T> = |sent| T::deserialize(sent);
    read_and_check(decoder, shape, deserialize, T::__encode_fields)
}

/// For a `transparent` type, whose impl may or may not be derived.
pub(super) fn through_transparent_impl<T: Contract + DeserializeOwned>(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
) -> Option<Result<T, Rejected>> {
    // If it is derived, it would read what is inside without our defaults and our choice of
    // variants. So it is only asked for its verdict.
    if shape.types().has(JsonTypes::CONTAINER) {
        return ask_own_impl::<T>(decoder, shape).err().map(Err);
    }
    decoder.unless_too_wide(takes_text::<T>, |decoder| read_with_impl(decoder, shape))
}

/// Has `T`'s `Deserialize` judge the value here, which is left unread if it passes.
///
/// # Errors
/// If it refuses the value.
pub fn ask_own_impl<T: DeserializeOwned>(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
) -> Result<(), Rejected> {
    let verdict = decoder.unless_too_wide(takes_text::<T>, |decoder| {
        decoder.ask_serde(shape, &mut |sent| T::deserialize(sent).map(drop))
    });
    verdict.unwrap_or(Ok(()))
}

fn takes_text<T: DeserializeOwned>(text: &str) -> bool {
    serde_json::from_str::<T>(text).is_ok()
}

/// Holds what serde code made of a `wire` value to the rules that its own type has.
pub(super) fn check_as_own_type<T: Contract>(
    decoder: &mut Decoder<'_>,
    place: &Shape,
    value: T,
) -> Result<T, Rejected> {
    let mut own = T::input_shape().clone();
    if place.holds_secret() {
        own = own.secret();
    }
    decoder.check_result(&own, Given::Checked, &|| {
        value.__encode_fields().or_else(|| value.__encode())
    })?;
    validate(decoder, &|audit| value.__audit(audit))?;
    Ok(value)
}

/// A generic impl of `Contract` cannot call `Deserialize` only where the arguments have it. So the
/// macro probes the type with some stand-in arguments, and where a field names its real ones.
///
/// # Panics
/// If the impl would be bypassed.
pub fn refuse_own_impl(context: &Context, impls: &[Option<OwnImpl>]) {
    if !context.is_output() {
        refuse_bypassed(impls);
    }
}

/// # Panics
/// If one of these impls of generic inputs is not derived.
pub fn refuse_bypassed(impls: &[Option<OwnImpl>]) {
    for own in impls.iter().flatten() {
        let name = (own.type_name)().split('<').next().unwrap_or_default();
        assert!(
            own.author() != Author::Other,
            "`{name}` is generic and has a `Deserialize` of its own, which its contract would \
             bypass; write `#[contract(wire = Type)]` on it, with the type that is on the wire"
        );
    }
}
