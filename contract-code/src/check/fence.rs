//! Markdown around a script.

const FENCE: &str = "```";
const LANGUAGES: [&str; 4] = ["javascript", "typescript", "js", "ts"];

/// The script alone, on the lines that it had.
pub(super) fn without_fence(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let text = text.replace('\r', "\n");
    let Some((before, after)) = split_at_fence(&text) else {
        return text;
    };
    let after = after.trim_start_matches('`');
    if after.trim().is_empty() {
        // A closing fence alone, from a model whose prompt had the opening one.
        return before.to_owned();
    }
    if !is_prose(before) {
        return text;
    }
    let code = without_language(after);
    let code = match code.rsplit_once(FENCE) {
        Some((code, rest)) if is_prose(rest) => without_fence_ticks(code),
        _ => code,
    };
    "\n".repeat(before.matches('\n').count()) + code
}

/// The text around the first fence that starts a line, unless that is in a template or a comment.
fn split_at_fence(text: &str) -> Option<(&str, &str)> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if line.trim_start().starts_with(FENCE) {
            let before = &text[..start];
            let is_quoted = before.matches('`').count() % 2 == 1
                || before.matches("/*").count() > before.matches("*/").count();
            return (!is_quoted).then(|| (before, text[start..].trim_start()));
        }
        start += line.len();
    }
    None
}

fn without_language(fenced: &str) -> &str {
    if let Some(end) = fenced.find('\n')
        && fenced[..end].trim().chars().all(char::is_alphanumeric)
    {
        return &fenced[end..];
    }
    let on_one_line = LANGUAGES
        .iter()
        .find_map(|name| fenced.strip_prefix(name)?.strip_prefix(' '));
    on_one_line.unwrap_or(fenced)
}

/// Without the rest of a closing fence that has more than three backticks.
fn without_fence_ticks(code: &str) -> &str {
    let trimmed = code.trim_end_matches('`');
    if trimmed.ends_with('\n') {
        trimmed
    } else {
        code
    }
}

/// Code outside the fence must not be dropped in silence. It stays, and is a syntax error.
fn is_prose(text: &str) -> bool {
    let is_code = |line: &str| {
        line.ends_with([';', '{', '}']) || (line.ends_with(')') && line.contains("tools."))
    };
    !text.lines().map(str::trim_end).any(is_code)
}
