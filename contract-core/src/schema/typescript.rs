//! Shapes as TypeScript declarations, for models that write code against tools.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::Exporter;
use crate::catalog::Definition;
use crate::shape::{ArrayRules, Assertion, Extra, NodeKind, Notes, Object, Property, Shape};

const RESERVED: &str = "Promise any arguments as await bigint boolean break case catch class const continue debugger \
    default delete do else enum eval export extends false finally for function globalThis if implements import in infer \
    instanceof interface intrinsic keyof let never new null number object package private protected public readonly \
    return static string super switch symbol this throw true try typeof undefined unique unknown var void while with yield";

/// The keywords that a type cannot show, and JSDoc does.
const TAGS: &[&str] = &[
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minimum",
    "exclusiveMinimum",
    "maximum",
    "exclusiveMaximum",
    "multipleOf",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
    "default",
];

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
        let mut writer = Writer::default();
        if self.linked().is_some() && !self.node.nullable {
            writer.declare(name, self);
        } else {
            let name = unused(&mut writer.taken, name);
            writer.pending.push_back((name, self.clone()));
        }
        writer.finish().join("\n")
    }
}

pub(crate) fn declare_tools<'a>(
    tools: impl Iterator<Item = &'a Definition> + Clone,
    namespace: Option<&str>,
) -> String {
    let mut writer = Writer::default();
    // A tool whose name is an identifier keeps it, whatever others are changed to.
    let mut names: HashSet<_> = tools
        .clone()
        .map(Definition::name)
        .filter(|name| identifier(name) == *name)
        .map(str::to_owned)
        .collect();
    let keyword = if namespace.is_some() {
        "export function"
    } else {
        "export declare function"
    };
    let functions = Vec::from_iter(tools.map(|tool| {
        let mut lines = Vec::from_iter(tool.description().lines().map(prose));
        let mut name = identifier(tool.name());
        if name != tool.name() {
            name = unused(&mut names, &name);
            lines.push(format!("@tool {}", literal(&tool.name().into())));
        }
        let mark = if tool.input().accepts(&serde_json::json!({})) {
            "?"
        } else {
            ""
        };
        let input = writer.type_of(tool.input(), "");
        let output = match tool.output() {
            Some(output) if matches!(output.kind(), NodeKind::Void) => "void".into(),
            Some(output) => writer.type_of(output, ""),
            None => "unknown".into(),
        };
        format!(
            "{}{keyword} {name}(args{mark}: {input}): Promise<{output}>;\n",
            comment(&lines, "")
        )
    }));
    let body = [writer.finish(), functions].concat().join("\n");
    let Some(namespace) = namespace else {
        return body;
    };
    let indented: String = body
        .lines()
        .map(|line| {
            if line.is_empty() {
                "\n".into()
            } else {
                format!("  {line}\n")
            }
        })
        .collect();
    format!(
        "export declare namespace {} {{\n{indented}}}\n",
        identifier(namespace)
    )
}

fn identifier(name: &str) -> String {
    let mut safe = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '$', "_");
    if safe.is_empty() || safe.starts_with(|c: char| c.is_ascii_digit()) {
        safe.insert(0, '_');
    }
    if RESERVED.split_whitespace().any(|word| word == safe) {
        safe + "_"
    } else {
        safe
    }
}

fn unused(taken: &mut HashSet<String>, name: &str) -> String {
    let stem = identifier(name);
    let mut candidates = (1..).map(|n| {
        if n == 1 {
            stem.clone()
        } else {
            format!("{stem}{n}")
        }
    });
    candidates
        .find(|candidate| taken.insert(candidate.clone()))
        .unwrap_or_default()
}

fn literal(value: &Value) -> String {
    value
        .to_string()
        .replace('\u{2028}', "\\u2028")
        .replace('\u{2029}', "\\u2029")
        .replace('\u{85}', "\\u0085")
}

/// A line of a description, in which nothing becomes a tag or a compiler directive.
fn prose(line: &str) -> String {
    let spaced = line.replace(
        |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'),
        " ",
    );
    format!(" {spaced}").replace(" @", " \\@")[1..]
        .trim_end()
        .to_owned()
}

fn comment(lines: &[String], indent: &str) -> String {
    let lines: Vec<_> = lines
        .iter()
        .map(|line| line.replace("*/", "*\\/"))
        .collect();
    match &lines[..] {
        [] => String::new(),
        [only] => format!("{indent}/** {only} */\n"),
        _ => {
            let body: String = lines
                .iter()
                .map(|line| format!("{indent} * {line}").trim_end().to_owned() + "\n")
                .collect();
            format!("{indent}/**\n{body}{indent} */\n")
        }
    }
}

/// The node without what is below it, so that its schema is its own keywords.
fn shallow(shape: &Shape) -> Shape {
    let kind = match shape.kind() {
        NodeKind::Array(array) => NodeKind::Array(ArrayRules {
            prefix: Vec::new(),
            items: Shape::unknown(),
            ..array.clone()
        }),
        NodeKind::Object(object) => {
            let mut bare = Object::default();
            bare.count = object.count;
            NodeKind::Object(bare)
        }
        NodeKind::Union(_) | NodeKind::Link(_) => NodeKind::Any,
        other => other.clone(),
    };
    Shape::from(kind).edit(|node| {
        node.notes
            .description
            .clone_from(&shape.notes().description)
    })
}

