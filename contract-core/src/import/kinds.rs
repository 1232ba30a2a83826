//! `type`, and the keywords that belong to one type.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::Source;
use super::{Imported, Importer, SchemaObject};
use crate::issue::pointer_step;
use crate::shape::combine::intersect;
use crate::shape::{
    ANY, ArrayRules, Constraint, Extra, IntegerType, JsonTypes, Limit, NodeKind, Num, NumberRules,
    Object, Pattern, Property, Shape, StringRules, Union,
};

pub(super) fn names(values: &[Value]) -> Option<Vec<&str>> {
    values.iter().map(Value::as_str).collect()
}

/// Which numbers `type` allows.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    Whole,
    All,
}

/// What `type` says.
fn declared(keywords: SchemaObject<'_, '_>) -> Imported<Option<(JsonTypes, Numbers)>> {
    let listed =
        |value| names(Value::as_array(value).map_or(std::slice::from_ref(value), Vec::as_slice));
    let Some(listed) = keywords.read("type", "a type's name, or an array of them", listed)? else {
        return Ok(None);
    };
    let (mut types, mut numbers) = (JsonTypes::NONE, Numbers::Whole);
    for name in listed {
        // Gemini writes them in upper case.
        let lower = name.to_ascii_lowercase();
        if lower == "number" {
            numbers = Numbers::All;
        }
        let known = JsonTypes::NAMED
            .iter()
            .find(|(_, known)| *known == lower.replace("integer", "number"));
        let unknown = || {
            keywords.error(
                "type",
                format!("names no JSON type: {}", crate::issue::quote(name)),
            )
        };
        types = types | known.ok_or_else(unknown)?.0;
    }
    Ok(Some((types, numbers)))
}

fn number(keywords: SchemaObject<'_, '_>, numbers: Numbers) -> Imported {
    let read =
        |value: &Value| Num::of(value.as_number()?).filter(|number| number.to_f64().is_finite());
    let mut rules = if numbers == Numbers::Whole {
        NumberRules::INTEGER
    } else {
        NumberRules::ANY
    };
    for (inclusive, exclusive, inside) in [
        ("minimum", "exclusiveMinimum", Ordering::Greater),
        ("maximum", "exclusiveMaximum", Ordering::Less),
    ] {
        // In draft-04, the exclusive keyword is a switch on the other.
        let switch = keywords.get(exclusive).and_then(Value::as_bool);
        if let Some(value) = keywords.read(inclusive, "a number", read)? {
            rules.limit(
                Limit {
                    value,
                    exclusive: switch == Some(true),
                },
                inside,
            );
        }
        if switch.is_none()
            && let Some(value) = keywords.read(exclusive, "a number", read)?
        {
            rules.limit(
                Limit {
                    value,
                    exclusive: true,
                },
                inside,
            );
        }
    }
    if let Some(step) = keywords.read("multipleOf", "a number above zero", |v| {
        read(v).filter(|n| n.to_f64() > 0.0)
    })? {
        rules.set_step(step);
    }
    let format = keywords.get("format").and_then(Value::as_str);
    let shape = Shape::from(NodeKind::Number(rules));
    Ok(shape.edit(|node| node.integer_type = format.and_then(IntegerType::named)))
}

/// The shapes of the possible types as one.
fn joined(mut branches: Vec<Shape>, declared: Option<JsonTypes>, types: JsonTypes) -> Shape {
    if declared.is_none() && branches.iter().all(Shape::is_bare) {
        ANY.clone()
    } else if declared.is_none() && types == JsonTypes::ALL {
        NodeKind::Union(Union {
            branches,
            typeless: true,
            ..Union::default()
        })
        .into()
    } else if branches.len() == 1 {
        branches.remove(0)
    } else {
        Shape::simplest_any_of(branches)
    }
}

impl<'j> Importer<'j> {
    /// What the schema says without its applicators, and the types that this leaves.
    pub(super) fn own_shape(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        allowed: JsonTypes,
    ) -> Imported<(Shape, JsonTypes)> {
        let declared = declared(keywords)?;
        let types = declared.map_or(allowed, |(types, _)| types);
        let mut branches = Vec::new();
        for (single, _) in JsonTypes::NAMED
            .into_iter()
            .filter(|(single, _)| types.has(*single))
        {
            branches.push(match single {
                JsonTypes::STRING => self.string(keywords),
                JsonTypes::NUMBER => number(
                    keywords,
                    declared.map_or(Numbers::All, |(_, numbers)| numbers),
                ),
                JsonTypes::OBJECT => self.object(keywords),
                JsonTypes::ARRAY => self.array(keywords),
                JsonTypes::BOOLEAN => Ok(Shape::boolean()),
                _ => Ok(Shape::null()),
            }?);
        }
        Ok((
            joined(branches, declared.map(|(types, _)| types), types),
            types,
        ))
    }

    pub(super) fn pattern(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        keyword: &str,
        source: &'j str,
    ) -> Imported<Arc<Pattern>> {
        if let Some(known) = self.patterns.get(source) {
            return Ok(known.clone());
        }
        let pattern = Pattern::new(source)
            .map_err(|cause| keywords.error(keyword, format!("cannot be enforced: {cause}")))?;
        Ok(self
            .patterns
            .entry(source)
            .or_insert(Arc::new(pattern))
            .clone())
    }

