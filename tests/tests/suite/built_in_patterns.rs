//! Our own types match their patterns by hand. `jsonschema` says what the patterns take.

use std::collections::BTreeMap;
use std::net::{SocketAddr, SocketAddrV4, SocketAddrV6};

use contract_core::{Base64, Contract};
use contract_tests::{judge, rounds};
use serde_json::{Value, json};

/// Edits each sample at random, and has the shape and the judge agree on the value that `wrap` makes.
fn agree<T: Contract>(samples: &[&str], wrap: fn(&str) -> Value) {
    let judge = judge(T::input_schema());
    let mut random = fastrand::Rng::with_seed(7);
    let mut verdicts = [0; 2];
    for _ in 0..rounds(3000) {
        let mut text: Vec<char> = random.choice(samples).unwrap().chars().collect();
        for _ in 0..random.usize(..3) {
            let at = random.usize(..=text.len());
            let end = text.len().min(at + random.usize(..2));
            let new = random.choice("00123569afgAT:.-+/=%[] \né".chars().collect::<Vec<_>>());
            text.splice(at..end, new.filter(|_| random.bool()));
        }
        let value = wrap(&text.into_iter().collect::<String>());
        let is_taken = T::input_shape().decode(&value).is_ok();
        assert_eq!(is_taken, judge.is_valid(&value), "{value}");
        verdicts[usize::from(is_taken)] += 1;
    }
    assert!(verdicts.iter().all(|count| *count > 100), "{verdicts:?}");
}

#[test]
fn each_takes_exactly_what_its_pattern_does() {
    let (string, key) = (|text: &str| json!(text), |text: &str| json!({text: true}));
    let v4 = ["192.0.2.1:8080", "0.25.249.255:65535", "1.1.1.1:00080"];
    let v6 = [
        "[::1]:1",
        "[1:2:3:4:5:6:7:8%123456789]:80",
        "[a::1.2.3.4]:0",
        "[1:2:3:4:5:6:7::]:9",
    ];
    agree::<Base64>(&["", "dGVh", "dA==", "dGVhcw9="], string);
    agree::<SocketAddrV4>(&v4, string);
    agree::<SocketAddrV6>(&v6, string);
    agree::<SocketAddr>(&[&v4[..], &v6].concat(), string);
    agree::<chrono::NaiveTime>(&["23:59:59", "09:30:00.123456789", "20:00:00.1"], string);
    agree::<jiff::civil::DateTime>(&["2025-01-31T19:30:00.5"], string);
    agree::<BTreeMap<u32, bool>>(&["0", "105"], key);
    agree::<BTreeMap<i32, bool>>(&["0", "-1", "20"], key);
}
