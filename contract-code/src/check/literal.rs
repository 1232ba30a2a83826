//! A call's arguments as JSON, as far as the script has them written out.

use std::collections::HashSet;

use contract_core::__adapter::PLACEHOLDER;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    ArrayExpression, CallExpression, Expression, ObjectExpression, ObjectPropertyKind,
    PropertyKind, UnaryOperator,
};
use oxc_span::GetSpan;
use serde_json::Value;

use super::Script;
use crate::protocol::Literal;

/// Deeper values count as computed. The decoder refuses them when the call is made.
const MAX_DEPTH: usize = 32;
/// A constant with more uses counts as computed, which keeps the check linear.
const MAX_USES: usize = 16;

fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

impl<'a> Script<'_, 'a> {
    /// `None` if nothing is known of the arguments.
    pub(super) fn literal_arguments(
        &self,
        tool: usize,
        call: &CallExpression<'_>,
    ) -> Option<Literal> {
        let mut literal = Literal {
            tool,
            line: self.lines.at(call.callee.span()),
            ..Literal::default()
        };
        let argument = match call.arguments.first() {
            Some(argument) => Some(argument.as_expression()?),
            None => None,
        };
        literal.json = match argument.filter(|argument| !self.is_undefined(argument)) {
            Some(argument) => self.json_of(argument, "", &mut literal),
            None => "{}".to_owned(),
        };
        let is_unknown = literal.computed.iter().any(String::is_empty);
        (!is_unknown).then_some(literal)
    }

    pub(super) fn is_literal(&self, expression: &Expression<'_>) -> bool {
        self.scalar(expression).is_some()
    }

    fn is_undefined(&self, expression: &Expression<'_>) -> bool {
        matches!(expression.get_inner_expression(), Expression::Identifier(name)
            if name.name == "undefined" && self.symbol_of(name).is_none())
    }

    /// What a constant was declared as, if no other code can change that or decide by it.
    fn constant_value(&self, value: &Expression<'_>) -> Option<&'a Expression<'a>> {
        let symbol = self.symbol_of(value.get_inner_expression().get_identifier_reference()?)?;
        let scoping = self.semantic.scoping();
        let declaration = self
            .semantic
            .nodes()
            .kind(scoping.symbol_declaration(symbol));
        let variable = declaration.as_variable_declarator()?;
        let value = variable.init.as_ref()?;
        let count = scoping.get_resolved_reference_ids(symbol).len();
        if count > MAX_USES || !variable.id.is_binding_identifier() || !self.is_constant(symbol) {
            return None;
        }
        let is_passed = |node| matches!(self.user_of(node).1, AstKind::ObjectProperty(_));
        let is_certain = count == 1
            || (self.is_literal(value) && self.uses_of(symbol).into_iter().all(is_passed));
        is_certain.then_some(value)
    }

    fn json_of(&self, value: &Expression<'_>, pointer: &str, literal: &mut Literal) -> String {
        let value = self.constant_value(value).unwrap_or(value);
        let line = self.lines.at(value.span());
        if line != literal.line {
            literal.lines.push((pointer.to_owned(), line));
        }
        let json = match value.get_inner_expression() {
            _ if pointer.matches('/').count() > MAX_DEPTH => None,
            Expression::ObjectExpression(object) => self.object(object, pointer, literal),
            Expression::ArrayExpression(array) => self.array(array, pointer, literal),
            other => self.scalar(other),
        };
        json.unwrap_or_else(|| {
            literal.computed.push(pointer.to_owned());
            quoted(PLACEHOLDER)
        })
    }

    fn scalar(&self, value: &Expression<'_>) -> Option<String> {
        match value.get_inner_expression() {
            Expression::NullLiteral(_) => Some("null".to_owned()),
            Expression::BooleanLiteral(it) => Some(it.value.to_string()),
            Expression::StringLiteral(it) if !it.lone_surrogates => Some(quoted(&it.value)),
            Expression::TemplateLiteral(it) => it.single_quasi().map(|text| quoted(&text)),
            Expression::UnaryExpression(it) if it.operator == UnaryOperator::UnaryNegation => {
                let number = self.number(&it.argument).filter(|number| number != "0");
                number.map(|number| format!("-{number}"))
            }
            other => self.number(other),
        }
    }

    fn number(&self, value: &Expression<'_>) -> Option<String> {
        match value {
            Expression::BigIntLiteral(it) => Some(it.value.to_string()),
            Expression::NumericLiteral(it) => {
                let digits = it.span.source_text(self.source).replace('_', "");
                if digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.starts_with('0') {
                    Some(digits)
                } else {
                    it.value.is_finite().then(|| it.value.to_string())
                }
            }
            _ => None,
        }
    }

    fn array(
        &self,
        array: &ArrayExpression<'_>,
        pointer: &str,
        literal: &mut Literal,
    ) -> Option<String> {
        // After a spread, no item's index is known.
        let items = array.elements.iter().map(|item| item.as_expression());
        let items: Vec<_> = items.collect::<Option<_>>()?;
        let items = items.into_iter().enumerate();
        let items: Vec<_> = items
            .map(|(index, item)| self.json_of(item, &format!("{pointer}/{index}"), literal))
            .collect();
        Some(format!("[{}]", items.join(",")))
    }

    fn object(
        &self,
        object: &ObjectExpression<'_>,
        pointer: &str,
        literal: &mut Literal,
    ) -> Option<String> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        // From the last, since a later key, or a later spread, replaces an earlier value.
        for property in object.properties.iter().rev() {
            let known = match property {
                ObjectPropertyKind::ObjectProperty(it) if it.kind == PropertyKind::Init => {
                    it.key.static_name().map(|key| (key, &it.value))
                }
                _ => None,
            };
            let Some((key, value)) = known else {
                literal.open.push(pointer.to_owned());
                break;
            };
            if matches!(&*key, "toJSON" | "__proto__") {
                return None;
            }
            if seen.insert(key.clone()) && !self.is_undefined(value) {
                let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                let json = self.json_of(value, &pointer, literal);
                entries.push(format!("{}:{json}", quoted(&key)));
            }
        }
        entries.reverse();
        Some(format!("{{{}}}", entries.join(",")))
    }
}
