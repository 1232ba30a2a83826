//! Gathers the pages of a listing.

use std::collections::HashSet;

use serde_json::Value;

use super::Failure;
use crate::input::LARGEST;
use crate::json::{self, Members, quoted};

const MOST_PAGES: usize = 10_000;

#[derive(Default)]
pub struct Pages {
    /// Each as the server wrote it.
    pub tools: Vec<String>,
    /// The other members of the first page, as `"key":value`.
    pub rest: Vec<String>,
    cursors: HashSet<String>,
    bytes: usize,
}

impl Pages {
    /// Takes a `tools/list` result, and gives the cursor of the next page if there is one.
    pub fn add(&mut self, result: &str) -> Result<Option<String>, Failure> {
        let fail = |cause: &str| Failure::Other(format!("the server's listing {cause}"));
        let page = Members::of(Some(result));
        let tools = page.get("tools").and_then(|tools| json::items(tools).ok());
        let tools = tools.ok_or_else(|| fail("has no array under \"tools\""))?;
        self.bytes += result.len();
        if self.bytes > LARGEST {
            return Err(fail("is larger than the limit of 64 MiB"));
        }
        self.tools.extend(tools.into_iter().map(str::to_owned));
        if self.cursors.is_empty() {
            let rest = page
                .iter()
                .filter(|(key, _)| !["tools", "nextCursor"].contains(key));
            self.rest
                .extend(rest.map(|(key, value)| format!("{}:{value}", Value::from(key))));
        }
        let Some(cursor) = page.get("nextCursor").filter(|cursor| *cursor != "null") else {
            return Ok(None);
        };
        let cursor =
            json::string(cursor).ok_or_else(|| fail("has a cursor that is not a string"))?;
        if !self.cursors.insert(cursor.to_string()) {
            return Err(fail(&format!("repeats the cursor {}", quoted(&cursor))));
        }
        if self.cursors.len() >= MOST_PAGES {
            return Err(fail(
                "still has a new cursor after the limit of 10,000 pages",
            ));
        }
        Ok(Some(cursor.into_owned()))
    }
}
