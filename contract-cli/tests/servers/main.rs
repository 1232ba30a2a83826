//! `list` and `guard`. Each test plays the server itself, and for the guard the client too.
#![cfg(unix)]

mod guard;
mod guard_endings;
mod guard_listing;
mod guard_options;
mod list;
mod list_url;
mod stage;
