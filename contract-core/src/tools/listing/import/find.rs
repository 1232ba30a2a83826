//! Takes the entries of a listing out of the providers' envelopes.

use std::collections::HashMap;

use serde_json::Value;

use super::WrittenTool;
use crate::tools::catalog::CatalogError;
use crate::tools::dialect::Dialect;
use crate::tools::dialect::rules::envelope::{ToolsItem, first_of, own_name};
use crate::tools::finding::{Finding, Severity};

#[derive(Default)]
pub(crate) struct WrittenListing<'j> {
    pub entries: Vec<WrittenTool<'j>>,
    pub built_ins: Vec<Finding>,
}

fn open_envelope(item: &Value) -> Vec<ToolsItem<'_>> {
    let mut readings = Dialect::ALL
        .iter()
        .map(|dialect| (dialect.rules().open_envelope)(item));
    let found = readings.find(|found| !found.is_empty());
    found.unwrap_or_else(|| vec![ToolsItem::Tool(item)])
}

/// The items of `tools`, wherever that is in a request, a response or a file.
fn items(listing: &Value) -> Option<&[Value]> {
    let inner =
        first_of(listing, &["result", "toolConfig"]).filter(|_| listing.get("tools").is_none());
    let inner = inner.unwrap_or(listing);
    let tools = first_of(inner, &["tools", "functions"]).unwrap_or(inner);
    let is_group = || {
        open_envelope(tools)
            .iter()
            .any(|found| matches!(found, ToolsItem::Group { .. }))
    };
    match tools {
        Value::Array(items) => Some(items),
        _ => is_group().then(|| std::slice::from_ref(tools)),
    }
}

pub(crate) fn entries(listing: &Value) -> Result<WrittenListing<'_>, CatalogError> {
    let items = items(listing).ok_or_else(|| {
        let cause = "expected an array of tools, or an object with one under \"tools\"";
        CatalogError::Malformed(cause.into())
    })?;
    let mut contents = WrittenListing::default();
    for found in items.iter().flat_map(open_envelope) {
        let ToolsItem::Group { namespace, tools } = found else {
            contents.add(&found, None, 0);
            continue;
        };
        for (place, tool) in tools.iter().enumerate() {
            for inner in open_envelope(tool) {
                // Groups do not nest, so one that does is refused as a tool would be.
                let is_group = matches!(inner, ToolsItem::Group { .. });
                contents.add(
                    &if is_group {
                        ToolsItem::Tool(tool)
                    } else {
                        inner
                    },
                    namespace,
                    place,
                );
            }
        }
    }
    contents.qualify_duplicate_names();
    Ok(contents)
}

impl<'j> WrittenListing<'j> {
    fn add(&mut self, found: &ToolsItem<'j>, namespace: Option<&'j str>, place_in_group: usize) {
        match *found {
            ToolsItem::Tool(fields) => {
                let number = self.entries.len() + self.built_ins.len() + 1;
                self.entries.push(WrittenTool {
                    name: own_name(fields)
                        .map_or_else(|| format!("number {number}"), str::to_owned),
                    fields,
                    namespace,
                    place_in_group,
                });
            }
            ToolsItem::BuiltIn(name) => {
                let message = "passed over: it is built in or takes free text, so it has no schema";
                self.built_ins
                    .push(Finding::new(name, "", Severity::Note, message));
            }
            ToolsItem::Group { .. } | ToolsItem::Marker => {}
        }
    }

    /// Two namespaces may each have a `search`, and a catalog may not.
    fn qualify_duplicate_names(&mut self) {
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
