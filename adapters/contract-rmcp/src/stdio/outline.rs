//! Finds the id of a message that cannot be parsed, wherever in the line it stands.
//!
//! The outline of `{"method":"x","params":{"a":NaN},"id":7}` is its members without what is nested
//! in them: `"method":"x"`, `"params":{}` and `"id":7`. Each is then parsed alone.

use super::message::Fields;

/// No key, id or method is as long as this, and no message has as many members.
const LONGEST: usize = 4096;
const MOST: usize = 64;

#[derive(Default)]
pub(super) struct Outline {
    members: Vec<Vec<u8>>,
    depth: usize,
    quoting: Quoting,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Quoting {
    #[default]
    Outside,
    Inside,
    AfterBackslash,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.add(bytes);
        outline
    }

    pub fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match (self.quoting, byte) {
                (Quoting::Inside, b'\\') => self.quoting = Quoting::AfterBackslash,
                (Quoting::Inside, b'"') => self.quoting = Quoting::Outside,
                (Quoting::AfterBackslash, _) | (Quoting::Outside, b'"') => {
                    self.quoting = Quoting::Inside;
                }
                (Quoting::Outside, b'{' | b'[') => self.depth += 1,
                (Quoting::Outside, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            let is_comma = self.quoting == Quoting::Outside && byte == b',';
            match (depth_before, self.depth) {
                (0, 1) => self.begin_member(),
                (1, 1) if is_comma => self.begin_member(),
                (1, 1) => self.keep(&[byte]),
                (1, 2) => self.keep(b"{}"),
                _ => {}
            }
        }
    }

    fn begin_member(&mut self) {
        self.members.truncate(MOST);
        self.members.push(Vec::new());
    }

    fn keep(&mut self, bytes: &[u8]) {
        if let Some(member) = self.members.last_mut().filter(|it| it.len() <= LONGEST) {
            member.extend(bytes);
        }
    }

    /// The members that are JSON.
    pub fn fields(&self) -> Fields {
        let whole = self.members.iter().filter(|it| it.len() <= LONGEST);
        let objects = whole.map(|member| [b"{", &member[..], b"}"].concat());
        let parsed = objects.filter_map(|object| serde_json::from_slice::<Fields>(&object).ok());
        parsed.flatten().collect()
    }
}
