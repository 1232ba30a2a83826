//! Asking the person, in the middle of a call.

use std::fmt;
use std::sync::atomic::Ordering;

use serde_json::Value;

use super::form::{FlatForm, WRAPPER};
use super::{Call, Reported};
use crate::Contract;
use crate::issue::Invalid;
use crate::shape::Shape;

/// What a tool asks the person, as a [`Host`](crate::Host) receives it.
///
/// ```
/// use contract_core::{AskError, Call, Host, Question};
/// use serde_json::{Value, json};
///
/// struct Agreeable;
///
/// impl Host for Agreeable {
///     async fn ask(&self, question: &Question<'_>) -> Result<Value, AskError> {
///         assert_eq!(question.message(), "Go on?");
///         assert_eq!(question.form()["properties"]["value"]["type"], "boolean");
///         Ok(json!({"value": true}))
///     }
/// }
///
/// let call = Call::new().with_host(Agreeable);
/// assert_eq!(pollster::block_on(call.ask("go", "Go on?")), Ok(true));
/// ```
#[doc(alias("elicitation", "ElicitRequest"))]
#[derive(Clone, Debug)]
pub struct Question<'a> {
    key: &'a str,
    message: &'a str,
    form: &'a Value,
}

impl Question<'_> {
    /// The name that tells this question from the other questions of the same call.
    pub fn key(&self) -> &str {
        self.key
    }

    /// What to say to the person.
    pub fn message(&self) -> &str {
        self.message
    }

    /// The JSON Schema of the reply: one flat object, as MCP's elicitation takes it.
    pub fn form(&self) -> &Value {
        self.form
    }
}

/// Why [`Call::ask`] has no reply. `Display` gives text that a model can be shown.
///
/// ```
/// use contract_core::{AskError, Call};
///
/// let without_host = Call::new();
/// let reply = pollster::block_on(without_host.ask::<bool>("go", "Go on?"));
/// assert_eq!(reply, Err(AskError::Unsupported));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum AskError {
    /// The person said no.
    Declined,
    /// The person closed the question without a choice.
    Cancelled,
    /// The call has no host, or its client cannot show a form.
    Unsupported,
    /// No form can show the type; the text says which part.
    NoForm(String),
    /// The reply breaks the type's contract.
    Invalid(Invalid),
    /// The question could not be delivered, for this reason.
    Failed(String),
    /// The reply will come with a later call, which runs the tool from its start. An async tool
    /// never sees this, as it is dropped where it asked.
    Postponed,
}

impl fmt::Display for AskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Declined => f.write_str("The user declined."),
            Self::Cancelled => f.write_str("The user cancelled the question without answering."),
            Self::Unsupported => {
                f.write_str("The tool needs to ask the user, and this client cannot ask.")
            }
            Self::NoForm(cause) => write!(f, "No form can show the tool's question: {cause}."),
            Self::Invalid(invalid) => {
                f.write_str("The user's reply is not valid:")?;
                invalid
                    .issues()
                    .iter()
                    .take(5)
                    .try_for_each(|issue| write!(f, "\n- {issue}"))
            }
            Self::Failed(cause) => write!(f, "The user could not be asked: {cause}"),
            Self::Postponed => f.write_str("The user has not answered yet."),
        }
    }
}

impl std::error::Error for AskError {}

/// Asking.
impl Call {
    /// Asks the person to fill in a `T`: a struct of strings, numbers, booleans and choices, or
    /// one of those alone. `key` tells the questions of one call apart.
    ///
    /// The tool waits here for the reply, and that time counts towards its timeout. Only a host that
    /// [postpones](AskError::Postponed) the question runs the tool again from its start.
    ///
    /// # Errors
    /// If the person does not answer or cannot be asked, or no form can show `T`.
    #[doc(alias = "elicit")]
    pub async fn ask<T: Contract>(&self, key: &str, message: &str) -> Result<T, AskError> {
        let reply = self.ask_host(key, message, T::input_shape()).await?;
        T::from_value(&reply).map_err(AskError::Invalid)
    }

    /// [`ask`](Self::ask), for a shape that is known only at run time.
    ///
    /// # Errors
    /// As `ask`.
    pub async fn ask_for(
        &self,
        key: &str,
        message: &str,
        shape: &Shape,
    ) -> Result<Value, AskError> {
        let reply = self.ask_host(key, message, shape).await?;
        shape.decode(&reply).map_err(AskError::Invalid)
    }

    async fn ask_host(&self, key: &str, message: &str, shape: &Shape) -> Result<Value, AskError> {
        let FlatForm { schema, is_wrapped } = FlatForm::of(shape).map_err(AskError::NoForm)?;
        let host = self.info.host.as_ref().ok_or(AskError::Unsupported)?;
        match host
            .ask(&Question {
                key,
                message,
                form: &schema,
            })
            .await
        {
            Ok(mut reply) if is_wrapped => {
                Ok(reply.get_mut(WRAPPER).map(Value::take).unwrap_or_default())
            }
            Err(AskError::Postponed) => {
                // The tool is dropped at this await, so that it cannot take the error for a no.
                self.state.is_postponed.store(true, Ordering::Relaxed);
                Reported::NOW.await;
                Err(AskError::Postponed)
            }
            other => other,
        }
    }
}
