//! Gathers what a request is to say, and fits that to what its provider can do.

use serde_json::{Map, Value, json};

use super::offer::Offer;
use super::{CallChoice, Request, RequestError, RequestSettings};
use crate::agent::answer::ResponseFormat;
use crate::agent::http::Endpoint;
use crate::agent::provider::request::{Lacks, RequestWriter};
use crate::export::SchemaLoss;
use crate::issue::quote;
use crate::tools::Toolset;
use crate::tools::catalog::{Catalog, Definition};
use crate::tools::dialect::Dialect;
use crate::tools::listing::{AnswerSchema, EntryWriter, ListingOptions, Loss, StrictBudget};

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
    dialect: Dialect,
    catalog: &'a Catalog,
    namespace: Option<&'a str>,
    settings: RequestSettings,
    options: ListingOptions,
    /// The answer's dialect, fields and schema.
    answer: Option<(Dialect, &'a Value, &'a AnswerSchema)>,
    searches_locally: bool,
    /// The base URL, and the key for it.
    endpoint: Option<(String, Option<String>)>,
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
    pub fn answer<T>(mut self, format: &'a ResponseFormat<T>) -> Self {
        self.answer = Some((format.dialect, format.fields(), format.exported()));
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

    /// Writes the request.
    ///
    /// # Errors
    /// If the dialect is MCP or is not the answer's, if a call is required that no tool can take,
    /// if calls are forbidden for Bedrock, which has no way to say so, or if the
    /// [endpoint](Self::endpoint) is no URL or lacks the model that its path names.
    pub fn build(self) -> Result<Request, RequestError> {
        let writer = self.checked_writer()?;
        let endpoint = self.checked_endpoint(writer)?;
        let budget = self
            .answer
            .map_or(StrictBudget::where_it_fits(), |(.., schema)| {
                schema.budget_left
            });
        let mut entry_writer = EntryWriter::new(self.dialect, self.options, budget);
        let forced = self.forced_tool()?;
        let Offer {
            listing,
            provider_search,
        } = self.offer(writer, forced, &mut entry_writer);
        let entries = listing.entries().iter().map(|entry| entry.json().clone());
        let mut entries = in_namespace(self.namespace, entries.collect());
        entries.extend(provider_search);

        let mut losses = listing.losses().to_vec();
        losses.retain(|loss| !(entries.is_empty() && loss.keyword() == "tools"));
        losses.extend(
            self.answer
                .iter()
                .flat_map(|(.., schema)| schema.losses.clone()),
        );
        losses.extend(
            self.steering_losses(writer)
                .into_iter()
                .filter(|_| !entries.is_empty()),
        );
        let mut settings = self.settings;
        settings.system = match (settings.system, self.catalog.instructions()) {
            (prompt, instructions) if instructions.is_empty() => prompt,
            (Some(prompt), instructions) => Some(format!("{prompt}\n\n{instructions}")),
            (None, instructions) => Some(instructions),
        };
        if let Some(tool) = forced {
            settings.choice = match writer.lacks.contains(&Lacks::Forcing) {
                true => CallChoice::AtLeastOne,
                false => CallChoice::Only(entry_writer.name_of(tool)),
            };
        }
        let mut request = Request {
            dialect: self.dialect,
            writer,
            endpoint,
            settings,
            answer: self
                .answer
                .map_or(Value::Null, |(_, fields, _)| fields.clone()),
            entries,
            carried: Map::new(),
            fields: Value::Null,
            losses,
        };
        request.fields = request.write_fields();
        Ok(request)
    }

    fn checked_writer(&self) -> Result<&'static RequestWriter, RequestError> {
        let provider = self.dialect.provider();
        let has_tools = self.catalog.iter().any(Definition::is_for_model);
        let choice = &self.settings.choice;
        Err(RequestError(match (provider.request, self.answer) {
            (None, _) => {
                "MCP is not a model API, and has no such request: use a listing".to_owned()
            }
            (_, Some((other, ..))) if other != self.dialect => {
                format!(
                    "the request is for {}, but its answer's format is for {other}",
                    self.dialect
                )
            }
            _ if *choice == CallChoice::AtLeastOne && !has_tools => {
                "cannot require a call: there is no tool for a model".to_owned()
            }
            (Some(writer), _)
                if *choice == CallChoice::None
                    && has_tools
                    && writer.lacks.contains(&Lacks::Forbidding) =>
            {
                format!(
                    "cannot forbid calls: {} has no such tool choice",
                    self.dialect.label()
                )
            }
            (Some(writer), _) => return Ok(writer),
        }))
    }

    fn checked_endpoint(&self, writer: &RequestWriter) -> Result<Option<Endpoint>, RequestError> {
        let Some((base_url, key)) = &self.endpoint else {
            return Ok(None);
        };
        let (model, streams) = (
            self.settings.model.as_deref(),
            self.settings.stream == Some(true),
        );
        Endpoint::new(&writer.route, base_url, key.as_deref(), model, streams)
            .map(Some)
            .map_err(|cause| RequestError(cause.to_owned()))
    }

    fn forced_tool(&self) -> Result<Option<&'a Definition>, RequestError> {
        let CallChoice::Only(name) = &self.settings.choice else {
            return Ok(None);
        };
        let tool = self.catalog.get(name).filter(|tool| tool.is_for_model());
        tool.map(Some).ok_or_else(|| {
            let hint = self
                .catalog
                .suggest(name)
                .map(|meant| format!("; did you mean {}?", quote(meant)));
            RequestError(format!(
                "cannot force a call to {}: there is no such tool for a model{}",
                quote(name),
                hint.unwrap_or_default()
            ))
        })
    }

    /// Where the provider lacks a choice, leaving tools out takes its place.
    fn offer(
        &self,
        writer: &RequestWriter,
        forced: Option<&Definition>,
        entry_writer: &mut EntryWriter,
    ) -> Offer {
        let forced = forced.map(|tool| tool.clone().undeferred());
        let tools = self
            .catalog
            .iter()
            .filter_map(|tool| match (&forced, &self.settings.choice) {
                (Some(forced), _) if forced.name() == tool.name() => Some(forced),
                (Some(_), _) if writer.lacks.contains(&Lacks::Forcing) => None,
                (_, CallChoice::None) if writer.lacks.contains(&Lacks::Choice) => None,
                _ => Some(tool),
            });
        let provider_search = writer.tool_search.filter(|_| !self.searches_locally);
        Offer::new(self.catalog, tools, provider_search, entry_writer)
    }

    /// What was asked of the model's calls, and the provider cannot do.
    fn steering_losses(&self, writer: &RequestWriter) -> Vec<Loss> {
        let needs_a_call = matches!(
            self.settings.choice,
            CallChoice::AtLeastOne | CallChoice::Only(_)
        );
        let may_call = self.settings.choice != CallChoice::None;
        let wishes = [
            (
                Lacks::Choice,
                needs_a_call,
                "tool_choice",
                "cannot make the model call a tool",
            ),
            (
                Lacks::OneCallAtATime,
                self.settings.is_one_call_at_a_time && may_call,
                "parallel_tool_calls",
                "cannot limit a turn to one call",
            ),
            (
                Lacks::CallsBesideAnswer,
                self.answer.is_some() && may_call,
                "tools",
                "holds every turn to the answer's format, so the model may be unable to call a tool",
            ),
        ];
        let label = self.dialect.label();
        let unmet = wishes
            .into_iter()
            .filter(|(lack, is_wished, ..)| *is_wished && writer.lacks.contains(lack));
        unmet
            .map(|(.., keyword, detail)| {
                Loss::new(
                    "request",
                    SchemaLoss::of_whole(keyword, format!("{label} {detail}")),
                )
            })
            .collect()
    }
}

/// The entries as the Responses API lists them in a namespace, or as they are without one.
fn in_namespace(namespace: Option<&str>, entries: Vec<Value>) -> Vec<Value> {
    match namespace.filter(|_| !entries.is_empty()) {
        Some(name) => {
            vec![json!({"type": "namespace", "name": name, "description": name, "tools": entries})]
        }
        None => entries,
    }
}

impl std::fmt::Debug for RequestBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RequestBuilder")
            .field("dialect", &self.dialect)
            .finish_non_exhaustive()
    }
}
