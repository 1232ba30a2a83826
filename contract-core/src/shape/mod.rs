//! The model of a contract. Derived types, the builder and imported schemas all yield a [`Shape`],
//! and everything else reads only that.

mod build;
mod class;
pub(crate) mod combine;
mod context;
#[doc(hidden)]
mod dependency;
#[doc(hidden)]
pub(crate) mod derived;
mod doc;
#[doc(hidden)]
mod field_default;
mod flatten;
#[doc(hidden)]
mod foreign_rule;
mod hidden;
mod json_types;
mod link;
mod members;
mod number;
mod object;
#[doc(hidden)]
mod own_impl;
mod pattern;
mod place;
mod pointer;
mod probe;
mod quote;
mod rereading;
mod rule;
mod secret;
mod union;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, OnceLock};

use contract_text::Format;
use serde_json::Value;

pub use build::ShapeError;
pub(crate) use class::Sort;
pub use class::{Class, Keys};
pub(crate) use context::Placement;
pub use context::{Context, Side};
pub use dependency::Relation;
pub(crate) use dependency::{Dependency, GivenKey, GivenValues};
pub use doc::{Doc, unwrap_doc};
pub use field_default::{FieldDefault, Written};
pub use foreign_rule::ForeignRule;
pub(crate) use foreign_rule::{TextCheck, TextRule, TextRuleKind};
pub(crate) use json_types::JsonTypes;
pub(crate) use link::{Link, Target};
pub(crate) use members::{Members, canonical};
pub use number::Bound;
#[cfg(feature = "import")]
pub(crate) use number::IntegerType;
pub(crate) use number::{Limit, Num, NumberRules};
pub(crate) use object::{Extra, JsonLiteral, Object, Property, Role};
pub(crate) use own_impl::Author;
pub use own_impl::{OwnImpl, SerdeLayout};
pub(crate) use pattern::Pattern;
pub(crate) use place::Place;
pub(crate) use pointer::{pointer_key, pointer_step};
pub(crate) use quote::{joined, printable, quote, quote_value};
pub use rereading::Rereading;
pub(crate) use rule::Constraint;
pub use rule::Rule;
pub(crate) use secret::{MASK, Secrets, Visibility, masked_key};
pub(crate) use union::{Dispatch, Route, Union};

/// A contract as a value: what may be sent, how it is described, and how it is checked.
///
/// Get one from a derived type ([`Contract::input_shape`](crate::Contract::input_shape)), from
/// JSON Schema ([`Shape::from_schema`]) or from the constructors here. Cloning is cheap.
///
/// ```
/// use contract_core::Shape;
///
/// let search = Shape::object([
///     ("query", Shape::string().min_length(1).describe("What to look for.")),
///     ("limit", Shape::integer().minimum(1).maximum(50).default(10)),
/// ]);
/// let arguments = search.decode(r#"{"query": "tea"}"#)?;
/// assert_eq!(arguments["limit"], 10);
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[derive(Clone)]
pub struct Shape {
    pub(crate) node: Arc<Node>,
}

#[derive(Clone, Default)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub nullable: bool,
    /// Set by the builder, and read when the shape becomes a property.
    pub optional: bool,
    pub repairs: Repairs,
    pub secret: bool,
    /// A default that holds a secret or is hidden, and so is not among the notes.
    pub secret_default: Option<Value>,
    /// What must hold besides `kind`.
    pub also: Vec<Assertion>,
    pub notes: Notes,
    /// What the links below lead to. Links are weak, so that a recursive shape can be freed.
    pub targets: Vec<Arc<Target>>,
    /// For a narrowed node: the shape by which the Rust type reads a value that has passed this one.
    pub layout: Option<Shape>,
    /// Where serde code takes other JSON than the Rust type has: the shape of what it gives.
    pub converted: Option<Shape>,
    pub rereading: Rereading,
    /// The Rust type that an imported `format` such as `uint8` names. It asserts nothing.
    #[cfg(feature = "import")]
    #[cfg_attr(not(feature = "tools"), allow(dead_code))]
    pub integer_type: Option<IntegerType>,
    /// Whether `kind` is all that a decoder needs to look at.
    pub plain: bool,
    pub cache: NodeCache,
}

