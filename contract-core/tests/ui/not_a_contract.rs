use contract_core::prelude::*;

#[derive(Default)]
struct Handle;

#[derive(Contract)]
struct Search {
    #[contract(default, length(min = 1))]
    handle: Handle,
}

struct Socket;

#[derive(Contract)]
#[contract(output)]
struct Opened {
    sockets: Vec<Socket>,
}

fn main() {}
