//! `list` and `guard`. Each test plays the server itself, and for the guard the client too.
#![cfg(unix)]

mod list;
mod list_url;
mod stage;
