//! An outcome as an input item, of the type that its call waits for.

use serde_json::{Value, json};

use crate::catalog::{Content, Outcome};
use crate::provider::result::{Media, base64, blocks, marked_text, media};
use crate::provider::{Dialect, ToolCall, compact};

pub(super) fn result(_: Dialect, call: &ToolCall, outcome: &Outcome) -> Value {
    let (id, caller) = (call.id(), &call.origin().notes);
    let text = || marked_text(outcome);
    let output = || {
        let as_block = |text| json!({"type": "input_text", "text": text});
        blocks(outcome, as_block, block).unwrap_or_else(|| text().into())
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
            "namespace": call.namespace(),
            "caller": caller,
        }),
    })
}

fn block(content: &Content) -> Option<Value> {
    let url = |mime_type: &str, data| format!("data:{mime_type};base64,{}", base64(data));
    Some(match media(content)? {
        Media::Picture(format, data) => {
            json!({"type": "input_image", "image_url": url(&format!("image/{format}"), data)})
        }
        Media::Pdf(data) => {
            let name = content
                .uri()
                .and_then(|uri| uri.rsplit('/').next())
                .filter(|name| name.ends_with(".pdf"));
            json!({"type": "input_file", "filename": name.unwrap_or("document.pdf"), "file_data": url("application/pdf", data)})
        }
        Media::Sound(mime_type, data) => {
            json!({"type": "input_audio", "audio_url": url(&mime_type, data)})
        }
    })
}
