//! Fits what a builder has gathered to what its provider can do.

use serde_json::{Map, Value, json};

use super::offer::Offer;
use super::{CallChoice, Request, RequestBuilder, RequestError};
use crate::agent::http::Endpoint;
use crate::agent::provider::request::{Lack, RequestWriter};
use crate::issue::quote;
use crate::tools::catalog::Definition;
use crate::tools::dialect::Dialect;
use crate::tools::listing::{AnswerSchema, EntryWriter, StrictBudget};

impl<'a> RequestBuilder<'a> {
    /// Writes the request.
    ///
    /// # Errors
    /// If the dialect is MCP or is not the answer's, if a call is required that no tool can take,
    /// if calls are forbidden for Bedrock, which has no way to say so, or if the
    /// [endpoint](Self::endpoint) is no URL or lacks the model that its path names.
    pub fn build(self) -> Result<Request, RequestError> {
        let writer = self.checked_writer()?;
        let endpoint = self.checked_endpoint(writer)?;
        let prompted = self.prompted_answer(writer);
        let native = self.answer.filter(|_| prompted.is_none());
        let budget = native.map_or(StrictBudget::where_it_fits(), |(.., schema)| {
            schema.budget_left
        });
        let mut entry_writer = EntryWriter::new(self.dialect, self.options, budget);
        let forced = self.forced_tool()?;
        let offer = self.offer(writer, forced, &mut entry_writer)?;
        let losses = self.losses(writer, &offer);
        let entries = offer
            .listing
            .entries()
            .iter()
            .map(|entry| entry.json().clone());
        let mut entries = in_namespace(self.namespace, entries.collect());
        entries.extend(offer.provider_search);

        let mut settings = self.settings;
        settings.is_for_other_server = self.dialect == Dialect::LlamaCpp
            || endpoint
                .as_ref()
                .map_or(self.options.is_portable, |it| !it.is_openai());
        let instructions = Some(self.catalog.instructions()).filter(|text| !text.is_empty());
        let unseen = native.filter(|_| writer.lacks.contains(&Lack::ShowingSchema));
        let schema = prompted.or(unseen.map(|(.., schema)| schema));
        let paragraphs = [settings.system, instructions, schema.map(answer_prompt)];
        settings.system = paragraphs
            .into_iter()
            .flatten()
            .filter(|text| !text.trim().is_empty()) // Bedrock and Gemini refuse a blank text.
            .reduce(|text, more| format!("{text}\n\n{more}"));
        if let Some(tool) = forced {
            let name = entry_writer.name_of(tool);
            settings.choice = match self.namespace {
                _ if writer.lacks.contains(&Lack::Forcing) => CallChoice::AtLeastOne,
                Some(namespace) => CallChoice::Only(format!("{namespace}.{name}")),
                None => CallChoice::Only(name),
            };
        }
        let mut request = Request {
            dialect: self.dialect,
            writer,
            endpoint,
            settings,
            answer: native.map_or(Value::Null, |(_, fields, _)| fields.clone()),
            format: self.format,
            entries,
            carried: Map::new(),
            fields: Value::Null,
            losses,
        };
        request.fields = request.write_fields();
        Ok(request)
    }

    /// The answer's schema, if it goes into the system prompt because some models refuse a format.
    pub(super) fn prompted_answer(&self, writer: &RequestWriter) -> Option<&'a AnswerSchema> {
        let has_tools = self.catalog.iter().any(Definition::is_for_model);
        let may_be_refused = writer.lacks.contains(&Lack::AnswerOnSomeModels)
            || (has_tools && writer.lacks.contains(&Lack::AnswerBesideToolsOnSomeModels));
        let (.., schema) = self.answer?;
        (may_be_refused && !self.wants_native_answer).then_some(schema)
    }

    fn checked_writer(&self) -> Result<&'static RequestWriter, RequestError> {
        let provider = self.dialect.provider();
        let has_tools =
            self.catalog.iter().any(Definition::is_for_model) || self.answer_tool()?.is_some();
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
                    && writer.lacks.contains(&Lack::Forbidding) =>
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

    /// The tool that the answer is a call of, if it is one.
    fn answer_tool(&self) -> Result<Option<Definition>, RequestError> {
        match self.format.as_ref().and_then(|format| format.tool()) {
            Some(tool) if self.catalog.get(tool.name()).is_some() => Err(RequestError(format!(
                "the answer is a call of {}, but a tool has that name",
                quote(tool.name())
            ))),
            tool => Ok(tool),
        }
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
    ) -> Result<Offer, RequestError> {
        let answer_tool = self.answer_tool()?;
        let forced = forced.map(|tool| tool.clone().undeferred());
        let tools = self.catalog.iter().chain(&answer_tool).filter_map(|tool| {
            match (&forced, &self.settings.choice) {
                (Some(forced), _) if forced.name() == tool.name() => Some(forced),
                (Some(_), _) if writer.lacks.contains(&Lack::Forcing) => None,
                (_, CallChoice::None) if writer.lacks.contains(&Lack::Choice) => None,
                _ => Some(tool),
            }
        });
        let provider_search = writer.tool_search.filter(|_| !self.searches_locally);
        Ok(Offer::new(
            self.catalog,
            tools,
            provider_search,
            entry_writer,
        ))
    }
}

fn answer_prompt(answer: &AnswerSchema) -> String {
    format!(
        "Write your final answer as JSON that fits this JSON Schema, with no code fence and no \
        words around it:\n{}",
        answer.schema
    )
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
