//! The types of std and of the optional crates.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, LinkedList, VecDeque};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::{NonZeroI8, NonZeroI128, NonZeroU16, NonZeroUsize};
use std::path::Path;
use std::sync::Arc;

use contract_core::prelude::*;
use contract_tests::harness::check_input;
use contract_tests::{issues, judge};
use serde_json::{Value, json};

use crate::{contracts, invariant};

contracts! {
    #[derive(Eq, Hash, PartialOrd, Ord)]
    enum Day { Mon, Tue }
    #[derive(Eq, PartialOrd, Ord)]
    struct Code(#[contract(length(max = 2))] String);
    struct Pointers { a: Box<Option<u8>>, b: Arc<str>, c: Arc<[bool]>, d: Cow<'static, str>, e: Box<Path>, f: Option<Value>, g: () }
}

invariant! {
    signed: (i8, i16, i32, i64, i128, isize),
    unsigned: (u8, u16, u32, u64, u128, usize),
    floats: (f32, f64),
    non_zero: (NonZeroI8, NonZeroU16, NonZeroUsize, NonZeroI128),
    character: Vec<char>,
    unit: (),
    any_value: Value,
    json_parts: (serde_json::Map<String, Value>, serde_json::Number),
    fixed_array: [[u8; 2]; 3],
    lists: (VecDeque<u8>, LinkedList<bool>, Vec<Option<u8>>),
    sets: (BTreeSet<Day>, BTreeSet<u8>, indexmap::IndexSet<String>),
    string_keys: HashMap<String, Vec<u8>>,
    integer_keys: (BTreeMap<u64, bool>, BTreeMap<i32, bool>),
    enum_keys: indexmap::IndexMap<Day, u8>,
    constrained_keys: BTreeMap<Code, u8>,
    pointers: Pointers,
    address: IpAddr,
    addresses: (Ipv4Addr, Ipv6Addr),
    jiff_instants: (jiff::Timestamp, jiff::civil::Date),
    jiff_local: (jiff::civil::Time, jiff::civil::DateTime),
    chrono_instants: (chrono::DateTime<chrono::Utc>, chrono::DateTime<chrono::FixedOffset>),
    chrono_local: (chrono::NaiveDate, chrono::NaiveTime, chrono::NaiveDateTime),
    uuid: uuid::Uuid,
}

#[test]
fn hash_sets() {
    check_input::<HashSet<Day>>();
    assert_eq!(
        issues(&HashSet::<u8>::from_json("[1, 2, 1.0]")),
        [" not_unique"]
    );
    assert_eq!(
        issues(&HashSet::<u8>::from_json_with(
            r#"[1, "1"]"#,
            &Options::lenient()
        )),
        [" not_unique"]
    );
}

#[test]
fn wide_integers_keep_every_digit() {
    assert_eq!(u128::from_json(&u128::MAX.to_string()), Ok(u128::MAX));
    assert_eq!(i128::from_json(&i128::MIN.to_string()), Ok(i128::MIN));
    assert_eq!(
        Vec::<u128>::from_json("[1e30, 340282366920938463463374607431768211455.0]"),
        Ok(vec![10_u128.pow(30), u128::MAX])
    );
    assert_eq!(
        issues(&u128::from_json("340282366920938463463374607431768211456")),
        [" too_large"]
    );
    assert_eq!(
        BTreeSet::<u128>::from_json(&format!("[{}, {}]", u128::MAX, u128::MAX - 1))
            .map(|set| set.len()),
        Ok(2)
    );
}

#[test]
fn an_integer_key_is_held_to_its_type() {
    assert_eq!(
        issues(&BTreeMap::<u8, u8>::from_json(
            r#"{"300": 1, "x": 1, "07": 1, "2": true}"#
        )),
        [
            "/07 pattern",
            "/2 wrong_type",
            "/300 too_large",
            "/x pattern"
        ]
    );
}

#[test]
fn an_output_may_borrow() {
    #[derive(Contract, serde::Serialize)]
    #[contract(output)]
    struct Report<'a, T> {
        #[contract(length(max = 3))]
        name: &'a str,
        rows: &'a [T],
        path: Option<&'a Path>,
    }
    let written = Report {
        name: "abc",
        rows: &[1_u8],
        path: None,
    }
    .to_checked_value()
    .unwrap();
    assert_eq!(written, json!({"name": "abc", "rows": [1], "path": null}));
    assert!(judge(Report::<u8>::output_schema()).is_valid(&written));
    assert_eq!(
        issues(
            &Report {
                name: "abcd",
                rows: &[f64::NAN],
                path: None
            }
            .to_checked_value()
        ),
        ["/name too_large", "/rows/0 wrong_type"]
    );
}

crate::contracts! {
    struct Results { one: Result<u8, String>, maybe: Option<Result<(), Vec<Result<bool, u8>>>> }
    struct Ranges {
        open: std::ops::Range<u8>,
        closed: std::ops::RangeInclusive<i8>,
        from: std::ops::RangeFrom<u8>,
        to: std::ops::RangeTo<char>,
    }
}

crate::invariant! {
    results: Results,
    ranges: Ranges,
}

#[test]
fn a_system_time_is_read_as_serde_writes_it() {
    use std::time::{Duration, SystemTime, UNIX_EPOCH};

    let time = UNIX_EPOCH + Duration::new(1_700_000_000, 5);
    let written = time.to_checked_value().unwrap();
    assert_eq!(SystemTime::from_value(&written), Ok(time));
    let too_late = serde_json::json!({"secs_since_epoch": u64::MAX});
    assert!(SystemTime::from_value(&too_late).is_err());
}

#[test]
fn the_time_crates_types_are_read_and_published_in_rfc_3339() {
    type All = (
        time::OffsetDateTime,
        time::Date,
        time::Time,
        time::PrimitiveDateTime,
    );
    const SENT: &str =
        r#"["2025-01-31T09:30:00.5-03:30","0999-01-31","09:30:10","2025-01-31T00:00:00"]"#;
    #[derive(Contract)]
    struct Book {
        #[contract(default = All::from_json(SENT).unwrap())]
        at: All,
    }
    assert_eq!(
        Book::from_json("{}").unwrap().at.0.unix_timestamp(),
        1_738_328_400
    );
    assert_eq!(
        Book::input_schema()["properties"]["at"]["default"].to_string(),
        SENT
    );
    assert!(time::Date::from_json(r#""2025-02-30""#).is_err());
}

#[test]
fn a_url_is_whatever_its_crate_parses_and_is_always_a_valid_output() {
    let output_judge = contract_tests::judge(url::Url::output_schema());
    let mut values = contract_tests::values::Values::new(1);
    let odd = ["https://example.com/Köln?page[size]=10|x", "http://", "a b"];
    let generated = (0..300).map(|_| values.near(url::Url::input_schema()));
    for sent in generated.chain(odd.map(Into::into)) {
        let theirs = serde_json::from_value::<url::Url>(sent.clone()).ok();
        assert_eq!(url::Url::from_value(&sent).ok(), theirs, "{sent}");
        if let Some(url) = theirs {
            assert!(output_judge.is_valid(&url.to_checked_value().unwrap()));
        }
    }
}

#[test]
fn a_json_number_never_rounds_an_integer() {
    use serde_json::Number;

    for text in ["18446744073709551615", "1.5e300", "-7"] {
        assert_eq!(Number::from_json(text).unwrap(), text.parse().unwrap());
    }
    // With serde_json's `arbitrary_precision`, every digit is kept.
    let digits = "123456789012345678901234567890";
    match Number::from_json(digits) {
        Ok(number) => assert_eq!(number.to_string(), digits),
        Err(invalid) => assert_eq!(invalid.issues()[0].code(), contract_core::Code::TooLarge),
    }
}
