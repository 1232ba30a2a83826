//! The rule for secrets: what stands at or below a `secret` node is never shown.
//!
//! [`Notes`](super::Notes) never hold one. A default or example that does is taken out when it or
//! the secret is added, so whatever publishes notes cannot leak, and need not ask.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::{JsonTypes, Node, NodeKind, Place, Shape, Target};

/// What is shown in place of a secret.
pub(crate) const MASK: &str = "(secret)";

impl Node {
    fn has_secret(&self) -> bool {
        self.secret || matches!(&self.kind, NodeKind::Object(object) if object.secret_keys)
    }

    fn has_shown_value(&self) -> bool {
        self.notes.default.is_some() || !self.notes.examples.is_empty()
    }
}

impl Shape {
    /// Whether a secret could be somewhere in a value of this shape. Ask only a finished shape.
    pub(crate) fn holds_secret(&self) -> bool {
        let holds = &self.node.cache.holds_secret;
        *holds.get_or_init(|| self.has_node(Node::has_secret))
    }

    /// `value` with each secret replaced by `"(secret)"`. Where the value strays from a shape that
    /// holds a secret, as under a misspelt key, it counts as one too.
    pub(crate) fn masked(&self, value: &Value) -> Value {
        if !self.holds_secret() {
            return value.clone();
        }
        self.mask(value, Self::holds_secret, &mut |_| ())
    }

    /// The secret strings, numbers and keys in `value`.
    pub(crate) fn secrets_in(&self, value: &Value) -> Secrets {
        let mut secrets = Secrets::default();
        self.mask(value, Self::holds_secret, &mut |text| secrets.add(text));
        secrets
    }

    fn mask(
        &self,
        value: &Value,
        holds_secret: fn(&Self) -> bool,
        found: &mut dyn FnMut(&str),
    ) -> Value {
        Masker {
            holds_secret,
            found,
        }
        .mask(&Place::of(self), value)
    }

    /// Adds the defaults here and below that are secret: code sees them as it sees what was sent.
    pub(crate) fn add_secret_defaults(&self, secrets: &mut Secrets) {
        self.for_each_node(&mut |_, shape| {
            if let Some(default) = &shape.node.secret_default {
                let shape = if shape.would_reveal(default) {
                    shape.clone()
                } else {
                    shape.clone().edit(|node| node.secret = true)
                };
                shape.mask(default, Self::holds_secret, &mut |text| secrets.add(text));
            }
        });
    }

    /// Caches nothing, so the shape may be unfinished.
    fn would_reveal(&self, value: &Value) -> bool {
        let holds = |shape: &Self| shape.has_node(Node::has_secret);
        holds(self) && self.mask(value, holds, &mut |_| ()) != *value
    }

    /// The value that an absent property gets. Unlike `notes().default`, it may not be shown.
    pub(crate) fn unpublished_default(&self) -> Option<&Value> {
        let published = self.notes().default.as_ref();
        published.or(self.node.secret_default.as_ref())
    }

    pub(super) fn with_default(self, default: Option<Value>) -> Self {
        let is_secret = default.as_ref().is_some_and(|v| self.would_reveal(v));
        self.edit(|node| {
            (node.notes.default, node.secret_default) = if is_secret {
                (None, default)
            } else {
                (default, None)
            }
        })
    }

    pub(super) fn with_example(self, example: Value) -> Self {
        if self.would_reveal(&example) {
            return self;
        }
        self.edit(|node| node.notes.examples.push(example))
    }

