//! Takes the entries of a listing out of the providers' envelopes.

use std::collections::HashMap;

use serde_json::Value;

use super::Entry;
use crate::catalog::{CatalogError, Finding, Severity};
use crate::provider::Dialect;
use crate::provider::rules::envelope::{Found, first_of, own_name};

#[derive(Default)]
pub(crate) struct Contents<'j> {
    pub entries: Vec<Entry<'j>>,
    pub built_ins: Vec<Finding>,
}

fn open(item: &Value) -> Vec<Found<'_>> {
    let mut readings = Dialect::ALL
        .iter()
        .map(|dialect| (dialect.provider().rules.open)(item));
    let found = readings.find(|found| !found.is_empty());
    found.unwrap_or_else(|| vec![Found::Tool(item)])
}

/// The items of `tools`, wherever that is in a request, a response or a file.
fn items(listing: &Value) -> Option<&[Value]> {
    let inner =
        first_of(listing, &["result", "toolConfig"]).filter(|_| listing.get("tools").is_none());
    let inner = inner.unwrap_or(listing);
    let tools = first_of(inner, &["tools", "functions"]).unwrap_or(inner);
    let is_group = || {
        open(tools)
            .iter()
            .any(|found| matches!(found, Found::Group { .. }))
    };
    match tools {
        Value::Array(items) => Some(items),
        _ => is_group().then(|| std::slice::from_ref(tools)),
    }
}

pub(crate) fn entries(listing: &Value) -> Result<Contents<'_>, CatalogError> {
    let items = items(listing).ok_or_else(|| {
        let cause = "expected an array of tools, or an object with one under \"tools\"";
        CatalogError::Malformed(cause.into())
    })?;
    let mut contents = Contents::default();
    for found in items.iter().flat_map(open) {
        let Found::Group { namespace, tools } = found else {
            contents.add(&found, None, 0);
            continue;
        };
        for (place, tool) in tools.iter().enumerate() {
            for inner in open(tool) {
                // Groups do not nest, so one that does is refused as a tool would be.
                let is_group = matches!(inner, Found::Group { .. });
                contents.add(
                    &if is_group { Found::Tool(tool) } else { inner },
                    namespace,
                    place,
                );
            }
        }
    }
    contents.tell_namesakes_apart();
    Ok(contents)
}

impl<'j> Contents<'j> {
    fn add(&mut self, found: &Found<'j>, namespace: Option<&'j str>, place_in_group: usize) {
        match *found {
            Found::Tool(fields) => {
                let number = self.entries.len() + self.built_ins.len() + 1;
                self.entries.push(Entry {
                    name: own_name(fields)
                        .map_or_else(|| format!("number {number}"), str::to_owned),
                    fields,
                    namespace,
                    place_in_group,
                });
            }
            Found::BuiltIn(name) => {
                let message = "passed over: it is built in or takes free text, so it has no schema";
                self.built_ins
                    .push(Finding::new(name, "", Severity::Note, message));
            }
            Found::Group { .. } | Found::Marker => {}
        }
    }

    /// Two namespaces may each have a `search`, and a catalog may not.
    fn tell_namesakes_apart(&mut self) {
        let mut counts = HashMap::<_, usize>::new();
        for entry in &self.entries {
            *counts.entry(entry.name.clone()).or_default() += 1;
        }
        for entry in &mut self.entries {
            if let Some(namespace) = entry.namespace.filter(|_| counts[&entry.name] > 1) {
                entry.name = format!("{namespace}.{}", entry.name);
            }
        }
    }
}
