//! A typed record from text, with one retry.

use anyhow::Result;
use clap::Parser;
use contract_core::{Contract, ResponseFormat, Toolset};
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
    let no_tools = Toolset::<()>::new();
    let request = model.request(&no_tools).answer(&format).build()?;
    let task = format!("{text}\n\nWrite that order as JSON: {}", format.schema());
    let mut history = vec![request.user_message(&task)];
    let ask = |history: &[_]| -> Result<_> {
        if !model.stream {
            return Ok(format.read(&model.ask(&request, history)?));
        }
        let mut answer = format.stream();
        model.follow(&request, history, |event| answer.push(&event))?;
        Ok(answer.finish())
    };

    let order = match ask(&history)? {
        Err(error) if !error.retry().is_empty() => {
            eprintln!("Asking again, as {error}");
            history.extend_from_slice(error.retry());
            ask(&history)??
        }
        first => first?,
    };
    println!("{}", json!(order.value));
    Ok(())
}
