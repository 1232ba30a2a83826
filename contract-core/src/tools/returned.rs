//! What a tool's function may return, and the outcome that each becomes.

use std::any::Any;
use std::fmt::Display;
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde_json::Value;

use super::Call;
use crate::tools::content::{Content, Extras, Reply};
use crate::tools::outcome::withheld::without_values;
use crate::tools::outcome::{Failure, Outcome, Output};
use crate::{Describe, Invalid, Shape, Violation};

/// What a tool may return.
///
/// | Type | Gives |
/// |---|---|
/// | a contract that is `Serialize` | its value, checked; `String` is plain text, and `()` nothing |
/// | [`Reply<T>`] | the value of a `T`, with content or `_meta` beside it |
/// | [`Content`], `Vec<Content>` | content alone |
/// | [`Outcome`] | that outcome, from a tool that lists no output schema |
/// | `Result<T, E>` of these, where `E: Display` | [`Outcome::Failed`] if the error is a [`Failure`], [`Outcome::InvalidArguments`] if it is a [`Violation`], and [`Outcome::ToolError`] for any other |
///
/// ```
/// use contract_core::tool;
///
/// /// Read a number.
/// #[tool]
/// fn parse(text: String) -> Result<u8, std::num::ParseIntError> { text.parse() }
/// ```
#[doc(alias = "IntoCallToolResult")]
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "this is not a contract",
    note = "add `#[derive(Contract, serde::Serialize)]` to the type; in a `Result`, the error must be `Display`"
)]
pub trait Returned {
    #[doc(hidden)]
    fn __shape() -> Option<&'static Shape>;
    #[doc(hidden)]
    fn __outcome(returned: Self) -> Outcome;
}

/// The output of a tool that returns content. It is not the shape of `()`, since a script gets the
/// content's text.
pub(super) static CONTENT_ALONE: LazyLock<Shape> = LazyLock::new(Shape::void);

fn success(output: Output) -> Outcome {
    Outcome::Success {
        output,
        repairs: Vec::new(),
    }
}

/// The outcome for an output that breaks its contract. It keeps the value, since only the toolset
/// knows whether such an output is withheld or passed on.
#[cold]
fn unchecked(
    shape: &Shape,
    json: serde_json::Result<String>,
    mut extras: Extras,
    invalid: Invalid,
) -> Outcome {
    match json.and_then(|json| serde_json::from_str(&json)) {
        Ok(value) => {
            extras.broken_contract = Some(invalid);
            success(Output::new(value, extras))
        }
        Err(_) => Outcome::InvalidOutput(without_values(shape, &Value::Null, invalid)),
    }
}

#[diagnostic::do_not_recommend]
impl<T: Describe + Serialize> Returned for T {
    fn __shape() -> Option<&'static Shape> {
        Some(T::output_shape())
    }

    fn __outcome(returned: Self) -> Outcome {
        match returned.to_checked_value() {
            Ok(value) => success(Output::plain(value)),
            Err(invalid) => unchecked(
                T::output_shape(),
                serde_json::to_string(&returned),
                Extras::default(),
                invalid,
            ),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Describe + Serialize> Returned for Reply<T> {
    fn __shape() -> Option<&'static Shape> {
        Some(T::output_shape())
    }

    fn __outcome(Reply { value, extras }: Self) -> Outcome {
        match value.to_checked_value() {
            Ok(value) => success(Output::new(value, extras)),
            Err(invalid) => unchecked(
                T::output_shape(),
                serde_json::to_string(&value),
                extras,
                invalid,
            ),
        }
    }
}

#[diagnostic::do_not_recommend]
impl Returned for Vec<Content> {
    fn __shape() -> Option<&'static Shape> {
        Some(&CONTENT_ALONE)
    }

    fn __outcome(content: Self) -> Outcome {
        success(Output::new(
            Value::Null,
            Extras {
                content,
                ..Extras::default()
            },
        ))
    }
}

#[diagnostic::do_not_recommend]
impl Returned for Content {
    fn __shape() -> Option<&'static Shape> {
        Vec::<Self>::__shape()
    }

    fn __outcome(content: Self) -> Outcome {
        Returned::__outcome(vec![content])
    }
}

#[diagnostic::do_not_recommend]
impl Returned for Outcome {
    fn __shape() -> Option<&'static Shape> {
        None
    }

    fn __outcome(outcome: Self) -> Outcome {
        outcome
    }
}

#[diagnostic::do_not_recommend]
impl<T: Returned, E: Display> Returned for Result<T, E> {
    fn __shape() -> Option<&'static Shape> {
        T::__shape()
    }

    fn __outcome(returned: Self) -> Outcome {
        returned.map_or_else(|error| tool_error(&error), T::__outcome)
    }
}

/// Uses `{:#}`, with which errors such as anyhow's print their causes.
fn tool_error(error: &impl Display) -> Outcome {
    Outcome::ToolError(format!("{error:#}"))
}

/// A [`Violation`] refuses the arguments, and a [`Failure`] keeps its data and its content. Any
/// other error is its text.
pub(super) fn error_outcome<E: Display + Any>(error: &E) -> Outcome {
    special_outcome(error).unwrap_or_else(|| tool_error(error))
}

fn special_outcome(error: &dyn Any) -> Option<Outcome> {
    if let Some(violation) = error.downcast_ref::<Violation>() {
        return Some(Outcome::InvalidArguments(violation.to_invalid()));
    }
    let failure = error.downcast_ref::<Failure>()?;
    let details = failure.details.as_ref();
    Some(match details.and_then(|it| it.invalid_arguments.clone()) {
        Some(invalid) => Outcome::InvalidArguments(invalid),
        None => Outcome::Failed(failure.clone()),
    })
}

/// The outcome of an error, which is also stored for `Call::error`.
pub(super) fn stored_error<E: Display + Any + Send + Sync>(error: E, call: &Call) -> Outcome {
    let outcome = error_outcome(&error);
    call.store_error(Some(Arc::new(error)));
    outcome
}
