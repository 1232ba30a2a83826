//! What goes out to a model: the tools, the tool choice and the answer's format, as one object.

mod builder;
mod error;
mod fit;
mod losses;
mod offer;
mod prefix;

use std::sync::Arc;

use serde_json::{Map, Value, json};

pub use self::builder::RequestBuilder;
pub use self::error::RequestError;
use crate::agent::answer::ResponseFormat;
use crate::agent::http::Endpoint;
use crate::agent::provider::request::{RequestParts, RequestWriter, ToolChoice};
use crate::agent::turn::Turn;
use crate::tools::dialect::{Dialect, compact};
use crate::tools::listing::{Loss, grouped};

/// All of a request but its conversation. Build it once, and use it for every turn.
///
/// ```
/// use contract_core::prelude::*;
///
/// /// Water the garden.
/// #[tool]
/// fn water(minutes: u8) {}
///
/// let tools: Toolset = Toolset::new().with(water_tool())?;
/// let request = tools.request(Dialect::Gemini).force("water").build()?;
/// assert_eq!(request.fields()["toolConfig"]["functionCallingConfig"]["mode"], "ANY");
///
/// let history = vec![request.user_message("It has not rained all week.")];
/// assert_eq!(request.body(&history)["contents"][0]["role"], "user");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias("tool_choice", "CompletionRequest"))]
pub struct Request {
    dialect: Dialect,
    writer: &'static RequestWriter,
    endpoint: Option<Endpoint>,
    settings: RequestSettings,
    /// The fields that ask for a typed answer.
    answer: Value,
    format: Option<Arc<ResponseFormat>>,
    /// The entries of the tools.
    entries: Vec<Value>,
    /// The fields that the last turn asks for.
    carried: Map<String, Value>,
    fields: Value,
    losses: Vec<Loss>,
}

#[derive(Clone, Default)]
struct RequestSettings {
    choice: CallChoice,
    is_one_call_at_a_time: bool,
    has_media_results: bool,
    is_for_other_server: bool,
    model: Option<String>,
    system: Option<String>,
    max_tokens: Option<u32>,
    stream: Option<bool>,
    /// The user's own fields.
    extra: Map<String, Value>,
}

/// An owned [`ToolChoice`].
#[derive(Clone, Default, PartialEq)]
enum CallChoice {
    #[default]
    Auto,
    AtLeastOne,
    None,
    Only(String),
}

impl Request {
    /// The object to merge into a request's body.
    pub fn fields(&self) -> &Value {
        &self.fields
    }

    /// The whole body: the [fields](Self::fields), the system prompt, and `history` under the
    /// provider's key. What the provider would refuse of `history` is left out. Where roles must
    /// alternate, the model says "OK." between its calls' results and a message of the user.
    pub fn body(&self, history: &[Value]) -> Value {
        let mut body = self.fields.clone();
        let mut messages = history.to_vec();
        if let Some(prompt) = &self.settings.system
            && self.writer.system_is_message
        {
            put_first(prompt, &mut messages);
        }
        body[self.writer.history_key] = messages.into();
        (self.writer.fit_body)(&mut body, self.settings.is_for_other_server);
        if let Some(remove_media) = self.writer.remove_media
            && !self.settings.has_media_results
        {
            remove_media(&mut body);
        }
        body
    }

    /// The [body](Self::body) with its URL and headers, as reqwest, ureq and hyper take it. Read
    /// the response with a [`BodyDecoder`](crate::BodyDecoder).
    ///
    /// The key's header is marked sensitive, so `Debug` does not show it. Turn your client's
    /// redirects off, as most pass on any key that is not in `authorization`.
    ///
    /// ```
    /// use contract_core::{Dialect, Toolset};
    ///
    /// # let tools = Toolset::<()>::new();
    /// let builder = tools.request(Dialect::Anthropic).model("claude-opus-5");
    /// let request = builder.endpoint("https://api.anthropic.com", Some("my-key")).build()?;
    /// let http = request.http(&[request.user_message("Hello")])?;
    /// assert_eq!(http.uri(), "https://api.anthropic.com/v1/messages");
    /// # Ok::<(), contract_core::RequestError>(())
    /// ```
    ///
    /// # Errors
    /// If the request has no [endpoint](RequestBuilder::endpoint).
    pub fn http(&self, history: &[Value]) -> Result<http::Request<String>, RequestError> {
        let Some(endpoint) = &self.endpoint else {
            let cause = "the request has no URL: give its builder an `endpoint`";
            return Err(RequestError(cause.to_owned()));
        };
        let mut body = self.body(history);
        // Only Ollama streams unless it is told not to.
        if self.dialect == Dialect::Ollama && body["stream"].is_null() {
            body["stream"] = false.into();
        }
        Ok(endpoint.post(body.to_string()))
    }

