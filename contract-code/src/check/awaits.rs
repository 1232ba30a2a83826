//! Finds promises that are used as if they were their values.
//!
//! The engine catches more of these while the script runs, but it cannot see a promise being tested:
//! `if (tools.is_paid(…))` is always true.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentExpression, AssignmentTarget, BindingPattern, CallExpression, Expression,
    LogicalOperator, UnaryOperator,
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};

use super::Script;

const MISSING_AWAIT: &str =
    "A promise is used here as if it were its value. Put `await` before the call that gives it.";
const ASYNC_TEST: &str = "This callback gives a promise, which always counts as true. `await` the answers first, in a loop or with `Promise.all`.";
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
const INSPECTING_FUNCTIONS: [&str; 5] = [
    "Array.isArray",
    "Boolean",
    "Object.entries",
    "Object.keys",
    "Object.values",
];

fn is_async_function(expression: &Expression<'_>) -> bool {
    match expression.get_inner_expression() {
        Expression::ArrowFunctionExpression(arrow) => arrow.r#async,
        Expression::FunctionExpression(function) => function.r#async && !function.generator,
        _ => false,
    }
}

fn tests_with_callback(call: &CallExpression<'_>) -> bool {
    matches!(call.callee.get_inner_expression(), Expression::StaticMemberExpression(member)
        if TESTING_METHODS.contains(&member.property.name.as_str()))
}

impl Script<'_, '_> {
    /// `promises` are the calls of tools.
    pub(super) fn check_awaits(&mut self, mut promises: Vec<NodeId>) {
        for (node, kind) in self.nodes() {
            let AstKind::CallExpression(call) = kind else {
                continue;
            };
            if self.is_async(&call.callee) {
                promises.push(node);
            }
            let callback = call.arguments.first().and_then(|it| it.as_expression());
            if tests_with_callback(call) && callback.is_some_and(|it| self.is_async(it)) {
                self.problem(call.span, ASYNC_TEST);
            }
        }
        while let Some(promise) = promises.pop() {
            let (user, kind, span) = self.user_of(promise);
            match kind {
                AstKind::VariableDeclarator(variable) => match &variable.id {
                    BindingPattern::BindingIdentifier(name) => {
                        let symbol = name.symbol_id.get().filter(|it| self.is_constant(*it));
                        promises.extend(symbol.into_iter().flat_map(|it| self.uses_of(it)));
                    }
                    _ => self.problem(span, MISSING_AWAIT),
                },
                AstKind::AssignmentExpression(it) if it.right.span() == span => {
                    promises.extend(self.uses_after(it));
                }
                AstKind::ArrowFunctionExpression(_) => {
                    if matches!(self.user_of(user).1, AstKind::CallExpression(call) if tests_with_callback(call))
                    {
                        self.problem(span, ASYNC_TEST);
                    }
                }
                _ if self.takes_value(user, kind, span) => self.problem(span, MISSING_AWAIT),
                _ => {}
            }
        }
    }

    /// The uses of a variable that surely see the value of `assignment`: it is the only one, and
    /// they come later in its block. Elsewhere `if (pending)` may ask whether there is a promise yet.
    fn uses_after(&self, assignment: &AssignmentExpression<'_>) -> Vec<NodeId> {
        let AssignmentTarget::AssignmentTargetIdentifier(name) = &assignment.left else {
            return Vec::new();
        };
        let (statement, kind, _) = self.user_of(assignment.node_id.get());
        let block = self.semantic.nodes().parent_kind(statement);
        let is_certain = assignment.operator.is_assign()
            && matches!(kind, AstKind::ExpressionStatement(_))
            && matches!(
                block,
                AstKind::Program(_) | AstKind::BlockStatement(_) | AstKind::FunctionBody(_)
            );
        let is_written_once = |symbol: &SymbolId| {
            let references = self.semantic.scoping().get_resolved_references(*symbol);
            references.filter(|it| it.is_write()).nth(1).is_none()
        };
        let symbol = self
            .symbol_of(name)
            .filter(|it| is_certain && is_written_once(it));
        let later = Span::new(assignment.span.end, block.span().end);
        let uses = symbol.into_iter().flat_map(|symbol| self.uses_of(symbol));
        uses.filter(|node| later.contains_inclusive(self.span(*node)))
            .collect()
    }

    /// Whether an expression is an async function, or always names one.
    fn is_async(&self, expression: &Expression<'_>) -> bool {
        let Expression::Identifier(name) = expression.get_inner_expression() else {
            return is_async_function(expression);
        };
        let Some(symbol) = self.symbol_of(name) else {
            return false;
        };
        let declaration = self.semantic.scoping().symbol_declaration(symbol);
        let is_async = match self.semantic.nodes().kind(declaration) {
            AstKind::Function(function) => function.r#async && !function.generator,
            AstKind::VariableDeclarator(it) => it.init.as_ref().is_some_and(is_async_function),
            _ => false,
        };
        is_async && self.is_constant(symbol)
    }

    /// Whether `user` makes no sense with a promise at `promise`.
    fn takes_value(&self, user: NodeId, kind: AstKind<'_>, promise: Span) -> bool {
        let is_it = |expression: &Expression<'_>| expression.span() == promise;
        match kind {
            AstKind::StaticMemberExpression(member) => {
                let is_written = matches!(self.user_of(user).1, AstKind::AssignmentExpression(it) if it.left.span() == member.span);
                !is_written && !PROMISE_MEMBERS.contains(&member.property.name.as_str())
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
                INSPECTING_FUNCTIONS.contains(&call.callee.span().source_text(self.source))
            }
            _ => false,
        }
    }
}
