//! The place itself: the type's rules and the new ones as one plain shape, wherever that can be.

use std::cmp::Ordering;

use super::{Miss, Narrowed, Presence, Rules};
use crate::schema::import::intersect;
use crate::shape::{
    ArrayRules, Constraint, Extra, JsonTypes, Length, Members, NodeKind, Num, NumberRules, Object,
    Shape, StringRules,
};

impl Rules<'_> {
    pub(super) fn meet(mut self, own: &Shape) -> Narrowed {
        self.links += usize::from(self.with.linked().is_some());
        let with = plainest(self.with, own.types());
        let both = match (own.kind(), with.kind()) {
            _ if !own.types().has(with.types()) => return Err(Miss::Empty(own.clone())),
            _ if with.is_any() => own.clone(),
            (NodeKind::Enum(members), _) | (_, NodeKind::Enum(members)) => {
                listing(own, members, &with)
            }
            _ => self.merge(own, &with)?,
        };
        if !both.types().without(JsonTypes::NULL).has(with.types()) || has_empty_range(&both) {
            return Err(Miss::Empty(own.clone()));
        }
        // A derived enum finds its variant by the member's position, which may have changed.
        let has_members = matches!(both.kind(), NodeKind::Enum(_) | NodeKind::Union(_));
        let is_asserted = both.node.also.len() > own.node.also.len();
        let both = if has_members || is_asserted {
            read_as(own, both)
        } else {
            both
        };
        let both = both.edit(|node| {
            node.nullable = own.node.nullable;
            node.repairs = own.node.repairs.with(with.node.repairs);
            node.targets.extend(with.node.targets.iter().cloned());
        });
        let both = self.with_notes(both, own, &with);
        Ok(if with.node.secret {
            both.secret()
        } else {
            both
        })
    }

    fn with_notes(self, both: Shape, own: &Shape, with: &Shape) -> Shape {
        let descriptions = [own, with].map(|shape| shape.notes().description.as_deref());
        let description = Vec::from_iter(descriptions.into_iter().flatten()).join("\n\n");
        let is_list = matches!(both.kind(), NodeKind::Enum(_));
        let both = both.edit(|node| {
            node.notes = own.notes().clone();
            node.notes.overlay(with.notes());
            // With a name, a list of live values is an `enum` even while it has only one.
            if is_list && node.notes.name.is_none() {
                let (first, rest) = self.name.split_at_checked(1).unwrap_or(("", "Choice"));
                node.notes.name = Some((first.to_uppercase() + rest).into());
            }
        });
        both.describe(&description)
    }

    /// Moves each rule of `with` to where `own` keeps its like; what has no such place stands beside.
    fn merge(self, own: &Shape, with: &Shape) -> Narrowed {
        let is_open = matches!(own.kind(), NodeKind::Any);
        // Two recursive shapes could be followed for ever.
        let goes_down = !is_open && self.links < 2;
        let (merged, is_all) = match with.kind() {
            NodeKind::String(rules) => (with_string_rules(own, rules), true),
            NodeKind::Number(rules) => with_number_rules(own, rules),
            NodeKind::Array(array) if goes_down => self.with_array_rules(own, array)?,
            NodeKind::Object(object) if goes_down => self.with_object_rules(own, object)?,
            _ => (own.clone(), with.is_bare()),
        };
        let other_types = own.types().without(with.types() | JsonTypes::NULL);
        if is_all && other_types == JsonTypes::NONE && with.node.also.is_empty() {
            return Ok(merged);
        }
        if !is_open && own.children().into_iter().any(Shape::holds_default) {
            return Err(Miss::Defaults);
        }
        let rules = |shape: &Shape| {
            shape.clone().edit(|node| {
                (node.nullable, node.notes) = Default::default();
            })
        };
        let both = intersect(rules(if is_open { own } else { &merged }), rules(with)).resolved();
        Ok(read_as(own, own.clone()).edit(|node| {
            (node.kind, node.also) = (both.kind().clone(), both.node.also.clone());
        }))
    }

    fn below(self, own: Shape, step: &str, with: &Shape, presence: Presence) -> Narrowed {
        let name = if step == "*" { self.name } else { step };
        Rules {
            with,
            presence,
            name,
            links: self.links,
        }
        .at(&own, &[step.to_owned()])
    }

    /// The result, and whether it has all the rules.
    fn with_array_rules(self, own: &Shape, array: &ArrayRules) -> Narrowed<(Shape, bool)> {
        let ArrayRules {
            prefix,
            items,
            length,
            unique,
        } = array;
        let mut merged = own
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

    fn with_object_rules(self, own: &Shape, object: &Object) -> Narrowed<(Shape, bool)> {
        let mut merged = own
            .clone()
            .constrain(&Constraint::Length(object.count, JsonTypes::OBJECT));
        let is_map = matches!(own.kind(), NodeKind::Object(own) if own.properties.is_empty() && own.extra.shape().is_some());
        let mut is_all = object.patterns.is_empty() && object.names.is_none();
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
            Extra::Entry(entry) if is_map && is_all => {
                merged = self.below(merged, "*", entry, Presence::Unchanged)?;
            }
            Extra::Entry(_) | Extra::Refused => is_all = false,
        }
        Ok((merged, is_all))
    }
}

