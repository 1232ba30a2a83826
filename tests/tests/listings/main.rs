//! Exports, listings and lint. A module for each feature.

mod corpus;
mod dialects;
mod lint;
mod schema;
mod typescript;
