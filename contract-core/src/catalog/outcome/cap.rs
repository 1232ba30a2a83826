//! Shortens what a model gets of an outcome. The value itself stays whole.

use serde_json::{Map, Value, json};

use super::{Form, Outcome, Output};
use crate::catalog::Content;

/// Room for the note that says how much is missing.
const NOTE: usize = 100;
/// Room for the line on content that is left out whole.
const LAST_NOTE: usize = 60;

impl Outcome {
    /// Holds the text of a result or an error to about `max_bytes`. Messages about arguments have
    /// their own cap, and are of no use in part.
    pub(crate) fn cap(&mut self, max_bytes: usize) {
        match self {
            Self::Success { output, .. } => output.cap(max_bytes),
            Self::ToolError(text) | Self::Denied(text) => cut(text, max_bytes),
            Self::Failed(failure) if failure.text().len() > max_bytes => {
                let mut text = failure.message.clone();
                cut(
                    &mut text,
                    if failure.data.is_some() {
                        max_bytes / 2
                    } else {
                        max_bytes
                    },
                );
                if let Some(data) = failure.data() {
                    text = format!(
                        "{text}\n{}",
                        json_within(data, max_bytes.saturating_sub(text.len() + 1))
                    );
                }
                failure.capped = Some(text.into());
            }
            _ => {}
        }
    }
}

impl Output {
    fn cap(&mut self, max_bytes: usize) {
        let lead = self.lead();
        let costs = Vec::from_iter(self.content().iter().map(cost));
        let content: usize = costs.iter().sum();
        if lead.as_ref().map_or(0, String::len) + content <= max_bytes {
            return;
        }
        let mut left = match content {
            0 => max_bytes,
            _ => max_bytes.saturating_sub(LAST_NOTE).max(max_bytes / 2),
        };
        if let Some(mut lead) = lead {
            if lead.len() > left {
                let is_json =
                    self.speaks_for_itself() && (self.is_structured() || !self.value.is_string());
                if is_json && self.form != Form::Nothing {
                    lead = json_within(&self.value, left);
                } else {
                    cut(&mut lead, left);
                }
                self.extras.get_or_insert_default().text = Some(lead.clone());
            }
            left = left.saturating_sub(lead.len());
        }
        let Some(extras) = &mut self.extras else {
            return;
        };
        let (mut missing, mut costs) = (0, costs.into_iter());
        extras.content.retain_mut(|content| {
            let size = costs.next().unwrap_or_default();
            if size <= left {
                left -= size;
                return true;
            }
            let room = std::mem::take(&mut left);
            if let Content::Text(text) | Content::Resource { text, .. } = content
                && let Some(room) = room.checked_sub(size - text.len())
                && room > NOTE
            {
                cut(text, room);
                return true;
            }
            missing += size - 1;
            false
        });
        if missing > 0 {
            extras.content.push(Content::text(format!(
                "[Cut: {missing} more bytes of text are missing.]"
            )));
        }
    }
}

/// The bytes of its words on a line of their own. Pictures, sounds and files are no text, and stay.
fn cost(content: &Content) -> usize {
    match content.bytes() {
        Some(_) => 0,
        None => content.words().len() + 1,
    }
}

fn start(text: &str, max_bytes: usize) -> &str {
    let end = (0..=max_bytes.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    &text[..end.unwrap_or(0)]
}

fn cut(text: &mut String, max_bytes: usize) {
    let size = text.len();
    if size > max_bytes {
        let kept = start(text, max_bytes.saturating_sub(NOTE).max(max_bytes / 2));
        *text = format!(
            "{kept}\n[Cut: {} of {size} bytes are missing.]",
            size - kept.len()
        );
    }
}

/// The value as JSON text; if that is too long, its start as valid JSON, beside a note.
fn json_within(value: &Value, max_bytes: usize) -> String {
    let whole = value.to_string();
    if whole.len() <= max_bytes {
        return whole;
    }
    let kept = first_part(value, &mut max_bytes.saturating_sub(NOTE)).unwrap_or_default();
    let (size, shown) = (whole.len(), kept.to_string().len());
    let note = format!(
        "{} of {size} bytes are missing.",
        size.saturating_sub(shown)
    );
    json!({"cut": note, "start": kept}).to_string()
}

/// As much of `value` as takes `left` bytes as JSON. Only a string is ever shown in part.
fn first_part(value: &Value, left: &mut usize) -> Option<Value> {
    let mut spend = |bytes: usize| {
        let rest = left.checked_sub(bytes);
        *left = rest.unwrap_or(0);
        rest.map(drop)
    };
    match value {
        // A value pays for the comma after it, and the last in a container for the container's.
        Value::Array(items) => {
            spend(2 + usize::from(items.is_empty()))?;
            Some(
                items
                    .iter()
                    .map_while(|item| first_part(item, left))
                    .collect(),
            )
        }
        Value::Object(entries) => {
            spend(2 + usize::from(entries.is_empty()))?;
            let entries = entries.iter().map_while(|(key, item)| {
                *left = left.saturating_sub(json!(key).to_string().len() + 1);
                Some((key.clone(), first_part(item, left)?))
            });
            Some(Map::from_iter(entries).into())
        }
        Value::String(text) => {
            spend(6)?;
            let fits = |c: &char| {
                spend(if c.is_control() {
                    6
                } else if "\"\\".contains(*c) {
                    2
                } else {
                    c.len_utf8()
                })
                .is_some()
            };
            let kept: String = text.chars().take_while(fits).collect();
            if kept.len() < text.len() {
                return Some(format!("{kept}…").into());
            }
            *left += 3;
            Some(kept.into())
        }
        scalar => spend(scalar.to_string().len() + 1).map(|()| scalar.clone()),
    }
}
