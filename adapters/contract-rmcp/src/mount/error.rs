//! Why a server could not be mounted, in words for its user.

use std::fmt::{self, Write};

use rmcp::ServiceError;

use super::connection::{CLOSED, NO_ANSWER, NOT_SENT};

/// A server chooses the words of its errors, and may send any amount.
const MAX_CHARACTERS: usize = 1000;

/// Why a file of servers could not be read, or a server could not be started or listed.
///
/// ```no_run
/// # async fn report(peer: contract_rmcp::rmcp::Peer<contract_rmcp::rmcp::RoleClient>) {
/// if let Err(error) = contract_rmcp::mount(peer).await {
///     eprintln!("{error}"); // cannot list the server's tools: …
/// }
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MountError(String);

impl MountError {
    pub(super) fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().chars().take(MAX_CHARACTERS).collect())
    }

    pub(super) fn listing(cause: impl fmt::Display) -> Self {
        Self::new(format_args!("cannot list the server's tools: {cause}"))
    }

    pub(super) fn of_server(name: &str, cause: impl fmt::Display) -> Self {
        Self::new(format_args!("server \"{name}\": {cause}"))
    }
}

/// A server's text must not drive the terminal.
impl fmt::Display for MountError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in self.0.chars() {
            if character.is_control() {
                write!(f, "{}", character.escape_default())?;
            } else {
                f.write_char(character)?;
            }
        }
        Ok(())
    }
}

impl std::error::Error for MountError {}

/// Why a request failed, without the codes that are only ours.
pub(super) fn cause_of(error: &ServiceError) -> String {
    match error {
        ServiceError::McpError(error) if [NOT_SENT, NO_ANSWER].contains(&error.code) => {
            error.message.to_string()
        }
        ServiceError::TransportClosed => CLOSED.into(),
        other => other.to_string(),
    }
}
