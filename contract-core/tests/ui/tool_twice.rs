use contract_core::prelude::*;

struct Files;

#[tools]
impl Files {
    /// Reads.
    #[tool]
    fn read(&self) {}

    /// Reads again.
    #[tool(name = "read")]
    fn reread(&self) {}

    /// Writes.
    #[tool]
    fn write(&mut self) {}
}

fn main() {}
