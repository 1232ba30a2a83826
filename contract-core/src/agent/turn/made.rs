//! A turn that is made from text and calls, and not read from a provider's JSON.

use serde_json::{Map, json};

use super::ids::make_ids_unique;
use super::random::TurnId;
use super::{Checksum, Ending, ToolCall, Turn};
use crate::tools::catalog::Catalog;
use crate::tools::dialect::Dialect;

impl Turn {
    /// A finished turn in which the model says `text` and makes `calls`: for a scripted model in a
    /// test, or for a client library that has read the response already. Pass only calls that the
    /// model finished, since nothing here can tell.
    ///
    /// Its [messages](Self::messages) are written in `dialect`, and a call that needs an id gets one.
    ///
    /// ```
    /// use contract_core::{Dialect, ToolCall, Turn};
    ///
    /// let call = ToolCall::new(Some("1"), "water", r#"{"bed": 3}"#);
    /// let turn = Turn::new(Dialect::Anthropic, "Watering.", [call]);
    /// assert_eq!(turn.messages()[0]["content"][1]["input"]["bed"], 3);
    /// ```
    #[must_use]
    pub fn new(dialect: Dialect, text: &str, calls: impl IntoIterator<Item = ToolCall>) -> Self {
        let (id, history) = (TurnId::default(), dialect.provider().reader.history);
        let mut calls: Vec<_> = calls.into_iter().collect();
        make_ids_unique(&mut calls, history.needs_ids, Checksum::EMPTY.with(&id.0));
        let mut blocks = Vec::new();
        (history.replace_text)(&mut blocks, text);
        for call in &calls {
            let mut block = json!({});
            (history.call)(&mut block, call);
            blocks.push(block);
        }
        Self {
            id,
            dialect,
            calls,
            ending: Ending::Done,
            reason: None,
            text: text.to_owned(),
            thinking: String::new(),
            messages: (history.messages)(blocks, Ending::Done),
            correction: None,
            usage: None,
            container: None,
            continuation: Map::new(),
            unclaimed: Vec::new(),
        }
    }

    /// This turn with each call of `call_tool` as the call that it stands for, if it has such a
    /// call. Reading a response sees to that, but a turn that is made knows no tools.
    pub(crate) fn unwrapped(&self, catalog: &Catalog) -> Option<Self> {
        let is_wrapped = |call: &ToolCall| {
            call.origin.via.is_none() && catalog.inner_call(call.name(), call.arguments()).is_some()
        };
        let mut turn = self.calls.iter().any(is_wrapped).then(|| self.clone())?;
        for call in turn.calls.iter_mut().filter(|call| is_wrapped(call)) {
            catalog.unwrap_call(call, self.ending);
        }
        Some(turn)
    }
}
