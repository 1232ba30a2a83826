//! The tools, run by rig.

use contract_core::prelude::*;
use contract_rig::rig_core::tool::ToolErrorKind;
use serde_json::json;

/// Divide the stock.
#[tool]
fn share(among: u8, #[context] stock: &u8) -> Result<Vec<u8>, &'static str> {
    stock
        .checked_div(among)
        .map(|each| vec![each])
        .ok_or("Nobody to share with.")
}

#[test]
fn the_model_reads_outputs_issues_and_errors() {
    let tools = contract_rig::dynamic_tools(
        Toolset::new().with(share_tool()).unwrap(),
        8,
        Dialect::Anthropic,
    );
    let run = |arguments| pollster::block_on(tools[0].execute(arguments));
    assert_eq!(
        tools[0].definition().parameters["properties"]["among"]["maximum"],
        255
    );
    assert_eq!(
        run(json!({"among": 2})).unwrap().as_json(),
        Some(&json!([4]))
    );
    let refused = run(json!({"among": "two"})).unwrap_err();
    assert_eq!(refused.kind(), ToolErrorKind::InvalidArgs);
    assert!(
        refused
            .model_feedback()
            .unwrap()
            .contains("/among: expected an integer")
    );
    assert_eq!(
        run(json!({"among": 0})).unwrap_err().model_feedback(),
        Some("Nobody to share with.")
    );
}
