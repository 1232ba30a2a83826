//! `Duration`, as serde writes it: `{"secs": 2, "nanos": 500000000}`.

use std::time::Duration;

use serde_json::{Value, json};

use crate::decode::{Decoder, Rejected};
use crate::shape::{Context, Shape};
use crate::{Contract, Describe};

impl Describe for Duration {
    fn shape(context: &mut Context) -> Shape {
        let nanos = Shape::integer().minimum(0).maximum(999_999_999);
        let nanos = if context.is_output() {
            nanos
        } else {
            nanos.default(0)
        };
        Shape::object([("secs", u64::shape(context)), ("nanos", nanos)]).strict()
    }

    fn __encode(&self) -> Option<Value> {
        Some(json!({"secs": self.as_secs(), "nanos": self.subsec_nanos()}))
    }
}

impl Contract for Duration {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        let mut parts = [0; 2];
        decoder.fields(shape, &mut |decoder, index, shape, _| {
            decoder
                .typed(shape, u64::decode)
                .map(|part| parts[index] = part)
        })?;
        Ok(Self::from_secs(parts[0]).saturating_add(Self::from_nanos(parts[1])))
    }
}
