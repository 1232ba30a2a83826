//! What is public only for our own crates, which pin this one with `=`. None of it is API.

pub use crate::decode::JsonScanner;
