//! One call to a mounted server, with its rounds of questions.

#![allow(deprecated, reason = "2026-07-28 deprecates the log, and still has it")]

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use contract_core::{AskError, Call, Outcome, Shape};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientRequest, CustomRequest, ElicitRequestParams,
    ElicitResult, ElicitationAction, GetExtensions, InputRequest, InputRequiredResult,
    InputResponses, LoggingLevel, RequestMetaObject,
};
use rmcp::service::{PeerRequestOptions, RequestHandle};
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use tokio::time::Sleep;

use super::PATIENCE;
use super::connection::{CLOSED, InputSchema, NO_ANSWER, NOT_SENT, ReadAs, json_of};
use super::error::cause_of;
use super::listeners::{Listening, RunningCall};
use super::servers::{Lease, Supervised};
use crate::exchange::failure_of;

/// How often a server may answer one call with further questions.
const MAX_ROUNDS: u32 = 16;
/// A server that asks nothing, and only wants to be called again, gets this pause for each round
/// so far.
const PAUSE_PER_ROUND: Duration = Duration::from_millis(50);

/// What a tool's entry says of how to call it.
#[derive(Clone, Default)]
pub(super) struct RemoteTool {
    needs_task: bool,
    /// The input schema, if some of the arguments go into HTTP headers too.
    header_schema: Option<InputSchema>,
}

impl RemoteTool {
    pub fn of(entry: &Value) -> Self {
        let schema = &entry["inputSchema"];
        let has_headers = schema.to_string().contains("x-mcp-header");
        Self {
            needs_task: entry["execution"]["taskSupport"] == "required",
            header_schema: has_headers.then(|| InputSchema(Arc::new(schema.clone()))),
        }
    }
}

#[derive(Clone)]
pub(super) struct Upstream {
    pub route: Route,
    /// The connection's runtime, so that any executor can run the toolset.
    pub runtime: Handle,
}

#[derive(Clone)]
pub(super) enum Route {
    /// The user's own connection.
    Fixed(Peer<RoleClient>),
    Supervised(Supervised),
}

impl Upstream {
    pub fn fixed(peer: Peer<RoleClient>, runtime: Handle) -> Self {
        let route = Route::Fixed(peer);
        Self { route, runtime }
    }

    pub async fn call(
        &self,
        name: &str,
        tool: &RemoteTool,
        arguments: Value,
        call: &Call,
    ) -> Outcome {
        let mut parameters = CallToolRequestParams::new(name.to_owned());
        if let Value::Object(arguments) = arguments {
            parameters.arguments = Some(arguments);
        }
        let attempt = |peer| {
            let runtime = &self.runtime;
            Exchange {
                peer,
                runtime,
                tool,
                call,
            }
            .run(parameters.clone())
        };
        let outcome = match &self.route {
            Route::Fixed(peer) => attempt(peer.clone()).await,
            Route::Supervised(server) => {
                let mut dead = None;
                loop {
                    let Lease { peer, number } = match server.lease(dead).await {
                        Ok(lease) => lease,
                        Err(cause) => break Err(cause),
                    };
                    match attempt(peer).await {
                        // The server has not seen the call, so it is safe to send it to the next.
                        Err(_) if dead.is_none() => dead = Some(number),
                        outcome => break outcome,
                    }
                }
            }
        };
        outcome.unwrap_or_else(Outcome::Unavailable)
    }
}

/// One call on one connection.
struct Exchange<'a> {
    peer: Peer<RoleClient>,
    runtime: &'a Handle,
    tool: &'a RemoteTool,
    call: &'a Call,
}

