//! Talking to a model: requests, turns, typed answers, streams, approvals and conversations.
//!
//! Nothing here does I/O. `provider` has each provider's wire format, and the rest is the same for all:
//! `conversation` joins the parts, and `http` has URLs, bodies and retries.

pub(crate) mod answer;
pub(crate) mod conversation;
pub(crate) mod http;
pub(crate) mod pending;
pub(crate) mod provider;
pub(crate) mod request;
pub(crate) mod search;
pub(crate) mod stream;
pub(crate) mod toolset;
pub(crate) mod turn;
