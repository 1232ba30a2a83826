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
    let deserialize: SerdeFn<T> = |sent| T::deserialize(sent);
    match T::__cache().author(T::__OWN_IMPL) {
        Author::SerdeDerive => None,
        // If it is derived, it would read what is inside without our defaults and our choice of
        // variants. So it is only asked for its verdict.
        Author::Unknown if shape.types().has(JsonTypes::CONTAINER) => {
            let verdict = decoder.ask_serde(shape, &mut |sent| deserialize(sent).map(drop));
            verdict.err().map(Err)
        }
        Author::Unknown | Author::Other => Some(read_and_check(
            decoder,
            shape,
            deserialize,
            T::__encode_fields,
        )),
    }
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
/// macro probes the type with some stand-in arguments.
///
/// # Panics
/// If the impl would be bypassed.
pub fn refuse_own_impl(context: &Context, stand_ins: &[Option<OwnImpl>]) {
    for own in stand_ins.iter().flatten() {
        let name = (own.type_name)().split('<').next().unwrap_or_default();
        assert!(
            context.is_output() || own.author() != Author::Other,
            "`{name}` is generic and has a `Deserialize` of its own, which its contract would \
             bypass; write `#[contract(wire = Type)]` on it, with the type that is on the wire"
        );
    }
}
