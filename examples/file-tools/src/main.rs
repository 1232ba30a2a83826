//! Calls one of the file tools from the command line, or shows them at work.

use std::fs;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use contract_core::{Dialect, McpRevision, Toolset};
use file_tools::{Folders, Workspace, toolset};
use pollster::block_on;

/// Call edit_file, glob, list_resources or read. Without a tool, show a wrong call and its correction.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    folders: Folders,
    /// Print the tools as a model sees them.
    #[arg(long, conflicts_with = "tool")]
    list: bool,
    /// The tool to call.
    tool: Option<String>,
    /// Its arguments, as JSON.
    #[arg(default_value = "")]
    arguments: String,
}

fn demonstrate(tools: &Toolset<Workspace>) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (workspace, file) = (
        Workspace::new(scratch.path())?,
        scratch.path().join("greeting.txt"),
    );
    fs::write(&file, "Helo, world!\n")?;
    println!("A model calls edit_file twice. `--list` prints the schemas that it reads.");
    println!("greeting.txt holds {:?}", fs::read_to_string(&file)?);

    let wrong = r#"{"filePath": "greeting.txt", "old_string": "Helo", "new_string": "Hello", "replace_all": "yes"}"#;
    let right = r#"{"file_path": "greeting.txt", "old_string": "Helo", "new_string": "Hello", "replace_all": "true"}"#;
    for (title, arguments, should_run) in [
        ("A wrong call", wrong, false),
        ("The corrected call", right, true),
    ] {
        let outcome = block_on(tools.call(&workspace, "edit_file", arguments));
        println!("\n{title}: {arguments}");
        println!("The model gets: {}", outcome.text());
        println!("greeting.txt holds {:?}", fs::read_to_string(&file)?);
        ensure!(
            outcome.is_success() == should_run,
            "that call should not have ended in {}",
            outcome.as_str()
        );
    }

    // No option is set, and the schema of `list_resources` allows any key.
    let mistyped = r#"{"sever": "docs"}"#;
    let outcome = block_on(tools.call(&workspace, "list_resources", mistyped));
    println!("\nA call of list_resources with a key that is nearly right: {mistyped}");
    println!("The model gets: {}", outcome.text());
    ensure!(!outcome.is_success(), "that call ran without its filter");
    Ok(())
}

fn main() -> Result<ExitCode> {
    let (cli, tools) = (Cli::parse(), toolset()?);
    if cli.list {
        let listing = tools.listing(Dialect::McpAt(McpRevision::V2026_07_28));
        println!("{:#}", listing.tools());
        return Ok(ExitCode::SUCCESS);
    }
    let Some(tool) = cli.tool else {
        return demonstrate(&tools).map(|()| ExitCode::SUCCESS);
    };
    let outcome = block_on(tools.call(&cli.folders.open()?, &tool, &cli.arguments));
    if outcome.is_success() {
        println!("{}", outcome.text());
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("{}", outcome.text());
    Ok(ExitCode::FAILURE)
}
