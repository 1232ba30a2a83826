//! The envelopes of the Responses API.

mod history;
mod request;
mod response;
mod result;

use crate::agent::provider::Provider;

pub(in crate::agent::provider) static RESPONSES: Provider = Provider {
    reader: &response::READER,
    result: result::result,
    messages: |results| results,
    request: Some(&request::WRITER),
};
