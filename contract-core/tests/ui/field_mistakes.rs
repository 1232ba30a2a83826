use contract_core::Contract;

fn by_value(_: String) -> Result<(), String> {
    Ok(())
}

fn gives_bool(_: &u8) -> bool {
    true
}

fn with_context(_: &u8, _: &()) -> Result<(), String> {
    Ok(())
}

fn of_another_type(_: &u8) -> Result<(), String> {
    Ok(())
}

#[derive(Contract)]
#[contract(validate = of_another_type)]
struct Checked {
    #[contract(validate = by_value)]
    name: String,
    #[contract(validate = gives_bool, default = 1)]
    count: u8,
    #[contract(validate = with_context)]
    size: u8,
}

#[derive(Contract)]
struct Borrowing<'a> {
    #[serde(borrow)]
    name: &'a str,
}

#[derive(Contract)]
struct Examples {
    #[contract(example = "ten")]
    count: u8,
    #[contract(example = 99, range(max = 50))]
    limit: u8,
}

#[derive(Contract)]
struct Extended {
    #[contract(extend("maxLength" = 3))]
    name: String,
    #[contract(extend(x_name))]
    other: String,
}

fn main() {}
