//! Follows a streamed response, and shows each call's arguments as they arrive.

use serde_json::Value;

use super::Toolset;
use crate::decode::Stream;
use crate::issue::Issue;
use crate::provider::{Dialect, ToolCall};
use crate::shape::Shape;
use crate::turn::{Delivery, Transcript, Turn};

/// The tool calls of a streamed response, as they arrive. Parallel calls are kept apart.
///
/// ```
/// use contract_core::{CallStream, Dialect, Toolset};
/// use serde_json::json;
///
/// # let tools = Toolset::<()>::new();
/// let mut calls = CallStream::new(Dialect::OpenAiChat, &tools);
/// let chunk = |call| json!({"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]});
/// calls.push(&chunk(json!({"index": 0, "id": "1", "function": {"name": "write"}})));
/// calls.push(&chunk(json!({"index": 0, "function": {"arguments": r#"{"path": "a.t"#}})));
/// assert_eq!(calls.pending()[0].partial()["path"], "a.t");
/// ```
pub struct CallStream<'t, C: ?Sized = ()> {
    tools: &'t Toolset<C>,
    transcript: Transcript,
    pending: Vec<PendingCall>,
}

/// A call whose arguments may still be arriving.
pub struct PendingCall {
    /// Its number in the transcript.
    number: usize,
    id: Option<String>,
    name: String,
    arguments: Stream<Value>,
    /// Where the text that `arguments` has begins.
    start: Option<usize>,
    may_be_placeholder: bool,
}

impl PendingCall {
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

    /// Issues with the tool's schema that no later text can mend; see [`Stream::issues`].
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
        let transcript = Transcript::new(dialect, Delivery::Streamed, tools.max_bytes());
        Self {
            tools,
            transcript,
            pending: Vec::new(),
        }
    }

    /// Takes the next event or chunk, as JSON. Give it all of them, errors too: the last ones say
    /// whether the calls were finished.
    pub fn push(&mut self, event: &Value) {
        for number in self.transcript.push(event, &self.tools.names()) {
            self.show(number);
        }
    }

    fn show(&mut self, number: usize) {
        let draft = self.transcript.draft(number);
        let name = draft.name(&self.tools.names());
        let (text, start) = draft.shown();
        let fresh = |name: String| {
            let tool = self
                .tools
                .catalog()
                .get(&name)
                .filter(|_| self.transcript.is_ours(draft, &self.tools.names()));
            let shape = tool.map_or_else(Shape::unknown, |tool| tool.input().clone());
            let arguments = shape.stream(&self.tools.options_of(&name));
            PendingCall {
                number,
                id: None,
                name,
                arguments,
                start,
                may_be_placeholder: false,
            }
        };
        let at = match self
            .pending
            .binary_search_by_key(&number, |call| call.number)
        {
            Err(_) if name.is_empty() => return,
            Err(at) => {
                self.pending.insert(at, fresh(name));
                at
            }
            Ok(at) => {
                let call = &self.pending[at];
                let is_other_tool = call.name != name && self.tools.get(&name).is_some();
                if is_other_tool || call.start != start {
                    self.pending[at] = fresh(name);
                } else {
                    self.pending[at].name = name;
                }
                at
            }
        };
        let call = &mut self.pending[at];
        call.id = call.id.take().or_else(|| draft.id().map(str::to_owned));
        call.may_be_placeholder = draft.may_be_placeholder();
        let new = text.get(call.arguments.text().len()..);
        call.arguments.push(new.unwrap_or_default());
    }

    /// The calls that have a name so far, in the order that they began. This is for display:
    /// only the end of the stream tells which may run, and with what.
    pub fn pending(&mut self) -> &mut [PendingCall] {
        &mut self.pending
    }

    /// What the model has said so far, without its thinking and commentary.
    pub fn text(&self) -> &str {
        self.transcript.text().0
    }

    /// The calls, to give to [`Toolset::call`]. One that was or may have been cut off has its
    /// arguments withheld, so that it is refused there.
    pub fn finish(self) -> Vec<ToolCall> {
        self.into_turn().into_calls()
    }

    /// [`finish`](Self::finish), with the text and with how the response ended.
    pub fn into_turn(self) -> Turn {
        self.transcript.finish(&self.tools.names())
    }
}
