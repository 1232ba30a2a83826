//! Doc comments as descriptions.

/// One section of an item's docs.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Doc<'a> {
    /// Lines of a comment, as they were wrapped.
    Comment(&'a str),
    /// Text from `include_str!`, whose line breaks are its author's.
    File(&'a str),
}

/// An item's docs as a description.
pub fn unwrap_doc(sections: &[Doc<'_>]) -> String {
    let mut text = String::new();
    for section in sections {
        match section {
            Doc::Comment(lines) if lines.trim().is_empty() => text.push('\n'),
            Doc::Comment(lines) => {
                // A blank line between a comment and a file's text is a paragraph break.
                let gap = |line: Option<&str>| {
                    if line.is_some_and(|line| line.trim().is_empty()) {
                        "\n"
                    } else {
                        ""
                    }
                };
                text.extend([
                    gap(lines.lines().next()),
                    &join_wrapped_lines(lines),
                    "\n",
                    gap(lines.lines().next_back()),
                ]);
            }
            Doc::File(file) => {
                let lines = file.trim_start_matches('\u{feff}').lines();
                text.extend(lines.flat_map(|line| [line, "\n"]));
            }
        }
    }
    text.trim().to_owned()
}

/// Wrapped lines are joined, while paragraphs, lists, tables, headings and code keep their breaks.
fn join_wrapped_lines(comment: &str) -> String {
    let mut lines: Vec<_> = comment.lines().collect();
    // The margin of stars in a `/** … */` comment.
    let rest = lines.iter().skip(1).filter(|line| !line.trim().is_empty());
    if lines.len() > 1
        && lines[0].trim().is_empty()
        && rest.clone().all(|line| {
            line.starts_with(" *") || line.starts_with("  ") && line.trim_start().starts_with('*')
        })
    {
        lines
            .iter_mut()
            .for_each(|line| *line = line.trim_start().strip_prefix('*').unwrap_or_default());
    }
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .map(|line| indent_of(line))
        .min();
    let (mut text, mut in_fence, mut can_join) = (String::new(), false, false);
    for line in lines {
        let line = line
            .get(margin.unwrap_or(0)..)
            .unwrap_or_default()
            .trim_end();
        let content = line.trim_start();
        let is_fence = content.starts_with("```") || content.starts_with("~~~");
        let is_code = in_fence || is_fence || (indent_of(line) >= 4 && !can_join);
        let is_whole_line = is_code || content.is_empty() || content.starts_with(['#', '|']);
        if can_join && !is_whole_line && !starts_item(content) {
            text.extend([" ", content]);
        } else {
            text.extend(["\n", line]);
        }
        (in_fence, can_join) = (in_fence != is_fence, !is_whole_line);
    }
    text.trim().to_owned()
}

fn starts_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if after_number.len() < line.len() {
        &[". ", ") "]
    } else {
        &["- ", "* ", "+ ", "> "]
    };
    marks.iter().any(|mark| after_number.starts_with(mark))
}
