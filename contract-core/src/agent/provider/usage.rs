//! Token counts, with one meaning for every provider.

use std::ops::{Add, AddAssign};

use serde_json::Value;

/// The tokens that one turn took. A count that the provider does not give is 0.
///
/// Providers differ in whether their totals include cached and thinking tokens. Here they always do.
///
/// ```
/// use contract_core::{Dialect, TokenUsage};
/// use serde_json::json;
///
/// # let tools = contract_core::Toolset::<()>::new();
/// let turn = tools.read(Dialect::Anthropic, &json!({
///     "content": [],
///     "usage": {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5},
/// }))?;
/// let mut total = TokenUsage::default();
/// total += turn.usage().unwrap_or_default();
/// assert_eq!((total.input, total.cached, total.output), (100, 90, 5));
/// # Ok::<(), contract_core::ResponseError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "Usage", alias = "usageMetadata")]
pub struct TokenUsage {
    /// All tokens of the request.
    pub input: u64,
    /// The part of `input` that was read from the provider's cache.
    pub cached: u64,
    /// All tokens that the model wrote.
    pub output: u64,
    /// The part of `output` that was thinking.
    pub thinking: u64,
}

/// Where a provider keeps its counts. Each of ours is the sum of the numbers at these key paths.
pub(crate) struct UsageKeys {
    pub input: &'static [&'static str],
    pub cached: &'static [&'static str],
    pub output: &'static [&'static str],
    pub thinking: &'static [&'static str],
}

impl UsageKeys {
    /// `None` if `usage` has none of the counts.
    pub fn read(&self, usage: &Value) -> Option<TokenUsage> {
        usage.as_object()?;
        let sum = |paths: &[&str]| {
            let count = |path: &&str| path.split('.').fold(usage, super::event::field).as_u64();
            paths.iter().filter_map(count).reduce(u64::saturating_add)
        };
        let (input, output) = (sum(self.input), sum(self.output));
        input.or(output)?;
        Some(TokenUsage {
            input: input.unwrap_or(0),
            cached: sum(self.cached).unwrap_or(0),
            output: output.unwrap_or(0),
            thinking: sum(self.thinking).unwrap_or(0),
        })
    }
}

impl TokenUsage {
    pub(crate) fn combine(self, other: Self, counts: fn(u64, u64) -> u64) -> Self {
        Self {
            input: counts(self.input, other.input),
            cached: counts(self.cached, other.cached),
            output: counts(self.output, other.output),
            thinking: counts(self.thinking, other.thinking),
        }
    }
}

impl Add for TokenUsage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(other, u64::saturating_add)
    }
}

impl AddAssign for TokenUsage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
