//! One call to a mounted server, with its rounds of questions.

#![allow(deprecated, reason = "2026-07-28 deprecates the log, and still has it")]

use std::sync::OnceLock;

use contract_core::{AskError, Call, Outcome, Shape};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, ElicitRequestParams, ElicitResult,
    ElicitationAction, InputRequest, InputRequiredResult, InputResponses, LoggingLevel,
    RequestMetaObject, ServerResult,
};
use rmcp::service::{PeerRequestOptions, RequestHandle};
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::PATIENCE;
use super::listeners::{Listening, RunningCall};
use crate::exchange::failure_of;

/// How often a server may answer one call with further questions.
const MAX_ROUNDS: usize = 16;

#[derive(Clone)]
pub(super) struct Upstream {
    pub peer: Peer<RoleClient>,
    /// The connection's runtime, so that any executor can run the toolset.
    pub runtime: Handle,
}

/// Tells the server if a request is given up before its answer.
struct CancelOnDrop<'u>(Option<RequestHandle<RoleClient>>, &'u Handle);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(request) = self.0.take() {
            self.1.spawn(request.cancel(None));
        }
    }
}

impl Upstream {
    pub async fn call(&self, name: &str, arguments: Value, call: &Call) -> Outcome {
        let mut parameters = CallToolRequestParams::new(name.to_owned());
        if let Value::Object(arguments) = arguments {
            parameters.arguments = Some(arguments);
        }
        for _ in 0..MAX_ROUNDS {
            let mut asked = match self.request(parameters.clone(), call).await {
                Ok(ServerResult::InputRequiredResult(asked)) => asked,
                Ok(result) => return Outcome::from_mcp(json!(result)),
                Err(error) => return outcome_of(error),
            };
            parameters.request_state = asked.request_state.take();
            parameters.input_responses = match replies_to(asked, call).await {
                Ok(replies) => Some(replies).filter(|replies| !replies.is_empty()),
                Err(error) => return Outcome::Failed(failure_of(&error)),
            };
        }
        Outcome::ToolError(format!(
            "The tool's server was still asking after {MAX_ROUNDS} rounds."
        ))
    }

    async fn request(
        &self,
        parameters: CallToolRequestParams,
        call: &Call,
    ) -> Result<ServerResult, ServiceError> {
        let (questions, mut asked) = mpsc::unbounded_channel();
        let running = RunningCall {
            call: call.clone(),
            progress_token: OnceLock::new(),
            questions,
        };
        let listening = Listening::start(&self.peer, Some(running));
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(parameters));
        let sent = self
            .peer
            .send_cancellable_request(request, self.options())
            .await?;
        if let Some(running) = &listening.0.call {
            running
                .progress_token
                .get_or_init(|| sent.progress_token.clone());
        }
        let mut open = CancelOnDrop(None, &self.runtime);
        let sent = open.0.insert(sent);
        let answer = loop {
            let silence = {
                let _entered = self.runtime.enter();
                tokio::time::sleep(PATIENCE)
            };
            tokio::select! {
                answer = &mut sent.rx => break answer,
                Some((question, reply_to)) = asked.recv() => drop(reply_to.send(ask("question", question, call).await)),
                () = listening.0.heard.notified() => {}
                () = silence, if call.deadline().is_none() => return Err(ServiceError::Timeout { timeout: PATIENCE }),
            }
        };
        open.0 = None;
        // rmcp handles each notification in a task. This lets those that came before the answer run.
        drop(self.runtime.spawn(tokio::task::yield_now()).await);
        answer.unwrap_or(Err(ServiceError::TransportClosed))
    }

    /// On 2026-07-28 a server logs only for a request that names a level.
    fn options(&self) -> PeerRequestOptions {
        let mut options = PeerRequestOptions::no_options();
        if self
            .peer
            .peer_info()
            .is_some_and(|info| !info.protocol_version.has_initialize())
        {
            options
                .meta
                .insert(RequestMetaObject::default())
                .set_log_level(LoggingLevel::Debug);
        }
        options
    }
}

async fn replies_to(asked: InputRequiredResult, call: &Call) -> Result<InputResponses, ErrorData> {
    let mut replies = InputResponses::new();
    for (key, request) in asked.input_requests.into_iter().flatten() {
        let InputRequest::Elicitation(question) = request else {
            return Err(ErrorData::invalid_request(
                "The tool's server asks for a model or for roots, which this client cannot give.",
                None,
            ));
        };
        let reply = ask(&key, question.params, call).await?;
        replies.insert(key, json!(reply));
    }
    Ok(replies)
}

/// Puts a server's question to the call's host.
async fn ask(
    key: &str,
    question: ElicitRequestParams,
    call: &Call,
) -> Result<ElicitResult, ErrorData> {
    let refused = |error: AskError| ErrorData::invalid_request(error.to_string(), None);
    let ElicitRequestParams::FormElicitationParams {
        message,
        requested_schema,
        ..
    } = question
    else {
        return Err(refused(AskError::NoForm("it is a link to open".into())));
    };
    let form = Shape::from_schema(&json!(requested_schema));
    let form = form.map_err(|cause| refused(AskError::NoForm(cause.to_string())))?;
    match call.ask_for(key, &message, &form).await {
        Ok(reply) => Ok(ElicitResult::new(ElicitationAction::Accept).with_content(reply)),
        Err(AskError::Declined) => Ok(ElicitResult::new(ElicitationAction::Decline)),
        Err(AskError::Cancelled) => Ok(ElicitResult::new(ElicitationAction::Cancel)),
        Err(error) => Err(refused(error)),
    }
}

fn outcome_of(error: ServiceError) -> Outcome {
    match error {
        ServiceError::McpError(error) => Outcome::Failed(failure_of(&error)),
        ServiceError::Timeout { timeout } => Outcome::TimedOut(timeout),
        other => Outcome::ToolError(format!(
            "The tool's server did not answer ({other}). The call's work may be partly done."
        )),
    }
}
