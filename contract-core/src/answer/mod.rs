//! A model's final answer, held to a contract.

mod error;
mod stream;

use std::fmt;

use serde_json::{Value, json};

pub use self::error::AnswerError;
pub use self::stream::AnswerStream;
use crate::Contract;
use crate::catalog::portable_name;
use crate::contract::decode_with;
use crate::decode::{Decoded, Options, Purpose, Stream};
use crate::issue::{Code, Invalid, Issue};
use crate::listing::Loss;
use crate::listing::{AnswerSchema, answer_schema};
use crate::provider::{AnswerFields, Dialect, Ending};
use crate::shape::{NodeKind, Shape};
use crate::turn::Turn;

/// The key that an answer stands under if it is not an object, which providers want at the root.
const WRAPPER: &str = "value";

/// Asks a provider for an answer of type `T`, and reads it.
///
/// The answer goes through the same decoder as a tool's arguments, so what the provider cannot
/// express is still enforced. MCP has no such request: its fields are empty, and no answer reads.
///
/// ```
/// use contract_core::{Contract, Dialect, ResponseFormat};
/// use serde_json::json;
///
/// #[derive(Contract, Debug)]
/// struct Invoice {
///     #[contract(range(min = 1))]
///     total: u32,
/// }
///
/// let format = ResponseFormat::<Invoice>::new(Dialect::Anthropic);
/// assert_eq!(format.fields()["output_config"]["format"]["type"], "json_schema");
///
/// let says = |text: &str| json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
/// assert_eq!(format.read(&says(r#"{"total": 12}"#))?.value.total, 12);
///
/// // Anthropic's schemas have no bounds. Append these two messages, and ask again.
/// let error = format.read(&says(r#"{"total": 0}"#)).unwrap_err();
/// assert_eq!(error.retry().len(), 2);
/// # Ok::<(), contract_core::AnswerError>(())
/// ```
pub struct ResponseFormat<T = Value> {
    dialect: Dialect,
    shape: Shape,
    is_wrapped: bool,
    written: AnswerSchema,
    fields: Value,
    options: Options,
    decode: fn(&Shape, &str, &Options) -> Result<Decoded<T>, Invalid>,
    stream: fn(&Shape, &Options) -> Stream<T>,
}

impl<T: Contract> ResponseFormat<T> {
    /// For a type, in strict mode if it fits.
    pub fn new(dialect: Dialect) -> Self {
        Self::over(
            dialect,
            T::input_shape(),
            |shape, text, options| decode_with(shape, text.into(), options, Purpose::Account),
            |_, options| Stream::new(options),
        )
    }
}

impl ResponseFormat {
    /// For a shape that is known only at run time, in strict mode if it fits.
    pub fn from_shape(dialect: Dialect, shape: &Shape) -> Self {
        Self::over(
            dialect,
            shape,
            |shape, text, options| shape.decode_with(text, options),
            Shape::stream,
        )
    }
}

impl<T> ResponseFormat<T> {
    fn over(
        dialect: Dialect,
        shape: &Shape,
        decode: fn(&Shape, &str, &Options) -> Result<Decoded<T>, Invalid>,
        stream: fn(&Shape, &Options) -> Stream<T>,
    ) -> Self {
        let root = shape.resolved();
        let is_wrapped = !matches!(root.kind(), NodeKind::Object(_)) || shape.admits_null();
        let name = portable_name(
            root.notes()
                .name
                .as_deref()
                .filter(|name| !name.is_empty())
                .unwrap_or("answer"),
        );
        let written = match is_wrapped {
            true => answer_schema(
                dialect,
                &name,
                &wrapper(shape.clone().edit(|node| node.optional = false)),
            ),
            false => answer_schema(dialect, &name, shape),
        };
        let answers = dialect.provider().answers;
        let fields = answers.map_or_else(
            || json!({}),
            |answers| {
                (answers.fields)(
                    &name,
                    &AnswerFields {
                        schema: &written.schema,
                        is_strict: written.is_strict,
                    },
                )
            },
        );
        Self {
            dialect,
            shape: shape.clone(),
            is_wrapped,
            written,
            fields,
            options: Options::default(),
            decode,
            stream,
        }
    }

