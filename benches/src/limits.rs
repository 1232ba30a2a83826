//! Input that is meant to hurt, and growth with size.

use std::fs;
use std::process::Command;

use contract_core::{Contract, Invalid};

use crate::measure::{duration, heading, job, race, row};
use crate::payloads::{self, Edit, Table};

#[derive(Contract)]
#[contract(strict)]
#[allow(dead_code)]
struct Guarded {
    flag: Option<bool>,
    count: Option<u64>,
    flags: Option<Vec<bool>>,
    #[contract(unique)]
    ids: Option<Vec<u64>>,
}

#[derive(Contract, serde::Deserialize)]
#[serde(untagged)]
#[allow(dead_code)]
enum Chain {
    A { next: Box<Chain>, a: u8 },
    B { next: Box<Chain>, b: u8 },
    End(bool),
}

fn chain(depth: usize, end: &str) -> String {
    format!(
        "{}{end}{}",
        r#"{"next":"#.repeat(depth),
        r#","b":1}"#.repeat(depth)
    )
}

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",")
}

fn decode<T: Contract>(text: &str) -> Option<Invalid> {
    T::from_json(text).err()
}

/// A name, the text at so many tenths of its full size, and its decoder.
type Case = (
    &'static str,
    fn(usize) -> String,
    fn(&str) -> Option<Invalid>,
);

const CASES: [Case; 12] = [
    (
        "a million wrong items",
        |n| format!(r#"{{"flags":[{}]}}"#, listed(n * 100_000, |_| "1".into())),
        decode::<Guarded>,
    ),
    (
        "200,000 unknown keys",
        |n| format!("{{{}}}", listed(n * 20_000, |key| format!(r#""k{key}":1"#))),
        decode::<Guarded>,
    ),
    (
        "a 50 MB string in the wrong place",
        |n| format!(r#"{{"flag":"{}"}}"#, "a".repeat(n * 5_000_000)),
        decode::<Guarded>,
    ),
    (
        "a 5 MB key",
        |n| format!(r#"{{"{}":1}}"#, "k".repeat(n * 500_000)),
        decode::<Guarded>,
    ),
    (
        "a million open brackets",
        |n| format!(r#"{{"flags":{}"#, "[".repeat(n * 100_000)),
        decode::<Guarded>,
    ),
    (
        "1e999999999",
        |_| r#"{"count":1e999999999}"#.into(),
        decode::<Guarded>,
    ),
    (
        "100,000 unique items",
        |n| format!(r#"{{"ids":[{}]}}"#, listed(n * 10_000, |id| id.to_string())),
        decode::<Guarded>,
    ),
    (
        "the same, the last a repeat",
        |n| {
            format!(
                r#"{{"ids":[{},0]}}"#,
                listed(n * 10_000, |id| id.to_string())
            )
        },
        decode::<Guarded>,
    ),
    (
        "untagged, 40 deep, valid",
        |n| chain(n * 4, "true"),
        decode::<Chain>,
    ),
    (
        "untagged, 40 deep, invalid",
        |n| chain(n * 4, "7"),
        decode::<Chain>,
    ),
    (
        "a valid 2.5 MB string",
        |n| payloads::large_string(n * (256 << 10)).text(),
        decode::<Edit>,
    ),
    (
        "50,000 valid rows",
        |n| payloads::rows(n * 5000).text(),
        decode::<Table>,
    ),
];

/// Names the case and size that a child process is to measure.
const CHILD: &str = "CONTRACT_BENCH_PEAK";

pub fn kilobytes(field: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| {
        line.strip_prefix(field)?
            .trim()
            .strip_suffix(" kB")?
            .parse()
            .ok()
    })
}

/// How far resident memory rises during one decode, on Linux. A counting allocator would slow
/// every timing, and a fresh process has no freed memory to hide the rise in.
fn peak_in_child(case: usize, tenths: usize) -> String {
    let mut child = Command::new(std::env::current_exe().expect("this program has a path"));
    let output = child
        .arg("limits")
        .env(CHILD, format!("{case} {tenths}"))
        .env("MALLOC_TRIM_THRESHOLD_", "0")
        .output();
    String::from_utf8_lossy(&output.expect("the child runs").stdout)
        .trim()
        .to_owned()
}

fn report_peak(request: &str) -> Option<u64> {
    let (case, tenths) = request.split_once(' ')?;
    let (_, text, decode) = CASES[case.parse::<usize>().ok()?];
    let text = text(tenths.parse().ok()?);
    decode("{}");
    fs::write("/proc/self/clear_refs", "5").ok()?;
    let before = kilobytes("VmRSS:")?;
    decode(&text);
    Some(kilobytes("VmHWM:")?.saturating_sub(before))
}

pub fn run() {
    if let Ok(request) = std::env::var(CHILD) {
        return println!(
            "{}",
            report_peak(&request).map_or("unknown".into(), |peak| peak.to_string())
        );
    }
    heading(
        "Limits",
        &[
            "input",
            "result",
            "message bytes",
            "time",
            "time / a tenth of the size",
            "peak KB, a tenth and full",
        ],
    );
    for (index, (name, text, decode)) in CASES.into_iter().enumerate() {
        let (tenth, full) = (text(1), text(10));
        let (invalid, times) = (
            decode(&full),
            race(&[
                job(|| decode(&tenth)),
                job(|| decode(&full).map(|invalid| invalid.to_string())),
            ]),
        );
        row([
            name.to_owned(),
            invalid
                .as_ref()
                .map_or("accepted", |invalid| invalid.issues()[0].code().as_str())
                .to_owned(),
            invalid
                .map_or(0, |invalid| invalid.to_string().len())
                .to_string(),
            duration(times[1]),
            format!("{:.1}", race(&[job(|| decode(&full))])[0] / times[0]),
            format!("{}, {}", peak_in_child(index, 1), peak_in_child(index, 10)),
        ]);
    }
    let text = chain(20, "true");
    let times = race(&[
        job(|| serde_json::from_str::<Chain>(&text).is_ok()),
        job(|| decode::<Chain>(&text)),
    ]);
    println!(
        "\nUntagged, 20 deep, valid: serde {}, contract {}.",
        duration(times[0]),
        duration(times[1])
    );
}
