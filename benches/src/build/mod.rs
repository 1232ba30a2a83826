//! Compile times, in scratch projects that use the workspace's lock file. Ours have the guide's
//! lean set-ups.
//!
//! The figures are processor time, user and system, of cargo and all that it starts. Unlike the
//! time on the clock, that hardly depends on the number of cores or on other work.

mod server;
mod structs;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub fn run() {
    structs::run();
    server::run();
}

fn in_workspace(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A binary crate in a scratch folder, with a target folder of its own.
struct Project(TempDir);

impl Project {
    fn new(dependencies: &str) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        fs::create_dir(folder.path().join("src")).unwrap();
        fs::copy(in_workspace("Cargo.lock"), folder.path().join("Cargo.lock")).unwrap();
        // Cargo builds a dependency incrementally only if it is given by path, as ours are here.
        // That slows a clean build, and a user who depends on the repository does not pay for it.
        let manifest = format!(
            r#"[package]
            name = "measured"
            edition = "2024"
            [profile.dev.package."*"]
            incremental = false
            [dependencies]
            {dependencies}"#
        );
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        Self(folder)
    }

    fn write_main(&self, source: &str) {
        fs::write(self.0.path().join("src/main.rs"), source).unwrap();
    }

    /// Runs a shell script in the project, and gives what it prints.
    fn shell(&self, script: &str) -> String {
        let output = Command::new("sh")
            .args(["-ec", script])
            .current_dir(self.0.path())
            .env("CARGO", env!("CARGO"))
            .env("CARGO_TARGET_DIR", self.0.path().join("target"))
            .env_remove("CARGO_INCREMENTAL")
            .output()
            .expect("sh runs");
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// The seconds of processor time that `cargo build` takes with these options.
    fn build(&self, options: &str) -> f64 {
        // The last line of `times` is the children's user and system time: `1m2.5s 0m3.1s`.
        let printed = self.shell(&format!("\"$CARGO\" build {options}; times"));
        let seconds = |time: &str| {
            let (minutes, seconds) = time.strip_suffix('s')?.split_once('m')?;
            Some(
                minutes.parse::<f64>().ok()? * 60.0
                    + seconds.replace(',', ".").parse::<f64>().ok()?,
            )
        };
        let children = printed.lines().last().unwrap_or_default();
        let total: Option<f64> = children.split_whitespace().map(seconds).sum();
        total.expect("`times` prints minutes and seconds")
    }

    /// How many crates the project depends on. This also downloads them, before any build is timed.
    fn dependency_count(&self) -> usize {
        let tree = self.shell("\"$CARGO\" tree --prefix none --edges normal,build");
        BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)"))).len() - 1
    }
}

/// Prints a row for each stack, and a row of the ratios of the second stack's times to the first's.
fn report<const N: usize>(stacks: [(&str, usize, [f64; N]); 2]) {
    use crate::measure::{duration, row};
    for (name, dependencies, times) in stacks {
        row([name.to_owned(), dependencies.to_string()]
            .into_iter()
            .chain(times.map(duration)));
    }
    let [(.., theirs), (.., ours)] = stacks;
    let ratios = ours
        .iter()
        .zip(theirs)
        .map(|(ours, theirs)| format!("{:.2}", ours / theirs));
    row(["ratio".to_owned(), String::new()]
        .into_iter()
        .chain(ratios));
}
