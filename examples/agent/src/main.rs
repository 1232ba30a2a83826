//! A whole agent, for every provider: ask the model, run its calls, and ask again.

use std::io::{Write, stdin, stdout};
use std::{fs, path::Path, path::PathBuf, process::Command, time::Duration};

use anyhow::{Context, Result, bail};
use clap::Parser;
use contract_core::{Call, Concurrency, Conversation, Exchange, Hook, Request, ResponseFormat};
use contract_core::{Step, Waiting, prelude::*};
use contract_rmcp::Servers;
use file_tools::{Folders, Workspace, toolset};
use reqwest::{Client, redirect::Policy};

/// Have a model do a task with the file tools.
#[derive(Parser)]
struct Cli {
    /// The API's base URL, such as `https://api.openai.com/v1` or `http://localhost:11434`.
    #[arg(long)]
    url: String,
    /// The model's name.
    #[arg(long)]
    model: String,
    /// The API, such as openai-chat, anthropic, gemini, bedrock, llama-cpp or ollama.
    #[arg(long, default_value = "openai-responses")]
    dialect: Dialect,
    /// The API key. For OpenAI's own URL, `OPENAI_API_KEY` serves too.
    #[arg(long, env = "API_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The most tokens of one turn.
    #[arg(long, default_value_t = 4096)]
    max_tokens: u32,
    /// How often the model is asked at most.
    #[arg(long, default_value_t = 10)]
    turns: u64,
    /// Show what the model says as it arrives.
    #[arg(long)]
    stream: bool,
    /// More fields for each request, such as `{"temperature": 0}`.
    #[arg(long, value_name = "JSON", default_value = "{}")]
    with: serde_json::Map<String, serde_json::Value>,
    #[command(flatten)]
    folders: Folders,
    /// Run destructive calls without asking.
    #[arg(long)]
    yes: bool,
    /// Keep the conversation in this file: stop at an approval that nobody answers, and resume there.
    #[arg(long, value_name = "FILE")]
    session: Option<PathBuf>,
    /// Also run the calls that the model writes in its text.
    #[arg(long)]
    text_calls: bool,
    /// Add the tools of the MCP servers in this file, or of the command that follows `--`.
    #[arg(long, value_name = "FILE")]
    mcp: Option<Option<PathBuf>>,
    /// Have the model search for the servers' tools, and list none of them at first.
    #[arg(long, requires = "mcp")]
    defer: bool,
    /// Use no tools, and print the order in a text such as "Three kettles, quickly" as JSON.
    #[arg(long)]
    extract: bool,
    /// What to do. Leave it out to resume a session.
    task: Option<String>,
    #[arg(last = true, requires = "mcp")]
    program: Vec<String>,
}

#[derive(Contract, serde::Serialize)]
struct Order {
    #[contract(length(min = 1, max = 40))]
    item: String,
    #[contract(range(min = 1, max = 99))]
    quantity: u8,
    urgent: bool,
}

#[tokio::main]
async fn main() -> Result<()> {
    let cli = Cli::parse();
    #[allow(deprecated, reason = "the other provider is a long C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder().redirect(Policy::none()); // The key is for one URL alone.
    let client = client.read_timeout(Duration::from_secs(600)).build()?;

    let servers = match (&cli.mcp, cli.program.split_first()) {
        (None, _) => Servers::default(),
        (Some(Some(file)), None) => Servers::from_file(file).await?,
        (Some(None), Some((program, args))) => {
            Servers::from_command(Command::new(program).args(args)).await?
        }
        _ => bail!("--mcp takes either a file of servers, or a command after --"),
    };
    servers.problems().iter().for_each(|it| eprintln!("{it}"));

    let (workspace, session) = (cli.folders.open()?, cli.session.as_deref());
    let chat = match session.filter(|file| file.exists()) {
        Some(file) => serde_json::from_slice(&fs::read(file)?).context("cannot resume")?,
        None => Conversation::new(cli.dialect),
    };
    let mut chat = chat.with_max_turns(cli.turns);
    if let Some(task) = &cli.task {
        chat.say(task)?;
    }

    let (order, call) = (ResponseFormat::<Order>::new(cli.dialect), Call::new());
    loop {
        let tools = tools(&cli, &servers)?; // A server's tools may have changed.
        let (request, save) = (request(&cli, &tools, &order)?, |chat| save(chat, session));
        match chat.step(&tools, &request, &workspace, &call, save).await? {
            Step::Send(exchange) => ask(exchange, &client, !cli.extract).await?,
            Step::Wait(calls) => decide(&mut chat, &calls[0], session.is_some())?,
            Step::Done(_) if !cli.extract => return Ok(()),
            Step::Done(turn) => {
                let order = serde_json::to_string(&order.read_turn(&turn)?.value)?;
                return Ok(show(&(order + "\n"))?);
            }
        }
    }
}

