use contract_core::prelude::*;

const MOST: usize = 2;

#[derive(Contract)]
struct Search {
    #[contract(range(min = 5, max = 1))]
    limit: u8,
    #[contract(range(min = -1, max = 300))]
    page: u8,
    #[contract(length(min = 3, max = MOST))]
    query: String,
    #[contract(multiple_of = 0)]
    step: u8,
}

fn main() {}
