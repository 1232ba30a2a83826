//! The schemas and names that it takes, and a tool's entry in its listing.

use crate::dialect::openai::chat::CHAT;
use crate::dialect::takes::Takes;

pub(super) static TAKES: Takes = Takes {
    strict: None,
    ..*CHAT.takes
};
