//! An MCP server that gives any client code mode over other MCP servers.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{ArgGroup, Parser};
use contract_code::CodeMode;
use contract_core::{Concurrency, Toolset};
use contract_rmcp::{Server, Servers};

/// How many of a script's calls run side by side, if their tools are trusted to be read-only.
const MAX_READERS: usize = 8;

/// Serve the tool `run_code` on standard input and output. Its scripts call other MCP servers' tools.
#[derive(Parser)]
#[command(version, group(ArgGroup::new("servers").required(true)))]
struct Cli {
    /// A file of servers, in the `mcpServers` form. Each tool gets its server's name as a prefix.
    #[arg(long, value_name = "FILE", group = "servers")]
    config: Option<PathBuf>,
    /// How long a script may compute and sleep. Its tools' time does not count.
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    time_limit: Duration,
    /// The most memory of a script, in MiB.
    #[arg(long, value_name = "MIB", default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..))]
    memory_limit: u16,
    /// The most calls of a script.
    #[arg(long, value_name = "COUNT", default_value_t = 1000)]
    call_limit: usize,
    /// Also list this tool by itself. May be repeated.
    #[arg(long, value_name = "TOOL")]
    direct: Vec<String>,
    /// Believe the tools that say they are read-only. If all are, so is `run_code`.
    #[arg(long)]
    trust_hints: bool,
    /// One server to start, whose tools keep their names.
    #[arg(last = true, value_name = "PROGRAM", group = "servers")]
    command: Vec<OsString>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text
        .parse()
        .ok()
        .and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|time| !time.is_zero())
        .ok_or("give a number of seconds above zero")
}

fn main() -> ExitCode {
    contract_code::worker();
    match serve(&Cli::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("contract-code: {error:#}");
            ExitCode::FAILURE
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn serve(cli: &Cli) -> Result<()> {
    let direct = cli.direct.clone();
    let mode = CodeMode::new()?
        .max_time(cli.time_limit)
        .max_memory(usize::from(cli.memory_limit) << 20)
        .max_calls(cli.call_limit)
        .keep_direct(move |tool| direct.iter().any(|name| name == tool.name()));
    let mut servers = start_servers(cli).await?;
    for problem in servers.problems() {
        eprintln!("contract-code: {problem}");
    }
    let tools = in_code_mode(cli, &mode, &servers)?;
    for name in cli.direct.iter().filter(|name| tools.get(name).is_none()) {
        eprintln!("contract-code: --direct names no tool: {name:?}");
    }
    let instructions = tools.catalog().instructions();
    let mut server = Server::new("contract-code", env!("CARGO_PKG_VERSION"), tools, ());
    if !instructions.is_empty() {
        server = server.with_instructions(&instructions);
    }
    let live = server.tools();
    let following = async {
        loop {
            servers.changed().await;
            live.replace(in_code_mode(cli, &mode, &servers)?);
        }
    };
    let ended: Result<()> = tokio::select! {
        served = server.serve_stdio() => served.context("cannot serve"),
        failed = following => failed,
    };
    servers.close().await;
    ended
}

async fn start_servers(cli: &Cli) -> Result<Servers> {
    Ok(match (&cli.config, cli.command.split_first()) {
        (Some(file), _) => Servers::from_file(file).await?,
        (None, Some((program, arguments))) => {
            // The client has chosen this environment for the server, and we only stand in between.
            let mut command = Command::new(program);
            Servers::from_command(command.args(arguments).envs(std::env::vars_os())).await?
        }
        (None, None) => bail!("name a server after `--`, or a file with --config"),
    })
}

fn in_code_mode(cli: &Cli, mode: &CodeMode, servers: &Servers) -> Result<Toolset> {
    let mut tools = servers.tools();
    if cli.trust_hints {
        tools = tools.trust_hints();
    }
    if tools.get("run_code").is_some() {
        // A server may have a sandbox of its own under our name.
        tools = tools.edit("run_code", |tool| tool.with_name("server_run_code"))?;
    }
    Ok(mode.apply(tools.with_concurrency(Concurrency::ReadOnlyUpTo(MAX_READERS)))?)
}
