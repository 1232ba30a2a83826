//! Shapes as TypeScript declarations, for models that write code against tools.

mod catalog;
mod equality;
mod jsdoc;
mod object;
#[cfg(feature = "scripts")]
pub(crate) mod scripts;
mod syntax;

use std::collections::{HashMap, HashSet, VecDeque};

use self::equality::SchemaEquality;
use self::jsdoc::doc_lines;
use self::object::conditional_properties;
pub(crate) use self::syntax::{claim_name, comment, comment_text, identifier, literal};
use crate::shape::{ArrayRules, Assertion, JsonTypes, NodeKind, Notes, Object, Shape};

impl Shape {
    /// TypeScript that declares this shape as the type `name`, and each named shape in it once.
    ///
    /// ```
    /// use contract_core::Shape;
    ///
    /// let page = Shape::object([("next", Shape::string().nullable()), ("size", Shape::number().optional())]);
    /// assert_eq!(page.to_typescript("Page"), "export type Page = {\n  next: string | null;\n  size?: number;\n};\n");
    /// ```
    pub fn to_typescript(&self, name: &str) -> String {
        let mut writer = TypeWriter::default();
        if is_bare_link(self) && !self.node.nullable {
            writer.declare(name, self);
        } else {
            let name = claim_name(&mut writer.taken, name);
            writer.pending.push_back((name, self.clone()));
        }
        writer.finish().join("\n")
    }
}

/// Whether a shape refers to another, and adds no rule to it.
fn is_bare_link(shape: &Shape) -> bool {
    matches!(shape.kind(), NodeKind::Link(_)) && shape.node.also.is_empty()
}

/// A declared type's name, with the shapes that its references lead to.
type TypeDeclaration = (String, Vec<Shape>);

/// Writes types, and gathers the declarations that they need.
#[derive(Default)]
pub(crate) struct TypeWriter {
    /// The declared name for a link's id.
    by_link: HashMap<usize, String>,
    /// The declarations so far, by the name that was asked for and the [outline](Shape::outline).
    /// Different shapes may ask for one name; equal shapes share a declaration.
    by_outline: HashMap<(String, String), Vec<TypeDeclaration>>,
    equality: SchemaEquality,
    taken: HashSet<String>,
    pending: VecDeque<(String, Shape)>,
}

impl TypeWriter {
    pub fn finish(mut self) -> Vec<String> {
        let mut declarations = Vec::new();
        while let Some((name, shape)) = self.pending.pop_front() {
            let body = self
                .members(&shape.clone().edit(|node| node.notes.name = None), "")
                .join(" | ");
            declarations.push(format!(
                "{}export type {name} = {body};\n",
                comment(&doc_lines(&shape), "")
            ));
        }
        declarations
    }

    fn declare(&mut self, name: &str, shape: &Shape) -> String {
        let link = match shape.kind() {
            NodeKind::Link(link) if is_bare_link(shape) => Some(link.id()),
            _ => None,
        };
        if let Some(known) = link.and_then(|id| self.by_link.get(&id)) {
            return known.clone();
        }
        // A property's own description and default go in the property's comment, not the type's.
        let own = link.and_then(|_| shape.linked()).unwrap_or_else(|| {
            shape.clone().edit(|node| {
                node.nullable = false;
                node.notes = Notes {
                    description: node.notes.type_description.take(),
                    ..Notes::default()
                };
            })
        });
        let (outline, targets) = own.outline();
        let others = self.by_outline.entry((name.to_owned(), outline));
        let others = others.or_default();
        let same = others
            .iter()
            .find(|(_, other)| self.equality.are_equal(other, &targets));
        let declared = if let Some((declared, _)) = same {
            declared.clone()
        } else {
            let declared = claim_name(&mut self.taken, name);
            self.pending.push_back((declared.clone(), own));
            others.push((declared.clone(), targets));
            declared
        };
        self.by_link.extend(link.map(|id| (id, declared.clone())));
        declared
    }

    pub fn type_of(&mut self, shape: &Shape, indent: &str) -> String {
        self.members(shape, indent).join(" | ")
    }

