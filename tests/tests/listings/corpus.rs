//! Public data. These run with `CONTRACT_CORPUS` set and `--ignored`.

use contract_core::prelude::*;
use contract_core::{Catalog, Diff};
use contract_tests::{corpus, read_json};
use serde_json::json;

use crate::dialects::round_trip;

fn catalog() -> Catalog {
    Catalog::from_listing(&read_json(corpus("mcp-tools.json"))).unwrap()
}

#[test]
#[ignore = "needs CONTRACT_CORPUS"]
fn what_a_model_may_send_to_real_tools_decodes() {
    let catalog = catalog();
    for &dialect in Dialect::ALL {
        assert!(round_trip(&catalog, dialect, 8) > 1500);
    }
    let strict = catalog
        .listing(Dialect::OpenAiResponses)
        .entries()
        .iter()
        .filter(|entry| entry.is_strict())
        .count();
    println!("strict for OpenAI: {strict} of 527");
    assert!(strict >= 504);
}

#[test]
#[ignore = "needs CONTRACT_CORPUS"]
fn an_export_reads_back_as_the_same_contract() {
    let catalog = catalog();
    let again =
        Catalog::from_listing(&json!({"tools": catalog.listing(Dialect::Mcp).tools()})).unwrap();
    assert_eq!(Diff::of_catalogs(&catalog, &again).changes(), []);
}

#[test]
#[ignore = "needs CONTRACT_CORPUS"]
fn exports_of_real_tools_pass_our_own_lint() {
    let catalog = catalog();
    assert_eq!(catalog.findings(), []);
    crate::assert_exports_pass_lint(&catalog);
}
