//! Serde reads a field under its aliases, which schemars does not publish. A value under an alias
//! would pass the schema as an unknown key, and so escape the rules of its field.
//!
//! Only the type knows its aliases, so it is asked by experiment: a key is an alias of a property
//! if the type takes the value under either name, and not under both.

use serde_json::{Map, Value};

use crate::decode::{Cursor, Decoder, Options, Rejected, measure, undeclared_keys};
use crate::issue::Path;
use crate::shape::{Extra, JsonTypes, NodeKind, Object, Place, Role, Shape, Union};

/// Holds each value in `sent` that is under an alias to its field's rules. `sent` has passed
/// `shape`, and `is_taken` says whether the type reads a value.
pub(super) fn check_aliased_values(
    decoder: &mut Decoder<'_>,
    shape: &Shape,
    mut sent: Value,
    is_taken: fn(&Value) -> bool,
) -> Result<(), Rejected> {
    let (shape, options) = (&on_its_own(shape), Options::EXACT.allow_lookalikes());
    let cost = measure(&sent, usize::MAX).unwrap_or_default();
    // An alias may hold an object with aliases of its own, which show once it has been renamed.
    loop {
        let mut has_renamed = false;
        for path in undeclared_keys(shape, &sent, &options).unwrap_or_default() {
            let Some(entry) = Undeclared::at(&path, shape) else {
                continue;
            };
            for property in entry.suspected_properties(&sent) {
                decoder.charge_rereading(cost)?;
                if entry.rename_if_alias(&mut sent, &property, is_taken) {
                    has_renamed = true;
                    break;
                }
            }
        }
        if !has_renamed {
            return Ok(());
        }
        decoder.read_other_input(Cursor::value(&sent), |inner| inner.value(shape))?;
    }
}

/// A flattened field does not answer for undeclared keys, as its owner does. Here it must.
fn on_its_own(shape: &Shape) -> Shape {
    match shape.kind() {
        NodeKind::Object(part) if part.role == Role::Part => {
            let own = part.properties[..part.own].to_vec();
            NodeKind::Object(Object::new(own, Extra::Unstated)).into()
        }
        NodeKind::Union(Union {
            pinned: Some(index),
            branches,
            ..
        }) => on_its_own(&branches[*index]),
        _ => shape.clone(),
    }
}

/// A key that the schema does not declare.
struct Undeclared {
    /// The JSON Pointer of its object.
    parent: String,
    place: Place,
    key: String,
}

impl Undeclared {
    fn at(path: &Path, root: &Shape) -> Option<Self> {
        let (parent, place, key) = path.locate_key(root)?;
        Some(Self { parent, place, key })
    }

    fn object<'v>(&self, root: &'v mut Value) -> Option<&'v mut Map<String, Value>> {
        root.pointer_mut(&self.parent)?.as_object_mut()
    }

    /// The absent properties whose rules the value would break, or might break further in.
    fn suspected_properties(&self, root: &Value) -> Vec<String> {
        let Some((object, value)) = root
            .pointer(&self.parent)
            .and_then(|object| Some((object, object.get(&self.key)?)))
        else {
            return Vec::new();
        };
        // A `deserialize_with` function may take a number in quotes.
        let unquoted: Option<Value> = value.as_str().and_then(|text| text.parse().ok());
        let may_break = |shape: &Shape, value: &Value| {
            let found = JsonTypes::of(value);
            shape.types().has(found) && (found.has(JsonTypes::CONTAINER) || !shape.accepts(value))
        };
        let properties = self.place.objects().flat_map(|it| &it.properties);
        properties
            .filter(|property| object.get(&*property.name).is_none())
            .filter(|property| {
                let mut readings = [value].into_iter().chain(&unquoted);
                readings.any(|value| may_break(&property.shape, value))
            })
            .map(|property| property.name.to_string())
            .collect()
    }

    fn rename_if_alias(&self, root: &mut Value, name: &str, is_taken: fn(&Value) -> bool) -> bool {
        let Some(value) = self.object(root).and_then(|it| it.get(&self.key).cloned()) else {
            return false;
        };
        let set = |root: &mut Value, key: &str, value: Option<&Value>| {
            match (self.object(root), value) {
                (Some(object), Some(value)) => object.insert(key.to_owned(), value.clone()),
                (Some(object), None) => object.remove(key),
                (None, _) => None,
            };
        };
        set(root, name, Some(&value));
        if !is_taken(root) {
            set(root, &self.key, None);
            if is_taken(root) {
                return true;
            }
            set(root, &self.key, Some(&value));
        }
        set(root, name, None);
        false
    }
}
