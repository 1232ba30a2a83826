//! Finds promises that are used as if they were their values.
//!
//! The engine catches more of these while the script runs, but it cannot see a promise being tested:
//! `if (tools.is_paid(…))` is always true.

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, CallExpression, Expression, LogicalOperator, UnaryOperator};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};

use super::Script;
use super::promises::{Known, method_of};

const MISSING_AWAIT: &str =
    "A promise is used here as if it were its value. Put `await` before the call that gives it.";
const ASYNC_TEST: &str = "This callback gives a promise, which always counts as true. `await` the answers first, in a loop or with `Promise.all`.";
const LIST_OF_PROMISES: &str =
    "This list holds promises, and not their values. Put `await Promise.all(…)` around it.";
const PROMISE_MEMBERS: [&str; 4] = ["then", "catch", "finally", "constructor"];
/// The methods of an array that decide by what their callback returns.
const TESTING_METHODS: [&str; 8] = [
    "every",
    "filter",
    "find",
    "findIndex",
    "findLast",
    "findLastIndex",
    "some",
    "sort",
];
/// The functions that take a promise for an empty object.
const INSPECTING_FUNCTIONS: [&str; 6] = [
    "Array.isArray",
    "Boolean",
    "Object.assign",
    "Object.entries",
    "Object.keys",
    "Object.values",
];

impl Script<'_, '_> {
    /// `calls` are those of tools.
    pub(super) fn check_awaits(&mut self, calls: Vec<NodeId>) {
        for (node, known) in self.follow_promises(calls) {
            let (user, kind, span) = self.user_of(node);
            match (known, kind) {
                (Known::Promise, _) if self.takes_value(user, kind, span) => {
                    self.problem(span, MISSING_AWAIT);
                }
                (Known::Async, AstKind::CallExpression(call))
                    if call.arguments.first().is_some_and(|it| it.span() == span)
                        && TESTING_METHODS.contains(&method_of(call)) =>
                {
                    self.problem(call.span, ASYNC_TEST);
                }
                (Known::List, AstKind::StaticMemberExpression(_))
                    if self.call_of(user).is_some_and(|it| self.tests_items(it)) =>
                {
                    self.problem(span, LIST_OF_PROMISES);
                }
                _ => {}
            }
        }
    }

    /// Whether a call is like `list.filter(Boolean)` or `list.includes(false)`.
    fn tests_items(&self, call: &CallExpression<'_>) -> bool {
        let argument = call.arguments.first().and_then(|it| it.as_expression());
        argument.is_some_and(|it| match method_of(call) {
            "includes" | "indexOf" => self.is_literal(it),
            _ => it.is_specific_id("Boolean"),
        })
    }

    /// Whether `user` makes no sense with a promise at `promise`.
    fn takes_value(&self, user: NodeId, kind: AstKind<'_>, promise: Span) -> bool {
        let is_it = |expression: &Expression<'_>| expression.span() == promise;
        match kind {
            AstKind::StaticMemberExpression(member) => {
                !self.is_assigned(user) && !PROMISE_MEMBERS.contains(&member.property.name.as_str())
            }
            AstKind::VariableDeclarator(it) => {
                !matches!(it.id, BindingPattern::BindingIdentifier(_))
            }
            AstKind::IfStatement(_)
            | AstKind::WhileStatement(_)
            | AstKind::DoWhileStatement(_)
            | AstKind::SwitchStatement(_)
            | AstKind::ForInStatement(_)
            | AstKind::ForOfStatement(_)
            | AstKind::SpreadElement(_) => true,
            AstKind::ConditionalExpression(it) => is_it(&it.test),
            AstKind::LogicalExpression(it) => {
                let is_tested = || {
                    let (_, kind, span) = self.user_of(user);
                    matches!(kind, AstKind::IfStatement(_) | AstKind::WhileStatement(_))
                        || matches!(kind, AstKind::ConditionalExpression(it) if it.test.span() == span)
                };
                is_it(&it.left) || (it.operator != LogicalOperator::Coalesce && is_tested())
            }
            AstKind::UnaryExpression(it) => {
                !matches!(it.operator, UnaryOperator::Void | UnaryOperator::Typeof)
            }
            // Promises may be compared with each other, as a pool does to remove one.
            AstKind::BinaryExpression(it) if it.operator.is_equality() => {
                self.is_literal(&it.left) || self.is_literal(&it.right)
            }
            AstKind::BinaryExpression(it) => !it.operator.is_instance_of(),
            AstKind::CallExpression(call) => {
                let callee = call.callee.span().source_text(self.source);
                // A promise may be given more properties.
                let is_target = callee == "Object.assign"
                    && call
                        .arguments
                        .first()
                        .is_some_and(|it| it.span() == promise);
                INSPECTING_FUNCTIONS.contains(&callee) && !is_target
            }
            _ => false,
        }
    }
}
