//! `tools/list`: the toolset's tools and the handler's, as one caller may see them.

use contract_core::{__adapter, Definition, Hints, ListingOptions, McpRevision, Shape};
use rmcp::model::{CacheScope, ErrorCode, ListToolsResult, PaginatedRequestParams, Tool};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::access::Incoming;
use crate::live::{Listing, Snapshot};
use crate::server::HandlerTools;
use crate::{Server, internal};

/// How much of a handler's listing is read, to find a tool that a call names.
const MAX_PAGES: usize = 1024;

impl<C: Send + Sync + 'static, H: ServerHandler> Server<C, H> {
    /// The toolset's own tools are all on the first page, so a cursor can only be the handler's.
    pub(crate) async fn list(
        &self,
        page: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let (snapshot, settings) = (self.live.snapshot(), &self.settings);
        self.session.peer.get_or_init(|| request.peer.clone());
        let incoming = settings.access.identify(request)?;
        let revision = incoming.caller.revision();
        // A script's tool declares the others, so it is written anew for what this caller may see.
        let is_filtered = settings.access.has_filters() && __adapter::has_scripts(&*snapshot.tools);
        let listing = if is_filtered {
            let shows = |tool: &Definition| settings.access.shows(tool, &incoming);
            let shown = __adapter::retained(snapshot.original.clone(), shows);
            Snapshot::new(shown).listing(revision, settings.listing)?
        } else {
            snapshot.listing(revision, settings.listing)?
        };
        let is_first = page.as_ref().is_none_or(|page| page.cursor.is_none());
        let is_adopted = settings.handler_tools == HandlerTools::Adopted;

        let mut result = self.handlers_page(page, &listing, &incoming).await?;
        let handlers = std::mem::take(&mut result.tools);
        #[cfg(feature = "adopt")]
        self.note_patches(&snapshot, &handlers, result.next_cursor.is_none());
        if is_first {
            let own = listing.entries.iter().filter(|entry| {
                snapshot.tools.get(&entry.name).is_some_and(|tool| {
                    let is_handlers = is_adopted && Snapshot::handlers_name(tool).is_some();
                    !is_handlers
                        && (is_filtered || settings.access.shows(tool.definition(), &incoming))
                })
            });
            result.tools.extend(own.cloned());
        }
        for entry in handlers {
            if is_adopted && let Some(positions) = listing.adopted.get(&*entry.name) {
                let ours = positions.iter().map(|&at| &listing.entries[at]);
                let shown =
                    ours.filter_map(|ours| self.adopted_entry(&snapshot, ours, &entry, &incoming));
                result.tools.extend(shown);
            } else if self.serves_beside(&snapshot, &entry, &incoming) {
                result.tools.push(entry);
            }
        }

        if revision >= McpRevision::V2026_07_28 {
            // A toolset may change at any time, so only an adopted handler allows caching.
            result.ttl_ms = result.ttl_ms.filter(|_| is_adopted).or(Some(0));
            if !is_adopted || settings.access.has_filters() {
                result.cache_scope = Some(CacheScope::Private);
            }
        }
        Ok(result)
    }

    async fn handlers_page(
        &self,
        page: Option<PaginatedRequestParams>,
        listing: &Listing,
        incoming: &Incoming,
    ) -> Result<ListToolsResult, ErrorData> {
        let has_cursor = page.as_ref().is_some_and(|page| page.cursor.is_some());
        if self.settings.handler_tools != HandlerTools::None {
            match self.handler.list_tools(page, incoming.request()).await {
                Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => {}
                result => return result,
            }
        }
        if self.settings.handler_tools == HandlerTools::Adopted && !listing.adopted.is_empty() {
            return Err(internal(
                "The adopted tools are listed and called through their handler, which has no `list_tools`. Give it `#[tool_handler]`.",
            ));
        }
        if has_cursor {
            let cause = "This server gave no such cursor. List the tools without one.";
            return Err(ErrorData::invalid_params(cause, None));
        }
        Ok(ListToolsResult::default())
    }

    /// An adopted tool is listed in the handler's words, unless the user has changed ours.
    fn adopted_entry(
        &self,
        snapshot: &Snapshot<C>,
        ours: &Tool,
        handlers: &Tool,
        incoming: &Incoming,
    ) -> Option<Tool> {
        let tool = snapshot.tools.get(&ours.name)?;
        if !self.settings.access.shows(tool.definition(), incoming) {
            return None;
        }
        if __adapter::is_edited(tool) || self.settings.listing != ListingOptions::new() {
            return Some(ours.clone());
        }
        let mut entry = handlers.clone();
        entry.name.clone_from(&ours.name);
        Some(entry)
    }

    /// Whether to serve a tool of the handler's that the toolset does not stand for. A name that
    /// the toolset has, had or has ruled out is never the handler's.
    pub(crate) fn serves_beside(
        &self,
        snapshot: &Snapshot<C>,
        entry: &Tool,
        incoming: &Incoming,
    ) -> bool {
        if snapshot.has_used(&entry.name) {
            return false;
        }
        if !self.may_hide_tools(snapshot) {
            return true;
        }
        let definition = definition_of(entry);
        !__adapter::rules_out(&snapshot.original, &definition)
            && self.settings.access.shows(&definition, incoming)
    }

    pub(crate) fn may_hide_tools(&self, snapshot: &Snapshot<C>) -> bool {
        self.settings.access.has_filters() || __adapter::has_exclusions(&*snapshot.tools)
    }

    /// What the handler lists to this caller, on all its pages.
    pub(crate) async fn handlers_tools(&self, incoming: &Incoming) -> Vec<Tool> {
        let (mut tools, mut page) = (Vec::new(), None);
        for _ in 0..MAX_PAGES {
            let Ok(result) = self.handler.list_tools(page, incoming.request()).await else {
                break;
            };
            tools.extend(result.tools);
            if result.next_cursor.is_none() {
                break;
            }
            page = Some(PaginatedRequestParams::default().with_cursor(result.next_cursor));
        }
        tools
    }
}

/// What a filter is shown of a handler's tool: all but its schemas.
fn definition_of(entry: &Tool) -> Definition {
    let description = entry.description.as_deref().unwrap_or_default();
    let mut definition = Definition::new(&entry.name, description, Shape::object::<&str>([]));
    let mut title = entry.title.as_ref();
    if let Some(stated) = &entry.annotations {
        let mut hints = Hints::default();
        hints.read_only = stated.read_only_hint;
        hints.destructive = stated.destructive_hint;
        hints.idempotent = stated.idempotent_hint;
        hints.open_world = stated.open_world_hint;
        definition = definition.with_hints(hints);
        title = title.or(stated.title.as_ref());
    }
    if let Some(title) = title {
        definition = definition.with_title(title);
    }
    for (key, value) in entry.meta.iter().flat_map(|meta| &meta.0) {
        definition = definition.with_meta(key, value.clone());
    }
    definition
}
