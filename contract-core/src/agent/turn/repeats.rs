//! Finds the calls that are only another call, said again. A repeat neither runs nor is answered.
//!
//! Two calls are one if they have the same id, name and arguments. Equal calls without ids are two
//! calls, since a model may well ask for one thing twice, unless the stream had ended between them.

use std::collections::HashMap;

use serde_json::Value;

use super::drafts::CallDrafts;
use super::pieces::{JoinedArguments, are_same_json, is_blank_or_empty, is_json};
use super::{CallDraft, KnownTools};

impl CallDrafts {
    pub(super) fn withdraw_repeats(&mut self, tools: &KnownTools<'_>) {
        for call in 0..self.all.len() {
            self.compare_with_predecessor(call);
        }
        let mut groups = HashMap::<_, Vec<usize>>::new();
        for (at, call) in self
            .all
            .iter()
            .enumerate()
            .filter(|(_, call)| !call.is_withdrawn)
        {
            if call.id.is_some() || self.clean_endings > 0 {
                groups
                    .entry((
                        call.id(),
                        call.name(tools),
                        call.origin.namespace.as_deref(),
                    ))
                    .or_default()
                    .push(at);
            }
        }
        let groups = groups.into_values().filter(|group| group.len() > 1);
        let mut repeats = groups
            .flat_map(|group| self.repeats_among(&group))
            .collect::<Vec<_>>();
        repeats.sort_unstable();
        for &repeat in repeats.iter().rev() {
            self.all[repeat].is_withdrawn = true;
            if self.being_written == Some(repeat) {
                self.being_written = self.all[repeat].interrupted;
            }
        }
    }

    /// The repeats among calls that have the same name and the same id, or no id.
    fn repeats_among(&self, group: &[usize]) -> Vec<usize> {
        let texts = group
            .iter()
            .map(|&call| arguments_of(&self.all[call]))
            .collect::<Vec<_>>();
        let whole = texts.iter().find(|text| is_json(text));
        let mut first_seen = HashMap::new();
        let mut repeats = Vec::new();
        for (&at, text) in group.iter().zip(&texts) {
            let call = &self.all[at];
            // An opening that came twice, or a call that was broken off and then sent again.
            let is_false_start = call.id.is_some()
                && !is_json(text)
                && whole.is_some_and(|whole| whole.starts_with(text.trim()));
            if is_false_start {
                repeats.push(at);
                continue;
            }
            let first = *first_seen.entry(canonical(text)).or_insert(at);
            if first != at
                && (call.id.is_some() || call.endings_before > self.all[first].endings_before)
            {
                repeats.push(at);
            }
        }
        repeats
    }

    /// What looked like the next call at an index may be the call before it, said again in part.
    fn compare_with_predecessor(&mut self, at: usize) {
        let Some(mut before) = self.all[at].predecessor else {
            return;
        };
        if self.all[before].is_withdrawn {
            before = self.all[before].predecessor.unwrap_or(before);
            self.all[at].predecessor = Some(before);
        }
        let (later, earlier) = (&self.all[at], &self.all[before]);
        let (is_nameless, is_blank) =
            (later.name.text().is_empty(), later.text().trim().is_empty());
        let has_same_name = later.name.last() == earlier.name.last();
        let has_same_text =
            are_same_json(later.text(), earlier.text()) || later.text() == earlier.arguments.last();
        let repeats_a_part =
            (is_nameless && has_same_text) || (has_same_name && is_blank && later.id.is_none());
        let earlier_may_be_its_opening =
            self.changes_ids && has_same_name && is_blank_or_empty(earlier.text());
        let may_be_a_repeat = (is_blank && !is_blank_or_empty(earlier.text()))
            || (has_same_text && later.id.is_none());
        if repeats_a_part {
            self.all[at].is_withdrawn = true;
            if self.being_written == Some(at) {
                self.being_written = Some(before);
            }
        } else if is_nameless || earlier_may_be_its_opening {
            self.all[before].is_ambiguous = true;
        } else if has_same_name && may_be_a_repeat {
            self.all[at].is_ambiguous = true;
        }
    }
}

fn arguments_of(call: &CallDraft) -> String {
    match (&call.full_value, &call.full_text) {
        (Some(Value::Null), _) => String::new(),
        (Some(value), _) => value.to_string(),
        (None, Some(text)) => text.clone(),
        (None, None) => match call.arguments.arguments() {
            JoinedArguments::Reassembled(text) => text.into_owned(),
            JoinedArguments::ReassembledIfFinished(text) => text,
            JoinedArguments::Plain | JoinedArguments::Ambiguous => call.text().to_owned(),
        },
    }
}

/// One spelling for all texts that differ only in spacing, escapes and the order of keys.
fn canonical(text: &str) -> String {
    match serde_json::from_str::<Value>(text) {
        _ if is_blank_or_empty(text) => "{}".to_owned(),
        Ok(mut value) => {
            value.sort_all_objects();
            value.to_string()
        }
        Err(_) => text.to_owned(),
    }
}
