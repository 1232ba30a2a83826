//! A shape as JSON Schema, within a [`Subset`]. What the subset lacks goes into the description
//! and is listed as a [`SchemaLoss`].

mod assertions;
mod choices;
mod containers;
mod dependencies;
mod links;
mod notes;
mod predicates;
mod root;
mod scalars;
mod subset;

use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt;

use serde_json::{Map, Value};

pub(crate) use dependencies::dependency_keywords;
pub(crate) use root::ExportedSchema;
pub(crate) use subset::{Keywords, PatternSpelling, Recursion, SchemaUsage, Subset, is_extension};

use crate::issue::printable;
use crate::shape::{NodeKind, Shape};

pub(crate) type Schema = Map<String, Value>;

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shape({})", self.to_schema())
    }
}

impl Shape {
    /// The shape as JSON Schema 2020-12, written for a model to read: everything inline, with
    /// `$defs` only for recursion.
    pub fn to_schema(&self) -> Value {
        Exporter::standard().document(self).into()
    }

    /// The schema's text without its definitions, and the shapes that its references lead to.
    pub(crate) fn outline(&self) -> (String, Vec<Self>) {
        let mut exporter = Exporter::standard();
        let text = Value::from(exporter.write(&self.resolved())).to_string();
        let targets = exporter.pending.into_iter().map(|(_, shape, _)| shape);
        (text, targets.collect())
    }

    /// The schema without annotations, so that it is equal for shapes that accept the same values.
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
pub(crate) struct SchemaLoss {
    pub path: String,
    pub keyword: String,
    pub detail: String,
    /// Whether the request is taken all the same, and the model can do all that it could before.
    pub is_routine: bool,
}

impl SchemaLoss {
    /// A loss that concerns the whole tool or schema, and so has no path.
    pub fn of_whole(keyword: &str, detail: impl Into<String>) -> Self {
        Self {
            path: String::new(),
            keyword: keyword.to_owned(),
            detail: detail.into(),
            is_routine: false,
        }
    }

    pub fn routine(self) -> Self {
        Self {
            is_routine: true,
            ..self
        }
    }

    /// The same loss, said of a tool's output.
    pub fn of_output(mut self) -> Self {
        self.detail += " of the output";
        self
    }

    /// Whether the loss lets the schema accept more values. A lost annotation does not.
    pub fn is_rule(&self) -> bool {
        !is_extension(&self.keyword)
            && !["default", "examples", "deprecated", "title"].contains(&self.keyword.as_str())
    }
}

/// Writes one schema, and records its losses and what it uses of a provider's budgets.
pub(crate) struct Exporter<'s> {
    subset: &'s Subset,
    /// Whether descriptions, defaults and examples are written.
    with_notes: bool,
    /// The key under which definitions stand, and the text appended to each definition's name.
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
    pub losses: Vec<SchemaLoss>,
    /// Why strict mode cannot take the schema at all.
    pub strict_obstacle: Option<String>,
    pub usage: SchemaUsage,
}

/// The schema of one node of the shape, while it is being written.
struct NodeSchema {
    shape: Shape,
    schema: Schema,
    /// Rules that the subset has no keyword for, as text for the description.
    for_description: Vec<String>,
}

impl NodeSchema {
    fn of(shape: &Shape) -> Self {
        Self {
            shape: shape.clone(),
            schema: Schema::new(),
            for_description: Vec::new(),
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
            losses: Vec::new(),
            strict_obstacle: None,
            usage: SchemaUsage::default(),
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

    /// Records a routine loss: what the schema no longer says, the description does.
    fn lose(&mut self, keyword: &str, detail: impl Into<String>) {
        self.losses.push(self.loss_here(keyword, detail).routine());
    }

    /// Records a loss that keeps the model from knowing or from sending some valid value.
    fn lose_values(&mut self, keyword: &str, detail: impl Into<String>) {
        self.losses.push(self.loss_here(keyword, detail));
    }

    fn loss_here(&self, keyword: &str, detail: impl Into<String>) -> SchemaLoss {
        SchemaLoss {
            path: self.path.clone(),
            ..SchemaLoss::of_whole(keyword, detail)
        }
    }

    fn rule_out_strict(&mut self, what: &str) {
        let place = if self.path.is_empty() {
            "the root"
        } else {
            &self.path
        };
        self.strict_obstacle
            .get_or_insert_with(|| format!("{place} {what}"));
    }

    /// Says in the description what cannot be a keyword.
    fn move_to_description(&mut self, out: &mut NodeSchema, keyword: &str, value: &Value) {
        out.for_description.push(format!(
            "{keyword}: {}",
            printable(&value.to_string(), 1000)
        ));
        self.lose(keyword, "moved into the description");
    }

    fn accepts(&self, out: &NodeSchema, keyword: &str) -> bool {
        self.subset.has(keyword) && (self.subset.honours)(keyword, out.shape.kind())
    }

    /// Sets the keyword if the subset takes it, or else moves it into the description.
    fn put(&mut self, out: &mut NodeSchema, keyword: &str, value: impl Into<Value>) {
        if self.accepts(out, keyword) {
            out.set(keyword, value);
        } else {
            self.move_to_description(out, keyword, &value.into());
        }
    }

    /// Whether a rule has been lost since `losses` had `count` entries.
    fn has_lost_rules_since(&self, count: usize) -> bool {
        self.losses[count..].iter().any(SchemaLoss::is_rule)
    }

    /// [`put`](Self::put), for a keyword whose value holds schemas. If the keyword moves into the
    /// description, those schemas are written in standard JSON Schema.
    fn put_nested(
        &mut self,
        out: &mut NodeSchema,
        keyword: &str,
        write: impl Fn(&mut Exporter<'_>) -> Value,
    ) {
        if self.accepts(out, keyword) {
            let value = write(self);
            out.set(keyword, value);
        } else {
            self.move_to_description(out, keyword, &write(&mut Exporter::standard()));
        }
    }

    fn set_type(&self, out: &mut NodeSchema, name: &str) {
        out.set(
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
        let mut out = NodeSchema::of(shape);
        self.write_kind(&mut out, shape);
        self.write_assertions(&mut out, shape);
        if shape.node.nullable {
            self.admit_null(&mut out, shape);
        }
        if self.with_notes {
            self.write_notes(&mut out, shape);
        }
        self.usage.unions += usize::from(out.schema.contains_key("anyOf"));
        out.schema
    }

    fn write_kind(&mut self, out: &mut NodeSchema, shape: &Shape) {
        out.shape = shape.clone();
        match shape.kind() {
            NodeKind::Any => self.write_any(out),
            NodeKind::Never => self.write_never(out),
            NodeKind::Void | NodeKind::Null => self.set_type(out, "null"),
            NodeKind::Boolean => self.set_type(out, "boolean"),
            NodeKind::Number(rules) => self.write_number(out, rules),
            NodeKind::String(rules) => self.write_string(out, rules),
            NodeKind::Enum(members) => self.write_enum(out, members),
            NodeKind::Array(array) => self.write_array(out, array),
            NodeKind::Object(object) => self.write_object(out, object),
            NodeKind::Union(union) if union.typeless => self.write_typeless(out, union),
            NodeKind::Union(union) => self.write_union(out, shape, union),
            NodeKind::Link(link) => self.write_link(out, link),
        }
    }
}
