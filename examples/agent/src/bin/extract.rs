//! A typed record from text, with one retry.

use anyhow::Result;
use clap::Parser;
use contract_core::{Contract, ResponseFormat};
use file_agent::Model;
use serde_json::json;

/// Have a model find the order in a text.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    model: Model,
    /// A text such as "Please send me three kettles, quickly".
    text: String,
}

#[derive(Contract, serde::Serialize)]
struct Order {
    /// What is ordered.
    #[contract(length(min = 1, max = 40))]
    item: String,
    #[contract(range(min = 1, max = 99))]
    quantity: u8,
    urgent: bool,
}

fn main() -> Result<()> {
    let Cli { model, text } = Cli::parse();
    let format = ResponseFormat::<Order>::new(model.dialect);
    let task = format!("{text}\n\nWrite that order as JSON: {}", format.schema());
    let mut messages = vec![json!({"role": "user", "content": task})];

    let order = match format.read(&model.ask(&messages, format.fields())?) {
        Err(error) if !error.retry().is_empty() => {
            eprintln!("Asking again, as {error}");
            messages.extend_from_slice(error.retry());
            format.read(&model.ask(&messages, format.fields())?)?
        }
        first => first?,
    };
    println!("{}", json!(order.value));
    Ok(())
}
