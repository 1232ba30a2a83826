//! One `tools/call`: from its request, through the toolset's one path, to its response.

mod client;
mod form;
mod outbox;
mod rounds;

use std::sync::{Arc, Mutex};

use contract_core::{Call, Dialect, Input, Level, McpRevision, Outcome, ToolCall, Toolset};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientCapabilities, JsonObject,
    RequestStateCodec,
};
use serde_json::Value;

use self::client::Client;
pub(crate) use self::client::level_of;
use self::rounds::{Round, Seal};
use crate::access::Visit;
use crate::internal;

/// The arguments as the client wrote them, in a request's extensions. A `Value` has lost repeated
/// keys and the digits of large numbers, and cannot hold all that a model may write.
#[derive(Clone)]
#[cfg_attr(not(feature = "stdio"), allow(dead_code))]
pub(crate) struct ArgumentText(pub Box<str>);

impl ArgumentText {
    pub fn parse(&self) -> Result<JsonObject, ErrorData> {
        serde_json::from_str(&self.0).map_err(|cause| {
            ErrorData::invalid_params(format!("The arguments cannot be read: {cause}."), None)
        })
    }
}

/// What a call goes to.
pub(crate) struct Target<'s, C> {
    pub tools: &'s Toolset<C>,
    pub context: &'s C,
    /// The revision in whose form the tools were listed.
    pub form: McpRevision,
    pub signer: Option<&'s RequestStateCodec>,
    pub session_level: Option<&'s Arc<Mutex<Level>>>,
}

/// Tells a tool on another thread when nobody waits for it any more, as at a shutdown.
struct Abandoned<'c>(Option<&'c Call>);

impl Drop for Abandoned<'_> {
    fn drop(&mut self) {
        self.0.inspect(|call| call.cancel());
    }
}

impl<C> Target<'_, C> {
    pub async fn call(
        &self,
        parameters: CallToolRequestParams,
        visit: Visit,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, caller) = (&*parameters.name, &visit.caller);
        let parsed = Value::Object(parameters.arguments.unwrap_or_default());
        let arguments = match caller.request().extensions.get() {
            Some(ArgumentText(text)) => Input::Text(text),
            None => Input::Value(&parsed),
        };
        let seal = Seal {
            signer: self.signer,
            caller,
            identity: visit.identity.as_ref(),
            name,
            arguments,
        };
        let has_rounds = caller.revision() >= McpRevision::V2026_07_28;
        let round = has_rounds
            .then(|| Round::resume(&seal, parameters.request_state, parameters.input_responses))
            .transpose()?;
        let client = Client::new(caller, self.session_level.filter(|_| !has_rounds), round);
        let call = visit.call.with_host(client.clone());

        let running = async {
            let mut abandoned = Abandoned(Some(&call));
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
            abandoned.0 = None;
            client.outbox().close();
            outcome
        };
        let (outcome, ()) = tokio::join!(running, client.outbox().deliver(caller));

        match (&outcome, client.take_round()) {
            (Outcome::UnknownTool { .. }, _) => {
                Err(ErrorData::invalid_params(outcome.text(), None))
            }
            (Outcome::Postponed, Some(round)) => round.postpone(&seal).map(Into::into),
            (_, Some(round)) if round.lacked_forms && !outcome.is_success() => {
                let needed = ClientCapabilities::builder().enable_elicitation().build();
                let mut error = ErrorData::missing_required_client_capability(needed);
                error.message = outcome.text().into();
                Err(error)
            }
            _ => result(self.form, &outcome).map(Into::into),
        }
    }
}

fn result(form: McpRevision, outcome: &Outcome) -> Result<CallToolResult, ErrorData> {
    let mut written = Dialect::McpAt(form).result(&ToolCall::new(None, "", ""), outcome);
    // Moved across, as deserializing would build it again.
    let structured = written.get_mut("structuredContent").map(Value::take);
    let mut result: CallToolResult = serde_json::from_value(written).map_err(internal)?;
    result.structured_content = structured;
    Ok(result)
}
