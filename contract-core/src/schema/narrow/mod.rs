//! Adds a runtime shape's rules at one place in a derived type's shape.
//!
//! A derived decoder finds fields and variants by their positions, so those stay as they are on
//! the way down. Where the rules change a node's kind, as an enum does to a string, the node keeps
//! the old one as its `layout`: the new shape judges the value, and the type reads it by the old.

mod meet;

use contract_text::spelling::closest;

use crate::shape::{
    ArrayRules, Assertion, Extra, NodeKind, Object, Property, Shape, ShapeError, Union, printable,
    quote,
};

enum Miss {
    /// There is no such step; these are the steps that there are.
    Unknown { step: String, known: Vec<String> },
    /// No value of the shape is left.
    Empty(Shape),
    /// No value is left for a part that may be absent.
    EmptyPart(Shape),
    /// A rule between properties, which the type's defaults could break after it was checked.
    Defaults,
}

type Narrowed<T = Shape> = Result<T, Miss>;

impl Shape {
    /// This shape, with the rules of `with` too at `pointer`, where `*` is any item or entry.
    /// Null stays allowed where it was, and a property whose default is ruled out is required.
    pub(crate) fn narrowed(&self, pointer: &str, with: &Self) -> Result<Self, ShapeError> {
        let refuse = |cause: String| ShapeError::new("", &format!("#{pointer}"), cause);
        if !pointer.is_empty() && !pointer.starts_with('/') {
            let meant = quote(&format!("/{pointer}"));
            return Err(refuse(format!("is no JSON Pointer; did you mean {meant}?")));
        }
        if with.holds_default() {
            return Err(refuse(
                "cannot be given a default: the type has its own".into(),
            ));
        }
        let steps = pointer.split('/').skip(1);
        let steps = Vec::from_iter(steps.map(|step| step.replace("~1", "/").replace("~0", "~")));
        let rules = Rules {
            with,
            presence: Presence::Unchanged,
            name: steps
                .iter()
                .rfind(|step| *step != "*")
                .map_or("", |step| step),
            links: 0,
        };
        rules
            .at(self, &steps)
            .map_err(|miss| refuse(miss.cause(with)))
    }
}

impl Miss {
    fn cause(self, with: &Shape) -> String {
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
            Self::Empty(own) | Self::EmptyPart(own) => format!(
                "would take no value: none is both {} and {}",
                printable(&own.expected(), 300),
                printable(&with.expected(), 300)
            ),
            Self::Defaults => {
                "has defaults that this rule could not judge; narrow each property by itself".into()
            }
        }
    }

    fn in_optional_part(self) -> Self {
        match self {
            Self::Empty(own) => Self::EmptyPart(own),
            other => other,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Presence {
    Unchanged,
    Required,
}

#[derive(Clone, Copy)]
struct Rules<'a> {
    with: &'a Shape,
    presence: Presence,
    /// The property that they are for.
    name: &'a str,
    /// How many links of the runtime shape led to them.
    links: usize,
}

/// The way down.
impl Rules<'_> {
    fn at(self, own: &Shape, steps: &[String]) -> Narrowed {
        let own = own.resolved();
        let Some((step, rest)) = steps.split_first() else {
            return self.meet(&own).map(without_stale_notes);
        };
        let kind = match own.kind() {
            NodeKind::Union(union) => NodeKind::Union(self.in_branches(union, steps)?),
            NodeKind::Object(object) => NodeKind::Object(self.in_object(object, step, rest)?),
            NodeKind::Array(array) => NodeKind::Array(self.in_array(array, step, rest)?),
            _ => return Err(unknown(step, Vec::new())),
        };
        // A value that fitted two branches of a `oneOf` may fit only one of the narrower ones.
        let as_before = own.counts_branches().then(|| own.kind().clone().into());
        Ok(without_stale_notes(own.edit(|node| {
            node.kind = kind;
            node.also.extend(as_before.map(Assertion::All));
        })))
    }

    /// A branch without the place stays as it is, and one that is left with no value goes.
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
                Err(Miss::Unknown { step, known }) => {
                    unknowns.push((step, known));
                    branch.clone()
                }
                Err(miss @ Miss::Empty(_)) => {
                    empty = Some(miss);
                    continue;
                }
                Err(miss) => return Err(miss),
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
                .map_err(Miss::in_optional_part)?;
        }
        Ok(array)
    }

    fn in_object(self, object: &Object, step: &str, rest: &[String]) -> Narrowed<Object> {
        // A flattened `Option` that is absent has its keys, with no value.
        let is_there = |property: &&Property| !matches!(property.shape.kind(), NodeKind::Never);
        if let Some(property) = object.property(step).filter(is_there) {
            let narrowed = self.in_property(property, rest)?;
            return Ok(in_every_view(object, &|view| replace(view, &narrowed)));
        }
        if let Some(entry) = object.extra.shape().filter(|_| step == "*") {
            let entry = self.at(entry, rest).map_err(Miss::in_optional_part)?;
            return Ok(in_every_view(object, &|view| {
                view.extra = Extra::Entry(entry.clone())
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
            Err(miss) if !property.required => return Err(miss.in_optional_part()),
            narrowed => narrowed?,
        };
        // A default that is not known, such as a fresh id, may be ruled out too.
        property.required |= has_default && property.shape.filled_default().is_none();
        property.required |= rest.is_empty() && self.presence == Presence::Required;
        Ok(property)
    }
}

fn unknown(step: &str, mut known: Vec<String>) -> Miss {
    known.sort_unstable();
    known.dedup();
    let step = step.to_owned();
    Miss::Unknown { step, known }
}

fn replace(object: &mut Object, property: &Property) {
    let (mut properties, own) = (object.properties.clone(), object.own);
    if let Some(index) = object.find(&property.name) {
        properties[index] = property.clone();
    }
    *object = std::mem::take(object).with_properties(properties);
    object.own = own;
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
