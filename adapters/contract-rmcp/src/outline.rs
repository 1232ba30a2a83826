//! Finds the id of a message that cannot be parsed, wherever in the line it stands.
//!
//! The outline of `{"method":"x","params":{"a":NaN},"id":7}` is its members without what is nested
//! in them: `"method":"x"`, `"params":{}` and `"id":7`. Each is then parsed alone.

use std::collections::HashMap;

use contract_core::__adapter::JsonScanner;
use serde_json::value::RawValue;

pub(crate) type Fields = HashMap<String, Box<RawValue>>;

/// No key, id or method is as long as this, and no message has as many members.
const MAX_MEMBER_BYTES: usize = 4096;
const MAX_MEMBERS: usize = 64;

#[derive(Default)]
pub(crate) struct Outline {
    members: Vec<Vec<u8>>,
    scanner: JsonScanner,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.add(bytes);
        outline
    }

    pub fn add(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.scanner.depth();
            self.scanner.push(byte);
            let is_comma = byte == b',' && !self.scanner.in_string();
            match (depth_before, self.scanner.depth()) {
                (0, 1) => self.begin_member(),
                (1, 1) if is_comma => self.begin_member(),
                (1, 1) => self.keep(&[byte]),
                (1, 2) => self.keep(b"{}"),
                _ => {}
            }
        }
    }

    fn begin_member(&mut self) {
        self.members.truncate(MAX_MEMBERS);
        self.members.push(Vec::new());
    }

    fn keep(&mut self, bytes: &[u8]) {
        if let Some(member) = self
            .members
            .last_mut()
            .filter(|it| it.len() <= MAX_MEMBER_BYTES)
        {
            member.extend(bytes);
        }
    }

    /// The members that parse as JSON. Any others are left out.
    pub fn fields(&self) -> Fields {
        let whole = self
            .members
            .iter()
            .filter(|it| it.len() <= MAX_MEMBER_BYTES);
        let objects = whole.map(|member| [b"{", &member[..], b"}"].concat());
        let parsed = objects.filter_map(|object| serde_json::from_slice::<Fields>(&object).ok());
        parsed.flatten().collect()
    }
}
