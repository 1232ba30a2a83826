use contract_core::prelude::*;

#[derive(Contract)]
#[serde(remote = "std::ops::Range")]
struct Remote {
    start: u8,
}

#[derive(Contract)]
struct Hidden {
    #[serde(flatten)]
    name: String,
}

#[derive(Contract)]
struct Shifting(#[serde(skip_serializing_if = "Option::is_none")] Option<u8>, u8);

#[derive(Contract)]
#[serde(tag = "kind")]
enum Tagged {
    Size(u8),
    #[serde(with = "module")]
    Custom { size: u8 },
}

#[derive(Contract)]
#[serde(variant_identifier)]
enum Name {
    One,
}

#[derive(Contract)]
struct TwoMaps {
    #[serde(flatten)]
    first: std::collections::BTreeMap<String, u8>,
    #[serde(flatten)]
    second: serde_json::Value,
}

fn main() {}
