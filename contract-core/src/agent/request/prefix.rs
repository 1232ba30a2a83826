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
    pub(crate) fn adopt(&self, history: &mut Vec<Value>, prefix: &mut Option<String>) {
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
            history.retain_mut(|message| {
                let Some(Value::Array(blocks)) = message.get_mut("content") else {
                    return true;
                };
                blocks.retain(|block| !is_thinking(block));
                // A message with no content is refused too.
                !blocks.is_empty()
            });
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
        let only_thought = json!({"role": "assistant", "content": [signed["content"][0]]});
        let (mut history, mut prefix) = (vec![signed.clone(), only_thought], None);
        request("a").adopt(&mut history, &mut prefix);
        request("a").adopt(&mut history, &mut prefix);
        assert_eq!(history[0], signed);
        request("b").adopt(&mut history, &mut prefix);
        assert_eq!(history, [json!({"role": "assistant", "content": [text]})]);
    }
}
