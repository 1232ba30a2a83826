//! Why a request cannot be written.

use std::fmt;

/// A request that asks for something impossible, such as a call to a tool that does not exist.
///
/// ```
/// use contract_core::{Dialect, Toolset};
///
/// let error = Toolset::<()>::new().request(Dialect::Anthropic).force("water").build().unwrap_err();
/// assert_eq!(error.to_string(), r#"cannot force a call to "water": there is no such tool for a model"#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestError(pub(super) String);

impl fmt::Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RequestError {}
