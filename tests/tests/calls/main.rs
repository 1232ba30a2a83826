//! Tools, and the call around them. A module for each feature.

mod answers;
mod approvals;
mod cuts;
mod deferred;
mod edits;
mod grace;
mod habits;
mod history;
mod http;
mod making;
mod policy;
mod requests;
mod results;
mod saving;
mod shown;
mod stages;
mod stored;
mod surroundings;
mod taken;
mod text_calls;
mod tools;
mod turn_size;
mod turns;
mod wire;
