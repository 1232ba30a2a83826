use contract_core::prelude::*;

#[derive(Contract)]
#[contract(strcit)]
struct Search {
    #[contract(lenght(min = 1))]
    query: String,
    #[contract(range(minimum = 1), default)]
    limit: u8,
    #[contract(rename = "n")]
    name: String,
    #[contract(format = "emial")]
    mail: String,
    #[serde(flaten)]
    rest: u8,
    #[serde(pattern = "^a")]
    word: String,
}

fn still_a_contract() -> Result<Search, contract_core::Invalid> {
    Search::from_json("")
}

fn main() {}
