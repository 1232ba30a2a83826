//! Last expressions that JavaScript takes only in parentheses: `{ a: 1, b: 2 }`, and a function
//! without a name.

use oxc_allocator::Allocator;

use super::parse;

const STARTS: [&str; 5] = [
    "{",
    "function(",
    "function (",
    "async function(",
    "async function (",
];

/// The script with those parentheses, if they are all that it lacks.
pub(super) fn with_parentheses(source: String) -> String {
    let starts = STARTS.iter().filter_map(|start| {
        let on_later_line = source.rfind(&format!("\n{start}")).map(|at| at + 1);
        on_later_line.or(source.starts_with(start).then_some(0))
    });
    let Some((before, last)) = starts.max().map(|start| source.split_at(start)) else {
        return source;
    };
    // An object alone is no script, but a tool's call in JSON.
    if (before.trim().is_empty() && last.starts_with('{')) || parses(&source) {
        return source;
    }
    let mended = format!("{before};({}\n)", last.trim_end().trim_end_matches(';'));
    if parses(&mended) { mended } else { source }
}

fn parses(source: &str) -> bool {
    let allocator = Allocator::default();
    let parsed = parse(&allocator, source);
    parsed.diagnostics.errors().next().is_none()
}
