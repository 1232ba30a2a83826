//! The HTTP client for one server, and what its failures mean.

use std::error::Error;
use std::sync::Arc;

use reqwest::redirect::Policy;
use reqwest::{Client, Response, StatusCode, Url};
use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use serde::Deserialize;

use crate::mount::connection::message::{MAX_TEXT_BYTES, NO_ANSWER, NOT_SENT, too_long};

const MAX_REDIRECTS: usize = 5;
/// How much of the body of a refusal is read, and how many of its characters are quoted.
const MAX_REFUSAL_BYTES: usize = 64 << 10;
const MAX_QUOTED_CHARACTERS: usize = 200;

pub(super) fn new(url: &Url) -> Result<Client, Box<dyn Error>> {
    #[allow(deprecated, reason = "the other provider is a long C build")]
    let cryptography = Arc::new(rustls::crypto::ring::default_provider());
    let tls =
        ClientConfig::builder_with_provider(cryptography).with_safe_default_protocol_versions()?;
    // The system's certificates are not needed for plain HTTP, and a container may have none.
    let tls = if url.scheme() == "https" {
        tls.with_platform_verifier()?
    } else {
        tls.with_root_certificates(RootCertStore::empty())
    };
    // A redirect to another origin would take the user's headers there.
    let origin = url.origin();
    let redirects = Policy::custom(move |attempt| {
        if attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS {
            attempt.follow()
        } else {
            attempt.stop()
        }
    });
    let client = Client::builder().tls_backend_preconfigured(tls.with_no_client_auth());
    Ok(client.redirect(redirects).build()?)
}

pub(super) fn no_answer(cause: impl Into<String>) -> ErrorData {
    ErrorData::new(NO_ANSWER, cause.into(), None)
}

/// Names the innermost cause, which leaves out the URL: that may hold a key.
pub(super) fn failure(error: reqwest::Error) -> ErrorData {
    let code = if error.is_connect() {
        NOT_SENT
    } else {
        NO_ANSWER
    };
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    ErrorData::new(code, cause.to_string(), None)
}

pub(super) async fn body(response: Response) -> Result<Vec<u8>, ErrorData> {
    let body = read_past(MAX_TEXT_BYTES, response).await?;
    if body.len() > MAX_TEXT_BYTES {
        return Err(no_answer(too_long()));
    }
    Ok(body)
}

/// Reads to the end, or until it has more than `limit` bytes.
async fn read_past(limit: usize, mut response: Response) -> Result<Vec<u8>, ErrorData> {
    let mut body = Vec::new();
    while body.len() <= limit
        && let Some(chunk) = response.chunk().await.map_err(failure)?
    {
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// The error in a response whose status is no success.
pub(super) async fn refusal(response: Response) -> ErrorData {
    #[derive(Deserialize)]
    struct Refusal {
        error: ErrorData,
    }

    let status = response.status();
    let body = read_past(MAX_REFUSAL_BYTES, response).await;
    let body = body.unwrap_or_default();
    if let Ok(Refusal { error }) = serde_json::from_slice(&body) {
        return error;
    }
    let body = String::from_utf8_lossy(&body);
    let quoted: String = body.trim().chars().take(MAX_QUOTED_CHARACTERS).collect();
    let message = match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
            format!("HTTP {status}: credentials go in the server's \"headers\"")
        }
        _ if status.is_redirection() => format!("HTTP {status}, in a circle or to another origin"),
        _ => format!("HTTP {status}: {quoted:?}"),
    };
    // A gateway's error does not say whether the server behind it has run the request.
    let code = if status.is_server_error() {
        NO_ANSWER
    } else {
        ErrorCode::INVALID_REQUEST
    };
    ErrorData::new(code, message, None)
}

pub(super) fn is_stream(response: &Response) -> bool {
    let header = response.headers().get("content-type");
    let media_type = header.and_then(|value| value.to_str().ok()?.split(';').next());
    media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case("text/event-stream"))
}
