//! Totals by tool and cause, in memory that does not grow with the log.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::judge::Verdict;
use crate::output::Status;

/// Paths can hold the keys of maps, so the causes of one tool have no natural limit.
const CAUSES: usize = 50;

#[derive(Default)]
struct Tally {
    calls: u64,
    invalid: u64,
    repaired: u64,
    /// How many calls had each cause.
    causes: BTreeMap<String, u64>,
}

#[derive(Default)]
pub struct Summary {
    tools: BTreeMap<String, Tally>,
    unchecked: BTreeMap<&'static str, u64>,
}

/// One cause for all items of an array.
fn cause(what: &str, path: &contract_core::Path) -> String {
    let pointer = path.to_string();
    let steps = pointer.split('/').map(|step| {
        if step.parse::<usize>().is_ok() {
            "*"
        } else {
            step
        }
    });
    let place = if path.is_root() {
        "the root".to_owned()
    } else {
        Vec::from_iter(steps).join("/")
    };
    format!("{what} at {:.120}", place.escape_debug().to_string())
}

impl Summary {
    pub fn add(&mut self, verdict: &Verdict) {
        let (tally, result) = match verdict {
            Verdict::Unchecked { code, .. } => {
                return *self.unchecked.entry(code).or_default() += 1;
            }
            Verdict::Checked { tool, result } => {
                (self.tools.entry(tool.clone()).or_default(), result)
            }
        };
        let causes: BTreeSet<_> = match result {
            Ok(decoded) => decoded
                .repairs
                .iter()
                .map(|r| cause(&format!("repaired {}", r.kind().as_str()), r.path()))
                .collect(),
            Err(invalid) => invalid
                .issues()
                .iter()
                .map(|issue| cause(issue.code().as_str(), issue.path()))
                .collect(),
        };
        tally.calls += 1;
        tally.invalid += u64::from(result.is_err());
        tally.repaired += u64::from(result.is_ok() && !causes.is_empty());
        for cause in causes {
            let has_room = tally.causes.len() < CAUSES || tally.causes.contains_key(&cause);
            *tally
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
        let failing = self.tools.values().filter(|tally| tally.invalid > 0);
        Status::of_findings(self.unchecked.len() + failing.count())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut troubled: Vec<_> = self
            .tools
            .iter()
            .filter(|(_, tally)| !tally.causes.is_empty())
            .collect();
        troubled.sort_by_key(|(_, tally)| Reverse(tally.invalid));
        for (index, (tool, tally)) in troubled.iter().enumerate() {
            let gap = if index == 0 { "\n" } else { "" };
            writeln!(
                f,
                "{gap}{}: {} of {} invalid",
                tool.escape_debug(),
                tally.invalid,
                tally.calls
            )?;
            let mut causes: Vec<_> = tally.causes.iter().collect();
            causes.sort_by_key(|(_, count)| Reverse(**count));
            causes
                .iter()
                .try_for_each(|(cause, count)| writeln!(f, "{count:>7}  {cause}"))?;
        }
        let total = |count: fn(&Tally) -> u64| self.tools.values().map(count).sum::<u64>();
        let (calls, invalid, repaired) = (
            total(|t| t.calls),
            total(|t| t.invalid),
            total(|t| t.repaired),
        );
        let gap = if troubled.is_empty() { "" } else { "\n" };
        write!(
            f,
            "{gap}{calls} checked: {} valid ({repaired} after repair), {invalid} invalid",
            calls - invalid
        )?;
        self.unchecked
            .iter()
            .try_for_each(|(code, count)| write!(f, "; {}: {count}", code.replace('_', " ")))
    }
}
