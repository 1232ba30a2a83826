//! Follows a streamed response, and shows its text, its thinking and its calls as they arrive.

use serde_json::Value;

use crate::agent::answer::{PartialAnswer, ResponseFormat};
use crate::agent::turn::{Delivery, Transcript, Turn};
use crate::decode::Stream;
use crate::issue::Issue;
use crate::shape::Shape;
use crate::tools::Toolset;
use crate::tools::catalog::Definition;
use crate::tools::dialect::Dialect;

/// The one reader of a streamed response: text, thinking, calls and a typed answer as they
/// arrive, and then the [`Turn`]. Parallel calls are kept apart.
///
/// ```
/// use contract_core::{CallStream, Dialect, Toolset};
/// use serde_json::json;
///
/// # let tools = Toolset::<()>::new();
/// let mut stream = CallStream::new(Dialect::OpenAiChat, &tools);
/// let chunk = |delta| json!({"choices": [{"index": 0, "delta": delta}]});
///
/// stream.push(&chunk(json!({"content": "Writing."})));
/// assert_eq!(stream.new_text(), "Writing.");
///
/// let function = json!({"name": "write", "arguments": r#"{"path": "a.t"#});
/// stream.push(&chunk(json!({"tool_calls": [{"index": 0, "id": "1", "function": function}]})));
/// assert_eq!(stream.new_text(), "");
/// assert_eq!(stream.pending()[0].partial()["path"], "a.t");
/// ```
#[doc(alias = "accumulator", alias = "MessageStream")]
pub struct CallStream<'t, C: ?Sized = ()> {
    tools: &'t Toolset<C>,
    dialect: Dialect,
    transcript: Transcript,
    pending: Vec<Preview>,
    /// The transcript's attempt that `pending` belongs to.
    pending_attempt: usize,
    text_given: GivenUpTo,
    thinking_given: GivenUpTo,
    answer: Option<PartialAnswer>,
    /// The tool that the answer is a call of, if it is one.
    answer_tool: Option<Definition>,
}

/// How much of a growing text has been handed out.
#[derive(Default)]
struct GivenUpTo {
    length: usize,
    restarts: usize,
}

impl GivenUpTo {
    fn rest_of<'t>(&mut self, text: &'t str, restarts: usize) -> &'t str {
        let start = if restarts == self.restarts {
            self.length
        } else {
            0
        };
        (self.length, self.restarts) = (text.len(), restarts);
        &text[start..]
    }
}

/// A call whose arguments may still be arriving, for display.
///
/// It cannot be run. When the stream ends, the [`Turn`] has a [`ToolCall`](crate::ToolCall) for it.
///
/// ```
/// use contract_core::prelude::*;
/// use contract_core::CallStream;
/// use serde_json::json;
///
/// /// Halve a number.
/// #[tool]
/// fn halve(n: u8) -> u8 {
///     n / 2
/// }
///
/// let tools: Toolset = Toolset::new().with(halve_tool())?;
/// let mut stream = CallStream::new(Dialect::OpenAiChat, &tools);
/// let function = json!({"name": "halve", "arguments": r#"{"n": "ei"#});
/// stream.push(&json!({"choices": [{"delta": {"tool_calls": [{"index": 0, "function": function}]}}]}));
///
/// let call = &mut stream.pending()[0];
/// assert_eq!(call.partial(), &json!({"n": "ei"}));
/// assert_eq!(call.issues()[0].path().to_string(), "/n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Preview {
    /// The call's position in the transcript.
    position: usize,
    id: Option<String>,
    name: String,
    arguments: Stream<Value>,
    /// Changes whenever the argument text starts again.
    start: Option<usize>,
    may_be_placeholder: bool,
}

impl Preview {
    /// The call's id, if the provider gives one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name so far.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments so far, unchecked; see [`Stream::partial`].
    pub fn partial(&self) -> &Value {
        self.arguments.partial()
    }

    /// Issues with the tool's schema that no later text can fix; see [`Stream::issues`].
    pub fn issues(&mut self) -> &[Issue] {
        if self.may_be_placeholder {
            return &[];
        }
        self.arguments.issues()
    }
}

impl<'t, C: ?Sized> CallStream<'t, C> {
    /// Starts on a response whose calls are for `tools`.
    pub fn new(dialect: Dialect, tools: &'t Toolset<C>) -> Self {
        Self {
            tools,
            dialect,
            transcript: Transcript::new(dialect, Delivery::Streamed, tools.max_bytes()),
            pending: Vec::new(),
            pending_attempt: 0,
            text_given: GivenUpTo::default(),
            thinking_given: GivenUpTo::default(),
            answer: None,
            answer_tool: None,
        }
    }

    /// Also follows the typed answer that the request asked for; see [`partial_answer`](Self::partial_answer).
    #[must_use]
    pub fn with_answer<T>(self, format: &ResponseFormat<T>) -> Self {
        Self {
            answer: Some(PartialAnswer::untyped(format)),
            answer_tool: format.tool(),
            ..self
        }
    }

