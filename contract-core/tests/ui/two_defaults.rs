#![deny(deprecated)]
use contract_core::prelude::*;

fn seven() -> u8 {
    7
}

#[derive(Contract)]
struct Page {
    #[contract(default)]
    #[serde(default = "seven")]
    size: u8,
    #[contract(default = 5)]
    #[serde(default = "seven")]
    number: u8,
    #[contract(default = seven())]
    #[serde(default = "seven")]
    agreed: u8,
}

fn main() {}
