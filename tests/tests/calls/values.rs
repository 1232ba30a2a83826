//! No value changes in silence on its way to a function, to another server or to a client.

use std::collections::BTreeMap;

use contract_core::prelude::*;
use pollster::block_on;
use serde::Serialize;
use serde_json::{Value, json};

#[test]
fn a_float_that_json_lacks_never_passes_for_null() {
    #[derive(Contract, Serialize)]
    enum Reading {
        Pair(u8, Option<f32>),
        Named { mean: Option<f64> },
    }
    #[derive(Contract, Serialize)]
    struct Report {
        #[serde(flatten)]
        by_day: BTreeMap<String, Vec<Reading>>,
    }
    let checked = |reading| {
        let by_day = [("mon".to_owned(), vec![Reading::Pair(0, None), reading])].into();
        let checked = Report { by_day }.to_checked_value();
        checked.map_err(|invalid| invalid.issues()[0].path().to_string())
    };
    assert!(checked(Reading::Named { mean: Some(0.5) }).is_ok());
    let mean = Some(f64::NAN);
    assert_eq!(
        checked(Reading::Named { mean }).unwrap_err(),
        "/mon/1/Named/mean"
    );
    assert_eq!(
        checked(Reading::Pair(1, Some(f32::INFINITY))).unwrap_err(),
        "/mon/1/Pair/1"
    );
}

/// A tool on another server, which returns the arguments that reached it.
fn forwarding(property: &Value) -> Toolset {
    let input = json!({"type": "object", "properties": {"n": property}});
    Toolset::forwarding(
        &json!([{"name": "a", "inputSchema": input}]),
        |_, _, sent, _| Box::pin(std::future::ready(Outcome::success(sent))),
    )
    .unwrap()
}

#[test]
fn an_integer_is_forwarded_exactly_or_not_at_all() {
    for property in [
        json!({"type": "integer"}),
        json!({"type": "number"}),
        json!({}),
    ] {
        let tools = forwarding(&property);
        let long = r#"{"n":123456789012345678901234567890}"#;
        let parsed: Value = serde_json::from_str(long).unwrap();
        for outcome in [
            block_on(tools.call(&(), "a", long)),
            block_on(tools.call(&(), "a", &parsed)),
            block_on(tools.call(&(), "a", r#"{"n":100000000000000000000000000000}"#)),
        ] {
            assert!(
                outcome.text().contains("passed on exactly"),
                "{property} {outcome:?}"
            );
        }
        let largest = r#"{"n":18446744073709551615}"#;
        assert_eq!(block_on(tools.call(&(), "a", largest)).text(), largest);
    }
    let tools = forwarding(&json!({"type": "number"}));
    assert!(block_on(tools.call(&(), "a", &json!({"n": 6.022e23}))).is_success());
}

#[test]
fn a_hook_sees_the_value_that_runs_in_an_untagged_enum() {
    #[derive(Contract, Debug)]
    #[serde(untagged)]
    #[allow(dead_code, reason = "read through `Debug`")]
    enum Keep {
        Few(u8),
        Many(u64),
        Days {
            days: u8,
            #[contract(default = true)]
            force: bool,
        },
        Ages {
            days: u64,
        },
    }
    /// Prune.
    #[tool]
    fn prune(keep: Keep) -> String {
        format!("{keep:?}")
    }
    let tools = Toolset::new().with(prune_tool()).unwrap();
    for (sent, seen, run) in [
        ("0.0", "0", "Few(0)"),
        ("3e2", "300", "Many(300)"),
        (
            r#"{"days":0.0}"#,
            r#"{"days":0,"force":true}"#,
            "Days { days: 0, force: true }",
        ),
    ] {
        let prepared = tools
            .prepare("prune", &format!(r#"{{"keep":{sent}}}"#))
            .unwrap();
        assert_eq!(prepared.arguments()["keep"].to_string(), seen);
        let again = block_on(tools.call(&(), "prune", prepared.arguments()));
        assert_eq!([block_on(prepared.run(&())).text(), again.text()], [run; 2]);
    }
}

#[test]
fn a_rule_that_clients_misjudge_is_enforced_and_listed_in_words() {
    #[derive(Contract, Serialize)]
    struct Bill {
        #[contract(multiple_of = 0.01)]
        amount: f64,
        #[contract(multiple_of = 0.5)]
        hours: f64,
    }
    /// Bill.
    #[tool]
    fn bill(amount: f64) -> Bill {
        Bill { amount, hours: 1.5 }
    }
    let tools = Toolset::new().with(bill_tool()).unwrap();
    let listing = tools.listing(Dialect::Mcp);
    let properties = &listing.tools()[0]["outputSchema"]["properties"];
    assert_eq!(
        properties["amount"],
        json!({"type": "number", "description": "(multipleOf: 0.01)"})
    );
    assert_eq!(properties["hours"]["multipleOf"], 0.5);
    let call = |sent| block_on(tools.call(&(), "bill", sent)).as_str();
    assert_eq!(call(r#"{"amount": 19.99}"#), "success");
    assert_eq!(call(r#"{"amount": 19.999}"#), "invalid_output");

    // A listing that was saved while the rule was a keyword is still that of this tool.
    let mut saved = listing.tools().clone();
    saved[0]["outputSchema"] = Bill::output_schema().clone();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"tools": saved}).to_string()).unwrap();
    tools.assert_compatible(&file);
}
