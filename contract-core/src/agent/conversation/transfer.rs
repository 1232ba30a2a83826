//! An exchange over the user's HTTP client: the response's bytes become a turn, or a retry.

use std::error::Error;
use std::future::poll_fn;
use std::io::{ErrorKind, Read};
use std::pin::pin;

use bytes::Buf;
use http::response::Parts;
use http_body::Body;

use super::{ConversationError, Exchange};
use crate::agent::answer::{AnswerError, ResponseFormat};
use crate::agent::http::{BodyDecoder, HttpError};
use crate::agent::provider::Ending;
use crate::agent::stream::CallStream;
use crate::agent::turn::{Turn, UNCLOSED};

type ClientError = Box<dyn Error + Send + Sync>;

const READ_BYTES: usize = 16 << 10;

impl<'c, C: ?Sized> Exchange<'c, C> {
    /// Has `client` send the [request](crate::Request::http), and reads the response, be it whole or
    /// a stream. For reqwest, `client` is `async |http| reqwest.execute(http.try_into()?).await`,
    /// and for hyper it is `|http| hyper.request(http)`.
    ///
    /// `show` is called whenever more has arrived, to show text, thinking, calls or a partial
    /// answer. A whole response arrives all at once.
    ///
    /// A failure that is [worth a retry](HttpError::retry_delay) is given as `Some`, and the next
    /// step asks for the request again. That includes a stream which breaks off, so take back what
    /// was shown of it. None of its calls runs.
    ///
    /// # Errors
    /// If the request has no [endpoint](crate::RequestBuilder::endpoint) or has failed for good, or
    /// if the provider broke the turn off. The history is then as it was.
    pub async fn send<F, R, B, E>(
        self,
        client: impl FnOnce(http::Request<String>) -> F,
        show: impl FnMut(&mut CallStream<'c, C>),
    ) -> Result<Option<HttpError>, ConversationError>
    where
        F: Future<Output = Result<R, E>>,
        R: Into<http::Response<B>>,
        B: Body<Error: Into<ClientError>>,
        E: Into<ClientError>,
    {
        let (head, body) = match client(self.http()?).await {
            Ok(response) => response.into().into_parts(),
            Err(error) => return self.fail(lost(&*error.into())),
        };
        let (mut transfer, mut body) = (Transfer::new(self, &head, show), pin!(body));
        while let Some(frame) = poll_fn(|task| body.as_mut().poll_frame(task)).await {
            let data = match frame {
                Ok(frame) => frame.into_data(),
                Err(error) => return transfer.exchange.fail(lost(&*error.into())),
            };
            if let Ok(mut data) = data
                && !transfer.push(&data.copy_to_bytes(data.remaining()))
            {
                break;
            }
        }
        transfer.finish()
    }

    /// [`send`](Self::send), for a client that blocks. The client must give a failed status as a
    /// response. For ureq, set `http_status_as_error(false)`, and pass
    /// `|http| ureq.run(http).map(|response| response.map(Body::into_reader))`.
    ///
    /// # Errors
    /// As `send`.
    pub fn send_blocking<B: Read, E: Into<ClientError>>(
        self,
        client: impl FnOnce(http::Request<String>) -> Result<http::Response<B>, E>,
        show: impl FnMut(&mut CallStream<'c, C>),
    ) -> Result<Option<HttpError>, ConversationError> {
        let (head, mut body) = match client(self.http()?) {
            Ok(response) => response.into_parts(),
            Err(error) => return self.fail(lost(&*error.into())),
        };
        let (mut transfer, mut buffer) = (Transfer::new(self, &head, show), vec![0; READ_BYTES]);
        loop {
            match body.read(&mut buffer) {
                Ok(length) if length > 0 && transfer.push(&buffer[..length]) => {}
                Ok(_) => return transfer.finish(),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return transfer.exchange.fail(lost(&error)),
            }
        }
    }

    fn http(&self) -> Result<http::Request<String>, ConversationError> {
        let http = self.request.http(self.conversation.history());
        http.map_err(ConversationError::Request)
    }

    /// Has the next step send the request again, if that is worth it.
    fn fail(self, error: HttpError) -> Result<Option<HttpError>, ConversationError> {
        let (conversation, error) = (self.conversation, error.without_key(self.request.key()));
        conversation.retry_delay = error.retry_delay(conversation.failures);
        if conversation.retry_delay.is_none() {
            conversation.failures = 0;
            return Err(ConversationError::Http(error));
        }
        conversation.failures += 1;
        Ok(Some(error))
    }
}

/// Names the innermost cause. The outer ones say little, and have the URL, which may hold a key.
fn lost(mut error: &dyn Error) -> HttpError {
    while let Some(source) = error.source() {
        error = source;
    }
    HttpError::connection(error)
}

/// A response that is arriving.
struct Transfer<'c, C: ?Sized, S> {
    exchange: Exchange<'c, C>,
    decoder: BodyDecoder,
    stream: CallStream<'c, C>,
    /// The last error that an event has reported.
    reported: Option<HttpError>,
    show: S,
}

impl<'c, C: ?Sized, S: FnMut(&mut CallStream<'c, C>)> Transfer<'c, C, S> {
    fn new(exchange: Exchange<'c, C>, head: &Parts, show: S) -> Self {
        let mut stream = CallStream::new(exchange.request.dialect(), exchange.tools);
        if let Some(format) = exchange.request.answer_format() {
            stream = stream.with_answer(format);
        }
        Self {
            exchange,
            decoder: BodyDecoder::new(head.status, &head.headers),
            stream,
            reported: None,
            show,
        }
    }

    /// Takes the next bytes. False means that more are of no use.
    fn push(&mut self, bytes: &[u8]) -> bool {
        let read = self.decoder.push(bytes, |event| {
            self.reported = HttpError::in_event(&event).or(self.reported.take());
            self.stream.push(&event);
            (self.show)(&mut self.stream);
        });
        read.is_ok() && !self.stream.is_over_limit()
    }

    fn finish(mut self) -> Result<Option<HttpError>, ConversationError> {
        let exchange = self.exchange;
        let whole = self.decoder.end(|event| {
            self.reported = HttpError::in_event(&event).or(self.reported.take());
            self.stream.push(&event);
            (self.show)(&mut self.stream);
        });
        let (turn, reported) = match whole {
            Err(error) => return exchange.fail(error),
            Ok(None) => {
                let turn = self.stream.into_turn();
                if !self.decoder.has_said_done() && exchange.has_broken_off(&turn) {
                    exchange.conversation.count_usage(&turn);
                    return exchange.fail(HttpError::connection(UNCLOSED));
                }
                (turn, self.reported)
            }
            Ok(Some(response)) => {
                let reported = HttpError::in_event(&response);
                let turn = match exchange.tools.read(exchange.request.dialect(), &response) {
                    Ok(turn) => turn,
                    Err(error) => {
                        return exchange.fail(reported.ok_or(ConversationError::Response(error))?);
                    }
                };
                self.stream.show_whole(&response);
                (self.show)(&mut self.stream);
                (turn, reported)
            }
        };
        let failure = if turn.reason() == Some(UNCLOSED) {
            Some(HttpError::connection(UNCLOSED))
        } else {
            reported.filter(|_| turn.ending() == Ending::Interrupted)
        };
        if let Some(failure) = failure {
            exchange.conversation.count_usage(&turn);
            return exchange.fail(failure);
        }
        exchange.receive(turn).map(|()| None)
    }
}

impl<C: ?Sized> Exchange<'_, C> {
    /// Whether a stream that needs no closing event may have stopped in the middle of its answer.
    fn has_broken_off(&self, turn: &Turn) -> bool {
        let has_no_end = turn.ending() == Ending::Unstated
            && turn.reason().is_none()
            && !turn.dialect().provider().reader.always_closes;
        // Calls and a typed answer show by themselves whether they are whole. A text does not.
        let is_cut = |format: &ResponseFormat| {
            matches!(format.read_turn(turn), Err(AnswerError::CutOff { .. }))
        };
        has_no_end && turn.is_final() && self.request.answer_format().is_none_or(is_cut)
    }
}
