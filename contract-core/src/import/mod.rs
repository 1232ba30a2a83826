//! JSON Schema as a shape. A keyword that asserts something is enforced or refused, never ignored.

mod draft;
mod evaluated;
mod kinds;
mod references;
mod resources;
pub(crate) mod schemars;
mod unevaluated;

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use self::draft::SchemaDraft;
use self::references::References;
use self::resources::Resources;
use crate::decode::{Options, measure};
use crate::issue::pointer_step;
use crate::shape::combine::intersect;
use crate::shape::combine::intersect_all;
use crate::shape::{
    ANY, Assertion, Extra, JsonTypes, Length, Members, NodeKind, Object, Pattern, Property, Shape,
    ShapeError, Union,
};

type Imported<T = Shape> = Result<T, ShapeError>;

/// How deep subschemas may nest.
const MAX_DEPTH: usize = Options::EXACT.max_depth;

const UNSUPPORTED: &[&str] = &[
    "$dynamicRef",
    "$recursiveRef",
    "divisibleBy",
    "disallow",
    "extends",
];

impl Shape {
    /// Imports JSON Schema: 2020-12 back to draft-04, and OpenAPI 3.0's `nullable`.
    /// Nothing is fetched.
    ///
    /// ```
    /// use contract_core::Shape;
    /// use serde_json::json;
    ///
    /// let shape = Shape::from_schema(&json!({"type": "array", "items": {"type": "integer"}}))?;
    /// assert!(shape.decode("[1, 2.5]").is_err());
    ///
    /// let refused = Shape::from_schema(&json!({"$ref": "other.json"})).unwrap_err();
    /// assert_eq!(refused.keyword(), "$ref");
    /// # Ok::<(), contract_core::ShapeError>(())
    /// ```
    ///
    /// # Errors
    /// If a keyword is malformed or cannot be enforced, or the schema is past a limit.
    pub fn from_schema(schema: &Value) -> Result<Self, ShapeError> {
        let mut shape = Self::imported(schema, Source::Anyone)?;
        if shape.holds_secret() {
            let with_secrets = shape.to_schema();
            shape = shape.without_shown_secrets();
            // The schema as it was written has a secret in a default or an example.
            if shape.to_schema() != with_secrets {
                return Ok(shape);
            }
        }
        // The last step of an import edits the root, so no other shape shares this node.
        shape.node.cache.source.get_or_init(|| schema.clone());
        Ok(shape)
    }

    fn imported(schema: &Value, source: Source) -> Imported {
        // A property is two levels of JSON, and a constant may add more.
        let size = measure(schema, 2 * MAX_DEPTH + 32).ok_or_else(|| too_deep("#"))?;
        if size > Options::EXACT.max_bytes {
            return Err(ShapeError::new(
                "",
                "#",
                "is larger than the limit of 64 MiB",
            ));
        }
        let importer = Importer {
            root: schema,
            source,
            resources: Resources::of(schema),
            references: References::default(),
            patterns: HashMap::new(),
            depth: 0,
            evaluation_budget: evaluated::MAX_EVALUATION_COST,
        };
        importer.document()
    }
}

fn too_deep(place: &str) -> ShapeError {
    ShapeError::new(
        "",
        place,
        format!("nests deeper than the limit of {MAX_DEPTH} levels"),
    )
}

/// Who wrote a schema.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Anyone,
    /// Its patterns may be in the regex crate's syntax, and its `uri` is a `Url`.
    Schemars,
}

struct Importer<'j> {
    root: &'j Value,
    source: Source,
    resources: Resources<'j>,
    references: References,
    patterns: HashMap<&'j str, Arc<Pattern>>,
    depth: usize,
    evaluation_budget: usize,
}

/// One schema object, and where it is.
#[derive(Clone, Copy)]
struct SchemaObject<'j, 'p> {
    map: &'j Map<String, Value>,
    place: &'p str,
    draft: SchemaDraft,
}

