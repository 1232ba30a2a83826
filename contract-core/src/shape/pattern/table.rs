//! A small expression as a table of states, for ASCII text.
//!
//! Starting the general engine takes longer than matching an id or a slug does.

use regex_automata::Input;
use regex_automata::hybrid::dfa::DFA;

const MAX_STATES: usize = 64;
/// The two states that decide. They have no row.
const FAILED: u8 = 254;
const MATCHED: u8 = 255;

/// A row for each state. Matching starts in the first.
#[derive(Clone, Debug)]
pub(super) struct AsciiTable(Vec<Row>);

#[derive(Clone, Debug)]
struct Row {
    /// The next state, for each character.
    next: [u8; 128],
    matches_at_end: bool,
}

impl AsciiTable {
    /// `None` if the expression needs too many states.
    pub fn of(written: &str) -> Option<Self> {
        let automaton = DFA::new(written).ok()?;
        let mut cache = automaton.create_cache();
        let start = automaton
            .start_state_forward(&mut cache, &Input::new(""))
            .ok()?;
        let (mut states, mut rows) = (vec![start], Vec::new());
        while let Some(&state) = states.get(rows.len()) {
            let mut next = [FAILED; 128];
            for (byte, slot) in (0..).zip(&mut next) {
                let after = automaton.next_state(&mut cache, state, byte).ok()?;
                if after.is_match() {
                    *slot = MATCHED;
                } else if !after.is_dead() {
                    let known = states.iter().position(|known| *known == after);
                    *slot = known.unwrap_or(states.len()) as u8;
                    states.extend(known.is_none().then_some(after));
                }
                // Clearing its cache makes the automaton number its states anew.
                (states.len() <= MAX_STATES && cache.clear_count() == 0).then_some(())?;
            }
            let matches_at_end = automaton.next_eoi_state(&mut cache, state).ok()?.is_match();
            rows.push(Row {
                next,
                matches_at_end,
            });
        }
        (cache.clear_count() == 0).then_some(Self(rows))
    }

    /// `None` if the verdict depends on a character beyond ASCII.
    #[inline]
    pub fn is_match(&self, text: &str) -> Option<bool> {
        let mut row = self.0.first()?;
        for byte in text.bytes() {
            let state = *row.next.get(usize::from(byte))?;
            match self.0.get(usize::from(state)) {
                Some(next) => row = next,
                None => return Some(state == MATCHED),
            }
        }
        Some(row.matches_at_end)
    }
}
