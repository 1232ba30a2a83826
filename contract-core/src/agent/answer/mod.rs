//! A model's final answer, held to a contract.

mod candidates;
mod error;
mod partial;
mod read;
mod stream;
mod tool;

use std::fmt;

use serde_json::{Value, json};

pub use self::error::AnswerError;
pub(crate) use self::partial::PartialAnswer;
use self::read::Rejection;
pub use self::stream::AnswerStream;
use crate::Contract;
use crate::agent::provider::Ending;
use crate::agent::provider::request::AnswerFields;
use crate::agent::turn::{KnownTools, Turn};
use crate::contract::decode_with;
use crate::decode::{Decoded, Options, Purpose, Stream};
use crate::issue::Invalid;
use crate::shape::{NodeKind, Shape};
use crate::tools::catalog::portable_name;
use crate::tools::dialect::Dialect;
use crate::tools::listing::Loss;
use crate::tools::listing::{AnswerSchema, answer_schema};

/// Providers want an object at the root, so an answer of any other type goes under this key.
const WRAPPER: &str = "value";

/// Asks a provider for an answer of type `T`, and reads it.
///
/// The answer goes through the same decoder as a tool's arguments, so what the provider cannot
/// express is still enforced. MCP has no such request: no answer reads.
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
///
/// let says = |text: &str| json!({"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"});
/// assert_eq!(format.read(&says(r#"{"total": 12}"#))?.value.total, 12);
///
/// // Anthropic's schemas have no bounds. Append these two messages, and ask again.
/// let error = format.read(&says(r#"{"total": 0}"#)).unwrap_err();
/// assert_eq!(error.retry().len(), 2);
/// # Ok::<(), contract_core::AnswerError>(())
/// ```
#[doc(
    alias = "response_format",
    alias = "structured output",
    alias = "output_type",
    alias = "zodResponseFormat"
)]
pub struct ResponseFormat<T = Value> {
    pub(crate) dialect: Dialect,
    shape: Shape,
    /// The type's name, as the request gives it.
    name: String,
    /// The answer is asked for as `{"value": …}`.
    is_wrapped: bool,
    written: AnswerSchema,
    fields: Value,
    options: Options,
    is_tool_call: bool,
    decode: Decode<T>,
    /// `decode` with the value dropped, for the [untyped](Self::untyped) format.
    check: Decode<Value>,
    stream: fn(&Shape, &Options) -> Stream<T>,
}

type Decode<T> = fn(&Shape, &str, &Options) -> Result<Decoded<T>, Invalid>;

impl<T: Contract> ResponseFormat<T> {
    /// For a type, in strict mode if it fits.
    pub fn new(dialect: Dialect) -> Self {
        Self::over(
            dialect,
            T::input_shape(),
            |shape, text, options| decode_with(shape, text.into(), options, Purpose::Account),
            |shape, text, options| {
                let decoded = decode_with::<T>(shape, text.into(), options, Purpose::Account)?;
                Ok(decoded.map(|_| Value::Null))
            },
            |_, options| Stream::new(options),
        )
    }
}

impl ResponseFormat {
    /// For a shape that is known only at run time, in strict mode if it fits.
    pub fn from_shape(dialect: Dialect, shape: &Shape) -> Self {
        let decode: Decode<Value> = |shape, text, options| shape.decode_with(text, options);
        Self::over(dialect, shape, decode, decode, Shape::stream)
    }
}

impl<T> ResponseFormat<T> {
    fn over(
        dialect: Dialect,
        shape: &Shape,
        decode: Decode<T>,
        check: Decode<Value>,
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
        let written = if is_wrapped {
            answer_schema(
                dialect,
                &name,
                &wrapper(shape.clone().edit(|node| node.optional = false)),
            )
        } else {
            answer_schema(dialect, &name, shape)
        };
        let answer = AnswerFields {
            name: &name,
            schema: &written.schema,
            is_strict: written.is_strict,
        };
        let request = dialect.provider().request;
        let fields = request.map_or_else(|| json!({}), |request| (request.answer)(&answer));
        Self {
            dialect,
            shape: shape.clone(),
            name: name.clone(),
            is_wrapped,
            written,
            fields,
            options: Options::default(),
            is_tool_call: false,
            decode,
            check,
            stream,
        }
    }

