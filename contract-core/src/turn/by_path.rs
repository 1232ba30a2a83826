//! Vertex streams arguments as values at JSON paths, in the order of the text. This writes that
//! text back, so that they go the same way as every other provider's.

use serde_json::Value;

#[derive(PartialEq)]
enum JsonPathStep {
    Key(String),
    Index(usize),
}

/// `$.a[0]['b c']` as steps.
fn steps(path: &str) -> Option<Vec<JsonPathStep>> {
    let (mut rest, mut found) = (path.strip_prefix('$')?, Vec::new());
    while !rest.is_empty() {
        let step;
        (step, rest) = if let Some(name) = rest.strip_prefix('.') {
            let (key, rest) = name.split_at(name.find(['.', '[']).unwrap_or(name.len()));
            (JsonPathStep::Key(key.to_owned()), rest)
        } else if let Some((quoted, end)) = rest
            .strip_prefix("['")
            .zip(Some("']"))
            .or(rest.strip_prefix("[\"").zip(Some("\"]")))
        {
            let (key, rest) = quoted.split_once(end)?;
            (
                JsonPathStep::Key(
                    key.replace("\\'", "'")
                        .replace("\\\"", "\"")
                        .replace("\\\\", "\\"),
                ),
                rest,
            )
        } else {
            let (index, rest) = rest.strip_prefix('[')?.split_once(']')?;
            (JsonPathStep::Index(index.parse().ok()?), rest)
        };
        found.push(step);
    }
    Some(found).filter(|found| !found.is_empty())
}

#[derive(Default)]
pub(super) struct PathWriter {
    /// The path of the last value.
    at: Vec<JsonPathStep>,
    in_string: bool,
}

impl PathWriter {
    /// The text that one of `partialArgs` adds; `None` if it has no sure place in the text.
    pub fn write(&mut self, part: &Value) -> Option<String> {
        let path = steps(part["jsonPath"].as_str()?)?;
        let mut text = String::new();
        if !(self.in_string && path == self.at) {
            let shared = self
                .at
                .iter()
                .zip(&path)
                .take_while(|(a, b)| a == b)
                .count()
                .min(path.len() - 1);
            let is_first = self.at.is_empty();
            if !self.goes_on_at(&path, shared) {
                return None;
            }
            text = self.close_to(shared + 1);
            for (depth, step) in path.iter().enumerate().skip(shared) {
                let opening = if matches!(step, JsonPathStep::Key(_)) {
                    "{"
                } else {
                    "["
                };
                text += if depth == shared && !is_first {
                    ","
                } else {
                    opening
                };
                if let JsonPathStep::Key(key) = step {
                    text += &format!("{}:", Value::from(key.as_str()));
                }
            }
            self.at = path;
        }
        let Some(piece) = part.get("stringValue").filter(|piece| piece.is_string()) else {
            let value = part
                .get("numberValue")
                .or(part.get("boolValue"))
                .unwrap_or(&Value::Null);
            return Some(if self.in_string {
                text
            } else {
                text + &value.to_string()
            });
        };
        let (quoted, continues) = (piece.to_string(), part["willContinue"] == true);
        text += &quoted[usize::from(self.in_string)..quoted.len() - usize::from(continues)];
        self.in_string = continues;
        Some(text)
    }

    /// An index is not written, so each must be the next of its array.
    fn goes_on_at(&self, path: &[JsonPathStep], shared: usize) -> bool {
        let follows = match (self.at.get(shared), &path[shared]) {
            (Some(JsonPathStep::Index(last)), JsonPathStep::Index(next)) => {
                next.checked_sub(1) == Some(*last)
            }
            (Some(JsonPathStep::Key(_)), JsonPathStep::Key(_)) => true,
            (None, JsonPathStep::Key(_)) => self.at.is_empty(),
            _ => false,
        };
        let starts_anew =
            |step: &JsonPathStep| matches!(step, JsonPathStep::Key(_) | JsonPathStep::Index(0));
        follows && path[shared + 1..].iter().all(starts_anew)
    }

    /// Closes the open string, and all containers but the outermost `kept`.
    fn close_to(&mut self, kept: usize) -> String {
        let quote = std::mem::take(&mut self.in_string).then_some('"');
        let closed = self.at.split_off(kept.min(self.at.len()));
        quote
            .into_iter()
            .chain(closed.iter().rev().map(|step| {
                if matches!(step, JsonPathStep::Key(_)) {
                    '}'
                } else {
                    ']'
                }
            }))
            .collect()
    }

    /// The end of the text; `None` if a string still promises more.
    pub fn close(&mut self) -> Option<String> {
        (!self.in_string).then(|| self.close_to(0))
    }
}