/// `shape` judges the value, and then the type reads it by `own`.
fn read_as(own: &Shape, shape: Shape) -> Shape {
    let layout = own.node.layout.as_ref().unwrap_or(own);
    shape.edit(|node| node.layout = Some(layout.clone()))
}

/// `with` without null and the branches of other types, and with its constants as one enum.
fn plainest(with: &Shape, types: JsonTypes) -> Shape {
    let with = with.resolved().edit(|node| node.nullable = false);
    let NodeKind::Union(union) = with.kind() else {
        return with;
    };
    let mut union = union.clone();
    union
        .branches
        .retain(|branch| branch.types().has(types.without(JsonTypes::NULL)));
    let simplest = Shape::simplest(union).resolved();
    with.edit(|node| {
        node.kind = simplest.kind().clone();
        node.also.extend(simplest.node.also.iter().cloned());
        node.secret |= simplest.node.secret;
    })
}

/// `own` as an enum of those members that both shapes take.
fn listing(own: &Shape, members: &Members, with: &Shape) -> Shape {
    let entries = members.entries();
    let mut kept =
        Members::described(entries.filter(|(it, _)| own.accepts(it) && with.accepts(it)));
    for (alias, index) in &members.aliases {
        let index = kept.find(&members.values[*index]);
        kept.aliases
            .extend(index.map(|index| (alias.clone(), index)));
    }
    own.clone()
        .edit(|node| (node.kind, node.also) = (NodeKind::Enum(kept), Vec::new()))
}

fn constrained(own: &Shape, all: impl IntoIterator<Item = Option<Constraint>>) -> Shape {
    let all = all.into_iter().flatten();
    all.fold(own.clone(), |shape, constraint| {
        shape.constrain(&constraint)
    })
}

fn with_string_rules(own: &Shape, rules: &StringRules) -> Shape {
    let StringRules {
        length,
        pattern,
        format,
        known_format: _,
    } = rules;
    constrained(
        own,
        [
            (*length != Length::ANY).then_some(Constraint::Length(*length, JsonTypes::STRING)),
            pattern.clone().map(Constraint::Pattern),
            format.clone().map(Constraint::Format),
        ],
    )
}

/// The result, and whether it has all the rules.
fn with_number_rules(own: &Shape, rules: &NumberRules) -> (Shape, bool) {
    let NumberRules {
        integer,
        min,
        max,
        step,
        sure_integers: _,
        sure_floats: _,
    } = *rules;
    let merged = constrained(
        own,
        [
            min.map(|limit| Constraint::Limit(limit, Ordering::Greater)),
            max.map(|limit| Constraint::Limit(limit, Ordering::Less)),
            step.map(Constraint::Step),
        ],
    );
    let is_whole = matches!(own.kind(), NodeKind::Number(own) if own.integer);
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
