//! The tools, run by rig.

use contract_core::prelude::*;
use contract_core::{Call, Content, Hook, Proposal, Reply};
use contract_rig::rig_core::message::ToolResultContent;
use contract_rig::rig_core::tool::ToolErrorKind;
use serde_json::json;

/// Divide the stock.
#[tool]
fn share(among: u8, #[context] stock: &u8) -> Result<Vec<u8>, &'static str> {
    stock
        .checked_div(among)
        .map(|each| vec![each])
        .ok_or("Nobody to share with.")
}

#[test]
fn the_model_reads_outputs_issues_and_errors() {
    let tools = contract_rig::dynamic_tools(
        Toolset::new().with(share_tool()).unwrap(),
        8,
        Dialect::Anthropic,
    );
    let run = |arguments| pollster::block_on(tools[0].execute(arguments));
    assert_eq!(
        tools[0].definition().parameters["properties"]["among"]["maximum"],
        255
    );
    assert_eq!(
        run(json!({"among": 2})).unwrap().as_json(),
        Some(&json!([4]))
    );
    let refused = run(json!({"among": "two"})).unwrap_err();
    assert_eq!(refused.kind(), ToolErrorKind::InvalidArgs);
    assert!(
        refused
            .model_feedback()
            .unwrap()
            .contains("/among: expected an integer")
    );
    assert_eq!(
        run(json!({"among": 0})).unwrap_err().model_feedback(),
        Some("Nobody to share with.")
    );
}

/// Draw the stock.
#[tool]
fn draw() -> Reply<Vec<u8>> {
    Reply::new(vec![8])
        .with_text("Eight.")
        .with(Content::image(*b"image", "image/png"))
}

#[test]
fn an_image_goes_as_one_only_where_the_provider_takes_it() {
    let parts = |dialect| {
        let tools = Toolset::new().with(draw_tool()).unwrap();
        let tools = contract_rig::dynamic_tools(tools, (), dialect);
        let output = pollster::block_on(tools[0].execute(json!({})));
        output.unwrap().into_content()
    };
    let (shown, named) = (parts(Dialect::Anthropic), parts(Dialect::Ollama));
    assert_eq!(shown[0].as_text(), Some("Eight."));
    assert!(matches!(shown[1], ToolResultContent::Image(_)));
    assert!(named[1].as_text().unwrap().contains("an image (image/png"));
}

struct Closed;

impl Hook<u8> for Closed {
    async fn before(&self, _: &u8, _: &Proposal<'_>, _: &Call) -> Result<(), String> {
        Err("The shop is closed.".into())
    }
}

#[test]
fn a_hook_denies() {
    let tools = Toolset::new().with(share_tool()).unwrap().with_hook(Closed);
    let tools = contract_rig::dynamic_tools(tools, 8, Dialect::Anthropic);
    let denied = pollster::block_on(tools[0].execute(json!({"among": 2}))).unwrap_err();
    assert_eq!(denied.kind(), ToolErrorKind::PermissionDenied);
    assert!(denied.model_feedback().unwrap().contains("is closed"));
}

/// Give a schema.
#[tool]
fn schema() -> Reply<serde_json::Value> {
    Reply::new(json!({"items": {"$ref": "#/a"}}))
        .with(Content::blob("a:b", *b"image", "Image/JPG; q=1"))
        .with(Content::image(*b"image", "image/gif"))
        .with(Content::image(vec![0; 4_000_000], "image/png"))
}

#[test]
fn references_and_images_go_as_the_core_sends_them() {
    let parts = |dialect| {
        let tools = Toolset::new().with(schema_tool()).unwrap();
        let tools = contract_rig::dynamic_tools(tools, (), dialect);
        let output = pollster::block_on(tools[0].execute(json!({})));
        Vec::from_iter(
            output
                .unwrap()
                .into_content()
                .iter()
                .map(|part| match part {
                    ToolResultContent::Json { .. } => "json",
                    ToolResultContent::Image(_) => "image",
                    _ => "text",
                }),
        )
    };
    assert_eq!(parts(Dialect::Gemini), ["text", "image", "text", "image"]);
    assert_eq!(
        parts(Dialect::Anthropic),
        ["json", "image", "image", "text"]
    );
}

type Started = std::sync::Arc<std::sync::OnceLock<Call>>;

/// Hand the call to other work, and wait for ever.
#[tool]
async fn wait(#[context] started: &Started, #[call] call: &Call) {
    started.get_or_init(|| call.clone());
    std::future::pending::<()>().await;
}

#[test]
fn a_call_that_rig_drops_is_cancelled() {
    let (tools, started) = (
        Toolset::new().with(wait_tool()).unwrap(),
        Started::default(),
    );
    let tools = contract_rig::dynamic_tools(tools, started.clone(), Dialect::Anthropic);
    let mut running = Box::pin(tools[0].execute(json!({})));
    let mut task = std::task::Context::from_waker(std::task::Waker::noop());
    assert!(running.as_mut().poll(&mut task).is_pending());
    assert!(!started.get().unwrap().is_cancelled());
    drop(running);
    assert!(started.get().unwrap().is_cancelled());
}
