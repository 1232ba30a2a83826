use contract_core::prelude::*;

struct Handle;

/// Takes.
#[tool]
fn take(_handle: Handle) {}

/// Gives.
#[tool]
fn give() -> Handle {
    Handle
}

/// Borrows.
#[tool]
fn borrow(_name: &str) {}

fn main() {}
