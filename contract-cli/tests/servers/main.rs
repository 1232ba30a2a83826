//! `list`, `call` and `guard`. Each test plays the server itself, and for the guard the client too.
#![cfg(unix)]

mod call;
mod guard;
mod guard_defaults;
mod guard_endings;
mod guard_listing;
mod guard_options;
mod guard_trust;
mod list;
mod list_url;
mod stage;
