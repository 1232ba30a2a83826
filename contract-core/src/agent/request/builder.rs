//! Gathers what a request is to say.

use std::sync::Arc;

use serde_json::Value;

use super::{CallChoice, RequestSettings};
#[cfg(doc)]
use crate::Request;
use crate::agent::answer::ResponseFormat;
use crate::tools::Toolset;
use crate::tools::catalog::Catalog;
use crate::tools::dialect::Dialect;
use crate::tools::listing::{AnswerSchema, ListingOptions};

/// Builds a [`Request`]. It comes from [`Toolset::request`].
///
/// What the provider cannot do is an error of [`build`](Self::build), or is among the request's
/// [losses](Request::losses).
///
/// ```
/// use contract_core::{Dialect, Toolset};
///
/// # let tools = Toolset::<()>::new();
/// let request = tools.request(Dialect::Ollama).model("qwen3").max_tokens(500).stream(false).build()?;
/// assert_eq!(request.fields()["options"]["num_predict"], 500);
/// # Ok::<(), contract_core::RequestError>(())
/// ```
#[must_use]
#[derive(Clone)]
pub struct RequestBuilder<'a> {
    pub(super) dialect: Dialect,
    pub(super) catalog: &'a Catalog,
    pub(super) namespace: Option<&'a str>,
    pub(super) settings: RequestSettings,
    pub(super) options: ListingOptions,
    /// The answer's dialect, fields and schema.
    pub(super) answer: Option<(Dialect, &'a Value, &'a AnswerSchema)>,
    /// The answer's format, also where the answer is a call and `answer` is `None`.
    pub(super) format: Option<Arc<ResponseFormat>>,
    pub(super) wants_native_answer: bool,
    pub(super) searches_locally: bool,
    /// The base URL, and the key for it.
    pub(super) endpoint: Option<(String, Option<String>)>,
}

/// Asking a model.
impl<C: ?Sized> Toolset<C> {
    /// Starts a request that offers these tools.
    pub fn request(&self, dialect: Dialect) -> RequestBuilder<'_> {
        RequestBuilder {
            dialect,
            catalog: self.catalog(),
            namespace: self.namespace_in(dialect),
            settings: RequestSettings::default(),
            options: ListingOptions::new(),
            answer: None,
            wants_native_answer: false,
            format: None,
            searches_locally: false,
            endpoint: None,
        }
    }
}

impl<'a> RequestBuilder<'a> {
    /// Makes the model call this tool. Use such a request for one turn: in a loop, the model could
    /// never give its answer.
    pub fn force(mut self, name: &str) -> Self {
        self.settings.choice = CallChoice::Only(name.to_owned());
        self
    }

    /// Makes the model call some tool.
    pub fn require_call(mut self) -> Self {
        self.settings.choice = CallChoice::AtLeastOne;
        self
    }

    /// Lets the model call no tool, as for a last turn in which it must answer.
    pub fn forbid_calls(mut self) -> Self {
        self.settings.choice = CallChoice::None;
        self
    }

    /// Lets the model make at most one call in a turn.
    #[doc(alias("parallel_tool_calls", "disable_parallel_tool_use"))]
    pub fn one_call_at_a_time(mut self) -> Self {
        self.settings.is_one_call_at_a_time = true;
        self
    }

    /// Asks for a typed answer. Where a provider limits what is strict in one request, the answer
    /// gets its share first, and tools that no longer fit are listed without strict mode.
    ///
    /// For Bedrock, and for Gemini beside tools, the schema goes into the system prompt, as only some
    /// models take a [format](Self::native_answer) there. llama.cpp and Ollama get both, since they
    /// do not show a format to the model. The answer is checked either way.
    pub fn answer<T>(mut self, format: &'a ResponseFormat<T>) -> Self {
        let parts = (format.dialect, format.fields(), format.exported());
        self.answer = format.tool().is_none().then_some(parts);
        self.format = Some(Arc::new(format.untyped()));
        self
    }

    /// Has the provider hold the model to the [answer](Self::answer)'s format even where only some
    /// models take that: on Bedrock, and beside tools on Gemini, which takes it from version 3.
    pub fn native_answer(mut self) -> Self {
        self.wants_native_answer = true;
        self
    }

    /// Sends Bedrock the images and documents in tools' results, which Claude and Nova take and
    /// other models refuse. Without this, [`Request::body`] has a line of text in their place.
    pub fn media_results(mut self) -> Self {
        self.settings.has_media_results = true;
        self
    }

    /// Sets how the tools are listed.
    pub fn listing(self, options: ListingOptions) -> Self {
        Self { options, ..self }
    }

    /// Offers `search_tools` for the [deferred](Toolset::defer) tools even to Anthropic and OpenAI's
    /// Responses API, whose own searches only their newer models have.
    pub fn search_locally(self) -> Self {
        Self {
            searches_locally: true,
            ..self
        }
    }

    /// Names the model. Gemini's `generateContent` and Bedrock take the model from the URL instead.
    pub fn model(mut self, model: &str) -> Self {
        self.settings.model = Some(model.to_owned());
        self
    }

    /// Sets the system prompt, which the tools' [instructions](Toolset::with_instructions) follow.
    /// Where the prompt is a message, it is in [`Request::body`] and not in the fields.
    pub fn system(mut self, prompt: &str) -> Self {
        self.settings.system = Some(prompt.to_owned());
        self
    }

    /// Limits the tokens of each turn. Anthropic needs a limit, so without one
    /// [`Request::body`] gives it 4,096.
    ///
    /// Chat Completions has two keys for the limit. OpenAI's and Azure's hosts get
    /// `max_completion_tokens`, and any other [endpoint](Self::endpoint) gets `max_tokens`. Without
    /// an endpoint it is the first, unless the listing is [portable](ListingOptions::portable). To
    /// choose, set a [field](Self::field) instead.
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        self.settings.max_tokens = Some(max_tokens);
        self
    }

    /// Says whether to stream. Gemini's `generateContent` and Bedrock take this from the URL.
    /// Without it [`Request::http`] asks for a whole response, though a bare body makes Ollama stream.
    pub fn stream(mut self, stream: bool) -> Self {
        self.settings.stream = Some(stream);
        self
    }

    /// Adds a field of the provider's own to the body, such as `temperature`. An object is merged
    /// into one that is already there, and null takes a field out.
    pub fn field(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.extra.insert(key.to_owned(), value.into());
        self
    }

    /// Says where [`Request::http`] goes: the base URL as the provider's SDK takes it, such as
    /// `https://api.openai.com/v1`, `https://api.anthropic.com` or `http://localhost:11434`.
    ///
    /// `key` goes to this URL alone. There is no default URL, and no key is read from the
    /// environment. Bedrock takes an API key here; without one, sign the request yourself.
    #[doc(alias("base_url", "api_key"))]
    pub fn endpoint(mut self, base_url: &str, key: Option<&str>) -> Self {
        self.endpoint = Some((base_url.to_owned(), key.map(str::to_owned)));
        self
    }
}

impl std::fmt::Debug for RequestBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RequestBuilder")
            .field("dialect", &self.dialect)
            .finish_non_exhaustive()
    }
}
