//! The tools that a model is offered: those that it sees from the start, and a search for the rest.

use serde_json::Value;

use crate::tools::catalog::{Catalog, Definition};
use crate::tools::dialect::Dialect;
use crate::tools::listing::{EntryWriter, Listing, ListingOptions, StrictBudget};

pub(super) struct Offer {
    pub listing: Listing,
    /// The entry of the provider's own search, if that is to find the deferred tools.
    pub provider_search: Option<Value>,
}

impl Offer {
    /// Lists `tools`, which are some or all of the catalog's. Without a `provider_search`, the
    /// catalog's search tools stand in for the deferred ones.
    pub fn new<'t>(
        catalog: &Catalog,
        tools: impl Iterator<Item = &'t Definition>,
        provider_search: Option<fn() -> Value>,
        writer: &mut EntryWriter,
    ) -> Self {
        let (deferred, listed): (Vec<_>, Vec<_>) =
            tools.partition(|tool| tool.is_deferred() && tool.is_for_model());
        let listed = listed.into_iter();
        let search_tools = catalog.search_tools().filter(|_| !deferred.is_empty());
        let provider_search = provider_search.filter(|_| search_tools.is_some());
        let listing = match search_tools {
            Some(ours) if provider_search.is_none() => {
                let call = ours.listed_call(writer.dialect);
                let mut all: Vec<&Definition> = listed.collect();
                all.extend([&ours.search, &call]);
                Listing::new(all.into_iter(), writer)
            }
            _ => Listing::new(listed.chain(deferred), writer),
        };
        Self {
            listing,
            provider_search: provider_search.map(|entry| entry()),
        }
    }
}

impl Catalog {
    /// The tools as a request with no options set has them. `None` if that is all of them.
    pub(crate) fn listing_with_search(&self, dialect: Dialect) -> Option<Listing> {
        let provider_search = dialect.provider().request?.tool_search;
        self.search_tools()?;
        let mut writer = EntryWriter::new(
            dialect,
            ListingOptions::new(),
            StrictBudget::where_it_fits(),
        );
        let mut offer = Offer::new(self, self.iter(), provider_search, &mut writer);
        if let Some(entry) = offer.provider_search {
            offer.listing.push_built_in(entry);
        }
        Some(offer.listing)
    }
}
