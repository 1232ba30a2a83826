//! One `tools/call`: from its request, through the toolset, to its response.

mod client;
mod form;
mod outbox;
mod rounds;

use std::sync::{Arc, Mutex};

use contract_core::{__adapter, Call, Input, Level, McpRevision, Outcome, Toolset};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientCapabilities, JsonObject,
    RequestStateCodec,
};
use serde_json::Value;

use self::client::ClientHost;
pub(crate) use self::client::level_of;
use self::rounds::{Round, StateSigner};
use crate::access::Incoming;
use crate::internal;

/// The arguments as the client wrote them, in a request's extensions. A `Value` has lost repeated
/// keys and the digits of large numbers, and cannot hold all that a model may write.
#[derive(Clone)]
#[cfg_attr(not(any(feature = "stdio", feature = "http")), allow(dead_code))]
pub(crate) struct ArgumentText(pub Arc<str>);

impl ArgumentText {
    pub fn parse(&self) -> Result<JsonObject, ErrorData> {
        serde_json::from_str(&self.0).map_err(|cause| {
            ErrorData::invalid_params(format!("The arguments cannot be read: {cause}."), None)
        })
    }
}

/// The tools that a call goes to, and the server's state that the call needs.
pub(crate) struct CallTarget<'s, C> {
    pub tools: &'s Toolset<C>,
    pub context: &'s C,
    /// The revision in whose form the tools were listed.
    pub listed_revision: McpRevision,
    pub state_codec: Option<&'s RequestStateCodec>,
    pub session_level: Option<&'s Arc<Mutex<Level>>>,
}

/// Cancels the call if its future is dropped, as at a shutdown, so that a sync tool on another
/// thread can stop.
struct CancelOnDrop<'c>(Option<&'c Call>);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.inspect(|call| call.cancel());
    }
}

impl<C> CallTarget<'_, C> {
    pub async fn call(
        &self,
        parameters: CallToolRequestParams,
        incoming: Incoming,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, caller) = (&*parameters.name, &incoming.caller);
        let parsed = Value::Object(parameters.arguments.unwrap_or_default());
        let arguments = match caller.argument_text() {
            Some(ArgumentText(text)) => Input::Text(text),
            None => Input::Value(&parsed),
        };
        let signer = StateSigner {
            state_codec: self.state_codec,
            caller,
            identity: incoming.identity.as_ref(),
            name,
            arguments,
        };
        let has_rounds = caller.revision() >= McpRevision::V2026_07_28;
        let tool = self.tools.get(name);
        let is_forwarding = tool.is_some_and(__adapter::is_forwarding);
        let (state, responses) = (parameters.request_state, parameters.input_responses);
        if let Some(tool) = tool.filter(|_| is_forwarding) {
            let mut exchange = caller.exchange();
            exchange.is_unwatched = !__adapter::watches_outcome_of(&self.tools, tool);
            (exchange.request_state, exchange.input_responses) = (state.clone(), responses.clone());
        }
        let round = has_rounds
            .then(|| Round::resume(&signer, state, responses, is_forwarding))
            .transpose()?;
        let client = ClientHost::new(caller, self.session_level.filter(|_| !has_rounds), round);
        let call = incoming.call.with_host(client.clone());

        let running = async {
            let mut guard = CancelOnDrop(Some(&call));
            // rmcp discards the answer to a cancelled request, but lets its handler run on.
            let cancelling = async {
                caller.request().ct.cancelled().await;
                call.cancel();
                std::future::pending().await
            };
            let outcome = tokio::select! {
                biased;
                never = cancelling => never,
                outcome = self.tools.call_with(self.context, name, arguments, &call) => outcome,
            };
            guard.0 = None;
            client.outbox().close();
            outcome
        };
        let (outcome, ()) = tokio::join!(running, client.outbox().deliver(caller));

        let (own_response, round) = (
            caller.exchange().response_for(&outcome),
            client.take_round(),
        );
        match (own_response, round) {
            (Some(Ok(CallToolResponse::InputRequired(asked))), Some(round)) => {
                round.around(asked, &signer).map(Into::into)
            }
            (Some(response), _) => response,
            (None, round) => self.response(&outcome, round, &signer),
        }
    }

    fn response(
        &self,
        outcome: &Outcome,
        round: Option<Round>,
        signer: &StateSigner<'_>,
    ) -> Result<CallToolResponse, ErrorData> {
        match (outcome, round) {
            (Outcome::UnknownTool { .. }, _) => {
                Err(ErrorData::invalid_params(outcome.text(), None))
            }
            (Outcome::Postponed, Some(round)) => round.postpone(signer).map(Into::into),
            (_, Some(round)) if round.lacked_forms && !outcome.is_success() => {
                let needed = ClientCapabilities::builder().enable_elicitation().build();
                let mut error = ErrorData::missing_required_client_capability(needed);
                error.message = outcome.text().into();
                Err(error)
            }
            _ => result(self.listed_revision, outcome).map(Into::into),
        }
    }
}

fn result(revision: McpRevision, outcome: &Outcome) -> Result<CallToolResult, ErrorData> {
    let mut written = outcome.to_mcp(revision);
    // The structured content is moved, as deserializing would copy all of it.
    let structured = written.get_mut("structuredContent").map(Value::take);
    let mut result: CallToolResult = serde_json::from_value(written).map_err(internal)?;
    result.structured_content = structured;
    Ok(result)
}