    /// A type with its comment inline, for an item or a branch, which has no line of its own.
    fn annotated(&mut self, shape: &Shape, indent: &str) -> String {
        let lines = if shape.notes().name.is_some() {
            Vec::new()
        } else {
            doc_lines(shape)
        };
        let note = if lines.is_empty() {
            String::new()
        } else {
            comment(&[lines.join(" ")], "").replace('\n', " ")
        };
        note + &self.type_of(shape, indent)
    }

    /// The members of the union that the type is.
    fn members(&mut self, shape: &Shape, indent: &str) -> Vec<String> {
        let mut members = match (shape.kind(), &shape.notes().name) {
            (NodeKind::Link(link), _) if is_bare_link(shape) => {
                vec![self.declare(&link.name(), shape)]
            }
            (_, Some(name)) => vec![self.declare(name, shape)],
            (_, None) => self.intersection(shape, indent),
        };
        if shape.node.nullable
            && !members
                .iter()
                .any(|member| member == "null" || member == "unknown")
        {
            members.push("null".into());
        }
        if members.is_empty() {
            vec!["never".into()]
        } else {
            members
        }
    }

    fn intersection(&mut self, shape: &Shape, indent: &str) -> Vec<String> {
        let conditional = conditional_properties(shape);
        let mut parts = Vec::new();
        let own = if let NodeKind::Object(object) = shape.kind() {
            vec![self.object(object, &conditional, indent)]
        } else {
            if !conditional.is_empty() && shape.types() == JsonTypes::OBJECT {
                parts.push(self.object(&Object::default(), &conditional, indent));
            }
            self.kind(shape.kind(), indent)
        };
        for assertion in &shape.node.also {
            if let Assertion::All(part) = assertion {
                parts.push(format!("({})", self.type_of(part, indent)));
            }
        }
        if parts.is_empty() || own.is_empty() {
            own
        } else {
            vec![format!("({}) & {}", own.join(" | "), parts.join(" & "))]
        }
    }

    fn kind(&mut self, kind: &NodeKind, indent: &str) -> Vec<String> {
        vec![match kind {
            NodeKind::Never => return Vec::new(),
            NodeKind::Enum(members) => return members.values.iter().map(literal).collect(),
            NodeKind::Union(union) => {
                return union
                    .branches
                    .iter()
                    .map(|branch| self.annotated(branch, indent))
                    .collect();
            }
            NodeKind::Link(link) => self.declare(&link.name(), &kind.clone().into()),
            NodeKind::Any => "unknown".into(),
            NodeKind::Void => "void".into(),
            NodeKind::Null => "null".into(),
            NodeKind::Boolean => "boolean".into(),
            NodeKind::Number(_) => "number".into(),
            NodeKind::String(_) => "string".into(),
            NodeKind::Array(array) => self.array(array, indent),
            NodeKind::Object(object) => self.object(object, &[], indent),
        }]
    }

    fn array(&mut self, array: &ArrayRules, indent: &str) -> String {
        // TypeScript cannot express `uniqueItems`, so `doc_lines` puts it in the comment.
        let ArrayRules {
            prefix,
            items: rest,
            length,
            unique: _,
        } = array;
        let mut item = |shape| {
            let text = self.annotated(shape, indent);
            let is_one_piece = text.starts_with('{')
                && matches!(shape.kind(), NodeKind::Object(_))
                && !shape.node.nullable;
            if is_one_piece || !text.contains([' ', '-']) {
                text
            } else {
                format!("({text})")
            }
        };
        if prefix.is_empty() {
            return format!("{}[]", item(rest));
        }
        let mark = |index| if index < length.min { "" } else { "?" };
        let mut items = prefix
            .iter()
            .enumerate()
            .map(|(index, shape)| item(shape) + mark(index))
            .collect::<Vec<_>>();
        items.extend((length.max > prefix.len()).then(|| format!("...{}[]", item(rest))));
        format!("[{}]", items.join(", "))
    }
}
