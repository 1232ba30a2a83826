use std::collections::HashSet;
use std::ops::BitOr;

use serde_json::Value;

use super::{Assertion, NodeKind, Shape};

/// A set of JSON types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct JsonTypes(u8);

impl JsonTypes {
    pub const NONE: Self = Self(0);
    pub const NULL: Self = Self(1);
    pub const BOOLEAN: Self = Self(2);
    pub const NUMBER: Self = Self(4);
    pub const STRING: Self = Self(8);
    pub const ARRAY: Self = Self(16);
    pub const OBJECT: Self = Self(32);
    pub const ALL: Self = Self(63);
    pub const CONTAINER: Self = Self(48);

    pub const NAMED: [(Self, &'static str); 6] = [
        (Self::STRING, "string"),
        (Self::NUMBER, "number"),
        (Self::BOOLEAN, "boolean"),
        (Self::OBJECT, "object"),
        (Self::ARRAY, "array"),
        (Self::NULL, "null"),
    ];

    #[inline]
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    /// Whether the two sets share a type.
    #[inline]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The schema's name for a set of one type.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMED
            .iter()
            .find(|(types, _)| *types == self)
            .map(|(_, name)| *name)
    }
}

impl BitOr for JsonTypes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

impl NodeKind {
    /// The types that this kind takes without the help of a branch or a link.
    pub(crate) fn own_types(&self) -> JsonTypes {
        match self {
            Self::Any => JsonTypes::ALL,
            Self::Never | Self::Union(_) | Self::Link(_) => JsonTypes::NONE,
            Self::Void | Self::Null => JsonTypes::NULL,
            Self::Boolean => JsonTypes::BOOLEAN,
            Self::Number(_) => JsonTypes::NUMBER,
            Self::String(_) => JsonTypes::STRING,
            Self::Enum(members) => members.types,
            Self::Array(_) => JsonTypes::ARRAY,
            Self::Object(_) => JsonTypes::OBJECT,
        }
    }
}

impl Shape {
    /// The types that a valid value may have. Ask only once all links are resolved.
    #[inline]
    pub(crate) fn types(&self) -> JsonTypes {
        *self.node.cache.types.get_or_init(|| self.possible_types())
    }

    /// Whether an object has a type that this shape and each of its `allOf` parts take.
    pub(crate) fn may_be_object(&self) -> bool {
        let (mut pending, mut seen) = (vec![self.clone()], HashSet::new());
        while let Some(shape) = pending.pop() {
            if !shape.types().has(JsonTypes::OBJECT) {
                return false;
            }
            if seen.insert(shape.id()) {
                pending.extend(shape.linked());
                pending.extend(
                    shape
                        .node
                        .also
                        .iter()
                        .filter_map(|assertion| match assertion {
                            Assertion::All(part) => Some(part.clone()),
                            _ => None,
                        }),
                );
            }
        }
        true
    }

    /// [`types`](Self::types) for a shape under construction: an unfinished link may be anything.
    pub(crate) fn possible_types(&self) -> JsonTypes {
        let (mut types, mut pending, mut seen) =
            (JsonTypes::NONE, vec![self.clone()], HashSet::new());
        while let Some(shape) = pending.pop() {
            if seen.insert(shape.id()) {
                types = types | shape.kind().own_types();
                if shape.node.nullable {
                    types = types | JsonTypes::NULL;
                }
                if let NodeKind::Union(union) = shape.kind() {
                    pending.extend(union.branches.iter().cloned());
                }
                match (shape.kind(), shape.linked()) {
                    (NodeKind::Link(_), None) => return JsonTypes::ALL,
                    (_, target) => pending.extend(target),
                }
            }
        }
        types
    }
}
