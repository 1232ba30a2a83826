//! The decoder against serde_json and jsonschema.
#![cfg_attr(fuzzing, no_main)]

use contract_core::{Contract, Options};
use contract_fuzz::{Call, JUDGE, has_long_number, issues};
use serde_json::Value;

contract_fuzz::target!(check);

fn check(text: &str) {
    let ours = Call::from_json(text);
    assert!(
        ours.as_ref()
            .err()
            .is_none_or(|invalid| invalid.to_string().len() < 8192)
    );
    let has = |code| issues(&ours).iter().any(|issue| issue.1 == code);
    if has("limit") || has_long_number(text) || text.trim_ascii().is_empty() {
        return;
    }
    let parsed = serde_json::from_str::<Value>(text);
    if parsed
        .as_ref()
        .is_err_and(|error| error.to_string().contains("recursion"))
    {
        return;
    }
    assert_eq!(parsed.is_err(), has("syntax") || has("truncated"));
    let Some(value) = parsed.ok().filter(|_| {
        ours.as_ref()
            .err()
            .is_none_or(|invalid| invalid.omitted() == 0)
    }) else {
        return;
    };
    assert_eq!(issues(&Call::input_shape().decode(text)), issues(&ours));
    // A repeated key leaves no trace in a `Value`, nor in a value that was passed over.
    if Value::from_json(text).is_err() {
        return;
    }
    assert_eq!(issues(&Call::from_value(&value)), issues(&ours));
    let by_default = ours;
    let decoded = Call::from_json_with(text, &Options::default().allow_lookalikes());
    if let Ok(decoded) = &decoded {
        assert!(by_default.as_ref() == Ok(&decoded.value) || !decoded.ignored.is_empty());
    }
    let ours = decoded.map(|decoded| decoded.value);
    assert!(by_default.is_err() || ours.is_ok());
    assert!(ours.is_ok() == JUDGE.is_valid(&value) || (ours.is_ok() && text.contains("null")));
    if let (Ok(ours), Ok(theirs)) = (ours, serde_json::from_str::<Call>(text)) {
        assert!(ours == theirs || text.contains("-0"));
    }
}
