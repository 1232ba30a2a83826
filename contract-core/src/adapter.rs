//! What is public only for our own crates, which pin this one with `=`. None of it is API.

pub use crate::decode::{JsonScanner, undeclared_keys};
#[cfg(feature = "tools")]
pub use crate::tools::adapter::*;
#[cfg(all(feature = "tools", feature = "import"))]
pub use crate::tools::adopted::{adopted, detach_adopted};
#[cfg(feature = "tools")]
pub use crate::tools::outcome::note::{copy_unknown_keys_note, unknown_keys_note};

#[cfg(feature = "agent")]
pub use crate::agent::provider::result::{image_or_words, json_of};
#[cfg(feature = "agent")]
pub use crate::agent::search::overview;
#[cfg(feature = "tools")]
pub use crate::tools::dialect::mcp::header::mcp_headers;

#[cfg(feature = "scripts")]
pub use crate::inspect::typescript::scripts::declared_for_scripts;
#[cfg(feature = "tools")]
pub use crate::tools::nested::{
    CallProgress, CallRecord, CallResult, Next, PLACEHOLDER, PartialArguments, Reach, Runner,
    RunnerScope, has_scripts, with_reach, with_runner,
};
