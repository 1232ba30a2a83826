//! Markdown links in a doc comment. Their text stays, and their targets go.

/// The label that a line such as `[syntax]: https://…` defines.
pub(super) fn defined_by(line: &str) -> Option<&str> {
    let (label, target) = line.trim_start().strip_prefix('[')?.split_once("]: ")?;
    let target = target.trim();
    (!target.contains(' ') && !label.contains(']')).then_some(label)
}

/// Appends `prose` with each link replaced by its text. `references` are the labels that the
/// comment defines.
pub(super) fn push_without_targets(out: &mut String, mut prose: &str, references: &[&str]) {
    while let Some(at) = prose.find(['`', '[']) {
        let (before, rest) = prose.split_at(at);
        out.push_str(before);
        // `rows[0](x)` is an index.
        let may_be_link = !out.ends_with(|c: char| c.is_alphanumeric() || c == '\\');
        let (text, after) = match link(rest, references) {
            Some(link) if may_be_link => link,
            _ => rest.split_at(code_length(rest).unwrap_or(1)),
        };
        out.push_str(text);
        prose = after;
    }
    out.push_str(prose);
}

/// The length of the code span that starts `prose`.
fn code_length(prose: &str) -> Option<usize> {
    let inside = prose.strip_prefix('`')?.trim_start_matches('`');
    let marks = &prose[..prose.len() - inside.len()];
    Some(2 * marks.len() + inside.find(marks)?)
}

/// The text of the link that starts `prose`, and what follows the link.
fn link<'p>(prose: &'p str, references: &[&str]) -> Option<(&'p str, &'p str)> {
    let (text, after) = enclosed(prose, '[', ']')?;
    let is_defined = |label: &str| references.iter().any(|it| it.eq_ignore_ascii_case(label));
    let is_code = |text: &str| code_length(text) == Some(text.len());
    if let Some((_, after)) = enclosed(after, '(', ')').filter(|(to, _)| !to.contains(' ')) {
        return Some((text, after));
    }
    match enclosed(after, '[', ']') {
        Some((label, after)) if is_defined(label) || is_code(label) || label.contains("::") => {
            Some((text, after))
        }
        _ => (is_defined(text) || is_code(text)).then_some((text, after)),
    }
}

/// What stands between the bracket that starts `text` and its partner, and what follows.
fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let (inside, mut depth) = (text.strip_prefix(open)?, 1);
    let end = inside.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}
