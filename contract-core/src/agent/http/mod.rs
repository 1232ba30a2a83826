//! HTTP to a provider, without I/O: where a request goes, what a response's bytes say, and whether
//! to send it again.

mod body;
mod endpoint;
mod error;
mod frames;

pub use self::body::BodyDecoder;
pub(crate) use self::endpoint::{ApiRoute, Endpoint, path_segment};
pub use self::error::HttpError;

/// The most bytes of a whole body, or of one event of a stream.
const MAX_BYTES: usize = 64 << 20;
