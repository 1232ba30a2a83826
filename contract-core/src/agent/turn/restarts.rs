//! Notices that a stream has started again, as after a gateway's retry or a client's reconnection.
//! Only the last attempt counts, since the model's turn is what that attempt says.

use std::collections::HashSet;

use serde_json::Value;

use super::size;
use crate::agent::provider::event::RestartClue;

/// What to do with the next event of a stream.
#[derive(Debug, PartialEq)]
pub(super) enum StreamStep {
    Read,
    /// The event has come before.
    Skip,
    /// Forget all that came before this event.
    Restart,
    /// The stream started again one event ago. Forget everything, and read that event first.
    RestartFrom(Value),
}

#[derive(Default)]
pub(super) struct RestartWatch {
    response_id: Option<String>,
    event_ids: HashSet<String>,
    /// The first two chunks of a Chat Completions stream, which a replay would repeat.
    first_chunks: Vec<Value>,
    /// The last chunk, if it may have started the stream again.
    suspect: Option<Value>,
}

impl RestartWatch {
    pub fn observe(&mut self, event: &Value, clue: RestartClue<'_>) -> StreamStep {
        match clue {
            RestartClue::Opening => {
                self.event_ids.clear();
                StreamStep::Restart
            }
            RestartClue::ResponseId(id) if self.changes_id(Some(id)) => StreamStep::Restart,
            RestartClue::EventId(id) if !self.event_ids.insert(id.to_owned()) => StreamStep::Skip,
            RestartClue::Chunk { id, has_role } => self.observe_chunk(event, id, has_role),
            RestartClue::None | RestartClue::ResponseId(_) | RestartClue::EventId(_) => {
                StreamStep::Read
            }
        }
    }

    pub fn size(&self) -> usize {
        let chunks = self.first_chunks.iter().chain(&self.suspect);
        size::of_keys(&self.event_ids) + chunks.map(size::of_value).sum::<usize>()
    }

    fn changes_id(&mut self, id: Option<&str>) -> bool {
        match id {
            Some(id) if self.response_id.as_deref() != Some(id) => {
                self.response_id.replace(id.to_owned()).is_some()
            }
            _ => false,
        }
    }

    /// Some servers give every chunk a role, and some give every chunk a new id. So a restart takes
    /// two chunks to show: one with a role, and then one without a role but with the same id.
    /// That id is new, or else both chunks are the stream's first two again.
    fn observe_chunk(&mut self, chunk: &Value, id: Option<&str>, has_role: bool) -> StreamStep {
        let has_new_id = self.changes_id(id);
        let suspect = self.suspect.take().filter(|_| !has_role && !has_new_id);
        if let Some(suspect) = suspect {
            let is_replay = self.first_chunks.first() == Some(&suspect);
            if !is_replay || self.first_chunks.get(1) == Some(chunk) {
                self.first_chunks = vec![suspect.clone(), chunk.clone()];
                return StreamStep::RestartFrom(suspect);
            }
        }
        if has_role && (has_new_id || self.first_chunks.first() == Some(chunk)) {
            self.suspect = Some(chunk.clone());
        }
        if self.first_chunks.len() < 2 {
            self.first_chunks.push(chunk.clone());
        }
        StreamStep::Read
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The positions at which chunks, given as id, whether there is a role, and text, restart.
    fn restarts(chunks: &[(&str, bool, &str)]) -> Vec<usize> {
        let mut watch = RestartWatch::default();
        let mut steps = chunks.iter().map(|&(id, has_role, text)| {
            watch.observe(
                &json!([id, has_role, text]),
                RestartClue::Chunk {
                    id: Some(id),
                    has_role,
                },
            )
        });
        (0..chunks.len())
            .filter(|_| steps.next() != Some(StreamStep::Read))
            .collect()
    }

    #[test]
    fn a_new_response_or_a_replay_restarts_at_its_second_chunk() {
        let first = [("a", true, ""), ("a", false, "x"), ("a", false, "y")];
        assert_eq!(restarts(&[first, first].concat()), [4]);
        assert_eq!(
            restarts(&[first[0], ("b", true, ""), ("b", false, "z")]),
            [2]
        );
    }

    #[test]
    fn the_habits_of_servers_and_a_lone_repeat_do_not_restart() {
        let streams = [
            [
                ("a", true, "x"),
                ("a", true, "y"),
                ("b", true, "x"),
                ("b", true, "y"),
            ],
            [
                ("a", true, ""),
                ("b", false, "x"),
                ("c", true, ""),
                ("d", false, "x"),
            ],
            [
                ("a", true, ""),
                ("a", false, "x"),
                ("a", true, ""),
                ("a", false, "y"),
            ],
        ];
        for chunks in streams {
            assert!(restarts(&chunks).is_empty(), "{chunks:?}");
        }
    }

    #[test]
    fn an_event_id_counts_once_in_each_attempt() {
        let mut watch = RestartWatch::default();
        let clues = [
            RestartClue::EventId("1"),
            RestartClue::EventId("1"),
            RestartClue::Opening,
            RestartClue::EventId("1"),
        ];
        let steps = clues.map(|clue| watch.observe(&Value::Null, clue));
        assert_eq!(
            steps,
            [
                StreamStep::Read,
                StreamStep::Skip,
                StreamStep::Restart,
                StreamStep::Read
            ]
        );
    }
}
