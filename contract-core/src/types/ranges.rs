//! The ranges, as serde writes them: `{"start": 1, "end": 3}`. As in Rust, one may be empty.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo};

use serde_json::{Value, json};

use crate::decode::{Audit, Decoder, REJECTED, Rejected};
use crate::shape::{Class, Context, Placement, Shape};
use crate::{Contract, Describe};

/// Each entry has the type, its keys with how to get their values, its description, and how to
/// make it.
macro_rules! ranges {
    ($($range:ident |$this:ident| [$($index:tt $key:ident = $value:expr),+] $description:literal => $make:expr;)*) => {$(
        impl<T: Describe> Describe for $range<T> {
            const CLASS: Class = Class::RECORD;

            fn shape(context: &mut Context) -> Shape {
                let end = context.placed(Placement::Apart, T::shape);
                Shape::object([$((stringify!($key), end.clone())),+]).strict().describe($description)
            }

            fn __encode(&self) -> Option<Value> {
                let $this = self;
                Some(json!({$(stringify!($key): $value.__encode()?),+}))
            }

            fn __audit(&self, audit: &mut Audit) {
                let $this = self;
                $(
                    let mark = audit.mark();
                    $value.__audit(audit);
                    audit.under(mark, &stringify!($key));
                )+
            }
        }

        impl<T: Contract> Contract for $range<T> {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                let mut ends = [None, None];
                decoder.fields(shape, &mut |decoder, index, shape, _| {
                    decoder.typed(shape, T::decode).map(|end| ends[index] = Some(end))
                })?;
                $(let $key = ends[$index].take().ok_or(REJECTED)?;)+
                Ok($make)
            }
        }
    )*};
}

ranges! {
    Range |it| [0 start = it.start, 1 end = it.end] "From `start` up to but not including `end`." => start..end;
    RangeInclusive |it| [0 start = it.start(), 1 end = it.end()] "From `start` to `end`, both included." => start..=end;
    RangeFrom |it| [0 start = it.start] "From `start` on." => start..;
    RangeTo |it| [0 end = it.end] "Up to but not including `end`." => ..end;
}
