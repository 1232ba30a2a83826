//! Finds the names that a script uses and nothing defines, and the constants that it assigns to.

use std::collections::{BTreeSet, HashSet};

use contract_text::spelling::Speller;
use oxc_ast::AstKind;
use oxc_ast::ast::{IdentifierReference, UnaryOperator};
use oxc_semantic::Reference;

use super::Script;

/// What other JavaScript hosts have for reaching outside.
const WITHHELD: [&str; 12] = [
    "Bun",
    "Deno",
    "Function",
    "WebSocket",
    "XMLHttpRequest",
    "document",
    "eval",
    "fetch",
    "fs",
    "process",
    "require",
    "window",
];

impl Script<'_, '_> {
    pub(super) fn check_globals(&mut self, globals: &[String]) {
        let known: HashSet<_> = globals.iter().map(String::as_str).collect();
        let (mut assigned, mut unknown) = (BTreeSet::new(), Vec::new());
        for (node, kind) in self.nodes() {
            let AstKind::IdentifierReference(name) = kind else {
                continue;
            };
            let text = name.name.as_str();
            if self.edits.is_blanked(name.span) {
                continue;
            }
            if let Some(symbol) = self.symbol_of(name) {
                let scoping = self.semantic.scoping();
                let reference = name.reference_id.get().map(|id| scoping.get_reference(id));
                if scoping.symbol_flags(symbol).is_const_variable()
                    && reference.is_some_and(Reference::is_write)
                {
                    self.problem(
                        name.span,
                        format!("`{text}` is a constant. Declare it with `let`."),
                    );
                }
                continue;
            }
            let is_allowed = match (text, self.user_of(node).1) {
                (_, AstKind::UnaryExpression(it)) if it.operator == UnaryOperator::Typeof => true,
                ("Function", AstKind::BinaryExpression(_)) | ("arguments", _) => true,
                _ => known.contains(text) && !WITHHELD.contains(&text),
            };
            if is_allowed {
                continue;
            }
            if self.is_only_written(name) {
                assigned.insert(text);
            } else {
                unknown.push(name);
            }
        }
        // `total = 0` without `let` works where models learnt it, and so it does here.
        for name in &assigned {
            self.edits.append(&format!("var {name};"));
        }
        self.reported_names.sort_unstable();
        let (mut speller, mut reported) = (Speller::default(), HashSet::new());
        for name in unknown {
            let text = name.name.as_str();
            let before = (self.reported_names).partition_point(|it| it.start <= name.span.start);
            let hyphenated = self.reported_names[..before].last();
            let is_explained = hyphenated.is_some_and(|it| it.contains_inclusive(name.span));
            if !assigned.contains(text) && !is_explained && reported.insert(text) {
                let advice = self.advice_for(text, globals, &mut speller);
                self.problem(name.span, format!("`{text}` is not defined.{advice}"));
            }
        }
    }

    fn is_only_written(&self, name: &IdentifierReference<'_>) -> bool {
        let scoping = self.semantic.scoping();
        let reference = name.reference_id.get().map(|id| scoping.get_reference(id));
        let is_plain_assignment = matches!(self.user_of(name.node_id.get()).1,
            AstKind::AssignmentExpression(it) if it.operator.is_assign());
        reference.is_some_and(|it| it.is_write() && (is_plain_assignment || !it.is_read()))
    }

    fn advice_for(&self, name: &str, globals: &[String], speller: &mut Speller) -> String {
        if let Some(tool) = self.names.tool(name) {
            return format!(" Write `tools.{}`.", self.names.tools[tool].declared);
        }
        let only_tools = " A script has the language's built-ins and `tools`, and no files, network, environment or `eval`.";
        if WITHHELD.contains(&name) {
            return only_tools.to_owned();
        }
        let own = self.semantic.scoping().symbol_names();
        let candidates = own.chain(globals.iter().map(String::as_str));
        // One name inside another is too little among so many.
        let alike = candidates.filter(|it| *it != name && it.len().abs_diff(name.len()) <= 2);
        match speller.closest(name, alike) {
            Some(meant) => format!(" Did you mean `{meant}`?"),
            None => only_tools.to_owned(),
        }
    }
}
