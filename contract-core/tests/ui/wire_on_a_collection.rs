use std::collections::BTreeMap;

use contract_core::Contract;

#[derive(serde::Deserialize)]
struct Version(String);

#[derive(Contract)]
struct Release {
    #[contract(wire = String)]
    replaces: Option<Vec<Version>>,
    #[contract(wire = String)]
    needs: BTreeMap<String, Version>,
    #[contract(wire = Vec<String>)]
    breaks: Vec<Version>,
}

fn main() {}
