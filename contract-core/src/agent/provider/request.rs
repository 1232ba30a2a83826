//! How a provider is asked: the table that each provider fills in, and what its writer is given.

use serde_json::{Value, json};

use crate::agent::http::ApiRoute;

/// Which calls the model may make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ToolChoice<'a> {
    Auto,
    AtLeastOne,
    None,
    /// The tool that is listed under this name.
    Only(&'a str),
}

impl ToolChoice<'_> {
    /// The choice in OpenAI's words. `function` writes the choice of one tool.
    pub(super) fn for_openai(self, function: fn(&str) -> Value) -> Value {
        match self {
            Self::Auto => Value::Null,
            Self::AtLeastOne => "required".into(),
            Self::None => "none".into(),
            Self::Only(name) => function(name),
        }
    }
}

/// What a request says beside its conversation and its answer's format.
pub(crate) struct RequestParts<'a> {
    /// Null if the request has no tools.
    pub tools: Value,
    pub choice: ToolChoice<'a>,
    pub is_one_call_at_a_time: bool,
    pub model: Option<&'a str>,
    pub system: Option<&'a str>,
    pub max_tokens: Option<u32>,
    /// Whether the request is known to go to a server that is not OpenAI's own.
    pub is_for_other_server: bool,
    pub stream: Option<bool>,
}

/// The ways to steer a model's calls that a provider lacks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lack {
    /// A choice that names a tool.
    Forcing,
    /// Any tool choice.
    Choice,
    /// The choice of no call. The tools cannot be left out either, once the conversation has calls.
    Forbidding,
    OneCallAtATime,
    /// Calls in a request that also has an answer's format.
    CallsBesideAnswer,
    /// Showing the model an answer's schema. The server only makes a grammar of it.
    ShowingSchema,
    /// A choice that requires a call, on some models.
    RequiringOnSomeModels,
    /// An answer's format, on some models.
    AnswerOnSomeModels,
    /// An answer's format in a request that also has tools, on some models.
    AnswerBesideToolsOnSomeModels,
}

#[derive(Clone, Copy)]
pub(crate) struct RequestWriter {
    /// Writes the request's fields. Entries that are null are dropped afterwards.
    pub fields: fn(RequestParts<'_>) -> Value,
    pub route: ApiRoute,
    /// The key of the conversation.
    pub history_key: &'static str,
    /// Whether the system prompt is the conversation's first message, and not a field.
    pub system_is_message: bool,
    /// Changes a whole body, where the provider would refuse it as it is. The flag is
    /// [`RequestParts::is_for_other_server`].
    pub fit_body: fn(&mut Value, bool),
    /// Takes the media out of a body's results, if only some of the provider's models take them.
    pub remove_media: Option<fn(&mut Value)>,
    pub user_says: fn(&str) -> Value,
    pub lacks: &'static [Lack],
    /// The entry of the provider's own search for deferred tools, if it has one.
    pub tool_search: Option<fn() -> Value>,
    /// Writes the fields that ask for a typed answer.
    pub answer: fn(&AnswerFields<'_>) -> Value,
}

/// What a request says of a typed answer.
pub(crate) struct AnswerFields<'a> {
    pub name: &'a str,
    pub schema: &'a Value,
    pub is_strict: bool,
}

/// [`RequestWriter::user_says`], for a provider whose messages are a role and a string.
pub(super) fn plain_user_message(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

/// What stands for the model's reply to its calls' results, if the user spoke before it gave one.
pub(super) const STAND_IN_REPLY: &str = "OK.";

/// An object without its null entries, or null if no entry is left.
pub(super) fn group(object: Value) -> Value {
    let object = crate::tools::dialect::compact(object);
    if object == json!({}) {
        Value::Null
    } else {
        object
    }
}

/// Every block in the `content` of a body's `messages`.
pub(super) fn blocks_of_messages(body: &mut Value) -> impl Iterator<Item = &mut Value> {
    let messages = body["messages"].as_array_mut().into_iter().flatten();
    messages
        .filter_map(|message| message.get_mut("content")?.as_array_mut())
        .flatten()
}
