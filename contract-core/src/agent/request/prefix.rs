//! Claude signs its thinking together with all that came before it, and that starts with the tools
//! and the system prompt. Once those change, a request that still has such thinking is refused.

use serde_json::{Value, json};

use super::Request;
use crate::agent::turn::Checksum;
use crate::shape::canonical;
use crate::tools::dialect::Dialect;

impl Request {
    /// Makes `history` fit this request, by taking out the thinking that was signed under other
    /// tools or another system prompt. `prefix` remembers those from one call to the next.
    pub(crate) fn adopt(&self, history: &mut [Value], prefix: &mut Option<String>) {
        let is_thinking: fn(&Value) -> bool = match self.dialect {
            Dialect::Anthropic => {
                |block| block["type"] == "thinking" || block["type"] == "redacted_thinking"
            }
            Dialect::Bedrock => |block| block["reasoningContent"].is_object(),
            _ => return,
        };
        let start = json!([self.entries, self.settings.system]);
        let now = format!("{:016x}", Checksum::EMPTY.with(&canonical(&start)).value());
        if prefix.as_ref().is_some_and(|before| *before != now) {
            let contents = history
                .iter_mut()
                .filter_map(|message| message.get_mut("content")?.as_array_mut());
            for blocks in contents {
                blocks.retain(|block| !is_thinking(block));
            }
        }
        *prefix = Some(now);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::{Dialect, Toolset};

    #[test]
    fn thinking_goes_only_when_what_came_before_it_has_changed() {
        let tools = Toolset::<()>::new();
        let request = |system| {
            tools
                .request(Dialect::Anthropic)
                .system(system)
                .build()
                .unwrap()
        };
        let text = json!({"type": "text", "text": "Yes."});
        let signed =
            json!({"role": "assistant", "content": [{"type": "thinking", "signature": "s"}, text]});
        let (mut history, mut prefix) = ([signed.clone()], None);
        request("a").adopt(&mut history, &mut prefix);
        request("a").adopt(&mut history, &mut prefix);
        assert_eq!(history[0], signed);
        request("b").adopt(&mut history, &mut prefix);
        assert_eq!(history[0]["content"], json!([text]));
    }
}
