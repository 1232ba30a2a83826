//! `Catalog::search` on real tools and real queries.

use contract_core::Catalog;
use contract_tests::{corpus, read_json};
use serde_json::Value;

#[test]
#[ignore = "needs the public data"]
fn a_tool_that_was_called_is_among_the_best_five() {
    let catalog = Catalog::from_listing(&read_json(corpus("mcp-tools.json"))).unwrap();
    let searches = std::fs::read_to_string(corpus("tool-searches.jsonl")).unwrap();
    let is_found = |line: &&str| {
        let search: Value = serde_json::from_str(line).unwrap();
        let best = catalog.search(search["query"].as_str().unwrap(), 5);
        best.iter().any(|tool| {
            search["called"]
                .as_array()
                .unwrap()
                .contains(&tool.name().into())
        })
    };
    let found = searches.lines().filter(is_found).count();
    println!(
        "{found} of {} queries find a tool that was called",
        searches.lines().count()
    );
    assert!(found >= 65);
    assert!(catalog.search("powerpoint", 9).len() >= 5);
}
