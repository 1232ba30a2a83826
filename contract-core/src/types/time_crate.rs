//! The types of the `time` crate. They are read in RFC 3339's forms, which a model knows.
//!
//! What their `Serialize` writes depends on that crate's features: a text of its own, or a list of
//! numbers. An output may be either.

use time::format_description::well_known::Rfc3339;
use time::{Date, OffsetDateTime, PrimitiveDateTime, Time};

use super::local_time::{local_date_time, local_time};
use super::text::parsed_text;
use crate::{Context, Shape};

fn shape_for(context: &Context, input: Shape) -> Shape {
    if context.is_output() {
        Shape::union([Shape::string(), Shape::array(Shape::integer())])
    } else {
        input
    }
}

fn parse(text: &str) -> Option<OffsetDateTime> {
    OffsetDateTime::parse(text, &Rfc3339).ok()
}

fn time_text(time: Time) -> String {
    let (hour, minute, second, nanos) = time.as_hms_nano();
    let text = format!("{hour:02}:{minute:02}:{second:02}.{nanos:09}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

fn date_time_text(at: OffsetDateTime) -> String {
    let (hours, minutes, _) = at.offset().as_hms();
    let sign = if at.offset().is_negative() { '-' } else { '+' };
    let (date, time) = (at.date(), time_text(at.time()));
    format!("{date}T{time}{sign}{:02}:{:02}", hours.abs(), minutes.abs())
}

parsed_text!(
    OffsetDateTime,
    |context| shape_for(context, Shape::date_time()),
    parse,
    |at| date_time_text(*at)
);
parsed_text!(
    Date,
    |context| shape_for(context, Shape::date()),
    |text| parse(&format!("{text}T00:00:00Z")).map(OffsetDateTime::date),
    ToString::to_string
);
parsed_text!(
    Time,
    |context| shape_for(context, local_time()),
    |text| parse(&format!("2000-01-01T{text}Z")).map(OffsetDateTime::time),
    |time| time_text(*time)
);
parsed_text!(
    PrimitiveDateTime,
    |context| shape_for(context, local_date_time()),
    |text| parse(&format!("{text}Z")).map(|at| PrimitiveDateTime::new(at.date(), at.time())),
    |at| format!("{}T{}", at.date(), time_text(at.time()))
);
