//! A shape as JSON Schema, within a [`Subset`]. What the subset lacks goes into the description
//! and is listed as a [`Gap`].

mod containers;
mod root;
mod scalars;
mod subset;

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Map, Value, json};

pub(crate) use subset::{Recursion, Subset, Usage};

use crate::issue::printable;
use crate::shape::{Assertion, JsonTypes, Link, NodeKind, Shape, Union};

pub(crate) type Schema = Map<String, Value>;

impl Shape {
    /// The shape as JSON Schema 2020-12, written for a model to read: everything inline, with
    /// `$defs` only for recursion.
    pub fn to_schema(&self) -> Value {
        Exporter::standard().document(self).into()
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
    pub keyword: &'static str,
    pub detail: String,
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
    /// The links being written out in place, and how many nodes that may still add.
    unrolling: Vec<usize>,
    fuel: usize,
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
#[derive(Default)]
struct Draft {
    schema: Schema,
    /// What moves into the description.
    asides: Vec<String>,
}

impl Draft {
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
            fuel: 2000,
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

    fn gap(&mut self, keyword: &'static str, detail: impl Into<String>) {
        self.gaps.push(Gap {
            path: self.path.clone(),
            keyword,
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
    fn set_aside(&mut self, draft: &mut Draft, keyword: &'static str, value: &Value) {
        draft.asides.push(format!(
            "{keyword}: {}",
            printable(&value.to_string(), 1000)
        ));
        self.gap(keyword, "moved into the description");
    }

    fn put_if(
        &mut self,
        is_taken: bool,
        draft: &mut Draft,
        keyword: &'static str,
        value: impl Into<Value>,
    ) {
        if is_taken && self.subset.has(keyword) {
            draft.set(keyword, value);
        } else {
            self.set_aside(draft, keyword, &value.into());
        }
    }

    fn put(&mut self, draft: &mut Draft, keyword: &'static str, value: impl Into<Value>) {
        self.put_if(true, draft, keyword, value);
    }

    /// A keyword whose value is made of schemas, which are written in full if it is set aside.
    fn put_nested(
        &mut self,
        draft: &mut Draft,
        keyword: &'static str,
        write: impl Fn(&mut Exporter<'_>) -> Value,
    ) {
        if self.subset.has(keyword) {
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
        self.fuel = self
            .fuel
            .saturating_sub(usize::from(!self.unrolling.is_empty()));
        if let NodeKind::Link(link) = shape.kind()
            && self.subset.recursion == Recursion::None
        {
            return self.unroll(shape, link);
        }
        let mut draft = Draft::default();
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
        match shape.kind() {
            NodeKind::Any => self.write_any(draft),
            NodeKind::Never => self.write_never(draft),
            NodeKind::Void | NodeKind::Null => self.set_type(draft, "null"),
            NodeKind::Boolean => self.set_type(draft, "boolean"),
            NodeKind::Number(rules) => self.write_number(draft, rules),
            NodeKind::String(rules) => self.write_string(draft, rules),
            NodeKind::Enum(members) => {
                self.write_enum(draft, members, shape.notes().name.is_some())
            }
            NodeKind::Array(array) => self.write_array(draft, array),
            NodeKind::Object(object) => self.write_object(draft, object),
            NodeKind::Union(union) if union.typeless => self.write_typeless(draft, union),
            NodeKind::Union(union) => self.write_union(draft, shape, union),
            NodeKind::Link(link) => {
                let name = self.define(link);
                draft.set("$ref", format!("#/{}/{name}", self.folder));
            }
        }
    }

    fn write_any(&mut self, draft: &mut Draft) {
        self.does_not_fit("takes any value");
        if self.subset.open_api {
            let scalars =
                ["STRING", "NUMBER", "BOOLEAN", "OBJECT"].map(|name| json!({"type": name}));
            let list = json!({"type": "ARRAY", "items": {"anyOf": scalars}});
            draft.set("anyOf", [&scalars[..], &[list]].concat());
            draft.asides.push("any JSON value".into());
            self.gap("type", "any value is offered as a choice of types");
        }
    }

    fn write_never(&mut self, draft: &mut Draft) {
        self.does_not_fit("takes no value");
        if self.subset.open_api {
            self.set_type(draft, "null");
        }
        self.put(draft, "not", json!({}));
    }

    fn write_union(&mut self, draft: &mut Draft, shape: &Shape, union: &Union) {
        match &union.branches[..] {
            [] => return self.write_never(draft),
            [only] if shape.node.also.is_empty() && !matches!(only.kind(), NodeKind::Link(_)) => {
                return draft.schema = self.write(only);
            }
            _ => {}
        }
        let types = union
            .branches
            .iter()
            .fold(JsonTypes::NONE, |types, branch| {
                types | branch.possible_types()
            });
        if let Some(name) = types
            .name()
            .filter(|_| types != JsonTypes::NUMBER && !self.subset.needs_types())
        {
            self.set_type(draft, name);
        }
        let keyword = if union.exclusive && self.subset.has("oneOf") {
            "oneOf"
        } else {
            "anyOf"
        };
        if keyword == "anyOf" && shape.counts_branches() {
            self.set_aside(draft, "oneOf", &"exactly one alternative may fit".into());
        }
        let branches: Vec<_> = union
            .branches
            .iter()
            .map(|branch| self.write(branch))
            .collect();
        draft.set(keyword, branches);
    }

    /// The rules of each type side by side, with no `type`, as they were imported.
    fn write_typeless(&mut self, draft: &mut Draft, union: &Union) {
        let has_rules = |branch: &&Shape| !branch.is_bare();
        let ruled: Vec<_> = union.branches.iter().filter(has_rules).collect();
        match ruled[..] {
            [] => self.write_any(draft),
            [only] if self.subset.needs_types() => draft.schema = self.write(only),
            _ if self.subset.needs_types()
                || ruled.iter().any(|branch| {
                    !branch.node.also.is_empty() || branch.types().name().is_none()
                }) =>
            {
                draft.set(
                    "anyOf",
                    Vec::from_iter(union.branches.iter().map(|branch| self.write(branch))),
                );
            }
            _ => {
                ruled
                    .into_iter()
                    .for_each(|branch| self.write_kind(draft, branch));
                draft.schema.retain(|keyword, _| keyword != "type");
            }
        }
    }

    fn write_assertions(&mut self, draft: &mut Draft, shape: &Shape) {
        let mut all = Vec::new();
        for assertion in &shape.node.also {
            let keyword = match assertion {
                Assertion::All(_) => "allOf",
                Assertion::Not(_) => "not",
                Assertion::If { .. } => "if",
                Assertion::Contains { .. } => "contains",
            };
            let is_root = self.depth == 0 && self.path.is_empty();
            if !self.subset.has(keyword) || (is_root && !self.subset.root_combinators) {
                let whole = Exporter::standard().assertion(assertion);
                let inner = if keyword == "not" {
                    whole["not"].clone()
                } else {
                    whole.into()
                };
                self.set_aside(draft, keyword, &inner);
                if shape.may_need_other_keys(assertion) {
                    self.does_not_fit(&format!("has properties under `{keyword}`"));
                }
                continue;
            }
            let part = self.assertion(assertion);
            if keyword == "allOf" || draft.schema.contains_key(keyword) {
                all.push(part)
            } else {
                draft.schema.extend(part)
            }
        }
        if !all.is_empty() {
            draft.set("allOf", all);
        }
    }

    fn assertion(&mut self, assertion: &Assertion) -> Schema {
        let mut draft = Draft::default();
        match assertion {
            Assertion::All(part) => return self.write(part),
            Assertion::Not(excluded) => draft.set("not", self.write(excluded)),
            Assertion::If {
                when,
                then,
                otherwise,
            } => {
                draft.set("if", self.write(when));
                for (keyword, part) in [("then", then), ("else", otherwise)]
                    .into_iter()
                    .filter(|(_, part)| !part.is_any())
                {
                    draft.set(keyword, self.write(part));
                }
            }
            Assertion::Contains { item, count } => {
                draft.set("contains", self.write_at("*", item));
                draft
                    .schema
                    .extend((count.min != 1).then(|| ("minContains".into(), count.min.into())));
                draft.schema.extend(
                    (count.max != usize::MAX).then(|| ("maxContains".into(), count.max.into())),
                );
            }
        }
        draft.schema
    }

    fn admit_null(&mut self, draft: &mut Draft, shape: &Shape) {
        if shape.node.also.is_empty()
            && matches!(
                shape.kind(),
                NodeKind::Any | NodeKind::Null | NodeKind::Void
            )
            && !self.subset.open_api
        {
            return;
        }
        if self.subset.open_api {
            return draft.set("nullable", true);
        }
        let null = json!({"type": "null"});
        let is_only_union = draft
            .schema
            .keys()
            .all(|keyword| keyword == "anyOf" || keyword == "type");
        let mut branches = match draft
            .schema
            .get_mut("anyOf")
            .filter(|_| is_only_union)
            .map(Value::take)
        {
            Some(Value::Array(branches)) => branches,
            _ => vec![std::mem::take(&mut draft.schema).into()],
        };
        branches.extend((!branches.contains(&null)).then_some(null));
        draft.schema.clear();
        draft.set("anyOf", branches);
    }

    fn write_notes(&mut self, draft: &mut Draft, shape: &Shape) {
        let notes = shape.notes();
        let mut tail = Draft {
            schema: Schema::new(),
            asides: std::mem::take(&mut draft.asides),
        };
        if let Some(default) = shape
            .valid_default()
            .filter(|value| !value.is_null() || self.subset.has("default"))
        {
            self.put(&mut tail, "default", default.clone());
        }
        if !notes.examples.is_empty() {
            self.put(&mut tail, "examples", notes.examples.clone());
        }
        if notes.deprecated {
            self.put(&mut tail, "deprecated", true);
        }
        // A union of one branch has been replaced by it, description and all.
        let inner = draft.schema.get("description").and_then(Value::as_str);
        let mut paragraphs: Vec<_> = notes
            .description
            .as_deref()
            .into_iter()
            .chain(inner)
            .map(str::to_owned)
            .collect();
        paragraphs.extend(scalars::member_descriptions(shape));
        let mut description = paragraphs.join("\n\n");
        if !tail.asides.is_empty() {
            let gap = if description.is_empty() {
                ""
            } else if description.contains('\n') {
                "\n\n"
            } else {
                " "
            };
            description += &format!("{gap}({})", tail.asides.join("; "));
        }
        let has_notes = !description.is_empty() || !tail.schema.is_empty();
        if has_notes && !self.subset.ref_siblings && draft.schema.contains_key("$ref") {
            let reference = std::mem::take(&mut draft.schema);
            draft.set("anyOf", vec![reference]);
        }
        let body = std::mem::take(&mut draft.schema);
        draft.schema.extend(
            body.get("type")
                .map(|name| ("type".to_owned(), name.clone())),
        );
        draft.schema.extend(
            (!description.is_empty()).then(|| ("description".to_owned(), description.into())),
        );
        draft.schema.extend(
            body.into_iter()
                .filter(|(keyword, _)| keyword != "description")
                .chain(tail.schema),
        );
    }

    /// The name of the link's definition, which is written later so that recursion ends.
    fn define(&mut self, link: &Link) -> String {
        if let Some(name) = self.names.get(&link.id()) {
            return name.clone();
        }
        let stem = if self.with_notes {
            link.name()
                .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        } else {
            String::new()
        };
        let mut name = format!("{stem}{}", self.suffix);
        while name.is_empty() || !self.taken.insert(name.clone()) {
            name = format!(
                "{}_{}",
                if name.is_empty() { "Type" } else { &name },
                self.names.len() + 1
            );
        }
        self.names.insert(link.id(), name.clone());
        self.pending
            .push_back((name.clone(), link.shape(), self.path.clone()));
        name
    }

    /// Without references, a recursive type is written out a few levels deep.
    fn unroll(&mut self, shape: &Shape, link: &Link) -> Schema {
        self.does_not_fit("is recursive");
        let levels = self.unrolling.iter().filter(|id| **id == link.id()).count();
        if levels < 2 && self.fuel > 0 && self.unrolling.len() < 8 && !self.subset.closed {
            self.unrolling.push(link.id());
            let schema = self.write(&shape.resolved());
            self.unrolling.pop();
            return schema;
        }
        self.gap("$ref", "recursion is described only to here");
        let mut draft = Draft::default();
        self.set_type(&mut draft, "object");
        draft.set("description", format!("Another {}, as above.", link.name()));
        draft.schema
    }
}