    /// A format that takes and refuses the same answers, for a request to keep.
    pub(crate) fn untyped(&self) -> ResponseFormat {
        ResponseFormat {
            dialect: self.dialect,
            shape: self.shape.clone(),
            name: self.name.clone(),
            is_wrapped: self.is_wrapped,
            written: self.written.clone(),
            fields: self.fields.clone(),
            options: self.options.clone(),
            is_tool_call: self.is_tool_call,
            decode: self.check,
            check: self.check,
            stream: Shape::stream,
        }
    }

    /// Sets how the answer is decoded. [`Options::lenient`] also finds an answer that is wrapped:
    ///
    /// | Repair | Finds the answer |
    /// |---|---|
    /// | `thinking_removed` | after `<think>…</think>`, a closing tag alone, or harmony's analysis channel |
    /// | `code_fence`, `prose_removed` | in a fence or in prose, if exactly one whole value there is valid |
    /// | `answer_in_thinking` | in the reasoning field, if the content is empty, the turn is done and the whole field is one valid value |
    /// | `bare_answer`, `unwrapped` | as a bare list where `{"value": …}` was asked for, or under its type's name |
    ///
    /// It never takes a draft inside thinking, the inside of a broken value, one of two different
    /// candidates, or anything cut off.
    #[must_use]
    pub fn with_options(self, options: Options) -> Self {
        let options = options.over(&self.options);
        Self { options, ..self }
    }

    /// What a request says to ask for the answer.
    pub(crate) fn fields(&self) -> &Value {
        &self.fields
    }

    /// The schema that the provider gets.
    pub fn schema(&self) -> &Value {
        &self.written.schema
    }

    pub(crate) fn exported(&self) -> &AnswerSchema {
        &self.written
    }

    /// What the schema could not express, and the reason if strict mode is off.
    pub fn losses(&self) -> &[Loss] {
        &self.written.losses
    }

    /// Reads the answer from a response.
    ///
    /// # Errors
    /// If the model refused, was cut off or paused, called tools, or wrote something invalid.
    pub fn read(&self, response: &Value) -> Result<Decoded<T>, AnswerError> {
        let turn = self.dialect.read_for(response, &KnownTools::default());
        self.read_turn(&turn.map_err(AnswerError::Response)?)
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
            _ if self.is_called_alone(turn) => return self.read_call(turn),
            _ if !turn.calls().is_empty() => return Err(AnswerError::Calls),
            Ending::Paused => {
                return Err(AnswerError::Paused {
                    retry: turn.messages(),
                });
            }
            Ending::Done | Ending::Unstated => {}
            ending => return Err(AnswerError::cut_off(ending, turn)),
        }
        self.read_text(turn).map_err(|rejection| {
            if turn.ending() == Ending::Unstated && rejection.may_be_cut {
                return AnswerError::cut_off(Ending::Unstated, turn);
            }
            let retry = self.retry(turn, &rejection);
            AnswerError::Invalid {
                invalid: rejection.invalid,
                retry,
            }
        })
    }

    fn retry(&self, turn: &Turn, rejection: &Rejection) -> Vec<Value> {
        let Some(request) = self.dialect.provider().request else {
            return Vec::new();
        };
        let advice = if self.is_tool_call {
            tool::CALL_THE_TOOL.to_owned()
        } else {
            format!(
                "The answer is not valid. Fix this{} and write the whole JSON again:\n{}",
                rejection.place(),
                error::issue_lines(&rejection.invalid)
            )
        };
        // Providers refuse a turn in which the model said nothing.
        let mut messages = match turn.text().trim() {
            "" => Vec::new(),
            _ => turn.messages(),
        };
        messages.push((request.user_says)(&advice));
        messages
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
