//! A whole conversation as one value, which knows what comes next.
//!
//! `step` moves it on, `exchange` takes the model's turn, `transfer` gets that over HTTP, and
//! `saved` is its stored form.

mod error;
mod exchange;
mod saved;
mod step;
mod transfer;

use std::convert::Infallible;
use std::fmt;
use std::future::{Ready, ready};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};

pub use self::error::ConversationError;
pub use self::exchange::Exchange;
pub use self::step::Step;
use crate::agent::pending::{ApprovalError, Pending, Waiting};
use crate::agent::provider::TokenUsage;
use crate::agent::turn::Turn;
use crate::tools::Toolset;
use crate::tools::dialect::Dialect;

const DEFAULT_MAX_TURNS: u64 = 25;

/// The history, the turn that is being answered, and the usage so far. Call
/// [`step`](Self::step) until it is done. It does no I/O: you send each request, and store what
/// `step` gives you to save.
///
/// ```
/// use contract_core::prelude::*;
/// use contract_core::{Call, Conversation, Step, ToolCall, Turn};
///
/// /// Add two numbers.
/// #[tool]
/// fn add(a: u8, b: u8) -> u16 { u16::from(a) + u16::from(b) }
///
/// # pollster::block_on(async {
/// let (tools, dialect) = (Toolset::new().with(add_tool())?, Dialect::OpenAiChat);
/// let request = tools.request(dialect).build()?;
/// let call = ToolCall::new(None, "add", r#"{"a": 2, "b": 3}"#);
/// let mut model = vec![Turn::new(dialect, "", [call]), Turn::new(dialect, "Five.", [])];
///
/// let mut chat = Conversation::new(dialect);
/// chat.say("What are 2 and 3?")?;
/// let answer = loop {
///     match chat.step(&tools, &request, &(), &Call::new(), Conversation::save_nothing).await? {
///         Step::Send(exchange) => exchange.receive(model.remove(0))?,
///         Step::Wait(calls) => chat.approve(calls[0].key())?,
///         Step::Done(turn) => break turn,
///     }
/// };
/// assert_eq!(answer.text(), "Five.");
/// assert_eq!(chat.history()[2]["content"], "5");
/// # Ok::<(), Box<dyn std::error::Error>>(()) }).unwrap();
/// ```
///
/// # Saving
///
/// It implements `Serialize` and `Deserialize`, for JSON and other self-describing formats. What is
/// saved has a format version, and loads in every later release. Loading fails if it is damaged or
/// of a newer format. It holds all that was said, and neither the API key nor a secret default.
///
/// Each copy runs its own calls, so let only one process go on with a saved conversation.
#[derive(Clone)]
#[doc(alias("Agent", "Chat", "Session", "Runner", "checkpoint"))]
pub struct Conversation {
    record: Record,
    stage: Stage,
    /// How often the next request has failed so far. This is not saved.
    failures: u32,
    /// How long to wait before it is sent again.
    retry_delay: Option<Duration>,
}

/// All that is saved beside the stage. It is cloned for each save.
#[derive(Clone)]
struct Record {
    dialect: Dialect,
    history: Arc<Vec<Value>>,
    usage: TokenUsage,
    /// The model's turns since the user last spoke.
    turns: u64,
    /// Its invalid answers since then.
    invalid_answers: u64,
    max_turns: u64,
    max_tokens: Option<u64>,
    /// The fields that the last turn asks the next request to have.
    carried: Map<String, Value>,
    /// The start of a text that the next turn continues.
    paused_text: String,
    /// A checksum of the tools and the system prompt that the history was written under.
    prefix: Option<String>,
}

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a conversation has only one")]
enum Stage {
    /// The model is to be asked.
    Asking,
    /// Its turn has come, and is not yet in the history.
    Answering(Pending),
    /// This turn was its last, and is in the history.
    Ended(Turn),
}

impl Conversation {
    /// A conversation in which nothing has been [said](Self::say) yet.
    #[must_use]
    pub fn new(dialect: Dialect) -> Self {
        let record = Record {
            dialect,
            history: Arc::default(),
            usage: TokenUsage::default(),
            turns: 0,
            invalid_answers: 0,
            max_turns: DEFAULT_MAX_TURNS,
            max_tokens: None,
            carried: Map::new(),
            paused_text: String::new(),
            prefix: None,
        };
        Self::at(record, Stage::Asking)
    }

