//! Builds the shape of a derived type. The macro emits the type's layout as constant data, the
//! `Derived…` structs here, and this file applies serde's rules to that data.

use std::any::TypeId;
use std::sync::Arc;

use serde_json::Value;

use super::flatten::{ClosedBy, Part, flatten};
use super::hidden::settle_hidden_keys;
use super::probe::{ProbeFn, Probed};
use super::{
    Assertion, Context, Dependency, Extra, FieldDefault, Length, Members, NodeKind, Object,
    OwnImpl, Placement, Property, Relation, Rereading, Route, Rule, Shape, Union,
};

/// A value for the input side at index 0, and one for the output side at index 1.
pub type PerSide<T> = [Option<T>; 2];

/// How to get the shape of the Rust type in a field.
#[derive(Clone, Copy)]
pub struct FieldType {
    pub shape: fn(&mut Context) -> Shape,
    /// For an `Option`, the shape of its content.
    pub present: Option<fn(&mut Context) -> Shape>,
}

impl FieldType {
    /// For a field whose JSON is not known.
    pub const UNKNOWN: Self = Self {
        shape: |_| Shape::unknown(),
        present: None,
    };
}

/// A struct or an enum.
pub struct DerivedItem<'a> {
    pub name: &'a str,
    pub rules: &'a [Rule<'a>],
    pub strict: bool,
    pub tagging: Tagging<'a>,
    /// The types of serde's `from` or `try_from`, and of `into`.
    pub converted: PerSide<FieldType>,
    pub rereading: Rereading,
    pub data: DerivedData<'a>,
}

pub enum DerivedData<'a> {
    /// The two names, for input and output, are the value of a `#[serde(tag)]` on the struct.
    Struct([&'a str; 2], DerivedBody<'a>),
    Enum(&'a [DerivedVariant<'a>]),
}

/// Serde's enum representations, with the keys of the tag and the content.
#[derive(Clone, Copy)]
pub enum Tagging<'a> {
    External,
    Internal(&'a str),
    Adjacent(&'a str, &'a str),
    Untagged,
}

/// The fields of a struct or a variant.
pub enum DerivedBody<'a> {
    Unit,
    Newtype(&'a DerivedField<'a>),
    Tuple(&'a [DerivedField<'a>]),
    Named(&'a [DerivedField<'a>]),
}

pub struct DerivedVariant<'a> {
    /// `None` on a side where the variant is skipped.
    pub names: PerSide<&'a str>,
    pub aliases: &'a [&'a str],
    pub rules: &'a [Rule<'a>],
    pub untagged: bool,
    pub other: bool,
    pub body: DerivedBody<'a>,
}

pub struct DerivedField<'a> {
    pub name: &'a str,
    pub ty: FieldType,
    pub rules: &'a [Rule<'a>],
    /// Behind a reference, so that most fields share [`FieldOptions::NONE`] and compile faster.
    pub options: &'a FieldOptions<'a>,
}

/// The rarer attributes of a field.
pub struct FieldOptions<'a> {
    pub skipped: [bool; 2],
    pub output_name: Option<&'a str>,
    pub output_type: Option<FieldType>,
    pub aliases: &'a [&'a str],
    /// Each with the key of the other field.
    pub relations: &'a [(Relation, &'a str)],
    pub flatten: bool,
    /// Null is published, and the key is required unless there is a default.
    pub nullable: bool,
    /// A serde function reads the field, so only a default makes it optional.
    pub has_deserialize_with: bool,
    /// The function that reads the field, if no `wire` type says what it takes.
    pub probe: Option<ProbeFn>,
    /// A serde function writes the field, and no `wire` type says what it gives.
    pub written_by: Option<Writer>,
    pub default: Option<fn() -> FieldDefault>,
    /// With `skip_serializing_if`: whether that leaves out `None`.
    pub skips_none: Option<fn() -> bool>,
}

/// What is known of a `serialize_with` function.
#[derive(Clone, Copy)]
pub enum Writer {
    /// It is one half of a `with`, so it writes the JSON type that the other half asks for.
    Paired,
    Alone,
}