impl<'j> SchemaObject<'j, '_> {
    /// Some generators write `null` for a keyword that they leave out.
    fn get(&self, keyword: &str) -> Option<&'j Value> {
        self.get_or_null(keyword).filter(|value| !value.is_null())
    }

    fn get_or_null(&self, keyword: &str) -> Option<&'j Value> {
        self.map.get(keyword).filter(|_| self.draft.has(keyword))
    }

    fn error(&self, keyword: &str, cause: impl Into<String>) -> ShapeError {
        ShapeError::new(keyword, self.place, cause)
    }

    fn read<T>(
        &self,
        keyword: &str,
        wanted: &str,
        read: impl FnOnce(&'j Value) -> Option<T>,
    ) -> Imported<Option<T>> {
        let value = self.get(keyword).map(|value| {
            read(value).ok_or_else(|| self.error(keyword, format!("must be {wanted}")))
        });
        value.transpose()
    }

    fn length(&self, min: &str, max: &str) -> Imported<Length> {
        // Gemini writes counts as strings.
        let count = |value: &Value| {
            let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
            (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
        };
        let [min, max] =
            [min, max].map(|keyword| self.read(keyword, "a whole number, zero or more", count));
        Ok(Length {
            min: min?.unwrap_or(0),
            max: max?.unwrap_or(usize::MAX),
        })
    }
}

impl<'j> Importer<'j> {
    /// `allowed` are the types that the schemas around this one leave possible.
    fn import(&mut self, schema: &'j Value, place: &str, allowed: JsonTypes) -> Imported {
        let map = match schema {
            Value::Bool(true) => return Ok(ANY.clone()),
            Value::Bool(false) => return Ok(NodeKind::Never.into()),
            Value::Object(_) if self.depth >= MAX_DEPTH => return Err(too_deep(place)),
            Value::Object(map) => map,
            _ => return Err(ShapeError::new("", place, "must be an object or a boolean")),
        };
        let keywords = self.keywords(map, place);
        self.depth += 1;
        let shape = self.assertions(keywords, allowed);
        self.depth -= 1;
        shape.map(|shape| with_notes(shape, keywords))
    }

    fn keywords<'p>(&self, map: &'j Map<String, Value>, place: &'p str) -> SchemaObject<'j, 'p> {
        let draft = self.resources.around(place).draft;
        SchemaObject { map, place, draft }
    }

    fn child(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        keyword: &str,
        allowed: JsonTypes,
    ) -> Imported<Option<Shape>> {
        let Some(schema) = keywords.get(keyword) else {
            return Ok(None);
        };
        self.import(schema, &format!("{}/{keyword}", keywords.place), allowed)
            .map(Some)
    }

    fn list(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        keyword: &str,
        allowed: JsonTypes,
    ) -> Imported<Option<Vec<Shape>>> {
        let Some(schemas) = keywords.read(keyword, "an array of schemas", Value::as_array)? else {
            return Ok(None);
        };
        let mut shapes = Vec::new();
        for (index, schema) in schemas.iter().enumerate() {
            shapes.push(self.import(
                schema,
                &format!("{}/{keyword}/{index}", keywords.place),
                allowed,
            )?);
        }
        Ok(Some(shapes))
    }

    fn assertions(&mut self, keywords: SchemaObject<'j, '_>, allowed: JsonTypes) -> Imported {
        let reference = self.reference(keywords)?;
        if let Some(shape) = reference
            .as_ref()
            .filter(|_| keywords.draft.ignores_ref_siblings())
        {
            return Ok(shape.clone());
        }
        let (shape, types) = self.own_shape(keywords, allowed)?;
        self.combined(
            keywords,
            match reference {
                Some(reference) => intersect(shape, reference),
                None => shape,
            },
            types,
        )
    }

    fn combined(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        mut shape: Shape,
        types: JsonTypes,
    ) -> Imported {
        if let Some(parts) = self.list(keywords, "allOf", types)? {
            shape = intersect(shape, intersect_all(&parts));
        }
        for (keyword, exclusive) in [("anyOf", false), ("oneOf", true)] {
            if let Some(branches) = self.list(keywords, keyword, types)? {
                shape = intersect(
                    shape,
                    Shape::simplest(Union {
                        branches,
                        exclusive,
                        ..Union::default()
                    }),
                );
            }
        }
        let conditions = self.conditions(keywords, types)?;
        let shape = self.without_unevaluated(keywords, narrowed(shape, keywords, conditions)?)?;
        Ok(
            match keywords.read("nullable", "a boolean", Value::as_bool)? {
                Some(true) => shape.nullable(),
                _ => shape,
            },
        )
    }

    fn conditions(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        types: JsonTypes,
    ) -> Imported<Vec<Assertion>> {
        let mut found = Vec::from_iter(self.child(keywords, "not", types)?.map(Assertion::Not));
        if let Some(when) = self.child(keywords, "if", types)? {
            let then = self
                .child(keywords, "then", types)?
                .unwrap_or_else(Shape::unknown);
            let otherwise = self
                .child(keywords, "else", types)?
                .unwrap_or_else(Shape::unknown);
            found.push(Assertion::If {
                when,
                then,
                otherwise,
            });
        }
        if let Some(item) = self.child(keywords, "contains", JsonTypes::ALL)? {
            let mut count = keywords.length("minContains", "maxContains")?;
            count.min = if keywords.get("minContains").is_some() {
                count.min
            } else {
                1
            };
            found.push(Assertion::Contains { item, count });
        }
        self.dependencies(keywords, &mut found)?;
        Ok(found)
    }

    fn dependencies(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        found: &mut Vec<Assertion>,
    ) -> Imported<()> {
        for keyword in ["dependentRequired", "dependentSchemas", "dependencies"] {
            for (key, rule) in keywords
                .read(keyword, "an object", Value::as_object)?
                .into_iter()
                .flatten()
            {
                let then = match rule.as_array() {
                    Some(names) => requiring(
                        kinds::names(names)
                            .ok_or_else(|| keywords.error(keyword, "must list names"))?,
                    ),
                    None => self.import(
                        rule,
                        &format!("{}/{keyword}/{}", keywords.place, pointer_step(key)),
                        JsonTypes::OBJECT,
                    )?,
                };
                found.push(Assertion::If {
                    when: requiring(vec![key]),
                    then,
                    otherwise: Shape::unknown(),
                });
            }
        }
        Ok(())
    }
}

