//! The questions of a call on 2026-07-28, where the server may not send requests. It answers the
//! request with its questions, and the client's next request brings the replies.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use contract_core::{AskError, Question};
use rmcp::ErrorData;
use rmcp::model::{ElicitRequest, ElicitResult, InputRequest, InputRequests, InputResponses};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

#[derive(Serialize, Deserialize)]
pub(super) struct AskedQuestion {
    /// A digest of the question's message and form: a yes to deleting 3 files is no yes to deleting 30.
    question: u64,
    reply: Option<ElicitResult>,
}

pub(super) type Questions = BTreeMap<String, AskedQuestion>;

pub(super) enum Reply {
    Known(ElicitResult),
    Later(oneshot::Receiver<Result<ElicitResult, AskError>>),
}

struct OpenQuestion {
    request: ElicitRequest,
    reply_to: oneshot::Sender<Result<ElicitResult, AskError>>,
}

/// The questions and replies of one run of a call.
pub(super) struct Rounds {
    /// What an earlier run has asked. A client that sent no state may answer questions in advance.
    earlier: Option<Questions>,
    responses: InputResponses,
    pub asked: Questions,
    open: BTreeMap<String, OpenQuestion>,
    /// The key of a response that is no reply to a form.
    malformed: Option<String>,
    /// The tool asked a question, and the client cannot show forms.
    pub lacked_forms: bool,
}

impl Rounds {
    pub fn new(earlier: Option<Questions>, responses: InputResponses) -> Self {
        Self {
            earlier,
            responses,
            asked: Questions::new(),
            open: BTreeMap::new(),
            malformed: None,
            lacked_forms: false,
        }
    }

    pub fn ask(&mut self, question: &Question<'_>, request: ElicitRequest) -> Reply {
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
        let asked = AskedQuestion {
            question,
            reply: reply.clone(),
        };
        self.asked.insert(key.clone(), asked);
        if let Some(reply) = reply {
            return Reply::Known(reply);
        }
        let (reply_to, reply) = oneshot::channel();
        self.open.insert(key, OpenQuestion { request, reply_to });
        Reply::Later(reply)
    }

    fn response(&mut self, key: &str) -> Option<ElicitResult> {
        let reply = serde_json::from_value(self.responses.remove(key)?);
        reply.map_err(|_| self.malformed = Some(key.into())).ok()
    }

    /// Forgets the questions that the tool has given up on, and says whether any is left.
    pub fn is_waiting(&mut self) -> bool {
        self.open.retain(|_, open| !open.reply_to.is_closed());
        !self.open.is_empty()
    }

    pub fn open_questions(&self) -> Result<InputRequests, ErrorData> {
        if let Some(key) = &self.malformed {
            return Err(malformed(key));
        }
        let as_request = |open: &OpenQuestion| InputRequest::Elicitation(open.request.clone());
        let open = self.open.iter();
        Ok(open
            .map(|(key, it)| (key.clone(), as_request(it)))
            .collect())
    }

    /// Gives the waiting tool its replies: all of them, or none if one is malformed.
    /// `before_waking` runs once they are known to be good.
    pub fn answer(
        &mut self,
        responses: &InputResponses,
        before_waking: impl FnOnce(),
    ) -> Result<(), ErrorData> {
        let mut replies = Vec::new();
        for key in self.open.keys() {
            if let Some(response) = responses.get(key) {
                let reply = ElicitResult::deserialize(response).map_err(|_| malformed(key))?;
                replies.push((key.clone(), reply));
            }
        }
        before_waking();
        self.responses.clear();
        for (key, reply) in replies {
            if let Some(asked) = self.asked.get_mut(&key) {
                asked.reply = Some(reply.clone());
            }
            if let Some(open) = self.open.remove(&key) {
                drop(open.reply_to.send(Ok(reply)));
            }
        }
        Ok(())
    }

    pub fn fail_open_questions(&mut self, cause: &str) {
        for open in std::mem::take(&mut self.open).into_values() {
            drop(open.reply_to.send(Err(AskError::Failed(cause.into()))));
        }
    }
}

fn malformed(key: &str) -> ErrorData {
    let text = format!(
        "The input response {key:?} must be an object whose action is accept, decline or cancel."
    );
    ErrorData::invalid_params(text, None)
}
