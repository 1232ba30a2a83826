//! Decoding today, beside the latest release: one program, built against each and run in turn.

use super::{Project, in_workspace};
use crate::measure::{heading, row};

const RELEASE: &str = "fffc250";
const ROUNDS: usize = 5;

const DEPENDENCIES: &str = r#"
eserde = { version = "0.1", features = ["json"] }
garde = { version = "0.23", features = ["derive"] }
serde = { version = "1", features = ["derive"] }
serde_json = { version = "1", features = ["float_roundtrip"] }
"#;

/// Prints the geometric means of derived and of runtime decoding, as ratios to serde_json's time.
/// serde_json is the same in both builds, so the ratios cancel out a machine's changing speed.
const PROGRAM: &str = r#"
use contract_core::{Contract, Shape};
use measure::{job, race};
use payloads::*;

fn ratios<T: Contract + serde::de::DeserializeOwned>(payload: Payload) -> [f64; 2] {
    let (text, shape) = (payload.text(), Shape::from_schema(T::input_schema()).unwrap());
    let text = || std::hint::black_box(text.as_str());
    let times = race(&[
        job(|| serde_json::from_str::<T>(text()).unwrap()),
        job(|| T::from_json(text()).unwrap()),
        job(|| shape.decode(text()).unwrap()),
    ]);
    [times[1] / times[0], times[2] / times[0]]
}

fn main() {
    let all = [
        ratios::<Edit>(small()),
        ratios::<Project>(nested()),
        ratios::<Edit>(large_string(256 << 10)),
        ratios::<Table>(rows(5000)),
        ratios::<Moves>(enums()),
        ratios::<Search>(short_lists()),
        ratios::<Route>(long_floats()),
        ratios::<Letter>(accented_text()),
        ratios::<Letter>(ascii_text()),
    ];
    for column in 0..2 {
        println!("{}", all.iter().map(|it| it[column]).product::<f64>().powf(1.0 / all.len() as f64));
    }
}
"#;

pub fn since_release() {
    let (project, root) = (Project::new(""), in_workspace(""));
    project.write_main(&format!(
        "#![allow(dead_code)] #[path = {:?}] mod measure; #[path = {:?}] mod payloads; {PROGRAM}",
        in_workspace("benches/src/measure.rs"),
        in_workspace("benches/src/payloads/mod.rs"),
    ));
    let released = format!("git = \"file://{}\", rev = {RELEASE:?}", root.display());
    let current = format!("path = {:?}", in_workspace("contract-core"));
    for (program, source) in [("released", released), ("current", current)] {
        project.depend_on(&format!("contract-core = {{ {source} }}{DEPENDENCIES}"));
        project.build("--release");
        project.shell(&format!("cp target/release/measured {program}"));
    }
    let rounds = [(); ROUNDS].map(|()| {
        let printed = project.shell("./released; ./current");
        Vec::from_iter(printed.lines().map(|line| line.parse::<f64>().unwrap()))
    });
    heading(
        &format!("The mean of the valid payloads, as a ratio to {RELEASE}"),
        &["derived", "runtime"],
    );
    row([0, 1].map(|column| {
        let mut ratios = rounds
            .each_ref()
            .map(|means| means[2 + column] / means[column]);
        ratios.sort_by(f64::total_cmp);
        format!("{:.2}", ratios[ROUNDS / 2])
    }));
}