fn requiring(mut names: Vec<&str>) -> Shape {
    names.sort_unstable();
    names.dedup();
    let properties = names
        .into_iter()
        .map(|name| Property::required(name, ANY.clone()));
    NodeKind::Object(Object::new(properties.collect(), Extra::Unstated)).into()
}

/// Applies the keywords that hold no subschema of their own, and the conditions.
fn narrowed(
    mut shape: Shape,
    keywords: SchemaObject<'_, '_>,
    conditions: Vec<Assertion>,
) -> Imported {
    let asserts = |keyword: &&&str| {
        keywords
            .get(keyword)
            .is_some_and(|value| *value != true && *value != Value::Object(Map::new()))
    };
    if let Some(keyword) = UNSUPPORTED.iter().find(asserts) {
        return Err(keywords.error(
            keyword,
            "is not supported, so the schema cannot be enforced",
        ));
    }
    let listed = keywords.read("enum", "an array", Value::as_array)?.cloned();
    for values in listed.into_iter().chain(
        keywords
            .get_or_null("const")
            .map(|value| vec![value.clone()]),
    ) {
        shape = intersect(shape, NodeKind::Enum(Members::new(values)).into());
    }
    for condition in conditions {
        shape = match condition {
            Assertion::Not(excluded) if excluded.is_any() => NodeKind::Never.into(),
            // With a condition of its own, it is no longer the type that `$ref` named.
            condition => shape
                .asserting(condition)
                .edit(|node| node.notes.name = None),
        };
    }
    Ok(shape)
}

fn with_notes(shape: Shape, keywords: SchemaObject<'_, '_>) -> Shape {
    let notes = crate::shape::Notes {
        description: keywords
            .get("description")
            .and_then(Value::as_str)
            .map(str::trim)
            .filter(|text| !text.is_empty())
            .map(Into::into),
        default: keywords.map.get("default").cloned(),
        examples: keywords
            .get("examples")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .chain(keywords.get("example"))
            .cloned()
            .collect::<Vec<_>>(),
        deprecated: keywords
            .get("deprecated")
            .is_some_and(|value| *value == true),
        encoding: keywords
            .get("contentEncoding")
            .and_then(Value::as_str)
            .map(Into::into),
        extensions: (keywords.map.iter())
            .filter(|(key, _)| key.starts_with("x-"))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect::<Vec<_>>(),
        ..Default::default()
    };
    let is_secret = keywords.get("writeOnly").is_some_and(|it| *it == true)
        || keywords.get("format").is_some_and(|it| *it == "password");
    shape.edit(|node| {
        node.notes.overlay(&notes);
        node.secret |= is_secret;
    })
}
