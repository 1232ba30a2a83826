//! A saved listing that the server is held to.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use contract_core::{Catalog, Change, Definition, Diff};
use serde_json::Value;

use crate::json::quoted;
use crate::saved::SavedListing;

/// How many changes a message names.
const MOST: usize = 10;

pub struct Pin(SavedListing);

impl Pin {
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(
            path != Path::new("-"),
            "--pin takes a file: standard input is the client's"
        );
        SavedListing::read(path).map(Self)
    }

    /// How a tool differs from its pinned self, as the end of a sentence about it.
    ///
    /// This reaches the model, so it does not quote a changed description.
    pub fn change(
        &self,
        name: &str,
        entry: Option<&Value>,
        definition: Option<&Definition>,
    ) -> Option<String> {
        let pinned = self
            .0
            .catalog
            .get(name)
            .filter(|pinned| pinned.name() == name);
        let pinned_entry = self.0.entry(name);
        if pinned.is_none() && pinned_entry.is_none() {
            return Some("is new: it is not in the pinned listing".into());
        }
        let mut changes = pinned
            .zip(definition)
            .map(|(old, new)| meaning(old, new))
            .unwrap_or_default();
        // A diff is silent on what it cannot read or does not enforce, but a model reads it all.
        match pinned_entry
            .filter(|entry| entry.get("inputSchema").is_some())
            .zip(entry)
        {
            Some((old, new)) if differing_keys(old, new).is_empty() => return None,
            Some((old, new)) if changes.is_empty() => {
                changes.extend(
                    differing_keys(old, new)
                        .iter()
                        .map(|key| format!("its {} changed", quoted(key))),
                );
            }
            None if pinned_entry.is_some() && pinned_entry == entry => return None,
            None if pinned.is_none() || definition.is_none() => {
                changes.push("its schemas cannot be compared".into())
            }
            _ => {}
        }
        if changes.len() > MOST {
            let more = changes.drain(MOST..).count();
            changes.push(format!("and {more} more"));
        }
        (!changes.is_empty())
            .then(|| format!("has changed since it was pinned: {}", changes.join("; ")))
    }
}

fn meaning(old: &Definition, new: &Definition) -> Vec<String> {
    let [old, new] = [old, new].map(|definition| {
        let mut catalog = Catalog::new();
        // It comes from a catalog, so it fits in an empty one.
        let _ = catalog.add(definition.clone());
        catalog
    });
    Diff::of_catalogs(&old, &new)
        .changes()
        .iter()
        .map(describe)
        .collect()
}

fn describe(change: &Change) -> String {
    let side = change
        .side()
        .map(|side| format!("{side:?} ").to_lowercase());
    let path = Some(change.path()).filter(|path| !path.is_empty());
    let path = path.map(|path| format!("{:.80}: ", path.escape_debug().to_string()));
    let place = match (side, path) {
        (Some(side), None) => format!("{}: ", side.trim_end()),
        (side, path) => side.unwrap_or_default() + &path.unwrap_or_default(),
    };
    format!("{place}{:.200}", change.message())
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
