//! What a toolset adds to decoding the arguments and calling the function.

use std::hint::black_box;

use contract_core::prelude::*;

use crate::measure::{duration, heading, job, race, row};
use crate::payloads::{self, Edit};

/// Replace text in a file.
#[tool]
fn edit(#[args] edit: Edit) -> String {
    black_box(edit);
    "done".to_owned()
}

pub fn run() {
    let (text, tools) = (
        payloads::small().text(),
        Toolset::new().with(edit_tool()).unwrap(),
    );
    let text = || black_box(text.as_str());
    let (names, jobs): (Vec<_>, Vec<_>) = [
        (
            "`from_json`, then the function",
            job(|| edit(Edit::from_json(text()).unwrap())),
        ),
        (
            "`Toolset::call`",
            job(|| {
                assert!(
                    pollster::block_on(tools.call(&(), "edit", text()))
                        .output()
                        .is_some()
                )
            }),
        ),
        (
            "`prepare`, then `run`",
            job(|| {
                let prepared = tools.prepare("edit", text()).unwrap();
                assert!(pollster::block_on(prepared.run(&())).output().is_some());
            }),
        ),
    ]
    .into_iter()
    .unzip();
    heading("One small call", &["way", "time", "ratio"]);
    let times = race(&jobs);
    for (name, time) in names.into_iter().zip(&times) {
        row([
            name.to_owned(),
            duration(*time),
            format!("{:.2}", time / times[0]),
        ]);
    }
}
