use contract_core::Contract;

#[derive(Contract)]
struct Raw {
    amount: u32,
}

#[derive(Contract)]
#[serde(from = "Raw")]
struct Payment {
    #[contract(range(max = 100))]
    amount: u32,
}

impl From<Raw> for Payment {
    fn from(raw: Raw) -> Self {
        Self { amount: raw.amount }
    }
}

fn main() {}
