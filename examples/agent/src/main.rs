//! A whole agent, for every provider: ask the model, run its calls, and ask again.

mod session;

use std::future::ready;
use std::io::{Write, stdin, stdout};
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use clap::Parser;
use contract_core::{
    Call, CallStream, Concurrency, Ending, Hook, Outcome, Pending, Request, Toolset, Turn,
};
use contract_rmcp::{MountClient, mount};
use file_agent::Model;
use file_tools::{Folders, Workspace, toolset};
use serde_json::Value;

use crate::session::Session;

/// Have a model do a task with the file tools.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    folders: Folders,
    #[command(flatten)]
    model: Model,
    /// How often the model is asked at most.
    #[arg(long, default_value_t = 10)]
    turns: usize,
    /// Run destructive calls without asking.
    #[arg(long)]
    yes: bool,
    /// Keep the conversation in this file: stop at an approval that nobody answers, and resume there.
    #[arg(long, value_name = "FILE")]
    session: Option<PathBuf>,
    /// Also run the calls that the model writes in its text.
    #[arg(long)]
    text_calls: bool,
    /// Add the tools of the MCP server that the command after `--` starts.
    #[arg(long, requires = "program")]
    mcp: bool,
    /// Have the model search for the server's tools, and list none of them at first.
    #[arg(long, requires = "mcp")]
    defer: bool,
    /// What to do. Leave it out to resume a session.
    #[arg(required_unless_present = "session")]
    task: Option<String>,
    #[arg(last = true, requires = "mcp")]
    program: Vec<String>,
}

#[tokio::main]
async fn main() -> Result<()> {
    let cli = Cli::parse();
    let mut tools = toolset()?
        .lenient()
        .with_concurrency(Concurrency::ReadOnlyUpTo(4))
        .with_hook(ShowResults);
    if !cli.yes {
        tools = tools.with_approval(|call| call.definition().hints().may_destroy());
    }
    if cli.text_calls {
        tools = tools.with_text_calls();
    }
    let Some((program, arguments)) = cli.program.split_first() else {
        return converse(&cli, &tools).await;
    };
    let mut command = tokio::process::Command::new(program);
    command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true);
    let mut server = command
        .spawn()
        .with_context(|| format!("cannot start {program}"))?;
    let client = MountClient::new()
        .serve(
            server
                .stdout
                .take()
                .zip(server.stdin.take())
                .context("no pipes")?,
        )
        .await?;
    let mounted = mount(client.peer()).await?.defer(|_| cli.defer);
    mounted
        .left_out()
        .iter()
        .for_each(|cause| eprintln!("left out: {cause}"));
    converse(&cli, &tools.merge("mcp", mounted.within(|_| &()))?).await
}

async fn converse(cli: &Cli, tools: &Toolset<Workspace>) -> Result<()> {
    let (workspace, file) = (cli.folders.open()?, cli.session.as_deref());
    let request = cli.model.request(tools).build()?;
    let Session {
        mut history,
        mut pending,
    } = Session::open(file)?;
    match (&cli.task, &pending) {
        (Some(task), None) => history.push(request.user_message(task)),
        (Some(_), Some(_)) => bail!("a call of this session still waits: resume it without a task"),
        (None, _) if history.is_empty() => bail!("there is no session to resume: give a task"),
        (None, _) => {}
    }
    for _ in 0..cli.turns {
        let mut calls = match pending.take() {
            Some(resumed) => resumed,
            None => {
                let turn = ask(&cli.model, &request, &history, tools)?;
                history.extend(turn.messages());
                if turn.is_final() && turn.calls().is_empty() {
                    Session { history, pending }.save(file)?;
                    return ending_of(&turn, cli.model.stream);
                }
                Pending::new(turn)
            }
        };
        let save = |calls| {
            ready(
                Session {
                    history: history.clone(),
                    pending: Some(calls),
                }
                .save(file),
            )
        };
        let results = loop {
            match tools
                .advance_saving(&workspace, &mut calls, &Call::new(), save)
                .await?
            {
                Some(results) => break results,
                None => decide(&mut calls, file.is_some())?,
            }
        };
        history.extend(results.into_iter().chain(calls.turn().correction()));
        if calls.turn().is_final() {
            return ending_of(calls.turn(), cli.model.stream);
        }
    }
    bail!(
        "the model was still calling tools after {} turns",
        cli.turns
    )
}

/// One turn of the model. What the model says is printed.
fn ask(
    model: &Model,
    request: &Request,
    history: &[Value],
    tools: &Toolset<Workspace>,
) -> Result<Turn> {
    let turn = if model.stream {
        let mut stream = CallStream::new(model.dialect, tools);
        model.follow(request, history, |event| {
            stream.push(&event);
            print!("{}", stream.new_text());
            drop(stdout().flush());
        })?;
        stream.into_turn()
    } else {
        let turn = tools.read(model.dialect, &model.ask(request, history)?)?;
        print!("{}", turn.text());
        turn
    };
    if !turn.text().is_empty() {
        println!();
    }
    Ok(turn)
}

fn ending_of(turn: &Turn, is_streamed: bool) -> Result<()> {
    match turn.ending() {
        Ending::Done => Ok(()),
        // Some servers give no reason for a whole response. A stream must give one.
        Ending::Unstated if !is_streamed => Ok(()),
        ending => bail!(
            "the model did not finish: {} ({})",
            ending.as_str(),
            turn.reason().unwrap_or("no reason was given")
        ),
    }
}

/// Asks the person about the first waiting call.
fn decide(calls: &mut Pending, is_saved: bool) -> Result<()> {
    let waiting = calls.waiting().remove(0);
    // These are the very values that the tool would get, and not what the model typed.
    eprint!(
        "Run {} with {:#}? [y/N] ",
        waiting.name(),
        waiting.masked_arguments()
    );
    match stdin().lines().next().transpose()? {
        Some(reply) if matches!(&*reply.trim().to_lowercase(), "y" | "yes") => {
            calls.approve(waiting.key())?
        }
        Some(_) => calls.deny(waiting.key(), "The user said no.")?,
        None if is_saved => {
            bail!("stopped at an approval: run again with the same --session to answer")
        }
        None => {
            eprintln!(
                "\nThere is no input to answer with. Pass --yes, or --session to answer later."
            );
            calls.deny(waiting.key(), "Nobody is there to allow it.")?;
        }
    }
    Ok(())
}

struct ShowResults;

impl Hook<Workspace> for ShowResults {
    async fn after(&self, _: &Workspace, name: &str, outcome: Outcome, _: &Call) -> Outcome {
        eprintln!(
            "{}: {:.400}",
            name.escape_debug(),
            format!("{:?}", outcome.text())
        );
        outcome
    }
}
