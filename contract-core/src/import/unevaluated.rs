//! Rewrites `unevaluatedProperties` and `unevaluatedItems` as ordinary object, array and `if`
//! rules. `Evaluator` and `Coverage` are defined in `evaluated.rs`.
//!
//! With `a` beside `oneOf: [B, C]`, where `B` names `b` and `C` names `c`, forbidding the rest
//! gives one closed object for each branch: `{a, b}` or `{a, c}`. That needs branches that exclude
//! each other. Otherwise the object is closed over `a`, `b` and `c`, with the conditions "no `b`
//! unless `B` fits" and "no `c` unless `C` fits".

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::evaluated::{Children, Condition, Coverage, Evaluator};
use super::references::extent;
use super::{Imported, Importer, SchemaObject};
use crate::shape::combine::intersect;
use crate::shape::{
    ANY, ArrayRules, Assertion, Extra, JsonTypes, Length, NodeKind, Object, Property, Shape,
};

/// The limit on the cases that `Importer::cases` builds. Each conditional subschema that evaluates
/// more than named keys can double their number.
const MAX_CASES: usize = 64;
/// Up to this many branches or groups of names, each gets a closed object of its own.
const MAX_CLOSED_OBJECTS: usize = 64;
/// The most nodes that `by_branch` may create by copying the shared properties into each branch.
const COPIED_NODES: usize = 2000;

/// One of the two keywords in one schema.
struct UnevaluatedRule<'j, 'p> {
    keywords: SchemaObject<'j, 'p>,
    children: Children,
    /// What an unevaluated child must be.
    rest: Shape,
    /// Whether the schema also allows non-objects (for items, non-arrays), which the rule accepts.
    is_typeless: bool,
    cases: usize,
}

impl<'j> Importer<'j> {
    /// Adds the `unevaluated*` rules of `keywords` to `shape`, which holds their other rules.
    pub(super) fn without_unevaluated(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        mut shape: Shape,
    ) -> Imported {
        for (children, types) in [
            (Children::Keys, JsonTypes::OBJECT),
            (Children::Items, JsonTypes::ARRAY),
        ] {
            if keywords.get(children.keyword()).is_none() || !shape.possible_types().has(types) {
                continue;
            }
            let mut rule = UnevaluatedRule {
                keywords,
                children,
                rest: self.referenced(&format!("{}/{}", keywords.place, children.keyword()))?,
                is_typeless: shape.possible_types() != types,
                cases: 0,
            };
            if !rule.rest.is_any() {
                shape = self.apply(&mut rule, shape)?;
            }
        }
        Ok(shape)
    }

    fn apply(&mut self, rule: &mut UnevaluatedRule<'j, '_>, shape: Shape) -> Imported {
        let mut conditional = self.evaluators(rule.keywords, rule.children)?;
        let mut unconditional = Coverage::default();
        for evaluator in conditional.extract_if(.., |it| it.conditions.is_empty()) {
            unconditional.add(&evaluator.coverage);
        }
        if unconditional.is_all {
            return Ok(shape);
        }
        if let Some(union) = rule.by_branch(&shape, &unconditional, &conditional) {
            return Ok(union);
        }
        let mut named = unconditional.clone();
        named
            .names
            .extend(conditional.iter().flat_map(|it| &it.coverage.names));
        // Widest coverage first: where it applies, most of the others add nothing and need no case.
        let mut wider = conditional
            .iter()
            .filter(|it| it.coverage.widens(&unconditional))
            .collect::<Vec<_>>();
        wider.sort_by_key(|it| Reverse((it.coverage.is_all, it.coverage.prefix)));
        let mut shape = with_rest_rule(shape, self.cases(rule, &wider, &named)?);
        let groups = groups_of_names(&unconditional, &conditional);
        for (evaluators, names) in &groups {
            let (mut options, mut cost) = (Vec::new(), 0);
            for index in evaluators {
                options.push(self.shape_of_conditions(&conditional[*index].conditions)?);
                cost += conditional[*index].conditions.len();
            }
            self.spend(rule.keywords, rule.children, cost)?;
            // Prefer a closed object where it is equivalent, since its error message is clearer.
            let otherwise =
                if rule.is_closing() && wider.is_empty() && groups.len() <= MAX_CLOSED_OBJECTS {
                    let (mut others, names) = (named.clone(), HashSet::<_>::from_iter(names));
                    others.names.retain(|name| !names.contains(name));
                    self.spend(rule.keywords, rule.children, others.names.len())?;
                    rule.object(&others)
                } else {
                    let mut properties = Vec::new();
                    for name in names {
                        properties.push(Property::optional(name, self.rest(rule)?));
                    }
                    NodeKind::Object(Object::new(properties, Extra::Unstated)).into()
                };
            shape = shape.asserting(Assertion::If {
                when: Shape::simplest_any_of(options),
                then: Shape::unknown(),
                otherwise: rule.for_its_type(otherwise),
            });
        }
        Ok(shape)
    }

