use contract_core::prelude::*;

#[derive(Contract)]
struct Search {
    #[contract(default = "ten")]
    limit: u8,
    #[contract(default = String::new())]
    page: u8,
}

fn main() {}
