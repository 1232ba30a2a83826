//! Code mode: a model's script calls typed tools, is checked before it runs, and is contained.

#![allow(dead_code)]

mod check;
mod names;
mod protocol;
mod worker;
