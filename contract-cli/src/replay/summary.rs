//! Totals by tool and cause, in memory that does not grow with the log.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use contract_core::Invalid;

use super::checker::Verdict;
use crate::enforce::cause;
use crate::output::Status;

/// Paths can hold the keys of maps, so the causes of one tool have no natural limit.
const MAX_CAUSES: usize = 50;

#[derive(Default)]
struct ToolCounts {
    calls: u64,
    invalid: u64,
    repaired: u64,
    /// How many calls had each cause.
    causes: BTreeMap<String, u64>,
}

#[derive(Default)]
pub struct Summary {
    tools: BTreeMap<String, ToolCounts>,
    unchecked: BTreeMap<&'static str, u64>,
    /// The calls that `--allow unlisted` lets pass.
    unlisted: u64,
}

impl Summary {
    pub fn add(&mut self, verdict: &Verdict) {
        let (counts, result) = match verdict {
            Verdict::Unlisted => return self.unlisted += 1,
            Verdict::Unchecked { code, .. } => {
                return *self.unchecked.entry(code).or_default() += 1;
            }
            Verdict::Checked { tool, result } => {
                (self.tools.entry(tool.clone()).or_default(), result)
            }
        };
        let causes: BTreeSet<_> = match result {
            Ok(accepted) => {
                let repairs = accepted.repairs.iter();
                let repairs =
                    repairs.map(|it| cause(&format!("repaired {}", it.kind().as_str()), it.path()));
                let allowed = accepted.allowed.iter().flat_map(Invalid::issues);
                let allowed =
                    allowed.map(|it| cause(&format!("allowed {}", it.code().as_str()), it.path()));
                let undeclared = accepted
                    .undeclared
                    .iter()
                    .map(|key| cause("undeclared key", key));
                repairs.chain(allowed).chain(undeclared).collect()
            }
            Err(invalid) => invalid
                .issues()
                .iter()
                .map(|issue| cause(issue.code().as_str(), issue.path()))
                .collect(),
        };
        counts.calls += 1;
        counts.invalid += u64::from(result.is_err());
        counts.repaired += u64::from(result.as_ref().is_ok_and(|it| !it.repairs.is_empty()));
        for cause in causes {
            let has_room = counts.causes.len() < MAX_CAUSES || counts.causes.contains_key(&cause);
            *counts
                .causes
                .entry(if has_room {
                    cause
                } else {
                    "other causes".into()
                })
                .or_default() += 1;
        }
    }

    pub fn status(&self) -> Status {
        let failing = self.tools.values().filter(|counts| counts.invalid > 0);
        Status::of_findings(self.unchecked.len() + failing.count())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut with_causes: Vec<_> = self
            .tools
            .iter()
            .filter(|(_, counts)| !counts.causes.is_empty())
            .collect();
        with_causes.sort_by_key(|(_, counts)| Reverse(counts.invalid));
        for (index, (tool, counts)) in with_causes.iter().enumerate() {
            let gap = if index == 0 { "\n" } else { "" };
            writeln!(
                f,
                "{gap}{}: {} of {} invalid",
                tool.escape_debug(),
                counts.invalid,
                counts.calls
            )?;
            let mut causes: Vec<_> = counts.causes.iter().collect();
            causes.sort_by_key(|(_, count)| Reverse(**count));
            causes
                .iter()
                .try_for_each(|(cause, count)| writeln!(f, "{count:>7}  {cause}"))?;
        }
        let total = |count: fn(&ToolCounts) -> u64| self.tools.values().map(count).sum::<u64>();
        let (calls, invalid, repaired) = (
            total(|t| t.calls),
            total(|t| t.invalid),
            total(|t| t.repaired),
        );
        let gap = if with_causes.is_empty() { "" } else { "\n" };
        write!(
            f,
            "{gap}{calls} checked: {} valid ({repaired} after repair), {invalid} invalid",
            calls - invalid
        )?;
        if self.unlisted > 0 {
            write!(f, "; allowed unlisted: {}", self.unlisted)?;
        }
        self.unchecked
            .iter()
            .try_for_each(|(code, count)| write!(f, "; {}: {count}", code.replace('_', " ")))
    }
}