    fn string(&mut self, keywords: SchemaObject<'j, '_>) -> Imported {
        let source = keywords.read("pattern", "a string", Value::as_str)?;
        let format = keywords.read("format", "a string", Value::as_str)?;
        let mut shape = Shape::from(NodeKind::String(StringRules {
            length: keywords.length("minLength", "maxLength")?,
            ..StringRules::default()
        }));
        let is_of_rust = self.source == Source::Schemars;
        if let Some(source) = source {
            shape = match self.pattern(keywords, "pattern", source) {
                Ok(pattern) => shape.constrain(&Constraint::Pattern(pattern)),
                Err(error) if is_of_rust => {
                    let matches = Pattern::in_rust_syntax(source).map_err(|_| error)?;
                    shape.with_unpublished_regex(source, matches)
                }
                Err(error) => return Err(error),
            };
        }
        Ok(match format {
            Some("uri") if is_of_rust => shape.with_format_check("uri", super::schemars::is_url),
            Some(format) => shape.format(format),
            None => shape,
        })
    }

    fn array(&mut self, keywords: SchemaObject<'j, '_>) -> Imported {
        let (first, rest) = item_keywords(keywords);
        if first == "items" && keywords.get("prefixItems").is_some() {
            return Err(keywords.error("items", "must be one schema beside `prefixItems`"));
        }
        let prefix = self
            .list(keywords, first, JsonTypes::ALL)?
            .unwrap_or_default();
        let items = self.child(keywords, rest, JsonTypes::ALL)?;
        finished_array(keywords, prefix, items.unwrap_or_else(Shape::unknown))
    }

    fn object(&mut self, keywords: SchemaObject<'j, '_>) -> Imported {
        let mut declared = Vec::new();
        for (name, schema) in keywords
            .read("properties", "an object", Value::as_object)?
            .into_iter()
            .flatten()
        {
            let shape = self.import(
                schema,
                &format!("{}/properties/{}", keywords.place, pointer_step(name)),
                JsonTypes::ALL,
            )?;
            // Draft-03's way, which hand-written schemas still use.
            let is_marked = schema.get("required") == Some(&Value::Bool(true));
            // Serde would fill in this default, and the function would get it.
            let has_bad_default = self.source == Source::Schemars
                && (schema.get("default")).is_some_and(|default| shape.refuses_default(default));
            declared.push((name.as_str(), shape, is_marked || has_bad_default));
        }
        let mut patterns = Vec::new();
        for (source, schema) in keywords
            .read("patternProperties", "an object", Value::as_object)?
            .into_iter()
            .flatten()
        {
            let place = format!(
                "{}/patternProperties/{}",
                keywords.place,
                pointer_step(source)
            );
            patterns.push((
                self.pattern(keywords, "patternProperties", source)?,
                self.import(schema, &place, JsonTypes::ALL)?,
            ));
        }
        let extra = self.child(keywords, "additionalProperties", JsonTypes::ALL)?;
        let names = self.child(keywords, "propertyNames", JsonTypes::STRING)?;
        finished_object(keywords, declared, patterns, extra, names)
    }
}

/// The keywords for a tuple's items and for those after them, which 2020-12 renamed.
pub(super) fn item_keywords(keywords: SchemaObject<'_, '_>) -> (&'static str, &'static str) {
    match keywords.get("items") {
        Some(Value::Array(_)) => ("items", "additionalItems"),
        _ => ("prefixItems", "items"),
    }
}

fn finished_array(
    keywords: SchemaObject<'_, '_>,
    prefix: Vec<Shape>,
    mut items: Shape,
) -> Imported {
    let mut length = keywords.length("minItems", "maxItems")?;
    if let NodeKind::Never = items.kind() {
        (length.max, items) = (length.max.min(prefix.len()), ANY.clone());
    }
    let unique = keywords.read("uniqueItems", "a boolean", Value::as_bool)? == Some(true);
    Ok(NodeKind::Array(ArrayRules {
        prefix,
        items,
        length,
        unique,
    })
    .into())
}

fn finished_object(
    keywords: SchemaObject<'_, '_>,
    declared: Vec<(&str, Shape, bool)>,
    patterns: Vec<(Arc<Pattern>, Shape)>,
    extra: Option<Shape>,
    key_shape: Option<Shape>,
) -> Imported {
    let listed = |value: &'_ Value| {
        if value.is_boolean() {
            Some(Vec::new())
        } else {
            names(value.as_array()?).map(|all| all.into_iter().map(str::to_owned).collect())
        }
    };
    let required: Vec<String> = keywords
        .read("required", "an array of names", listed)?
        .unwrap_or_default();
    let mut undeclared: HashSet<_> = required.iter().map(String::as_str).collect();
    let mut object = Object::default();
    object.patterns = patterns;
    let mut properties = Vec::new();
    for (name, shape, is_marked) in declared {
        let shape = object.matching(name).cloned().fold(shape, intersect);
        properties.push(Property::new(
            name,
            shape,
            undeclared.remove(name) || is_marked,
        ));
    }
    for name in required
        .iter()
        .filter(|name| undeclared.remove(name.as_str()))
    {
        let shape = object
            .matching(name)
            .cloned()
            .reduce(intersect)
            .or(extra.clone());
        properties.push(Property::required(
            name,
            shape.unwrap_or_else(Shape::unknown),
        ));
    }
    object.extra = match extra {
        None => Extra::Unstated,
        Some(shape) if matches!(shape.kind(), NodeKind::Never) => Extra::Refused,
        Some(shape) => Extra::Entry(shape),
    };
    let is_any_key = |names: &Shape| {
        names.is_any() || (names.is_bare() && names.possible_types().has(JsonTypes::STRING))
    };
    object.names = key_shape.filter(|names| !is_any_key(names));
    object.count = keywords.length("minProperties", "maxProperties")?;
    Ok(NodeKind::Object(object.with_properties(properties)).into())
}
