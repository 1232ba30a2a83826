//! Looking at contracts: what changed between two, what a provider would refuse, and TypeScript.

pub(crate) mod diff;
mod lint;
mod sample;
mod snapshot;
pub(crate) mod typescript;
