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
fn borrow(_handle: &Handle) {}

/// Waits.
#[tool]
fn wait() -> impl Future<Output = u8> {
    async { 1 }
}

struct Store<T>(T);

#[tools]
impl<T: Send + Sync + 'static> Store<T> {
    /// Puts.
    #[tool]
    fn put(&self, _value: T) {}
}

fn main() {}
