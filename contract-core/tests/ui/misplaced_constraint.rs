use contract_core::prelude::*;

type Count = u32;

#[derive(Contract)]
struct Search {
    #[contract(range(min = 1))]
    query: String,
    #[contract(length(max = 5))]
    limit: Option<Count>,
    #[contract(pattern = "^a")]
    tags: Vec<String>,
    #[contract(each(unique))]
    sizes: Vec<u8>,
    #[contract(each(length(min = 1)))]
    name: String,
    #[contract(nullable)]
    flag: bool,
    #[contract(semantic_bool)]
    text: String,
}

fn main() {}
