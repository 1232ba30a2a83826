use contract_text::Pattern;

use crate::shape::JsonTypes;

/// The part of JSON Schema that a reader takes.
pub(crate) struct Subset {
    /// Keywords that it refuses or does not support.
    pub lacks: &'static [&'static str],
    /// The values of `format` that it takes; `None` for any.
    pub formats: Option<&'static [&'static str]>,
    pub takes_pattern: fn(&Pattern) -> bool,
    /// The types that the members of an `enum` may have.
    pub members: JsonTypes,
    pub largest_min_items: usize,
    pub recursion: Recursion,
    /// Whether `$ref` may have a description beside it.
    pub ref_siblings: bool,
    /// Whether the root may have `anyOf`, `allOf`, `not` and the like.
    pub root_combinators: bool,
    /// Whether every array needs `items`, even beside `prefixItems`.
    pub needs_items: bool,
    /// Strict mode: every object is closed, and every value has a type.
    pub closed: bool,
    /// Optional properties are required and nullable instead.
    pub all_required: bool,
    /// OpenAPI 3.0: upper-case types, and `nullable`.
    pub open_api: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Recursion {
    Free,
    /// Only through properties that are not required.
    Optional,
    None,
}

impl Subset {
    /// All of JSON Schema 2020-12.
    pub const STANDARD: Self = Self {
        lacks: &[],
        formats: None,
        takes_pattern: |_| true,
        members: JsonTypes::ALL,
        largest_min_items: usize::MAX,
        recursion: Recursion::Free,
        ref_siblings: true,
        root_combinators: true,
        needs_items: false,
        closed: false,
        all_required: false,
        open_api: false,
    };

    pub fn has(&self, keyword: &str) -> bool {
        !self.lacks.contains(&keyword)
    }

    /// Whether a node without `type` is out of the question.
    pub fn needs_types(&self) -> bool {
        self.closed || self.open_api
    }
}

/// What a schema uses of the things that providers ration.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub properties: usize,
    pub optional: usize,
    pub unions: usize,
    pub depth: usize,
    pub members: usize,
    /// Characters of names and members.
    pub characters: usize,
    /// The characters of the longest enum that has over 250 members.
    pub large_enum: usize,
}
