//! Asking on 2026-07-28, where a call ends at its question and is made again with the reply.
//!
//! The server keeps nothing between rounds. What was asked and answered travels through the client,
//! signed for one caller, one tool and one set of arguments.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;
use std::time::Duration;

use contract_core::{AskError, Input, Question};
use rmcp::ErrorData;
use rmcp::model::{
    ElicitRequest, ElicitResult, InputRequest, InputRequests, InputRequiredResult, InputResponses,
    RequestStateCodec, SealOptions,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Caller, internal};

/// How long the person has for a reply.
const LIFETIME: Duration = Duration::from_secs(60 * 60);

/// Signs states unless the user gave a key. The process has one, as a host may build a server for each request.
static DEFAULT_CODEC: LazyLock<Result<RequestStateCodec, getrandom::Error>> = LazyLock::new(|| {
    let mut key = [0; 32];
    getrandom::fill(&mut key)?;
    Ok(RequestStateCodec::new_unchecked(key))
});

#[derive(Serialize, Deserialize)]
struct AskedQuestion {
    /// A digest of the question's message and form: a yes to deleting 3 files is no yes to deleting 30.
    question: u64,
    reply: Option<ElicitResult>,
}

type Questions = BTreeMap<String, AskedQuestion>;

#[derive(Serialize, Deserialize)]
struct State {
    questions: Questions,
    /// Set if an rmcp tool asked in this round, after a hook had.
    of_tool: Option<ToolState>,
}

#[derive(Serialize, Deserialize)]
struct ToolState {
    request_state: Option<String>,
}

/// Signs and verifies a `requestState` for one caller, one tool and one set of arguments.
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

    fn open(&self, sealed: &str) -> Result<State, ErrorData> {
        let opened = self.state_codec()?.open_json_with(sealed, &self.subject());
        opened.map_err(|cause| {
            let text =
                format!("Refused, as the {cause}. Make the call again without requestState.");
            ErrorData::invalid_params(text, None)
        })
    }

    fn close(&self, state: &State) -> Result<String, ErrorData> {
        let subject = self.subject();
        let options = SealOptions::new().associated_data(&subject).ttl(LIFETIME);
        let sealed = self.state_codec()?.seal_json_with(state, &options);
        sealed.map_err(internal)
    }
}

/// The questions and replies of one run of a tool.
pub(super) struct Round {
    /// The state from the last round. A client that sent none may answer questions in advance.
    earlier: Option<Questions>,
    responses: InputResponses,
    asked: Questions,
    open: InputRequests,
    /// The key of a response that is no reply to a form.
    malformed: Option<String>,
    /// The tool asked a question, and the client cannot show forms.
    pub lacked_forms: bool,
}

impl Round {
    /// `tool_may_have_state` is for an rmcp tool, which gets any state that is not ours.
    pub fn resume(
        signer: &StateSigner<'_>,
        state: Option<String>,
        responses: Option<InputResponses>,
        tool_may_have_state: bool,
    ) -> Result<Self, ErrorData> {
        let earlier = match state.map(|sealed| signer.open(&sealed)) {
            Some(Ok(State { questions, of_tool })) => {
                let mut exchange = signer.caller.exchange();
                exchange.input_responses.take_if(|_| of_tool.is_none());
                exchange.request_state = of_tool.and_then(|state| state.request_state);
                Some(questions)
            }
            Some(Err(_)) if tool_may_have_state => Some(Questions::new()),
            Some(Err(refusal)) => return Err(refusal),
            None => None,
        };
        Ok(Self {
            earlier,
            responses: responses.unwrap_or_default(),
            asked: Questions::new(),
            open: InputRequests::new(),
            malformed: None,
            lacked_forms: false,
        })
    }

    pub fn ask(
        &mut self,
        question: &Question<'_>,
        request: ElicitRequest,
    ) -> Result<ElicitResult, AskError> {
        // A tool that asks again under one key, as after an invalid reply, wants another reply.
        let (mut key, mut times) = (question.key().to_owned(), 1);
        while self.asked.contains_key(&key) {
            times += 1;
            key = format!("{}#{times}", question.key());
        }
        let mut digest = DefaultHasher::new();
        (question.message(), question.form().to_string()).hash(&mut digest);
        let question = digest.finish();

        let reply = match self.earlier.as_mut().map(|earlier| earlier.remove(&key)) {
            None => self.response(&key),
            Some(Some(asked)) if asked.question == question => {
                asked.reply.or_else(|| self.response(&key))
            }
            Some(_) => None,
        };
        if reply.is_none() {
            let request = InputRequest::Elicitation(request);
            self.open.insert(key.clone(), request);
        }
        let asked = AskedQuestion {
            question,
            reply: reply.clone(),
        };
        self.asked.insert(key, asked);
        reply.ok_or(AskError::Postponed)
    }

    fn response(&mut self, key: &str) -> Option<ElicitResult> {
        let reply = serde_json::from_value(self.responses.remove(key)?);
        reply.map_err(|_| self.malformed = Some(key.into())).ok()
    }

    /// The open questions, with the state that the next round needs.
    pub fn postpone(self, signer: &StateSigner<'_>) -> Result<InputRequiredResult, ErrorData> {
        if let Some(key) = self.malformed {
            let text = format!(
                "The input response {key:?} must be an object whose action is accept, decline or cancel."
            );
            return Err(ErrorData::invalid_params(text, None));
        }
        let state = signer.close(&State {
            questions: self.asked,
            of_tool: None,
        })?;
        Ok(InputRequiredResult::new(Some(self.open), Some(state)))
    }

    /// An rmcp tool's own input request. If a hook asked before it, the replies to the hook must
    /// come back with the next round too, so our state is put around the tool's.
    pub fn around(
        self,
        mut asked: InputRequiredResult,
        signer: &StateSigner<'_>,
    ) -> Result<InputRequiredResult, ErrorData> {
        if !self.asked.is_empty() {
            let of_tool = Some(ToolState {
                request_state: asked.request_state.take(),
            });
            asked.request_state = Some(signer.close(&State {
                questions: self.asked,
                of_tool,
            })?);
        }
        Ok(asked)
    }
}
