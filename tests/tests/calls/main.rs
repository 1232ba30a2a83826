//! Tools, and the call around them. A module for each feature.

mod cuts;
mod tools;
mod turns;
mod wire;
