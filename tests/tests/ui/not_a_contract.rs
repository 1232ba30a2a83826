use contract_core::prelude::*;

#[derive(Default)]
struct Handle;

#[derive(Contract)]
struct Search {
    #[contract(default, length(min = 1))]
    handle: Handle,
}

fn main() {}
