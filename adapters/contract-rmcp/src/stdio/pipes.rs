//! The two threads that read standard input and write standard output.
//!
//! They are not tokio's, since a read on tokio's `stdin` keeps the runtime from shutting down.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH as MAX_LINE;
use tokio::sync::{Notify, mpsc, oneshot};

use super::message::{self, Arguments, Received};
use super::outline::Outline;

/// How long the last answers may wait for a client that does not read them.
const LAST_WRITE: Duration = Duration::from_secs(5);
/// How many lines pass between a thread and the connection at a time.
const BATCH: usize = 256;

/// Each line from the client, with its length in bytes. The channel closes when the input ends.
pub(super) type Input = mpsc::Receiver<(Received, usize)>;

pub(super) fn open_input(arguments: Arguments) -> Input {
    let (lines, input) = mpsc::channel(BATCH);
    thread::spawn(move || read(arguments, &lines));
    input
}

fn read(arguments: Arguments, lines: &mpsc::Sender<(Received, usize)>) -> io::Result<()> {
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
        if lines.blocking_send((received, piece.len())).is_err() {
            return Ok(());
        }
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

    pub fn send(&self, message: &impl serde::Serialize, receipt: Receipt) -> io::Result<()> {
        let mut line = Vec::with_capacity(256);
        serde_json::to_writer(&mut line, message)?;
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
    let mut batch = Vec::new();
    while lines.blocking_recv_many(&mut batch, BATCH) > 0 {
        let bytes = batch.iter().map(|(line, _)| line.len()).sum::<usize>();
        let mut stdout = io::BufWriter::with_capacity(bytes.min(1 << 16), io::stdout().lock());
        let written = batch
            .iter()
            .try_for_each(|(line, _)| stdout.write_all(line));
        let is_written = written.and_then(|()| stdout.flush()).is_ok();
        for (_, receipt) in batch.drain(..) {
            if let Some(receipt) = receipt.filter(|_| is_written) {
                let _ = receipt.send(());
            }
        }
        backlog.bytes.fetch_sub(bytes, Ordering::Relaxed);
        backlog.shrunk.notify_one();
    }
}
