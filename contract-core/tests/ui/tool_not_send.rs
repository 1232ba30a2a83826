use contract_core::prelude::*;

/// Waits.
#[tool]
async fn wait() -> u8 {
    let shared = std::rc::Rc::new(1);
    std::future::ready(()).await;
    *shared
}

fn main() {}
