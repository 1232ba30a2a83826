use contract_core::prelude::*;

#[derive(Contract)]
struct Search {
    #[contract(default = 99, range(max = 50))]
    limit: u8,
    #[contract(default = "", length(min = 1))]
    query: String,
    #[contract(default = Some("A"), pattern = "^[a-z]$")]
    letter: Option<String>,
}

fn main() {}
