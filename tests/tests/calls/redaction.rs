//! Secrets and withheld data stay out of outcomes. Each hidden text here contains `unter2`.

use std::collections::BTreeMap;

use contract_core::prelude::*;
use contract_core::{
    Audience, Call, Content, Failure, Hook, McpRevision, Reply, ToolCall, Violation,
};
use pollster::block_on;
use serde_json::{Value, json};

/// All that a log, a client or a model could get.
fn everything(outcome: &Outcome) -> String {
    let call = ToolCall::new(Some("1"), "a", "");
    let results = Dialect::ALL.iter().map(|it| it.result(&call, outcome));
    let results: Value = results.collect();
    format!("{outcome:?} {} {results}", outcome.text())
}

#[track_caller]
fn assert_hidden(outcome: &Outcome) {
    let all = everything(outcome);
    assert!(!all.contains("unter2"), "{all}");
}

/// Log in.
#[tool]
fn log_in(
    how: &str,
    #[contract(secret, default = "default hunter2")] password: String,
) -> Result<(), Failure> {
    let message = format!("{password} or {password:?} is wrong");
    Err(match how {
        "panic" => panic!("{message}"),
        "url" => Failure::new(password.replace(' ', "%20").replace('"', "%22")),
        "violation" => Violation::new(message).at(&password).into(),
        _ => Failure::new(&message)
            .with_data(json!({"tried": [password], password.clone(): 1}))
            .with(Content::text(json!({"tried": password}).to_string()))
            .with_meta("tried", password),
    })
}

#[test]
fn a_tools_error_loses_the_secrets_of_its_arguments() {
    let tools = Toolset::new().with(log_in_tool()).unwrap();
    for how in ["panic", "url", "violation", "data"] {
        for sent in [
            json!({"how": how}),
            json!({"how": how, "password": "a \"hunter2"}),
        ] {
            let outcome = block_on(tools.call(&(), "log_in", &sent));
            assert_hidden(&outcome);
            assert!(everything(&outcome).contains("(secret)"), "{outcome:?}");
        }
    }
}

fn answering(input: Value, output: Option<Value>, result: Value) -> Toolset {
    let listing = json!([{"name": "a", "inputSchema": input, "outputSchema": output}]);
    Toolset::forwarding(&listing, move |_, _, _, _| {
        Box::pin(std::future::ready(Outcome::from_mcp(result.clone())))
    })
    .unwrap()
}

