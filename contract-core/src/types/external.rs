//! Types of other crates, each behind the feature of its name, as their serde impls write them.
#![cfg(any(
    feature = "chrono",
    feature = "jiff",
    feature = "url",
    feature = "uuid"
))]

use super::text::parsed_text;
use crate::Shape;

#[cfg(feature = "jiff")]
mod jiff_types {
    use jiff::{Timestamp, civil};

    use super::{Shape, parsed_text};
    use crate::types::local_time::{local_date_time, local_time};

    parsed_text!(Timestamp, Shape::date_time());
    parsed_text!(civil::Date, Shape::date());
    parsed_text!(civil::Time, local_time());
    parsed_text!(civil::DateTime, local_date_time());
}

#[cfg(feature = "chrono")]
mod chrono_types {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

    use super::{Shape, parsed_text};
    use crate::types::local_time::{local_date_time, local_time};

    // chrono's `Debug` is its ISO 8601 form; `Display` has spaces.
    parsed_text!(
        DateTime<Utc>,
        Shape::date_time(),
        |text| text.parse().ok(),
        |at| format!("{at:?}")
    );
    parsed_text!(
        DateTime<FixedOffset>,
        Shape::date_time(),
        |text| text.parse().ok(),
        |at| format!("{at:?}")
    );
    parsed_text!(NaiveDate, Shape::date());
    parsed_text!(NaiveTime, local_time());
    parsed_text!(
        NaiveDateTime,
        local_date_time(),
        |text| text.parse().ok(),
        |at| format!("{at:?}")
    );
}

#[cfg(feature = "url")]
parsed_text!(
    url::Url,
    |context| url_shape(context),
    |text| text.parse().ok(),
    ToString::to_string
);

/// A `Url` may have what RFC 3986 does not allow, as in `?page[size]=10`. The format is good
/// guidance for an input, but a client would refuse such an output.
#[cfg(feature = "url")]
fn url_shape(context: &crate::Context) -> Shape {
    if context.is_output() {
        return Shape::string();
    }
    Shape::string().format("uri").edit(|node| {
        if let crate::shape::NodeKind::String(rules) = &mut node.kind
            && let Some(format) = &mut rules.known_format
        {
            format.check = |text| url::Url::parse(text).is_ok();
        }
    })
}

#[cfg(feature = "uuid")]
parsed_text!(uuid::Uuid, Shape::string().format("uuid"));
