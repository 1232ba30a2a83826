//! A saved listing that the server is held to.

use std::collections::BTreeSet;

use contract_core::{Catalog, Change, Definition, Diff, Side};
use serde_json::Value;

use crate::excerpt;
use crate::json::quoted;
use crate::saved::SavedListing;

/// How many changes a message names.
const MAX_CHANGES: usize = 10;

pub struct Pin(pub SavedListing);

/// How a tool differs from its pinned version.
#[derive(Clone)]
pub struct Mismatch {
    /// The end of a sentence about the tool. It is for the user, never the model.
    pub summary: String,
    /// The old and the new texts, as indented lines for the user.
    pub texts: String,
}

impl Mismatch {
    pub fn without_texts(summary: &str) -> Self {
        Self {
            summary: summary.to_owned(),
            texts: String::new(),
        }
    }
}

impl Pin {
    /// `entry` is the tool as the server lists it now, and `definition` is that entry as it was read.
    pub fn mismatch(
        &self,
        name: &str,
        entry: Option<&Value>,
        definition: Option<&Definition>,
    ) -> Option<Mismatch> {
        let pinned = self
            .0
            .catalog
            .get(name)
            .filter(|pinned| pinned.name() == name);
        let pinned_entry = self.0.entry(name);
        if pinned.is_none() && pinned_entry.is_none() {
            let description = entry.map_or(&Value::Null, |entry| &entry["description"]);
            return Some(Mismatch {
                summary: "is new: it is not in the pinned listing".into(),
                texts: labelled("description", &Value::Null, description),
            });
        }
        let (mut changes, mut texts) = (Vec::new(), Vec::new());
        let diff = pinned.zip(definition).map(|(old, new)| diff(old, new));
        for change in diff.iter().flat_map(Diff::changes) {
            changes.push(describe(change));
            texts.extend(
                change
                    .old_and_new()
                    .map(|(old, new)| labelled(&describe(change), old, new)),
            );
        }
        // A diff is silent on what it cannot read or does not enforce, but a model reads it all.
        let pinned_in_mcp_form = pinned_entry.filter(|entry| entry.get("inputSchema").is_some());
        match pinned_in_mcp_form.zip(entry) {
            Some((old, new)) => {
                let keys = differing_keys(old, new);
                if keys.is_empty() {
                    return None;
                }
                if changes.is_empty() {
                    changes.extend(
                        keys.iter()
                            .map(|key| format!("its {} changed", quoted(key))),
                    );
                }
                let rest = keys
                    .into_iter()
                    .filter(|key| !SHOWN_BY_DIFF.contains(key) || diff.is_none());
                texts.extend(rest.map(|key| labelled(&quoted(key), &old[key], &new[key])));
            }
            None if pinned_entry.is_some() && pinned_entry == entry => return None,
            None if diff.is_none() => changes.push("its schemas cannot be compared".into()),
            None => {}
        }
        if changes.len() > MAX_CHANGES {
            let more = changes.drain(MAX_CHANGES..).count();
            changes.push(format!("and {more} more"));
        }
        (!changes.is_empty()).then(|| Mismatch {
            summary: format!("has changed since it was pinned: {}", changes.join("; ")),
            texts: texts.concat(),
        })
    }
}

/// The keys of a tool whose whole old and new text is in a [`Change`].
const SHOWN_BY_DIFF: [&str; 2] = ["description", "title"];

fn labelled(label: &str, old: &Value, new: &Value) -> String {
    format!("\n  {label}:{}", excerpt::old_and_new(old, new))
}

fn diff(old: &Definition, new: &Definition) -> Diff {
    let [old, new] = [old, new].map(|definition| {
        let mut catalog = Catalog::new();
        // The definition comes from a catalog, so it fits in an empty one.
        let _ = catalog.add(definition.clone());
        catalog
    });
    Diff::of_catalogs(&old, &new)
}

fn describe(change: &Change) -> String {
    let side = match change.side() {
        None => return format!("{:.200}", change.message()),
        Some(Side::Input) => "input",
        Some(_) => "output",
    };
    let location = format!("{side} {:.80}", excerpt::escaped(change.path()));
    format!("{}: {:.200}", location.trim_end(), change.message())
}

/// `_meta` is for programs, and may hold what changes with each start.
fn differing_keys<'v>(old: &'v Value, new: &'v Value) -> BTreeSet<&'v str> {
    let keys = [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|entry| entry.keys());
    let differs = |key: &&String| *key != "_meta" && canonical(&old[key]) != canonical(&new[key]);
    keys.filter(differs).map(String::as_str).collect()
}

/// Servers build `required`, `enum` and `type` from sets, in an order that changes with each start;
/// and saving a listing can turn `1.0` into `1`.
fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) => match number.as_f64() {
            Some(float) if float.abs() < 2f64.powi(53) => float.into(),
            _ => value.clone(),
        },
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(members) => Value::from_iter(members.iter().map(|(key, value)| {
            let mut value = canonical(value);
            if let ("required" | "enum" | "type", Value::Array(items)) = (key.as_str(), &mut value)
            {
                items.sort_by_cached_key(Value::to_string);
            }
            (key.clone(), value)
        })),
        _ => value.clone(),
    }
}
