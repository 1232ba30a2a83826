//! Tools, and the call around them. A module for each feature.

mod tools;
mod wire;
