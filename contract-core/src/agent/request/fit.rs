//! Fits what a builder has gathered to what its provider can do.

use serde_json::{Map, Value, json};

use super::offer::Offer;
use super::{CallChoice, Request, RequestBuilder, RequestError};
use crate::agent::http::Endpoint;
use crate::agent::provider::request::{Lacks, RequestWriter};
use crate::export::SchemaLoss;
use crate::issue::quote;
use crate::tools::catalog::Definition;
use crate::tools::listing::{EntryWriter, Loss, StrictBudget};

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
