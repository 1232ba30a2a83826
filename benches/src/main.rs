//! Benchmarks. Every figure is a ratio of things measured in the same run.
//!
//! `cargo run --release -p contract-benches -- [SECTION…]`; all by default.

mod build;
mod call;
mod code;
mod corpus;
mod growth;
mod limits;
mod mcp;
mod measure;
mod payloads;
mod rules;
mod schemas;
mod search;
mod speed;
mod stream;
mod turn;
mod turn_limits;

fn main() {
    contract_code::worker();
    let sections: &[(&str, fn())] = &[
        ("speed", speed::run),
        ("rules", rules::run),
        ("call", call::run),
        ("corpus", corpus::run),
        ("stream", stream::run),
        ("turn", turn::run),
        ("turn-limits", turn_limits::run),
        ("limits", limits::run),
        ("schemas", schemas::run),
        ("growth", growth::run),
        ("search", search::run),
        ("code", code::run),
        ("mcp", mcp::over_stdio),
        ("http", mcp::over_http),
        ("mcp-limits", mcp::limits),
        ("build", build::run),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted
        .iter()
        .find(|name| sections.iter().all(|(known, _)| known != name))
    {
        eprintln!(
            "there is no section {unknown:?}; choose among {:?}",
            Vec::from_iter(sections.iter().map(|(name, _)| name))
        );
        std::process::exit(2);
    }
    for (_, run) in sections
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|w| w == name))
    {
        run();
    }
}
