use contract_core::prelude::*;

#[derive(Contract)]
#[serde(rename_all = "camelCase")]
struct Search {
    page_size: u8,
    #[serde(rename = "pageSize")]
    limit: u8,
}

#[derive(Contract)]
struct Paging {
    limit: u8,
}

#[derive(Contract)]
struct Listing {
    limit: u8,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Contract)]
enum Order {
    Up,
    #[serde(alias = "Up")]
    Ascending,
}

fn main() {}
