//! The tools that a server has at the moment, and their listings.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::{Arc, Mutex};

use contract_core::{__adapter, Dialect, ListingOptions, McpRevision, Toolset};
use rmcp::ErrorData;
use rmcp::model::Tool;
use serde::Deserialize;
use tokio::sync::watch;

use crate::{blocking, internal, lock};

/// A handle by which to change a [`Server`](crate::Server)'s tools while it serves.
///
/// Clients are told of each change. A call that has begun ends with the tool that it began with.
/// A tool finds the handle in its call, as `call.extension::<LiveTools<C>>()`.
///
/// ```
/// use contract_core::prelude::*;
/// use contract_rmcp::Server;
///
/// /// Greet someone.
/// #[tool]
/// fn greet(name: String) -> String { format!("Hello, {name}!") }
///
/// let server = Server::new("greeter", "1.0.0", Toolset::new(), ());
/// let live = server.tools();
/// live.update(|tools| tools.with(greet_tool()))?;
/// assert!(live.current().get("greet").is_some());
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[doc(
    alias = "list_changed",
    alias = "disable_route",
    alias = "enable_route"
)]
pub struct LiveTools<C = ()>(Arc<Shared<C>>);

struct Shared<C> {
    snapshot: watch::Sender<Arc<Snapshot<C>>>,
    /// Held from reading the tools to replacing them, so that two changes do not undo each other.
    changing: Mutex<()>,
}

impl<C: Send + Sync + 'static> LiveTools<C> {
    pub(crate) fn new(tools: Toolset<C>) -> Self {
        Self(Arc::new(Shared {
            snapshot: watch::Sender::new(Arc::new(Snapshot::new(tools))),
            changing: Mutex::new(()),
        }))
    }

    /// The tools that are being served now.
    pub fn current(&self) -> Toolset<C> {
        self.snapshot().original.clone()
    }

    /// Serves these tools in place of the current ones, under the same hooks, approval rules,
    /// filters and settings: see [`Toolset::with_tools`]. To drop those too, use
    /// [`update`](Self::update).
    pub fn replace(&self, tools: Toolset<C>) {
        let Ok(()) = self.update(|old| Ok::<_, std::convert::Infallible>(old.with_tools(tools)));
    }

    /// Serves what `change` makes of the current tools. Changes take turns, so `change` must not
    /// make another itself.
    ///
    /// # Errors
    /// The error of `change`. The tools then stay as they were.
    pub fn update<E>(
        &self,
        change: impl FnOnce(Toolset<C>) -> Result<Toolset<C>, E>,
    ) -> Result<(), E> {
        let _turn = lock(&self.0.changing);
        let old = self.snapshot();
        let mut new = Snapshot::new(change(old.original.clone())?);
        new.used_names.extend(old.used_names.iter().cloned());
        self.0.snapshot.send_replace(Arc::new(new));
        Ok(())
    }

    pub(crate) fn snapshot(&self) -> Arc<Snapshot<C>> {
        self.0.snapshot.borrow().clone()
    }

    pub(crate) fn changes(&self) -> Changes<C> {
        self.0.snapshot.subscribe()
    }
}

impl<C> Clone for LiveTools<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C> fmt::Debug for LiveTools<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.snapshot.borrow().original.fmt(f)
    }
}

pub(crate) type Changes<C> = watch::Receiver<Arc<Snapshot<C>>>;

type Listings = HashMap<(McpRevision, ListingOptions), Arc<Listing>>;

/// The toolset's entries for one revision. Cloning an entry does not copy its schemas.
#[derive(Default)]
pub(crate) struct Listing {
    pub entries: Vec<Tool>,
    /// Where the adopted tools are in `entries`, by the handler's names for them.
    pub adopted: HashMap<String, Vec<usize>>,
}

/// One version of the tools, which lasts until the next change.
pub(crate) struct Snapshot<C> {
    pub original: Toolset<C>,
    /// `original`, with its sync and its adopted tools moved to threads that may block.
    pub tools: Arc<Toolset<Arc<C>>>,
    /// The names that these tools and all earlier ones have, here or in their handler.
    used_names: HashSet<String>,
    #[cfg(feature = "adopt")]
    pub patches: Mutex<crate::adopt::patched::Patches>,
    listings: Mutex<Listings>,
    /// The names of the tools that have an `x-mcp-header`.
    #[cfg(feature = "http")]
    with_headers: std::sync::OnceLock<Vec<String>>,
}

impl<C: Send + Sync + 'static> Snapshot<C> {
    pub fn new(original: Toolset<C>) -> Self {
        let tools = original.clone().off_thread(blocking::run);
        #[cfg(feature = "adopt")]
        let tools = __adapter::detach_adopted(tools, crate::adopt::detached::spawn);
        let mut used_names = HashSet::new();
        for definition in tools.catalog().iter() {
            let in_handler = tools.get(definition.name()).and_then(Self::handlers_name);
            used_names.insert(definition.name().to_owned());
            used_names.extend(in_handler.map(str::to_owned));
        }
        Self {
            original,
            tools: Arc::new(tools),
            used_names,
            #[cfg(feature = "adopt")]
            patches: Mutex::default(),
            listings: Mutex::default(),
            #[cfg(feature = "http")]
            with_headers: std::sync::OnceLock::new(),
        }
    }

    /// The name of a tool in the router of `C`, if it was adopted from there.
    pub fn handlers_name(tool: &contract_core::Tool<Arc<C>>) -> Option<&str> {
        __adapter::adopted_name::<C, _>(tool)
    }

    pub fn has_used(&self, name: &str) -> bool {
        self.used_names.contains(name) || self.tools.get(name).is_some()
    }

    /// Whether rmcp must compare any of this tool's arguments with the request's HTTP headers.
    #[cfg(feature = "http")]
    pub fn has_header_parameters(&self, tool: &contract_core::Definition) -> bool {
        let names = self.with_headers.get_or_init(|| {
            let has_header = |entry: &&Tool| {
                let schema = serde_json::to_string(&entry.input_schema);
                schema.is_ok_and(|schema| schema.contains(r#""x-mcp-header":"#))
            };
            let listing = self
                .listing(McpRevision::V2026_07_28, ListingOptions::new())
                .unwrap_or_default();
            let found = listing.entries.iter().filter(has_header);
            let tools = found.filter_map(|entry| self.tools.catalog().get(&entry.name));
            tools.map(|tool| tool.name().to_owned()).collect()
        });
        names.iter().any(|name| name == tool.name())
    }

    /// The listing for a revision, built on first use.
    pub fn listing(
        &self,
        revision: McpRevision,
        options: ListingOptions,
    ) -> Result<Arc<Listing>, ErrorData> {
        let mut listings = lock(&self.listings);
        if let Some(listing) = listings.get(&(revision, options)) {
            return Ok(listing.clone());
        }
        let listing = self
            .tools
            .catalog()
            .listing_with(Dialect::McpAt(revision), options);
        let entries = Vec::<Tool>::deserialize(listing.tools()).map_err(internal)?;
        let mut adopted = HashMap::<_, Vec<_>>::new();
        for (position, entry) in entries.iter().enumerate() {
            if let Some(name) = self.tools.get(&entry.name).and_then(Self::handlers_name) {
                adopted.entry(name.to_owned()).or_default().push(position);
            }
        }
        let listing = Arc::new(Listing { entries, adopted });
        listings.insert((revision, options), listing.clone());
        Ok(listing)
    }
}
