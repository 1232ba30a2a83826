//! The transport that rmcp sees: it decides when each request starts, and who runs it.
//!
//! A request waits in a queue while the client is behind with its reading, or while the window is
//! full. Notifications and responses never wait, so a cancellation always gets through.
//!
//! A [`Server`](crate::Server)'s calls and listings are spawned here, and their answers go straight
//! to the output. That saves two trips through rmcp's event loop. All else is handed to rmcp.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::answers::Destination;
use super::message::{Arguments, Received};
use super::pipes::{Input, Output};
use super::queue::{Queue, Request, WaitingRequest};
use super::window::{RunningRequest, SLOW, Window};
use crate::cancelled::{CancelledIds, answered_id, still_running};
use crate::{background, batch, blocking, internal, lock};

/// No request starts while the client has this many bytes left to read.
const PAUSE_STARTING_AT: usize = 1 << 20;
/// No input is read while the client has this many bytes left to read.
const PAUSE_READING_AT: usize = 64 << 20;
/// With this many requests running, any further one but a ping is refused.
const MAX_RUNNING: usize = 1024;
/// How long calls have to answer once the input has ended.
const LAST_ANSWERS: Duration = Duration::from_secs(5);
/// How long the calls that are then cancelled have to clean up.
const LAST_CLEANUP: Duration = Duration::from_secs(2);

/// Runs requests about tools without rmcp's event loop.
pub(super) trait ToolRunner: Send {
    fn takes(&self, request: &ClientRequest) -> bool;
    fn spawn(&self, request: Box<Request>, responder: Responder);
    fn cancel_waiting_calls(&self);
}

/// The part of a connection that its spawned requests use.
struct Shared {
    window: Mutex<Window>,
    output: Output,
    request_ended: Notify,
}

/// Sends the answer to a spawned request.
pub(super) struct Responder {
    shared: Arc<Shared>,
    id: RequestId,
    token: CancellationToken,
}

impl Responder {
    pub fn token(&self) -> &CancellationToken {
        &self.token
    }

    /// Sends nothing if the request was cancelled, since its id may belong to a new request by now.
    pub fn send(self, answer: &ServerJsonRpcMessage) {
        let mut window = lock(&self.shared.window);
        if !self.token.is_cancelled()
            && let Some(request) = window.remove(&self.id)
        {
            drop(window);
            request.destination.answer(answer, &self.shared.output);
        }
        // As rmcp does, which ends any work that a tool has tied to the token.
        self.token.cancel();
        self.shared.request_ended.notify_one();
    }
}

pub(super) struct Connection {
    input: Input,
    shared: Arc<Shared>,
    runner: Option<Box<dyn ToolRunner>>,
    waiting: Queue,
    /// Notifications and responses on their way to rmcp. Only a batch brings more than one.
    for_rmcp: VecDeque<ClientJsonRpcMessage>,
    /// Whether the client has asked for the revision that has batches.
    takes_batches: bool,
    /// Requests that rmcp was running when they were cancelled.
    cancelled: CancelledIds,
    /// The server's own requests, such as questions, that the client has not answered.
    unanswered: HashSet<RequestId>,
    next_slow_count: Instant,
    /// When to stop waiting for answers. `None` until the input ends.
    deadline: Option<Instant>,
}

impl Connection {
    pub fn open(runner: Option<Box<dyn ToolRunner>>) -> Self {
        Self {
            input: Input::open(match runner {
                Some(_) => Arguments::AsText,
                None => Arguments::AsValue,
            }),
            shared: Arc::new(Shared {
                window: Mutex::default(),
                output: Output::open(),
                request_ended: Notify::new(),
            }),
            runner,
            waiting: Queue::default(),
            for_rmcp: VecDeque::new(),
            takes_batches: false,
            cancelled: CancelledIds::default(),
            unanswered: HashSet::new(),
            next_slow_count: Instant::now(),
            deadline: None,
        }
    }

    pub fn output(&self) -> Output {
        self.shared.output.clone()
    }

