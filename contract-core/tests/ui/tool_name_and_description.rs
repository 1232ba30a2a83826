use contract_core::prelude::*;

/// Reads.
#[tool(name = "files/read")]
fn read() {}

#[tool]
fn write() {}

/// Lists.
#[tool(readonly)]
fn list() {}

fn main() {}
