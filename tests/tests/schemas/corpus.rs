//! Public data. These run with `CONTRACT_CORPUS` set and `--ignored`.

use std::fs;

use contract_core::Catalog;
use contract_core::prelude::*;
use contract_tests::values::valid_without_nulls;
use contract_tests::{corpus, judge, read_json};
use serde_json::Value;

fn catalog() -> Catalog {
    Catalog::from_listing(&read_json(corpus("mcp-tools.json"))).unwrap()
}

#[test]
#[ignore = "needs CONTRACT_CORPUS"]
fn recorded_calls_get_their_recorded_verdicts() {
    let (catalog, mut counts) = (catalog(), [0; 3]);
    for line in fs::read_to_string(corpus("mcp-calls.jsonl"))
        .unwrap()
        .lines()
    {
        let call: Value = serde_json::from_str(line).unwrap();
        let input = catalog.get(call["name"].as_str().unwrap()).unwrap().input();
        let is_valid = input.decode(&call["arguments"].to_string()).is_ok();
        assert_eq!(call["valid"], is_valid, "{line}");
        let is_saved = input
            .decode_with(&call["arguments"], &Options::lenient())
            .is_ok();
        counts[usize::from(is_valid) + usize::from(is_saved)] += 1;
    }
    println!("invalid, saved by leniency, valid: {counts:?}");
    assert_eq!(
        (catalog.iter().len(), counts[0] + counts[1], counts[2]),
        (527, 52, 476)
    );
}

#[test]
#[ignore = "needs CONTRACT_CORPUS"]
fn the_json_schema_test_suite_has_no_wrong_verdict() {
    let (mut answered, mut total) = (0, 0);
    let files = ["json-schema-suite", "json-schema-unevaluated"]
        .into_iter()
        .flat_map(|folder| fs::read_dir(corpus(folder)).unwrap())
        .map(|entry| entry.unwrap().path());
    for file in files.filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "json")
    }) {
        for group in read_json(&file).as_array().unwrap() {
            let tests = group["tests"].as_array().unwrap();
            total += tests.len();
            let Ok(shape) = Shape::from_schema(&group["schema"]) else {
                println!("refused: {}", group["description"]);
                continue;
            };
            let exported = judge(&shape.to_schema());
            for test in tests {
                let (data, case) = (
                    &test["data"],
                    format!("{}: {}", group["description"], test["description"]),
                );
                assert_eq!(test["valid"], shape.check_output(data).is_ok(), "{case}");
                assert_eq!(
                    test["valid"],
                    exported.is_valid(data),
                    "{case}, as exported"
                );
                let by_null_rule = || valid_without_nulls(data, &|value| exported.is_valid(value));
                let options = Options::default().allow_lookalikes();
                assert!(
                    test["valid"] == shape.decode_with(&data.to_string(), &options).is_ok()
                        || (test["valid"] == false && by_null_rule()),
                    "{case}"
                );
                answered += 1;
            }
        }
    }
    println!("answered {answered} of {total}");
    assert!(total == 1086 && answered >= 1078);
}
