//! Joins the events of a streamed response into calls.

mod by_path;

use std::borrow::Cow;

use serde_json::Value;

use self::by_path::PathWriter;
use super::{Dialect, ToolCall};
use crate::decode::Stream;
use crate::issue::Issue;
use crate::shape::Shape;
use crate::tool::Toolset;

/// What one event says of one call.
pub(super) struct Delta<'e> {
    /// The provider's number for the call; `None` means the latest.
    index: Option<u64>,
    id: Option<&'e str>,
    name: Option<&'e str>,
    content: Content<'e>,
}

enum Content<'e> {
    Piece(Cow<'e, str>),
    /// All of the text up to now, some of which may have come already.
    SoFar(&'e str),
    ByPath(&'e Value),
    End,
}

impl<'e> Delta<'e> {
    fn new(index: &Value, content: Content<'e>) -> Self {
        Self {
            index: index.as_u64(),
            id: None,
            name: None,
            content,
        }
    }

    /// More text; or the whole arguments, if they come as a value.
    pub fn piece(index: &Value, text: &'e Value) -> Self {
        Self::new(
            index,
            Content::Piece(match text {
                Value::String(text) => text.into(),
                Value::Null => "".into(),
                whole => whole.to_string().into(),
            }),
        )
    }

    pub fn so_far(index: &Value, text: &'e Value) -> Self {
        Self::new(index, Content::SoFar(text.as_str().unwrap_or_default()))
    }

    pub fn by_path(part: &'e Value) -> Self {
        Self::new(&Value::Null, Content::ByPath(part))
    }

    pub fn end() -> Self {
        Self::new(&Value::Null, Content::End)
    }

    pub fn of(self, id: &'e Value, name: &'e Value) -> Self {
        let stated = |value: &'e Value| value.as_str().filter(|text| !text.is_empty());
        Self {
            id: stated(id),
            name: stated(name),
            ..self
        }
    }
}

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
    dialect: Dialect,
    tools: &'t Toolset<C>,
    calls: Vec<PendingCall>,
}

/// A call whose arguments may still be arriving.
pub struct PendingCall {
    index: Option<u64>,
    id: Option<String>,
    name: String,
    arguments: Stream<Value>,
    writer: PathWriter,
}

impl PendingCall {
    /// The call's id, if the provider gives one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments so far, unchecked; see [`Stream::partial`].
    pub fn partial(&self) -> &Value {
        self.arguments.partial()
    }

    /// Issues with the tool's schema that no later text can mend; see [`Stream::issues`].
    pub fn issues(&mut self) -> &[Issue] {
        self.arguments.issues()
    }
}

impl<'t, C: ?Sized> CallStream<'t, C> {
    /// Starts on a response whose calls are for `tools`.
    pub fn new(dialect: Dialect, tools: &'t Toolset<C>) -> Self {
        Self {
            dialect,
            tools,
            calls: Vec::new(),
        }
    }

    /// Takes the next event or chunk, as JSON. One that says nothing of a tool call is ignored.
    pub fn push(&mut self, event: &Value) {
        for delta in (self.dialect.provider().deltas)(event) {
            let Some(call) = self.call_for(&delta) else {
                continue;
            };
            match delta.content {
                Content::Piece(text) => call.arguments.push(&text),
                Content::SoFar(text) => {
                    let new = text.strip_prefix(call.arguments.text()).unwrap_or_default();
                    call.arguments.push(new);
                }
                Content::ByPath(part) => call.arguments.push(&call.writer.write(part)),
                Content::End => call.arguments.push(&call.writer.close()),
            }
        }
    }

    fn call_for(&mut self, delta: &Delta<'_>) -> Option<&mut PendingCall> {
        // Some servers number every call 0, and tell them apart by id alone.
        let continues = |call: &PendingCall| match (delta.id, call.id()) {
            (Some(new), Some(known)) => new == known,
            _ => delta.index.is_some() || delta.name.is_none(),
        };
        let latest = self
            .calls
            .iter()
            .rposition(|call| delta.index.is_none() || call.index == delta.index);
        if let Some(at) = latest.filter(|&at| continues(&self.calls[at])) {
            return self.calls.get_mut(at);
        }
        let name = delta.name?;
        let shape = self
            .tools
            .catalog()
            .get(name)
            .map_or_else(Shape::unknown, |tool| tool.input().clone());
        self.calls.push(PendingCall {
            index: delta.index,
            id: delta.id.map(str::to_owned),
            name: name.to_owned(),
            arguments: shape.stream(&self.tools.options_of(name)),
            writer: PathWriter::default(),
        });
        self.calls.last_mut()
    }

    /// The calls so far, in the order that they began.
    pub fn pending(&mut self) -> &mut [PendingCall] {
        &mut self.calls
    }

    /// The calls with all of their text, to give to [`Toolset::call`], which decodes it. A call
    /// that was cut off is refused there.
    pub fn finish(self) -> Vec<ToolCall> {
        self.calls
            .iter()
            .map(|call| ToolCall::new(call.id(), &call.name, call.arguments.text()))
            .collect()
    }
}
