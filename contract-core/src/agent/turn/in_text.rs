//! What a turn's text means for its calls: it may hold calls, or the arguments of one.

use std::collections::HashMap;

use super::pieces::is_blank_or_empty;
use super::text::{TextCall, find_calls, holds_arguments};
use super::{Delivery, Ending, KnownTools, ToolCall, Transcript};
use crate::agent::provider::{Doubt, SentArguments};
use crate::tools::catalog::Catalog;

/// What reading the text changed.
#[derive(Default)]
pub(super) struct TextReading {
    /// The calls were taken out of the text.
    pub has_replaced_text: bool,
    /// What to tell the model of a call that it wrote as text, and that does not run.
    pub correction: Option<String>,
}

impl Transcript {
    /// `calls` are the turn's structured calls. If there are none, the text's calls are added.
    pub(super) fn read_text(
        &mut self,
        calls: &mut Vec<ToolCall>,
        tools: &KnownTools<'_>,
    ) -> TextReading {
        let is_refused = matches!(self.stop.ending, Ending::Refused | Ending::Blocked);
        let Some(catalog) = tools
            .catalog
            .filter(|_| !self.words.text.is_empty() && !is_refused)
        else {
            return TextReading::default();
        };
        if !calls.is_empty() {
            self.withhold_calls_without_arguments(calls, catalog);
            return TextReading::default();
        }
        let found = find_calls(&self.words.text, catalog);
        if tools.reads_text_calls && !found.calls.is_empty() {
            // In a text that was cut off, a closed call after prose may be a draft in thinking whose
            // opening tag was in the prompt. A further call shows that the model was calling.
            let may_be_draft =
                !self.is_text_whole() && found.calls.len() == 1 && !found.prose.is_empty();
            calls.extend(
                found
                    .calls
                    .into_iter()
                    .map(|call| self.text_call(call, may_be_draft, tools)),
            );
            self.words.text = found.prose;
            return TextReading {
                has_replaced_text: true,
                correction: None,
            };
        }
        if found.correction.is_some() && matches!(self.stop.ending, Ending::Done | Ending::Unstated)
        {
            self.stop.ending = Ending::MalformedCall;
            self.stop.reason = Some("the model wrote a tool call in its text".into());
        }
        TextReading {
            has_replaced_text: false,
            correction: found.correction,
        }
    }

    /// A server whose parser fails half way sends the call with `{}`, and the arguments as text.
    fn withhold_calls_without_arguments(&self, calls: &mut [ToolCall], catalog: &Catalog) {
        let mut verdicts = HashMap::new();
        for call in calls {
            let is_empty = match &call.sent {
                SentArguments::Text(text) => is_blank_or_empty(text),
                SentArguments::Value(value) => value
                    .as_object()
                    .map_or(value.is_null(), serde_json::Map::is_empty),
            };
            if let Some(tool) = catalog.get_for_model(&call.name).filter(|_| is_empty)
                && *verdicts
                    .entry(tool.name())
                    .or_insert_with(|| holds_arguments(&self.words.text, tool))
            {
                call.withhold(Doubt::ArgumentsInText, self.stop.ending);
            }
        }
    }

    fn is_text_whole(&self) -> bool {
        self.words.text.len() <= self.max_bytes
            && match self.stop.ending {
                Ending::Done | Ending::MalformedCall => true,
                Ending::Unstated => self.delivery == Delivery::Whole,
                _ => false,
            }
    }

    fn text_call(&self, found: TextCall, may_be_draft: bool, tools: &KnownTools<'_>) -> ToolCall {
        let mut call = ToolCall::new(
            None,
            &found.name,
            found.arguments.as_deref().unwrap_or("{}"),
        );
        call.origin.namespace = tools
            .namespace
            .filter(|_| self.dialect.provider().reader.has_namespaces)
            .map(str::to_owned);
        let doubt = found
            .arguments
            .err()
            .or(may_be_draft.then_some(Doubt::Cut))
            .or(tools.hides(&found.name).then_some(Doubt::NotForModel));
        if let Some(doubt) = doubt {
            call.withhold(doubt, self.stop.ending);
        }
        call
    }
}
