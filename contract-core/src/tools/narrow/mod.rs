//! Adds a runtime shape's rules at one place in a derived type's shape.
//!
//! A derived decoder finds fields and variants by their positions, so every position is kept on
//! the way down. Where the rules change a node's kind, as an enum does to a string, the node keeps
//! the old one as its `layout`: the new shape judges the value, and the type reads it by the old.

mod intersect;

use contract_text::spelling::closest;

use crate::shape::{
    ArrayRules, Assertion, Extra, NodeKind, Object, Property, Shape, ShapeError, Union,
    pointer_key, printable, quote,
};

/// Why the rules cannot be added.
enum NarrowError {
    /// The pointer has a step that the type lacks. `known` has the steps that are possible there.
    Unknown { step: String, known: Vec<String> },
    /// No value of the shape is left.
    Empty(Shape),
    /// No value is left for a part that may be absent.
    EmptyPart(Shape),
    /// A rule between properties, which the type's defaults could break after it was checked.
    Defaults,
}

type Narrowed<T = Shape> = Result<T, NarrowError>;

impl Shape {
    /// This shape, with the rules of `added` applied at `pointer`, where `*` is any item or entry.
    /// Null stays allowed where it was, and a property whose default is ruled out is required.
    pub(crate) fn narrowed(&self, pointer: &str, added: &Self) -> Result<Self, ShapeError> {
        let refuse = |cause: String| ShapeError::new("", &format!("#{pointer}"), cause);
        if !pointer.is_empty() && !pointer.starts_with('/') {
            let meant = quote(&format!("/{pointer}"));
            return Err(refuse(format!("is no JSON Pointer; did you mean {meant}?")));
        }
        if added.holds_default() {
            return Err(refuse(
                "cannot be given a default: the type has its own".into(),
            ));
        }
        let steps = pointer.split('/').skip(1);
        let steps = steps.map(pointer_key).collect::<Vec<_>>();
        let rules = Narrowing {
            added,
            presence: Presence::Unchanged,
            name: steps
                .iter()
                .rfind(|step| *step != "*")
                .map_or("", |step| step),
            links: 0,
        };
        rules
            .at(self, &steps)
            .map_err(|error| refuse(error.cause(added)))
    }
}

impl NarrowError {
    fn cause(self, added: &Shape) -> String {
        match self {
            Self::Unknown { step, known } => {
                let hint = match closest(&step, known.iter().map(String::as_str)) {
                    Some(meant) => format!("; did you mean {}?", quote(meant)),
                    None if known.is_empty() => String::new(),
                    None => format!("; it has {}", printable(&known.join(", "), 300)),
                };
                format!(
                    "does not exist: the type has no {} there{hint}",
                    quote(&step)
                )
            }
            Self::Empty(original) | Self::EmptyPart(original) => format!(
                "would take no value: none is both {} and {}",
                printable(&original.expected(), 300),
                printable(&added.expected(), 300)
            ),
            Self::Defaults => {
                "has defaults that this rule could not judge; narrow each property by itself".into()
            }
        }
    }

    fn in_optional_part(self) -> Self {
        match self {
            Self::Empty(original) => Self::EmptyPart(original),
            other => other,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Unchanged,
    Required,
}

/// The rules that are being added.
#[derive(Clone, Copy)]
struct Narrowing<'a> {
    added: &'a Shape,
    presence: Presence,
    /// The name of the property that the rules are for.
    name: &'a str,
    /// How many references of the runtime shape were followed to reach `added`.
    links: usize,
}

/// Follows the pointer's steps down the type's shape, and rebuilds each container on the way.
impl Narrowing<'_> {
    fn at(self, original: &Shape, steps: &[String]) -> Narrowed {
        let original = original.resolved();
        let Some((step, rest)) = steps.split_first() else {
            return self.intersect_here(&original).map(without_stale_notes);
        };
        let kind = match original.kind() {
            NodeKind::Union(union) => NodeKind::Union(self.in_branches(union, steps)?),
            NodeKind::Object(object) => NodeKind::Object(self.in_object(object, step, rest)?),
            NodeKind::Array(array) => NodeKind::Array(self.in_array(array, step, rest)?),
            _ => return Err(unknown(step, Vec::new())),
        };
        // A value that fitted two branches of a `oneOf` may fit only one of the narrower ones.
        let as_before = original
            .counts_branches()
            .then(|| original.kind().clone().into());
        Ok(without_stale_notes(original.edit(|node| {
            node.kind = kind;
            node.also.extend(as_before.map(Assertion::All));
        })))
    }

