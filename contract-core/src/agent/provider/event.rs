//! The events that every provider's responses and streams are reduced to.

use std::borrow::Cow;

use serde_json::Value;

use super::{CallOrigin, StopReason, TokenUsage};
pub(crate) use crate::tools::dialect::items;

pub(crate) type EventSink<'s> = &'s mut dyn FnMut(Event<'_>);

/// Adds a stream's delta to a block, which is null at first. Returns false, and changes nothing,
/// if the delta belongs in a new block.
pub(crate) type MergeDelta = fn(&mut Value, &Value) -> bool;

/// One thing that a response says. A block is the provider's unit of a turn: a content block, a
/// part, an output item or a step.
pub(crate) enum Event<'e> {
    /// Something about a call that waits for our answer.
    Call(BlockKey<'e>, CallEvent<'e>),
    /// The call with this id is no longer wanted.
    Withdraw(&'e str),
    /// No call so far is wanted any more, though the turn goes on.
    WithdrawAll,
    /// The model made a call in a form that we can neither run nor answer.
    UnreadableCall {
        kind: &'e str,
        id: Option<&'e str>,
    },
    /// The provider itself has answered the call with this id.
    AnsweredByProvider(&'e str),

    /// A block that is no call begins, so the model has moved on from what came before.
    Other(BlockKey<'e>),
    /// Like `Other`, for a block whose text is no part of the answer.
    Commentary(BlockKey<'e>),
    /// The text that came in this block turns out to have been commentary.
    WasCommentary(BlockKey<'e>),

    Text(&'e str),
    /// Text, unless its block is commentary.
    TextAt(BlockKey<'e>, &'e str),
    /// The text so far was a remark on the way, and not the answer.
    DropText,
    /// All of the text, which replaces the text that came in pieces.
    FullAnswer(&'e str),
    Thinking(&'e str),
    /// The thinking that follows is a new paragraph.
    ThinkingBreak,
    /// All of the thinking, which counts unless more than this came in pieces.
    FullThinking(&'e str),
    Refusal(&'e str),
    /// All of a refusal, which counts unless it came in pieces.
    FullRefusal(&'e str),

    /// The JSON that a block other than a call starts with, to be sent back.
    OpenBlock(BlockKey<'e>, &'e Value),
    /// More of a block's JSON.
    ExtendBlock(BlockKey<'e>, &'e Value, MergeDelta),
    /// All of a block's JSON, which replaces what came before.
    FullBlock(BlockKey<'e>, &'e Value),
    /// The block is no part of the turn, whether or not it is a call.
    DiscardBlock(BlockKey<'e>),
    /// The provider is about to list all blocks again, in their final form.
    ForgetBlocks,
    /// The provider keeps the conversation itself, so no block is sent back.
    ProviderKeepsHistory,

    /// Token counts so far.
    Usage(TokenUsage),
    /// The id of the container that the next request must name.
    Container(&'e str),
    /// A field with which the next request goes on from this turn, if the turn ends as paused.
    Continuation(&'static str, &'e str),
    /// What a block shows of whether the model has more to say.
    Progress(AnswerProgress),
    Stop(StopReason),
    /// The stream's closing event, where that may come with no reason. A stated reason closes it too.
    End,
}

/// Whether a turn that ends cleanly and has no calls is the model's last. A later variant
/// overrides an earlier one.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AnswerProgress {
    #[default]
    Unstated,
    /// The turn has a remark on the way, or a program's output.
    Working,
    /// The turn has a message that is no such remark.
    Answered,
    /// The provider says that the model will go on.
    GoesOn,
}

/// What a response says of one call.
pub(crate) enum CallEvent<'e> {
    /// A call begins. If the same call is still open at this key, the event is a repeat.
    Begin(CallHeader<'e>),
    /// A summary names a call, which is probably known by its key or its id.
    Recall(CallHeader<'e>),
    /// Like `Recall`, but a closed call with another id at this key is another call.
    Conclude(CallHeader<'e>),
    /// A call begins, unless the latest call has this name and promised more.
    BeginOrContinue(CallHeader<'e>),
    /// The event only opens the call. If arguments have come already, the stream is being replayed.
    BareOpening,
    /// Any of a call's id, name and argument text, with no sure sign of which call's.
    Fragment(CallHeader<'e>, &'e Value),
    /// More argument text.
    Piece(&'e Value),
    /// All of the arguments as text, which replaces the text that came in pieces.
    FullText(&'e Value),
    /// All of the arguments as a value.
    FullValue(&'e Value),
    /// The arguments are `{}`, unless some have come.
    NoArguments,
    /// One value in the arguments, with its JSON path.
    ValueByPath(&'e Value),
    /// The provider's JSON for the call, to be sent back without the listed keys.
    Json(&'e Value, &'static [&'static str]),
    Status(CallStatus),
}

/// What a provider says of one call's end. A later variant overrides an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CallStatus {
    #[default]
    Unstated,
    /// The call has begun. Some servers never say more, and end the turn.
    Open,
    /// More of the call is promised.
    Promised,
    /// No more will come, which providers also say of a call that was cut off.
    Closed,
    Finished,
    Cut,
}

/// How an event names its block: by position, by the id of an output item, or by both.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockKey<'e> {
    pub index: Option<u64>,
    pub item: Option<&'e str>,
}

impl BlockKey<'_> {
    /// The block that the last event was about, or a new block for an event that begins one.
    pub const LATEST: Self = Self {
        index: None,
        item: None,
    };

    pub fn at(index: &Value) -> Self {
        Self {
            index: index.as_u64(),
            item: None,
        }
    }

    pub fn is_latest(self) -> bool {
        self.index.is_none() && self.item.is_none()
    }
}

/// All of a call but its arguments.
#[derive(Default)]
pub(crate) struct CallHeader<'e> {
    pub id: Option<&'e str>,
    pub name: Option<&'e str>,
    pub origin: CallOrigin,
}

impl<'e> CallHeader<'e> {
    pub fn new(id: &'e Value, name: &'e Value) -> Self {
        Self {
            id: non_empty(id),
            name: non_empty(name),
            origin: CallOrigin::default(),
        }
    }

    pub fn with_origin(self, origin: CallOrigin) -> Self {
        Self { origin, ..self }
    }
}

/// What one event of a stream shows about whether the stream has started again.
#[derive(Clone, Copy)]
pub(crate) enum RestartClue<'e> {
    None,
    /// The event that opens a response.
    Opening,
    /// The id that all events of one response share.
    ResponseId(&'e str),
    /// An id that no other event of the response has.
    EventId(&'e str),
    /// A Chat Completions chunk. On most servers the chunks of a response share their id, and only
    /// the first has a role.
    Chunk {
        id: Option<&'e str>,
        has_role: bool,
    },
}

/// The value of a key, or null. For the few keys of an event, a scan is faster than a hash.
pub(crate) fn field<'v>(object: &'v Value, key: &str) -> &'v Value {
    let entry = object
        .as_object()
        .and_then(|object| object.iter().find(|(name, _)| *name == key));
    entry.map_or(&Value::Null, |(_, value)| value)
}

/// A string that is not empty. Servers write "" for what they leave out.
pub(crate) fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// The text of a string, or "" for any other value.
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Argument text, also from a server that sends a value in place of text.
pub(crate) fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        whole => whole.to_string().into(),
    }
}