    /// A copy with every default and example that holds a secret taken out of its notes.
    pub(crate) fn without_shown_secrets(&self) -> Self {
        let mut copier = Copier::default();
        let copy = copier.copy(self, Exposure::Open);
        while let Some((target, original, exposure)) = copier.unfilled.pop() {
            let shape = copier.copy(&original, exposure);
            target.shape.get_or_init(|| shape);
        }
        copy.edit(|node| node.targets.extend(copier.targets.into_values()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Exposure {
    Open,
    /// At or below a secret node.
    Secret,
}

/// Copies the part of a graph that shows values, each node once for each standing.
#[derive(Default)]
struct Copier {
    copies: HashMap<(usize, Exposure), Shape>,
    targets: HashMap<(usize, Exposure), Arc<Target>>,
    unfilled: Vec<(Arc<Target>, Shape, Exposure)>,
}

impl Copier {
    fn copy(&mut self, shape: &Shape, mut exposure: Exposure) -> Shape {
        if shape.node.secret {
            exposure = Exposure::Secret;
        }
        if let Some(copy) = self.copies.get(&(shape.id(), exposure)) {
            return copy.clone();
        }
        if exposure == Exposure::Secret && !shape.has_node(Node::has_shown_value) {
            return shape.clone();
        }
        let is_secret = |value: &Value| exposure == Exposure::Secret || shape.would_reveal(value);
        let copy = shape.clone().edit(|node| {
            if let Some(default) = node.notes.default.take_if(|value| is_secret(value)) {
                node.secret_default = Some(default);
            }
            node.notes.examples.retain(|value| !is_secret(value));
            for child in node.children_mut() {
                *child = self.copy(child, exposure);
            }
            if let (NodeKind::Link(link), Some(original)) = (&node.kind, shape.linked()) {
                let target = self.targets.entry((link.id(), exposure));
                let target = target.or_insert_with(|| {
                    let target = Target::new(&link.name());
                    self.unfilled.push((target.clone(), original, exposure));
                    target
                });
                node.kind = target.link().kind().clone();
            }
        });
        self.copies.insert((shape.id(), exposure), copy.clone());
        copy
    }
}

/// Masks a value, and tells `found` each secret text in it. What any branch calls secret is.
struct Masker<'f> {
    holds_secret: fn(&Shape) -> bool,
    found: &'f mut dyn FnMut(&str),
}

impl Masker<'_> {
    fn mask(&mut self, place: &Place, value: &Value) -> Value {
        if value.is_null() || !place.shapes.iter().any(self.holds_secret) {
            return value.clone();
        }
        let takes = |shape: &Shape| shape.kind().own_types().has(JsonTypes::of(value));
        if place.shapes.iter().any(|shape| shape.node.secret) || !place.shapes.iter().any(takes) {
            return self.hide(place, value);
        }
        match value {
            Value::Array(items) => {
                let items = items.iter().enumerate();
                items
                    .map(|(index, item)| self.mask(&place.item(index), item))
                    .collect::<Value>()
            }
            Value::Object(entries) => self.mask_entries(place, entries).into(),
            scalar => scalar.clone(),
        }
    }

    fn mask_entries(&mut self, place: &Place, entries: &Map<String, Value>) -> Map<String, Value> {
        let has_secret_keys = place.objects().any(|object| object.secret_keys);
        let (mut masked, mut hidden_keys) = (Map::new(), 0);
        for (key, value) in entries {
            let entry = place.entry(key);
            let value = if entry.shapes.is_empty() {
                self.hide(&entry, value)
            } else {
                self.mask(&entry, value)
            };
            let mut key = key.clone();
            if has_secret_keys && !place.is_declared(&key) {
                (self.found)(&key);
                key = masked_key(hidden_keys);
                hidden_keys += 1;
            }
            masked.insert(key, value);
        }
        masked
    }

    fn hide(&mut self, place: &Place, value: &Value) -> Value {
        match value {
            Value::Null => return Value::Null,
            Value::Bool(_) => {}
            Value::Number(number) => (self.found)(&number.to_string()),
            Value::String(text) => (self.found)(text),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.hide(&place.item(index), item);
                }
            }
            Value::Object(entries) => {
                for (key, value) in entries {
                    if !place.is_declared(key) {
                        (self.found)(key);
                    }
                    self.hide(&place.entry(key), value);
                }
            }
        }
        MASK.into()
    }
}

/// How to show a value that is still arriving. It hides what [`Shape::masked`] hides.
pub(crate) enum Visibility {
    Shown,
    Hidden,
    /// A secret may be inside.
    Partly(Place),
}

impl Visibility {
    pub fn of(shape: &Shape) -> Self {
        if shape.holds_secret() {
            Self::at(Place::of(shape))
        } else {
            Self::Shown
        }
    }

    fn at(place: Place) -> Self {
        if place.shapes.iter().any(|shape| shape.node.secret) {
            Self::Hidden
        } else if place.shapes.iter().any(Shape::holds_secret) {
            Self::Partly(place)
        } else {
            Self::Shown
        }
    }