    /// Takes one line of input, or one message of a batch.
    fn accept(&mut self, received: Received, bytes: usize, destination: &Destination) {
        let message = match received {
            Received::Message(message) => *message,
            Received::Refused(refusal) => return destination.send(&refusal, &self.shared.output),
            Received::Batch(messages) => return self.accept_batch(messages, bytes),
            Received::Nothing => return,
        };
        match message {
            JsonRpcMessage::Request(request) => {
                if let ClientRequest::InitializeRequest(hello) = &request.request {
                    self.takes_batches = hello.params.protocol_version.as_str() == batch::REVISION;
                }
                if let Err((id, error)) = self.waiting.push(request, bytes, destination) {
                    destination.refuse(id, error, &self.shared.output);
                }
                return;
            }
            JsonRpcMessage::Notification(ref sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.cancel(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {
                if let Some(id) = answered_id(&message) {
                    self.unanswered.remove(id);
                }
            }
        }
        self.for_rmcp.push_back(message);
    }

    fn accept_batch(&mut self, messages: Vec<Received>, bytes: usize) {
        let (batch, bytes_each) = (Destination::batch(self.output()), bytes / messages.len());
        for received in messages {
            match received {
                Received::Message(message) if !self.takes_batches => {
                    if let Some((_, id)) = message.into_request() {
                        batch.refuse(id, batch::wrong_revision(), &self.shared.output);
                    }
                }
                _ => self.accept(received, bytes_each, &batch),
            }
        }
    }

    fn cancel(&mut self, id: &RequestId) {
        let running = lock(&self.shared.window).remove(id);
        match running.map(|request| request.token) {
            Some(Some(token)) => token.cancel(),
            Some(None) => self.cancelled.insert(id),
            None => self.waiting.remove(id),
        }
    }

    /// Starts the waiting requests that may start, up to the first one that is for rmcp.
    fn start_waiting(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.shared.output.backlog.bytes() < PAUSE_STARTING_AT {
            let mut window = lock(&self.shared.window);
            let WaitingRequest {
                request,
                bytes,
                destination,
            } = self.waiting.pop_if(|bytes| window.has_room_for(bytes))?;
            let (id, started) = (request.id.clone(), Instant::now());
            self.deadline = self.deadline.map(|_| started + LAST_ANSWERS);
            if let Some(error) = self.refusal(&request, &window) {
                destination.refuse(id, error, &self.shared.output);
                continue;
            }
            let mut running = RunningRequest {
                started,
                bytes,
                token: None,
                destination,
            };
            let runner = self.runner.as_ref();
            let Some(runner) = runner.filter(|runner| runner.takes(&request.request)) else {
                window.insert(id, running);
                return Some(JsonRpcMessage::Request(*request));
            };
            let (shared, token) = (self.shared.clone(), CancellationToken::new());
            running.token = Some(token.clone());
            window.insert(id.clone(), running);
            drop(window);
            runner.spawn(request, Responder { shared, id, token });
        }
        None
    }

    fn refusal(&self, request: &Request, window: &Window) -> Option<ErrorData> {
        let is_ping = matches!(request.request, ClientRequest::PingRequest(_));
        if window.contains(&request.id) {
            Some(still_running())
        } else if window.len() >= MAX_RUNNING && !is_ping {
            Some(internal(format!(
                "The server is busy with {MAX_RUNNING} other requests, so this one did not run. Try again later."
            )))
        } else {
            self.cancelled.refusal(&request.id)
        }
    }

    /// Waits for the next line of input. `None` if something else has changed first.
    async fn next_line(&mut self) -> Option<(Received, usize)> {
        let backlog = &self.shared.output.backlog;
        let has_memory = !self.waiting.holds_up_input() && backlog.bytes() < PAUSE_READING_AT;
        let may_read = has_memory && self.deadline.is_none();
        let line = if may_read && self.waiting.is_empty() {
            self.input.next().await
        } else {
            tokio::select! {
                biased;
                line = self.input.next(), if may_read => line,
                () = self.shared.request_ended.notified() => return None,
                () = backlog.shrunk.notified() => return None,
                () = sleep_until(self.next_slow_count) => {
                    let now = Instant::now();
                    lock(&self.shared.window).count_slow(now);
                    self.next_slow_count = now + SLOW / 4;
                    return None;
                }
            }
        };
        if line.is_none() {
            self.deadline = Some(Instant::now() + LAST_ANSWERS);
        }
        line
    }
}

/// Every spawned request holds the shared part until it ends, even if it was cancelled.
fn has_spawned_requests(shared: &Arc<Shared>) -> bool {
    Arc::strong_count(shared) > 1
}

impl Transport<RoleServer> for Connection {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let output = &self.shared.output;
        let mut written = None;
        let mut queued = Ok(());
        if let Some(id) = answered_id(&message) {
            let request = lock(&self.shared.window).remove(id);
            let destination = request.map_or(Destination::OwnLine, |it| it.destination);
            destination.answer(&message, output);
        } else {
            if let JsonRpcMessage::Request(request) = &message {
                self.unanswered.insert(request.id.clone());
            }
            // Waiting for the write slows down a flood of notifications. The window limits answers.
            let (receipt, receiver) = oneshot::channel();
            written = Some(receiver);
            queued = serde_json::to_vec(&message)
                .map_err(io::Error::from)
                .and_then(|line| output.send(line, Some(receipt)));
        }
        async {
            queued?;
            match written {
                Some(written) => written.await.map_err(|_| io::ErrorKind::BrokenPipe.into()),
                None => Ok(()),
            }
        }
    }

    /// The end of the input is held back until the spawned requests are done, because rmcp must
    /// keep running to send their notifications.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(message) = self.for_rmcp.pop_front().or_else(|| self.start_waiting()) {
                return Some(message);
            }
            if let Some(deadline) = self.deadline {
                if let Some(id) = self.unanswered.extract_if(|_| true).next() {
                    let error = ErrorData::internal_error("The client has left.", None);
                    return Some(ClientJsonRpcMessage::error(error, Some(id)));
                }
                let is_done = self.waiting.is_empty() && !has_spawned_requests(&self.shared);
                let is_late = Instant::now() >= deadline;
                if let Some(runner) = self.runner.as_ref().filter(|_| is_done || is_late) {
                    runner.cancel_waiting_calls();
                }
                if is_late || (is_done && background::is_idle()) {
                    return None;
                }
            }
            if let Some((received, bytes)) = self.next_line().await {
                self.accept(received, bytes, &Destination::OwnLine);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        std::mem::take(&mut *lock(&self.shared.window)).cancel_all();
        let shared = &self.shared;
        let cleaned_up = async {
            while has_spawned_requests(shared) || !background::is_idle() {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            blocking::all_finished().await;
        };
        let _ = tokio::join!(
            timeout(LAST_CLEANUP, cleaned_up),
            self.shared.output.flush()
        );
        Ok(())
    }
}
