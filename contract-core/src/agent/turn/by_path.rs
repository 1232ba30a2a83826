//! Turns arguments that arrive as values at JSON paths back into JSON text.
//!
//! Gemini on Vertex streams arguments in this form, in the order of the text that the model wrote.
//! As text, they take the same way as every other provider's arguments.

use serde_json::Value;

#[derive(PartialEq)]
enum JsonPathStep {
    Key(String),
    Index(usize),
}

/// The steps of a path such as `$.a[0]['b c']`.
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

/// Writes JSON text from one value after another.
#[derive(Default)]
pub(super) struct PathWriter {
    /// The path of the last value, whose containers are still open in the text.
    last_path: Vec<JsonPathStep>,
    /// The last value is a string that promised more.
    in_string: bool,
}

impl PathWriter {
    /// The text that one entry of `partialArgs` adds. `None` if its path cannot follow the last.
    pub fn write(&mut self, entry: &Value) -> Option<String> {
        let path = steps(entry["jsonPath"].as_str()?)?;
        let mut text = if self.in_string && path == self.last_path {
            String::new()
        } else {
            self.move_to(path)?
        };
        if let Some(piece) = entry.get("stringValue").filter(|piece| piece.is_string()) {
            let (quoted, continues) = (piece.to_string(), entry["willContinue"] == true);
            text += &quoted[usize::from(self.in_string)..quoted.len() - usize::from(continues)];
            self.in_string = continues;
        } else if !self.in_string {
            let value = entry.get("numberValue").or(entry.get("boolValue"));
            text += &value.unwrap_or(&Value::Null).to_string();
        }
        Some(text)
    }

    /// The text between the last value and a value at `path`: brackets, a comma and keys.
    fn move_to(&mut self, path: Vec<JsonPathStep>) -> Option<String> {
        let same_steps = self.last_path.iter().zip(&path).take_while(|(a, b)| a == b);
        let shared = same_steps.count().min(path.len() - 1);
        if !self.can_follow(&path, shared) {
            return None;
        }
        let is_first_value = self.last_path.is_empty();
        let mut text = self.close_to(shared + 1);
        for (depth, step) in path.iter().enumerate().skip(shared) {
            text.push(match step {
                _ if depth == shared && !is_first_value => ',',
                JsonPathStep::Key(_) => '{',
                JsonPathStep::Index(_) => '[',
            });
            if let JsonPathStep::Key(key) = step {
                text += &format!("{}:", Value::from(key.as_str()));
            }
        }
        self.last_path = path;
        Some(text)
    }

    /// JSON text has no indexes, so each item must be the next of its array.
    fn can_follow(&self, path: &[JsonPathStep], shared: usize) -> bool {
        let follows = match (self.last_path.get(shared), &path[shared]) {
            (Some(JsonPathStep::Index(last)), JsonPathStep::Index(next)) => {
                next.checked_sub(1) == Some(*last)
            }
            (Some(JsonPathStep::Key(_)), JsonPathStep::Key(_)) => true,
            (None, JsonPathStep::Key(_)) => self.last_path.is_empty(),
            _ => false,
        };
        let starts_a_container =
            |step: &JsonPathStep| matches!(step, JsonPathStep::Key(_) | JsonPathStep::Index(0));
        follows && path[shared + 1..].iter().all(starts_a_container)
    }

    /// Closes the open string, and all containers but the outermost `kept`.
    fn close_to(&mut self, kept: usize) -> String {
        let quote = std::mem::take(&mut self.in_string).then_some('"');
        let closed = self.last_path.split_off(kept.min(self.last_path.len()));
        let brackets = closed.iter().rev().map(|step| match step {
            JsonPathStep::Key(_) => '}',
            JsonPathStep::Index(_) => ']',
        });
        quote.into_iter().chain(brackets).collect()
    }

    /// The end of the text. `None` if a string still promises more.
    pub fn close(&mut self) -> Option<String> {
        (!self.in_string).then(|| self.close_to(0))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::PathWriter;

    fn written(entries: &[Value]) -> Option<String> {
        let mut writer = PathWriter::default();
        let text: Option<String> = entries.iter().map(|entry| writer.write(entry)).collect();
        Some(text? + &writer.close()?)
    }

    fn one_at(path: &str) -> Value {
        json!({"jsonPath": path, "numberValue": 1})
    }

    #[test]
    fn containers_open_and_close_as_the_path_moves() {
        let paths = ["$.a[0]", "$.a[1]['b c']", "$.d"].map(one_at);
        assert_eq!(written(&paths).unwrap(), r#"{"a":[1,{"b c":1}],"d":1}"#);
    }

    #[test]
    fn a_string_is_whole_only_when_it_promises_no_more() {
        let start = json!({"jsonPath": "$.a", "stringValue": "x\"", "willContinue": true});
        let end = json!({"jsonPath": "$.a", "stringValue": "y"});
        assert_eq!(written(&[start.clone(), end]).unwrap(), r#"{"a":"x\"y"}"#);
        assert_eq!(written(&[start]), None);
    }

    #[test]
    fn an_item_that_is_skipped_or_repeated_has_no_place() {
        for second in ["$.a[0]", "$.a[2]", "$.b[1]"] {
            assert_eq!(written(&["$.a[0]", second].map(one_at)), None);
        }
    }
}
