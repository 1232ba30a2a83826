//! The whole loop of an agent: list the tools, ask the model, run its calls, and ask again.

use anyhow::{Result, bail};
use async_openai::Client;
use async_openai::config::OpenAIConfig;
use clap::Parser;
use contract_core::Dialect;
use file_tools::{Folders, toolset};
use serde_json::{Value, json};

const DIALECT: Dialect = Dialect::OpenAiChat;

/// Have a model do a task with edit_file, glob and list_resources.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    folders: Folders,
    /// The base URL of an OpenAI-compatible API, such as `http://localhost:8080/v1`.
    #[arg(long)]
    url: String,
    /// The model's name.
    #[arg(long)]
    model: String,
    /// The API key, if the server wants one.
    #[arg(
        long,
        env = "OPENAI_API_KEY",
        hide_env_values = true,
        default_value = ""
    )]
    key: String,
    /// How often the model is asked at most.
    #[arg(long, default_value_t = 10)]
    turns: usize,
    /// What to do.
    task: String,
}

#[tokio::main]
async fn main() -> Result<()> {
    let cli = Cli::parse();
    // ring builds much faster than the default. This fails only if a provider is there already.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, which an example can do without"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let (tools, workspace) = (toolset()?.lenient(), cli.folders.open()?);
    let listing = tools.listing(DIALECT);
    let client = Client::with_config(
        OpenAIConfig::new()
            .with_api_base(cli.url.trim_end_matches('/'))
            .with_api_key(&cli.key),
    );

    let mut messages = vec![json!({"role": "user", "content": cli.task})];
    for _ in 0..cli.turns {
        let request = json!({"model": cli.model, "messages": messages, "tools": listing.tools()});
        let response: Value = client.chat().create_byot(request).await?;
        let results = tools.answer(&workspace, DIALECT, &response).await?;
        let message = &response["choices"][0]["message"];
        if results.is_empty() {
            println!("{}", message["content"].as_str().unwrap_or_default());
            return Ok(());
        }
        for (call, result) in message["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
            .zip(&results)
        {
            eprintln!(
                "call:   {}\nresult: {}",
                call["function"], result["content"]
            );
        }
        messages.push(message.clone());
        messages.extend(results);
    }
    bail!(
        "the model was still calling tools after {} turns",
        cli.turns
    )
}
