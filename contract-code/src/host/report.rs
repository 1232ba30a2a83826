//! What a script has done so far, and what the model is told of it in the end.

use std::collections::{BTreeMap, HashSet};

use contract_core::__adapter::{CallProgress, CallRecord, CallResult, RunnerScope};
use contract_core::{Content, Failure, Outcome, Reply};
use serde_json::{Value, json};

use super::Declarations;
use crate::mode::Limits;
use crate::protocol::{Fault, Problem, ToolCall};

const MAX_PROBLEMS: usize = 30;
/// Under each heading, this many calls are listed from the start and from the end.
const CALLS_AT_EACH_END: usize = 40;
const MAX_LINE_CHARS: usize = 200;
const MAX_ARGUMENT_CHARS: usize = 120;
const MAX_MESSAGE_CHARS: usize = 8000;
/// Leaves room below the 128 levels that JSON readers take.
const MAX_RESULT_DEPTH: usize = 100;

/// Why a script gave no value.
pub(super) enum Stop {
    Source,
    Busy,
    /// The parser died, or took too long.
    Unreadable,
    Problems(Vec<Problem>),
    Fault(Fault, Option<usize>),
    Died,
    /// A call waits for a person, and the script is saved.
    Waits,
    /// A replay took another course than the run that was saved.
    Differs,
    /// The host was killed while a call ran.
    Interrupted,
    Other(String),
}

pub(super) struct Report<'a> {
    pub source: &'a str,
    pub limits: Limits,
    pub tools: &'a Declarations,
    pub scope: &'a dyn RunnerScope,
    /// The line of each call that the script has made in this run.
    pub lines: Vec<Option<usize>>,
    pub logs: Vec<String>,
    /// What the host keeps for the script, which counts towards the limit on memory.
    pub kept_bytes: usize,
    /// Images and the like, which go out with the result.
    content: Vec<Content>,
    notes: HashSet<String>,
}

impl<'a> Report<'a> {
    pub fn new(
        source: &'a str,
        limits: Limits,
        tools: &'a Declarations,
        scope: &'a dyn RunnerScope,
    ) -> Self {
        Self {
            source,
            limits,
            tools,
            scope,
            lines: Vec::new(),
            logs: Vec::new(),
            kept_bytes: 0,
            content: Vec::new(),
            notes: HashSet::new(),
        }
    }

    pub fn check_memory(&self, more: usize) -> Result<(), Stop> {
        if self.kept_bytes.saturating_add(more) > self.limits.memory {
            return Err(Stop::Fault(Fault::Memory, None));
        }
        Ok(())
    }

    /// Hands the calls of one step to the toolset: all of them, or none.
    pub fn add_calls(&mut self, calls: Vec<ToolCall>) -> Result<(), Stop> {
        if self.lines.len() + calls.len() > self.limits.calls {
            return Err(Stop::Fault(Fault::Calls, None));
        }
        self.kept_bytes += calls.iter().map(|call| call.arguments.len()).sum::<usize>();
        self.check_memory(0)?;
        for call in calls {
            let name = self.tools.names.get(call.tool).ok_or(Stop::Died)?;
            if !self.scope.call(self.lines.len(), &name.own, call.arguments) {
                return Err(Stop::Differs);
            }
            self.lines.push(call.line);
        }
        Ok(())
    }

    /// A call's result, of which this keeps what is for the model.
    pub fn take_result(&mut self, number: usize) -> Option<CallResult> {
        let mut result = self.scope.take_result(number)?;
        self.kept_bytes += result.content_bytes;
        if self.check_memory(0).is_ok() {
            self.content.append(&mut result.content);
        }
        for note in std::mem::take(&mut result.notes) {
            if self.notes.len() < MAX_PROBLEMS && self.notes.insert(note.clone()) {
                self.logs.push(note);
            }
        }
        Some(result)
    }

    pub fn into_outcome(self, ending: Result<String, Stop>) -> Outcome {
        match ending.and_then(|json| self.value_of(&json)) {
            Ok(value) => {
                let reply = Reply::new(json!({"value": value, "logs": self.logs}));
                Outcome::success(self.content.into_iter().fold(reply, Reply::with))
            }
            Err(stop) => {
                let mut parts = vec![self.cause(stop)];
                if !self.logs.is_empty() {
                    parts.push(format!("Logs:\n{}", self.logs.join("\n")));
                }
                parts.push(self.calls());
                let failure = Failure::new(parts.join("\n\n"));
                Outcome::Failed(self.content.into_iter().fold(failure, Failure::with))
            }
        }
    }

    fn value_of(&self, json: &str) -> Result<Value, Stop> {
        if json.len() > self.limits.result {
            return Err(Stop::Fault(Fault::Result, None));
        }
        let value = serde_json::from_str(json).ok();
        let value = value.filter(|value| nests_within(value, MAX_RESULT_DEPTH));
        value.ok_or_else(|| {
            Stop::Other(format!(
                "The script's result nests more than {MAX_RESULT_DEPTH} levels deep, or has a key with half of a surrogate pair."
            ))
        })
    }