#[test]
fn another_servers_error_loses_them_too() {
    let key = json!({"type": "string", "format": "password", "default": "Hunter2"});
    let input = json!({"type": "object", "properties": {"key": key}});
    let text = json!({"type": "text", "text": "hunter2 is not Hunter2"});
    let tools = answering(input, None, json!({"content": [text], "isError": true}));
    let outcome = block_on(tools.call(&(), "a", r#"{"key": "hunter2"}"#));
    assert_eq!(outcome.text(), "(secret) is not (secret)");
    assert_hidden(&outcome);
    assert!(!format!("{:?}", tools.catalog()).contains("unter2"));
}

#[test]
fn a_secret_output_goes_to_the_model_and_to_no_log() {
    #[derive(Contract, serde::Serialize)]
    struct Issued {
        #[contract(secret)]
        token: String,
    }
    /// Issue a token.
    #[tool]
    fn issue() -> Issued {
        let token = "hunter2".into();
        Issued { token }
    }
    let tools = Toolset::new().with(issue_tool()).unwrap();
    let outcome = block_on(tools.call(&(), "issue", "{}"));
    assert!(outcome.text().contains("hunter2") && !format!("{outcome:?}").contains("unter2"));
}

#[derive(Contract, serde::Serialize)]
struct Record {
    #[contract(length(max = 9), pattern = "^[a-z*]*$", validate = is_not_admin)]
    name: String,
    #[contract(each(range(max = 9)))]
    scores: BTreeMap<String, u8>,
}

fn is_not_admin(name: &String) -> Result<(), String> {
    if name == "admin" {
        return Err(format!("{name} is reserved"));
    }
    Ok(())
}

/// Look someone up.
#[tool]
fn look_up(name: String, #[contract(default)] scores: BTreeMap<String, u8>) -> Reply<Record> {
    let aside = Content::text(format!("Found {name}.")).with_audience(Audience::User);
    let reply = Reply::new(Record {
        name: name.clone(),
        scores,
    });
    reply.with(aside).with_meta("name", name)
}

#[test]
fn a_withheld_output_is_not_quoted() {
    let tools = Toolset::new().with(look_up_tool()).unwrap();
    let call = |sent: Value| block_on(tools.call(&(), "look_up", &sent));
    let outcome = call(json!({"name": "hunter2", "scores": {"hunter2": 77}}));
    assert_hidden(&outcome);
    let text = outcome.text();
    assert!(
        text.contains("/name: expected") && text.contains("/scores/*: expected"),
        "{text}"
    );
    assert!(!text.contains("77"), "{text}");
    let outcome = call(json!({"name": "admin"}));
    assert!(outcome.as_str() == "invalid_output" && !everything(&outcome).contains("admin"));
}

struct After(fn(Outcome) -> Outcome);

impl Hook for After {
    async fn after(&self, (): &(), _: &str, outcome: Outcome, _: &Call) -> Outcome {
        self.0(outcome)
    }
}

fn without_names(outcome: Outcome) -> Outcome {
    outcome.redact(|key, value| {
        if key == "name" {
            *value = "***".into();
        }
    })
}

fn looked_up(hook: fn(Outcome) -> Outcome) -> Outcome {
    let tools = Toolset::new().with(look_up_tool()).unwrap();
    block_on(
        tools
            .with_hook(After(hook))
            .call(&(), "look_up", r#"{"name": "ada"}"#),
    )
}

#[test]
fn a_redacted_value_is_gone_in_every_form_and_is_checked_again() {
    let outcome = looked_up(without_names);
    assert!(!everything(&outcome).contains("ada"), "{outcome:?}");
    let result = outcome.to_mcp(McpRevision::V2025_11_25);
    assert_eq!(
        result["structuredContent"],
        json!({"name": "***", "scores": {}})
    );
    let broken = looked_up(|outcome| outcome.redact(|_, value| *value = 1.into()));
    assert_eq!(broken.as_str(), "invalid_output");
}

#[test]
fn redaction_reaches_each_copy_in_another_servers_result() {
    let value = json!({"name": "hunter2", "age": 36});
    let text = |text: String| json!({"type": "text", "text": text});
    for result in [
        json!({"content": [text(format!("{value:#}"))]}),
        json!({"content": [text(format!("{value:#}"))], "structuredContent": value}),
        json!({"content": [text("It is hunter2, 36.".into())], "structuredContent": value}),
        json!({"content": [text("No hunter2, 36.".into())], "structuredContent": value, "isError": true}),
    ] {
        let tools = answering(json!({"type": "object"}), None, result);
        let outcome = block_on(
            tools
                .clone()
                .with_hook(After(without_names))
                .call(&(), "a", "{}"),
        );
        assert_hidden(&outcome);
        assert!(outcome.text().contains("36"));
        let outcome = block_on(tools.with_hook(After(|it| it.with_text("Hidden."))).call(
            &(),
            "a",
            "{}",
        ));
        assert_hidden(&outcome);
        assert_eq!(outcome.text(), "Hidden.");
    }
}

#[test]
fn a_text_replaces_the_value_in_a_form_that_clients_take() {
    let outcome = looked_up(|outcome| outcome.with_text("One person."));
    assert!(!everything(&outcome).contains("ada"), "{outcome:?}");
    assert!(outcome.is_success() && outcome.text() == "One person.");
    let result = outcome.to_mcp(McpRevision::V2025_11_25);
    assert!(result["isError"] == true && result.get("structuredContent").is_none());
    assert_eq!(outcome.to_mcp(McpRevision::V2025_03_26)["isError"], false);
}