    /// Another copy of the schema for unevaluated children, charged to the limit on inlined nodes.
    fn rest(&mut self, rule: &UnevaluatedRule<'j, '_>) -> Imported {
        if rule.is_closing() {
            return Ok(rule.rest.clone());
        }
        self.referenced(&format!(
            "{}/{}",
            rule.keywords.place,
            rule.children.keyword()
        ))
    }

    /// Nested `if`s over the undecided evaluators in `open`. Each leaf restricts the children that
    /// neither `known` nor a matching evaluator covers.
    fn cases(
        &mut self,
        rule: &mut UnevaluatedRule<'j, '_>,
        open: &[&Evaluator<'j>],
        known: &Coverage<'j>,
    ) -> Imported {
        let Some(next) = open.iter().position(|it| it.coverage.widens(known)) else {
            self.spend(
                rule.keywords,
                rule.children,
                known.names.len() + known.prefix,
            )?;
            return self.rest_rule(rule, known);
        };
        rule.cases += 1;
        if rule.cases >= MAX_CASES {
            let cause =
                format!("depends on conditions with more than the limit of {MAX_CASES} outcomes");
            return Err(rule.keywords.error(rule.children.keyword(), cause));
        }
        let mut wider = known.clone();
        wider.add(&open[next].coverage);
        Ok(Shape::unknown().asserting(Assertion::If {
            when: self.shape_of_conditions(&open[next].conditions)?,
            then: self.cases(rule, &open[next + 1..], &wider)?,
            otherwise: self.cases(rule, &open[next + 1..], known)?,
        }))
    }

    /// A shape that applies `rule.rest` to the keys or items that `coverage` does not include.
    fn rest_rule(
        &mut self,
        rule: &mut UnevaluatedRule<'j, '_>,
        coverage: &Coverage<'j>,
    ) -> Imported {
        if coverage.is_all {
            return Ok(Shape::unknown());
        }
        if rule.cases > 0 {
            rule.rest = self.rest(rule)?;
        }
        if rule.children == Children::Keys {
            return Ok(rule.for_its_type(rule.object(coverage)));
        }
        let mut options = vec![rule.rest.clone()];
        for place in &coverage.contained {
            options.push(self.referenced(place)?);
        }
        let (mut items, mut length) = (Shape::simplest_any_of(options), Length::ANY);
        if is_never(&items) {
            (length.max, items) = (coverage.prefix, ANY.clone());
        }
        let prefix = vec![ANY.clone(); coverage.prefix];
        let array = ArrayRules {
            prefix,
            items,
            length,
            unique: false,
        };
        Ok(rule.for_its_type(NodeKind::Array(array).into()))
    }
}

fn is_never(shape: &Shape) -> bool {
    matches!(shape.kind(), NodeKind::Never) && !shape.node.nullable
}

impl<'j> UnevaluatedRule<'j, '_> {
    /// Whether unevaluated children are forbidden, as by `unevaluatedProperties: false`.
    fn is_closing(&self) -> bool {
        is_never(&self.rest)
    }

    /// An object that accepts any value for the keys in `coverage`, and applies `rest` to others.
    fn object(&self, coverage: &Coverage<'j>) -> Shape {
        let mut seen = HashSet::new();
        let names = coverage.names.iter().filter(|name| seen.insert(**name));
        let properties = names.map(|name| Property::optional(name, ANY.clone()));
        let extra = if self.is_closing() {
            Extra::Refused
        } else {
            Extra::Entry(self.rest.clone())
        };
        let mut object = Object::new(properties.collect(), extra);
        object.patterns = coverage
            .patterns
            .iter()
            .map(|it| (it.clone(), ANY.clone()))
            .collect::<Vec<_>>();
        NodeKind::Object(object).into()
    }

    /// If `is_typeless`, widens `shape` so that values of every other JSON type pass.
    fn for_its_type(&self, shape: Shape) -> Shape {
        if !self.is_typeless {
            return shape;
        }
        Shape::from(Shape::typeless_kind()).edit(|node| {
            if let NodeKind::Union(union) = &mut node.kind {
                let has_same_type =
                    |branch: &&mut Shape| branch.kind().own_types() == shape.kind().own_types();
                union
                    .branches
                    .iter_mut()
                    .filter(has_same_type)
                    .for_each(|branch| *branch = shape.clone());
            }
        })
    }

