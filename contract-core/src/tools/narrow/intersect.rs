//! Intersects the type's rules with the added rules at the location that the pointer names. The
//! result is one plain shape where possible, and otherwise has an `allOf`.

use std::cmp::Ordering;

use super::{NarrowError, Narrowed, Narrowing, Presence};
use crate::shape::combine::intersect;
use crate::shape::{
    ArrayRules, Constraint, Extra, JsonTypes, Length, Members, NodeKind, Num, NumberRules, Object,
    Shape, StringRules,
};

impl Narrowing<'_> {
    pub(super) fn intersect_here(mut self, original: &Shape) -> Narrowed {
        self.links += usize::from(self.added.linked().is_some());
        let added = simplified(self.added, original.types());
        let both = match (original.kind(), added.kind()) {
            _ if !original.types().has(added.types()) => {
                return Err(NarrowError::Empty(original.clone()));
            }
            _ if added.is_any() => original.clone(),
            (NodeKind::Enum(members), _) | (_, NodeKind::Enum(members)) => {
                common_members(original, members, &added)
            }
            _ => self.merge(original, &added)?,
        };
        if !both.types().without(JsonTypes::NULL).has(added.types()) || has_empty_range(&both) {
            return Err(NarrowError::Empty(original.clone()));
        }
        // A derived enum finds its variant by the member's position, which may have changed.
        let has_members = matches!(both.kind(), NodeKind::Enum(_) | NodeKind::Union(_));
        let is_asserted = both.node.also.len() > original.node.also.len();
        let both = if has_members || is_asserted {
            read_as(original, both)
        } else {
            both
        };
        let both = both.edit(|node| {
            node.nullable = original.node.nullable;
            node.repairs = original.node.repairs.with(added.node.repairs);
            node.targets.extend(added.node.targets.iter().cloned());
        });
        let both = self.with_notes(both, original, &added);
        Ok(if added.node.secret {
            both.secret()
        } else {
            both
        })
    }

    fn with_notes(self, both: Shape, original: &Shape, added: &Shape) -> Shape {
        let descriptions = [original, added].map(|shape| shape.notes().description.as_deref());
        let description = descriptions
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("\n\n");
        let is_list = matches!(both.kind(), NodeKind::Enum(_));
        let both = both.edit(|node| {
            node.notes = original.notes().clone();
            node.notes.overlay(added.notes());
            // With a name, a list of live values is an `enum` even while it has only one.
            if is_list && node.notes.name.is_none() {
                let (first, rest) = self.name.split_at_checked(1).unwrap_or(("", "Choice"));
                node.notes.name = Some((first.to_uppercase() + rest).into());
            }
        });
        both.describe(&description)
    }

    /// Moves each rule of `added` into the matching field of `original`. A rule with no such field
    /// becomes an `allOf`.
    fn merge(self, original: &Shape, added: &Shape) -> Narrowed {
        let is_any = matches!(original.kind(), NodeKind::Any);
        // Two recursive shapes could be followed for ever.
        let goes_down = !is_any && self.links < 2;
        let (merged, has_all_rules) = match added.kind() {
            NodeKind::String(rules) => (with_string_rules(original, rules), true),
            NodeKind::Number(rules) => with_number_rules(original, rules),
            NodeKind::Array(array) if goes_down => self.with_array_rules(original, array)?,
            NodeKind::Object(object) if goes_down => self.with_object_rules(original, object)?,
            _ => (original.clone(), added.is_bare()),
        };
        let other_types = original.types().without(added.types() | JsonTypes::NULL);
        if has_all_rules && other_types == JsonTypes::NONE && added.node.also.is_empty() {
            return Ok(merged);
        }
        if !is_any && original.children().into_iter().any(Shape::holds_default) {
            return Err(NarrowError::Defaults);
        }
        let rules = |shape: &Shape| {
            shape.clone().edit(|node| {
                (node.nullable, node.notes) = Default::default();
            })
        };
        let both =
            intersect(rules(if is_any { original } else { &merged }), rules(added)).resolved();
        Ok(read_as(original, original.clone()).edit(|node| {
            (node.kind, node.also) = (both.kind().clone(), both.node.also.clone());
        }))
    }

    fn below(self, original: Shape, step: &str, added: &Shape, presence: Presence) -> Narrowed {
        let name = if step == "*" { self.name } else { step };
        Narrowing {
            added,
            presence,
            name,
            links: self.links,
        }
        .at(&original, &[step.to_owned()])
    }

    /// The merged shape, and whether every added rule could be merged into it.
    fn with_array_rules(self, original: &Shape, array: &ArrayRules) -> Narrowed<(Shape, bool)> {
        let ArrayRules {
            prefix,
            items,
            length,
            unique,
        } = array;
        let mut merged = original
            .clone()
            .constrain(&Constraint::Length(*length, JsonTypes::ARRAY));
        if *unique {
            merged = merged.unique();
        }
        if prefix.is_empty() && !items.is_any() {
            merged = self.below(merged, "*", items, Presence::Unchanged)?;
        }
        Ok((merged, prefix.is_empty()))
    }

    fn with_object_rules(self, original: &Shape, object: &Object) -> Narrowed<(Shape, bool)> {
        let mut merged = original
            .clone()
            .constrain(&Constraint::Length(object.count, JsonTypes::OBJECT));
        let is_map = matches!(original.kind(), NodeKind::Object(original) if original.properties.is_empty() && original.extra.shape().is_some());
        let mut has_all_rules = object.patterns.is_empty() && object.names.is_none();
        if is_map && !object.properties.is_empty() {
            return Ok((merged, false));
        }
        for property in &object.properties {
            let presence = if property.required {
                Presence::Required
            } else {
                Presence::Unchanged
            };
            merged = self.below(merged, &property.name, &property.shape, presence)?;
        }
        match &object.extra {
            Extra::Unstated => {}
            Extra::Entry(entry) if is_map && has_all_rules => {
                merged = self.below(merged, "*", entry, Presence::Unchanged)?;
            }
            Extra::Entry(_) | Extra::Refused => has_all_rules = false,
        }
        Ok((merged, has_all_rules))
    }
}

