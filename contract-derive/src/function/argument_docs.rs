//! A function's `# Arguments` list, as the descriptions of its parameters.
//!
//! ```text
//! /// Waters a bed.                    /// Waters a bed.
//! ///                                  fn water(
//! /// # Arguments               =>         /// Which one.
//! /// * `bed` - Which one.                 bed: u8,
//! fn water(bed: u8)                    )
//! ```

use syn::ext::IdentExt;
use syn::{Attribute, FnArg, Pat, PatType, Signature, parse_quote};

use crate::attr::doc_text;

const HEADINGS: [&str; 4] = ["arguments", "args", "parameters", "params"];

/// Moves each item of the list to its parameter, and gives the docs that remain for the function.
/// An item that names no parameter remains.
pub fn distribute(attributes: &[Attribute], signature: &mut Signature) -> Vec<Attribute> {
    let mut remaining = Vec::new();
    let both_comments = |a: &Attribute, b: &Attribute| doc_text(a).and(doc_text(b)).is_some();
    for run in attributes.chunk_by(both_comments) {
        let Some(texts) = run.iter().map(doc_text).collect::<Option<Vec<_>>>() else {
            remaining.extend_from_slice(run);
            continue;
        };
        let lines: Vec<&str> = texts.iter().flat_map(|text| text.split('\n')).collect();
        for section in lines.chunk_by(|_, next| heading(next).is_none()) {
            let is_list = heading(section[0]).is_some_and(|title| HEADINGS.contains(&&*title));
            let kept = if is_list {
                distribute_section(section, signature)
            } else {
                section.to_vec()
            };
            remaining.extend(kept.into_iter().map(doc));
        }
    }
    remaining
}

/// Gives the lines that remain of the section, which are none if only its heading would.
fn distribute_section<'l>(section: &[&'l str], signature: &mut Signature) -> Vec<&'l str> {
    let (mut kept, mut rest) = (vec![section[0]], &section[1..]);
    while let Some(first) = rest.first() {
        let Some((name, text)) = item(first) else {
            kept.push(first);
            rest = &rest[1..];
            continue;
        };
        let (lines, after) = rest.split_at(item_length(rest));
        match parameter_named(signature, name) {
            Some(parameter) => {
                // The parameter's own comment comes first, and the item is another paragraph.
                let below = &lines[1..];
                let filled = below.iter().filter(|line| !line.trim().is_empty());
                let margin = filled.map(|line| indent(line)).min().unwrap_or(0);
                let below = below.iter().map(|it| it.get(margin..).unwrap_or_default());
                let all = ["", text].into_iter().chain(below);
                parameter.attrs.extend(all.map(|it| doc(&format!(" {it}"))));
            }
            None => kept.extend(lines),
        }
        rest = after;
    }
    if kept[1..].iter().all(|line| line.trim().is_empty()) {
        kept.clear();
    }
    kept
}

/// How many lines the item that starts `lines` has. After a blank line only indented text is its.
fn item_length(lines: &[&str]) -> usize {
    let is_own = |pair: &[&str]| {
        let (before, line) = (pair[0], pair[1]);
        line.trim().is_empty()
            || indent(line) > indent(lines[0])
            || (!before.trim().is_empty() && after_bullet(line).is_none())
    };
    1 + lines.windows(2).take_while(|pair| is_own(pair)).count()
}

/// The name and the text of an item such as ``* `bed` - Which one.`` or `- bed: Which one.`
fn item(line: &str) -> Option<(&str, &str)> {
    let is_mark = |c| c == '`' || c == '*';
    let content = after_bullet(line)?.trim_start().trim_start_matches(is_mark);
    let end = content.find(|c: char| !c.is_alphanumeric() && c != '_');
    let (name, text) = content.split_at(end.unwrap_or(content.len()));
    let text = text.trim_start_matches(is_mark).trim_start();
    let text = text.strip_prefix(['-', ':', '–', '—']).unwrap_or(text);
    Some((name, text.trim()))
}

fn after_bullet(line: &str) -> Option<&str> {
    let after = line.trim_start().strip_prefix(['*', '-', '+'])?;
    after.strip_prefix(' ')
}

/// The title of a heading, in lower case.
fn heading(line: &str) -> Option<String> {
    let title = line.trim().strip_prefix('#')?.trim_start_matches('#');
    Some(
        title
            .strip_prefix(' ')?
            .trim_matches([' ', ':'])
            .to_lowercase(),
    )
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// An `#[args]` parameter is not among these: it has no description of its own.
fn parameter_named<'s>(signature: &'s mut Signature, name: &str) -> Option<&'s mut PatType> {
    signature.inputs.iter_mut().find_map(|input| {
        let FnArg::Typed(parameter) = input else {
            return None;
        };
        let Pat::Ident(pattern) = &*parameter.pat else {
            return None;
        };
        let own = pattern.ident.unraw().to_string();
        let is_whole_input = parameter.attrs.iter().any(|it| it.path().is_ident("args"));
        let is_named = own == name || own.strip_prefix('_') == Some(name);
        (is_named && !is_whole_input).then_some(parameter)
    })
}

fn doc(line: &str) -> Attribute {
    parse_quote!(#[doc = #line])
}
