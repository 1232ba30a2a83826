use contract_core::Contract;

#[derive(Contract)]
#[serde(rename_all = "camelCase")]
struct Read {
    #[contract(requires = endLine)]
    start_line: Option<u32>,
    #[contract(requires = end_line)]
    end_line: Option<u32>,
    #[contract(conflicts_with = path)]
    url: Option<String>,
    path: String,
    #[contract(requires = cache)]
    refresh: Option<bool>,
    #[serde(skip)]
    cache: u8,
}

#[derive(Contract)]
struct Pair(#[contract(requires = other)] Option<u8>, u8);

fn main() {}
