//! Tools, and the call around them. A module for each feature.

mod answers;
mod cuts;
mod edits;
mod grace;
mod habits;
mod making;
mod results;
mod shown;
mod stages;
mod surroundings;
mod tools;
mod turns;
mod wire;
