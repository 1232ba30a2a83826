//! What goes out to a model: the tools, the tool choice and the answer's format, as one object.

mod builder;
mod deferred;
mod error;

use serde_json::{Value, json};

pub use self::builder::RequestBuilder;
pub(super) use self::builder::in_namespace;
use self::deferred::Unlisted;
pub use self::error::RequestError;
use crate::agent::provider::request::{RequestParts, RequestWriter, ToolChoice};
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
    settings: RequestSettings,
    /// The fields that ask for a typed answer.
    answer: Value,
    /// The entries of the tools that every request lists.
    entries: Vec<Value>,
    /// The deferred tools that are listed only once a search has found them.
    unlisted: Option<Unlisted>,
    fields: Value,
    losses: Vec<Loss>,
}

#[derive(Clone, Default)]
struct RequestSettings {
    choice: CallChoice,
    is_one_call_at_a_time: bool,
    model: Option<String>,
    system: Option<String>,
    max_tokens: Option<u32>,
    stream: Option<bool>,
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
    /// The object to merge into a request's body. With deferred tools, use [`body`](Self::body).
    pub fn fields(&self) -> &Value {
        &self.fields
    }

    /// The whole body: the [fields](Self::fields), the system prompt, and `history` under the
    /// provider's key. The deferred tools that a search in `history` found are listed last.
    pub fn body(&self, history: &[Value]) -> Value {
        let found = self.unlisted.as_ref().map(|tools| tools.found_in(history));
        let mut body = match found.filter(|found| !found.is_empty()) {
            Some(found) => self.write_fields(found),
            None => self.fields.clone(),
        };
        let system = self
            .settings
            .system
            .as_ref()
            .filter(|_| self.writer.system_is_message);
        let system = system.map(|text| json!({"role": "system", "content": text}));
        body[self.writer.history_key] = system.into_iter().chain(history.iter().cloned()).collect();
        body
    }

    /// A message from the user, to append to the conversation.
    pub fn user_message(&self, text: &str) -> Value {
        (self.writer.user_says)(text)
    }

    /// The dialect that the request is written in.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// What the provider cannot be told: of the tools, of the answer, and of the tool choice.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    fn write_fields(&self, more_entries: Vec<Value>) -> Value {
        let entries = Vec::from_iter(self.entries.iter().cloned().chain(more_entries));
        // Providers refuse a choice in a request without tools.
        let has_tools = !entries.is_empty();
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
                grouped(self.dialect, entries)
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
            stream: settings.stream,
        }));
        // Gemini keeps the answer's format and the token limit under one key.
        for (key, of_answer) in self.answer.as_object().into_iter().flatten() {
            match (&mut fields[key], of_answer) {
                (Value::Object(group), Value::Object(more)) => group.extend(more.clone()),
                (field, _) => *field = of_answer.clone(),
            }
        }
        fields
    }
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Request({})", self.fields)
    }
}
