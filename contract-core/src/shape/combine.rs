//! "And" and "or" of shapes, made into one plain shape wherever that means the same, since
//! messages, repairs and providers all do better with one.
//!
//! Links may be unfinished here, so nothing is asked that would be cached.

use crate::shape::{
    Assertion, Extra, JsonTypes, Members, NodeKind, Object, Property, Shape, Union,
};

impl Shape {
    pub(crate) fn null() -> Self {
        NodeKind::Null.into()
    }

    /// Adds an assertion that also applies to null. The `nullable` flag would bypass it, so a
    /// nullable shape first becomes a union with null.
    pub(crate) fn asserting(mut self, assertion: Assertion) -> Self {
        if self.node.nullable {
            let notes = self.notes().clone();
            let bare = self.edit(|node| (node.nullable, node.notes) = Default::default());
            self = Self::any_of(vec![bare, Self::null()]).edit(|node| node.notes = notes);
        }
        self.edit(|node| node.also.push(assertion))
    }

    pub(crate) fn simplest_any_of(branches: Vec<Self>) -> Self {
        Self::simplest(Union {
            branches,
            ..Union::default()
        })
    }

    /// A union, with its null branch as a flag and its constants as one enum.
    pub(crate) fn simplest(union: Union) -> Self {
        let Union {
            mut branches,
            exclusive,
            typeless: _,
            routes: _,
            pinned: _,
        } = union;
        branches.retain(|branch| !matches!(branch.kind(), NodeKind::Never) || branch.node.nullable);
        let is_null =
            |branch: &Self| matches!(branch.kind(), NodeKind::Null) && branch.node.also.is_empty();
        let null_takers = || {
            branches
                .iter()
                .filter(|branch| branch.possible_types().has(JsonTypes::NULL))
                .count()
        };
        let nullable = branches.len() > 1
            && branches.iter().any(is_null)
            && (!exclusive || null_takers() == 1);
        branches.retain(|branch| !(nullable && is_null(branch)));
        let shape = match &branches[..] {
            [] => NodeKind::Never.into(),
            [only] => only.clone(),
            _ => one_enum(&branches)
                .filter(|(members, count)| !exclusive || members.values.len() == *count)
                .map(|(members, _)| NodeKind::Enum(members))
                .unwrap_or(NodeKind::Union(Union {
                    branches,
                    exclusive,
                    ..Union::default()
                }))
                .into(),
        };
        if nullable { shape.nullable() } else { shape }
    }
}

/// All constants as one enum, and how many there were with their repeats.
fn one_enum(branches: &[Shape]) -> Option<(Members, usize)> {
    let mut entries = Vec::new();
    for branch in branches {
        let NodeKind::Enum(members) = branch.kind() else {
            return None;
        };
        if branch.node.nullable || !branch.node.also.is_empty() {
            return None;
        }
        let description = &branch.notes().description;
        entries.extend(
            members
                .entries()
                .map(|(value, own)| (value, own.or(description.clone()))),
        );
    }
    let count = entries.len();
    Some((Members::described(entries), count))
}

/// The values that fit all. By halves, as merging one by one would copy the result each time.
pub(crate) fn intersect_all(shapes: &[Shape]) -> Shape {
    match shapes {
        [] => Shape::unknown(),
        [only] => only.clone(),
        _ => {
            let (first, second) = shapes.split_at(shapes.len().div_ceil(2));
            intersect(intersect_all(first), intersect_all(second))
        }
    }
}

/// The values that fit both.
pub(crate) fn intersect(a: Shape, b: Shape) -> Shape {
    let mut notes = b.notes().clone();
    notes.overlay(a.notes());
    let is_secret = a.node.secret || b.node.secret;
    let simple = without_redundant(&a, &b).or_else(|| without_redundant(&b, &a));
    // A name stays only with the very shape that had it: what extends `Pet` is not `Pet`.
    notes.name = simple.as_ref().and_then(|it| it.notes().name.clone());
    let both = simple.or_else(|| merge_objects(&a, &b)).unwrap_or_else(|| {
        // The first is the one that messages and providers go by.
        let (first, second) = if a.is_bare() { (b, a) } else { (a, b) };
        first.asserting(Assertion::All(second))
    });
    both.edit(|node| (node.notes, node.secret) = (notes, is_secret))
}

/// `narrow` alone, or what is left of its members, if `wide` adds nothing more.
fn without_redundant(wide: &Shape, narrow: &Shape) -> Option<Shape> {
    let is_implied = || narrow.possible_types().without(wide.possible_types()) == JsonTypes::NONE;
    if wide.is_any() || (wide.is_bare() && is_implied()) {
        return Some(narrow.clone());
    }
    let NodeKind::Enum(members) = narrow.kind() else {
        return None;
    };
    if wide.has_links() {
        return None;
    }
    let count = members.values.len();
    let members = Members::described(members.entries().filter(|(value, _)| wide.accepts(value)));
    let nullable = narrow.node.nullable && wide.accepts(&serde_json::Value::Null);
    Some(narrow.clone().edit(|node| {
        node.notes.name.take_if(|_| members.values.len() < count);
        (node.kind, node.nullable) = (NodeKind::Enum(members), nullable);
    }))
}

fn merge_objects(a: &Shape, b: &Shape) -> Option<Shape> {
    let (NodeKind::Object(first), NodeKind::Object(second)) = (a.kind(), b.kind()) else {
        return None;
    };
    let allows_keys_of = |object: &Object, other: &Object| {
        let is_open = matches!(object.extra, Extra::Unstated)
            || object.extra.shape().is_some_and(Shape::is_any);
        let knows_all = || {
            other
                .properties
                .iter()
                .all(|property| object.find(&property.name).is_some())
        };
        let Object {
            patterns,
            names,
            secret_keys,
            ..
        } = object;
        patterns.is_empty()
            && names.is_none()
            && !secret_keys
            && (is_open || (object.is_closed() && knows_all()))
    };
    if !allows_keys_of(first, second) || !allows_keys_of(second, first) {
        return None;
    }
    let mut properties = first.properties.clone();
    for property in &second.properties {
        match first
            .find(&property.name)
            .map(|index| &mut properties[index])
        {
            Some(known) => {
                let shape = intersect(known.shape.clone(), property.shape.clone());
                *known = Property::new(&property.name, shape, known.required || property.required);
            }
            None => properties.push(property.clone()),
        }
    }
    let mut object = Object::new(
        properties,
        if second.is_closed() {
            Extra::Refused
        } else {
            first.extra.clone()
        },
    );
    object.count = first.count.within(second.count);
    object.dependencies = [&first.dependencies[..], &second.dependencies].concat();
    Some(Shape::from(NodeKind::Object(object)).edit(|node| {
        node.nullable = a.node.nullable && b.node.nullable;
        node.also = [&a.node.also[..], &b.node.also].concat();
    }))
}
