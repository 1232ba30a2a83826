//! A shape as JSON Schema, within a [`Subset`]. What the subset lacks goes into the description
//! and is listed as a [`Gap`].

mod assertions;
mod choices;
mod containers;
mod links;
mod notes;
mod questions;
mod root;
mod scalars;
mod subset;

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Map, Value};

pub(crate) use root::Written;
pub(crate) use subset::{Keywords, Recursion, Spelling, Subset, Usage, is_extension};

use crate::issue::printable;
use crate::shape::{NodeKind, Shape};

pub(crate) type Schema = Map<String, Value>;

impl Shape {
    /// The shape as JSON Schema 2020-12, written for a model to read: everything inline, with
    /// `$defs` only for recursion.
    pub fn to_schema(&self) -> Value {
        Exporter::standard().document(self).into()
    }

    /// The schema as far as its references, and the shapes that those lead to.
    pub(crate) fn outline(&self) -> (String, Vec<Self>) {
        let mut exporter = Exporter::standard();
        let text = Value::from(exporter.write(&self.resolved())).to_string();
        let targets = exporter.pending.into_iter().map(|(_, shape, _)| shape);
        (text, targets.collect())
    }

    /// The schema without what is only there to be read; equal for shapes that check alike.
    pub(crate) fn assertions(&self) -> Value {
        Exporter {
            with_notes: false,
            ..Exporter::standard()
        }
        .document(self)
        .into()
    }
}

/// Something that the subset could not say.
pub(crate) struct Gap {
    pub path: String,
    pub keyword: String,
    pub detail: String,
}

impl Gap {
    /// A gap that is at no place in a value.
    pub fn of_whole(keyword: &str, detail: impl Into<String>) -> Self {
        Self {
            path: String::new(),
            keyword: keyword.to_owned(),
            detail: detail.into(),
        }
    }

    /// Whether the schema takes more for it, where a missing note changes nothing.
    pub fn is_rule(&self) -> bool {
        !is_extension(&self.keyword)
            && !["default", "examples", "deprecated"].contains(&self.keyword.as_str())
    }
}

pub(crate) struct Exporter<'s> {
    subset: &'s Subset,
    with_notes: bool,
    folder: String,
    suffix: String,
    /// The name of each link's definition, and the definitions still to be written.
    names: HashMap<usize, String>,
    taken: HashSet<String>,
    pending: VecDeque<(String, Shape, String)>,
    /// The links being written out in place, and how often each has been.
    unrolling: Vec<usize>,
    copies: HashMap<usize, usize>,
    in_definition: bool,
    /// Where in a value the current node is, with `*` for any item.
    path: String,
    depth: usize,
    pub gaps: Vec<Gap>,
    /// Why strict mode cannot take the schema at all.
    pub misfit: Option<String>,
    pub usage: Usage,
}

/// One node while it is written.
struct Draft {
    shape: Shape,
    schema: Schema,
    /// What moves into the description.
    asides: Vec<String>,
}

impl Draft {
    fn of(shape: &Shape) -> Self {
        Self {
            shape: shape.clone(),
            schema: Schema::new(),
            asides: Vec::new(),
        }
    }

    fn set(&mut self, keyword: &str, value: impl Into<Value>) {
        self.schema.insert(keyword.to_owned(), value.into());
    }
}

impl<'s> Exporter<'s> {
    pub fn standard() -> Self {
        Self::new(&Subset::STANDARD)
    }

    pub fn new(subset: &'s Subset) -> Self {
        Self {
            subset,
            with_notes: true,
            folder: "$defs".into(),
            suffix: String::new(),
            names: HashMap::new(),
            taken: HashSet::new(),
            pending: VecDeque::new(),
            unrolling: Vec::new(),
            copies: HashMap::new(),
            in_definition: false,
            path: String::new(),
            depth: 0,
            gaps: Vec::new(),
            misfit: None,
            usage: Usage::default(),
        }
    }

    #[cfg(feature = "schemars")]
    pub fn defining_at(self, folder: &str, suffix: &str) -> Self {
        Self {
            folder: folder.into(),
            suffix: suffix.into(),
            ..self
        }
    }

    /// A whole schema: the root in place, then its definitions.
    pub fn document(&mut self, shape: &Shape) -> Schema {
        let mut schema = self.write(&shape.resolved());
        let definitions = self.take_definitions();
        if !definitions.is_empty() {
            schema.insert("$defs".into(), definitions.into());
        }
        schema
    }

