//! An outcome as an input item, of the type that its call waits for.

use serde_json::{Value, json};

use crate::agent::provider::ToolCall;
use crate::agent::provider::result::{Media, base64, blocks_or_text, marked_text};
use crate::tools::content::Content;
use crate::tools::dialect::{Dialect, compact};
use crate::tools::outcome::Outcome;

pub(super) fn result(dialect: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let (id, caller) = (call.id(), &call.origin().notes);
    let text = || marked_text(outcome);
    let output = || {
        let text_block = |text| json!({"type": "input_text", "text": text});
        blocks_or_text(dialect, outcome, text_block, media_block).unwrap_or_else(|| text().into())
    };
    compact(match call.origin().kind {
        Some("custom_tool_call") => {
            json!({"type": "custom_tool_call_output", "call_id": id, "output": output(), "caller": caller})
        }
        Some("computer_call") => {
            let screenshot = json!({"type": "computer_screenshot"});
            json!({"type": "computer_call_output", "call_id": id, "output": screenshot, "status": "incomplete"})
        }
        Some("shell_call") => {
            let exit = json!({"type": "exit", "exit_code": u8::from(!outcome.is_success())});
            let (stdout, stderr) = if outcome.is_success() {
                (text(), String::new())
            } else {
                (String::new(), text())
            };
            let output = json!([{"stdout": stdout, "stderr": stderr, "outcome": exit}]);
            json!({"type": "shell_call_output", "call_id": id, "output": output, "caller": caller})
        }
        Some("local_shell_call") => {
            json!({"type": "local_shell_call_output", "id": id, "output": text()})
        }
        Some("apply_patch_call") => {
            let status = if outcome.is_success() {
                "completed"
            } else {
                "failed"
            };
            json!({"type": "apply_patch_call_output", "call_id": id, "status": status, "output": text(), "caller": caller})
        }
        Some("tool_search_call") => {
            json!({"type": "tool_search_output", "call_id": id, "execution": "client", "tools": []})
        }
        Some("mcp_approval_request") => {
            json!({"type": "mcp_approval_response", "approval_request_id": id, "approve": false, "reason": text()})
        }
        _ => json!({
            "type": "function_call_output",
            "call_id": id,
            "output": output(),
            "namespace": call.origin().namespace.as_deref(),
            "caller": caller,
        }),
    })
}

fn media_block(media: &Media<'_>, content: &Content) -> Value {
    let url = format!("data:{};base64,{}", media.mime_type(), base64(media.data()));
    match media {
        Media::Image(..) => json!({"type": "input_image", "image_url": url}),
        Media::Pdf(_) => {
            let name = content
                .uri()
                .and_then(|uri| uri.rsplit('/').next())
                .filter(|name| name.strip_suffix(".pdf").is_some());
            json!({"type": "input_file", "filename": name.unwrap_or("document.pdf"), "file_data": url})
        }
        Media::Audio(..) => json!({"type": "input_audio", "audio_url": url}),
    }
}
