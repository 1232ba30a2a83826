//! A derived type as the macro states it, and the shape that follows from serde's layouts.

use std::any::TypeId;
use std::sync::Arc;

use serde_json::Value;

use super::flatten::{ClosedBy, Part, flatten};
use super::{
    Assertion, Context, Extra, Length, Members, NodeKind, Object, Placement, Property, Rereading,
    Route, Rule, Shape, Union,
};

/// One thing for reading and one for writing; `None` where it is skipped.
pub type Sides<T> = [Option<T>; 2];

/// How to get the shape of the Rust type in a field.
#[derive(Clone, Copy)]
pub struct FieldType {
    pub shape: fn(&mut Context) -> Shape,
    /// For an `Option`, the shape of its content.
    pub present: Option<fn(&mut Context) -> Shape>,
}

pub struct Item<'a> {
    pub name: &'a str,
    pub rules: &'a [Rule<'a>],
    pub strict: bool,
    pub tagging: Tagging<'a>,
    /// `from`, `try_from` and `into`.
    pub converted: Sides<FieldType>,
    pub rereading: Rereading,
    pub data: Data<'a>,
}

pub enum Data<'a> {
    /// With the names that a `tag` on the struct carries.
    Struct([&'a str; 2], Body<'a>),
    Enum(&'a [Variant<'a>]),
}

#[derive(Clone, Copy)]
pub enum Tagging<'a> {
    External,
    Internal(&'a str),
    Adjacent(&'a str, &'a str),
    Untagged,
}

pub enum Body<'a> {
    Unit,
    Newtype(&'a Field<'a>),
    Tuple(&'a [Field<'a>]),
    Named(&'a [Field<'a>]),
}

pub struct Variant<'a> {
    pub names: Sides<&'a str>,
    pub aliases: &'a [&'a str],
    pub rules: &'a [Rule<'a>],
    pub untagged: bool,
    pub other: bool,
    pub body: Body<'a>,
}

pub struct Field<'a> {
    pub name: &'a str,
    pub ty: FieldType,
    pub rules: &'a [Rule<'a>],
    /// Most fields need nothing more, and cost less to compile without it.
    pub more: &'a More<'a>,
}

pub struct More<'a> {
    pub skipped: [bool; 2],
    pub output_name: Option<&'a str>,
    pub output_type: Option<FieldType>,
    pub aliases: &'a [&'a str],
    pub flatten: bool,
    /// Null is published, and the key is required unless there is a default.
    pub nullable: bool,
    /// A serde function reads the field, so only a default makes it optional.
    pub custom: bool,
    pub default: Option<fn() -> Option<Value>>,
    /// With `skip_serializing_if`: whether that leaves out `None`.
    pub skips_none: Option<fn() -> bool>,
}

impl More<'_> {
    pub const NONE: More<'static> = More {
        skipped: [false; 2],
        output_name: None,
        output_type: None,
        aliases: &[],
        flatten: false,
        nullable: false,
        custom: false,
        default: None,
        skips_none: None,
    };
}

fn side(context: &Context) -> usize {
    usize::from(context.is_output())
}

