//! The `requestState` of 2026-07-28, which ties a client's next request to the call that asked.

use std::sync::LazyLock;
use std::time::Duration;

use contract_core::Input;
use rmcp::ErrorData;
use rmcp::model::{RequestStateCodec, SealOptions};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::rounds::Questions;
use crate::{Caller, internal};

/// How long the person has for a reply, by default.
pub(super) const LIFETIME: Duration = Duration::from_secs(60 * 60);

/// Signs states unless the user gave a key. The process has one, as a host may build a server for each request.
static DEFAULT_CODEC: LazyLock<Result<RequestStateCodec, getrandom::Error>> = LazyLock::new(|| {
    let mut key = [0; 32];
    getrandom::fill(&mut key)?;
    Ok(RequestStateCodec::new_unchecked(key))
});

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    /// The call's place among those that wait in this process. Replicas keep nothing, and have none.
    pub ticket: Option<u64>,
    /// What has been asked and answered, for a call that is to start again.
    pub questions: Questions,
    /// Set if it was an adopted tool that asked, in rmcp's way.
    pub of_tool: Option<ToolState>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ToolState {
    pub request_state: Option<String>,
}

/// Signs and verifies a state for one caller, one tool and one set of arguments.
pub(super) struct StateSigner<'c> {
    pub state_codec: Option<&'c RequestStateCodec>,
    pub caller: &'c Caller,
    pub identity: Option<&'c Value>,
    pub name: &'c str,
    pub arguments: Input<'c>,
}

impl StateSigner<'_> {
    fn state_codec(&self) -> Result<&RequestStateCodec, ErrorData> {
        self.state_codec
            .map_or_else(|| DEFAULT_CODEC.as_ref().map_err(internal), Ok)
    }

    /// The bytes that a signature covers. Key order and spacing of the arguments do not affect them.
    fn subject(&self) -> Vec<u8> {
        let arguments = match self.arguments {
            Input::Text(text) => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
            Input::Value(value) => value.clone(),
            _ => Value::Null,
        };
        let credentials = || json!(self.caller.header("authorization"));
        let who = self.identity.cloned().unwrap_or_else(credentials);
        let mut subject = Value::from(vec![who, self.name.into(), arguments]);
        subject.sort_all_objects();
        subject.to_string().into_bytes()
    }

    pub fn open(&self, sealed: &str) -> Result<State, ErrorData> {
        let opened = self.state_codec()?.open_json_with(sealed, &self.subject());
        opened.map_err(|cause| {
            let text =
                format!("Refused, as the {cause}. Make the call again without requestState.");
            ErrorData::invalid_params(text, None)
        })
    }

    pub fn close(&self, state: &State) -> Result<String, ErrorData> {
        let subject = self.subject();
        let mut options = SealOptions::new().associated_data(&subject);
        // A ticket expires where its call waits.
        if state.ticket.is_none() {
            options = options.ttl(LIFETIME);
        }
        let sealed = self.state_codec()?.seal_json_with(state, &options);
        sealed.map_err(internal)
    }
}
