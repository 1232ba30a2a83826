//! Import, patterns and diffs. A module for each feature.

mod corpus;
mod diff;
mod import;
mod limits;
mod patterns;
mod references;
mod unevaluated;
