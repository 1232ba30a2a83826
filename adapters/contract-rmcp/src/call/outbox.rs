//! A queue of a tool's progress reports, log messages and questions, which the request's task sends.
//!
//! A tool may report from any thread and never waits. rmcp routes a message to its request's HTTP
//! stream by the task that sends it, and every message must be sent before the result.

#![allow(deprecated, reason = "2026-07-28 deprecates the log, and still has it")]

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use contract_core::AskError;
use rmcp::model::{
    ClientResult, ElicitRequest, ElicitResult, LoggingLevel, LoggingMessageNotificationParam,
    ProgressNotificationParam,
};
use rmcp::service::PeerRequestOptions;
use tokio::sync::{Notify, oneshot};

use crate::{Caller, lock, size};

/// With this many messages waiting, a progress report takes the place of the one before it.
const MERGE_PROGRESS_AT: usize = 256;
/// With this many waiting, log messages are only counted.
const DROP_LOGS_AT: usize = 10_000;

/// Both also hold while the outboxes of the process have this many bytes waiting.
const MAX_BYTES: usize = 32 << 20;
/// An outbox may always hold this much, so that one stalled client does not silence the others.
const OWN_BYTES: usize = 16 << 10;

static ALL_BYTES: AtomicUsize = AtomicUsize::new(0);

type ReplySender = oneshot::Sender<Result<ElicitResult, AskError>>;

enum Message {
    Progress(ProgressNotificationParam),
    Log(LoggingMessageNotificationParam),
    Question(Box<ElicitRequest>, ReplySender),
    /// What follows is for the call's next request.
    Pause,
}

#[derive(Default)]
pub(super) struct Outbox {
    queue: Mutex<Queue>,
    changed: Notify,
}

#[derive(Default)]
struct Queue {
    /// Each message with its size.
    messages: VecDeque<(Message, usize)>,
    bytes: usize,
    last_progress: Option<f64>,
    /// How many log messages found no room, and the level of the last.
    dropped: Option<(usize, LoggingLevel)>,
    is_closed: bool,
}

impl Queue {
    fn has_room(&self, max_messages: usize) -> bool {
        self.messages.len() < max_messages
            && (self.bytes < OWN_BYTES || ALL_BYTES.load(Ordering::Relaxed) < MAX_BYTES)
    }

    fn push(&mut self, message: Message) {
        let held = match &message {
            Message::Progress(report) => report.message.as_ref().map_or(0, String::len),
            Message::Log(message) => size::of_value(&message.data),
            Message::Question(..) | Message::Pause => 0,
        };
        let bytes = size_of::<Message>() + held;
        self.bytes += bytes;
        ALL_BYTES.fetch_add(bytes, Ordering::Relaxed);
        self.messages.push_back((message, bytes));
    }

    fn remove(&mut self, position: usize) -> Option<Message> {
        let (message, bytes) = self.messages.remove(position)?;
        self.bytes -= bytes;
        ALL_BYTES.fetch_sub(bytes, Ordering::Relaxed);
        Some(message)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        if self.bytes > 0 {
            ALL_BYTES.fetch_sub(self.bytes, Ordering::Relaxed);
        }
    }
}

impl Outbox {
    fn change(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = lock(&self.queue);
        if !queue.is_closed {
            change(&mut queue);
            self.changed.notify_one();
        }
    }

    /// Drops a report whose progress does not rise, as MCP requires.
    pub fn progress(&self, report: ProgressNotificationParam) {
        self.change(|queue| {
            if queue
                .last_progress
                .is_some_and(|last| report.progress <= last)
            {
                return;
            }
            queue.last_progress = Some(report.progress);
            if !queue.has_room(MERGE_PROGRESS_AT)
                && matches!(queue.messages.back(), Some((Message::Progress(_), _)))
            {
                queue.remove(queue.messages.len() - 1);
            }
            queue.push(Message::Progress(report));
        });
    }

    pub fn log(&self, message: LoggingMessageNotificationParam) {
        self.change(|queue| {
            if queue.has_room(DROP_LOGS_AT) {
                queue.push(Message::Log(message));
            } else {
                queue.dropped = Some((
                    queue.dropped.map_or(1, |(count, _)| count + 1),
                    message.level,
                ));
            }
        });
    }

    pub async fn ask(&self, request: ElicitRequest) -> Result<ElicitResult, AskError> {
        let (reply_to, reply) = oneshot::channel();
        let question = Message::Question(Box::new(request), reply_to);
        self.change(|queue| queue.push(question));
        let ended = |_| Err(AskError::Failed("the call has ended".into()));
        reply.await.unwrap_or_else(ended)
    }

    /// Ends the delivery for this request, after the messages that are queued.
    pub fn pause(&self) {
        self.change(|queue| queue.push(Message::Pause));
    }

    /// Refuses further messages. Those already queued are still delivered.
    pub fn close(&self) {
        self.change(|queue| {
            if let Some((count, level)) = queue.dropped {
                let note = format!("{count} log messages were dropped, as they came too fast.");
                queue.push(Message::Log(LoggingMessageNotificationParam::new(
                    level,
                    note.into(),
                )));
            }
            queue.is_closed = true;
        });
    }

    /// Ends once the outbox is closed and empty, or at a pause.
    pub async fn deliver(&self, caller: &Caller) {
        loop {
            let (next, is_closed) = {
                let mut queue = lock(&self.queue);
                (queue.remove(0), queue.is_closed)
            };
            match next {
                Some(Message::Pause) => return,
                // Boxed, as most calls send nothing and every call would carry its size.
                Some(message) => Box::pin(send(message, caller)).await,
                None if is_closed => return,
                None => self.changed.notified().await,
            }
        }
    }
}

/// Errors are ignored: a notification fails only if the client has left, which is not the tool's fault.
async fn send(message: Message, caller: &Caller) {
    let request = caller.request();
    match message {
        _ if request.ct.is_cancelled() => {}
        Message::Pause => {}
        // The report may have been made during an earlier request, which had another token.
        Message::Progress(mut report) => {
            if let Some(token) = request.meta.get_progress_token() {
                report.progress_token = token;
                drop(request.peer.notify_progress(report).await);
            }
        }
        Message::Log(message) => drop(request.peer.notify_logging_message(message).await),
        Message::Question(question, reply_to) => send_question(*question, reply_to, caller).await,
    }
}

/// Sends a question, and withdraws it if the call ends before the person answers.
async fn send_question(question: ElicitRequest, mut reply_to: ReplySender, caller: &Caller) {
    let failed = |cause: &dyn std::fmt::Display| Err(AskError::Failed(cause.to_string()));
    let (peer, ended) = (&caller.request().peer, caller.request().ct.clone());
    let sent = peer.send_cancellable_request(question.into(), PeerRequestOptions::no_options());
    let mut open = match sent.await {
        Ok(open) => open,
        Err(cause) => return drop(reply_to.send(failed(&cause))),
    };
    tokio::spawn(async move {
        let reply = tokio::select! {
            reply = &mut open.rx => Some(reply),
            () = reply_to.closed() => None,
            () = ended.cancelled() => None,
        };
        let reply = match reply {
            Some(Ok(Ok(ClientResult::ElicitResult(reply)))) => Ok(reply),
            Some(Ok(Ok(_))) => failed(&"the client's reply has no valid action"),
            Some(Ok(Err(cause))) => failed(&cause),
            Some(Err(_)) => failed(&"the client has left"),
            None => return drop(open.cancel(Some("The call has ended.".into())).await),
        };
        drop(reply_to.send(reply));
    });
}