    fn at(record: Record, stage: Stage) -> Self {
        Self {
            record,
            stage,
            failures: 0,
            retry_delay: None,
        }
    }

    /// Sets how many turns the model gets for each message of the user. The default is 25. Both
    /// limits are saved, and a conversation that has reached one goes on once it is raised.
    #[must_use]
    pub fn with_max_turns(mut self, turns: u64) -> Self {
        self.record.max_turns = turns;
        self
    }

    /// Sends no more requests once the [usage](Self::usage) of input and output together has reached
    /// `tokens`. The last turn may go past it, by what its request allows.
    #[must_use]
    pub fn with_max_tokens(mut self, tokens: u64) -> Self {
        self.record.max_tokens = Some(tokens);
        self
    }

    /// Adds a message of the user, for the model to answer next.
    ///
    /// # Errors
    /// If `text` is blank, or the model's last turn has calls without results. A provider would
    /// refuse every later request.
    pub fn say(&mut self, text: &str) -> Result<(), ConversationError> {
        if text.trim().is_empty() {
            return Err(ConversationError::NothingSaid);
        }
        if let Stage::Answering(_) = self.stage {
            return Err(ConversationError::Unanswered);
        }
        let writer = self.record.dialect.provider().request;
        self.history_mut()
            .extend(writer.map(|writer| (writer.user_says)(text)));
        self.stage = Stage::Asking;
        (self.record.turns, self.record.invalid_answers) = (0, 0);
        self.record.carried.clear();
        self.record.paused_text.clear();
        (self.failures, self.retry_delay) = (0, None);
        Ok(())
    }

    /// The messages so far, in the provider's own JSON. A turn joins them with its calls' results.
    #[must_use]
    pub fn history(&self) -> &[Value] {
        &self.record.history
    }

    /// The [history](Self::history), to shorten it or to add an image. Keep each call with its result.
    pub fn history_mut(&mut self) -> &mut Vec<Value> {
        Arc::make_mut(&mut self.record.history)
    }

    /// The tokens of all turns so far, as far as the provider has said.
    #[must_use]
    pub fn usage(&self) -> TokenUsage {
        self.record.usage
    }

    /// The calls that wait, as the last [`Step::Wait`] gave them.
    #[must_use]
    pub fn waiting(&self) -> Vec<Waiting> {
        match &self.stage {
            Stage::Answering(pending) => pending.waiting(),
            Stage::Asking | Stage::Ended(_) => Vec::new(),
        }
    }

    /// Lets a waiting call run at the next step.
    ///
    /// # Errors
    /// As [`Pending::approve`].
    pub fn approve(&mut self, key: &str) -> Result<(), ApprovalError> {
        self.pending_for(key)?.approve(key)
    }

    /// Lets a waiting call run at the next step, with `arguments` in place of the model's.
    ///
    /// # Errors
    /// As [`Pending::approve_edited`].
    pub fn approve_edited<C: ?Sized>(
        &mut self,
        key: &str,
        arguments: &Value,
        tools: &Toolset<C>,
    ) -> Result<(), ApprovalError> {
        self.pending_for(key)?.approve_edited(key, arguments, tools)
    }

    /// Refuses a waiting call. The model reads `reason`.
    ///
    /// # Errors
    /// As [`Pending::deny`].
    pub fn deny(&mut self, key: &str, reason: &str) -> Result<(), ApprovalError> {
        self.pending_for(key)?.deny(key, reason)
    }

    fn pending_for(&mut self, key: &str) -> Result<&mut Pending, ApprovalError> {
        match &mut self.stage {
            Stage::Answering(pending) => Ok(pending),
            Stage::Asking | Stage::Ended(_) => Err(ApprovalError::NotWaiting(key.to_owned())),
        }
    }

    /// The `save` of a conversation that is never resumed.
    pub fn save_nothing(_: Self) -> Ready<Result<(), Infallible>> {
        ready(Ok(()))
    }
}

/// Leaves out the history, which may hold secrets.
impl fmt::Debug for Conversation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conversation")
            .field("dialect", &self.record.dialect)
            .field("messages", &self.history().len())
            .field("usage", &self.usage())
            .field("waiting", &self.waiting())
            .finish_non_exhaustive()
    }
}
