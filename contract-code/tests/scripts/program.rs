//! The `contract-code` program. `judges/code.test.ts` has it over the official servers.

use std::path::Path;
use std::process::Command;

use contract_core::Outcome;
use contract_rmcp::Servers;
use serde_json::json;

use crate::{assert_says, value_of};

const PROGRAM: &str = env!("CARGO_BIN_EXE_contract-code");

/// Starts the program, and runs one script in it.
#[tokio::main(flavor = "current_thread")]
async fn run(command: &Command, script: &str) -> Outcome {
    let servers = Servers::from_command(command).await.unwrap();
    let arguments = json!({"code": script});
    let outcome = servers.tools().call(&(), "run_code", &arguments).await;
    servers.close().await;
    outcome
}

/// Writes a file of servers, and gives the arguments that name it.
fn config(folder: &Path, name: &str, servers: &serde_json::Value) -> [String; 2] {
    let path = folder.join(name);
    std::fs::write(&path, json!({"mcpServers": servers}).to_string()).unwrap();
    ["--config".to_owned(), path.to_str().unwrap().to_owned()]
}

#[test]
fn it_serves_scripts_over_one_program_or_a_file_of_servers() {
    // The program is itself a server with one tool, even if none of its own servers starts.
    let folder = tempfile::tempdir().unwrap();
    let broken = json!({"broken": {"command": "no-such-server"}});
    let inner = config(folder.path(), "inner.json", &broken);

    let script = "(await tools.server_run_code({ code: '2n ** 63n + 1n' })).value";
    let outcome = run(
        Command::new(PROGRAM).args(["--", PROGRAM]).args(&inner),
        script,
    );
    assert_eq!(*value_of(&outcome), (1_u64 << 63) + 1);

    let servers = json!({"box": {"command": PROGRAM, "args": inner}});
    let mut command = Command::new(PROGRAM);
    command.args(config(folder.path(), "outer.json", &servers));
    let outcome = run(
        &command,
        "(await tools.box.run_code({ code: '6 * 7' })).value",
    );
    assert_eq!(*value_of(&outcome), 42);
    let outcome = run(command.args(["--time-limit", "0.2"]), "for (;;) {}");
    assert_says(&outcome, &["time limit of 200ms"]);
}

#[test]
fn a_mistake_in_its_arguments_is_named() {
    for (arguments, words) in [
        (&[][..], "--config"),
        (&["--time-limit", "0", "--", "true"], "above zero"),
        (&["--config", "no-such-file.json"], "no-such-file.json"),
        (&["--", "no-such-server"], "no-such-server"),
    ] {
        let output = Command::new(PROGRAM).args(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(
            !output.status.success() && errors.contains(words),
            "{errors}"
        );
    }
}