/// `shape`, set so that it validates a value which the Rust type then reads by `original`.
fn read_as(original: &Shape, shape: Shape) -> Shape {
    let layout = original.node.layout.as_ref().unwrap_or(original);
    shape.edit(|node| node.layout = Some(layout.clone()))
}

/// `added` without null and the branches of other types, and with its constants as one enum.
fn simplified(added: &Shape, types: JsonTypes) -> Shape {
    let added = added.resolved().edit(|node| node.nullable = false);
    let NodeKind::Union(union) = added.kind() else {
        return added;
    };
    let mut union = union.clone();
    union
        .branches
        .retain(|branch| branch.types().has(types.without(JsonTypes::NULL)));
    let simplest = Shape::simplest(union).resolved();
    added.edit(|node| {
        node.kind = simplest.kind().clone();
        node.also.extend(simplest.node.also.iter().cloned());
        node.secret |= simplest.node.secret;
    })
}

/// `original` as an enum of those members that both shapes take.
fn common_members(original: &Shape, members: &Members, added: &Shape) -> Shape {
    let entries = members.entries();
    let mut kept =
        Members::described(entries.filter(|(it, _)| original.accepts(it) && added.accepts(it)));
    for (alias, index) in &members.aliases {
        let index = kept.find(&members.values[*index]);
        kept.aliases
            .extend(index.map(|index| (alias.clone(), index)));
    }
    original
        .clone()
        .edit(|node| (node.kind, node.also) = (NodeKind::Enum(kept), Vec::new()))
}

fn constrained(original: &Shape, all: impl IntoIterator<Item = Option<Constraint>>) -> Shape {
    let all = all.into_iter().flatten();
    all.fold(original.clone(), |shape, constraint| {
        shape.constrain(&constraint)
    })
}

fn with_string_rules(original: &Shape, rules: &StringRules) -> Shape {
    let StringRules {
        length,
        pattern,
        format,
        known_format: _,
        in_code,
    } = rules;
    let checked = in_code.iter().fold(original.clone(), |shape, rule| {
        shape.constrain(&Constraint::InCode(rule.clone()))
    });
    constrained(
        &checked,
        [
            (*length != Length::ANY).then_some(Constraint::Length(*length, JsonTypes::STRING)),
            pattern.clone().map(Constraint::Pattern),
            format.clone().map(Constraint::Format),
        ],
    )
}

/// The merged shape, and whether every added rule could be merged into it.
fn with_number_rules(original: &Shape, rules: &NumberRules) -> (Shape, bool) {
    let NumberRules {
        integer,
        min,
        max,
        step,
        sure_integers: _,
        sure_floats: _,
    } = *rules;
    let merged = constrained(
        original,
        [
            min.map(|limit| Constraint::Limit(limit, Ordering::Greater)),
            max.map(|limit| Constraint::Limit(limit, Ordering::Less)),
            step.map(Constraint::Step),
        ],
    );
    let is_whole = matches!(original.kind(), NodeKind::Number(original) if original.integer);
    (merged, is_whole || !integer)
}

fn has_empty_range(shape: &Shape) -> bool {
    match shape.kind() {
        NodeKind::String(StringRules { length, .. })
        | NodeKind::Array(ArrayRules { length, .. })
        | NodeKind::Object(Object { count: length, .. }) => length.min > length.max,
        NodeKind::Number(NumberRules {
            integer,
            min: Some(min),
            max: Some(max),
            ..
        }) => {
            let least = match integer {
                true => Num::Int(min.nearest_integer(Ordering::Greater)),
                false => min.value,
            };
            !max.allows(least, Ordering::Less) || !min.allows(max.value, Ordering::Greater)
        }
        _ => false,
    }
}