/// What a node is, with the rules of that kind. A union or a link may take several [`JsonTypes`].
#[derive(Clone, Default)]
pub(crate) enum NodeKind {
    #[default]
    Any,
    Never,
    /// Nothing to say: `null` on the wire, no output for a tool.
    Void,
    Null,
    Boolean,
    Number(NumberRules),
    String(StringRules),
    Enum(Members),
    Array(ArrayRules),
    Object(Object),
    Union(Union),
    Link(Link),
}

#[derive(Clone)]
pub(crate) enum Assertion {
    All(Shape),
    Not(Shape),
    If {
        when: Shape,
        then: Shape,
        otherwise: Shape,
    },
    Contains {
        item: Shape,
        count: Length,
    },
}

/// What a reader is told, and no check depends on. None of it is secret.
#[derive(Clone, Default)]
pub(crate) struct Notes {
    pub name: Option<Arc<str>>,
    /// The description that came with the name, before a field gave its own.
    pub type_description: Option<Arc<str>>,
    pub description: Option<Arc<str>>,
    pub default: Option<Value>,
    pub examples: Vec<Value>,
    pub deprecated: bool,
    /// `contentEncoding`.
    pub encoding: Option<Arc<str>>,
    /// The `x-…` keys of a schema, which we carry and do not read.
    pub extensions: Vec<(String, Value)>,
}

/// What is worked out from a node on first use. A copy starts empty, as it is about to be edited.
#[derive(Default)]
pub(crate) struct NodeCache {
    pub expected: OnceLock<Arc<str>>,
    pub key_list: OnceLock<Arc<str>>,
    pub types: OnceLock<JsonTypes>,
    pub admits_null: OnceLock<bool>,
    pub holds_secret: OnceLock<bool>,
    pub holds_default: OnceLock<bool>,
    pub holds_validator: OnceLock<bool>,
    pub holds_lossy_type: OnceLock<bool>,
    /// The properties or members, by what is left of their names without case and separators.
    pub spellings: OnceLock<HashMap<String, Vec<usize>>>,
    /// The first required properties, each with null.
    pub map_template: OnceLock<serde_json::Map<String, Value>>,
    /// The properties that have a default.
    pub defaulted: OnceLock<Vec<usize>>,
    pub default: OnceLock<Option<Value>>,
    pub dispatch: OnceLock<Dispatch>,
    /// The JSON Schema that this very node was imported from, as it was written.
    pub source: OnceLock<Value>,
}

impl Clone for NodeCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Which repairs are allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Repairs(u8);

impl Repairs {
    pub const NONE: Self = Self(0);
    pub const BOOLEAN: Self = Self(1);
    pub const NUMBER: Self = Self(2);
    pub const ALL: Self = Self(7);

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn allow(self, needed: Self) -> bool {
        self.0 & needed.0 == needed.0
    }
}

/// An inclusive range of code points, items or properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Length {
    pub min: usize,
    pub max: usize,
}

impl Length {
    pub const ANY: Self = Self {
        min: 0,
        max: usize::MAX,
    };

    #[inline]
    pub fn contains(self, count: usize) -> bool {
        self.min <= count && count <= self.max
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }
}

impl Default for Length {
    fn default() -> Self {
        Self::ANY
    }
}

#[derive(Clone, Default)]
pub(crate) struct StringRules {
    pub length: Length,
    pub pattern: Option<Arc<Pattern>>,
    pub format: Option<Arc<str>>,
    /// The check for `format`, when it is one that we know.
    pub known_format: Option<Format>,
    pub in_code: Vec<TextRule>,
}

impl StringRules {
    /// Whether every string passes.
    #[inline]
    pub fn is_free(&self) -> bool {
        let Self {
            length,
            pattern,
            format: _,
            known_format,
            in_code,
        } = self;
        *length == Length::ANY && pattern.is_none() && known_format.is_none() && in_code.is_empty()
    }
}

#[derive(Clone)]
pub(crate) struct ArrayRules {
    pub prefix: Vec<Shape>,
    /// The shape of every item after the prefix.
    pub items: Shape,
    pub length: Length,
    pub unique: bool,
}

impl ArrayRules {
    #[inline]
    pub fn item(&self, index: usize) -> &Shape {
        self.prefix.get(index).unwrap_or(&self.items)
    }
}

