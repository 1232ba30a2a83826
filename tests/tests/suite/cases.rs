//! Argument texts of kinds seen in public bug reports, with model-labelled results.

use contract_core::prelude::*;
use contract_tests::issues;
use serde_json::Value;

#[test]
fn every_case_holds_on_text_and_on_value() {
    let files = [
        include_str!("../../cases/arguments.jsonl"),
        include_str!("../../cases/more-arguments.jsonl"),
        include_str!("../../cases/slips.jsonl"),
        include_str!("../../cases/near-keys.jsonl"),
    ];
    let cases = files
        .into_iter()
        .flat_map(str::lines)
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    for case in cases {
        let (shape, text) = (
            Shape::from_schema(&case["schema"]).unwrap(),
            case["input"].as_str().unwrap(),
        );
        let mut options = if case["mode"] == "lenient" {
            Options::lenient()
        } else {
            Options::default()
        };
        if case["lookalikes"] == false {
            options = options.allow_lookalikes();
        }
        let wanted = case["expect"]["issues"].as_array().into_iter().flatten();
        let mut wanted = Vec::from_iter(wanted.map(|issue| {
            format!(
                "{} {}",
                issue["path"].as_str().unwrap(),
                issue["code"].as_str().unwrap()
            )
        }));
        wanted.sort();
        let checked = shape.check(text, &options);
        assert_eq!(
            checked,
            shape.decode_with(text, &options).map(drop),
            "{}",
            case["id"]
        );
        let message = checked
            .err()
            .map(|invalid| invalid.to_string())
            .unwrap_or_default();
        for fact in case["says"].as_array().into_iter().flatten() {
            assert!(
                message.contains(fact.as_str().unwrap()),
                "{fact} is not in: {message}"
            );
        }
        let parsed = serde_json::from_str::<Value>(text)
            .ok()
            .filter(|_| case["id"] != "duplicate-key");
        for result in [shape.decode_with(text, &options)]
            .into_iter()
            .chain(parsed.map(|value| shape.decode_with(&value, &options)))
        {
            assert_eq!(issues(&result), wanted, "{}", case["id"]);
            assert_eq!(
                result.ok().map(|decoded| decoded.value).as_ref(),
                case["expect"].get("value"),
                "{}",
                case["id"]
            );
        }
    }
}
