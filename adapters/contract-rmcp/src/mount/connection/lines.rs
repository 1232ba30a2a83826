//! Messages as lines of a byte stream, such as a program's standard input and output.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use super::link::{CLOSED, Inbox, Incoming, Link, Outbox};
use super::message::{self, Kind, MAX_TEXT_BYTES, NO_ANSWER, NOT_SENT};
use crate::outline::Outline;

/// A line over the limit is skipped, so that it costs only its own call. This ends an endless one.
const MAX_SKIPPED_BYTES: usize = 256 << 20;

impl Link {
    pub(in crate::mount) async fn over_stream(
        mut self,
        read: impl AsyncRead + Unpin,
        write: impl AsyncWrite + Unpin,
    ) {
        let cause = self.exchange_lines(read, write).await;
        self.end(cause).await;
    }

    /// Runs until either side closes, and says why it ended.
    pub(super) async fn exchange_lines(
        &mut self,
        read: impl AsyncRead + Unpin,
        write: impl AsyncWrite + Unpin,
    ) -> String {
        tokio::select! {
            Err(cause) = read_lines(read, &self.inbox) => cause.to_string(),
            () = write_lines(write, &mut self.outbox, &self.inbox) => CLOSED.into(),
            () = self.inbox.0.closed() => CLOSED.into(),
        }
    }
}

async fn write_lines(mut stream: impl AsyncWrite + Unpin, outbox: &mut Outbox, inbox: &Inbox) {
    while let Some(outgoing) = outbox.recv().await {
        let written = async {
            let mut line = serde_json::to_vec(&outgoing.message)?;
            line.push(b'\n');
            stream.write_all(&line).await
        };
        let failure = match written.await {
            Ok(()) => stream.flush().await.err().map(|cause| (NO_ANSWER, cause)),
            Err(cause) => Some((NOT_SENT, cause)),
        };
        let id = outgoing.request_id();
        drop(outgoing);
        if let Some((code, cause)) = failure {
            inbox.fail(id, code, cause).await;
        }
    }
    drop(stream.shutdown().await);
}

/// Ends only with an error, as the end of the stream is one to those who wait for an answer.
async fn read_lines(stream: impl AsyncRead + Unpin, inbox: &Inbox) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let mut piece = next_piece(&mut stream).await?;
        if ends_line(&piece) {
            inbox.put(Incoming::Text(piece)).await;
            continue;
        }
        // The id may stand at either end of the line.
        let (mut outline, mut skipped, mut is_reported) = (Outline::default(), 0, false);
        loop {
            outline.add(&piece);
            if let (Kind::Answer(id), false) = (Kind::of(&outline), is_reported) {
                inbox.fail(Some(id), NO_ANSWER, message::too_long()).await;
                is_reported = true;
            }
            if ends_line(&piece) {
                break;
            }
            skipped += piece.len();
            if skipped > MAX_SKIPPED_BYTES {
                return Err(io::Error::other(message::too_long()));
            }
            piece = next_piece(&mut stream).await?;
        }
    }
}

/// A whole line, or as much of it as the limit allows.
async fn next_piece(stream: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut piece = Vec::new();
    let mut limited = stream.take(MAX_TEXT_BYTES as u64 + 1);
    if limited.read_until(b'\n', &mut piece).await? == 0 {
        return Err(io::Error::other(CLOSED));
    }
    Ok(piece)
}

fn ends_line(piece: &[u8]) -> bool {
    piece.len() <= MAX_TEXT_BYTES || piece.ends_with(b"\n")
}