pub fn describe(context: &mut Context, id: TypeId, item: &Item<'_>) -> Shape {
    context.named_by_id(id, item.name, &|context| {
        let shape = match (item.converted[side(context)], &item.data) {
            (Some(wire), _) if item.strict => (wire.shape)(context).strict(),
            (Some(wire), _) => (wire.shape)(context),
            (None, Data::Enum(variants)) => item.enumeration(context, variants),
            (None, Data::Struct(names, body)) => {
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
        let shape = shape.with_rules(item.rules);
        if context.is_output() {
            shape.reread(item.rereading)
        } else {
            shape
        }
    })
}

impl Field<'_> {
    fn ty(&self, context: &Context) -> FieldType {
        self.more
            .output_type
            .filter(|_| context.is_output())
            .unwrap_or(self.ty)
    }

    fn shape(&self, context: &mut Context) -> Shape {
        (self.ty(context).shape)(context).with_rules(self.rules)
    }

    fn property(&self, context: &mut Context) -> Property {
        let (ty, more, output) = (self.ty(context), self.more, context.is_output());
        let (required, hides_none) = match (output, more.skips_none) {
            (true, Some(skips_none)) => (false, skips_none()),
            (true, None) => (true, false),
            (false, _) => {
                let may_be_absent = ty.present.is_some() && !more.nullable && !more.custom;
                let optional = may_be_absent || more.default.is_some();
                (!optional, optional && !more.nullable)
            }
        };
        let describe = ty.present.filter(|_| hides_none).unwrap_or(ty.shape);
        let mut shape = context
            .placed(Placement::Apart, describe)
            .with_rules(self.rules);
        if let Some(make) = more.default.filter(|_| !output) {
            // A default that differs from call to call, such as a fresh id, is not published.
            let default =
                make().filter(|value| !has_unknown(value) && Some(value) == make().as_ref());
            let default = default.filter(|value| !(hides_none && value.is_null()));
            shape = shape.with_default(default);
        }
        let name = more.output_name.filter(|_| output).unwrap_or(self.name);
        Property {
            aliases: aliases(context, more.aliases),
            is_option: ty.present.is_some(),
            ..Property::new(name, shape, required)
        }
    }

    fn part(&self, context: &mut Context) -> Part {
        let ty = self.ty(context);
        let describe = ty.present.unwrap_or(ty.shape);
        let shape = context.placed(Placement::Flattened, |context| {
            describe(context).with_rules(self.rules)
        });
        let skippable = context.is_output() && self.more.skips_none.is_some();
        Part {
            shape,
            optional: ty.present.is_some() || skippable,
        }
    }
}

fn aliases(context: &Context, names: &[&str]) -> Vec<Arc<str>> {
    names
        .iter()
        .filter(|_| !context.is_output())
        .map(|&name| name.into())
        .collect()
}

impl Item<'_> {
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

    fn body(&self, context: &mut Context, body: &Body<'_>, tag: Option<Property>) -> Shape {
        let side = side(context);
        let shown = |field: &&Field<'_>| !field.more.skipped[side];
        match body {
            Body::Unit => NodeKind::Null.into(),
            Body::Newtype(field) if self.strict => field.shape(context).strict(),
            Body::Newtype(field) => field.shape(context),
            Body::Tuple(fields) => {
                let fields: Vec<_> = fields.iter().filter(shown).collect();
                let needed = |field: &&Field<'_>| side == 1 || field.more.default.is_none();
                let min = fields.iter().rposition(needed).map_or(0, |last| last + 1);
                let items = fields
                    .iter()
                    .map(|field| context.placed(Placement::Apart, |c| field.shape(c)));
                Shape::tuple(items).edit(|node| {
                    if let NodeKind::Array(array) = &mut node.kind {
                        array.length = Length {
                            min,
                            ..array.length
                        };
                    }
                })
            }
            Body::Named(fields) => {
                let (mut own, mut parts) = (Vec::from_iter(tag), Vec::new());
                for field in fields.iter().filter(shown) {
                    if field.more.flatten {
                        parts.push(field.part(context));
                    } else {
                        own.push(field.property(context));
                    }
                }
                flatten(&self.object(own), &parts, ClosedBy::Owner)
            }
        }
    }

    fn enumeration(&self, context: &mut Context, variants: &[Variant<'_>]) -> Shape {
        let side = side(context);
        let shown = variants
            .iter()
            .filter_map(|variant| Some((variant.names[side]?, variant)));
        let shown: Vec<_> = shown.collect();
        let tagging = |v: &Variant<'_>| {
            if v.untagged {
                Tagging::Untagged
            } else {
                self.tagging
            }
        };
        let is_other = |variant: &Variant<'_>| variant.other && side == 0;
        let is_member = |variant: &Variant<'_>| {
            matches!(
                (tagging(variant), &variant.body),
                (Tagging::External, Body::Unit)
            ) && !is_other(variant)
        };

        let mut union = Union::default();
        let units: Vec<_> = (0..shown.len())
            .filter(|&index| is_member(shown[index].1))
            .collect();
        if !units.is_empty() {
            let names = members(
                context,
                units.iter().map(|&index| shown[index]),
                description,
            );
            if units.len() == shown.len() {
                return names;
            }
            union.branches.push(names);
            union.routes.push(Route::Members(units));
        }
        for (index, &(name, variant)) in shown.iter().enumerate().filter(|(_, v)| !is_member(v.1)) {
            let (branch, route) = if is_other(variant) {
                let known = shown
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
        (index, name, variant): (usize, &str, &Variant<'_>),
    ) -> (Shape, Route) {
        let tag = members(context, [(name, variant)].into_iter(), |_| None);
        let tag = |key| Property::required(key, tag);
        let content = |context: &mut Context| {
            context.placed(Placement::Apart, |c| self.body(c, &variant.body, None))
        };
        let object = |properties| Shape::from(NodeKind::Object(self.object(properties)));
        match (tagging, &variant.body) {
            (Tagging::Untagged, Body::Unit) => (NodeKind::Null.into(), Route::Unit(index)),
            (Tagging::Untagged, body) => (self.body(context, body, None), Route::Direct(index)),
            (Tagging::External, _) => {
                let mut only = Property::required(name, content(context));
                only.aliases = aliases(context, variant.aliases);
                (object(vec![only]).strict(), Route::Inside(index))
            }
            (Tagging::Internal(key) | Tagging::Adjacent(key, _), Body::Unit) => {
                (object(vec![tag(key)]), Route::Unit(index))
            }
            (Tagging::Internal(key), Body::Newtype(field)) => {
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

/// What is said of a unit variant among the members of an enum.
fn description(variant: &Variant<'_>) -> Option<Arc<str>> {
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
    variants: impl Iterator<Item = (&'a str, &'a Variant<'a>)> + Clone,
    description: fn(&Variant<'_>) -> Option<Arc<str>>,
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
