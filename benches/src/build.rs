//! Compile time of 200 six-field structs, with decoder and schema both used.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::measure::{duration, heading, row};

const REBUILDS: usize = 5;

struct Stack {
    name: &'static str,
    dependencies: String,
    derive: &'static str,
    /// Uses the type `T` on `text`.
    usage: &'static str,
}

fn source(stack: &Stack, revision: usize) -> String {
    let fields = "/// A name.\nname: String, count: u32, ratio: f64, flag: bool, note: Option<String>, tags: Vec<String>";
    let types: String = (0..200)
        .map(|n| {
            format!(
                "#[derive({})]\nstruct S{n} {{\n{fields}, }}\n",
                stack.derive
            )
        })
        .collect();
    let uses: String = (0..200)
        .map(|n| {
            format!(
                "{{ type T = S{n}; std::hint::black_box({}); }}\n",
                stack.usage
            )
        })
        .collect();
    format!(
        "#![allow(dead_code)]\n{types}fn main() {{ let text = &std::env::args().nth({revision}).unwrap_or_default();\n{uses}}}\n"
    )
}

fn cargo(folder: &Path, arguments: &[&str], incremental: &str) -> (f64, String) {
    let (start, mut command) = (Instant::now(), Command::new(env!("CARGO")));
    command
        .args(arguments)
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", folder.join("target"))
        .env("CARGO_INCREMENTAL", incremental);
    let output = command.output().expect("cargo runs");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    (
        start.elapsed().as_secs_f64(),
        String::from_utf8_lossy(&output.stdout).into_owned(),
    )
}

/// Seconds for a clean build, a rebuild of the crate, and an incremental rebuild.
fn measure(stack: &Stack) -> [f64; 3] {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let folder = scratch.path();
    fs::create_dir(folder.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = \"structs\"\nedition = \"2024\"\n[dependencies]\nserde_json = \"1\"\n{}\n",
        stack.dependencies
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../Cargo.lock"),
        folder.join("Cargo.lock"),
    )
    .unwrap();
    let mut revision = 0;
    let mut build = |incremental| {
        revision += 1;
        fs::write(folder.join("src/main.rs"), source(stack, revision)).unwrap();
        cargo(folder, &["build"], incremental).0
    };
    let clean = build("0");
    let [whole, incremental] = ["0", "1"].map(|incremental| {
        build(incremental);
        let mut times: Vec<_> = (0..REBUILDS).map(|_| build(incremental)).collect();
        times.sort_by(f64::total_cmp);
        times[REBUILDS / 2]
    });
    let tree = cargo(
        folder,
        &["tree", "--prefix", "none", "--edges", "normal,build"],
        "0",
    )
    .1;
    let crates = std::collections::BTreeSet::from_iter(
        tree.lines().map(|line| line.trim_end_matches(" (*)")),
    )
    .len()
        - 1;
    row([
        stack.name.to_owned(),
        crates.to_string(),
        duration(clean),
        duration(whole),
        duration(incremental),
    ]);
    [clean, whole, incremental]
}

pub fn run() {
    heading(
        "Debug builds of 200 six-field structs",
        &[
            "stack",
            "dependencies",
            "clean build",
            "rebuild",
            "incremental rebuild",
        ],
    );
    let theirs = measure(&Stack {
        name: "Deserialize + JsonSchema",
        dependencies: "serde = { version = \"1\", features = [\"derive\"] }\nschemars = \"1\""
            .into(),
        derive: "serde::Deserialize, schemars::JsonSchema",
        usage: "(serde_json::from_str::<T>(text).is_ok(), schemars::schema_for!(T))",
    });
    let ours = measure(&Stack {
        name: "Contract",
        dependencies: format!(
            "contract-core = {{ path = {:?} }}",
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../contract-core")
        ),
        derive: "contract_core::Contract",
        usage: "(<T as contract_core::Contract>::from_json(text).is_ok(), <T as contract_core::Contract>::input_schema())",
    });
    row(["ratio".to_owned(), String::new()].into_iter().chain(
        ours.iter()
            .zip(theirs)
            .map(|(ours, theirs)| format!("{:.2}", ours / theirs)),
    ));
}
