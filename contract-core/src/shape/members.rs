use std::collections::HashMap;
use std::sync::Arc;

use contract_text::spelling::{is_typo, key_form, member_form, with_key_form};
use serde_json::Value;

use super::{JsonLiteral, JsonTypes, NodeKind, Shape};

/// Up to this many names, comparing each is faster than hashing.
pub(super) const MAX_LINEAR_SEARCH: usize = 16;

/// The values of an `enum`, or the one value of a `const`.
#[derive(Clone)]
pub(crate) struct Members {
    pub values: Vec<Value>,
    /// One description for each value, or none at all.
    pub descriptions: Vec<Option<Arc<str>>>,
    /// Further spellings that are read but not published, each with its value's index.
    pub aliases: Vec<(Arc<str>, usize)>,
    pub types: JsonTypes,
    /// The values, if they are strings and few.
    pub literals: Vec<JsonLiteral>,
    strings: HashMap<String, usize>,
    others: HashMap<String, usize>,
}

impl Members {
    pub fn new(all: impl IntoIterator<Item = Value>) -> Self {
        Self::described(all.into_iter().map(|value| (value, None)))
    }

    pub fn described(all: impl IntoIterator<Item = (Value, Option<Arc<str>>)>) -> Self {
        let mut members = Self {
            values: Vec::new(),
            descriptions: Vec::new(),
            aliases: Vec::new(),
            types: JsonTypes::NONE,
            literals: Vec::new(),
            strings: HashMap::new(),
            others: HashMap::new(),
        };
        for (value, description) in all {
            let next = members.values.len();
            let entry = match &value {
                Value::String(text) => members.strings.entry(text.clone()),
                other => members.others.entry(canonical(other)),
            };
            if *entry.or_insert(next) == next {
                members.types = members.types | JsonTypes::of(&value);
                members.values.push(value);
                members.descriptions.push(description);
            }
        }
        if members.types == JsonTypes::STRING && members.values.len() <= MAX_LINEAR_SEARCH {
            let texts = members.values.iter().map(Value::to_string);
            members.literals = texts.map(JsonLiteral::new).collect();
        }
        members
    }

    pub fn entries(&self) -> impl Iterator<Item = (Value, Option<Arc<str>>)> {
        self.values
            .iter()
            .cloned()
            .zip(self.descriptions.iter().cloned())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.iter().filter_map(Value::as_str)
    }

    #[inline]
    pub fn find_name(&self, name: &str) -> Option<usize> {
        let found = if self.values.len() <= MAX_LINEAR_SEARCH {
            self.values
                .iter()
                .position(|value| value.as_str() == Some(name))
        } else {
            self.strings.get(name).copied()
        };
        found.or_else(|| {
            self.aliases
                .iter()
                .find(|(alias, _)| **alias == *name)
                .map(|a| a.1)
        })
    }

    pub fn find(&self, value: &Value) -> Option<usize> {
        match value {
            Value::String(name) => self.find_name(name),
            other => self.others.get(&canonical(other)).copied(),
        }
    }
}

/// Nobody misspells a name of more bytes than this, and folding it would copy it.
const MAX_MISSPELT_BYTES: usize = 1024;

impl Shape {
    /// The properties of an object, or the members of an enum, that differ from `sent` only in case
    /// and separators.
    pub(crate) fn spelled_like(&self, sent: &str) -> &[usize] {
        let found = self.with_folded(sent, |sent| self.spellings().get(sent));
        found.flatten().map_or(&[], Vec::as_slice)
    }

    /// The properties of an object that `sent` is a typo of, in their order.
    pub(crate) fn mistyped_as(&self, sent: &str) -> Vec<usize> {
        let found = self.with_folded(sent, |sent| {
            let near = self.spellings().iter();
            let near = near.filter(|(name, _)| is_typo(sent, name));
            near.flat_map(|(_, indices)| indices).copied().collect()
        });
        let mut found: Vec<usize> = found.unwrap_or_default();
        found.sort_unstable();
        found
    }

    /// Gives `look` the folded form of `sent`, unless that is too long to be a slip.
    fn with_folded<T>(&self, sent: &str, look: impl FnOnce(&str) -> T) -> Option<T> {
        match self.kind() {
            _ if sent.len() > MAX_MISSPELT_BYTES => None,
            NodeKind::Object(_) => Some(with_key_form(sent, look)),
            _ => Some(look(&member_form(sent))),
        }
    }

    /// What is left of a key or a member without its case and separators.
    fn folded(&self, name: &str) -> String {
        match self.kind() {
            NodeKind::Object(_) => key_form(name),
            _ => member_form(name),
        }
    }

    fn spellings(&self) -> &HashMap<String, Vec<usize>> {
        self.node.cache.spellings.get_or_init(|| {
            let names = match self.kind() {
                NodeKind::Object(object) => object
                    .properties
                    .iter()
                    .map(|p| (!p.hidden).then_some(&*p.name))
                    .collect(),
                NodeKind::Enum(members) => members.values.iter().map(Value::as_str).collect(),
                _ => Vec::new(),
            };
            let mut spellings = HashMap::<_, Vec<_>>::new();
            for (index, name) in names.into_iter().enumerate() {
                if let Some(name) = name {
                    spellings.entry(self.folded(name)).or_default().push(index);
                }
            }
            spellings
        })
    }
}

/// A text that two values share exactly when JSON Schema calls them equal: `1.0` is `1`, and the
/// order of keys does not count.
pub(crate) fn canonical(value: &Value) -> String {
    fn write(value: &Value, out: &mut String) {
        match value {
            Value::Number(number) => {
                let text = number.to_string();
                let decimal = contract_text::decimal::Decimal::parse(&text);
                let sign = if text.starts_with('-') && decimal.digits != Some(0) {
                    "-"
                } else {
                    ""
                };
                match decimal.digits {
                    Some(digits) => out.push_str(&format!("{sign}{digits}e{}", decimal.exponent)),
                    None => out.push_str(&text),
                }
            }
            Value::Array(items) => {
                out.push('[');
                for item in items {
                    write(item, out);
                }
                out.push(']');
            }
            Value::Object(entries) => {
                let mut sorted: Vec<_> = entries.iter().collect();
                sorted.sort_unstable_by_key(|(key, _)| *key);
                out.push('{');
                for (key, item) in sorted {
                    out.push_str(&format!("{key:?}"));
                    write(item, out);
                }
                out.push('}');
            }
            scalar => out.push_str(&scalar.to_string()),
        }
        out.push(',');
    }
    let mut out = String::new();
    write(value, &mut out);
    out
}
