//! What the compiler knows of a type's shape, to refuse a misplaced attribute in `const`.

/// The sort of JSON value that a type is, which decides the constraints a field of it may take.
///
/// Only a hand-written [`Describe`](crate::Describe) needs it. An impl that reads through another
/// type takes that type's class. Unlike a [`Shape`](crate::Shape), a class is known at compile
/// time, so a misplaced constraint is a compile error.
///
/// ```
/// use contract_core::{Class, Context, Contract, Describe, Shape};
///
/// struct Slug(String);
///
/// impl Describe for Slug {
///     const CLASS: Class = String::CLASS;
///
///     fn shape(context: &mut Context) -> Shape {
///         String::shape(context)
///     }
/// }
///
/// #[derive(Contract)]
/// #[contract(output)]
/// struct Page {
///     #[contract(length(max = 40))] // `range` would not compile here.
///     slug: Slug,
/// }
///
/// assert_eq!(Page::output_schema()["properties"]["slug"]["maxLength"], 40);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Class {
    pub(crate) sort: Sort,
    /// How many `Option`s are around the value.
    pub(crate) options: u8,
}

/// A [`Class`] without its `Option`. It describes a Rust type at compile time, whereas a
/// `NodeKind` describes a built shape with its constraints, and `JsonTypes` describe values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sort {
    Other,
    Any,
    Unit,
    Boolean,
    Integer {
        min: i128,
        max: u128,
    },
    Float {
        max: f64,
    },
    Text,
    /// A unit enum.
    Choice,
    /// A unit enum that also has a variant for other values, such as an untagged `Other(String)`.
    Names,
    List,
    Tuple,
    Map,
    Record,
    /// An enum with content; `objects` if every variant is one.
    Variants {
        objects: bool,
    },
}

impl Class {
    pub(crate) const fn of(sort: Sort) -> Self {
        Self { sort, options: 0 }
    }
}

#[doc(hidden)]
impl Class {
    pub const OTHER: Self = Self::of(Sort::Other);
    pub const UNIT: Self = Self::of(Sort::Unit);
    pub const CHOICE: Self = Self::of(Sort::Choice);
    pub const NAMES: Self = Self::of(Sort::Names);
    pub const TUPLE: Self = Self::of(Sort::Tuple);
    pub const RECORD: Self = Self::of(Sort::Record);
    pub const OBJECT_VARIANTS: Self = Self::of(Sort::Variants { objects: true });
    pub const MIXED_VARIANTS: Self = Self::of(Sort::Variants { objects: false });

    /// The class of a newtype around this one.
    #[must_use]
    pub const fn wrapped(self) -> Self {
        Self::of(self.sort)
    }

    pub const fn is_optional(self) -> bool {
        self.options > 0
    }

    /// Given the classes of a value, its items and theirs: those of what garde's `inner` reaches.
    pub const fn inner([mut value, item, inner_item]: [Self; 3]) -> [Self; 3] {
        if value.is_optional() {
            value.options -= 1;
            [value, item, inner_item]
        } else {
            [item, inner_item, Self::OTHER]
        }
    }

    /// Whether the class leaves open which JSON types a value has.
    pub const fn is_open(self) -> bool {
        matches!(
            self.sort,
            Sort::Other | Sort::Any | Sort::Variants { .. } | Sort::Names
        )
    }

    pub const fn is_choice(self) -> bool {
        matches!(self.sort, Sort::Choice)
    }

    pub const fn is_float(self) -> bool {
        matches!(self.sort, Sort::Float { .. })
    }

    pub const fn is_array(self) -> bool {
        matches!(self.sort, Sort::List | Sort::Tuple)
    }

    pub const fn is_number(self) -> bool {
        matches!(self.sort, Sort::Integer { .. } | Sort::Float { .. })
    }

    pub const fn is_boolean(self) -> bool {
        matches!(self.sort, Sort::Boolean)
    }

    pub const fn is_text(self) -> bool {
        matches!(self.sort, Sort::Text)
    }

    pub const fn is_list(self) -> bool {
        matches!(self.sort, Sort::List)
    }

    pub const fn has_items(self) -> bool {
        matches!(self.sort, Sort::List | Sort::Map)
    }

    pub const fn has_length(self) -> bool {
        self.is_text() || self.has_items()
    }

    /// Whether a value may have parts whose classes are not known here.
    pub const fn is_composite(self) -> bool {
        matches!(
            self.sort,
            Sort::Other | Sort::Tuple | Sort::Record | Sort::Names | Sort::Variants { .. }
        )
    }

    pub const fn is_struct(self) -> bool {
        !self.is_optional() && matches!(self.sort, Sort::Record)
    }

    pub const fn is_object(self) -> bool {
        !self.is_optional()
            && matches!(
                self.sort,
                Sort::Other | Sort::Map | Sort::Record | Sort::Variants { objects: true }
            )
    }

    /// Whether a flattened field of this class takes every key that no other field has.
    pub const fn takes_other_keys(self) -> bool {
        matches!(self.sort, Sort::Any | Sort::Map)
    }

    pub const fn can_flatten(self) -> bool {
        use Sort::{Any, Choice, Map, Names, Other, Record, Unit, Variants};
        matches!(
            self.sort,
            Other | Any | Unit | Choice | Names | Map | Record | Variants { .. }
        )
    }

    pub const fn can_be_key(self) -> bool {
        let sort = self.sort;
        !self.is_optional()
            && matches!(
                sort,
                Sort::Other | Sort::Text | Sort::Choice | Sort::Names | Sort::Integer { .. }
            )
    }

    /// Whether a bound is within the number type's range. A `const fn` cannot be generic over
    /// number types, so the bound is given twice, cast to `f64` and to `i128`.
    pub const fn can_hold(self, rounded: f64, truncated: i128) -> bool {
        match self.sort {
            Sort::Integer { min, max } => {
                rounded >= min as f64
                    && rounded <= max as f64
                    && truncated >= min
                    && (truncated < 0 || truncated as u128 <= max)
            }
            Sort::Float { max } => rounded.abs() <= max,
            _ => true,
        }
    }
}

/// The wire names of a struct's fields, with those of the structs flattened into it.
#[doc(hidden)]
pub struct Keys {
    pub own: &'static [&'static str],
    pub flattened: &'static [&'static Keys],
}

#[doc(hidden)]
impl Keys {
    pub const NONE: &'static Self = &Self {
        own: &[],
        flattened: &[],
    };

    const fn count(&self, name: &str) -> usize {
        let (mut found, mut at) = (0, 0);
        while at < self.own.len() {
            found += same(self.own[at].as_bytes(), name.as_bytes()) as usize;
            at += 1;
        }
        at = 0;
        while at < self.flattened.len() {
            found += self.flattened[at].count(name);
            at += 1;
        }
        found
    }

    /// Whether one of these names is also in `other`.
    pub const fn overlap(&self, other: &Self) -> bool {
        let (mut found, mut at) = (false, 0);
        while at < self.own.len() {
            found |= other.count(self.own[at]) > 0;
            at += 1;
        }
        at = 0;
        while at < self.flattened.len() {
            found |= self.flattened[at].overlap(other);
            at += 1;
        }
        found
    }
}

const fn same(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([x, a @ ..], [y, b @ ..]) => *x == *y && same(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}
