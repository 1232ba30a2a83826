//! The steps that the formats' readers share.

use super::{CallFlaw, FlawedCall};
use crate::decode::JsonScanner;

/// What is left to read of a text.
#[derive(Clone, Copy)]
pub(super) struct TextCursor<'t> {
    rest: &'t str,
}

impl<'t> TextCursor<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { rest: text }
    }

    pub fn rest(&self) -> &'t str {
        self.rest
    }

    /// Moves past white space and `token`, if `token` comes next.
    pub fn take(&mut self, token: &str) -> bool {
        let after = self.rest.trim_start().strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<(), CallFlaw> {
        if self.take(token) {
            Ok(())
        } else {
            Err(self.flaw())
        }
    }

    /// Whether `token` comes next, or the text ends before that can be told.
    pub fn may_come(&self, token: &str) -> bool {
        let next = self.rest.trim_start();
        next.starts_with(token) || token.starts_with(next)
    }

    /// The flaw of a call that does not go on as it should here.
    pub fn flaw(&self) -> CallFlaw {
        let next = self.rest.trim_start();
        if next.is_empty() || (next.starts_with('<') && !next.contains('>')) {
            CallFlaw::Unclosed
        } else {
            CallFlaw::Malformed
        }
    }

    /// Moves past white space and a tool's name. `None` if no name comes next, or if the text ends
    /// with the name, which may then be only its start.
    pub fn name(&mut self) -> Option<&'t str> {
        let next = self.rest.trim_start();
        let end = next.find(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
        let (name, rest) = next.split_at(end.unwrap_or(next.len()));
        self.rest = rest;
        Some(name).filter(|name| !name.is_empty() && !rest.is_empty())
    }

    /// The text before the next `token`. Moves past the token.
    pub fn until(&mut self, token: &str) -> Result<&'t str, CallFlaw> {
        let (before, after) = self.rest.split_once(token).ok_or(CallFlaw::Unclosed)?;
        self.rest = after;
        Ok(before)
    }

    /// An argument's key, which ends at `token` and holds no line break or other tag.
    pub fn key(&mut self, token: &str) -> Result<&'t str, CallFlaw> {
        let key = self.until(token)?.trim();
        if key.is_empty() || key.contains(['<', '\n']) {
            Err(CallFlaw::Malformed)
        } else {
            Ok(key)
        }
    }

    /// Moves past white space and a JSON object. A tag inside one of its strings is only text.
    pub fn json_object(&mut self) -> Result<&'t str, CallFlaw> {
        let next = self.rest.trim_start();
        let Some(end) = JsonScanner::value_end(next) else {
            let has_closing_tag = next.trim_end().ends_with('>');
            return Err(if has_closing_tag {
                CallFlaw::Malformed
            } else {
                CallFlaw::Unclosed
            });
        };
        let (object, rest) = next.split_at(end);
        self.rest = rest;
        if object.starts_with('{') && super::json::is_json(object) {
            Ok(object)
        } else {
            Err(CallFlaw::Malformed)
        }
    }
}

impl CallFlaw {
    pub(super) fn of(self, name: Option<&str>) -> FlawedCall {
        FlawedCall {
            name: name.map(str::to_owned),
            flaw: self,
        }
    }
}