    pub fn take_definitions(&mut self) -> Schema {
        let mut definitions = Schema::new();
        self.in_definition = true;
        while let Some((name, shape, path)) = self.pending.pop_front() {
            self.path = path;
            definitions.insert(name, self.write(&shape).into());
        }
        definitions
    }

    fn gap(&mut self, keyword: &str, detail: impl Into<String>) {
        self.gaps.push(Gap {
            path: self.path.clone(),
            keyword: keyword.to_owned(),
            detail: detail.into(),
        });
    }

    fn does_not_fit(&mut self, what: &str) {
        let place = if self.path.is_empty() {
            "the root"
        } else {
            &self.path
        };
        self.misfit.get_or_insert_with(|| format!("{place} {what}"));
    }

    /// Says in the description what cannot be a keyword.
    fn set_aside(&mut self, draft: &mut Draft, keyword: &str, value: &Value) {
        draft.asides.push(format!(
            "{keyword}: {}",
            printable(&value.to_string(), 1000)
        ));
        self.gap(keyword, "moved into the description");
    }

    fn takes(&self, draft: &Draft, keyword: &str) -> bool {
        self.subset.has(keyword) && (self.subset.heeds)(keyword, draft.shape.kind())
    }

    fn put(&mut self, draft: &mut Draft, keyword: &str, value: impl Into<Value>) {
        if self.takes(draft, keyword) {
            draft.set(keyword, value);
        } else {
            self.set_aside(draft, keyword, &value.into());
        }
    }

    /// Whether a rule has been set aside since there were `count` gaps.
    fn has_lost_rules_since(&self, count: usize) -> bool {
        self.gaps[count..].iter().any(Gap::is_rule)
    }

    /// A keyword whose value is made of schemas, which are written in full if it is set aside.
    fn put_nested(
        &mut self,
        draft: &mut Draft,
        keyword: &str,
        write: impl Fn(&mut Exporter<'_>) -> Value,
    ) {
        if self.takes(draft, keyword) {
            let value = write(self);
            draft.set(keyword, value);
        } else {
            self.set_aside(draft, keyword, &write(&mut Exporter::standard()));
        }
    }

    fn set_type(&self, draft: &mut Draft, name: &str) {
        draft.set(
            "type",
            if self.subset.open_api {
                name.to_uppercase()
            } else {
                name.to_owned()
            },
        );
    }

    /// Writes the shape of a value one step further down.
    fn write_at(&mut self, step: &str, shape: &Shape) -> Value {
        let length = self.path.len();
        self.path.extend(["/", step]);
        let schema = self.write(shape);
        self.path.truncate(length);
        schema.into()
    }

    pub fn write(&mut self, shape: &Shape) -> Schema {
        if let NodeKind::Link(link) = shape.kind()
            && self.subset.recursion == Recursion::None
            && let Some(schema) = self.unroll(shape, link)
        {
            return schema;
        }
        let mut draft = Draft::of(shape);
        self.write_kind(&mut draft, shape);
        self.write_assertions(&mut draft, shape);
        if shape.node.nullable {
            self.admit_null(&mut draft, shape);
        }
        if self.with_notes {
            self.write_notes(&mut draft, shape);
        }
        self.usage.unions += usize::from(draft.schema.contains_key("anyOf"));
        draft.schema
    }

    fn write_kind(&mut self, draft: &mut Draft, shape: &Shape) {
        draft.shape = shape.clone();
        match shape.kind() {
            NodeKind::Any => self.write_any(draft),
            NodeKind::Never => self.write_never(draft),
            NodeKind::Void | NodeKind::Null => self.set_type(draft, "null"),
            NodeKind::Boolean => self.set_type(draft, "boolean"),
            NodeKind::Number(rules) => self.write_number(draft, rules),
            NodeKind::String(rules) => self.write_string(draft, rules),
            NodeKind::Enum(members) => self.write_enum(draft, members),
            NodeKind::Array(array) => self.write_array(draft, array),
            NodeKind::Object(object) => self.write_object(draft, object),
            NodeKind::Union(union) if union.typeless => self.write_typeless(draft, union),
            NodeKind::Union(union) => self.write_union(draft, shape, union),
            NodeKind::Link(link) => self.write_link(draft, link),
        }
    }
}
