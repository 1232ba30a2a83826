//! Finds results that are read before the async callback of `forEach` has written them.

use std::collections::HashSet;

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};

use super::Script;
use super::promises::method_of;

const ADDING_METHODS: [&str; 4] = ["add", "push", "set", "unshift"];

impl Script<'_, '_> {
    pub(super) fn check_for_each(&mut self) {
        let mut awaits: Vec<_> = self
            .nodes()
            .filter_map(|(node, kind)| {
                Some((
                    self.function_around(node),
                    kind.as_await_expression()?.span.start,
                ))
            })
            .collect();
        awaits.sort_unstable();
        let awaits_in = |function: NodeId, span: Span| {
            let next = awaits.get(awaits.partition_point(|it| *it < (function, span.start)));
            next.is_some_and(|it| *it < (function, span.end))
        };
        let mut seen = HashSet::new();
        for (node, kind) in self.nodes() {
            let AstKind::IdentifierReference(name) = kind else {
                continue;
            };
            let callback = self.function_around(node);
            if callback == NodeId::ROOT {
                continue;
            }
            let (call, AstKind::CallExpression(for_each), body) = self.user_of(callback) else {
                continue;
            };
            let is_late = |change: Span| awaits_in(callback, Span::new(body.start, change.end));
            if method_of(for_each) != "forEach" || !self.change_of(node).is_some_and(is_late) {
                continue;
            }
            let Some(symbol) = self.symbol_of(name).filter(|it| seen.insert((*it, call))) else {
                continue;
            };
            let (outer, end) = (self.function_around(call), for_each.span.end);
            let is_early = |read: NodeId| {
                let start = self.span(read).start;
                start >= end
                    && self.function_around(read) == outer
                    && !awaits_in(outer, Span::new(end, start))
            };
            if self.uses_of(symbol).into_iter().any(is_early) {
                let message = format!(
                    "`forEach` does not await its callback, so `{}` is used before it is filled. Write a `for … of` loop.",
                    name.name
                );
                self.problem(for_each.span, message);
            }
        }
    }

    /// The expression that changes a variable or its contents, if this use of it is in one.
    fn change_of(&self, mut node: NodeId) -> Option<Span> {
        loop {
            let (user, kind, span) = self.user_of(node);
            match kind {
                AstKind::StaticMemberExpression(_) => node = user,
                AstKind::ComputedMemberExpression(it) if it.object.span() == span => node = user,
                AstKind::UpdateExpression(it) => return Some(it.span),
                AstKind::AssignmentExpression(it) if it.left.span() == span => {
                    return Some(it.span);
                }
                _ => {
                    let call = self.call_of(node)?;
                    return ADDING_METHODS
                        .contains(&method_of(call))
                        .then_some(call.span);
                }
            }
        }
    }
}
