//! `#[serde(flatten)]`: several Rust types that share one JSON object.
//!
//! The shape is one object with everybody's properties, or a union of such objects when a part
//! is an enum, so that `strict` and every provider can see all keys at once. Each object carries
//! a view of itself for every part, in which the part's own properties come first.
//!
//! ```text
//! struct Search { query: String, #[serde(flatten)] page: Option<Page> }
//! struct Page { offset: u32, limit: u32 }
//! ```
//!
//! The one part has two choices, a `Page` or none, so the shape is a union of two objects:
//!
//! | Object | `Search` reads | The part's view |
//! |---|---|---|
//! | `{query, offset, limit}` | `query` | `{offset, limit, query}`, of which it reads two |
//! | `{query, offset?: never, limit?: never}` | `query` | nothing, so it is `None` |
//!
//! For `{"limit": 5, "query": "tea", "offset": 0}` the decoder picks the first object. `Search`
//! passes over the text, reads `query`, and answers for unknown and repeated keys. Then `Page`
//! passes over the same text with its view. Without `offset` neither object fits, so half a
//! `Page` is an issue, not a `None`.

use serde_json::Value;

use super::{ANY, Extra, NodeKind, Object, Property, Rereading, Role, Shape};

pub(super) struct Part {
    pub shape: Shape,
    pub optional: bool,
}

/// One way for a part to be an object.
#[derive(Clone)]
struct Choice {
    /// The part's shape with every union pinned.
    shape: Shape,
    object: Object,
    /// What the chosen variant says of itself.
    description: Option<std::sync::Arc<str>>,
}

/// Whose `strict` closes the whole object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClosedBy {
    Owner,
    /// As for the content of a tagged variant.
    OwnerOrPart,
}

pub(super) fn flatten(own: &Object, parts: &[Part], closed_by: ClosedBy) -> Shape {
    let mut combinations: Vec<Vec<Choice>> = vec![Vec::new()];
    for part in parts {
        let mut choices = choices(&part.shape.resolved());
        if part.optional {
            choices.push(absent(&choices));
        }
        let extend = |before: &Vec<Choice>| {
            choices
                .iter()
                .map(|choice| [&before[..], std::slice::from_ref(choice)].concat())
                .collect::<Vec<_>>()
        };
        combinations = combinations.iter().flat_map(extend).collect();
    }
    let mut wholes: Vec<_> = combinations
        .iter()
        .map(|c| merge(own, c, closed_by))
        .collect();
    let whole = if wholes.len() == 1 {
        wholes.remove(0)
    } else {
        Shape::any_of(wholes)
    };
    let is_lossy = |part: &Part| matches!(part.shape.node.rereading, Rereading::Lossy);
    if parts.iter().any(is_lossy) {
        whole.reread(Rereading::Lossy)
    } else {
        whole
    }
}

fn choices(shape: &Shape) -> Vec<Choice> {
    let of_object = |object: Object| Choice {
        shape: NodeKind::Object(object.clone()).into(),
        object,
        description: None,
    };
    let mut found = match shape.kind() {
        NodeKind::Object(object) => vec![of_object(object.clone())],
        NodeKind::Any => vec![of_object(Object::new(
            Vec::new(),
            Extra::Entry(ANY.clone()),
        ))],
        NodeKind::Null | NodeKind::Void => vec![of_object(Object::default())],
        // Beside other keys, serde writes a unit variant as `"Name": null`.
        NodeKind::Enum(members) => members
            .names()
            .enumerate()
            .map(|(index, name)| {
                let only = Property::required(name, NodeKind::Null.into());
                let mut object = Object::new(vec![only], Extra::Unstated);
                object.role = Role::Member(index);
                of_object(object)
            })
            .collect::<Vec<_>>(),
        NodeKind::Union(union) => {
            let pin = |(index, branch): (usize, &Shape)| {
                let description = branch.notes().description.clone();
                choices(&branch.resolved()).into_iter().map(move |choice| {
                    let mut pinned = union.clone();
                    (pinned.pinned, pinned.branches[index]) = (Some(index), choice.shape);
                    let description = description.clone().or(choice.description);
                    Choice {
                        shape: NodeKind::Union(pinned).into(),
                        object: choice.object,
                        description,
                    }
                })
            };
            union.branches.iter().enumerate().flat_map(pin).collect()
        }
        _ => Vec::new(),
    };
    for choice in &mut found {
        let inherit = |value: &mut Shape| {
            *value = value.clone().edit(|node| {
                node.secret |= shape.node.secret;
                node.repairs = node.repairs.with(shape.node.repairs);
            });
        };
        choice
            .object
            .properties
            .iter_mut()
            .for_each(|property| inherit(&mut property.shape));
        if let Extra::Entry(value) = &mut choice.object.extra {
            inherit(value);
            choice.object.secret_keys |= shape.node.secret;
        }
    }
    found
}

