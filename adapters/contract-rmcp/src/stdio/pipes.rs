//! The two threads that read standard input and write standard output.
//!
//! They are not tokio's, since a read on tokio's `stdin` keeps the runtime from shutting down.

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH as MAX_LINE;
use tokio::sync::{Notify, mpsc, oneshot};

use super::message::{self, Arguments, Received};
use crate::lock;
use crate::outline::Outline;

/// How long the last answers may wait for a client that does not read them.
const LAST_WRITE: Duration = Duration::from_secs(5);
/// How many lines pass between a thread and the connection at a time.
const MAX_LINES: usize = 256;
/// How many bytes the reading thread may be ahead of the connection, beside one line.
const READ_AHEAD: usize = 1 << 20;

/// The lines from the client.
pub(super) struct Input {
    lines: mpsc::Receiver<(Received, usize)>,
    ahead: Arc<ReadAhead>,
}

/// The bytes that have been read, and that the connection has not taken yet.
#[derive(Default)]
struct ReadAhead {
    bytes: Mutex<usize>,
    shrunk: Condvar,
}

impl Input {
    pub fn open(arguments: Arguments) -> Self {
        let (sender, lines) = mpsc::channel(MAX_LINES);
        let ahead = Arc::<ReadAhead>::default();
        let readers_ahead = ahead.clone();
        thread::spawn(move || read(arguments, &sender, &readers_ahead));
        Self { lines, ahead }
    }

    /// The next line with its length in bytes, or `None` at the end of the input.
    pub async fn next(&mut self) -> Option<(Received, usize)> {
        let (received, length) = self.lines.recv().await?;
        let mut bytes = lock(&self.ahead.bytes);
        if *bytes >= READ_AHEAD {
            self.ahead.shrunk.notify_one();
        }
        *bytes -= length;
        Some((received, length))
    }
}

fn read(
    arguments: Arguments,
    lines: &mpsc::Sender<(Received, usize)>,
    ahead: &ReadAhead,
) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    // A piece is a whole line, unless the line is over the limit.
    let mut next_piece = || {
        let mut piece = Vec::new();
        let mut limited = stdin.by_ref().take(MAX_LINE as u64 + 1);
        limited.read_until(b'\n', &mut piece).map(|_| piece)
    };
    let is_partial = |piece: &[u8]| piece.len() > MAX_LINE && !piece.ends_with(b"\n");
    loop {
        let mut piece = next_piece()?;
        let received = if piece.is_empty() {
            return Ok(());
        } else if is_partial(&piece) {
            let mut outline = Outline::of(&piece);
            while is_partial(&piece) {
                piece = next_piece()?;
                outline.add(&piece);
            }
            let cause = format!("The message is longer than {} MiB.", MAX_LINE >> 20);
            message::refuse(&outline, ErrorData::invalid_request(cause, None))
        } else {
            message::read(&piece, arguments)
        };
        *lock(&ahead.bytes) += piece.len();
        if lines.blocking_send((received, piece.len())).is_err() {
            return Ok(());
        }
        drop(piece);
        let is_far_ahead = |bytes: &mut usize| *bytes >= READ_AHEAD;
        drop(ahead.shrunk.wait_while(lock(&ahead.bytes), is_far_ahead));
    }
}

/// Is told when its line has been written.
pub(super) type Receipt = Option<oneshot::Sender<()>>;
type Line = (Vec<u8>, Receipt);

/// The queue of lines for the client. Adding to it never waits.
#[derive(Clone)]
pub(super) struct Output {
    lines: mpsc::UnboundedSender<Line>,
    pub backlog: Arc<Backlog>,
}

/// The bytes that the client has not read yet.
#[derive(Default)]
pub(super) struct Backlog {
    bytes: AtomicUsize,
    /// The answers that wait for the rest of their batch, which are not among `bytes`.
    pub in_batches: AtomicUsize,
    pub shrunk: Notify,
}

impl Backlog {
    pub fn bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }
}

impl Output {
    pub fn open() -> Self {
        let (lines, queued) = mpsc::unbounded_channel();
        let backlog = Arc::<Backlog>::default();
        let writers_backlog = backlog.clone();
        thread::spawn(move || write(queued, &writers_backlog));
        Self { lines, backlog }
    }

    /// Queues one JSON text as a line.
    pub fn send(&self, mut line: Vec<u8>, receipt: Receipt) -> io::Result<()> {
        line.push(b'\n');
        self.backlog.bytes.fetch_add(line.len(), Ordering::Relaxed);
        let queued = self.lines.send((line, receipt));
        queued.map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    pub async fn flush(&self) {
        let (receipt, written) = oneshot::channel();
        drop(self.lines.send((Vec::new(), Some(receipt))));
        let _ = tokio::time::timeout(LAST_WRITE, written).await;
    }
}

/// Writes all the lines that are waiting together. If the pipe is broken they are discarded, and
/// their receipts are dropped unsent.
fn write(mut lines: mpsc::UnboundedReceiver<Line>, backlog: &Backlog) {
    let (mut waiting, mut receipts) = (Vec::new(), Vec::new());
    while lines.blocking_recv_many(&mut waiting, MAX_LINES) > 0 {
        let bytes = waiting.iter().map(|(line, _)| line.len()).sum::<usize>();
        let mut stdout = io::BufWriter::with_capacity(bytes.min(1 << 16), io::stdout().lock());
        let mut is_written = true;
        for (line, receipt) in waiting.drain(..) {
            is_written = is_written && stdout.write_all(&line).is_ok();
            backlog.bytes.fetch_sub(line.len(), Ordering::Relaxed);
            receipts.extend(receipt);
        }
        is_written = is_written && stdout.flush().is_ok();
        for receipt in receipts.drain(..).filter(|_| is_written) {
            let _ = receipt.send(());
        }
        backlog.shrunk.notify_one();
    }
}