pub(crate) static ANY: LazyLock<Shape> = LazyLock::new(|| NodeKind::Any.into());

impl From<NodeKind> for Shape {
    fn from(kind: NodeKind) -> Self {
        Self {
            node: Arc::new(Node {
                kind,
                ..Node::default()
            }),
        }
        .edit(|_| ())
    }
}

impl Shape {
    #[inline]
    pub(crate) fn kind(&self) -> &NodeKind {
        &self.node.kind
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.node.notes
    }

    /// Tells one node from another while both are alive.
    pub(crate) fn id(&self) -> usize {
        Arc::as_ptr(&self.node).addr()
    }

    /// The only way to change a node, so that what is derived from it stays true.
    pub(crate) fn edit(mut self, change: impl FnOnce(&mut Node)) -> Self {
        let node = Arc::make_mut(&mut self.node);
        change(node);
        node.cache = NodeCache::default();
        node.plain = node.also.is_empty()
            && node.repairs == Repairs::NONE
            && !node.secret
            && node.layout.is_none()
            && !matches!(node.kind, NodeKind::Link(_));
        self
    }

    pub(crate) fn is_any(&self) -> bool {
        matches!(self.kind(), NodeKind::Any) && self.node.also.is_empty()
    }

    /// The shapes that judge the same value as this one, links aside.
    pub(crate) fn beside(&self) -> Vec<&Shape> {
        let mut found = Vec::new();
        if let NodeKind::Union(union) = self.kind() {
            found.extend(&union.branches);
        }
        for assertion in &self.node.also {
            match assertion {
                Assertion::All(shape) | Assertion::Not(shape) => found.push(shape),
                Assertion::If {
                    when,
                    then,
                    otherwise,
                } => found.extend([when, then, otherwise]),
                Assertion::Contains { .. } => {}
            }
        }
        found
    }

    /// Every shape that this one is made of, links aside.
    pub(crate) fn children(&self) -> Vec<&Shape> {
        let mut found = self.beside();
        match self.kind() {
            NodeKind::Array(array) => found.extend(array.prefix.iter().chain([&array.items])),
            NodeKind::Object(object) => {
                found.extend(object.properties.iter().map(|property| &property.shape));
                found.extend(object.patterns.iter().map(|(_, shape)| shape));
                found.extend(object.names.iter().chain(object.extra.shape()));
            }
            _ => {}
        }
        found.extend(
            self.node
                .also
                .iter()
                .filter_map(|assertion| match assertion {
                    Assertion::Contains { item, .. } => Some(item),
                    _ => None,
                }),
        );
        found
    }

    pub(crate) fn has_node(&self, is_wanted: fn(&Node) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![self.clone()], HashSet::new());
        while let Some(shape) = pending.pop() {
            if is_wanted(&shape.node) {
                return true;
            }
            if seen.insert(shape.id()) {
                pending.extend(shape.children().into_iter().cloned());
                pending.extend(shape.linked());
            }
        }
        false
    }

    pub(crate) fn holds_default(&self) -> bool {
        let has_default =
            |node: &Node| node.notes.default.is_some() || node.secret_default.is_some();
        let holds = &self.node.cache.holds_default;
        *holds.get_or_init(|| self.has_node(has_default))
    }
}

impl Node {
    /// [`Shape::children`], to be replaced.
    fn children_mut(&mut self) -> Vec<&mut Shape> {
        let mut found = Vec::new();
        match &mut self.kind {
            NodeKind::Union(union) => found.extend(&mut union.branches),
            NodeKind::Array(array) => {
                found.extend(array.prefix.iter_mut().chain([&mut array.items]));
            }
            NodeKind::Object(object) => {
                found.extend(object.properties.iter_mut().map(|p| &mut p.shape));
                found.extend(object.patterns.iter_mut().map(|(_, shape)| shape));
                found.extend(&mut object.names);
                if let Extra::Entry(value) = &mut object.extra {
                    found.push(value);
                }
            }
            _ => {}
        }
        for assertion in &mut self.also {
            match assertion {
                Assertion::All(shape) | Assertion::Not(shape) => found.push(shape),
                Assertion::If {
                    when,
                    then,
                    otherwise,
                } => found.extend([when, then, otherwise]),
                Assertion::Contains { item, .. } => found.push(item),
            }
        }
        found
    }
}
