// A rule of another crate that narrows values and cannot be applied is an error.
use contract_core::Contract;

fn is_even(_: &u8) -> Result<(), &'static str> {
    Ok(())
}

#[derive(Contract)]
#[schemars(transform = flatten_it)]
struct Order {
    #[garde(custom(is_even))]
    count: u8,
    #[garde(custom(is_even))]
    #[contract(validate = is_even)]
    moved_over: u8,
    #[schemars(length(max = 3))]
    weight: f32,
    #[schemars(rename = "when")]
    time: u64,
    #[schemars(regex(pattern = "("))]
    code: String,
}

#[derive(Contract)]
struct Stock {
    count: u8,
    #[garde(range(max = self.count))]
    spare: u8,
    #[garde(length(min = 1))]
    shelf: u8,
}

fn main() {}
