//! `$id` and `$anchor`: the addresses of a document's parts, and where a reference leads.
//!
//! A place is `#` and a JSON Pointer from the document's root.

use std::collections::HashMap;

use serde_json::Value;

use super::draft::SchemaDraft;
use crate::shape::pointer_step;

/// Keywords that hold a schema or a list of them.
const SUBSCHEMA_KEYWORDS: &[&str] = &[
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "contains",
    "contentSchema",
    "else",
    "if",
    "items",
    "not",
    "oneOf",
    "prefixItems",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];
/// Keywords that hold schemas by name.
const SCHEMA_MAP_KEYWORDS: &[&str] = &[
    "$defs",
    "definitions",
    "dependencies",
    "dependentSchemas",
    "patternProperties",
    "properties",
];
/// An `$id` is ignored if it and the enclosing URI have more bytes than this. A nested `$id`
/// is resolved against the enclosing ones, so each repeats their text.
const LONGEST_URI: usize = 2048;

/// The root, or a schema with an `$id`: what the references inside it start from.
#[derive(Clone)]
pub(super) struct Resource {
    place: String,
    uri: String,
    pub draft: SchemaDraft,
}

#[derive(PartialEq, Eq, Hash)]
enum Address {
    Uri(String),
    /// The place of a resource, and a name in it.
    Anchor(String, String),
}

pub(super) struct Resources<'j> {
    root: Resource,
    inner: HashMap<String, Resource>,
    /// The place and schema at each address; `None` where two that differ claim it.
    addresses: HashMap<Address, Option<(String, &'j Value)>>,
}

fn identifier(schema: &Value, draft: SchemaDraft) -> Option<&str> {
    let keyword = ["$id", "id"]
        .into_iter()
        .find(|keyword| draft.has(keyword))?;
    schema.get(keyword)?.as_str()
}

fn without_fragment(uri: &str) -> (&str, &str) {
    uri.split_once('#').unwrap_or((uri, ""))
}

impl<'j> Resources<'j> {
    pub fn of(schema: &'j Value) -> Self {
        let draft = SchemaDraft::named_in(schema).unwrap_or(SchemaDraft::Unnamed);
        let (id, _) = without_fragment(identifier(schema, draft).unwrap_or_default());
        let root = Resource {
            place: "#".into(),
            uri: resolve("", id),
            draft,
        };
        let mut all = Self {
            root: root.clone(),
            inner: HashMap::new(),
            addresses: HashMap::new(),
        };
        all.claim(Address::Uri(root.uri.clone()), "#", schema);
        all.visit(schema, &mut "#".to_owned(), &root);
        all
    }

    /// Generators copy a named schema to each of its uses, so equal ones may share an address.
    fn claim(&mut self, address: Address, place: &str, schema: &'j Value) {
        let known = self.addresses.entry(address);
        let known = known.or_insert_with(|| Some((place.to_owned(), schema)));
        known.take_if(|(_, first)| !std::ptr::eq(*first, schema) && *first != schema);
    }

