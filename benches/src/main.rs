//! Benchmarks. Every figure is a ratio of things measured in the same run.
//!
//! `cargo run --release -p contract-benches -- [speed|corpus|stream|limits|schemas|build]`;
//! all by default.

mod build;
mod corpus;
mod limits;
mod measure;
mod payloads;
mod schemas;
mod speed;
mod stream;

fn main() {
    let sections: [(&str, fn()); 6] = [
        ("speed", speed::run),
        ("corpus", corpus::run),
        ("stream", stream::run),
        ("limits", limits::run),
        ("schemas", schemas::run),
        ("build", build::run),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted
        .iter()
        .find(|name| sections.iter().all(|(known, _)| known != name))
    {
        eprintln!(
            "there is no section {unknown:?}; choose among {:?}",
            sections.map(|(name, _)| name)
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
