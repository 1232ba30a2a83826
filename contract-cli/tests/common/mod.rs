use std::fs;
use std::process::Command;

use serde_json::Value;

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn json(&self) -> Vec<Value> {
        serde_json::Deserializer::from_str(&self.out)
            .into_iter()
            .map(Result::unwrap)
            .collect()
    }
}

/// Runs in a folder with the files `a` and `b`; `b` is on standard input too.
pub fn contract(arguments: &str, a: impl AsRef<[u8]>, b: impl AsRef<[u8]>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a"), a).unwrap();
    fs::write(folder.path().join("b"), b).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_contract"));
    command
        .args(arguments.split(' '))
        .current_dir(&folder)
        .stdin(fs::File::open(folder.path().join("b")).unwrap());
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(
        !out.contains('\u{1b}') && !err.contains('\u{1b}'),
        "colour or control outside a terminal"
    );
    Run {
        code: output.status.code().unwrap(),
        out,
        err,
    }
}