impl FieldOptions<'_> {
    pub const NONE: FieldOptions<'static> = FieldOptions {
        skipped: [false; 2],
        output_name: None,
        output_type: None,
        aliases: &[],
        relations: &[],
        flatten: false,
        nullable: false,
        has_deserialize_with: false,
        probe: None,
        written_by: None,
        default: None,
        skips_none: None,
    };
}

/// The index into a [`PerSide`].
fn side(context: &Context) -> usize {
    usize::from(context.is_output())
}

pub fn describe(
    context: &mut Context,
    id: TypeId,
    own: Option<&OwnImpl>,
    item: &DerivedItem<'_>,
) -> Shape {
    context.named_by_id(id, item.name, &|context| {
        let shape = match (item.converted[side(context)], &item.data) {
            (Some(wire), _) if item.strict => (wire.shape)(context).strict(),
            (Some(wire), _) => (wire.shape)(context),
            (None, DerivedData::Enum(variants)) => item.enumeration(context, variants),
            (None, DerivedData::Struct(names, body)) => {
                // Serde writes a struct's tag but does not ask for it.
                let tag = match item.tagging {
                    Tagging::Internal(key) => {
                        let name = Shape::enumeration([names[side(context)]]);
                        Some(Property::new(key, name, context.is_output()))
                    }
                    _ => None,
                };
                item.body(context, body, tag)
            }
        };
        let mut shape = settle_hidden_keys(shape, context.side);
        if let Some(own) = own {
            shape = own.published(shape, context.side);
        }
        let shape = shape.with_rules(item.rules);
        if context.is_output() {
            shape.reread(item.rereading)
        } else {
            shape
        }
    })
}

impl DerivedField<'_> {
    fn ty(&self, context: &Context) -> FieldType {
        self.options
            .output_type
            .filter(|_| context.is_output())
            .unwrap_or(self.ty)
    }

    fn shape(&self, context: &mut Context) -> Shape {
        self.with_rules_and_functions((self.ty(context).shape)(context), context)
    }

    /// `own` is the shape of the field's type.
    fn with_rules_and_functions(&self, own: Shape, context: &Context) -> Shape {
        let asked = || {
            let probed = self.options.probe.map(Probed::of);
            probed.unwrap_or_default().asked
        };
        let shape = match self.options.written_by {
            _ if !context.is_output() => match own.corrected(&asked()) {
                Some(published) => own.converted_from(published),
                None => own,
            },
            Some(Writer::Paired) if own.node.nullable => Shape::of_asked(&asked()).nullable(),
            Some(Writer::Paired) => Shape::of_asked(&asked()),
            Some(Writer::Alone) => Shape::unknown(),
            None => own,
        };
        shape.with_rules(self.rules)
    }

    fn property(&self, context: &mut Context) -> Property {
        let (ty, options, output) = (self.ty(context), self.options, context.is_output());
        let must_be_set = self.rules.iter().any(|rule| matches!(rule, Rule::Required));
        let (mut required, omits_none) = match (output, options.skips_none) {
            _ if must_be_set => (output || options.default.is_none(), true),
            (true, Some(skips_none)) => (false, skips_none()),
            (true, None) => (true, false),
            (false, _) => {
                let may_be_absent =
                    ty.present.is_some() && !options.nullable && !options.has_deserialize_with;
                let optional = may_be_absent || options.default.is_some();
                (!optional, optional && !options.nullable)
            }
        };
        let describe = ty.present.filter(|_| omits_none).unwrap_or(ty.shape);
        let own = context.placed(Placement::Apart, describe);
        let mut shape = self.with_rules_and_functions(own, context);
        if let Some(make) = options.default.filter(|_| !output) {
            let default = make();
            if default.keeps_rules_of(&shape) {
                shape = default.added_to(shape, &make(), omits_none);
            } else {
                required = true;
            }
        }
        let name = options.output_name.filter(|_| output).unwrap_or(self.name);
        Property {
            aliases: aliases(context, options.aliases),
            is_option: ty.present.is_some(),
            hidden: self.rules.iter().any(|rule| matches!(rule, Rule::Hidden)),
            ..Property::new(name, shape, required)
        }
    }

    fn part(&self, context: &mut Context) -> Part {
        let ty = self.ty(context);
        let describe = ty.present.unwrap_or(ty.shape);
        let shape = context.placed(Placement::Flattened, |context| {
            describe(context).with_rules(self.rules)
        });
        let skippable = context.is_output() && self.options.skips_none.is_some();
        Part {
            shape,
            optional: ty.present.is_some() || skippable,
        }
    }
}

