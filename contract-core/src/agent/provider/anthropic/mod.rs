//! The envelopes of Anthropic's Messages API.

mod history;
mod request;
mod response;
mod result;

use super::Provider;
use super::result::user_message;

pub(super) static ANTHROPIC: Provider = Provider {
    reader: &response::READER,
    result: result::result,
    messages: |results| user_message("content", results),
    request: Some(&request::WRITER),
};
