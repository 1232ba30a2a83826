//! OpenAI's two APIs, which take the same schemas.

pub(super) mod chat;
pub(super) mod responses;
pub(super) mod rules;
