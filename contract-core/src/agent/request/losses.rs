//! What a request asks for, and its provider cannot do or does only for some models.

use super::offer::Offer;
use super::{CallChoice, RequestBuilder};
use crate::agent::provider::request::{Lack, RequestWriter};
use crate::export::SchemaLoss;
use crate::tools::dialect::Dialect;
use crate::tools::listing::Loss;

impl RequestBuilder<'_> {
    pub(super) fn losses(&self, writer: &RequestWriter, offer: &Offer) -> Vec<Loss> {
        let has_tools = !offer.listing.entries().is_empty();
        let mut losses = offer.listing.losses().to_vec();
        // A request without tools has no listing to be too short.
        losses.retain(|loss| has_tools || loss.keyword() != "tools");
        if let Some((.., schema)) = self.answer {
            losses.extend_from_slice(&schema.losses);
        }
        let mut own = if has_tools {
            self.steering_losses(writer)
        } else {
            Vec::new()
        };
        if offer.provider_search.is_some() {
            let detail = "searches deferred tools only with its newer models; `search_locally` works with all";
            own.push(self.loss("defer_loading", detail));
        }
        if self.prompted_answer(writer).is_some() {
            let detail = "has models that refuse a format here, so the answer's schema is in the \
                system prompt; `native_answer` sends the format";
            own.push(self.loss("answer", detail).routine());
        }
        let is_host_unknown = self.endpoint.is_none() && !self.options.is_portable;
        if self.dialect == Dialect::OpenAiChat
            && self.settings.max_tokens.is_some()
            && is_host_unknown
        {
            let detail = "has a key for the limit that other servers refuse or pass over; for those, set an `endpoint`";
            own.push(self.loss("max_completion_tokens", detail).routine());
        }
        losses.extend(own.into_iter().map(|loss| Loss::new("request", loss)));
        losses
    }

    /// What was asked of the model's calls, and the provider cannot do.
    fn steering_losses(&self, writer: &RequestWriter) -> Vec<SchemaLoss> {
        let needs_a_call = matches!(
            self.settings.choice,
            CallChoice::AtLeastOne | CallChoice::Only(_)
        );
        let may_call = self.settings.choice != CallChoice::None;
        let loss_for = |lack: &Lack| {
            match lack {
            Lack::Choice if needs_a_call => Some(self.loss("tool_choice", "cannot make the model call a tool")),
            Lack::RequiringOnSomeModels if needs_a_call => Some(self.loss(
                "tool_choice",
                "has models that refuse a request which requires a call, the newest Claude among them",
            )),
            Lack::OneCallAtATime if may_call && self.settings.is_one_call_at_a_time => {
                Some(self.loss("parallel_tool_calls", "cannot limit a turn to one call"))
            }
            Lack::CallsBesideAnswer if may_call && self.answer.is_some() => Some(self.loss(
                "tools",
                "holds every turn to the answer's format, so the model may be unable to call a tool; `via_tool_call` lets it",
            )),
            _ => None,
        }
        };
        writer.lacks.iter().filter_map(loss_for).collect()
    }

    /// `detail` is said of the provider.
    fn loss(&self, keyword: &str, detail: &str) -> SchemaLoss {
        SchemaLoss::of_whole(keyword, format!("{} {detail}", self.dialect.label()))
    }
}
