//! `Duration`, socket addresses and bytes.

use std::fmt::Debug;
use std::net::{SocketAddr, SocketAddrV4, SocketAddrV6};
use std::str::FromStr;
use std::time::Duration;

use contract_core::Base64;
use contract_core::prelude::*;
use contract_tests::harness::check;
use contract_tests::{issues, judge};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Contract, Serialize, Deserialize, PartialEq, Debug)]
struct Probe {
    #[contract(default = Duration::from_millis(1500))]
    timeout: Duration,
    peer: Option<SocketAddr>,
    #[contract(length(max = 8))]
    payload: Base64,
}

#[test]
fn they_keep_the_invariant() {
    check::<Duration>();
    check::<Base64>();
    check::<Probe>();
}

#[test]
fn a_duration_is_written_as_serde_writes_it() {
    let default = &Probe::input_schema()["properties"]["timeout"]["default"];
    assert_eq!(*default, json!(Duration::from_millis(1500)));
    assert_eq!(
        Duration::from_json(r#"{"secs": 2}"#),
        Ok(Duration::from_secs(2))
    );
    assert_eq!(
        Duration::from_value(&json!(Duration::MAX)),
        Ok(Duration::MAX)
    );
    let wrong = Duration::from_json(r#"{"secs": -1, "nanos": 1000000000, "millis": 1}"#);
    assert_eq!(
        issues(&wrong),
        ["/millis unknown_key", "/nanos too_large", "/secs too_small"]
    );
}

#[test]
fn base64_is_standard_and_padded() {
    assert_eq!(Base64::from_json(r#""+/8=""#), Ok(Base64(vec![0xFB, 0xFF])));
    for text in ["-_8=", "+/8", "+/8=\n", "data:;base64,dGVh"] {
        assert_eq!(
            issues(&Base64::from_value(&json!(text))),
            [" pattern"],
            "{text}"
        );
    }
}

/// The schema alone, and the decoder, must both give std's verdict.
fn assert_reads_like_std<T: Contract + FromStr + PartialEq + Debug>(texts: &[String]) {
    let judge = judge(T::input_schema());
    for text in texts {
        let parsed = text.parse::<T>().ok();
        assert_eq!(judge.is_valid(&json!(text)), parsed.is_some(), "{text}");
        assert_eq!(T::from_value(&json!(text)).ok(), parsed, "{text}");
    }
}

#[test]
fn the_patterns_of_socket_addresses_agree_with_std() {
    let ports = [
        "", "0", "80", "080", "59999", "65535", "65536", "65540", "66000", "-1",
    ];
    let mut texts = Vec::from(ports.map(|port| format!("10.0.0.1:{port}")));
    let hosts = [
        "255.249.199.0",
        "256.0.0.1",
        "01.0.0.1",
        "1.2.3",
        "localhost",
        "::1",
        "[fe80::1%3]",
        "[::1%eth0]",
        "[12345::]",
    ];
    texts.extend(hosts.map(|host| format!("{host}:1")));
    for (before, after) in (0..10).flat_map(|before| (0..10).map(move |after| (before, after))) {
        for (gap, last) in [
            ("::", None),
            (":", None),
            ("::", Some("1.2.3.4")),
            (":", Some("1.2.3.4")),
        ] {
            let tail = Vec::from_iter(std::iter::repeat_n("0", after).chain(last));
            texts.push(format!(
                "[{}{gap}{}]:1",
                vec!["aB1"; before].join(":"),
                tail.join(":")
            ));
        }
    }
    assert_reads_like_std::<SocketAddr>(&texts);
    assert_reads_like_std::<SocketAddrV4>(&texts);
    assert_reads_like_std::<SocketAddrV6>(&texts);
}

proptest! {
    #![proptest_config(contract_tests::schemas::seeded(200))]

    #[test]
    fn what_is_written_is_read_back(timeout: Duration, ip: std::net::IpAddr, port: u16, bytes: [u8; 5], length in 0..=5_usize) {
        let (peer, payload) = (Some(SocketAddr::new(ip, port)), Base64(bytes[..length].into()));
        let probe = Probe { timeout, peer, payload };
        prop_assert_eq!(Probe::from_value(&probe.to_checked_value().unwrap()), Ok(probe));
    }
}
