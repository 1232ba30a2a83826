//! What the macros can tell of a pattern. Without the `regex` feature they have no parser, and
//! contract-core has no engine.

#[cfg(feature = "regex")]
use contract_text::Expression;

/// Says why the pattern cannot be enforced, if so.
#[cfg(feature = "regex")]
pub fn check(source: &str) -> Result<(), String> {
    match Expression::new(source) {
        Ok(_) => Ok(()),
        Err(cause) => Err(format!("this pattern cannot be enforced: {cause}")),
    }
}

#[cfg(not(feature = "regex"))]
pub fn check(_: &str) -> Result<(), String> {
    Err("a pattern needs contract-core's `regex` feature".to_owned())
}

/// Says so if there is no engine to enforce any pattern.
pub fn check_engine() -> Result<(), String> {
    check("")
}

/// Whether a short text is sure not to match.
#[cfg(feature = "regex")]
pub fn surely_refuses(source: &str, text: &str) -> bool {
    Expression::new(source).is_ok_and(|expression| expression.surely_refuses(text))
}

#[cfg(not(feature = "regex"))]
pub fn surely_refuses(_: &str, _: &str) -> bool {
    false
}

#[cfg(feature = "regex")]
pub use contract_text::is_rust_syntax;

#[cfg(not(feature = "regex"))]
pub fn is_rust_syntax(_: &str) -> bool {
    false
}
