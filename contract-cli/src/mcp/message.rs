//! JSON-RPC messages.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde_json::{Value, json};

use crate::json::{self, Members};
use crate::lines::KEPT_END;

pub mod codes {
    pub const PARSE_ERROR: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL_ERROR: i64 = -32603;
    /// A missing capability or an unsupported revision, from which a client can recover.
    pub const NEGOTIATION: [i64; 2] = [-32021, -32022];
}

/// A request's id, equal however a string is escaped.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Id {
    Text(String),
    /// A non-string id, kept as text so that rounding cannot make two long numbers equal.
    Other(String),
}

impl Id {
    pub fn new(written: &str) -> Self {
        match json::string(written) {
            Some(text) => Self::Text(text.into_owned()),
            None => Self::Other(written.to_owned()),
        }
    }
}

pub struct Message<'a> {
    pub text: &'a str,
    pub members: Members<'a>,
}

impl<'a> Message<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        Members::parse(text).map(|members| Self { text, members })
    }

    /// The id as it was written, with quotes if it is a string.
    pub fn id(&self) -> Option<&'a str> {
        self.members.get("id")
    }

    pub fn method(&self) -> Option<Cow<'a, str>> {
        self.members.string("method")
    }

    pub fn params(&self) -> Members<'a> {
        Members::of(self.members.get("params"))
    }

    /// The `result` of a response, as written, or its error.
    pub fn result(&self) -> Result<&'a str, Failure> {
        match self.members.get("error").filter(|error| *error != "null") {
            Some(error) => Err(Failure::Refused(
                serde_json::from_str(error).unwrap_or_default(),
            )),
            None => self.members.get("result").ok_or_else(|| {
                Failure::Other("the server's answer has neither a result nor an error".into())
            }),
        }
    }
}

/// Why a request has no result.
#[derive(Debug)]
pub enum Failure {
    /// The server's error object.
    Refused(Value),
    Other(String),
}

impl Failure {
    /// The revisions of MCP that a refusal offers in place of the one that was asked for.
    pub fn supported_revisions(&self) -> Vec<&str> {
        let supported = match self {
            Self::Refused(error) => error["data"]["supported"].as_array(),
            Self::Other(_) => None,
        };
        supported
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect()
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(error) => {
                let message = format!("{:.400}", error["message"].as_str().unwrap_or_default());
                let code = error["code"].as_i64().unwrap_or_default();
                write!(f, "the server answered with error {code}: {message:?}")?;
                match self.supported_revisions().join(", ") {
                    revisions if revisions.is_empty() => Ok(()),
                    revisions => write!(f, " (it supports {})", json::quoted(&revisions)),
                }
            }
            Self::Other(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Failure {}

/// What can be learnt from the two ends of a line that is too long or is not JSON.
pub struct PartialMessage {
    pub id: Option<String>,
    pub is_response: bool,
}

impl PartialMessage {
    pub fn of(line: &[u8]) -> Self {
        let head = String::from_utf8_lossy(&line[..line.len().min(KEPT_END)]);
        let tail = String::from_utf8_lossy(&line[line.len().saturating_sub(KEPT_END)..]);
        // Some SDKs write the id last. A tail that parses as members belongs to the outer object.
        let last = tail
            .match_indices(',')
            .map(|(comma, _)| format!("{{{}", &tail[comma + 1..]))
            .find(|object| Members::parse(object).is_ok());
        let mut members = Members::default();
        for part in [&*head, last.as_deref().unwrap_or_default()] {
            // The members before the fault are all that is wanted.
            let _ = members.read(part);
        }
        let has_answer = head.contains("\"result\"") || head.contains("\"error\"");
        Self {
            id: members.get("id").map(str::to_owned),
            is_response: has_answer && members.get("method").is_none(),
        }
    }
}

/// `params` must display as JSON.
pub fn request(id: impl Into<Value>, method: &str, params: impl Display) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{},"method":"{method}","params":{params}}}"#,
        id.into()
    )
}

/// The response to the request whose id was written as `id`.
pub fn succeeded(id: &str, result: &Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)
}

pub fn failed(id: &str, code: i64, message: impl Display) -> String {
    refused(id, &json!({"code": code, "message": message.to_string()}))
}

pub fn refused(id: &str, error: &Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}