    /// Whether a value of this type is hidden whole.
    pub fn hides(&self, found: JsonTypes) -> bool {
        let takes = |shape: &Shape| shape.kind().own_types().has(found);
        match self {
            Self::Shown => false,
            Self::Hidden => found != JsonTypes::NULL,
            Self::Partly(place) => found != JsonTypes::NULL && !place.shapes.iter().any(takes),
        }
    }

    pub fn item(&self, index: usize) -> Self {
        match self {
            Self::Shown => Self::Shown,
            Self::Hidden => Self::Hidden,
            Self::Partly(place) => Self::at(place.item(index)),
        }
    }

    pub fn entry(&self, key: &str) -> Self {
        match self {
            Self::Shown => Self::Shown,
            Self::Partly(place) if !place.entry(key).shapes.is_empty() => {
                Self::at(place.entry(key))
            }
            Self::Hidden | Self::Partly(_) => Self::Hidden,
        }
    }

    pub fn hides_key(&self, key: &str) -> bool {
        matches!(self, Self::Partly(place)
            if place.objects().any(|object| object.secret_keys) && !place.is_declared(key))
    }
}

/// What stands for an object's secret key, after `earlier` others.
pub(crate) fn masked_key(earlier: usize) -> String {
    match earlier {
        0 => MASK.to_owned(),
        _ => format!("{MASK} {}", earlier + 1),
    }
}

/// Texts to keep out of a message that somebody else wrote.
#[derive(Default)]
pub(crate) struct Secrets(HashSet<String>);

impl Secrets {
    /// Adds `text`, also as `{:?}`, JSON and a URL would quote it.
    pub fn add(&mut self, text: &str) {
        let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        let forms = [
            text.to_owned(),
            text.trim().to_owned(),
            unquoted(format!("{text:?}")),
            unquoted(Value::from(text).to_string()),
            percent_encoded(text),
        ];
        self.0.extend(forms.into_iter().filter(|f| !f.is_empty()));
    }

    /// Adds each string and number in `value`.
    pub fn add_scalars(&mut self, value: &Value) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::Number(number) => self.add(&number.to_string()),
            Value::String(text) => self.add(text),
            Value::Array(items) => items.iter().for_each(|item| self.add_scalars(item)),
            Value::Object(entries) => entries.values().for_each(|item| self.add_scalars(item)),
        }
    }

    pub fn remove_all(&mut self, others: &Self) {
        self.0.retain(|secret| !others.contains(secret));
    }

    pub fn contains(&self, text: &str) -> bool {
        self.0.contains(text)
    }

    /// `text` with a mask for each run of secrets, or `None` if it has none.
    pub fn masked(&self, text: &str) -> Option<String> {
        // Each secret is looked for in the whole text. Past this, the text counts as one secret.
        const MAX_BYTES_SEARCHED: usize = 1 << 26;
        if self.0.len().saturating_mul(text.len()) > MAX_BYTES_SEARCHED {
            return Some(MASK.to_owned());
        }
        let mut is_hidden = Vec::new();
        for secret in self.0.iter().filter(|it| it.len() <= text.len()) {
            for (at, _) in text.match_indices(secret.as_str()) {
                is_hidden.resize(text.len(), false);
                is_hidden[at..at + secret.len()].fill(true);
            }
        }
        let (mut masked, mut at) = (String::new(), 0);
        for run in is_hidden.chunk_by(bool::eq) {
            masked.push_str(if run[0] {
                MASK
            } else {
                &text[at..at + run.len()]
            });
            at += run.len();
        }
        (!is_hidden.is_empty()).then_some(masked)
    }

    /// `message` with its secrets masked, and cut one character past `longest`.
    pub fn scrub(&self, message: &str, longest: usize) -> String {
        let masked = self.masked(message);
        let characters = masked.as_deref().unwrap_or(message).chars();
        characters.take(longest + 1).collect()
    }
}

fn percent_encoded(text: &str) -> String {
    let mut encoded = String::with_capacity(text.len());
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            encoded.push(byte.into());
        } else {
            // Writing to a `String` cannot fail.
            let _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}