fn dependencies(object: &Object, fields: &[DerivedField<'_>]) -> Vec<Dependency> {
    let mut found = Vec::new();
    for field in fields {
        for &(relation, other) in field.options.relations {
            if let (Some(key), Some(other)) = (object.property(field.name), object.property(other))
            {
                found.push(Dependency::new(key, relation, other));
            }
        }
    }
    found
}

fn aliases(context: &Context, names: &[&str]) -> Vec<Arc<str>> {
    names
        .iter()
        .filter(|_| !context.is_output())
        .map(|&name| name.into())
        .collect()
}

impl DerivedItem<'_> {
    fn object(&self, properties: Vec<Property>) -> Object {
        Object::new(
            properties,
            if self.strict {
                Extra::Refused
            } else {
                Extra::Unstated
            },
        )
    }

    fn body(&self, context: &mut Context, body: &DerivedBody<'_>, tag: Option<Property>) -> Shape {
        let side = side(context);
        let on_wire = |field: &&DerivedField<'_>| !field.options.skipped[side];
        match body {
            DerivedBody::Unit => NodeKind::Null.into(),
            DerivedBody::Newtype(field) if self.strict => {
                settle_hidden_keys(field.shape(context).strict(), context.side)
            }
            DerivedBody::Newtype(field) => field.shape(context),
            DerivedBody::Tuple(fields) => {
                let fields: Vec<_> = fields.iter().filter(on_wire).collect();
                let items: Vec<_> = fields
                    .iter()
                    .map(|field| context.placed(Placement::Apart, |c| field.shape(c)))
                    .collect();
                let is_needed = |(field, item): (&&DerivedField<'_>, &Shape)| {
                    let default = field.options.default.filter(|_| side == 0);
                    !default.is_some_and(|make| make().keeps_rules_of(item))
                };
                let last_needed = fields.iter().zip(&items).rposition(is_needed);
                let min = last_needed.map_or(0, |last| last + 1);
                Shape::tuple(items).edit(|node| {
                    if let NodeKind::Array(array) = &mut node.kind {
                        array.length = Length {
                            min,
                            ..array.length
                        };
                    }
                })
            }
            DerivedBody::Named(fields) => {
                let (mut own, mut parts) = (Vec::from_iter(tag), Vec::new());
                for field in fields.iter().filter(on_wire) {
                    if field.options.flatten {
                        parts.push(field.part(context));
                    } else {
                        own.push(field.property(context));
                    }
                }
                let mut own = self.object(own);
                if !context.is_output() {
                    own.dependencies = dependencies(&own, fields);
                }
                let whole = flatten(&own, &parts, ClosedBy::Owner);
                settle_hidden_keys(whole, context.side)
            }
        }
    }

    fn enumeration(&self, context: &mut Context, variants: &[DerivedVariant<'_>]) -> Shape {
        let side = side(context);
        let on_wire = variants
            .iter()
            .filter_map(|variant| Some((variant.names[side]?, variant)));
        let on_wire: Vec<_> = on_wire.collect();
        let tagging = |v: &DerivedVariant<'_>| {
            if v.untagged {
                Tagging::Untagged
            } else {
                self.tagging
            }
        };
        let is_other = |variant: &DerivedVariant<'_>| variant.other && side == 0;
        let is_member = |variant: &DerivedVariant<'_>| {
            matches!(
                (tagging(variant), &variant.body),
                (Tagging::External, DerivedBody::Unit)
            ) && !is_other(variant)
        };

        let mut union = Union::default();
        let units: Vec<_> = (0..on_wire.len())
            .filter(|&index| is_member(on_wire[index].1))
            .collect();
        if !units.is_empty() {
            let names = members(
                context,
                units.iter().map(|&index| on_wire[index]),
                description,
            );
            if units.len() == on_wire.len() {
                return names;
            }
            union.branches.push(names);
            union.routes.push(Route::Members(units));
        }
        for (index, &(name, variant)) in on_wire.iter().enumerate().filter(|(_, v)| !is_member(v.1))
        {
            let (branch, route) = if is_other(variant) {
                let known = on_wire
                    .iter()
                    .filter(|(_, known)| !known.other && !known.untagged);
                (
                    self.other(members(context, known.copied(), |_| None)),
                    Route::Unit(index),
                )
            } else {
                self.branch(context, tagging(variant), (index, name, variant))
            };
            union.branches.push(branch.with_rules(variant.rules));
            union.routes.push(route);
        }
        NodeKind::Union(union).into()
    }

    /// The branch of `#[serde(other)]`: any tag but the known ones, with any content.
    fn other(&self, known: Shape) -> Shape {
        let tag = Shape::string().edit(|node| node.also.push(Assertion::Not(known)));
        match self.tagging {
            Tagging::Internal(key) | Tagging::Adjacent(key, _) => Shape::object([(key, tag)]),
            Tagging::External | Tagging::Untagged => tag,
        }
    }

    fn branch(
        &self,
        context: &mut Context,
        tagging: Tagging<'_>,
        (index, name, variant): (usize, &str, &DerivedVariant<'_>),
    ) -> (Shape, Route) {
        let tag = members(context, [(name, variant)].into_iter(), |_| None);
        let tag = |key| Property::required(key, tag);
        let content = |context: &mut Context| {
            context.placed(Placement::Apart, |c| self.body(c, &variant.body, None))
        };
        let object = |properties| Shape::from(NodeKind::Object(self.object(properties)));
        match (tagging, &variant.body) {
            (Tagging::Untagged, DerivedBody::Unit) => (NodeKind::Null.into(), Route::Unit(index)),
            (Tagging::Untagged, body) => (self.body(context, body, None), Route::Direct(index)),
            (Tagging::External, _) => {
                let mut only = Property::required(name, content(context));
                only.aliases = aliases(context, variant.aliases);
                (object(vec![only]).strict(), Route::Inside(index))
            }
            (Tagging::Internal(key) | Tagging::Adjacent(key, _), DerivedBody::Unit) => {
                (object(vec![tag(key)]), Route::Unit(index))
            }
            (Tagging::Internal(key), DerivedBody::Newtype(field)) => {
                let part = Part {
                    optional: false,
                    ..field.part(context)
                };
                (
                    flatten(&self.object(vec![tag(key)]), &[part], ClosedBy::OwnerOrPart),
                    Route::Flattened(index),
                )
            }
            (Tagging::Internal(key), body) => (
                self.body(context, body, Some(tag(key))),
                Route::Direct(index),
            ),
            (Tagging::Adjacent(key, content_key), _) => {
                let content = Property::required(content_key, content(context));
                (object(vec![tag(key), content]), Route::Inside(index))
            }
        }
    }
}