    /// A branch that lacks the location stays as it is. A branch that is left with no value is removed.
    fn in_branches(self, union: &Union, steps: &[String]) -> Narrowed<Union> {
        let mut kept = union.clone();
        (kept.branches, kept.routes) = Default::default();
        let (mut is_found, mut empty, mut unknowns) = (false, None, Vec::new());
        for (index, branch) in union.branches.iter().enumerate() {
            kept.branches.push(match self.at(branch, steps) {
                Ok(narrowed) => {
                    is_found = true;
                    narrowed
                }
                Err(NarrowError::Unknown { step, known }) => {
                    unknowns.push((step, known));
                    branch.clone()
                }
                Err(error @ NarrowError::Empty(_)) => {
                    empty = Some(error);
                    continue;
                }
                Err(error) => return Err(error),
            });
            kept.routes.extend(union.routes.get(index).cloned());
        }
        if is_found {
            return Ok(kept);
        }
        let missed = |step: &&String| unknowns.iter().any(|(missed, _)| missed == *step);
        let step = steps.iter().rfind(missed).unwrap_or(&steps[0]);
        let known = unknowns.into_iter().filter(|(missed, _)| missed == step);
        Err(empty.unwrap_or_else(|| unknown(step, known.flat_map(|(_, known)| known).collect())))
    }

    fn in_array(self, array: &ArrayRules, step: &str, rest: &[String]) -> Narrowed<ArrayRules> {
        let (mut array, listed) = (array.clone(), array.prefix.len());
        let places = match step.parse::<usize>() {
            Ok(index) if index < listed => index..index + 1,
            _ if step == "*" => 0..listed,
            _ => {
                let known = (0..listed).map(|index| index.to_string());
                return Err(unknown(step, known.chain(["*".into()]).collect()));
            }
        };
        // A tuple's last items may have defaults, which its shape does not hold.
        array.length.min = array.length.min.max(places.end);
        for item in &mut array.prefix[places] {
            *item = self.at(item, rest)?;
        }
        if step == "*" && array.length.max > listed {
            array.items = self
                .at(&array.items, rest)
                .map_err(NarrowError::in_optional_part)?;
        }
        Ok(array)
    }

    fn in_object(self, object: &Object, step: &str, rest: &[String]) -> Narrowed<Object> {
        // A flattened `Option` that is absent has its keys, with no value.
        let has_value = |property: &&Property| !matches!(property.shape.kind(), NodeKind::Never);
        if let Some(property) = object.property(step).filter(has_value) {
            let narrowed = self.in_property(property, rest)?;
            return Ok(in_every_view(object, &|view| replace(view, &narrowed)));
        }
        if let Some(entry) = object.extra.shape().filter(|_| step == "*") {
            let entry = self
                .at(entry, rest)
                .map_err(NarrowError::in_optional_part)?;
            return Ok(in_every_view(object, &|view| {
                view.extra = Extra::Entry(entry.clone());
            }));
        }
        let names = object
            .properties
            .iter()
            .map(|property| property.name.to_string());
        let any = object.extra.shape().map(|_| "*".to_owned());
        Err(unknown(step, names.chain(any).collect()))
    }

    fn in_property(self, property: &Property, rest: &[String]) -> Narrowed<Property> {
        let mut property = property.clone();
        let has_default = !property.is_option || property.shape.unpublished_default().is_some();
        property.shape = match self.at(&property.shape, rest) {
            Err(error) if !property.required => return Err(error.in_optional_part()),
            narrowed => narrowed?,
        };
        // A default that is not known, such as a fresh id, may be ruled out too.
        property.required |= has_default && property.shape.filled_default().is_none();
        property.required |= rest.is_empty() && self.presence == Presence::Required;
        Ok(property)
    }
}

fn unknown(step: &str, mut known: Vec<String>) -> NarrowError {
    known.sort_unstable();
    known.dedup();
    let step = step.to_owned();
    NarrowError::Unknown { step, known }
}

fn replace(object: &mut Object, property: &Property) {
    let (mut properties, original) = (object.properties.clone(), object.own);
    if let Some(index) = object.find(&property.name) {
        properties[index] = property.clone();
    }
    *object = std::mem::take(object).with_properties(properties);
    object.own = original;
}

/// Changes an object, and the view of it that each flattened field reads.
fn in_every_view(object: &Object, change: &dyn Fn(&mut Object)) -> Object {
    fn in_part(part: &Shape, change: &dyn Fn(&mut Object)) -> Shape {
        part.clone().edit(|node| match &mut node.kind {
            NodeKind::Object(view) => *view = in_every_view(view, change),
            NodeKind::Union(Union {
                pinned: Some(index),
                branches,
                ..
            }) => {
                branches[*index] = in_part(&branches[*index], change);
            }
            _ => {}
        })
    }
    let mut changed = object.clone();
    change(&mut changed);
    changed.parts = object
        .parts
        .iter()
        .map(|part| in_part(part, change))
        .collect();
    changed
}

fn without_stale_notes(shape: Shape) -> Shape {
    let mut examples = shape.notes().examples.clone();
    examples.retain(|example| shape.decode(example).is_ok());
    let keeps_default = shape.filled_default().is_some();
    shape.edit(|node| {
        node.notes.examples = examples;
        if !keeps_default {
            (node.notes.default, node.secret_default) = (None, None);
        }
    })
}