    fn cause(&self, stop: Stop) -> String {
        let limits = self.limits;
        let (message, line) = match stop {
            Stop::Problems(problems) => return self.problems(problems),
            Stop::Fault(fault, line) => (self.fault(fault), line),
            Stop::Source => (format!("The script is longer than the limit on source, {}.", size(limits.source)), None),
            Stop::Busy => (format!("All workers are busy: the limit is {} scripts at once. Try again later.", limits.workers), None),
            Stop::Unreadable => ("The script nests too deeply to be read within the limits on time, stack and memory. Write it more simply.".to_owned(), None),
            Stop::Died | Stop::Waits => ("The script's worker died, probably because it ran out of memory or stack.".to_owned(), None),
            Stop::Differs => ("The script was resumed, but its replay differs from what was saved, so it was stopped.".to_owned(), None),
            Stop::Interrupted => ("The script was interrupted during a call, whose result is lost, so it was stopped.".to_owned(), None),
            Stop::Other(message) => (message, None),
        };
        match line {
            Some(line) => format!(
                "The script failed on line {line}: {message}{}",
                self.quote(line)
            ),
            None => message,
        }
    }

    fn fault(&self, fault: Fault) -> String {
        let limits = self.limits;
        match fault {
            Fault::Error(message) => shortened(&message, MAX_MESSAGE_CHARS),
            Fault::Time => format!(
                "The script passed its time limit of {:?}, which does not count tools.",
                limits.time
            ),
            Fault::Memory => format!(
                "The script passed its memory limit of {}. Keep less at once.",
                size(limits.memory)
            ),
            Fault::Calls => format!("The script passed its limit of {} calls.", limits.calls),
            Fault::Result => format!(
                "The script's result is past the limit of {}. Return only what you need.",
                size(limits.result)
            ),
        }
    }

    fn problems(&self, mut problems: Vec<Problem>) -> String {
        problems.sort_by_key(|problem| problem.line);
        problems.dedup();
        let mut lines = vec!["The script was refused. Fix this and send it again:".to_owned()];
        for Problem { line, message } in problems.iter().take(MAX_PROBLEMS) {
            let message = shortened(message, MAX_MESSAGE_CHARS / 8);
            lines.push(format!("- line {line}: {message}{}", self.quote(*line)));
        }
        if problems.len() > MAX_PROBLEMS {
            lines.push(format!("- and {} more", problems.len() - MAX_PROBLEMS));
        }
        lines.join("\n")
    }

    /// The engine's messages are thin, so the line is shown too.
    fn quote(&self, line: usize) -> String {
        let text = self.source.lines().nth(line.wrapping_sub(1));
        let quoted = text.map(|text| format!("\n    {}", shortened(text.trim(), MAX_LINE_CHARS)));
        quoted.unwrap_or_default()
    }

    /// Says what became of each call, so that the next script repeats none by mistake.
    fn calls(&self) -> String {
        let calls = self.scope.calls();
        let headings = [
            (CallProgress::Ran, "These calls ran, and are not undone"),
            (CallProgress::Failed, "These calls failed"),
            (
                CallProgress::MayHaveRun,
                "These calls may have run, so check before you repeat them",
            ),
            (CallProgress::NotRun, "These calls did not run"),
        ];
        let mut lines = Vec::new();
        for (progress, heading) in headings {
            let numbered = calls.iter().enumerate();
            let group: Vec<_> = numbered.filter(|(_, it)| it.progress == progress).collect();
            if !group.is_empty() {
                lines.push(format!("{heading}:"));
                lines.extend(self.listed(&group));
            }
        }
        lines.push(
            if lines.is_empty() {
                "No call ran."
            } else {
                "No other call ran."
            }
            .to_owned(),
        );
        lines.join("\n")
    }

    fn listed(&self, calls: &[(usize, &CallRecord)]) -> Vec<String> {
        let (first, rest) = calls.split_at(calls.len().min(CALLS_AT_EACH_END));
        let (middle, last) = rest.split_at(rest.len().saturating_sub(CALLS_AT_EACH_END));
        let mut counts = BTreeMap::new();
        for (_, call) in middle {
            *counts.entry(&call.name).or_insert(0) += 1;
        }
        let one = |(number, call): &(usize, &CallRecord)| {
            let arguments = self.scope.masked_arguments(*number);
            let line = self.lines.get(*number).copied().flatten();
            let place = line
                .map(|line| format!(" (line {line})"))
                .unwrap_or_default();
            format!(
                "- {} {}{place}",
                call.name,
                shortened(&arguments, MAX_ARGUMENT_CHARS)
            )
        };
        let counted = counts
            .iter()
            .map(|(name, count)| format!("- {name}, {count} more times"));
        first
            .iter()
            .map(one)
            .chain(counted)
            .chain(last.iter().map(one))
            .collect()
    }
}

fn nests_within(value: &Value, depth: usize) -> bool {
    let fits = |item| nests_within(item, depth - 1);
    match value {
        Value::Array(items) => depth > 0 && items.iter().all(fits),
        Value::Object(entries) => depth > 0 && entries.values().all(fits),
        _ => true,
    }
}

fn shortened(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn size(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
