//! Follows `tools` to each call, through members and constants, and checks the names on the way.

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, CallExpression};
use oxc_semantic::NodeId;
use oxc_span::{GetSpan, Span};

use super::Script;
use crate::names::Found;

/// An expression that stands for a path below `tools`. The path is empty for `tools` itself.
type Use = (NodeId, String);

fn joined(path: &str, member: &str) -> String {
    if path.is_empty() {
        member.to_owned()
    } else {
        format!("{path}.{member}")
    }
}

impl Script<'_, '_> {
    /// Gives the calls of tools that it found.
    pub(super) fn check_tools(&mut self) -> Vec<NodeId> {
        let roots = self.nodes().filter(|(_, kind)| {
            matches!(kind, AstKind::IdentifierReference(name) if name.name == "tools"
                && !self.edits.is_blanked(name.span)
                && self.symbol_of(name).is_none_or(|symbol| Some(symbol) == self.tools_parameter))
        });
        let mut pending: Vec<Use> = roots.map(|(node, _)| (node, String::new())).collect();
        let mut calls = Vec::new();
        while let Some((node, path)) = pending.pop() {
            let (node, path) = self.with_members(node, path);
            if !path.is_empty() && self.has_hyphens(node, &path) {
                continue;
            }
            let (user, kind, span) = self.user_of(node);
            let found = if path.is_empty() {
                Found::Group
            } else {
                self.names.find(&path)
            };
            match (kind, found) {
                (_, Found::FunctionMember) => {}
                (AstKind::CallExpression(call), _) if call.callee.span() == span => {
                    self.check_call(call, &path);
                    calls.push(user);
                }
                (_, Found::Nothing) => self.problem(span, self.names.unknown(&path)),
                (AstKind::VariableDeclarator(variable), _) => {
                    self.follow_binding(&variable.id, &path, &mut pending);
                }
                _ => {}
            }
        }
        calls
    }

    /// Goes outwards over the members that are written out, as far as they can be a tool's name.
    fn with_members(&self, mut node: NodeId, mut path: String) -> Use {
        loop {
            let (user, kind, span) = self.user_of(node);
            let member = match kind {
                AstKind::StaticMemberExpression(it) => Some(it.property.name.as_str()),
                AstKind::ComputedMemberExpression(it) if it.object.span() == span => {
                    it.static_property_name().map(|name| name.as_str())
                }
                _ => None,
            };
            let Some(member) = member else {
                return (node, path);
            };
            let was_tool = self.names.tool(&path).is_some();
            (node, path) = (user, joined(&path, member));
            if was_tool && !matches!(self.names.find(&path), Found::Tool(_) | Found::Group) {
                return (node, path);
            }
        }
    }

    /// Reports `tools.get-note`, which is a subtraction.
    fn has_hyphens(&mut self, node: NodeId, path: &str) -> bool {
        let span = self.span(node);
        let rest = &self.source[span.end as usize..];
        if !rest.starts_with('-') {
            return false;
        }
        let is_in_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        let tail = rest.split(|c| !is_in_name(c)).next().unwrap_or_default();
        let name = format!("{path}{tail}");
        let message = match self.names.tool(&name) {
            Some(tool) => format!(
                "JavaScript reads the hyphen in `tools.{name}` as a minus. Write `tools.{}`.",
                self.names.tools[tool].declared
            ),
            None => self.names.unknown(&name),
        };
        self.problem(span, message);
        let length = tail.len().try_into().unwrap_or_default();
        self.reported_names.push(Span::sized(span.end, length));
        true
    }

    fn follow_binding(&mut self, pattern: &BindingPattern<'_>, path: &str, uses: &mut Vec<Use>) {
        match pattern {
            BindingPattern::BindingIdentifier(name) => {
                let symbol = name.symbol_id.get().filter(|it| self.is_constant(*it));
                let nodes = symbol.into_iter().flat_map(|symbol| self.uses_of(symbol));
                uses.extend(nodes.map(|node| (node, path.to_owned())));
            }
            BindingPattern::ObjectPattern(object) => {
                for property in &object.properties {
                    let Some(key) = property.key.static_name() else {
                        continue;
                    };
                    let path = joined(path, &key);
                    match self.names.find(&path) {
                        Found::Nothing => self.problem(property.span, self.names.unknown(&path)),
                        Found::FunctionMember => {}
                        _ => self.follow_binding(&property.value, &path, uses),
                    }
                }
            }
            _ => {}
        }
    }

    fn check_call(&mut self, call: &CallExpression<'_>, path: &str) {
        let Some(tool) = self.names.tool(path) else {
            let message = if path.is_empty() {
                "`tools` is no function. Call a tool as `tools.name({ … })`.".to_owned()
            } else {
                self.names.unknown(path)
            };
            return self.problem(call.callee.span(), message);
        };
        if call.arguments.len() > 1 {
            let name = &self.names.tools[tool].declared;
            let message = format!("`tools.{name}` takes one object, with each argument by name.");
            return self.problem(call.span, message);
        }
        let literal = self.literal_arguments(tool, call);
        self.findings.literals.extend(literal);
    }
}
