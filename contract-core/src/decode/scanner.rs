//! Follows the strings and brackets of JSON text without parsing it.

/// Tracks how deeply a text is nested, and whether it is inside a string, one byte at a time.
///
/// The text may arrive in pieces and need not be valid: `{` and `[` are not told apart, and
/// nothing else is checked. The adapters share this type. It is not a stable API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JsonScanner {
    depth: usize,
    quoting: Quoting,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Quoting {
    #[default]
    Outside,
    InString,
    AfterBackslash,
}

impl JsonScanner {
    /// Takes the next byte of the text.
    #[inline]
    pub fn push(&mut self, byte: u8) {
        match (self.quoting, byte) {
            (Quoting::InString, b'\\') => self.quoting = Quoting::AfterBackslash,
            (Quoting::InString, b'"') => self.quoting = Quoting::Outside,
            (Quoting::AfterBackslash, _) | (Quoting::Outside, b'"') => {
                self.quoting = Quoting::InString;
            }
            (Quoting::Outside, b'{' | b'[') => self.depth += 1,
            (Quoting::Outside, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }

    /// Takes the next piece of the text.
    pub fn push_str(&mut self, piece: &str) {
        piece.bytes().for_each(|byte| self.push(byte));
    }

    /// How many arrays and objects are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether a string is open.
    pub fn in_string(&self) -> bool {
        self.quoting != Quoting::Outside
    }

    /// The length in bytes of the object, array or string that `text` starts with. `None` if that
    /// value is never closed, or if `text` starts with anything else, white space included.
    pub fn value_end(text: &str) -> Option<usize> {
        if !text.starts_with(['{', '[', '"']) {
            return None;
        }
        let mut scanner = Self::default();
        let last = text.bytes().position(|byte| {
            scanner.push(byte);
            scanner == Self::default()
        })?;
        Some(last + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::JsonScanner;

    #[test]
    fn brackets_and_escaped_quotes_inside_a_string_do_not_count() {
        for value in [r#"{"a": "}\"]", "b": [{}]}"#, r#""\\""#, r#"["é"]"#] {
            let text = format!("{value} and {{more}}");
            assert_eq!(JsonScanner::value_end(&text), Some(value.len()));
        }
    }

    #[test]
    fn an_open_value_or_a_bare_word_has_no_end() {
        for text in [r#"{"a": [1]"#, r#""a\""#, "true", " {}", ""] {
            assert_eq!(JsonScanner::value_end(text), None);
        }
    }

    #[test]
    fn a_piece_may_end_inside_an_escape() {
        let mut scanner = JsonScanner::default();
        scanner.push_str(r#"[{"a\"#);
        scanner.push_str(r#""}"#);
        assert_eq!((scanner.depth(), scanner.in_string()), (2, true));
        scanner.push_str(r#"": 1}]]"#);
        assert_eq!((scanner.depth(), scanner.in_string()), (0, false));
    }
}
