//! Writes a turn back as the steps that Gemini's Interactions API takes as input.

use serde_json::{Value, json};

use crate::agent::provider::ToolCall;
use crate::agent::provider::event::{field, items, string};
use crate::agent::provider::history::{
    HistoryWriter, append, entry, merge_entries, push, replace_blocks,
};

pub(super) static HISTORY: HistoryWriter = HistoryWriter {
    needs_ids: true,
    call,
    replace_text: |steps, text| {
        let content =
            Vec::from_iter((!text.is_empty()).then(|| json!({"type": "text", "text": text})));
        replace_blocks(
            steps,
            is_output,
            json!({"type": "model_output", "content": content}),
        );
    },
    messages: |mut steps, _| {
        steps.retain(|step| !(is_output(step) && items(&step["content"]).is_empty()));
        // A thought that was cut before its signature cannot be sent back.
        steps.pop_if(|step| step["type"] == "thought" && string(&step["signature"]).is_empty());
        steps
    },
};

fn is_output(step: &Value) -> bool {
    step["type"] == "model_output"
}

/// The last of `parts`, if it is text.
fn last_text(parts: &mut Value) -> Option<&mut Value> {
    parts
        .as_array_mut()?
        .last_mut()
        .filter(|part| *field(part, "type") == "text")
}

fn add_part(parts: &mut Value, part: &Value) {
    match last_text(parts).filter(|_| *field(part, "type") == "text") {
        Some(last) => append(entry(last, "text"), field(part, "text")),
        None => push(parts, part.clone()),
    }
}

pub(super) fn merge_delta(step: &mut Value, delta: &Value) -> bool {
    match string(field(delta, "type")) {
        // A delta of a step that never started cannot be sent back.
        _ if step.is_null() => {}
        "thought_summary" => add_part(entry(step, "summary"), &delta["content"]),
        "text_annotation_delta" => {
            if let Some(text) = last_text(entry(step, "content")) {
                for note in items(&delta["annotations"]) {
                    push(entry(text, "annotations"), note.clone());
                }
            }
        }
        _ if *field(step, "type") == "model_output" => add_part(entry(step, "content"), delta),
        // A thought's signature, or the fields of a step of the service's own tools.
        _ => merge_entries(step, delta, &[], &["type"]),
    }
    true
}

fn call(step: &mut Value, call: &ToolCall) {
    step["type"] = "function_call".into();
    step["id"] = call.id().into();
    step["name"] = call.echoed_name().into();
    step["arguments"] = call.echoed_object();
}
