//! What `list`, `call` and `guard` need of MCP. Messages stay text: a typed model would drop unknown
//! fields and round large numbers.

mod message;
mod outbox;
mod pages;
mod process;

pub use self::message::{
    Failure, Id, Message, PartialMessage, codes, failed, refused, request, succeeded,
};
pub use self::outbox::Outbox;
pub use self::pages::{Next, Pages};
pub use self::process::{Interrupts, Process, TICK, exit_code};

/// The last revision with a handshake, in which the server may choose an earlier one.
pub const HANDSHAKE: &str = "2025-11-25";
/// The first revision without `initialize`, in which each request says who is asking.
pub const STATELESS: &str = "2026-07-28";

/// Keys of `_meta`.
pub mod meta {
    pub const REVISION: &str = "io.modelcontextprotocol/protocolVersion";
    pub const CLIENT: &str = "io.modelcontextprotocol/clientInfo";
    pub const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
    pub const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";
}