/// The description of a unit variant, as a member of a JSON Schema `enum`.
fn description(variant: &DerivedVariant<'_>) -> Option<Arc<str>> {
    let notes = Shape::unknown().with_rules(variant.rules).notes().clone();
    let deprecated = notes.deprecated.then_some("Deprecated.");
    let sentences: Vec<_> = notes
        .description
        .as_deref()
        .into_iter()
        .chain(deprecated)
        .collect();
    (!sentences.is_empty()).then(|| sentences.join(" ").into())
}

/// The names of some variants as an enum.
fn members<'a>(
    context: &Context,
    variants: impl Iterator<Item = (&'a str, &'a DerivedVariant<'a>)> + Clone,
    description: fn(&DerivedVariant<'_>) -> Option<Arc<str>>,
) -> Shape {
    let mut members = Members::described(
        variants
            .clone()
            .map(|(name, v)| (name.into(), description(v))),
    );
    for (index, (_, variant)) in variants.enumerate() {
        members.aliases.extend(
            aliases(context, variant.aliases)
                .into_iter()
                .map(|a| (a, index)),
        );
    }
    NodeKind::Enum(members).into()
}

/// In an encoded value, stands for a field whose wire form is not known.
pub(crate) const UNKNOWN: &str = "\0unknown";

pub(crate) fn has_unknown(encoded: &Value) -> bool {
    match encoded {
        Value::Array(items) => items.iter().any(has_unknown),
        Value::Object(entries) => entries.values().any(has_unknown),
        scalar => scalar == UNKNOWN,
    }
}
