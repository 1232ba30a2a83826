//! Reading through serde code, with the rules of the result's type still holding.

use serde_json::Value;

use super::OutputField;
use crate::decode::{Audit, Decoder, REJECTED, Rejected};
use crate::shape::Shape;

/// A `deserialize_with` function, or a type's own `deserialize`.
pub type SerdeFn<T> = fn(&Value) -> Result<T, serde_json::Error>;

/// Gives the value here to `deserialize` as it was sent, and holds the result to `shape`.
pub(crate) fn read_and_check<T: OutputField>(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
    deserialize: SerdeFn<T>,
    encode: fn(&T) -> Option<Value>,
) -> Result<T, Rejected> {
    let mut slot = None;
    let given = decoder.convert_as_sent(shape, &mut |sent| {
        slot = Some(deserialize(sent)?);
        Ok(())
    })?;
    let Some(value) = slot else {
        return Err(REJECTED);
    };
    decoder.check_result(shape, given, &|| encode(&value))?;
    validate(decoder, &|audit| T::audit(&value, audit, None))?;
    Ok(value)
}

/// Reports what the `validate` functions that `visit` runs have against a value.
pub(crate) fn validate(
    decoder: &mut Decoder<'_>,
    visit: &dyn Fn(&mut Audit),
) -> Result<(), Rejected> {
    let mut audit = Audit::of_input();
    visit(&mut audit);
    audit
        .into_violation()
        .map_err(|found| decoder.reject(found))
}
