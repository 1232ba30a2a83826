//! What responses and streams say, in words that no provider owns.

use std::borrow::Cow;

use serde_json::Value;

use super::{CallOrigin, StopReason};

pub(crate) type EventSink<'s> = &'s mut dyn FnMut(Event<'_>);

pub(crate) enum Event<'e> {
    /// A call begins, and takes the place.
    Begin(BlockKey<'e>, CallHeader<'e>),
    /// The same, or it is said again of the call at the place.
    BeginOrRepeat(BlockKey<'e>, CallHeader<'e>),
    /// The same, unless the call at the place is over and has another id.
    RepeatUnlessClosed(BlockKey<'e>, CallHeader<'e>),
    /// A call begins, unless the latest has this name and promised more.
    BeginOrContinue(CallHeader<'e>),
    /// Some of a call's id, name and argument text, with no sign of which call's.
    Fragment(BlockKey<'e>, CallHeader<'e>, &'e Value),
    /// More argument text.
    ArgumentPiece(BlockKey<'e>, &'e Value),
    /// All of the arguments, as text. What came in pieces gives way to it.
    FullText(BlockKey<'e>, &'e Value),
    /// All of the arguments, as a value.
    FullValue(BlockKey<'e>, &'e Value),
    /// The latest call's arguments are `{}`, unless some have come.
    NoArguments,
    /// One value of the latest call's arguments, with its JSON path.
    ValueByPath(&'e Value),
    Status(BlockKey<'e>, CallStatus),
    /// Something that needs no answer begins, so the model has moved on from what came before.
    Other(BlockKey<'e>),
    /// The same, and its text is no part of the answer.
    Commentary(BlockKey<'e>),
    /// What was said at the place turns out to have been an aside.
    WasCommentary(BlockKey<'e>),
    /// What was being written was given up, though the turn goes on.
    Abandon,
    /// The call with this id is no longer wanted.
    Withdraw(&'e str),
    Text(&'e str),
    /// Text, unless the place is an aside.
    TextAt(BlockKey<'e>, &'e str),
    /// The text so far was a remark on the way, and not the answer.
    DropText,
    /// All of the text. What came in pieces gives way to it.
    FullAnswer(&'e str),
    Refusal(&'e str),
    /// A refusal, unless it has come in pieces.
    FullRefusal(&'e str),
    Stop(StopReason),
}

/// What a provider says of one call's end, from the least to the most telling.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CallStatus {
    #[default]
    Unstated,
    /// It has begun. Some servers never say more, and end the turn.
    Open,
    /// More is promised.
    Promised,
    /// No more will come, which is also said of a call that was cut off.
    Closed,
    Finished,
    Cut,
}

/// How an event names its call. With neither key, it means the latest.
#[derive(Clone, Copy, Default)]
pub(crate) struct BlockKey<'e> {
    pub index: Option<u64>,
    pub item: Option<&'e str>,
}

impl<'e> BlockKey<'e> {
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

    pub fn from(self, origin: CallOrigin) -> Self {
        Self { origin, ..self }
    }
}

/// Servers write "" for what they leave out.
pub(crate) fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// The items of an array; none, of anything else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Argument text, also from a server that sends a value in its place.
pub(crate) fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        whole => whole.to_string().into(),
    }
}
