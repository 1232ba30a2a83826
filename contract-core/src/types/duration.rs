//! `Duration` and `SystemTime`, as serde writes them: `{"secs": 2, "nanos": 500000000}`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::decode::{Decoder, Rejected};
use crate::shape::{Context, Shape};
use crate::{Contract, Describe};

/// The keys of the seconds and of the nanoseconds.
const OF_DURATION: [&str; 2] = ["secs", "nanos"];
const OF_TIME: [&str; 2] = ["secs_since_epoch", "nanos_since_epoch"];

fn shape_with([secs_key, nanos_key]: [&str; 2], context: &mut Context) -> Shape {
    let nanos = Shape::integer().minimum(0).maximum(999_999_999);
    let nanos = if context.is_output() {
        nanos
    } else {
        nanos.default(0)
    };
    Shape::object([(secs_key, u64::shape(context)), (nanos_key, nanos)]).strict()
}

fn encode_with([secs_key, nanos_key]: [&str; 2], duration: Duration) -> Value {
    json!({secs_key: duration.as_secs(), nanos_key: duration.subsec_nanos()})
}

impl Describe for Duration {
    fn shape(context: &mut Context) -> Shape {
        shape_with(OF_DURATION, context)
    }

    fn __encode(&self) -> Option<Value> {
        Some(encode_with(OF_DURATION, *self))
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

impl Describe for SystemTime {
    fn shape(context: &mut Context) -> Shape {
        shape_with(OF_TIME, context)
    }

    fn __encode(&self) -> Option<Value> {
        Some(encode_with(OF_TIME, self.duration_since(UNIX_EPOCH).ok()?))
    }
}

impl Contract for SystemTime {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        let time = UNIX_EPOCH.checked_add(Duration::decode(decoder, shape)?);
        time.ok_or_else(|| decoder.reject("send an earlier time"))
    }
}
