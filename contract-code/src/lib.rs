//! Code mode: a model's script calls typed tools, is checked before it runs, and is contained.
