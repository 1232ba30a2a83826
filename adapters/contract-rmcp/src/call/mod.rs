//! One `tools/call`: from its request, through the toolset, to its response.
//!
//! | File | Job |
//! |---|---|
//! | `run` | runs the call, and cancels it |
//! | `client`, `outbox`, `form` | the tool's reports and questions, on their way to the client |
//! | `rounds`, `state`, `waiting` | asking on 2026-07-28, where a reply is another request |

mod client;
mod form;
mod outbox;
mod rounds;
mod run;
mod state;
mod waiting;

use std::sync::{Arc, Mutex};

use contract_core::{__adapter, Call, Input, Level, McpRevision, Outcome, Toolset};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientCapabilities,
    InputRequiredResult, InputResponses, JsonObject, RequestStateCodec,
};
use serde_json::Value;

use self::client::ClientHost;
pub(crate) use self::client::level_of;
use self::rounds::Rounds;
use self::run::Run;
use self::state::{State, StateSigner, ToolState};
pub(crate) use self::waiting::WaitingCalls;
use crate::access::Incoming;
use crate::exchange::RmcpResponse;
use crate::{internal, size};

const NO_ROOM: &str = "too many calls are waiting for a reply. Try again later.";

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

#[derive(Clone)]
enum Arguments {
    Text(ArgumentText),
    Value(Arc<Value>),
}

impl Arguments {
    fn input(&self) -> Input<'_> {
        match self {
            Self::Text(text) => Input::Text(&text.0),
            Self::Value(value) => Input::Value(value),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.0.len(),
            Self::Value(value) => size::of_value(value),
        }
    }
}

/// The tools that a call goes to, and the server's state that the call needs.
pub(crate) struct CallTarget<'s, C> {
    pub tools: Arc<Toolset<Arc<C>>>,
    pub context: &'s Arc<C>,
    /// The revision in whose form the tools were listed.
    pub listed_revision: McpRevision,
    /// Set on a replica, where a call does not wait for a reply but starts again.
    pub state_codec: Option<&'s RequestStateCodec>,
    pub waiting: &'s Arc<WaitingCalls>,
    pub session_level: Option<&'s Arc<Mutex<Level>>>,
}

impl<C: Send + Sync + 'static> CallTarget<'_, C> {
    pub async fn call(
        &self,
        parameters: CallToolRequestParams,
        incoming: &Incoming,
        call: Call,
    ) -> RmcpResponse {
        let caller = &incoming.caller;
        let arguments = match caller.argument_text() {
            Some(text) => Arguments::Text(text.clone()),
            None => Arguments::Value(Arc::new(parameters.arguments.unwrap_or_default().into())),
        };
        let signer = StateSigner {
            state_codec: self.state_codec,
            caller,
            identity: incoming.identity.as_ref(),
            name: &parameters.name,
            arguments: arguments.input(),
        };
        let state = self.open_state(parameters.request_state, &signer)?;
        let responses = parameters.input_responses;
        let mut resumed = None;
        if let Some(ticket) = state.as_ref().and_then(|state| state.ticket) {
            let none = InputResponses::new();
            let replies = responses.as_ref().unwrap_or(&none);
            resumed = self
                .waiting
                .take(ticket, |run| run.resume(caller, replies))?;
        }
        let mut run = resumed
            .unwrap_or_else(|| self.start(&signer, arguments.clone(), state, responses, call));

        loop {
            if let Some(outcome) = run.advance(&incoming.request_token).await {
                return self.response(&outcome, &run.client, &signer);
            }
            run.detach();
            let questions = run.client.open_questions()?;
            if questions.is_empty() || incoming.request_token.is_cancelled() {
                continue;
            }
            let Some(ticket) = self.waiting.admit(run.bytes(arguments.bytes())) else {
                run.client.fail_open_questions(NO_ROOM);
                continue;
            };
            let state = signer.close(&State {
                ticket: Some(ticket),
                ..State::default()
            })?;
            self.waiting.keep(ticket, run);
            return Ok(InputRequiredResult::new(Some(questions), Some(state)).into());
        }
    }

    /// An adopted tool gets any state that is not ours. A tool that is hidden by now is not resumed.
    fn open_state(
        &self,
        sealed: Option<String>,
        signer: &StateSigner<'_>,
    ) -> Result<Option<State>, ErrorData> {
        let Some(sealed) = sealed else {
            return Ok(None);
        };
        let Some(tool) = self.tools.get(signer.name) else {
            return Ok(None);
        };
        match signer.open(&sealed) {
            Ok(state) => Ok(Some(state)),
            Err(_) if __adapter::is_adopted(tool) => Ok(Some(State {
                of_tool: Some(ToolState {
                    request_state: Some(sealed),
                }),
                ..State::default()
            })),
            Err(refusal) => Err(refusal),
        }
    }

