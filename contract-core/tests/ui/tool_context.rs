use contract_core::prelude::*;

struct Files;
struct Mail;

/// Reads.
#[tool]
fn read(#[context] _files: &Files) {}

#[tools]
impl Mail {
    /// Sends.
    #[tool]
    fn send(#[context] _files: &Files) {}
}

fn tools() {
    let _ = Toolset::<Mail>::new().with(read_tool());
}

fn main() {}
