//! Shortens what a model gets of an outcome. The value itself stays whole.

use serde_json::Value;

use super::shrink::{SMALLEST_SHARE, json_within, share, text_within};
use super::{Failure, Form, Outcome, Output};
use crate::tools::content::{Content, ContentKind, Relayed};

/// Room for the line that counts the content that is left out whole.
const LAST_NOTE: usize = 60;

impl Outcome {
    /// Holds the text of a result or an error to about `max_bytes`. Messages about arguments have
    /// their own cap, and are of no use in part.
    pub(crate) fn cap(&mut self, max_bytes: usize) {
        match self {
            Self::Success { output, .. } => output.cap(max_bytes),
            Self::Failed(failure) => failure.cap(max_bytes),
            Self::ToolError(text) | Self::Denied(text) if text.len() > max_bytes => {
                *text = text_within(text, max_bytes);
            }
            _ => {}
        }
    }
}

impl Output {
    fn cap(&mut self, max_bytes: usize) {
        let mut lead = self.lead();
        if fits(lead.as_deref(), self.content(), max_bytes) {
            return;
        }
        let mut is_json = self.speaks_for_itself()
            && self.form != Form::Nothing
            && (self.is_structured() || !self.value.is_string());
        let extras = self.extras.get_or_insert_default();
        // If a server repeated the value as a text block, drop that block and use the value,
        // which stays valid JSON when it is shortened.
        if extras.text.is_none()
            && extras.relayed == Some(Relayed::ValueInContent)
            && let Some(at) = extras
                .content
                .iter()
                .position(|it| is_copy_of(&self.value, it))
        {
            extras.content.remove(at);
            (lead, is_json) = (Some(self.value.to_string()), true);
            extras.text.clone_from(&lead);
        }
        let lead_size = lead.as_ref().map_or(0, String::len);
        let room = cap_content(&mut extras.content, lead_size, max_bytes);
        if let Some(lead) = lead.filter(|lead| lead.len() > room) {
            extras.text = Some(if is_json {
                json_within(&self.value, room)
            } else {
                text_within(&lead, room)
            });
        }
    }
}

impl Failure {
    fn cap(&mut self, max_bytes: usize) {
        let lead = self.lead();
        if fits(lead.as_deref(), self.content(), max_bytes) {
            return;
        }
        let details = self.details.get_or_insert_default();
        let lead_size = lead.as_ref().map_or(0, String::len);
        let room = cap_content(&mut details.content, lead_size, max_bytes);
        let Some(lead) = lead.filter(|lead| lead.len() > room) else {
            return;
        };
        let data = details.data.as_ref().filter(|_| details.text.is_none());
        details.text = Some(match data {
            None => text_within(&lead, room),
            Some(data) if details.relayed.is_some() => json_within(data, room),
            Some(data) => {
                let sizes = [self.message.len(), lead.len() - self.message.len()];
                let message = text_within(&self.message, share(&sizes, room));
                let data = json_within(data, room.saturating_sub(message.len() + 1));
                format!("{message}\n{data}")
            }
        });
    }
}

fn is_copy_of(value: &Value, content: &Content) -> bool {
    matches!(content.kind(), ContentKind::Text(text)
        if content.is_for_model() && serde_json::from_str::<Value>(text).is_ok_and(|it| it == *value))
}

/// The bytes that the content's words take, on a line of their own. Images, audio and files are
/// not text, and content for the person alone is not the model's: those cost nothing, and stay.
fn cost(content: &Content) -> usize {
    if content.bytes().is_some() || !content.is_for_model() {
        return 0;
    }
    content.words().len() + 1
}

fn fits(lead: Option<&str>, content: &[Content], max_bytes: usize) -> bool {
    lead.map_or(0, str::len) + content.iter().map(cost).sum::<usize>() <= max_bytes
}

/// Shortens the content so that it fits beside a lead of `lead_size` bytes, and gives the room that
/// is left for the lead. The largest pieces shrink first. If there are too many pieces for each to
/// keep a useful part, the last ones are left out, and a line counts their bytes.
fn cap_content(content: &mut Vec<Content>, lead_size: usize, max_bytes: usize) -> usize {
    let costs = content.iter().map(cost).collect::<Vec<_>>();
    if costs.iter().all(|cost| *cost == 0) {
        return max_bytes;
    }
    let mut left = max_bytes.saturating_sub(LAST_NOTE).max(max_bytes / 2);
    let most = share(&[&costs[..], &[lead_size]].concat(), left).max(SMALLEST_SHARE);
    let lead_room = lead_size.min(most).min(left);
    left -= lead_room;
    let (mut missing, mut costs) = (0, costs.into_iter());
    content.retain_mut(|content| {
        let (size, room) = (costs.next().unwrap_or_default(), most.min(left));
        if size <= room {
            left -= size;
            return true;
        }
        if let Some(text) = content.text_mut()
            && let Some(text_room) = room.checked_sub(size - text.len())
            && text_room >= SMALLEST_SHARE / 2
        {
            *text = text_within(text, text_room);
            left -= room;
            return true;
        }
        missing += size - 1;
        false
    });
    if missing > 0 {
        let note = format!("[Cut: {missing} more bytes of text are missing.]");
        content.push(Content::text(note));
    }
    lead_room + left
}