    fn start(
        &self,
        signer: &StateSigner<'_>,
        arguments: Arguments,
        mut state: Option<State>,
        responses: Option<InputResponses>,
        call: Call,
    ) -> Run {
        let (caller, name) = (signer.caller, signer.name.to_owned());
        if let Some(tool) = self.tools.get(&name).filter(|it| __adapter::is_adopted(it)) {
            let mut exchange = caller.exchange();
            exchange.is_unwatched = !__adapter::watches_outcome_of(&*self.tools, tool);
            // Replies to a hook's questions are not for the tool.
            if state.as_ref().is_none_or(|state| state.of_tool.is_some()) {
                let of_tool = state.as_mut().and_then(|state| state.of_tool.take());
                exchange.request_state = of_tool.and_then(|state| state.request_state);
                exchange.input_responses.clone_from(&responses);
            }
        }
        let rounds = (caller.revision() >= McpRevision::V2026_07_28).then(|| {
            let earlier = state.map(|state| state.questions);
            Rounds::new(earlier, responses.unwrap_or_default())
        });
        let waits = self.state_codec.is_none();
        let client = ClientHost::new(caller, self.session_level, rounds, waits);
        let call = call.with_host(client.clone());
        let (tools, context, own_call) = (self.tools.clone(), self.context.clone(), call.clone());
        let outcome = Box::pin(async move {
            let arguments = arguments.input();
            tools.call_with(&context, &name, arguments, &own_call).await
        });
        Run::new(client, call, outcome)
    }

    fn response(
        &self,
        outcome: &Outcome,
        client: &ClientHost,
        signer: &StateSigner<'_>,
    ) -> RmcpResponse {
        let own_response = {
            let mut exchange = client.caller().exchange();
            exchange.has_invalid_arguments = matches!(outcome, Outcome::InvalidArguments(_));
            exchange.response_for(outcome)
        };
        let own_response = own_response.filter(|it| !self.must_wrap(signer.name, it));
        match (own_response, outcome, client.take_rounds()) {
            (Some(Ok(CallToolResponse::InputRequired(asked))), _, Some(rounds))
                if !rounds.asked.is_empty() =>
            {
                self.with_earlier_replies(asked, rounds, signer)
            }
            (Some(response), ..) => response,
            (None, Outcome::UnknownTool { .. }, _) => {
                Err(ErrorData::invalid_params(outcome.text(), None))
            }
            (None, Outcome::Postponed, Some(rounds)) => {
                let questions = rounds.open_questions()?;
                let state = signer.close(&State {
                    questions: rounds.asked,
                    ..State::default()
                })?;
                Ok(InputRequiredResult::new(Some(questions), Some(state)).into())
            }
            (None, _, Some(rounds)) if rounds.lacked_forms && !outcome.is_success() => {
                let needed = ClientCapabilities::builder().enable_elicitation().build();
                let mut error = ErrorData::missing_required_client_capability(needed);
                error.message = outcome.text().into();
                Err(error)
            }
            _ => result(self.listed_revision, outcome).map(Into::into),
        }
    }

    /// Whether a result of rmcp's has a value that we have listed inside `{"result": …}`.
    fn must_wrap(&self, name: &str, response: &RmcpResponse) -> bool {
        let Ok(CallToolResponse::Complete(result)) = response else {
            return false;
        };
        let is_listed_by_us = |tool: &contract_core::Tool<_>| {
            !__adapter::is_adopted(tool) && tool.definition().output().is_some()
        };
        self.listed_revision < McpRevision::V2026_07_28
            && (result.structured_content.as_ref()).is_some_and(|value| !value.is_object())
            && self.tools.get(name).is_some_and(is_listed_by_us)
    }

    /// An adopted tool's own input request, after a hook has asked. The call starts again, so the
    /// replies to the hook must come back too, and our state is put around the tool's.
    fn with_earlier_replies(
        &self,
        mut asked: InputRequiredResult,
        rounds: Rounds,
        signer: &StateSigner<'_>,
    ) -> RmcpResponse {
        let mut state = State {
            ticket: None,
            questions: rounds.asked,
            of_tool: Some(ToolState {
                request_state: asked.request_state.take(),
            }),
        };
        if self.state_codec.is_none() {
            let no_room = || internal(format!("The user could not be asked: {NO_ROOM}"));
            state.ticket = Some(self.waiting.admit(0).ok_or_else(no_room)?);
        }
        asked.request_state = Some(signer.close(&state)?);
        Ok(asked.into())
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