fn doc_lines(shape: &Shape) -> Vec<String> {
    let mut schema = Exporter::standard().write(&shallow(shape));
    schema.extend(
        shape
            .valid_default()
            .map(|default| ("default".to_owned(), default.clone())),
    );
    let mut lines = Vec::from_iter(
        schema
            .get("description")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .lines()
            .map(prose),
    );
    lines.extend(
        matches!(shape.kind(), NodeKind::Number(rules) if rules.integer)
            .then(|| "@integer".to_owned()),
    );
    lines.extend(TAGS.iter().filter_map(|&tag| {
        Some(match (tag, schema.get(tag)?) {
            ("format", Value::String(name)) => format!("@format {}", prose(name)),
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

#[derive(Default)]
struct Writer {
    /// The declared name for a link's id, and for a wanted name with its content.
    by_link: HashMap<usize, String>,
    by_content: HashMap<(String, String), String>,
    taken: HashSet<String>,
    pending: VecDeque<(String, Shape)>,
}

impl Writer {
    /// Past this many, links are not compared by content, which would take quadratic time.
    const COMPARED_LINKS: usize = 256;

    fn finish(mut self) -> Vec<String> {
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
        let link = if let NodeKind::Link(link) = shape.kind() {
            Some(link.id())
        } else {
            None
        };
        if let Some(known) = link.and_then(|id| self.by_link.get(&id)) {
            return known.clone();
        }
        // What a property adds to a named type is said at the property.
        let own = shape.linked().unwrap_or_else(|| {
            shape.clone().edit(|node| {
                node.nullable = false;
                node.notes = Notes {
                    description: node.notes.type_description.take(),
                    ..Notes::default()
                };
            })
        });
        let is_compared = self.by_link.len() < Self::COMPARED_LINKS
            && shape.node.targets.len() < Self::COMPARED_LINKS;
        let content = if is_compared {
            own.to_schema().to_string()
        } else {
            link.unwrap_or(shape.id()).to_string()
        };
        let declared = self
            .by_content
            .entry((name.to_owned(), content))
            .or_insert_with(|| {
                let declared = unused(&mut self.taken, name);
                self.pending.push_back((declared.clone(), own));
                declared
            });
        self.by_link.extend(link.map(|id| (id, declared.clone())));
        declared.clone()
    }

    fn type_of(&mut self, shape: &Shape, indent: &str) -> String {
        self.members(shape, indent).join(" | ")
    }

    /// A type where no property carries its comment.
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
            (NodeKind::Link(link), _) => vec![self.declare(&link.name(), shape)],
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
        let own = self.kind(shape.kind(), indent);
        let mut parts = Vec::new();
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
            NodeKind::Any | NodeKind::Link(_) => "unknown".into(),
            NodeKind::Void => "void".into(),
            NodeKind::Null => "null".into(),
            NodeKind::Boolean => "boolean".into(),
            NodeKind::Number(_) => "number".into(),
            NodeKind::String(_) => "string".into(),
            NodeKind::Array(array) => self.array(array, indent),
            NodeKind::Object(object) => self.object(object, indent),
        }]
    }

    fn array(&mut self, array: &ArrayRules, indent: &str) -> String {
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
        if array.prefix.is_empty() {
            return format!("{}[]", item(&array.items));
        }
        let mark = |index| if index < array.length.min { "" } else { "?" };
        let mut items = Vec::from_iter(
            array
                .prefix
                .iter()
                .enumerate()
                .map(|(index, shape)| item(shape) + mark(index)),
        );
        items.extend(
            (array.length.max > array.prefix.len()).then(|| format!("...{}[]", item(&array.items))),
        );
        format!("[{}]", items.join(", "))
    }

    fn object(&mut self, object: &Object, indent: &str) -> String {
        let (inner, mut body) = (format!("{indent}  "), String::new());
        for Property {
            name,
            shape,
            required,
            ..
        } in &object.properties
        {
            let is_word = identifier(name).trim_end_matches('_') == name.trim_end_matches('_')
                && name.is_ascii()
                && !name.ends_with(|c: char| !c.is_ascii_alphanumeric());
            let key = if is_word {
                name.to_string()
            } else {
                literal(&name.as_ref().into())
            };
            let (doc, mark) = (
                comment(&doc_lines(shape), &inner),
                if *required { "" } else { "?" },
            );
            body += &format!(
                "{doc}{inner}{key}{mark}: {};\n",
                self.type_of(shape, &inner)
            );
        }
        // An index signature binds the named properties too, so beside them it cannot be precise.
        let others = match (&object.extra, body.is_empty() && object.patterns.is_empty()) {
            (Extra::Entry(value), true) => Some(self.annotated(value, &inner)),
            (Extra::Refused, true) => Some("never".into()),
            (Extra::Unstated | Extra::Refused, false) if object.patterns.is_empty() => None,
            _ => Some("unknown".into()),
        };
        match others {
            Some(value) if body.is_empty() && !value.contains('\n') => {
                format!("{{ [key: string]: {value} }}")
            }
            Some(value) => format!("{{\n{body}{inner}[key: string]: {value};\n{indent}}}"),
            None => format!("{{\n{body}{indent}}}"),
        }
    }
}
