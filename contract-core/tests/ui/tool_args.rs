use contract_core::prelude::*;

/// Sums.
#[tool]
fn sum(#[args] _numbers: Vec<u8>) {}

#[derive(Contract)]
struct Input {}

/// Mixes.
#[tool]
fn mix(#[args] _input: Input, _more: u8) {}

fn main() {}
