//! A valid input is never changed, and a repaired value is valid.
#![cfg_attr(fuzzing, no_main)]

use contract_core::{Contract, Options};
use contract_fuzz::{Call, JUDGE, has_long_number};

contract_fuzz::target!(check);

fn check(text: &str) {
    let (exact, lenient) = (
        Call::from_json_with(text, &Options::default()),
        Call::from_json_with(text, &Options::lenient()),
    );
    let interpreted = Call::input_shape().decode_with(text, &Options::lenient());
    match (&exact, &lenient) {
        (Ok(_), _) => assert_eq!(exact, lenient),
        (Err(_), Ok(decoded)) => assert!(!decoded.repairs.is_empty()),
        (Err(_), Err(invalid)) => assert!(invalid.to_string().len() < 8192),
    }
    if !has_long_number(text) && !text.contains("\\u") {
        assert_eq!(interpreted.is_ok(), lenient.is_ok());
        assert!(interpreted.map_or(true, |decoded| JUDGE.is_valid(&decoded.value)));
    }
}
