//! Recognises what a model's chat template may leave after whole arguments: `{…}</tool_call>`.
//!
//! Only marks that end something count. After an opening mark, more arguments may have been lost.

/// No real token is longer, in bytes.
const MAX_TOKEN_BYTES: usize = 64;

/// The last word of a special token that ends a turn, as in `<|im_end|>` or `<|call|>`.
const LAST_WORDS: [&str; 5] = ["end", "call", "return", "observation", "stop"];
/// The first word of one, as in `<|eot_id|>` or `<end_of_turn>`.
const FIRST_WORDS: [&str; 7] = ["end", "endoftext", "endofturn", "eos", "eot", "eom", "eod"];

/// `text` without the stop tokens and closing tags at its end; `None` if it has none.
pub(super) fn strip_stop_tokens(text: &str) -> Option<&str> {
    std::iter::successors(strip_last_token(text), |rest| strip_last_token(rest)).last()
}

/// `text` without a last token that has begun and is not yet closed, as in a stream.
pub(super) fn strip_unfinished_token(text: &str) -> &str {
    match text.rfind(['<', '[']).map(|start| text.split_at(start)) {
        Some((before, token)) if token.len() <= MAX_TOKEN_BYTES && !token.contains(['>', ']']) => {
            before
        }
        _ => text,
    }
}

fn strip_last_token(text: &str) -> Option<&str> {
    let text = text.trim_end();
    let (before, token) = text.split_at(text.rfind(['<', '['])?);
    is_stop_token(token).then_some(before)
}

fn is_stop_token(token: &str) -> bool {
    let inside = |open, close| token.strip_prefix(open)?.strip_suffix(close);
    let is_name_char = |c: char| c.is_alphanumeric() || "_-:.|｜▁".contains(c);
    let is_name = |name: &&str| {
        !name.is_empty() && name.len() <= MAX_TOKEN_BYTES && name.chars().all(is_name_char)
    };
    // `</tool_call>`, `</s>` and Mistral's `[/TOOL_CALLS]`.
    let closing = inside("</", ">").or_else(|| inside("[/", "]"));
    if closing.as_ref().is_some_and(is_name) {
        return true;
    }
    let Some(name) = inside("<", ">").filter(is_name) else {
        return false;
    };
    let bars = ['|', '｜'];
    // Gemma opens with `<|tool_call>` and closes with `<tool_call|>`.
    if name.ends_with(bars) && !name.starts_with(bars) {
        return true;
    }
    let name = name.trim_matches(bars).to_lowercase();
    let (first, last) = match name.split_once(['_', '▁']) {
        // `<|tool_call|>` opens a call, though `<|call|>` ends one.
        Some((first, _)) => (
            first,
            name.rsplit(['_', '▁']).next().filter(|word| *word == "end"),
        ),
        None => (&*name, token.contains(bars).then_some(&*name)),
    };
    FIRST_WORDS.contains(&first) || last.is_some_and(|word| LAST_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_that_end_something_are_stripped() {
        let endings = "</tool_call> </s> </｜DSML｜invoke> [/TOOL_CALLS] <tool_call|> <|im_end|> <|call|> \
            <|eot_id|> <|endoftext|> <end_of_turn> <eos> <｜tool▁call▁end｜> <｜end▁of▁sentence｜> <|END_ACTION|>";
        for token in endings.split(' ') {
            assert_eq!(
                strip_stop_tokens(&format!("{{}}{token}\n")),
                Some("{}"),
                "{token}"
            );
        }
        assert_eq!(strip_stop_tokens(endings), Some(""));
    }

    #[test]
    fn marks_that_open_or_hold_something_stay() {
        let others = [
            "<tool_call>",
            "<|tool_call>",
            "<|tool_call|>",
            "<|im_start|>",
            "<call>",
            "[TOOL_CALLS]",
            "[1]",
            "</>",
            "</a b>",
            "</a>x",
        ];
        for token in others {
            assert_eq!(strip_stop_tokens(token), None, "{token}");
        }
    }
}