    /// The typed answer so far, unchecked; null without [`with_answer`](Self::with_answer). Read
    /// the checked answer from the finished turn, with [`ResponseFormat::read_turn`].
    pub fn partial_answer(&mut self) -> &Value {
        if let Some(at) = self.call_of_answer() {
            let arguments = self.pending[at].partial();
            return (self.answer.as_ref()).map_or(arguments, |answer| answer.in_call(arguments));
        }
        let Some(answer) = &mut self.answer else {
            return &Value::Null;
        };
        let (text, restarts) = self.transcript.text();
        answer.advance(text, restarts);
        answer.partial()
    }

    /// The place in `pending` of the call that brings the answer.
    fn call_of_answer(&mut self) -> Option<usize> {
        let name = self.answer_tool.as_ref()?.name().to_owned();
        self.pending().iter().position(|call| call.name == name)
    }

    /// Shows a whole response as if all of it had just arrived.
    pub(crate) fn show_whole(&mut self, response: &Value) {
        self.transcript.read_whole(response, &self.tools.names());
    }

    /// Takes the next event or chunk, as JSON. Push every event, errors too: the last ones say
    /// whether the calls were finished. If the stream starts again, what came before is forgotten.
    ///
    /// Pieces of arguments are concatenated whenever that is valid. Only where it is not are the
    /// habits of OpenAI-compatible servers tried: arguments that are cumulative, are sent again, or
    /// follow a `{}`.
    pub fn push(&mut self, event: &Value) {
        self.transcript.push(event, &self.tools.names());
    }

    /// Whether the turn has passed its limit, so that you can close the connection. All of the turn
    /// is then dropped, and it ends as [`Interrupted`](crate::Ending::Interrupted).
    ///
    /// The limit is 32 MiB, or a tool's [`max_bytes`](crate::Options::max_bytes) if you have raised
    /// that. It counts the text that is kept, 1 KiB for each call, and up to 128 bytes for each JSON value.
    pub fn is_over_limit(&self) -> bool {
        self.transcript.is_over_limit()
    }

    /// The calls that have a name so far, in the order that they began. This is for display:
    /// only the end of the stream tells which calls may run, and with what arguments.
    pub fn pending(&mut self) -> &mut [Preview] {
        let attempt = self.transcript.attempt();
        if std::mem::replace(&mut self.pending_attempt, attempt) != attempt {
            self.pending.clear();
        }
        for position in self.transcript.take_changed_calls() {
            self.update_pending(position);
        }
        &mut self.pending
    }

    fn update_pending(&mut self, position: usize) {
        let draft = self.transcript.draft(position);
        let name = draft.name(&self.tools.names());
        let (text, start) = draft.shown();
        let at = match self
            .pending
            .binary_search_by_key(&position, |call| call.position)
        {
            Ok(at) if draft.is_withdrawn() => return drop(self.pending.remove(at)),
            Err(_) if draft.is_withdrawn() || name.is_empty() => return,
            Err(at) => {
                self.pending.insert(at, self.start_call(position, &name));
                at
            }
            Ok(at) => {
                let is_another_tool =
                    self.pending[at].name != name && self.tools.get(&name).is_some();
                if is_another_tool || self.pending[at].start != start {
                    self.pending[at] = self.start_call(position, &name);
                }
                at
            }
        };
        let call = &mut self.pending[at];
        (call.name, call.start) = (name, start);
        call.id = call.id.take().or_else(|| draft.id().map(str::to_owned));
        call.may_be_placeholder = draft.may_be_placeholder();
        let new = text.get(call.arguments.text().len()..);
        call.arguments.push(new.unwrap_or_default());
    }

    fn start_call(&self, position: usize, name: &str) -> Preview {
        let is_ours = self.tools.names().is_ours(
            self.dialect,
            name,
            self.transcript.draft(position).origin(),
        );
        let answer_tool = self.answer_tool.as_ref().filter(|tool| tool.name() == name);
        let tool = self.tools.catalog().get_for_model(name);
        let tool = tool.or(answer_tool).filter(|_| is_ours);
        let shape = tool.map_or_else(Shape::unknown, |tool| tool.input().clone());
        Preview {
            position,
            id: None,
            name: String::new(),
            arguments: shape.stream(&self.tools.options_of(name)),
            start: None,
            may_be_placeholder: false,
        }
    }

    /// What the model has said since the last call of this method, without its thinking and
    /// commentary.
    pub fn new_text(&mut self) -> &str {
        let (text, restarts) = self.transcript.text();
        self.text_given.rest_of(text, restarts)
    }

    /// The [thinking](Turn::thinking) that has come since the last call of this method.
    pub fn new_thinking(&mut self) -> &str {
        self.thinking_given
            .rest_of(self.transcript.thinking(), self.transcript.attempt())
    }

    /// Ends the stream. After an error event, or if no event was of the stream's dialect, the turn
    /// ends as [`Interrupted`](crate::Ending::Interrupted), and its [reason](Turn::reason) says why.
    pub fn into_turn(self) -> Turn {
        self.transcript.finish(&self.tools.names())
    }
}
