//! Questions for the person. Each tool serves every revision.

#![allow(dead_code, reason = "some replies are only shown, through `Debug`")]

use anyhow::Result;
use contract_core::{Call, CatalogError, Contract, Shape, Toolset, tool};
use serde_json::json;

pub fn tools() -> Result<Toolset, CatalogError> {
    // The suite calls one behaviour by several names.
    let confirming = [
        "test_input_required_result_request_state",
        "test_input_required_result_tampered_state",
        "test_missing_capability",
        "test_streaming_elicitation",
    ];
    let tools = Toolset::new()
        .with(test_elicitation_tool())?
        .with(test_elicitation_sep1034_defaults_tool())?
        .with(test_elicitation_sep1330_enums_tool())?
        .with(test_input_required_result_elicitation_tool())?
        .with(test_input_required_result_multi_round_tool())?;
    confirming.into_iter().try_fold(tools, |tools, name| {
        tools.with(confirm_tool().edit(|tool| tool.with_name(name)))
    })
}

#[derive(Contract, Debug)]
struct Account {
    /// User's response
    username: String,
    /// User's email address
    email: String,
}

/// Ask for an account.
#[tool(read_only)]
async fn test_elicitation(
    /// What to say to the user.
    message: String,
    #[call] call: &Call,
) -> Result<String> {
    let account: Account = call.ask("account", &message).await?;
    Ok(format!("User response: {account:?}"))
}

#[derive(Contract, Debug)]
struct Profile {
    #[contract(default = "John Doe")]
    name: String,
    #[contract(default = 30)]
    age: u8,
    #[contract(default = 95.5)]
    score: f64,
    #[contract(default = Status::Active)]
    status: Status,
    #[contract(default = true)]
    verified: bool,
}

#[derive(Contract, Debug)]
#[serde(rename_all = "lowercase")]
enum Status {
    Active,
    Inactive,
    Pending,
}

/// Ask with a default in every field.
#[tool(read_only)]
async fn test_elicitation_sep1034_defaults(#[call] call: &Call) -> Result<String> {
    let profile: Profile = call.ask("profile", "Check your profile.").await?;
    Ok(format!("Elicitation completed: {profile:?}"))
}

/// Ask with each kind of choice.
#[tool(read_only)]
async fn test_elicitation_sep1330_enums(#[call] call: &Call) -> Result<String> {
    // Imported, as no Rust type is written with the deprecated `enumNames`.
    let plain = json!({"type": "string", "enum": ["option1", "option2", "option3"]});
    let titled = json!([
        {"const": "value1", "title": "First"},
        {"const": "value2", "title": "Second"},
        {"const": "value3", "title": "Third"},
    ]);
    let form = Shape::from_schema(&json!({"type": "object", "properties": {
        "untitledSingle": plain,
        "titledSingle": {"type": "string", "oneOf": titled},
        "legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"]},
        "untitledMulti": {"type": "array", "items": plain},
        "titledMulti": {"type": "array", "items": {"anyOf": titled}},
    }}))?;
    let choices = call.ask_for("choices", "Choose.", &form).await?;
    Ok(format!("Elicitation completed: {choices}"))
}

#[derive(Contract)]
struct Name {
    name: String,
}

/// Ask for a name, and greet it.
#[tool(read_only)]
async fn test_input_required_result_elicitation(#[call] call: &Call) -> Result<String> {
    let Name { name } = call.ask("user_name", "What is your name?").await?;
    Ok(format!("Hello, {name}!"))
}

#[derive(Contract)]
struct Color {
    color: String,
}

/// Ask two questions, one after the other.
#[tool(read_only)]
async fn test_input_required_result_multi_round(#[call] call: &Call) -> Result<String> {
    let Name { name } = call.ask("step1", "What is your name?").await?;
    let Color { color } = call.ask("step2", "What is your favorite color?").await?;
    Ok(format!("{name} likes {color}."))
}

#[derive(Contract)]
struct Confirmation {
    ok: bool,
}

/// Ask for a confirmation.
#[tool(read_only)]
async fn confirm(#[call] call: &Call) -> Result<String> {
    let Confirmation { ok } = call.ask("confirm", "Please confirm").await?;
    // A state that fails its check is refused before the tool runs.
    Ok(format!("state-ok, and the reply was {ok}"))
}
