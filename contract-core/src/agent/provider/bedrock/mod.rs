//! The envelopes of Bedrock's Converse API.

mod history;
mod request;
mod response;
mod result;

use super::Provider;

pub(super) static BEDROCK: Provider = Provider {
    reader: &response::READER,
    result: result::result,
    messages: result::messages,
    request: Some(&request::WRITER),
};
