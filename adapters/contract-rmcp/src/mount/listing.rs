//! Reads all pages of a server's listing, within limits.

use std::collections::HashSet;

use rmcp::model::{ClientRequest, ListToolsRequest, PaginatedRequestParams};
use rmcp::{Peer, RoleClient};
use serde_json::Value;

use super::PATIENCE;
use super::connection::{MAX_LISTING_BYTES, ReadAs, json_of, parsed_size};
use super::error::{MountError, cause_of};

const MAX_PAGES: usize = 10_000;

/// The entries of all the server's tools.
pub(super) async fn fetch(peer: &Peer<RoleClient>) -> Result<Vec<Value>, MountError> {
    let entries = tokio::time::timeout(PATIENCE, every_entry(peer)).await;
    let entries = entries.unwrap_or_else(|_| Err(format!("no answer within {PATIENCE:?}")));
    entries.map_err(MountError::listing)
}

/// The pages are read as JSON, since one malformed tool fails rmcp's reading of its whole page.
async fn every_entry(peer: &Peer<RoleClient>) -> Result<Vec<Value>, String> {
    let (mut entries, mut bytes) = (Vec::new(), 0);
    let (mut cursors, mut cursor) = (HashSet::new(), None);
    while cursors.len() < MAX_PAGES {
        let mut request =
            ListToolsRequest::with_param(PaginatedRequestParams::default().with_cursor(cursor));
        request.extensions.insert(ReadAs::Listing);
        let page = peer.send_request(ClientRequest::ListToolsRequest(request));
        let mut page = json_of(page.await.map_err(|error| cause_of(&error))?);
        bytes += parsed_size(page.to_string().as_bytes());
        if bytes > MAX_LISTING_BYTES {
            let limit = MAX_LISTING_BYTES >> 20;
            return Err(format!("they would take more than {limit} MiB of memory"));
        }
        match page.get_mut("tools").map(Value::take) {
            Some(Value::Array(tools)) => entries.extend(tools),
            _ => return Err("its answer has no list of tools".into()),
        }
        cursor = match page["nextCursor"].as_str() {
            None => return Ok(entries),
            Some(next) if cursors.insert(next.to_owned()) => Some(next.to_owned()),
            Some(_) => return Err("its pages go in a circle".into()),
        };
    }
    Err(format!("it has more than {MAX_PAGES} pages"))
}