    /// This request, with what the one after `turn` must repeat: the container in which Anthropic
    /// runs the model's code, or the token with which Gemini's Interactions API goes on from a
    /// pause. The turn that such a token brings has only the rest of the text.
    #[must_use]
    #[doc(alias("container", "continuation_token"))]
    pub fn after(&self, turn: &Turn) -> Self {
        self.with_fields(&turn.carried())
    }

    /// This request, with `carried` in place of the fields that it carried before.
    pub(crate) fn with_fields(&self, carried: &Map<String, Value>) -> Self {
        let mut request = Self {
            carried: carried.clone(),
            ..self.clone()
        };
        request.fields = request.write_fields();
        request
    }

    /// The API key of the endpoint.
    pub(crate) fn key(&self) -> Option<&str> {
        self.endpoint.as_ref()?.key()
    }

    /// The format of the typed answer that the request asks for.
    pub(crate) fn answer_format(&self) -> Option<&ResponseFormat> {
        self.format.as_deref()
    }

    /// A message from the user, to append to the conversation.
    pub fn user_message(&self, text: &str) -> Value {
        (self.writer.user_says)(text)
    }

    /// The dialect that the request is written in.
    pub(crate) fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// What the provider cannot be told: of the tools, of the answer, and of the tool choice.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    fn write_fields(&self) -> Value {
        // Providers refuse a choice in a request without tools.
        let has_tools = !self.entries.is_empty();
        let settings = &self.settings;
        let choice = match &settings.choice {
            _ if !has_tools => ToolChoice::Auto,
            CallChoice::Auto => ToolChoice::Auto,
            CallChoice::AtLeastOne => ToolChoice::AtLeastOne,
            CallChoice::None => ToolChoice::None,
            CallChoice::Only(name) => ToolChoice::Only(name),
        };
        let mut fields = compact((self.writer.fields)(RequestParts {
            tools: if has_tools {
                grouped(self.dialect, self.entries.clone())
            } else {
                Value::Null
            },
            choice,
            is_one_call_at_a_time: settings.is_one_call_at_a_time
                && has_tools
                && choice != ToolChoice::None,
            model: settings.model.as_deref(),
            system: settings.system.as_deref(),
            max_tokens: settings.max_tokens,
            is_for_other_server: settings.is_for_other_server,
            stream: settings.stream,
        }));
        let of_answer = self.answer.as_object().into_iter().flatten();
        merge(
            &mut fields,
            of_answer.chain(&settings.extra).chain(&self.carried),
        );
        compact(fields)
    }
}

/// Starts `messages` with a system prompt. Some models' templates refuse a second system message.
fn put_first(prompt: &str, messages: &mut Vec<Value>) {
    let own = messages.first_mut().filter(|it| it["role"] == "system");
    match own.and_then(|message| message.get_mut("content")) {
        Some(Value::String(text)) => *text = format!("{prompt}\n\n{text}"),
        _ => messages.insert(0, json!({"role": "system", "content": prompt})),
    }
}

/// Sets each of `more` in `fields`. Objects are merged, since Gemini keeps the answer's format, the
/// token limit and the temperature under one key.
fn merge<'m>(fields: &mut Value, more: impl IntoIterator<Item = (&'m String, &'m Value)>) {
    for (key, value) in more {
        match (&mut fields[key], value) {
            (group @ Value::Object(_), Value::Object(more)) => merge(group, more),
            (field, _) => *field = value.clone(),
        }
    }
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Request({})", self.fields)
    }
}
