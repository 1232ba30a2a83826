//! Compile time of 200 six-field structs, with decoder and schema both used.

use std::fmt::Write;

use super::{Project, in_workspace, report};
use crate::measure::heading;

const REBUILDS: usize = 5;

struct Stack {
    name: &'static str,
    dependencies: String,
    derive: &'static str,
    /// Uses the type `T` on `text`.
    usage: &'static str,
}

/// The program. Each revision differs from the others in one number in `main`.
fn source(Stack { derive, usage, .. }: &Stack, revision: usize) -> String {
    let fields = "/// A name.\nname: String, count: u32, ratio: f64, flag: bool, note: Option<String>, tags: Vec<String>";
    let (mut types, mut uses) = (String::new(), String::new());
    for n in 0..200 {
        writeln!(types, "#[derive({derive})]\nstruct S{n} {{\n{fields}, }}").unwrap();
        writeln!(uses, "{{ type T = S{n}; std::hint::black_box({usage}); }}").unwrap();
    }
    format!(
        "#![allow(dead_code)]\n{types}fn main() {{ let text = &std::env::args().nth({revision}).unwrap_or_default();\n{uses}}}\n"
    )
}

/// The times are for a clean build, a rebuild of the crate, and an incremental rebuild.
fn measure(stack: &Stack) -> (&'static str, usize, [f64; 3]) {
    let project = Project::new(&format!("serde_json = \"1\"\n{}", stack.dependencies));
    project.write_main(&source(stack, 0));
    let (dependencies, mut revision) = (project.dependency_count(), 0);
    let mut build = |incremental: bool| {
        revision += 1;
        project.write_main(&source(stack, revision));
        project.build(&format!(
            "--config profile.dev.package.measured.incremental={incremental}"
        ))
    };
    let mut median = |incremental| {
        let first = build(incremental);
        let mut times = Vec::from_iter((0..REBUILDS).map(|_| build(incremental)));
        times.sort_by(f64::total_cmp);
        (first, times[REBUILDS / 2])
    };
    let ((clean, whole), (_, incremental)) = (median(false), median(true));
    (stack.name, dependencies, [clean, whole, incremental])
}

pub fn run() {
    heading(
        "Debug builds of 200 six-field structs, by processor time",
        &[
            "stack",
            "dependencies",
            "clean build",
            "rebuild",
            "incremental rebuild",
        ],
    );
    let theirs = Stack {
        name: "Deserialize + JsonSchema",
        dependencies: "serde = { version = \"1\", features = [\"derive\"] }\nschemars = \"1\""
            .into(),
        derive: "serde::Deserialize, schemars::JsonSchema",
        usage: "(serde_json::from_str::<T>(text).is_ok(), schemars::schema_for!(T))",
    };
    let ours = Stack {
        name: "Contract",
        dependencies: format!(
            "contract-core = {{ path = {:?}, default-features = false }}",
            in_workspace("contract-core")
        ),
        derive: "contract_core::Contract",
        usage: "(<T as contract_core::Contract>::from_json(text).is_ok(), <T as contract_core::Contract>::input_schema())",
    };
    report([measure(&theirs), measure(&ours)]);
}
