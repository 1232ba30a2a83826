//! A stream against the whole text. The text's length picks the size of the fragments and the mode.
#![cfg_attr(fuzzing, no_main)]

use contract_core::{Contract, Options, Stream};
use contract_fuzz::{Call, issues};
use serde_json::Value;

contract_fuzz::target!(check);

fn check(text: &str) {
    let options = if text.len().is_multiple_of(2) {
        Options::lenient()
    } else {
        Options::default()
    };
    let (mut stream, mut early) = (Stream::<Call>::new(&options), Vec::new());
    for fragment in Vec::from_iter(text.chars()).chunks(1 + text.len() % 7) {
        stream.push(&String::from_iter(fragment));
        early.extend(
            stream
                .issues()
                .iter()
                .map(|issue| (issue.path().to_string(), issue.code().as_str())),
        );
    }
    if let Ok(value @ Value::Object(_)) = serde_json::from_str(text) {
        assert_eq!(stream.partial(), &value);
    }
    let whole = Call::from_json_with(text, &options);
    let late = issues(&whole);
    let is_broken = late
        .iter()
        .any(|issue| ["syntax", "truncated", "limit"].contains(&issue.1));
    assert!(
        is_broken || early.iter().all(|issue| late.contains(issue)),
        "{early:?} were not final"
    );
    assert_eq!(stream.finish(), whole);
}
