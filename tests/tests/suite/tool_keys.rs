//! The keys of `#[tool(…)]` that take expressions.

use contract_core::Call;
use contract_core::prelude::*;
use serde_json::json;

const NAME: &str = "notes.find";

struct Notes;

#[tools]
impl Notes {
    const SECOND: &str = "count";

    #[tool(
        name = NAME,
        description = format!("Find one of {} notes.", 3),
        icons = vec![json!({"src": "https://example.com/a.png"})],
        meta = std::collections::BTreeMap::from([("team", "docs")]),
    )]
    fn first(&self) {}

    /// Count the notes.
    #[tool(name = format!("notes.{}", Self::SECOND))]
    fn second(&self) {}
}

#[test]
fn names_icons_and_meta_are_expressions() {
    let listing = Notes::toolset().listing(Dialect::McpAt(contract_core::McpRevision::V2026_07_28));
    let find = |name: &str| {
        listing
            .tools()
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == name)
    };
    let first = find(NAME).unwrap();
    assert_eq!(first["description"], "Find one of 3 notes.");
    assert_eq!(
        first["icons"],
        json!([{"src": "https://example.com/a.png"}])
    );
    assert_eq!(first["_meta"], json!({"team": "docs"}));
    assert!(find("notes.count").is_some());
}

#[test]
fn outcome_converts_any_return_type() {
    struct Exit(u8);

    fn from_exit(Exit(code): Exit, call: &Call) -> Outcome {
        Outcome::ToolError(format!("{:?} exited with {code}", call.id()))
    }

    /// Run.
    #[tool(outcome = from_exit)]
    async fn run(code: u8) -> Exit {
        Exit(code)
    }
    assert!(run_tool::<()>().definition().output().is_none());
    let (tools, call) = (
        Toolset::new().with(run_tool()).unwrap(),
        Call::new().with_id("a"),
    );
    let outcome = pollster::block_on(tools.call_with(&(), "run", r#"{"code": 3}"#, &call));
    assert_eq!(outcome.text(), r#"Some("a") exited with 3"#);
}
