//! Recorded calls to real tools. They have no Rust types, so the baseline is a `Value`.

use std::fs;
use std::path::PathBuf;

use contract_core::{Catalog, Options};
use serde_json::Value;

use crate::measure::{duration, heading, job, race, row};

pub fn run() {
    let Some(folder) = std::env::var_os("CONTRACT_CORPUS").map(PathBuf::from) else {
        return println!("\nCONTRACT_CORPUS is not set, so the recorded calls are left out.");
    };
    let read = |name| fs::read_to_string(folder.join(name)).expect("the corpus is readable");
    let listing: Value = serde_json::from_str(&read("mcp-tools.json")).unwrap();
    let catalog = Catalog::from_listing(&listing).unwrap();
    let log = read("mcp-calls.jsonl");
    let calls = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let calls = Vec::from_iter(calls.filter(|call| call["valid"] == true).map(|call| {
        let shape = catalog.get(call["name"].as_str().unwrap()).unwrap().input();
        // From our export, as jsonschema refuses one tool's mix of drafts.
        let validator = jsonschema::options()
            .should_validate_formats(true)
            .build(&shape.to_schema())
            .unwrap();
        (call["arguments"].to_string(), validator, shape)
    }));
    let (parse, lenient) = (
        |text: &str| serde_json::from_str::<Value>(text).unwrap(),
        Options::lenient(),
    );
    let times = race(&[
        job(|| calls.iter().for_each(|(text, ..)| drop(parse(text)))),
        job(|| {
            calls
                .iter()
                .for_each(|(text, validator, _)| assert!(validator.is_valid(&parse(text))))
        }),
        job(|| {
            calls
                .iter()
                .for_each(|(text, _, shape)| drop(shape.decode(text).unwrap()))
        }),
        job(|| {
            calls
                .iter()
                .for_each(|(text, _, shape)| drop(shape.decode_with(text, &lenient).unwrap()))
        }),
    ]);
    let columns = [
        "calls",
        "serde_json to Value",
        "Value + jsonschema",
        "runtime shape",
        "runtime shape, lenient",
    ];
    heading(
        "The valid recorded calls, as a ratio to parsing alone",
        &columns,
    );
    row([calls.len().to_string(), duration(times[0])]
        .into_iter()
        .chain(
            times[1..]
                .iter()
                .map(|time| format!("{:.2}", time / times[0])),
        ));
}
