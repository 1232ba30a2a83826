//! Where a [`Contract`] meets the decoder, which knows only shapes.

use serde_json::Value;

use super::Contract;
use crate::decode::{
    Cursor, Decoded, Decoder, Input, Options, Purpose, Rejected, Stream, run_typed, unexplained,
};
use crate::issue::Invalid;
use crate::shape::{NodeKind, Shape, Sort};

#[inline]
fn decode_into<T: Contract>(
    slot: &mut Option<T>,
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
) -> Result<Decoded<()>, Invalid> {
    run_typed(
        shape,
        input,
        options,
        purpose,
        &mut |this, shape| match T::decode(this, shape) {
            Ok(value) => {
                *slot = Some(value);
                Ok(())
            }
            Err(rejected) => Err(rejected),
        },
    )
}

pub(crate) fn decode_value<T: Contract>(input: Input<'_>) -> Result<T, Invalid> {
    let mut slot = None;
    let verdict = decode_into(
        &mut slot,
        T::input_shape(),
        input,
        &Options::EXACT,
        Purpose::Value,
    );
    match slot {
        Some(value) if verdict.is_ok() => Ok(value),
        _ => Err(refusal(verdict)),
    }
}

pub(crate) fn decode_with<T: Contract>(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
) -> Result<Decoded<T>, Invalid> {
    let mut slot = None;
    match (decode_into(&mut slot, shape, input, options, purpose), slot) {
        (Ok(decoded), Some(value)) => Ok(decoded.map(|()| value)),
        (verdict, _) => Err(refusal(verdict)),
    }
}

#[cold]
fn refusal(verdict: Result<Decoded<()>, Invalid>) -> Invalid {
    verdict.err().unwrap_or_else(|| Invalid::of(unexplained()))
}

impl Decoder<'_> {
    /// Holds the value here to `shape`, and reads it as a `T`.
    ///
    /// # Errors
    /// If the value breaks `shape`, or `T`'s own contract. The issues have been recorded.
    pub fn read<T: Contract>(&mut self, shape: &Shape) -> Result<T, Rejected> {
        let own = T::input_shape();
        let is_direct = match (T::CLASS.sort, shape.kind(), own.kind()) {
            (Sort::Text, NodeKind::String(_), NodeKind::String(own)) => {
                own.length == crate::shape::Length::ANY
                    && own.pattern.is_none()
                    && own.format.is_none()
            }
            _ => shape.id() == own.id(),
        };
        if is_direct {
            return self.typed(shape, T::decode);
        }
        let value = self.value(shape)?;
        self.read_other_input(Cursor::value(&value), |inner| inner.typed(own, T::decode))
    }

    /// Reads a map's key as its type.
    pub(crate) fn key<K: Contract>(&mut self, key: &str) -> Result<K, Rejected> {
        let text = Value::from(key);
        let at = if K::CLASS.is_number() {
            Cursor::text(key)
        } else {
            Cursor::value(&text)
        };
        self.in_key(at, |inner| inner.typed(K::input_shape(), K::decode))
    }
}

impl<T: Contract> Stream<T> {
    /// An empty stream for a derived type.
    pub fn new(options: &Options) -> Self {
        Self::over(T::input_shape().clone(), options, decode_with)
    }
}
