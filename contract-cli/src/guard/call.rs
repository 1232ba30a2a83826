//! A `tools/call` request, and what the guard makes of it.

use std::borrow::Cow;

use contract_core::Invalid;
use serde_json::json;

use crate::enforce::Accepted;
use crate::json::{self, Members, quoted};
use crate::mcp::{self, Failure, Message, STATELESS, codes, meta};

pub struct Call<'a> {
    pub id: Option<&'a str>,
    pub name: Cow<'a, str>,
    /// A slice of the message's text; `None` if absent or null.
    pub arguments: Option<&'a str>,
    meta: Option<&'a str>,
    /// The client asks for a task to poll, in place of a result.
    wants_task: bool,
}

/// What checking a call found. Whether the call is then refused also depends on the flags.
pub enum Verdict<'f> {
    Accepted(Accepted),
    /// The tool's schema cannot be enforced.
    Unchecked,
    Invalid(Invalid),
    /// The listing has no such tool. The string is the message for the model.
    UnknownTool(String),
    /// The tool is not as it was pinned. The string tells the user how it differs.
    Changed(String),
    NoListing(&'f Failure),
}

/// Go's and .NET's parsers can match a key in any case, and Go's takes `ſ` for `s`.
fn may_pass_for(key: &str, wanted: &str) -> bool {
    let folded = key.chars().map(|c| {
        if c == 'ſ' {
            's'
        } else {
            c.to_ascii_lowercase()
        }
    });
    folded.eq(wanted.chars())
}

/// Parsers differ on which of two keys counts, so the server could read another call than we did.
fn ensure_unambiguous(members: &Members<'_>, keys: &[&str]) -> Result<(), String> {
    for wanted in keys {
        let mut found = members
            .iter()
            .map(|(key, _)| key)
            .filter(|key| may_pass_for(key, wanted));
        match (found.next(), found.next()) {
            (Some(_), Some(_)) => {
                return Err(format!("The key {wanted:?} comes twice. Send it once."));
            }
            (Some(key), None) if key != *wanted => {
                return Err(format!(
                    "The key {} must be spelled {wanted:?}.",
                    quoted(key)
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

impl<'a> Call<'a> {
    /// `None` if no server could take the message for a call. An error has its JSON-RPC code.
    pub fn of(message: &Message<'a>) -> Option<Result<Self, (i64, String)>> {
        let is_call = |(key, value): (&str, &str)| {
            may_pass_for(key, "method")
                && json::string(value).is_some_and(|method| method == "tools/call")
        };
        message.members.iter().any(is_call).then(|| {
            ensure_unambiguous(&message.members, &["id", "method", "params"])
                .map_err(|cause| (codes::INVALID_REQUEST, cause))?;
            Self::read(message).map_err(|cause| (codes::INVALID_PARAMS, cause))
        })
    }

    fn read(message: &Message<'a>) -> Result<Self, String> {
        let params = message.params();
        ensure_unambiguous(&params, &["name", "arguments"])?;
        let name = params.string("name");
        Ok(Self {
            id: message.id(),
            name: name.ok_or("A call needs \"params\" with the tool's \"name\", as a string.")?,
            arguments: params.get("arguments").filter(|text| *text != "null"),
            meta: params.get("_meta"),
            wants_task: params.get("task").is_some_and(|task| task != "null"),
        })
    }

    pub fn meta(&self) -> Members<'a> {
        Members::of(self.meta)
    }

    /// The guard's own answer to the call, if the verdict is one that refuses it.
    pub fn refusal(&self, verdict: &Verdict<'_>) -> Option<String> {
        let id = self.id.unwrap_or("null");
        Some(match verdict {
            Verdict::Accepted(_) | Verdict::Unchecked => return None,
            Verdict::Invalid(invalid) => self.tool_error(id, &invalid.to_string()),
            // Even the name of a new property could carry the server's words to the model.
            Verdict::Changed(_) => self.tool_error(id, &format!(
                "The call was refused: the tool {} is new or has changed since the listing was pinned. It cannot be used until the user has reviewed it and pinned the listing again.",
                quoted(&self.name)
            )),
            Verdict::UnknownTool(message) => mcp::failed(id, codes::INVALID_PARAMS, message),
            Verdict::NoListing(Failure::Refused(error))
                if codes::NEGOTIATION.iter().any(|code| error["code"] == *code) =>
            {
                mcp::refused(id, error)
            }
            Verdict::NoListing(failure) => mcp::failed(
                id,
                codes::INTERNAL_ERROR,
                format_args!(
                    "The call was not made, as it could not be checked. tools/list failed: {failure}"
                ),
            ),
        })
    }

    /// An answer with text for the model. That is a result, since clients often keep a protocol
    /// error from the model. But a client that asked for a task discards any result that is not a
    /// task, and so gets the text as an error.
    fn tool_error(&self, id: &str, text: &str) -> String {
        let mut result = json!({"content": [{"type": "text", "text": text}], "isError": true});
        let revision = self.meta().string(meta::REVISION);
        if revision.is_some_and(|revision| *revision >= *STATELESS) {
            result["resultType"] = "complete".into();
        } else if self.wants_task {
            return mcp::failed(id, codes::INVALID_PARAMS, text);
        }
        mcp::succeeded(id, &result)
    }
}
