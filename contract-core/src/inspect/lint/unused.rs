//! Definitions that no reference reaches. They cost tokens in every request, and say nothing.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::issue::pointer_step;

/// The names of the root's unused definitions, and their size in bytes.
pub(super) fn unused_definitions(root: &Value) -> (Vec<&str>, usize) {
    const FOLDERS: [&str; 2] = ["$defs", "definitions"];
    let mut definitions = Vec::new();
    for folder in FOLDERS {
        for (name, schema) in root[folder].as_object().into_iter().flatten() {
            definitions.push((
                format!("#/{folder}/{}", pointer_step(name)),
                name.as_str(),
                schema,
            ));
        }
    }
    let by_pointer: HashMap<_, _> = definitions
        .iter()
        .map(|(pointer, _, schema)| (pointer.as_str(), *schema))
        .collect();
    let outside = root
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !FOLDERS.contains(&key.as_str()));
    let mut pending = outside
        .map(|(key, value)| (key.as_str(), value))
        .collect::<Vec<_>>();
    let mut used = HashSet::new();
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::String(target) if key == "$ref" || key == "$dynamicRef" => {
                // A reference may lead into a definition.
                let end = target
                    .match_indices('/')
                    .nth(2)
                    .map_or(target.len(), |(at, _)| at);
                match by_pointer.get(&target[..end]) {
                    Some(schema) => {
                        pending.extend(used.insert(&target[..end]).then_some(("", *schema)));
                    }
                    None if target == "#" || target.starts_with("#/properties/") => {}
                    // An anchor, an id or an escaped name may lead to any definition.
                    None => return (Vec::new(), 0),
                }
            }
            Value::Object(entries) => {
                pending.extend(entries.iter().map(|(key, value)| (key.as_str(), value)));
            }
            Value::Array(items) => pending.extend(items.iter().map(|item| ("", item))),
            _ => {}
        }
    }
    let unused = definitions
        .iter()
        .filter(|(pointer, ..)| !used.contains(pointer.as_str()));
    let bytes = unused
        .clone()
        .map(|(.., schema)| schema.to_string().len())
        .sum();
    (unused.map(|(_, name, _)| *name).collect(), bytes)
}
