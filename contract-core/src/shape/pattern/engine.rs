//! The linear engine wherever it can do the work, and a backtracking one with limits for the rest.

use std::sync::OnceLock;

use contract_text::{Condition, Matching};
use regex_automata::meta;

use super::TooCostly;
use super::table::AsciiTable;

/// The steps allowed for a text of up to so many bytes.
type StepLimit = (usize, usize);

const ANY_LENGTH: &[StepLimit] = &[(usize::MAX, 1 << 20)];
/// The engine counts a lookaround as one step however far it reads, so a longer text gets fewer.
const BY_LENGTH: &[StepLimit] = &[(1 << 8, 1 << 20), (1 << 13, 1 << 15), (1 << 20, 1 << 8)];
/// The parser has already refused what is too large by its own, lower, estimate.
const MAX_AUTOMATON_BYTES: usize = 100 << 20;

#[derive(Clone, Debug)]
pub(super) enum Engine {
    /// The table is made on first use.
    Linear(meta::Regex, OnceLock<Option<AsciiTable>>),
    /// A step limit is part of a compiled expression, so each budget has its own, on first use.
    Backtracking(Vec<(StepLimit, OnceLock<Option<fancy_regex::Regex>>)>),
}

impl Engine {
    pub fn new(
        Condition {
            written, matching, ..
        }: &Condition,
    ) -> Result<Self, String> {
        match matching {
            Matching::Linear => Self::linear(written),
            Matching::ShortSteps => Self::backtracking(written, ANY_LENGTH),
            Matching::LongSteps => Self::backtracking(written, BY_LENGTH),
            // A repetition that never fails takes no step at all, so only the text's length bounds it.
            Matching::RepeatedLongSteps => Self::backtracking(written, &BY_LENGTH[..2]),
        }
    }

    fn linear(written: &str) -> Result<Self, String> {
        let config = meta::Config::new().nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let regex = meta::Builder::new().configure(config).build(written);
        Ok(Self::Linear(
            regex.map_err(|_| "it is too large")?,
            OnceLock::new(),
        ))
    }

    fn backtracking(written: &str, budgets: &[StepLimit]) -> Result<Self, String> {
        let budgets = budgets
            .iter()
            .map(|it| (*it, OnceLock::new()))
            .collect::<Vec<_>>();
        let ((_, steps), slot) = &budgets[0];
        let first = compile(written, *steps).map_err(|error| match error {
            fancy_regex::Error::CompileError(cause) => cause.to_string().to_lowercase(),
            _ => "it is too large, or nests too deep".to_owned(),
        })?;
        slot.get_or_init(|| Some(first));
        Ok(Self::Backtracking(budgets))
    }

    /// `written` is the expression that the engine was made from.
    #[inline]
    pub fn try_match(&self, written: &str, text: &str) -> Result<bool, TooCostly> {
        match self {
            Self::Linear(regex, table) => {
                let table = table.get_or_init(|| AsciiTable::of(written)).as_ref();
                let verdict = table.and_then(|table| table.is_match(text));
                Ok(verdict.unwrap_or_else(|| regex.is_match(text)))
            }
            Self::Backtracking(budgets) => {
                let fitting = budgets.iter().find(|((bytes, _), _)| text.len() <= *bytes);
                let ((_, steps), slot) = fitting.ok_or(TooCostly)?;
                let regex = slot.get_or_init(|| compile(written, *steps).ok()).as_ref();
                regex
                    .and_then(|regex| regex.is_match(text).ok())
                    .ok_or(TooCostly)
            }
        }
    }
}

fn compile(written: &str, steps: usize) -> fancy_regex::Result<fancy_regex::Regex> {
    // Whatever follows the last lookaround would be matched without counting its steps.
    fancy_regex::RegexBuilder::new(&format!("{written}(?=)"))
        .backtrack_limit(steps)
        .delegate_size_limit(MAX_AUTOMATON_BYTES)
        .optimize(false)
        .build()
}
