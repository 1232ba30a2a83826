//! A call in 16-byte fragments, with a look at the partial value and the issues after each.

use std::hint::black_box;

use contract_core::{Contract, Options, Stream};

use crate::measure::{duration, heading, job, race, row};
use crate::payloads::{self, Edit, Table};

fn streamed<T: Contract>(text: &str, key: &str) -> T {
    let mut stream = Stream::<T>::new(&Options::default());
    for start in (0..text.len()).step_by(16) {
        stream.push(&text[start..text.len().min(start + 16)]);
        black_box(stream.partial().get(key));
        assert!(stream.issues().is_empty());
    }
    stream.finish().unwrap().value
}

fn compare<T: Contract>(name: &str, key: &str, [usual, tenfold]: [String; 2]) {
    let times = race(&[
        job(|| T::from_json(&usual).unwrap()),
        job(|| streamed::<T>(&usual, key)),
        job(|| streamed::<T>(&tenfold, key)),
    ]);
    row([
        name.to_owned(),
        duration(times[0]),
        format!("{:.1}", times[1] / times[0]),
        format!("{:.1}", times[2] / times[1]),
    ]);
}

pub fn run() {
    heading(
        "Streaming in 16-byte fragments",
        &[
            "payload",
            "one decode",
            "streamed / one decode",
            "ten times the size / streamed",
        ],
    );
    compare::<Edit>(
        "256 KB string",
        "new_string",
        [256 << 10, 2560 << 10].map(|bytes| payloads::large_string(bytes).text()),
    );
    compare::<Table>(
        "256 KB of rows",
        "rows",
        [4500, 45_000].map(|count| payloads::rows(count).text()),
    );
}
