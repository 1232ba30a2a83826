//! Applies one constraint or note to a shape. Attributes, the builder and import all end here.

use std::cmp::Ordering;
use std::sync::Arc;

use contract_text::Format;
use serde_json::Value;

use super::{
    ANY, ArrayRules, Assertion, Bound, Extra, ForeignRule, JsonTypes, Length, Limit, Members,
    NodeKind, Num, NumberRules, Object, Pattern, Repairs, Shape, ShapeError, StringRules, TextRule,
    Union,
};

/// One `#[contract(…)]` key.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Rule<'a> {
    Min(Bound),
    Max(Bound),
    ExclusiveMin(Bound),
    ExclusiveMax(Bound),
    MultipleOf(Bound),
    MinLength(usize),
    MaxLength(usize),
    /// The macro has compiled a literal already. It cannot read a constant.
    #[cfg(feature = "regex")]
    Pattern(&'a str),
    Format(&'a str),
    Unique,
    Each(&'a [Rule<'a>]),
    Doc(&'a [super::Doc<'a>]),
    Description(&'a str),
    Title(&'a str),
    /// An `x-…` keyword.
    Extension(&'a str, fn() -> Value),
    /// For a field's `Property::hidden`. It leaves the field's shape alone.
    Hidden,
    /// For a field that is an `Option` and must have a value. It leaves the field's shape alone.
    Required,
    Foreign(ForeignRule<'a>),
    Example(fn() -> Value),
    Deprecated,
    Secret,
    Lenient,
    SemanticBool,
    SemanticNumber,
    /// schemars' `extend`, which takes the importer.
    Apply(fn(Shape) -> Shape),
}

/// A rule that narrows values of some JSON types and leaves the others alone.
#[derive(Clone)]
pub(crate) enum Constraint {
    Limit(Limit, Ordering),
    Step(Num),
    Length(Length, JsonTypes),
    Pattern(Arc<Pattern>),
    Format(Arc<str>),
    InCode(TextRule),
    Unique,
}

/// Constraints. Each narrows the values that it suits and leaves the others alone, so on a union
/// it reaches each branch that it suits. They only tighten.
impl Shape {
    /// A number must be at least `bound`.
    #[must_use]
    pub fn minimum(self, bound: impl Into<Bound>) -> Self {
        self.with_rule(Rule::Min(bound.into()))
    }

    /// A number must be at most `bound`.
    #[must_use]
    pub fn maximum(self, bound: impl Into<Bound>) -> Self {
        self.with_rule(Rule::Max(bound.into()))
    }

    /// A number must be above `bound`.
    #[must_use]
    pub fn exclusive_minimum(self, bound: impl Into<Bound>) -> Self {
        self.with_rule(Rule::ExclusiveMin(bound.into()))
    }

    /// A number must be below `bound`.
    #[must_use]
    pub fn exclusive_maximum(self, bound: impl Into<Bound>) -> Self {
        self.with_rule(Rule::ExclusiveMax(bound.into()))
    }

    /// A number must be a whole multiple of `step`.
    ///
    /// # Errors
    /// If `step` is not a finite number above zero.
    pub fn multiple_of(self, step: impl Into<Bound>) -> Result<Self, ShapeError> {
        let step = step.into();
        if !(step.0.to_f64() > 0.0 && step.0.to_f64().is_finite()) {
            return Err(ShapeError::new(
                "multipleOf",
                "#",
                "must be a number above zero",
            ));
        }
        Ok(self.with_rule(Rule::MultipleOf(step)))
    }

    /// The fewest code points of a string, items of an array or keys of an object.
    #[must_use]
    pub fn min_length(self, min: usize) -> Self {
        self.with_rule(Rule::MinLength(min))
    }

    /// The most code points of a string, items of an array or keys of an object.
    #[must_use]
    pub fn max_length(self, max: usize) -> Self {
        self.with_rule(Rule::MaxLength(max))
    }

    /// A string must contain a match of this ECMA-262 regular expression.
    ///
    /// # Errors
    /// If the expression is malformed.
    #[cfg(feature = "regex")]
    pub fn pattern(self, expression: &str) -> Result<Self, ShapeError> {
        let pattern = Pattern::new(expression).map_err(|cause| {
            ShapeError::new("pattern", "#", format!("cannot be enforced: {cause}"))
        })?;
        Ok(self.constrain(&Constraint::Pattern(Arc::new(pattern))))
    }

    /// A string must have this format, if it is one that is enforced; any other is a note.
    #[must_use]
    pub fn format(self, name: &str) -> Self {
        self.with_rule(Rule::Format(name))
    }

    /// No two items of an array may be equal.
    #[must_use]
    pub fn unique(self) -> Self {
        self.with_rule(Rule::Unique)
    }
}

impl Shape {
    /// See [`Pattern::built_in`].
    pub(crate) fn with_built_in_pattern(self, source: &str, matches: fn(&str) -> bool) -> Self {
        let pattern = Pattern::built_in(source, matches);
        self.constrain(&Constraint::Pattern(Arc::new(pattern)))
    }

    pub(crate) fn with_rules(self, rules: &[Rule<'_>]) -> Self {
        rules
            .iter()
            .fold(self, |shape, rule| shape.with_rule(*rule))
    }

    pub(crate) fn with_rule(self, rule: Rule<'_>) -> Self {
        let limit =
            |Bound(value), exclusive, inside| Constraint::Limit(Limit { value, exclusive }, inside);
        let length = |min, max| Constraint::Length(Length { min, max }, JsonTypes::ALL);
        let repair = |shape: Self, more| shape.edit(|node| node.repairs = node.repairs.with(more));
        let constraint = match rule {
            Rule::Min(bound) => limit(bound, false, Ordering::Greater),
            Rule::Max(bound) => limit(bound, false, Ordering::Less),
            Rule::ExclusiveMin(bound) => limit(bound, true, Ordering::Greater),
            Rule::ExclusiveMax(bound) => limit(bound, true, Ordering::Less),
            Rule::MultipleOf(Bound(step)) => Constraint::Step(step),
            Rule::MinLength(min) => length(min, usize::MAX),
            Rule::MaxLength(max) => length(0, max),
            #[cfg(feature = "regex")]
            Rule::Pattern(source) => match Pattern::new(source) {
                Ok(pattern) => Constraint::Pattern(Arc::new(pattern)),
                Err(cause) => panic!("the pattern {source:?} cannot be enforced: {cause}"),
            },
            Rule::Format(name) => Constraint::Format(name.into()),
            Rule::Unique => Constraint::Unique,
            Rule::Apply(apply) => return apply(self),
            Rule::Each(rules) => return self.with_each(rules),
            Rule::Doc(comment) => return self.describe(&super::unwrap_doc(comment)),
            Rule::Description(text) => return self.describe(text),
            Rule::Title(text) => return self.with_extension("title", text.into()),
            Rule::Extension(key, make) => return self.with_extension(key, make()),
            Rule::Hidden | Rule::Required => return self,
            Rule::Foreign(rule) => return self.with_foreign_rule(rule),
            Rule::Example(make) => return self.example(make()),
            Rule::Deprecated => return self.edit(|node| node.notes.deprecated = true),
            Rule::Secret => return self.edit(|node| node.secret = true).without_shown_secrets(),
            Rule::Lenient => return repair(self, Repairs::ALL),
            Rule::SemanticBool => return repair(self, Repairs::BOOLEAN),
            Rule::SemanticNumber => return repair(self, Repairs::NUMBER),
        };
        self.constrain(&constraint)
    }

    fn with_extension(self, key: &str, value: Value) -> Self {
        self.edit(|node| {
            node.notes.extensions.retain(|(known, _)| known != key);
            node.notes.extensions.push((key.into(), value));
        })
    }

    fn with_each(self, rules: &[Rule<'_>]) -> Self {
        let converted = self.node.converted.clone().map(|it| it.with_each(rules));
        let shape = self.resolved().edit(|node| node.converted = converted);
        shape.edit(|node| match &mut node.kind {
            NodeKind::Array(array) => array.items = array.items.clone().with_rules(rules),
            NodeKind::Object(Object {
                extra: Extra::Entry(value),
                ..
            }) => {
                *value = value.clone().with_rules(rules);
            }
            // A recursive type that is still being built can only be narrowed from outside.
            NodeKind::Link(_) => {
                let item = ANY.clone().with_rules(rules);
                let either = vec![Shape::array(item.clone()), Shape::map(item)];
                node.also.push(Assertion::All(Shape::any_of(either)));
            }
            _ => {}
        })
    }

    /// Any value, with a branch for each type that a constraint could then narrow.
    pub(crate) fn typeless_kind() -> NodeKind {
        let kinds = [
            NodeKind::String(StringRules::default()),
            NodeKind::Number(NumberRules::ANY),
            NodeKind::Boolean,
            NodeKind::Object(Object::default()),
            Shape::array(ANY.clone()).kind().clone(),
            NodeKind::Null,
        ];
        let branches = kinds.into_iter().map(Shape::from).collect();
        NodeKind::Union(Union {
            branches,
            typeless: true,
            ..Union::default()
        })
    }

    pub(crate) fn constrain(self, constraint: &Constraint) -> Self {
        self.resolved().edit(|node| {
            if let NodeKind::Any = node.kind {
                node.kind = Self::typeless_kind();
            }
            node.converted = node.converted.take().map(|it| it.constrain(constraint));
            // A node has room for one pattern, format and step; a second one stands beside it.
            let beside = match (&mut node.kind, constraint) {
                (NodeKind::Union(union), _) => {
                    for branch in &mut union.branches {
                        *branch = branch.clone().constrain(constraint);
                    }
                    None
                }
                (NodeKind::Link(_), _) => Some(ANY.clone()),
                (NodeKind::Enum(members), _) => {
                    let rule = ANY.clone().constrain(constraint);
                    *members = Members::described(members.entries().filter(|m| rule.accepts(&m.0)));
                    None
                }
                (kind @ NodeKind::Number(_), Constraint::Limit(limit, inside))
                    if !limit.value.to_f64().is_finite() =>
                {
                    if limit.value.to_f64().partial_cmp(&0.0) != Some(inside.reverse()) {
                        *kind = NodeKind::Never;
                    }
                    None
                }
                (NodeKind::Number(rules), Constraint::Limit(limit, inside)) => {
                    rules.limit(*limit, *inside);
                    None
                }
                (NodeKind::Number(rules), Constraint::Step(step)) => {
                    if let Some(known) = rules.step {
                        (known != *step).then(Self::number)
                    } else {
                        rules.set_step(*step);
                        None
                    }
                }
                (NodeKind::String(rules), Constraint::Pattern(pattern)) => {
                    let known = rules.pattern.get_or_insert_with(|| pattern.clone());
                    (known.source() != pattern.source()).then(Self::string)
                }
                (NodeKind::String(rules), Constraint::Format(name)) => {
                    let known = rules.format.get_or_insert_with(|| name.clone());
                    rules.known_format = Format::named(known);
                    (known != name).then(Self::string)
                }
                (NodeKind::String(rules), Constraint::InCode(rule)) => {
                    rules.add_in_code(rule.clone());
                    None
                }
                (NodeKind::Array(array), Constraint::Unique) => {
                    array.unique = true;
                    None
                }
                (kind, Constraint::Length(more, types)) if kind.own_types().has(*types) => {
                    if let NodeKind::String(StringRules { length, .. })
                    | NodeKind::Array(ArrayRules { length, .. })
                    | NodeKind::Object(Object { count: length, .. }) = kind
                    {
                        *length = length.within(*more);
                    }
                    None
                }
                // A constraint leaves the other kinds alone. They are listed, so that a new one
                // cannot be forgotten here.
                (
                    _,
                    Constraint::Limit(..)
                    | Constraint::Step(_)
                    | Constraint::Length(..)
                    | Constraint::Pattern(_)
                    | Constraint::Format(_)
                    | Constraint::InCode(_)
                    | Constraint::Unique,
                ) => None,
            };
            node.also
                .extend(beside.map(|shape| Assertion::All(shape.constrain(constraint))));
        })
    }
}
