//! The whole loop of an agent: list the tools, ask the model, run its calls, and ask again.

mod approval;

use std::io::{Write, stdout};

use anyhow::{Result, bail};
use clap::Parser;
use contract_core::{Call, CallStream, Concurrency, Dialect, Ending, Input, Toolset, Turn};
use file_agent::Model;
use file_tools::{Folders, Workspace, toolset};
use serde_json::{Map, Value, json};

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
    /// Show what the model says as it arrives.
    #[arg(long)]
    stream: bool,
    /// Run destructive calls without asking.
    #[arg(long)]
    yes: bool,
    /// What to do.
    task: String,
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let (dialect, workspace) = (cli.model.dialect, cli.folders.open()?);
    let mut tools = toolset()?
        .lenient()
        .with_concurrency(Concurrency::ReadOnlyUpTo(4));
    if !cli.yes {
        tools = tools.with_hook(approval::Approval);
    }
    let fields = json!({"tools": tools.listing(dialect).tools()});

    let mut messages = vec![json!({"role": "user", "content": cli.task})];
    for _ in 0..cli.turns {
        let turn = if cli.stream {
            streamed(cli.model.stream(&messages, &fields)?, dialect, &tools)?
        } else {
            tools.read(dialect, &cli.model.ask(&messages, &fields)?)?
        };
        if turn.calls().is_empty() {
            if !cli.stream {
                println!("{}", turn.text());
            }
            return match turn.ending() {
                Ending::Done => Ok(()),
                // Some servers give no reason for a whole response. A stream must give one.
                Ending::Unstated if !cli.stream => Ok(()),
                ending => bail!(
                    "the model did not finish: {} ({})",
                    ending.as_str(),
                    turn.reason().unwrap_or("no reason was given")
                ),
            };
        }
        // A call that was cut off does not run. Its result tells the model so.
        let results = pollster::block_on(tools.answer_turn(&workspace, &turn, &Call::new()));
        let message = message_of(&turn);
        for (at, result) in results.iter().enumerate() {
            let call = &message["tool_calls"][at]["function"];
            eprintln!("call:   {call}\nresult: {}", result["content"]);
        }
        messages.push(message);
        messages.extend(results);
    }
    bail!(
        "the model was still calling tools after {} turns",
        cli.turns
    )
}

fn streamed(
    events: impl Iterator<Item = Result<Value>>,
    dialect: Dialect,
    tools: &Toolset<Workspace>,
) -> Result<Turn> {
    let (mut stream, mut shown) = (CallStream::new(dialect, tools), 0);
    for event in events {
        stream.push(&event?);
        print!("{}", stream.text().get(shown..).unwrap_or_default());
        stdout().flush()?;
        shown = stream.text().len();
    }
    if shown > 0 {
        println!();
    }
    Ok(stream.into_turn())
}

/// The model's turn as the message that goes before its results.
fn message_of(turn: &Turn) -> Value {
    let calls = turn.calls().iter().map(|call| {
        // Servers parse the conversation's arguments again, and refuse it if some are broken.
        let arguments: Map<String, Value> = match call.sent() {
            Input::Text(text) => serde_json::from_str(text).unwrap_or_default(),
            Input::Value(Value::Object(object)) => object.clone(),
            _ => Map::new(),
        };
        let arguments = match turn.dialect() {
            Dialect::Ollama => json!(arguments),
            _ => json!(json!(arguments).to_string()),
        };
        let function = json!({"name": call.name(), "arguments": arguments});
        json!({"id": call.id(), "type": "function", "function": function})
    });
    json!({"role": "assistant", "content": turn.text(), "tool_calls": Vec::from_iter(calls)})
}
