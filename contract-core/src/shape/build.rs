//! The public constructors and modifiers of a [`Shape`].

use std::fmt;

use serde_json::Value;

use super::{
    ANY, ArrayRules, Extra, Length, Members, NodeKind, NumberRules, Object, Property, Rule, Shape,
    StringRules,
};

/// Why a shape could not be built or imported.
///
/// ```
/// use contract_core::Shape;
///
/// let error = Shape::from_schema(&serde_json::json!({"$ref": "#/$defs/Gone"})).unwrap_err();
/// assert!(error.to_string().contains("Gone"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShapeError {
    keyword: String,
    place: String,
    cause: String,
}

impl ShapeError {
    pub(crate) fn new(keyword: &str, place: &str, cause: impl Into<String>) -> Self {
        Self {
            keyword: keyword.to_owned(),
            place: place.to_owned(),
            cause: cause.into(),
        }
    }

    /// The schema keyword at fault; empty when the schema as a whole is.
    pub fn keyword(&self) -> &str {
        &self.keyword
    }

    /// The schema that holds the keyword, such as `#/properties/size`.
    pub fn place(&self) -> &str {
        &self.place
    }
}

impl fmt::Display for ShapeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = super::printable(&self.place, 400);
        match self.keyword.as_str() {
            "" => write!(f, "the schema at {place} {}", self.cause),
            keyword => write!(f, "`{keyword}` at {place} {}", self.cause),
        }
    }
}

impl std::error::Error for ShapeError {}

/// Constructors.
impl Shape {
    /// Any string.
    pub fn string() -> Self {
        NodeKind::String(StringRules::default()).into()
    }

    /// Any number.
    pub fn number() -> Self {
        NodeKind::Number(NumberRules::ANY).into()
    }

    /// A whole number.
    pub fn integer() -> Self {
        NodeKind::Number(NumberRules::INTEGER).into()
    }

    /// `true` or `false`.
    pub fn boolean() -> Self {
        NodeKind::Boolean.into()
    }

    /// An RFC 3339 date and time with an offset, such as `2025-01-31T09:30:00Z`.
    pub fn date_time() -> Self {
        Self::string().format("date-time")
    }

    /// A calendar date, such as `2025-01-31`.
    pub fn date() -> Self {
        Self::string().format("date")
    }

    /// No value: the output of a tool that returns nothing. It is `null` on the wire.
    pub fn void() -> Self {
        NodeKind::Void.into()
    }

    /// Any JSON value.
    pub fn unknown() -> Self {
        ANY.clone()
    }

    /// An object. A property is required unless it is [`optional`](Self::optional) or has a
    /// [`default`](Self::default); of two with one name, the later stands.
    pub fn object<K: AsRef<str>>(properties: impl IntoIterator<Item = (K, Shape)>) -> Self {
        let mut all: Vec<Property> = Vec::new();
        let mut places = std::collections::HashMap::new();
        for (name, shape) in properties {
            let required = !shape.node.optional;
            let property = Property::new(name.as_ref(), shape, required);
            let place = *places.entry(property.name.clone()).or_insert(all.len());
            match all.get_mut(place) {
                Some(earlier) => *earlier = property,
                None => all.push(property),
            }
        }
        NodeKind::Object(Object::new(all, Extra::Unstated)).into()
    }

    /// An object with any keys, whose values are all `value`.
    pub fn map(value: Shape) -> Self {
        NodeKind::Object(Object::new(Vec::new(), Extra::Entry(value))).into()
    }

    /// An array of `items`.
    pub fn array(items: Shape) -> Self {
        NodeKind::Array(ArrayRules {
            prefix: Vec::new(),
            items,
            length: Length::ANY,
            unique: false,
        })
        .into()
    }

    /// An array with exactly these items, in order.
    pub fn tuple(items: impl IntoIterator<Item = Shape>) -> Self {
        let prefix: Vec<_> = items.into_iter().collect();
        let length = Length {
            min: prefix.len(),
            max: prefix.len(),
        };
        NodeKind::Array(ArrayRules {
            prefix,
            items: ANY.clone(),
            length,
            unique: false,
        })
        .into()
    }

    /// One of the given values.
    pub fn enumeration<V: Into<Value>>(values: impl IntoIterator<Item = V>) -> Self {
        NodeKind::Enum(Members::new(values.into_iter().map(Into::into))).into()
    }

    /// A value that fits at least one branch. Objects that differ in a constant property are
    /// read as a tagged union.
    pub fn union(branches: impl IntoIterator<Item = Shape>) -> Self {
        Self::any_of(branches.into_iter().collect())
    }
}

/// Modifiers.
impl Shape {
    /// Also accepts `null`.
    #[must_use]
    pub fn nullable(self) -> Self {
        self.edit(|node| node.nullable = true)
    }

    /// As a property, may be absent.
    #[must_use]
    pub fn optional(self) -> Self {
        self.edit(|node| node.optional = true)
    }

    /// As a property, may be absent and then has this value.
    #[must_use]
    pub fn default(self, value: impl Into<Value>) -> Self {
        self.optional().with_default(Some(value.into()))
    }

    /// Gives the shape a name, under which TypeScript declares it once.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        self.edit(|node| {
            node.notes.name = (!name.is_empty()).then(|| name.into());
            node.notes
                .type_description
                .clone_from(&node.notes.description);
        })
    }

    /// Sets the description that the model reads.
    #[must_use]
    pub fn describe(self, description: &str) -> Self {
        let description = description.trim();
        self.edit(|node| {
            node.notes.description = (!description.is_empty()).then(|| description.into());
        })
    }

    /// Adds an example.
    #[must_use]
    pub fn example(self, value: impl Into<Value>) -> Self {
        self.with_example(value.into())
    }

    /// Marks the shape as deprecated.
    #[must_use]
    pub fn deprecated(self) -> Self {
        self.with_rule(Rule::Deprecated)
    }

    /// Keeps the value out of every message, and unpublishes each default and example that holds
    /// any of it. A default is still filled in.
    #[must_use]
    pub fn secret(self) -> Self {
        self.with_rule(Rule::Secret)
    }

    /// Allows every repair here and below.
    #[must_use]
    pub fn lenient(self) -> Self {
        self.with_rule(Rule::Lenient)
    }

    /// Refuses keys that an object does not name. A map keeps its entries.
    #[must_use]
    pub fn strict(self) -> Self {
        self.resolved().edit(|node| match &mut node.kind {
            NodeKind::Object(object) if object.extra.shape().is_none() => {
                object.extra = Extra::Refused;
            }
            NodeKind::Union(union) => union
                .branches
                .iter_mut()
                .for_each(|b| *b = b.clone().strict()),
            _ => {}
        })
    }
}
