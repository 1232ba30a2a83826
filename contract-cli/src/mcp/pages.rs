//! Gathers the pages of a listing.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;

use super::Failure;
use crate::input;
use crate::json::{self, Members};

const MAX_PAGES: usize = 10_000;

/// What comes after a page.
pub enum Next {
    /// The cursor of the next page.
    Page(String),
    End,
    /// A cursor that has been followed already.
    RepeatedCursor(String),
}

pub struct Pages {
    /// The text of each tool, as the server wrote it.
    pub tools: Vec<String>,
    /// The other members of the first page, as `"key":value`.
    pub rest: Vec<String>,
    cursors: HashSet<String>,
    /// The shortest `ttlMs` of any page: how long the listing may be used without asking again.
    pub time_to_live: Option<Duration>,
    bytes: usize,
    max_bytes: usize,
}

impl Pages {
    /// `max_bytes` is the limit for all pages together.
    pub fn new(max_bytes: usize) -> Self {
        Self {
            tools: Vec::new(),
            rest: Vec::new(),
            cursors: HashSet::new(),
            time_to_live: None,
            bytes: 0,
            max_bytes,
        }
    }

    /// Takes a `tools/list` result.
    pub fn add(&mut self, result: &str) -> Result<Next, Failure> {
        let fail = |cause: &str| Failure::Other(format!("the server's listing {cause}"));
        let page = Members::of(Some(result));
        let tools = page.get("tools").and_then(|tools| json::items(tools).ok());
        let tools = tools.ok_or_else(|| fail("has no array under \"tools\""))?;
        self.bytes += result.len();
        if self.bytes > self.max_bytes {
            let limit = input::size(self.max_bytes);
            return Err(fail(&format!("is larger than the limit of {limit}")));
        }
        self.tools.extend(tools.into_iter().map(str::to_owned));
        let milliseconds = page
            .get("ttlMs")
            .and_then(|number| number.parse::<f64>().ok());
        // The cast makes a negative time zero, which is what MCP asks for.
        let time_to_live = milliseconds.map(|number| Duration::from_millis(number as u64));
        self.time_to_live = self.time_to_live.into_iter().chain(time_to_live).min();
        if self.cursors.is_empty() {
            let rest = page
                .iter()
                .filter(|(key, _)| !["tools", "nextCursor"].contains(key));
            self.rest
                .extend(rest.map(|(key, value)| format!("{}:{value}", Value::from(key))));
        }
        let Some(cursor) = page.get("nextCursor").filter(|cursor| *cursor != "null") else {
            return Ok(Next::End);
        };
        let cursor =
            json::string(cursor).ok_or_else(|| fail("has a cursor that is not a string"))?;
        if !self.cursors.insert(cursor.to_string()) {
            return Ok(Next::RepeatedCursor(cursor.into_owned()));
        }
        if self.cursors.len() >= MAX_PAGES {
            return Err(fail(
                "still has a new cursor after the limit of 10,000 pages",
            ));
        }
        Ok(Next::Page(cursor.into_owned()))
    }
}
