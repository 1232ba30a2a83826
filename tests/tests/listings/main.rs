//! Exports, listings and lint. A module for each feature.

mod corpus;
mod dialects;
mod lint;
mod live;
mod local;
mod mcp;
mod portable;
mod reading;
mod refused;
mod schema;
mod search;
mod typescript;

use contract_core::{Catalog, Dialect, ListingOptions, Severity};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn seeded(cases: u64) -> Config {
    Config {
        cases: contract_tests::rounds(cases).try_into().unwrap(),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn awkward() -> Value {
    serde_json::from_str(include_str!("../../cases/awkward-tools.json")).unwrap()
}

fn rejected() -> Value {
    serde_json::from_str(include_str!("../../cases/rejected-tools.json")).unwrap()
}

/// A listing of the one tool `t`.
fn listing_of(input: &Value) -> Value {
    json!([{"name": "t", "description": "Does it.", "inputSchema": input}])
}

/// A listing of the one tool `t`, whose one parameter is `a`.
fn listing_with(parameter: &Value) -> Value {
    listing_of(&json!({"type": "object", "properties": {"a": parameter}, "required": ["a"]}))
}

fn catalog_of(listing: &Value) -> Catalog {
    Catalog::from_listing(listing).unwrap()
}

/// Each loss as its path and keyword.
fn lost(listing: &contract_core::Listing) -> Vec<String> {
    let losses = listing.losses().iter();
    let line = |loss: &contract_core::Loss| format!("{} {}", loss.path(), loss.keyword());
    losses.map(|loss| line(loss).trim().to_owned()).collect()
}

/// The errors and warnings.
fn findings(listing: &Value, dialect: Option<Dialect>) -> Vec<String> {
    let all = Catalog::lint(listing, dialect).unwrap();
    let weighty = all.iter().filter(|it| it.severity() != Severity::Note);
    weighty.map(ToString::to_string).collect()
}

/// Every dialect and MCP revision takes its own export, strict or not.
fn assert_exports_pass_lint(catalog: &Catalog) {
    let revisions = ["mcp-2024-11-05", "mcp-2025-06-18", "mcp-2026-07-28"];
    let revisions = revisions.map(|name| name.parse().unwrap());
    for &dialect in Dialect::ALL.iter().chain(&revisions) {
        for listing in [
            catalog.listing(dialect),
            catalog.listing_with(dialect, ListingOptions::new().without_strict()),
        ] {
            let mut errors = findings(listing.tools(), Some(dialect));
            errors.retain(|finding| finding.starts_with("error"));
            let shown = format!("{:.3000}", listing.tools().to_string());
            assert!(errors.is_empty(), "{dialect}: {errors:#?}\n{shown}");
        }
    }
}
