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
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, JsonRpcRequest,
    RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::message::{Arguments, Received};
use super::pipes::{Input, Output, open_input};
use super::window::{Owner, SLOW, Window};
use crate::cancelled::CancelledIds;
use crate::{blocking, lock};

/// No request starts while the client has this many bytes left to read.
const PAUSE_STARTING_AT: usize = 1 << 20;
/// No input is read while waiting requests and unread answers take this many bytes.
const PAUSE_READING_AT: usize = 32 << 20;
/// Roughly what a waiting request takes beside its text.
const REQUEST_OVERHEAD: usize = 512;
/// How long calls have to answer once the input has ended.
const LAST_ANSWERS: Duration = Duration::from_secs(5);
/// How long the calls that are then cancelled have to clean up.
const LAST_CLEANUP: Duration = Duration::from_secs(2);

pub(super) type Request = JsonRpcRequest<ClientRequest>;

/// Runs requests about tools without rmcp's event loop.
pub(super) trait ToolRunner: Send {
    fn takes(&self, request: &ClientRequest) -> bool;
    fn spawn(&self, request: Box<Request>, responder: Responder);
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
        let is_wanted = !self.token.is_cancelled() && window.remove(&self.id).is_some();
        drop(window);
        if is_wanted {
            drop(self.shared.output.send(answer, None));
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
    /// The requests that have not started, each with its size in bytes.
    waiting: VecDeque<(Box<Request>, usize)>,
    waiting_bytes: usize,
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
            input: open_input(match runner {
                Some(_) => Arguments::AsText,
                None => Arguments::AsValue,
            }),
            shared: Arc::new(Shared {
                window: Mutex::default(),
                output: Output::open(),
                request_ended: Notify::new(),
            }),
            runner,
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            cancelled: CancelledIds::default(),
            unanswered: HashSet::new(),
            next_slow_count: Instant::now(),
            deadline: None,
        }
    }

    pub fn output(&self) -> Output {
        self.shared.output.clone()
    }

    /// Takes one line of input, and gives the message that rmcp should get at once, if any.
    fn accept(&mut self, received: Received, bytes: usize) -> Option<ClientJsonRpcMessage> {
        let message = match received {
            Received::Message(message) => *message,
            Received::Refused(answer) => {
                drop(self.shared.output.send(&answer, None));
                return None;
            }
            Received::Nothing => return None,
        };
        match message {
            JsonRpcMessage::Request(request) => {
                let bytes = bytes + REQUEST_OVERHEAD;
                self.waiting_bytes += bytes;
                self.waiting.push_back((Box::new(request), bytes));
                return None;
            }
            JsonRpcMessage::Notification(ref sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.cancel(id);
                }
            }
            JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => {
                answered_id(&message).map(|id| self.unanswered.remove(id));
            }
        }
        Some(message)
    }

    fn cancel(&mut self, id: &RequestId) {
        let mut window = lock(&self.shared.window);
        match window.remove(id) {
            Some(Owner::Connection(token)) => token.cancel(),
            Some(Owner::Rmcp) => self.cancelled.insert(id),
            None => {
                let position = self
                    .waiting
                    .iter()
                    .position(|(request, _)| request.id == *id);
                let removed = position.and_then(|position| self.waiting.remove(position));
                self.waiting_bytes -= removed.map_or(0, |(_, bytes)| bytes);
            }
        }
    }

    /// Starts the waiting requests that may start, up to the first one that is for rmcp.
    fn start_waiting(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.waiting.is_empty() && self.shared.output.backlog.bytes() < PAUSE_STARTING_AT {
            let (mut window, now) = (lock(&self.shared.window), Instant::now());
            if !window.has_room() {
                return None;
            }
            let (request, bytes) = self.waiting.pop_front()?;
            self.waiting_bytes -= bytes;
            self.deadline = self.deadline.map(|_| now + LAST_ANSWERS);

            let id = request.id.clone();
            let still_running = "A request with this id is still running.";
            let refusal = match window.contains(&id) {
                true => Some(ErrorData::invalid_request(still_running, None)),
                false => self.cancelled.refusal(&id),
            };
            if let Some(error) = refusal {
                let refusal = ServerJsonRpcMessage::error(error, Some(id));
                drop(self.shared.output.send(&refusal, None));
            } else if let Some(runner) = &self.runner
                && runner.takes(&request.request)
            {
                let (shared, token) = (self.shared.clone(), CancellationToken::new());
                window.insert(id.clone(), Owner::Connection(token.clone()), now);
                drop(window);
                runner.spawn(request, Responder { shared, id, token });
            } else {
                window.insert(id, Owner::Rmcp, now);
                return Some(JsonRpcMessage::Request(*request));
            }
        }
        None
    }

    /// Waits for the next line of input. `None` if something else has changed first.
    async fn next_line(&mut self) -> Option<(Received, usize)> {
        let backlog = &self.shared.output.backlog;
        let has_memory = self.waiting_bytes + backlog.bytes() < PAUSE_READING_AT;
        let may_read = has_memory && self.deadline.is_none();
        let line = if may_read && self.waiting.is_empty() {
            self.input.recv().await
        } else {
            tokio::select! {
                biased;
                line = self.input.recv(), if may_read => line,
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

    fn has_unfinished_requests(&self) -> bool {
        !self.waiting.is_empty() || lock(&self.shared.window).tokens().next().is_some()
    }
}

/// The id of the request that a message answers.
fn answered_id<Q, R, N>(message: &JsonRpcMessage<Q, R, N>) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        JsonRpcMessage::Request(_) | JsonRpcMessage::Notification(_) => None,
    }
}

impl Transport<RoleServer> for Connection {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = answered_id(&message);
        answered.map(|id| lock(&self.shared.window).remove(id));
        if let JsonRpcMessage::Request(request) = &message {
            self.unanswered.insert(request.id.clone());
        }
        // Waiting for the write slows down a flood of notifications. The window limits answers.
        let (receipt, written) = answered.is_none().then(oneshot::channel).unzip();
        let queued = self.shared.output.send(&message, receipt);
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
            if let Some(request) = self.start_waiting() {
                return Some(request);
            }
            if let Some(deadline) = self.deadline {
                if let Some(id) = self.unanswered.extract_if(|_| true).next() {
                    let error = ErrorData::internal_error("The client has left.", None);
                    return Some(ClientJsonRpcMessage::error(error, Some(id)));
                }
                if !self.has_unfinished_requests() || Instant::now() >= deadline {
                    return None;
                }
            }
            if let Some((received, bytes)) = self.next_line().await
                && let Some(message) = self.accept(received, bytes)
            {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        let window = std::mem::take(&mut *lock(&self.shared.window));
        window.tokens().for_each(CancellationToken::cancel);
        let cleaned_up = async {
            // Every spawned request holds the shared part until it ends.
            while Arc::strong_count(&self.shared) > 1 {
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
