//! Changes to a script's text that leave every line where it was.

use oxc_span::Span;

/// The order of the texts that are put in at one offset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Outer nodes are edited first, and must be closed last.
    Closing(std::cmp::Reverse<usize>),
    AfterStatement,
    Opening,
}

pub(super) struct Edits<'a> {
    source: &'a str,
    /// As long as the source, with blanks in place of what is left out.
    bytes: Vec<u8>,
    insertions: Vec<(usize, Rank, String)>,
}

impl<'a> Edits<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            bytes: source.into(),
            insertions: Vec::new(),
        }
    }

    pub fn blank(&mut self, start: u32, end: u32) {
        let bytes = self.bytes.get_mut(start as usize..end as usize);
        for byte in bytes.into_iter().flatten().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }

    /// Leaves an empty statement, so that the lines around it do not join.
    pub fn blank_statement(&mut self, span: Span) {
        self.blank(span.start, span.end);
        self.before(span.start, ";");
    }

    /// Blanks each of `tokens` between two nodes, where there are only keywords and punctuation.
    pub fn blank_tokens(&mut self, start: u32, end: u32, tokens: &[&str]) {
        let gap = self.source.get(start as usize..end as usize).unwrap_or("");
        for (offset, token) in tokens.iter().flat_map(|token| gap.match_indices(token)) {
            self.bytes[start as usize + offset..][..token.len()].fill(b' ');
        }
    }

    /// Whether a node is gone. One that has only lost its start, such as `export`, is not.
    pub fn is_blanked(&self, span: Span) -> bool {
        let text = self.bytes.get(span.start as usize..span.end as usize);
        text.is_none_or(|text| text.iter().all(u8::is_ascii_whitespace))
    }

    pub fn before(&mut self, offset: u32, text: impl Into<String>) {
        self.insertions
            .push((offset as usize, Rank::Opening, text.into()));
    }

    pub fn after(&mut self, offset: u32, text: impl Into<String>) {
        let rank = Rank::Closing(std::cmp::Reverse(self.insertions.len()));
        self.insertions.push((offset as usize, rank, text.into()));
    }

    pub fn after_statement(&mut self, span: Span, text: impl Into<String>) {
        self.insertions
            .push((span.end as usize, Rank::AfterStatement, text.into()));
    }

    /// Adds a statement at the very end, on a line of its own in case the last has a comment.
    pub fn append(&mut self, statement: &str) {
        self.insertions
            .push((self.bytes.len(), Rank::Opening, format!("\n;{statement}")));
    }

    pub fn apply(mut self) -> String {
        self.insertions
            .sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
        let (mut edited, mut copied) = (Vec::with_capacity(self.bytes.len()), 0);
        for (offset, _, text) in self.insertions {
            edited.extend(&self.bytes[copied..offset]);
            edited.extend(text.as_bytes());
            copied = offset;
        }
        edited.extend(&self.bytes[copied..]);
        String::from_utf8_lossy(&edited).into_owned()
    }
}
