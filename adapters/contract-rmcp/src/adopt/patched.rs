//! Adopted tools whose handler lists another input schema than its router has.
//!
//! A handler may add a parameter or today's values in `list_tools`. The client goes by what it was
//! shown, so a call is held to that. To spare every other call a listing, a snapshot remembers which
//! tools have been seen to differ.

use std::collections::HashSet;
use std::sync::Arc;

use contract_core::{__adapter, Catalog, ListingOptions, McpRevision, Shape, Toolset};
use rmcp::ServerHandler;
use rmcp::model::Tool;
use serde_json::json;

use crate::access::Incoming;
use crate::live::Snapshot;
use crate::server::HandlerTools;
use crate::{Server, lock};

#[derive(Default)]
pub(crate) struct Patches {
    /// Whether the handler's listing has been read to its end.
    is_known: bool,
    /// The handler's names for the tools.
    names: HashSet<String>,
}

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    /// With listing options, the client is shown the router's schemas.
    fn lists_handlers_schemas(&self) -> bool {
        self.settings.handler_tools == HandlerTools::Adopted
            && self.settings.listing == ListingOptions::new()
    }

    pub(crate) fn note_patches(&self, snapshot: &Snapshot<C>, page: &[Tool], is_last: bool) {
        if !self.lists_handlers_schemas() {
            return;
        }
        let patched = page.iter().filter(|entry| is_patched(snapshot, entry));
        let names: Vec<_> = patched.map(|entry| entry.name.to_string()).collect();
        let mut patches = lock(&snapshot.patches);
        patches.names.extend(names);
        patches.is_known |= is_last;
    }

    /// The handler's name for the tool `name`, if it may list the tool with another schema.
    pub(crate) fn may_be_patched<'s>(
        &self,
        snapshot: &'s Snapshot<C>,
        name: &str,
    ) -> Option<&'s str> {
        let tool = snapshot
            .tools
            .get(name)
            .filter(|_| self.lists_handlers_schemas())?;
        // An edited tool is listed in our words.
        let name = Snapshot::handlers_name(tool).filter(|_| !__adapter::is_edited(tool))?;
        let patches = lock(&snapshot.patches);
        (!patches.is_known || patches.names.contains(name)).then_some(name)
    }

    /// `tools`, with the tool `name` held to the schema that the handler lists to this caller.
    pub(crate) async fn as_listed(
        &self,
        snapshot: &Snapshot<C>,
        tools: Arc<Toolset<Arc<C>>>,
        (name, handlers_name): (&str, &str),
        incoming: &Incoming,
    ) -> Arc<Toolset<Arc<C>>> {
        let listed = self.handlers_tools(incoming).await;
        self.note_patches(snapshot, &listed, true);
        match listed.iter().find(|entry| entry.name == handlers_name) {
            Some(entry) if is_patched(snapshot, entry) => {
                let tools = Toolset::clone(&tools);
                Arc::new(__adapter::with_input(tools, name, input_of(entry)))
            }
            _ => tools,
        }
    }
}

fn is_patched<C: Send + Sync + 'static>(snapshot: &Snapshot<C>, entry: &Tool) -> bool {
    let listing = snapshot.listing(McpRevision::V2026_07_28, ListingOptions::new());
    listing.is_ok_and(|listing| {
        let mut positions = listing.adopted.get(&*entry.name).into_iter().flatten();
        positions.any(|&at| listing.entries[at].input_schema != entry.input_schema)
    })
}

/// The handler took calls to this tool before, so a schema that cannot be enforced refuses none.
fn input_of(entry: &Tool) -> Shape {
    let catalog = Catalog::from_listing(&json!({"tools": [entry]}));
    let input = catalog
        .ok()
        .and_then(|it| Some(it.get(&entry.name)?.input().clone()));
    input.unwrap_or_else(|| Shape::object::<&str>([]))
}
