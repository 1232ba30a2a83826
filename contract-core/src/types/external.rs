//! Types of other crates, each behind the feature of its name, as their serde impls write them.
#![cfg(any(
    feature = "chrono",
    feature = "jiff",
    feature = "url",
    feature = "uuid"
))]

use super::text::parsed_text;
use crate::Shape;

/// JSON Schema's `time` and `date-time` need an offset, so local times get a pattern instead.
#[cfg(any(feature = "chrono", feature = "jiff"))]
fn local_time(date: &str, example: &str) -> Shape {
    let time = r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,9})?";
    Shape::string()
        .with_rule(crate::shape::Rule::Pattern(&format!("^{date}{time}$")))
        .example(example)
}

#[cfg(any(feature = "chrono", feature = "jiff"))]
const DATE: &str = r"\d{4}-\d{2}-\d{2}T";

#[cfg(feature = "jiff")]
mod jiff_types {
    use jiff::{Timestamp, civil};

    use super::{DATE, Shape, local_time, parsed_text};

    parsed_text!(Timestamp, Shape::date_time());
    parsed_text!(civil::Date, Shape::date());
    parsed_text!(civil::Time, local_time("", "09:30:00"));
    parsed_text!(civil::DateTime, local_time(DATE, "2025-01-31T09:30:00"));
}

#[cfg(feature = "chrono")]
mod chrono_types {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};

    use super::{DATE, Shape, local_time, parsed_text};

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
    parsed_text!(NaiveTime, local_time("", "09:30:00"));
    parsed_text!(
        NaiveDateTime,
        local_time(DATE, "2025-01-31T09:30:00"),
        |text| text.parse().ok(),
        |at| format!("{at:?}")
    );
}

#[cfg(feature = "url")]
parsed_text!(url::Url, Shape::string().format("uri"));

#[cfg(feature = "uuid")]
parsed_text!(uuid::Uuid, Shape::string().format("uuid"));