    /// Sets how the answer is decoded, such as [`Options::lenient`].
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The object to merge into the request's body. Its one key may hold other settings of yours,
    /// as Gemini's `generationConfig` does, so merge that level too.
    pub fn fields(&self) -> &Value {
        &self.fields
    }

    /// The schema in those fields. llama.cpp and Ollama do not show it to the model, so put it in
    /// the prompt if its descriptions matter.
    pub fn schema(&self) -> &Value {
        &self.written.schema
    }

    pub(crate) fn exported(&self) -> &AnswerSchema {
        &self.written
    }

    /// What the schema could not express, and why strict mode is off if it is.
    pub fn losses(&self) -> &[Loss] {
        &self.written.losses
    }

    /// Reads the answer from a response.
    ///
    /// # Errors
    /// If the model refused, was cut off, called tools, or wrote something invalid.
    pub fn read(&self, response: &Value) -> Result<Decoded<T>, AnswerError> {
        self.read_turn(&self.dialect.read(response).map_err(AnswerError::Response)?)
    }

    /// [`read`](Self::read), for a turn that you have read or streamed to look for calls.
    ///
    /// # Errors
    /// As `read`.
    pub fn read_turn(&self, turn: &Turn) -> Result<Decoded<T>, AnswerError> {
        match turn.ending() {
            Ending::Refused | Ending::Blocked => {
                return Err(AnswerError::Refused(
                    turn.reason().unwrap_or_default().to_owned(),
                ));
            }
            _ if !turn.calls().is_empty() => return Err(AnswerError::Calls),
            Ending::Done | Ending::Unstated => {}
            ending => return Err(AnswerError::cut_off(ending, turn)),
        }
        self.decode(turn.text()).map_err(|(invalid, within)| {
            let stops_short = invalid
                .issues()
                .iter()
                .any(|issue| issue.code() == Code::Truncated);
            if turn.ending() == Ending::Unstated && (stops_short || turn.text().trim().is_empty()) {
                return AnswerError::cut_off(Ending::Unstated, turn);
            }
            let retry = self.retry(turn.text(), &invalid, within);
            AnswerError::Invalid { invalid, retry }
        })
    }

    /// The error has the key that its paths start under, if they do not start at the root.
    fn decode(&self, text: &str) -> Result<Decoded<T>, (Invalid, Option<&'static str>)> {
        // Arguments may be left out altogether. An answer may not.
        if matches!(text.trim(), "" | "null") {
            let issue = Issue::new(Code::Syntax, "a JSON object")
                .finding("no answer")
                .advising("Write it.");
            return Err((Invalid::of(issue), None));
        }
        if !self.is_wrapped {
            return (self.decode)(&self.shape, text, &self.options)
                .map_err(|invalid| (invalid, None));
        }
        let (outer, at_root) = (wrapper(Shape::unknown()), |invalid| (invalid, None));
        outer.check(text, &self.options).map_err(at_root)?;
        // The wrapper has one key, so all between its colon and its brace is the value. That is
        // left to its own type, which may hold a number that no `Value` can.
        let (before, rest) = text.split_once(':').unwrap_or_default();
        let (inner, after) = rest.rsplit_once('}').unwrap_or_default();
        let outer = outer
            .decode_with(&format!("{before}:0}}{after}"), &self.options)
            .map_err(at_root)?;
        let mut decoded = (self.decode)(&self.shape, inner, &self.options)
            .map_err(|invalid| (invalid, Some(WRAPPER)))?;
        decoded.repairs.splice(..0, outer.repairs);
        Ok(decoded)
    }

    fn retry(&self, text: &str, invalid: &Invalid, within: Option<&str>) -> Vec<Value> {
        let Some(answers) = self.dialect.provider().answers else {
            return Vec::new();
        };
        let place = within.map(|key| format!(" in {key:?}")).unwrap_or_default();
        let advice = format!(
            "The answer is not valid. Fix this{place} and write the whole JSON again:\n{}",
            error::lines(invalid)
        );
        // Providers refuse a blank message.
        let said = Some(text)
            .filter(|text| !text.trim().is_empty())
            .map(answers.model_says);
        said.into_iter()
            .chain([(answers.user_says)(&advice)])
            .collect()
    }
}

fn wrapper(value: Shape) -> Shape {
    Shape::object([(WRAPPER, value)]).strict()
}

impl<T> fmt::Debug for ResponseFormat<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ResponseFormat({})", self.fields)
    }
}