fn tools(cli: &Cli, servers: &Servers) -> Result<Toolset<Workspace>> {
    let (asks, has_tools) = (!cli.yes, !cli.extract);
    let tools = toolset()?
        .merge("mcp", servers.tools().defer(|_| cli.defer).within(|_| &()))?
        .filter(move |_| has_tools)
        .lenient()
        .with_concurrency(Concurrency::ReadOnlyUpTo(4))
        .with_approval(move |call| asks && call.definition().hints().may_destroy())
        .with_hook(ShowResults);
    Ok(if cli.text_calls {
        tools.with_text_calls()
    } else {
        tools
    })
}

fn request<C>(cli: &Cli, tools: &Toolset<C>, order: &ResponseFormat<Order>) -> Result<Request> {
    let is_openai = cli.url.starts_with("https://api.openai.com/");
    let openai_key = std::env::var("OPENAI_API_KEY").ok().filter(|_| is_openai);
    let mut request = tools.request(cli.dialect).model(&cli.model);
    request = request.endpoint(&cli.url, cli.key.clone().or(openai_key).as_deref());
    request = request.max_tokens(cli.max_tokens).stream(cli.stream);
    for (key, value) in &cli.with {
        request = request.field(key, value.clone());
    }
    if cli.extract {
        request = request.answer(order);
    }
    Ok(request.build()?)
}

async fn ask(exchange: Exchange<'_, Workspace>, client: &Client, shows_text: bool) -> Result<()> {
    let post = async |http| client.execute(reqwest::Request::try_from(http)?).await;
    let mut has_spoken = false;
    let sent = exchange.send(post, |stream| {
        let text = if shows_text { stream.new_text() } else { "" };
        has_spoken |= !text.is_empty();
        drop(show(text));
    });
    if let Some(failure) = sent.await? {
        eprintln!("Asking again, as {failure}");
    }
    Ok(show(if has_spoken { "\n" } else { "" })?)
}

/// Prints a model's text without its escape sequences, which could forge or hide a question.
fn show(text: &str) -> std::io::Result<()> {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    write!(stdout(), "{}", text.replace(is_unsafe, ""))?;
    stdout().flush()
}

fn decide(chat: &mut Conversation, call: &Waiting, is_saved: bool) -> Result<()> {
    eprint!("Run {call}? [y/N] ");
    let reply = stdin().lines().next().transpose()?;
    match reply.map(|line| line.trim().to_lowercase()).as_deref() {
        Some("y" | "yes") => Ok(chat.approve(call.key())?),
        Some(_) => Ok(chat.deny(call.key(), "The user said no.")?),
        None if is_saved => bail!("stopped at an approval: answer it with the same --session"),
        None => Ok(chat.deny(call.key(), "Nobody is there, and --yes is not set.")?),
    }
}

/// Replaces the file in one step. Only its owner can read it, since it holds secrets as sent.
async fn save(chat: Conversation, file: Option<&Path>) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    let mut new = tempfile::NamedTempFile::new_in(std::path::absolute(file)?.with_file_name(""))?;
    new.write_all(&serde_json::to_vec(&chat)?)?;
    new.as_file().sync_all()?;
    Ok(new.into_temp_path().persist(file)?)
}

struct ShowResults;

impl Hook<Workspace> for ShowResults {
    async fn after(&self, _: &Workspace, name: &str, outcome: Outcome, _: &Call) -> Outcome {
        let text = format!("{:?}", outcome.text());
        eprintln!("{}: {text:.400}", name.escape_debug());
        outcome
    }
}
