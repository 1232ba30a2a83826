use contract_core::prelude::*;

#[derive(Contract)]
struct Search {
    #[contract(pattern = "^(a", default = "b")]
    query: String,
    #[contract(pattern = r"(a)\2")]
    twice: String,
}

fn main() {}
