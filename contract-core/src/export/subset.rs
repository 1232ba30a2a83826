//! Describes the part of JSON Schema that one reader (a provider, or its strict mode) takes.

use crate::shape::{JsonTypes, NodeKind, Pattern};

/// The part of JSON Schema that a reader takes.
#[derive(Clone, Copy)]
pub(crate) struct Subset {
    pub keywords: Keywords,
    /// Whether the reader enforces a keyword of `keywords` on this particular node.
    pub honours: fn(&str, &NodeKind) -> bool,
    /// The values of `format` that the reader takes; `None` for any.
    pub formats: Option<&'static [&'static str]>,
    pub spell_pattern: fn(&Pattern) -> PatternSpelling,
    /// The types that the members of an `enum` may have, and the strings that they may be.
    pub members: JsonTypes,
    pub accepts_member: fn(&str) -> bool,
    /// The names that a property may have.
    pub accepts_key: fn(&str) -> bool,
    pub recursion: Recursion,
    /// Whether `$ref` may have a description beside it.
    pub ref_siblings: bool,
    /// Whether the root may have `anyOf`, `allOf`, `not` and the like.
    pub root_combinators: bool,
    /// Whether every array needs `items`, even beside `prefixItems`.
    pub needs_items: bool,
    /// Whether `items` is applied to the places of `prefixItems` too, as in draft 7.
    pub items_span_tuples: bool,
    /// Strict mode: every object is closed, and every value has a type.
    pub closed: bool,
    /// Optional properties are required and nullable instead.
    pub all_required: bool,
    /// OpenAPI 3.0: upper-case types, and `nullable`.
    pub open_api: bool,
    /// What is left unsaid is read narrowly: an object is closed, and `{}` is an object.
    pub reads_narrowly: bool,
    /// No null stands beside another type, each node has either `type` or `anyOf`, and the
    /// keywords of `NOT_PORTABLE` are left out.
    pub is_portable: bool,
}

/// The keywords that a reader takes. Any other moves into the description.
#[derive(Clone, Copy)]
pub(crate) enum Keywords {
    /// All of JSON Schema, and `x-…` keys.
    Extended,
    /// All of JSON Schema.
    Standard,
    /// The keywords of these groups, and `type`, `description`, `properties`, `required`, `items`,
    /// `enum` and `anyOf`, without which nothing could be written.
    Only(&'static [&'static [&'static str]]),
}

impl Keywords {
    const ALWAYS: &[&str] = &[
        "type",
        "description",
        "properties",
        "required",
        "items",
        "enum",
        "anyOf",
    ];
    pub const REFERENCES: &[&str] = &["$ref", "$defs", "definitions"];
    pub const STRING_LENGTHS: &[&str] = &["minLength", "maxLength"];
    pub const ITEM_COUNTS: &[&str] = &["minItems", "maxItems"];
    pub const INCLUSIVE_BOUNDS: &[&str] = &["minimum", "maximum"];
    pub const EXCLUSIVE_BOUNDS: &[&str] = &["exclusiveMinimum", "exclusiveMaximum"];
}

/// A pattern as a reader takes it.
#[derive(PartialEq)]
pub(crate) enum PatternSpelling {
    Exact(String),
    /// A spelling that matches only some of the strings that the pattern matches.
    Narrower(String),
    None,
}

impl PatternSpelling {
    /// The pattern as it was written, if `is_taken` says so.
    pub fn if_taken(pattern: &Pattern, is_taken: fn(&Pattern) -> bool) -> Self {
        if is_taken(pattern) {
            Self::Exact(pattern.source().to_owned())
        } else {
            Self::None
        }
    }
}

/// Where a schema may refer to itself.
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
        keywords: Keywords::Extended,
        honours: |_, _| true,
        formats: None,
        spell_pattern: |pattern| PatternSpelling::if_taken(pattern, |_| true),
        members: JsonTypes::ALL,
        accepts_member: |_| true,
        accepts_key: |_| true,
        recursion: Recursion::Free,
        ref_siblings: true,
        root_combinators: true,
        needs_items: false,
        items_span_tuples: false,
        closed: false,
        all_required: false,
        open_api: false,
        reads_narrowly: false,
        is_portable: false,
    };

    /// The keywords that some common client, or the model API behind it, refuses.
    const NOT_PORTABLE: &[&str] = &[
        "allOf",
        "oneOf",
        "not",
        "if",
        "then",
        "else",
        "const",
        "prefixItems",
        "contains",
        "minContains",
        "maxContains",
        "patternProperties",
        "propertyNames",
        "dependentSchemas",
        "dependentRequired",
        "unevaluatedItems",
        "unevaluatedProperties",
        "exclusiveMinimum",
        "exclusiveMaximum",
    ];

    pub fn has(&self, keyword: &str) -> bool {
        match self.keywords {
            _ if self.is_portable && Self::NOT_PORTABLE.contains(&keyword) => false,
            Keywords::Extended => true,
            Keywords::Standard => !is_extension(keyword),
            Keywords::Only(groups) => {
                let mut groups = groups.iter().chain([&Keywords::ALWAYS]);
                groups.any(|group| group.contains(&keyword))
            }
        }
    }

    /// Whether the reader refuses an unknown keyword. Other readers ignore one.
    pub fn refuses_unknown_keywords(&self) -> bool {
        self.closed || self.open_api
    }

    /// Whether every node must have a `type`.
    pub fn needs_types(&self) -> bool {
        self.refuses_unknown_keywords() || self.reads_narrowly || self.is_portable
    }
}

/// Whether `key` is a vendor's own, such as `x-mcp-header`.
pub(crate) fn is_extension(key: &str) -> bool {
    key.starts_with("x-")
}

/// Counts of what a schema holds, to compare with the limits of a provider's strict mode.
#[derive(Clone, Copy, Default)]
pub(crate) struct SchemaUsage {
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
