//! Serving on standard input and output.
//!
//! rmcp's own transport drops a line that it cannot parse, and the client then waits for ever.
//! Here each line goes through `message`, which has an answer for every request with an id.

mod message;
mod outline;

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};
use std::thread;
use std::time::Duration;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH as MAX_LINE;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{mpsc, oneshot};

use self::message::{Arguments, Received};
use self::outline::Outline;
use crate::Server;

/// How long the last answers may wait for a client that does not read them.
const LAST_WRITE: Duration = Duration::from_secs(5);

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    /// Serves one client on standard input and output, until it leaves. Log to standard error.
    ///
    /// When the input ends, running calls have five seconds to answer, and are then cancelled.
    ///
    /// # Errors
    /// If the client does not speak MCP, or the pipes fail.
    pub async fn serve_stdio(self) -> io::Result<()> {
        let pipes = Pipes::open(Arguments::AsText);
        let (output, running) = (pipes.output.clone(), rmcp::serve_server(self, pipes).await);
        if running.is_err() {
            // rmcp closes only a transport that it has begun to serve.
            output.flush().await;
        }
        let ended = running.map_err(io::Error::other)?.waiting().await;
        ended.map(drop).map_err(io::Error::other)
    }
}

/// Standard input and output for any rmcp handler, in place of `rmcp::transport::stdio()`.
///
/// A request that cannot be read, such as one that holds `1e999`, is answered with an error where
/// rmcp's transport says nothing. [`Server::serve_stdio`] does the same.
pub fn stdio() -> impl Transport<RoleServer, Error = io::Error> + 'static {
    Pipes::open(Arguments::AsValue)
}

/// Each pipe has a thread. A read on tokio's `stdin` would keep the runtime from shutting down.
struct Pipes {
    input: mpsc::Receiver<ClientJsonRpcMessage>,
    output: Output,
    /// rmcp answers only one of two running requests that have the same id.
    running: HashSet<RequestId>,
}

impl Pipes {
    fn open(arguments: Arguments) -> Self {
        let (messages, input) = mpsc::channel(256);
        let (output, lines) = mpsc::unbounded_channel();
        let (output, refusals) = (Output(output.clone()), Output(output));
        thread::spawn(move || read(arguments, &messages, &refusals));
        thread::spawn(move || write(lines));
        Self {
            input,
            output,
            running: HashSet::new(),
        }
    }

    /// False for a request that cannot run.
    fn admits(&mut self, message: &ClientJsonRpcMessage) -> bool {
        match message {
            JsonRpcMessage::Request(request) if !self.running.insert(request.id.clone()) => {
                let cause = "A request with this id is still running.";
                let error = ErrorData::invalid_request(cause, None);
                let refusal = ServerJsonRpcMessage::error(error, Some(request.id.clone()));
                drop(self.output.send(&refusal, None));
                return false;
            }
            JsonRpcMessage::Notification(sent) => {
                if let ClientNotification::CancelledNotification(cancelled) = &sent.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.running.remove(id);
                }
            }
            _ => {}
        }
        true
    }
}

impl Transport<RoleServer> for Pipes {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let answered = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        answered.map(|id| self.running.remove(id));
        // Waiting is what slows a flood of reports. After a result nothing follows, so none waits.
        let is_result = matches!(message, JsonRpcMessage::Response(_));
        let (done, written) = (!is_result).then(oneshot::channel).unzip();
        let queued = self.output.send(&message, done);
        async {
            queued?;
            match written {
                Some(written) => written.await.map_err(|_| io::ErrorKind::BrokenPipe.into()),
                None => Ok(()),
            }
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let message = self.input.recv().await?;
            if self.admits(&message) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.flush().await;
        Ok(())
    }
}

/// Is told when a line has been written.
type Done = Option<oneshot::Sender<()>>;
type Line = (Vec<u8>, Done);

#[derive(Clone)]
struct Output(mpsc::UnboundedSender<Line>);

impl Output {
    fn send(&self, message: &impl serde::Serialize, done: Done) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        let queued = self.0.send((line, done));
        queued.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    async fn flush(&self) {
        let (done, written) = oneshot::channel();
        drop(self.0.send((Vec::new(), Some(done))));
        let _ = tokio::time::timeout(LAST_WRITE, written).await;
    }
}

/// All the lines that are waiting go out in one write.
fn write(mut lines: mpsc::UnboundedReceiver<Line>) -> io::Result<()> {
    let mut batch = Vec::new();
    while lines.blocking_recv_many(&mut batch, 256) > 0 {
        let mut stdout = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
        for (line, _) in &batch {
            stdout.write_all(line)?;
        }
        stdout.flush()?;
        for done in batch.drain(..).filter_map(|(_, done)| done) {
            let _ = done.send(());
        }
    }
    Ok(())
}

fn read(
    arguments: Arguments,
    messages: &mpsc::Sender<ClientJsonRpcMessage>,
    refusals: &Output,
) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    let mut next_piece = || {
        let mut piece = Vec::new();
        let mut limited = stdin.by_ref().take(MAX_LINE as u64 + 1);
        limited.read_until(b'\n', &mut piece).map(|_| piece)
    };
    let goes_on = |piece: &[u8]| piece.len() > MAX_LINE && !piece.ends_with(b"\n");
    loop {
        let mut piece = next_piece()?;
        let received = if piece.is_empty() {
            return Ok(());
        } else if goes_on(&piece) {
            let mut outline = Outline::of(&piece);
            while goes_on(&piece) {
                piece = next_piece()?;
                outline.add(&piece);
            }
            let cause = format!("The message is longer than {} MiB.", MAX_LINE >> 20);
            message::refuse(&outline, ErrorData::invalid_request(cause, None))
        } else {
            message::read(&piece, arguments)
        };
        match received {
            Received::Message(message) => {
                if messages.blocking_send(*message).is_err() {
                    return Ok(());
                }
            }
            Received::Refused(answer) => drop(refusals.send(&answer, None)),
            Received::Nothing => {}
        }
    }
}
