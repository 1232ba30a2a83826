// Each of these is a warning. The mistake at the end only makes the compiler's output a test.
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
    #[garde(range(max = self.count))]
    spare: u8,
    #[schemars(length(max = 3))]
    weight: f32,
    #[schemars(with = "String", rename = "when")]
    time: u64,
    #[schemars(regex(pattern = "("))]
    code: String,
}

fn main() {
    let _: () = 1;
}
