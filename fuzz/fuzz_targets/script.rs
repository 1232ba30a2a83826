//! The checker of code mode. The input is a model's script.
#![cfg_attr(fuzzing, no_main)]

use oxc_allocator::Allocator;
use oxc_parser::Parser;
use oxc_span::SourceType;

contract_fuzz::target!(check);

const TOOLS: [&str; 4] = ["add", "orders.list", "orders.cancel", "get-note"];
const GLOBALS: [&str; 6] = ["tools", "console", "undefined", "JSON", "Promise", "Set"];
/// The parser takes exponential time on nested `f<(a=`. In use, its worker is killed for that.
const MAX_OPENINGS: usize = 24;

fn check(text: &str) {
    if text.matches(['<', '(']).count() > MAX_OPENINGS {
        return;
    }
    let (findings, javascript) = contract_code::__checked(text, &TOOLS, &GLOBALS.map(String::from));
    let list = |key: &str| findings[key].as_array().unwrap();
    let lines = 1..=text.split(['\n', '\r']).count() as u64;
    for found in list("problems").iter().chain(list("literals")) {
        assert!(lines.contains(&found["line"].as_u64().unwrap()), "{found}");
    }
    if !list("problems").is_empty() {
        return;
    }
    for literal in list("literals") {
        let json = literal["json"].as_str().unwrap();
        let read = serde_json::from_str::<serde::de::IgnoredAny>(json);
        assert!(read.is_ok(), "{json}");
    }

    // What passes is one expression of plain JavaScript: no type is left, and nothing has escaped.
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, &javascript, SourceType::cjs()).parse();
    let errors: Vec<_> = parsed.diagnostics.errors().collect();
    assert!(errors.is_empty(), "{errors:?}\n{javascript}");
    assert_eq!(parsed.program.body.len(), 1, "{javascript}");
}
