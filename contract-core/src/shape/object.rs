use std::collections::HashMap;
use std::sync::Arc;

use super::members::MAX_LINEAR_SEARCH;
use super::{Dependency, Length, Pattern, Shape};

#[derive(Clone)]
pub(crate) struct Property {
    pub name: Arc<str>,
    /// Further keys that are read but not published.
    pub aliases: Vec<Arc<str>>,
    pub shape: Shape,
    pub required: bool,
    /// The Rust field is an `Option`.
    pub is_option: bool,
    /// Read and written, but never published or suggested: `#[schemars(skip)]`.
    pub hidden: bool,
    pub literal: JsonLiteral,
}

/// A key and its colon, or an enum member, as JSON text: to be recognised without tokenizing.
#[derive(Clone)]
pub(crate) struct JsonLiteral {
    text: Box<[u8]>,
    /// The first 16 bytes and which of them count, so that most keys are one comparison.
    head: u128,
    mask: u128,
}

impl JsonLiteral {
    pub(super) fn new(json: String) -> Self {
        let text = json.into_bytes();
        let packed = |byte: fn(u8) -> u8| {
            text.iter()
                .take(16)
                .rev()
                .fold(0, |word, b| word << 8 | u128::from(byte(*b)))
        };
        Self {
            head: packed(|byte| byte),
            mask: packed(|_| 0xFF),
            text: text.into(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Whether the literal has at most 16 bytes, and `chunk` starts with them.
    #[inline(always)]
    pub fn is_short_and_starts(&self, chunk: &[u8; 16]) -> bool {
        u128::from_le_bytes(*chunk) & self.mask == self.head && self.text.len() <= 16
    }

    #[inline(always)]
    pub fn starts(&self, bytes: &[u8]) -> bool {
        match bytes.first_chunk() {
            Some(chunk) if u128::from_le_bytes(*chunk) & self.mask != self.head => false,
            Some(_) if self.text.len() <= 16 => true,
            _ => bytes.starts_with(&self.text),
        }
    }
}

impl Property {
    pub fn required(name: &str, shape: Shape) -> Self {
        Self::new(name, shape, true)
    }

    pub fn optional(name: &str, shape: Shape) -> Self {
        Self::new(name, shape, false)
    }

    /// For where a schema or a type says which of the two it is.
    pub fn new(name: &str, shape: Shape, required: bool) -> Self {
        let literal = JsonLiteral::new(format!("{}:", serde_json::Value::from(name)));
        Self {
            name: name.into(),
            aliases: Vec::new(),
            shape,
            required,
            is_option: false,
            hidden: false,
            literal,
        }
    }
}

/// What becomes of a key that no property or pattern names.
#[derive(Clone, Default)]
pub(crate) enum Extra {
    /// Nothing was said: a derived type skips it and a runtime shape keeps it.
    #[default]
    Unstated,
    Refused,
    /// An entry of a map.
    Entry(Shape),
}

impl Extra {
    pub fn shape(&self) -> Option<&Shape> {
        match self {
            Self::Entry(shape) => Some(shape),
            _ => None,
        }
    }
}

/// A flattened field reads the same object as its owner, in a pass of its own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    /// Answers for the keys: unknown, repeated and renamed ones.
    #[default]
    Whole,
    /// Reads its own properties and passes over the rest.
    Part,
    /// A part that stands for this member of a unit enum.
    Member(usize),
}

#[derive(Clone, Default)]
pub(crate) struct Object {
    pub properties: Vec<Property>,
    pub patterns: Vec<(Arc<Pattern>, Shape)>,
    pub extra: Extra,
    /// What every key must be.
    pub names: Option<Shape>,
    /// The keys that are no properties are secret, though the object as a whole is not.
    pub secret_keys: bool,
    pub count: Length,
    /// The rules of a derived type between its keys. An imported schema has them as assertions.
    pub dependencies: Vec<Dependency>,
    /// How many of the first properties the Rust type reads itself; `parts` read the others.
    pub own: usize,
    pub parts: Vec<Shape>,
    pub role: Role,
    /// One bit for each of the first 64 properties that is required.
    pub required_bits: u64,
    /// The indices of the required properties.
    pub required: Vec<usize>,
    index: HashMap<Arc<str>, usize>,
}

impl Object {
    pub fn new(properties: Vec<Property>, extra: Extra) -> Self {
        Self {
            extra,
            ..Self::default()
        }
        .with_properties(properties)
    }

    pub fn with_properties(mut self, properties: Vec<Property>) -> Self {
        self.own = properties.len();
        let first = properties.iter().take(64).enumerate();
        self.required_bits = first
            .map(|(at, property)| u64::from(property.required) << at)
            .sum();
        self.required = (0..properties.len())
            .filter(|at| properties[*at].required)
            .collect();
        self.index.clear();
        if properties.len() > MAX_LINEAR_SEARCH {
            for (at, property) in properties.iter().enumerate() {
                for key in property.aliases.iter().chain([&property.name]) {
                    self.index.insert(key.clone(), at);
                }
            }
        }
        self.properties = properties;
        self
    }

    #[inline]
    pub fn find(&self, key: &str) -> Option<usize> {
        if self.properties.len() > MAX_LINEAR_SEARCH {
            return self.index.get(key).copied();
        }
        let is_named = |p: &Property| *p.name == *key || p.aliases.iter().any(|a| **a == *key);
        self.properties.iter().position(is_named)
    }

    pub fn property(&self, name: &str) -> Option<&Property> {
        self.find(name).map(|index| &self.properties[index])
    }

    /// The properties that a model may be told about.
    pub fn published(&self) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(|property| !property.hidden)
    }

    /// Whether all that it says is that some keys must be there.
    pub fn only_requires(&self) -> bool {
        let is_bare = |property: &Property| property.required && property.shape.is_any();
        matches!(self.extra, Extra::Unstated)
            && self.count == Length::ANY
            && !self.properties.is_empty()
            && self.properties.iter().all(is_bare)
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.extra, Extra::Refused)
    }

    /// Whether any key may be added, with any value.
    pub fn is_open(&self) -> bool {
        match &self.extra {
            Extra::Unstated => true,
            Extra::Refused => false,
            Extra::Entry(value) => value.is_any(),
        }
    }

    /// The shapes of the patterns that `key` matches.
    pub fn matching<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Shape> {
        self.patterns
            .iter()
            .filter(move |(pattern, _)| pattern.is_match(key))
            .map(|(_, s)| s)
    }
}
