//! The type that the targets decode, and their judge.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use contract_core::{Contract, Invalid};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Under cargo-fuzz, a fuzz target. Otherwise a program that checks the files that it is given,
/// which reproduces a find and builds without libFuzzer.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|text: &str| $check(text));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            let mut files = std::env::args_os().skip(1);
            files.try_for_each(|file| std::fs::read_to_string(file).map(|text| $check(&text)))
        }
    };
}

#[derive(Contract, Serialize, Deserialize, Debug, PartialEq)]
pub struct Call {
    #[contract(length(min = 1, max = 4), pattern = "^[^x]")]
    s: Option<String>,
    #[contract(range(min = -5, max = 300))]
    i: Option<i32>,
    #[contract(range(exclusive_min = 0, max = 9))]
    f: Option<f64>,
    b: Option<bool>,
    #[contract(unique, length(max = 3))]
    l: Option<Vec<u8>>,
    m: Option<BTreeMap<String, Option<bool>>>,
    t: Option<Tagged>,
    u: Option<Untagged>,
    v: Option<Value>,
}

#[derive(Contract, Serialize, Deserialize, Debug, PartialEq)]
#[serde(tag = "k")]
enum Tagged {
    A,
    B(Strict),
    C { c: Box<Call> },
}

#[derive(Contract, Serialize, Deserialize, Debug, PartialEq)]
#[contract(strict)]
struct Strict {
    a_b: (u8, String),
    e: Option<Name>,
}

#[derive(Contract, Serialize, Deserialize, Debug, PartialEq)]
enum Name {
    On,
    Off,
}

#[derive(Contract, Serialize, Deserialize, Debug, PartialEq)]
#[serde(untagged)]
enum Untagged {
    Small(u8),
    Name(Name),
    Many(Vec<Untagged>),
    Left { n: Box<Untagged>, l: bool },
    Right { n: Box<Untagged>, r: bool },
}

pub static JUDGE: LazyLock<jsonschema::Validator> =
    LazyLock::new(|| jsonschema::validator_for(Call::input_schema()).unwrap());

/// Each issue as path and code, sorted.
pub fn issues<T>(result: &Result<T, Invalid>) -> Vec<(String, &'static str)> {
    let all = result.as_ref().err().into_iter().flat_map(Invalid::issues);
    let mut all =
        Vec::from_iter(all.map(|issue| (issue.path().to_string(), issue.code().as_str())));
    all.sort();
    all
}

/// Whether the text may hold a number that a float rounds, where the judges see another value.
pub fn has_long_number(text: &str) -> bool {
    let is_long = |token: &str| {
        token.len() > 15
            || token
                .split_once(['e', 'E'])
                .is_some_and(|(_, power)| power.len() > 1)
    };
    text.split(|c: char| !c.is_ascii_digit() && !".eE+-".contains(c))
        .any(is_long)
}
