//! Finds the expressions that surely are promises, by following them through variables, functions,
//! methods and lists.

use std::collections::{HashMap, HashSet};

use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentExpression, AssignmentTarget, BindingIdentifier, BindingPattern, CallExpression,
    Expression, ForStatementLeft, MethodDefinitionKind, PropertyKey, PropertyKind,
};
use oxc_semantic::{NodeId, SymbolId};
use oxc_span::{GetSpan, Span};

use super::Script;

const COMBINATORS: [&str; 4] = [
    "Promise.all",
    "Promise.allSettled",
    "Promise.any",
    "Promise.race",
];
/// The methods of an array whose callback gets each item first.
const VISITING_METHODS: [&str; 7] = [
    "every",
    "filter",
    "find",
    "findIndex",
    "forEach",
    "map",
    "some",
];

/// What an expression is known to be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Known<'a> {
    Promise,
    /// An array of promises.
    List,
    /// A function that always gives a promise.
    Async,
    /// An object whose method of this name always gives a promise.
    Owner(&'a str),
    /// A class of such objects.
    Class(&'a str),
}

pub(super) type Fact<'a> = (NodeId, Known<'a>);

fn all_are(nodes: Vec<NodeId>, known: Known<'_>) -> Vec<Fact<'_>> {
    nodes.into_iter().map(|node| (node, known)).collect()
}

/// The name of the method that is called, or an empty text.
pub(super) fn method_of<'c>(call: &'c CallExpression<'_>) -> &'c str {
    match call.callee.get_inner_expression() {
        Expression::StaticMemberExpression(member) => member.property.name.as_str(),
        _ => "",
    }
}

/// What is looked up once for the whole script.
#[derive(Default)]
struct Index {
    /// How many `return` statements each function has.
    returns: HashMap<NodeId, usize>,
    /// Each `this` in the methods of an object or class.
    this: HashMap<NodeId, Vec<NodeId>>,
}

impl<'a> Script<'_, 'a> {
    /// `calls` are those of tools.
    pub(super) fn follow_promises(&self, calls: Vec<NodeId>) -> Vec<Fact<'a>> {
        let mut pending = all_are(calls, Known::Promise);
        let mut index = Index::default();
        for (node, kind) in self.nodes() {
            let text = |callee: &Expression<'_>| callee.span().source_text(self.source);
            match kind {
                AstKind::Function(it) if it.r#async && !it.generator => {
                    pending.push((node, Known::Async));
                }
                AstKind::ArrowFunctionExpression(it) if it.r#async => {
                    pending.push((node, Known::Async));
                }
                AstKind::CallExpression(it) if COMBINATORS.contains(&text(&it.callee)) => {
                    pending.push((node, Known::Promise));
                }
                AstKind::ReturnStatement(_) => {
                    *index.returns.entry(self.function_around(node)).or_default() += 1;
                }
                AstKind::ThisExpression(_) => {
                    if let Some(owner) = self.owner_of_this(node) {
                        index.this.entry(owner).or_default().push(node);
                    }
                }
                _ => {}
            }
        }
        let (mut facts, mut seen) = (Vec::new(), HashSet::new());
        while let Some(fact) = pending.pop() {
            if seen.insert(fact) {
                facts.push(fact);
                pending.extend(all_are(self.copies_of(fact.0), fact.1));
                pending.extend(self.follows_from(fact, &index));
            }
        }
        facts
    }

    /// The nearest function, or else the whole script.
    pub(super) fn function_around(&self, node: NodeId) -> NodeId {
        let nodes = self.semantic.nodes();
        let function = nodes
            .ancestor_ids(node)
            .find(|id| nodes.kind(*id).is_function_like());
        function.unwrap_or(NodeId::ROOT)
    }

    fn owner_of_this(&self, this: NodeId) -> Option<NodeId> {
        let nodes = self.semantic.nodes();
        let method = nodes
            .ancestor_ids(this)
            .find(|id| matches!(nodes.kind(*id), AstKind::Function(_)))?;
        let member = nodes.parent_id(method);
        matches!(
            nodes.kind(member),
            AstKind::ObjectProperty(_) | AstKind::MethodDefinition(_)
        )
        .then(|| nodes.parent_id(member))
    }

    fn uses_of_constant(&self, name: Option<&BindingIdentifier<'_>>) -> Vec<NodeId> {
        let symbol = name.and_then(|name| name.symbol_id.get());
        let symbol = symbol.filter(|it| self.is_constant(*it));
        symbol.map(|it| self.uses_of(it)).unwrap_or_default()
    }

    /// The uses of the variable that a value is put in.
    fn copies_of(&self, node: NodeId) -> Vec<NodeId> {
        let (_, user, span) = self.user_of(node);
        let mut copies = match (self.semantic.nodes().kind(node), user) {
            (_, AstKind::VariableDeclarator(it)) => match &it.id {
                BindingPattern::BindingIdentifier(name) => self.uses_of_constant(Some(name)),
                _ => Vec::new(),
            },
            (_, AstKind::AssignmentExpression(it)) if it.right.span() == span => {
                self.uses_after(it)
            }
            (AstKind::Function(it), _) => self.uses_of_constant(it.id.as_ref()),
            (AstKind::Class(it), _) => self.uses_of_constant(it.id.as_ref()),
            _ => Vec::new(),
        };
        // After `list[i] = await list[i]`, nothing is known of the list.
        let is_changed = |node: &NodeId| {
            let (member, kind, span) = self.user_of(*node);
            matches!(kind, AstKind::ComputedMemberExpression(it) if it.object.span() == span)
                && self.is_assigned(member)
        };
        if copies.iter().any(is_changed) {
            copies.clear();
        }
        copies
    }

    pub(super) fn is_assigned(&self, member: NodeId) -> bool {
        let (_, user, span) = self.user_of(member);
        matches!(user, AstKind::AssignmentExpression(it) if it.left.span() == span)
    }

    /// The call that `callee` is the function of.
    pub(super) fn call_of(&self, callee: NodeId) -> Option<&'a CallExpression<'a>> {
        let (_, user, span) = self.user_of(callee);
        user.as_call_expression()
            .filter(|call| call.callee.span() == span)
    }

    fn follows_from(&self, (node, known): Fact<'a>, index: &Index) -> Vec<Fact<'a>> {
        let (user, kind, span) = self.user_of(node);
        let nodes = self.semantic.nodes();
        match (known, kind) {
            (Known::Promise, AstKind::StaticMemberExpression(it))
                if matches!(it.property.name.as_str(), "then" | "catch" | "finally")
                    && self.call_of(user).is_some() =>
            {
                vec![(self.user_of(user).0, Known::Promise)]
            }
            (Known::Promise, AstKind::ArrowFunctionExpression(_)) => vec![(user, Known::Async)],
            (Known::Promise, AstKind::ReturnStatement(_)) => {
                let function = self.function_around(user);
                let is_certain = matches!(nodes.parent_kind(user), AstKind::FunctionBody(_))
                    && index.returns.get(&function) == Some(&1)
                    && !matches!(nodes.kind(function), AstKind::Function(it) if it.generator);
                Vec::from_iter(is_certain.then_some((function, Known::Async)))
            }
            (Known::Async, AstKind::CallExpression(call)) if call.callee.span() == span => {
                vec![(user, Known::Promise)]
            }
            (Known::Async, AstKind::CallExpression(call)) if self.is_array_map(call) => {
                vec![(user, Known::List)]
            }
            (Known::Async, AstKind::ObjectProperty(it)) if it.kind == PropertyKind::Init => {
                self.owners_of(user, &it.key, Known::Owner, index)
            }
            (Known::Async, AstKind::MethodDefinition(it))
                if it.kind == MethodDefinitionKind::Method =>
            {
                let known = if it.r#static {
                    Known::Owner
                } else {
                    Known::Class
                };
                self.owners_of(user, &it.key, known, index)
            }
            (Known::Class(name), AstKind::NewExpression(it)) if it.callee.span() == span => {
                vec![(user, Known::Owner(name))]
            }
            (Known::Owner(name), AstKind::StaticMemberExpression(it))
                if it.property.name.as_str() == name =>
            {
                vec![(user, Known::Async)]
            }
            (Known::List, _) => all_are(self.items_of(user, kind, span), Known::Promise),
            _ => Vec::new(),
        }
    }

    /// A `map` with more arguments, or whose result is awaited, may be the script's own helper.
    fn is_array_map(&self, call: &CallExpression<'_>) -> bool {
        method_of(call) == "map"
            && call.arguments.len() == 1
            && !matches!(
                self.user_of(call.node_id.get()).1,
                AstKind::AwaitExpression(_)
            )
    }

    /// The object or class that has `method`, and each `this` in it.
    fn owners_of(
        &self,
        method: NodeId,
        key: &PropertyKey<'_>,
        known: fn(&'a str) -> Known<'a>,
        index: &Index,
    ) -> Vec<Fact<'a>> {
        let PropertyKey::StaticIdentifier(key) = key else {
            return Vec::new();
        };
        let name = key.span.source_text(self.source);
        let nodes = self.semantic.nodes();
        let body = nodes.parent_id(method);
        let owner = match nodes.kind(body) {
            AstKind::ClassBody(_) => nodes.parent_id(body),
            _ => body,
        };
        let this = index.this.get(&body).cloned().unwrap_or_default();
        let mut facts = all_are(this, Known::Owner(name));
        facts.push((owner, known(name)));
        facts
    }

    /// The expressions that `user` makes stand for an item of the list at `list`.
    fn items_of(&self, user: NodeId, kind: AstKind<'a>, list: Span) -> Vec<NodeId> {
        let item = match kind {
            AstKind::ForOfStatement(it) if !it.r#await && it.right.span() == list => match &it.left
            {
                ForStatementLeft::VariableDeclaration(it) => {
                    it.declarations.first().map(|it| &it.id)
                }
                _ => None,
            },
            AstKind::StaticMemberExpression(_) => {
                let call = self
                    .call_of(user)
                    .filter(|call| VISITING_METHODS.contains(&method_of(call)));
                match call.and_then(|call| call.arguments.first()?.as_expression()) {
                    Some(Expression::ArrowFunctionExpression(it)) => {
                        it.params.items.first().map(|it| &it.pattern)
                    }
                    _ => None,
                }
            }
            _ => None,
        };
        match item {
            Some(BindingPattern::BindingIdentifier(name)) => self.uses_of_constant(Some(name)),
            _ => Vec::new(),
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
}