    /// One closed object for each branch, if `shape` is an object with one choice, whose branches
    /// exclude each other.
    fn by_branch(
        &self,
        shape: &Shape,
        unconditional: &Coverage<'j>,
        conditional: &[Evaluator<'j>],
    ) -> Option<Shape> {
        let (base, choice) = match (shape.kind(), &shape.node.also[..]) {
            _ if self.is_typeless || !self.is_closing() => return None,
            (NodeKind::Object(_), [Assertion::All(choice)]) => {
                (shape.kind().clone().into(), choice)
            }
            (NodeKind::Union(_), []) => (Shape::unknown(), shape),
            _ => return None,
        };
        let (NodeKind::Union(union), [Condition::Branch(list, _)]) =
            (choice.kind(), &conditional.first()?.conditions[..])
        else {
            return None;
        };
        let count = union.branches.len();
        if count > MAX_CLOSED_OBJECTS
            || !choice.node.also.is_empty()
            || count * extent(&base).0 > COPIED_NODES
        {
            return None;
        }
        let mut coverages = vec![None; count];
        for Evaluator {
            conditions,
            coverage,
        } in conditional
        {
            match &conditions[..] {
                [Condition::Branch(own, index)]
                    if own == list && !coverage.widens(&Coverage::default()) =>
                {
                    coverages
                        .get_mut(*index)?
                        .get_or_insert_with(|| unconditional.clone())
                        .add(coverage);
                }
                _ => return None,
            }
        }
        let mut closed = Vec::new();
        for (index, (branch, coverage)) in union.branches.iter().zip(coverages).enumerate() {
            let coverage = coverage.filter(|it| it.patterns.is_empty())?;
            // Branches must exclude each other: if two `anyOf` branches both fit, the keys of both
            // count as evaluated, and neither closed object would accept them all.
            let excludes = |other: &Shape| {
                have_disjoint_tags(branch, other)
                    || (union.exclusive
                        && required(other).any(|it| !coverage.names.contains(&&*it.name)))
            };
            let mut others = union
                .branches
                .iter()
                .enumerate()
                .filter(|(at, _)| *at != index);
            if !others.all(|(_, other)| excludes(other)) {
                return None;
            }
            closed.push(intersect(
                intersect(base.clone(), branch.clone()),
                self.object(&coverage),
            ));
        }
        Some(Shape::any_of(closed))
    }
}

fn required(shape: &Shape) -> impl Iterator<Item = &Property> {
    let properties = match shape.kind() {
        NodeKind::Object(object) => &object.properties[..],
        _ => &[],
    };
    properties.iter().filter(|property| property.required)
}

/// Whether `a` requires a property whose enum values are disjoint from that property's in `b`.
fn have_disjoint_tags(a: &Shape, b: &Shape) -> bool {
    let NodeKind::Object(b) = b.kind() else {
        return false;
    };
    required(a)
        .filter(|own| !own.shape.node.nullable)
        .any(|own| {
            let other = b.property(&own.name).map(|other| &other.shape);
            match (
                own.shape.kind(),
                other.filter(|it| !it.node.nullable).map(Shape::kind),
            ) {
                (NodeKind::Enum(own), Some(NodeKind::Enum(other))) => {
                    own.values.iter().all(|tag| other.find(tag).is_none())
                }
                _ => false,
            }
        })
}

/// Intersects the two shapes. A tuple with unrestricted extra items gets the `items` and length
/// of `rest_rule` directly.
fn with_rest_rule(shape: Shape, rest_rule: Shape) -> Shape {
    match (shape.kind(), rest_rule.kind()) {
        (NodeKind::Array(own), NodeKind::Array(rule))
            if own.items.is_any() && own.prefix.len() == rule.prefix.len() =>
        {
            let (items, length) = (rule.items.clone(), own.length.within(rule.length));
            let array = ArrayRules {
                items,
                length,
                ..own.clone()
            };
            shape.edit(|node| node.kind = NodeKind::Array(array))
        }
        _ => intersect(shape, rest_rule),
    }
}

/// Groups the names that are evaluated only conditionally. A group's key lists the indices in
/// `conditional` of the evaluators that cover its names.
fn groups_of_names<'j>(
    unconditional: &Coverage<'j>,
    conditional: &[Evaluator<'j>],
) -> BTreeMap<Vec<usize>, Vec<&'j str>> {
    let matches = |coverage: &Coverage<'_>, name| {
        coverage.is_all
            || coverage
                .patterns
                .iter()
                .any(|pattern| pattern.is_match(name))
    };
    let mut evaluators = BTreeMap::<_, Vec<_>>::new();
    for (index, evaluator) in conditional.iter().enumerate() {
        for name in &evaluator.coverage.names {
            evaluators.entry(*name).or_default().push(index);
        }
    }
    for name in &unconditional.names {
        evaluators.remove(name);
    }
    let wider = (0..conditional.len())
        .filter(|at| conditional[*at].coverage.widens(unconditional))
        .collect::<Vec<_>>();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (name, mut own) in evaluators
        .into_iter()
        .filter(|(name, _)| !matches(unconditional, name))
    {
        own.extend(
            wider
                .iter()
                .filter(|at| matches(&conditional[**at].coverage, name)),
        );
        groups.entry(own).or_default().push(name);
    }
    groups
}
