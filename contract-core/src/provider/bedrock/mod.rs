//! The envelopes of Bedrock's Converse API.

mod history;
mod request;
mod response;
mod result;
mod rules;

use super::Provider;

pub(super) static BEDROCK: Provider = Provider {
    name: "bedrock",
    label: "Bedrock",
    rules: &rules::RULES,
    reader: &response::READER,
    result: result::result,
    messages: result::messages,
    request: Some(&request::WRITER),
};
