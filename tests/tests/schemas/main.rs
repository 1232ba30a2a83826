//! Import, patterns, diffs and narrowing. A module for each feature.

mod behaviour;
mod corpus;
mod diff;
mod import;
mod limits;
mod narrow;
mod patterns;
mod references;
mod types;
mod unevaluated;