/// `None`: no key of the part was sent. A part that is half there is an error, not a `None`.
fn absent(choices: &[Choice]) -> Choice {
    let keys = choices.iter().flat_map(|choice| &choice.object.properties);
    let keys = keys.map(|property| Property::optional(&property.name, NodeKind::Never.into()));
    let object = Object::new(keys.collect(), Extra::Unstated);
    Choice {
        shape: Shape::void().optional(),
        object,
        description: None,
    }
}

fn merge(own: &Object, choices: &[Choice], closed_by: ClosedBy) -> Shape {
    let (mut whole, mut properties) = (own.clone(), own.properties.clone());
    for Choice { object, .. } in choices {
        match &object.extra {
            Extra::Entry(_) => {
                (whole.extra, whole.names) = (object.extra.clone(), object.names.clone());
                whole.secret_keys = object.secret_keys;
            }
            Extra::Refused if closed_by == ClosedBy::OwnerOrPart => whole.extra = Extra::Refused,
            _ => {}
        }
        whole.dependencies.extend_from_slice(&object.dependencies);
        for property in &object.properties {
            if properties.iter().all(|known| known.name != property.name) {
                properties.push(property.clone());
            }
        }
    }
    if whole.is_closed() {
        properties.retain(|property| {
            !matches!(property.shape.kind(), NodeKind::Never) || property.required
        });
    }
    if let Some(names) = whole.names.take() {
        let declared = Shape::enumeration(properties.iter().map(|p| Value::from(&*p.name)));
        whole.names = Some(if properties.is_empty() {
            names
        } else {
            Shape::union([names, declared])
        });
    }
    let mut whole = whole.with_properties(properties);
    whole.own = own.own;
    whole.parts = choices
        .iter()
        .map(|choice| view(&choice.shape, &whole))
        .collect();
    let description = choices.iter().find_map(|choice| choice.description.clone());
    Shape::from(NodeKind::Object(whole)).edit(|node| node.notes.description = description)
}

/// `whole` as the part reads it.
fn view(part: &Shape, whole: &Object) -> Shape {
    part.clone().edit(|node| match &mut node.kind {
        NodeKind::Union(union) => {
            if let Some(branch) = union.pinned.and_then(|index| union.branches.get_mut(index)) {
                *branch = view(branch, whole);
            }
        }
        NodeKind::Object(object) => {
            let own = &object.properties[..object.own];
            let first = own
                .iter()
                .map(|property| whole.property(&property.name).unwrap_or(property));
            let others = whole
                .properties
                .iter()
                .filter(|p| own.iter().all(|o| o.name != p.name));
            let mut seen = whole
                .clone()
                .with_properties(first.chain(others).cloned().collect());
            seen.own = object.own;
            seen.parts = object
                .parts
                .iter()
                .map(|inner| view(inner, whole))
                .collect();
            seen.role = if object.role == Role::Whole {
                Role::Part
            } else {
                object.role
            };
            *object = seen;
        }
        _ => {}
    })
}
