//! Names, literals and comments, in which a user's text stays text.

use std::collections::HashSet;

use serde_json::Value;

const RESERVED: &str = "Promise any arguments as await bigint boolean break case catch class const continue debugger \
    default delete do else enum eval export extends false finally for function globalThis if implements import in infer \
    instanceof interface intrinsic keyof let never new null number object package private protected public readonly \
    return static string super switch symbol this throw true try typeof undefined unique unknown var void while with yield";

pub(crate) fn identifier(name: &str) -> String {
    let mut safe = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '$', "_");
    if safe.is_empty() || safe.starts_with(|c: char| c.is_ascii_digit()) {
        safe.insert(0, '_');
    }
    if RESERVED.split_whitespace().any(|word| word == safe) {
        safe + "_"
    } else {
        safe
    }
}

/// An identifier for `name` that is not yet in `taken`, to which it is added.
pub(crate) fn claim_name(taken: &mut HashSet<String>, name: &str) -> String {
    let stem = identifier(name);
    let mut candidates = (1..).map(|n| {
        if n == 1 {
            stem.clone()
        } else {
            format!("{stem}{n}")
        }
    });
    candidates
        .find(|candidate| taken.insert(candidate.clone()))
        .unwrap_or_default()
}

pub(crate) fn literal(value: &Value) -> String {
    value
        .to_string()
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
        .replace('\u{85}', "\\u0085")
}

/// A line of a description, in which nothing becomes a tag or a compiler directive.
pub(crate) fn comment_text(line: &str) -> String {
    let spaced = line.replace(
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'),
        " ",
    );
    format!(" {spaced}").replace(" @", " \\@")[1..]
        .trim_end()
        .to_owned()
}

pub(crate) fn comment(lines: &[String], indent: &str) -> String {
    let lines: Vec<_> = lines
        .iter()
        .map(|line| line.replace("*/", "*\\/"))
        .collect();
    match &lines[..] {
        [] => String::new(),
        [only] => format!("{indent}/** {only} */\n"),
        _ => {
            let body: String = lines
                .iter()
                .map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n")
                .collect();
            format!("{indent}/**\n{body}{indent} */\n")
        }
    }
}
