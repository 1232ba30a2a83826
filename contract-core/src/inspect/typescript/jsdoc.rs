//! What a type cannot show, as the lines of its comment.

use serde_json::Value;

use super::syntax::{comment_text, literal};
use crate::export::Exporter;
use crate::shape::{ArrayRules, NodeKind, Object, Shape};

/// The keywords that the type itself shows, or that have lines of their own. All others are tags.
const KEYWORDS_WITHOUT_TAG: [&str; 7] = [
    "type",
    "description",
    "enum",
    "const",
    "items",
    "not",
    "properties",
];
/// The tags that come first.
const FIRST_TAGS: [&str; 2] = ["format", "pattern"];

/// The node without what is below it, so that its schema is its own keywords.
fn without_children(shape: &Shape) -> Shape {
    let kind = match shape.kind() {
        NodeKind::Array(array) => NodeKind::Array(ArrayRules {
            prefix: Vec::new(),
            items: Shape::unknown(),
            ..array.clone()
        }),
        NodeKind::Object(object) => {
            let mut bare = Object::default();
            bare.count = object.count;
            bare.dependencies.clone_from(&object.dependencies);
            NodeKind::Object(bare)
        }
        NodeKind::Union(_) | NodeKind::Link(_) => NodeKind::Any,
        other => other.clone(),
    };
    Shape::from(kind).edit(|node| {
        node.notes
            .description
            .clone_from(&shape.notes().description);
    })
}

pub(super) fn doc_lines(shape: &Shape) -> Vec<String> {
    let mut schema = Exporter::standard().write(&without_children(shape));
    schema.extend(
        shape
            .valid_default()
            .map(|default| ("default".to_owned(), default.clone())),
    );
    let mut lines = schema
        .get("description")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .lines()
        .map(comment_text)
        .collect::<Vec<_>>();
    lines.extend(
        matches!(shape.kind(), NodeKind::Number(rules) if rules.integer)
            .then(|| "@integer".to_owned()),
    );
    let keywords = schema.keys().map(String::as_str);
    let others =
        keywords.filter(|tag| !KEYWORDS_WITHOUT_TAG.contains(tag) && !FIRST_TAGS.contains(tag));
    lines.extend(FIRST_TAGS.into_iter().chain(others).filter_map(|tag| {
        Some(match (tag, schema.get(tag)?) {
            ("format", Value::String(name)) => format!("@format {}", comment_text(name)),
            (_, value) => format!("@{tag} {}", literal(value)),
        })
    }));
    lines.extend(
        shape
            .notes()
            .examples
            .iter()
            .map(|example| format!("@example {}", literal(example))),
    );
    lines.extend(shape.notes().deprecated.then(|| "@deprecated".to_owned()));
    lines
}
