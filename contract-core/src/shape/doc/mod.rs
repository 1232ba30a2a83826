//! Doc comments as descriptions. A model reads them, so what is only for rustdoc is left out.

mod links;

/// The sections that speak to a Rust caller.
const RUSTDOC_SECTIONS: [&str; 3] = ["Errors", "Panics", "Safety"];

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
                    &comment_text(lines),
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

enum Line<'a> {
    Prose(&'a str),
    /// A line of code or of a block such as `<example>`, which stays as it is.
    Verbatim(&'a str),
}

/// Wrapped lines are joined, while paragraphs, lists, tables, headings and code keep their breaks.
fn comment_text(comment: &str) -> String {
    let lines = without_margin(comment);
    let references: Vec<&str> = lines
        .iter()
        .filter_map(|it| links::defined_by(it))
        .collect();
    // Each block, and whether it is prose.
    let mut blocks: Vec<(String, bool)> = Vec::new();
    let mut can_join = false;
    for line in without_rustdoc_sections(classified(&lines)) {
        let line = match line {
            Line::Prose(line) if links::defined_by(line).is_some() => continue,
            Line::Prose(line) if can_join || indent(line) < 4 => line,
            Line::Prose(code) | Line::Verbatim(code) => {
                blocks.push((code.to_owned(), false));
                can_join = false;
                continue;
            }
        };
        let content = line.trim_start();
        let is_whole_line = content.is_empty() || content.starts_with(['#', '|']);
        match blocks.last_mut() {
            Some((block, _)) if can_join && !is_whole_line && !starts_item(content) => {
                block.extend([" ", content]);
            }
            Some((block, true)) if block.is_empty() && content.is_empty() => {}
            _ => blocks.push((line.to_owned(), true)),
        }
        can_join = !is_whole_line;
    }
    let mut text = String::new();
    for (block, is_prose) in &blocks {
        if *is_prose {
            links::push_without_targets(&mut text, block, &references);
        } else {
            text.push_str(block);
        }
        text.push('\n');
    }
    text.trim().to_owned()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn without_margin(comment: &str) -> Vec<&str> {
    let filled = comment.lines().filter(|line| !line.trim().is_empty());
    let margin = filled.map(indent).min().unwrap_or(0);
    let lines = comment
        .lines()
        .map(|it| it.get(margin..).unwrap_or_default());
    lines.map(str::trim_end).collect()
}

/// Tells prose from fenced code and tagged blocks, and drops the hidden lines of doctests.
fn classified<'a>(mut lines: &[&'a str]) -> Vec<Line<'a>> {
    let mut found = Vec::new();
    while let Some(first) = lines.first() {
        let fence = fence_of(first);
        let length = match fence {
            Some((marks, _)) => {
                let end = lines[1..]
                    .iter()
                    .position(|it| it.trim().starts_with(marks));
                Some(end.map_or(lines.len(), |end| end + 2))
            }
            None => tagged_length(lines),
        };
        let (block, rest) = lines.split_at(length.unwrap_or(1));
        let is_doctest = fence.is_some_and(|(_, info)| is_rust(info));
        let is_hidden = |line: &str| line.trim() == "#" || line.trim().starts_with("# ");
        let shown = block.iter().filter(|line| !(is_doctest && is_hidden(line)));
        found.extend(shown.map(|line| match length {
            Some(_) => Line::Verbatim(line),
            None => Line::Prose(line),
        }));
        lines = rest;
    }
    found
}

/// The marks that open a fence, and what follows them.
fn fence_of(line: &str) -> Option<(&str, &str)> {
    let content = line.trim_start();
    let info = content.trim_start_matches(['`', '~']);
    let marks = &content[..content.len() - info.len()];
    (marks.len() >= 3 && !info.contains('`')).then_some((marks, info))
}

/// Whether rustdoc takes a fence for Rust: it names no other language.
fn is_rust(info: &str) -> bool {
    const WORDS: [&str; 6] = [
        "",
        "rust",
        "no_run",
        "ignore",
        "should_panic",
        "compile_fail",
    ];
    let mut words = info.split([',', ' ']);
    words.all(|word| WORDS.contains(&word) || word.starts_with("edition"))
}

/// How many lines there are from one that starts with a tag to one that ends with its closing tag.
fn tagged_length(lines: &[&str]) -> Option<usize> {
    let tag = lines[0].trim_start().strip_prefix('<')?;
    let closing = format!("</{}>", tag.split(['>', ' ']).next()?);
    Some(1 + lines.iter().position(|line| line.ends_with(&closing))?)
}

fn without_rustdoc_sections(mut lines: Vec<Line<'_>>) -> Vec<Line<'_>> {
    // The level of the heading whose section is being left out.
    let mut skipped_level = None;
    lines.retain(|line| {
        if let Line::Prose(text) = line
            && let Some((marks, title)) = text.split_once(' ')
            && !marks.is_empty()
            && marks.bytes().all(|mark| mark == b'#')
            && skipped_level.is_none_or(|level| marks.len() <= level)
        {
            let is_skipped = RUSTDOC_SECTIONS.contains(&title.trim());
            skipped_level = is_skipped.then_some(marks.len());
        }
        skipped_level.is_none()
    });
    lines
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