impl Exchange<'_> {
    /// An error says why the call never reached the server.
    async fn run(self, mut parameters: CallToolRequestParams) -> Result<Outcome, String> {
        let mut needs_task = self.tool.needs_task;
        for round in 1..=MAX_ROUNDS {
            let result = match self.request(self.message(&parameters, needs_task)).await {
                Ok(result) => result,
                Err(ServiceError::McpError(error)) if error.code == NOT_SENT && round == 1 => {
                    return Err(error.message.into());
                }
                Err(error) => return Ok(outcome_of(error)),
            };
            if !needs_task && demands_task(&result, &parameters.name) {
                needs_task = true;
                continue;
            }
            if needs_task && result["task"]["taskId"].is_string() {
                let result = self.result_of_task(&result["task"]["taskId"]).await;
                return Ok(result.map_or_else(outcome_of, Outcome::from_mcp));
            }
            if result["resultType"] != "input_required" {
                return Ok(Outcome::from_mcp(result));
            }
            let Ok(mut asked) = serde_json::from_value::<InputRequiredResult>(result) else {
                let text = "The tool's server asked a question that cannot be read.";
                return Ok(Outcome::ToolError(text.into()));
            };
            parameters.request_state = asked.request_state.take();
            parameters.input_responses = match replies_to(asked, self.call).await {
                Ok(replies) => Some(replies).filter(|replies| !replies.is_empty()),
                Err(error) => return Ok(Outcome::Failed(failure_of(&error))),
            };
            if parameters.input_responses.is_none() {
                self.sleep(PAUSE_PER_ROUND * round).await;
            }
        }
        Ok(Outcome::ToolError(format!(
            "The tool's server was still asking after {MAX_ROUNDS} rounds."
        )))
    }

    fn message(&self, parameters: &CallToolRequestParams, needs_task: bool) -> ClientRequest {
        // rmcp has no type for the tasks of 2025-11-25. In later revisions no client asks for one.
        if needs_task && !self.is_stateless() {
            let mut parameters = json!(parameters);
            parameters["task"] = json!({});
            return custom("tools/call", parameters);
        }
        let mut request = CallToolRequest::new(parameters.clone());
        if let Some(schema) = &self.tool.header_schema {
            request.extensions.insert(schema.clone());
        }
        ClientRequest::CallToolRequest(request)
    }

    /// The server answers `tasks/result` once the task has ended.
    async fn result_of_task(&self, id: &Value) -> Result<Value, ServiceError> {
        let task = json!({"taskId": id});
        let cancel = Box::new(custom("tasks/cancel", task.clone()));
        let mut open = CancelOnDrop(Some(Open::Task(self.peer.clone(), cancel)), self.runtime);
        let result = self.request(custom("tasks/result", task)).await?;
        open.0 = None;
        Ok(result)
    }

    async fn request(&self, mut request: ClientRequest) -> Result<Value, ServiceError> {
        let (questions, mut asked) = mpsc::unbounded_channel();
        let running = RunningCall {
            call: self.call.clone(),
            progress_token: OnceLock::new(),
            questions,
        };
        let listening = Listening::start(&self.peer, Some(running));
        request.extensions_mut().insert(ReadAs::ToolResult);
        let sent = self
            .peer
            .send_cancellable_request(request, self.options())
            .await;
        let mut sent =
            sent.map_err(|_| ServiceError::McpError(ErrorData::new(NOT_SENT, CLOSED, None)))?;
        if let Some(running) = &listening.0.call {
            running
                .progress_token
                .get_or_init(|| sent.progress_token.clone());
        }
        let mut answer = std::mem::replace(&mut sent.rx, tokio::sync::oneshot::channel().1);
        let mut open = CancelOnDrop(Some(Open::Request(sent)), self.runtime);
        let answer = loop {
            tokio::select! {
                answer = &mut answer => break answer,
                Some((question, reply_to)) = asked.recv() => {
                    drop(reply_to.send(ask("question", question, self.call).await));
                }
                () = listening.0.heard.notified() => {}
                () = self.sleep(PATIENCE), if self.call.deadline().is_none() => {
                    return Err(ServiceError::Timeout { timeout: PATIENCE });
                }
            }
        };
        open.0 = None;
        // rmcp handles each notification in a task. This lets those that came before the answer run.
        drop(self.runtime.spawn(tokio::task::yield_now()).await);
        answer
            .unwrap_or(Err(ServiceError::TransportClosed))
            .map(json_of)
    }

    fn sleep(&self, duration: Duration) -> Sleep {
        let _entered = self.runtime.enter();
        tokio::time::sleep(duration)
    }

    fn is_stateless(&self) -> bool {
        let info = self.peer.peer_info();
        info.is_some_and(|info| !info.protocol_version.has_initialize())
    }

    /// On 2026-07-28 a server logs only for a request that names a level.
    fn options(&self) -> PeerRequestOptions {
        let mut options = PeerRequestOptions::no_options();
        if self.is_stateless() {
            let meta = options.meta.insert(RequestMetaObject::default());
            meta.set_log_level(LoggingLevel::Debug);
        }
        options
    }
}

/// rmcp's own transports drop `execution` from a listing, so there only the refusal tells that a
/// tool needs a task. These are the TypeScript SDK's words, which it gives before the tool runs.
fn demands_task(result: &Value, name: &str) -> bool {
    let refusal = || format!("MCP error -32601: Tool {name} requires task augmentation");
    let text = result["content"][0]["text"].as_str().unwrap_or_default();
    result["isError"] == true && text.starts_with(&refusal())
}

fn custom(method: &str, parameters: Value) -> ClientRequest {
    ClientRequest::CustomRequest(CustomRequest::new(method, Some(parameters)))
}

/// Tells the server if its work is given up before the answer.
struct CancelOnDrop<'a>(Option<Open>, &'a Handle);

enum Open {
    Request(RequestHandle<RoleClient>),
    /// With the request that cancels it.
    Task(Peer<RoleClient>, Box<ClientRequest>),
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        match self.0.take() {
            Some(Open::Request(request)) => drop(self.1.spawn(request.cancel(None))),
            Some(Open::Task(peer, cancel)) => drop(self.1.spawn(async move {
                drop(tokio::time::timeout(PATIENCE, peer.send_request(*cancel)).await);
            })),
            None => {}
        }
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
        ServiceError::McpError(error) if ![NOT_SENT, NO_ANSWER].contains(&error.code) => {
            Outcome::Failed(failure_of(&error))
        }
        ServiceError::Timeout { timeout } => Outcome::TimedOut(timeout),
        other => Outcome::ToolError(format!(
            "The tool's server did not answer ({}). The call's work may be partly done.",
            cause_of(&other)
        )),
    }
}
