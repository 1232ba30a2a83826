//! The root of a tool's input, which every provider wants to be a plain object.

use serde_json::Value;

use super::{Exporter, Schema, SchemaLoss, Subset};
use crate::shape::{Extra, JsonTypes, NodeKind, Object, Property, Shape};

/// Adds to `found` the objects among which `shape` is a choice.
fn alternatives(shape: &Shape, nodes_left: &mut usize, found: &mut Vec<Object>) {
    *nodes_left = nodes_left.saturating_sub(1);
    match shape.resolved().kind() {
        NodeKind::Object(object) => found.push(object.clone()),
        NodeKind::Union(union) if *nodes_left > 0 => union
            .branches
            .iter()
            .for_each(|branch| alternatives(branch, nodes_left, found)),
        other if other.own_types().has(JsonTypes::OBJECT) => found.push(Object::default()),
        _ => {}
    }
}

/// One object with the properties of all; a property is required if all require it.
fn merged(objects: &[Object]) -> Object {
    let mut properties: Vec<Property> = Vec::new();
    for first in objects.iter().flat_map(Object::published) {
        if properties.iter().any(|known| known.name == first.name)
            || matches!(first.shape.kind(), NodeKind::Never)
        {
            continue;
        }
        let all: Vec<_> = objects
            .iter()
            .map(|object| object.property(&first.name))
            .collect();
        let mut shapes: Vec<Shape> = Vec::new();
        for shape in all
            .iter()
            .flatten()
            .map(|property| &property.shape)
            .filter(|s| !matches!(s.kind(), NodeKind::Never))
        {
            if shapes
                .iter()
                .all(|known| known.assertions() != shape.assertions())
            {
                shapes.push(shape.clone());
            }
        }
        let required = all
            .iter()
            .all(|property| property.is_some_and(|property| property.required));
        properties.push(Property::new(
            &first.name,
            Shape::simplest_any_of(shapes),
            required,
        ));
    }
    Object::new(
        properties,
        if objects.iter().all(Object::is_closed) {
            Extra::Refused
        } else {
            Extra::Unstated
        },
    )
}

impl Exporter<'_> {
    /// A whole schema whose root has `"type": "object"`.
    pub fn object_document(&mut self, shape: &Shape) -> Schema {
        let mut root = shape.resolved().edit(|node| node.nullable = false);
        let is_union = matches!(root.kind(), NodeKind::Union(union) if !union.typeless && union.branches.len() > 1);
        let is_kept_as_it_is = matches!(root.kind(), NodeKind::Object(_))
            || (is_union && self.subset.root_combinators);
        if !is_kept_as_it_is {
            let mut objects = Vec::new();
            alternatives(&root, &mut 256, &mut objects);
            if objects.len() > 1 {
                self.rule_out_strict("is a choice of objects");
                self.lose(
                    "anyOf",
                    "the alternatives are merged into one object, and listed in its description",
                );
                let description = root.notes().description.as_deref().unwrap_or_default();
                root = root
                    .clone()
                    .describe(&format!("{description}\n\n{}", choice_text(&root)));
            }
            if let NodeKind::Enum(members) = root.kind() {
                self.rule_out_strict("is a choice of constants");
                self.lose("enum", "moved into the description");
                let description = root.notes().description.as_deref().unwrap_or_default();
                let members = Value::from(members.values.clone());
                root = root
                    .clone()
                    .describe(&format!("{description} (enum: {members})"));
            }
            let object = if objects.len() == 1 {
                objects.remove(0)
            } else {
                merged(&objects)
            };
            root = root.edit(|node| node.kind = NodeKind::Object(object));
        }
        let mut schema = self.document(&root);
        schema.entry("type").or_insert("object".into());
        schema
    }
}

fn choice_text(union: &Shape) -> String {
    let mut text = String::from("Send exactly the keys of one of these:");
    if let NodeKind::Union(union) = union.kind() {
        for branch in &union.branches {
            let description = branch
                .notes()
                .description
                .as_deref()
                .map(|text| format!(": {text}"));
            text += &format!(
                "\n- {}{}",
                branch.expected(),
                description.unwrap_or_default()
            );
            if let NodeKind::Object(object) = branch.kind() {
                text.extend(
                    object
                        .dependencies
                        .iter()
                        .map(|it| format!(" ({})", it.words())),
                );
            }
        }
    }
    text
}

/// A schema whose root is an object, and what it does not say.
pub(crate) struct ExportedSchema {
    pub schema: Value,
    pub is_strict: bool,
    pub losses: Vec<SchemaLoss>,
}

impl ExportedSchema {
    pub fn within(subset: &Subset, shape: &Shape) -> Self {
        let mut exporter = Exporter::new(subset);
        Self {
            schema: exporter.object_document(shape).into(),
            is_strict: false,
            losses: exporter.losses,
        }
    }
}