    fn visit(&mut self, schema: &'j Value, place: &mut String, around: &Resource) {
        let own = self.enter(schema, place, around);
        let (resource, length) = (own.as_ref().unwrap_or(around), place.len());
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let mut below = |step: Option<String>, child| {
                place.extend(["/", keyword]);
                place.extend(step.iter().flat_map(|step| ["/", step]));
                self.visit(child, place, resource);
                place.truncate(length);
            };
            match value {
                Value::Object(all) if SCHEMA_MAP_KEYWORDS.contains(&keyword.as_str()) => {
                    all.iter()
                        .for_each(|(name, child)| below(Some(pointer_step(name)), child));
                }
                _ if !SUBSCHEMA_KEYWORDS.contains(&keyword.as_str()) => {}
                Value::Array(all) => {
                    (0..)
                        .zip(all)
                        .for_each(|(at, child)| below(Some(format!("{at}")), child));
                }
                child => below(None, child),
            }
        }
    }

    /// Records the addresses of one schema, and gives the resource that it starts, if it does.
    fn enter(&mut self, schema: &'j Value, place: &str, around: &Resource) -> Option<Resource> {
        let draft = SchemaDraft::named_in(schema).unwrap_or(around.draft);
        let is_replaced = draft.ignores_ref_siblings() && schema.get("$ref").is_some();
        let id = identifier(schema, draft).filter(|_| !is_replaced);
        let (uri, fragment) = without_fragment(id.unwrap_or_default());
        let is_new = !uri.is_empty() && uri.len() + around.uri.len() <= LONGEST_URI;
        let own = (is_new && place != "#").then(|| Resource {
            place: place.to_owned(),
            uri: resolve(&around.uri, uri),
            draft,
        });
        if let Some(own) = &own {
            self.claim(Address::Uri(own.uri.clone()), place, schema);
            self.inner.insert(own.place.clone(), own.clone());
        }
        let keywords = ["$anchor", "$dynamicAnchor"]
            .into_iter()
            .filter(|it| draft.has(it));
        let anchors = keywords.filter_map(|keyword| schema.get(keyword)?.as_str());
        for name in anchors.chain([fragment]).filter(|name| !name.is_empty()) {
            let home = own.as_ref().unwrap_or(around).place.clone();
            self.claim(Address::Anchor(home, name.to_owned()), place, schema);
        }
        own
    }

    /// The innermost resource that `place` is in.
    pub fn around(&self, place: &str) -> &Resource {
        if self.inner.is_empty() {
            return &self.root;
        }
        let above = place.rmatch_indices('/').map(|(end, _)| &place[..end]);
        let mut places = std::iter::once(place).chain(above);
        places
            .find_map(|place| self.inner.get(place))
            .unwrap_or(&self.root)
    }

    /// The place that a reference at `from` names, or why it names none.
    pub fn locate(&self, reference: &str, from: &str) -> Result<String, &'static str> {
        let find = |address, missing| match self.addresses.get(&address) {
            Some(Some((place, _))) => Ok(place.clone()),
            Some(None) => Err("is the address of two schemas that differ"),
            None => Err(missing),
        };
        let ((uri, fragment), around) = (without_fragment(reference), self.around(from));
        let home = match uri {
            "" => around.place.clone(),
            _ => find(
                Address::Uri(resolve(&around.uri, uri)),
                "is not local to this schema, and nothing is fetched",
            )?,
        };
        let fragment = percent_decoded(fragment).unwrap_or_else(|| fragment.to_owned());
        if fragment.is_empty() || fragment.starts_with('/') {
            Ok(home + &fragment)
        } else {
            find(Address::Anchor(home, fragment), "leads nowhere")
        }
    }
}

fn percent_decoded(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

/// A URI's scheme with its colon, its authority with its slashes, and the rest.
fn split(uri: &str) -> (&str, &str, &str) {
    let colon = uri
        .find([':', '/', '?'])
        .filter(|at| uri[*at..].starts_with(':'));
    let (scheme, rest) = uri.split_at(colon.map_or(0, |at| at + 1));
    let host = rest
        .strip_prefix("//")
        .map(|after| after.find(['/', '?']).unwrap_or(after.len()));
    let (authority, path) = rest.split_at(host.map_or(0, |length| length + 2));
    (scheme, authority, path)
}

/// RFC 3986's resolution. The base may be relative too, as a tool's schema has no address.
fn resolve(base: &str, reference: &str) -> String {
    let (scheme, authority, path) = split(base);
    let path = path.split('?').next().unwrap_or_default();
    let (scheme, authority, path) = match split(reference) {
        ("", "", own) if own.starts_with('/') => (scheme, authority, own.to_owned()),
        ("", "", own) if own.starts_with('?') => (scheme, authority, format!("{path}{own}")),
        ("", "", own) => match path.rsplit_once('/') {
            None if authority.is_empty() => (scheme, authority, own.to_owned()),
            folder => (
                scheme,
                authority,
                format!("{}/{own}", folder.unwrap_or_default().0),
            ),
        },
        ("", authority, path) => (scheme, authority, path.to_owned()),
        (scheme, authority, path) => (scheme, authority, path.to_owned()),
    };
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "." => {}
            ".." => drop(segments.pop_if(|last: &mut &str| !last.is_empty())),
            _ => segments.push(segment),
        }
    }
    format!("{scheme}{authority}{}", segments.join("/"))
}
