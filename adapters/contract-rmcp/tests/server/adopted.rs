//! An rmcp router, served by rmcp and adopted by us: a client must see the same, plus the checks.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use contract_core::{Call, Hook, Level, Outcome, Proposal, Toolset};
use contract_rmcp::{Server, adopt, from_rmcp};
use rmcp::handler::server::tool::{InputResponses, RequestState};
use rmcp::handler::server::wrapper::{Json, Parameters};
use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult, ServerCapabilities,
    ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, schemars, tool, tool_handler, tool_router};
use serde_json::{Value, json};

use crate::wire::{Client, NEW, OLD, server, text};

#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Water {
    /// For how long.
    #[schemars(range(max = 60))]
    minutes: u8,
    bed: Option<String>,
}

#[derive(Default)]
struct Garden;

static HAS_CLEANED_UP: AtomicBool = AtomicBool::new(false);

fn rich() -> CallToolResult {
    let image = json!({"type": "image", "data": "not base64", "mimeType": "image/png", "annotations": {"audience": ["user"], "priority": 0.5}});
    serde_json::from_value(
        json!({"content": [{"type": "text", "text": "Roses"}, image], "_meta": {"a": 1}}),
    )
    .unwrap()
}

#[tool_router]
impl Garden {
    #[tool(
        description = "Water.",
        annotations(title = "Water", idempotent_hint = true)
    )]
    fn water(&self, Parameters(water): Parameters<Water>) -> Json<Water> {
        Json(water)
    }

    #[tool(description = "Look.")]
    async fn look(&self) -> CallToolResult {
        rich()
    }

    #[tool(description = "Fail.")]
    fn fail(&self) -> Result<String, ErrorData> {
        Err(ErrorData::resource_not_found(
            "No such bed.",
            Some(json!({"bed": 9})),
        ))
    }

    #[tool(description = "Start a task.")]
    fn start(&self) -> CallToolResponse {
        let time = "2026-01-01T00:00:00Z";
        let task = json!({"resultType": "task", "taskId": "t", "status": "working", "createdAt": time, "lastUpdatedAt": time, "ttlMs": 5});
        CallToolResponse::Task(serde_json::from_value(task).unwrap())
    }

    #[tool(description = "Ask.")]
    fn ask(
        &self,
        RequestState(state): RequestState,
        InputResponses(replies): InputResponses,
    ) -> CallToolResponse {
        match state {
            None => InputRequiredResult::new(None, Some("its own".into())).into(),
            Some(state) => CallToolResult::success(vec![ContentBlock::text(format!(
                "{state} {}",
                json!(replies)
            ))])
            .into(),
        }
    }

    #[tool(description = "Wait.")]
    async fn wait(&self, request: RequestContext<RoleServer>) {
        request.ct.cancelled().await;
        HAS_CLEANED_UP.store(true, SeqCst);
    }
}

#[tool_handler]
impl ServerHandler for Garden {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_tasks()
                .build(),
        )
    }
}

fn tools() -> Toolset<Garden> {
    adopt(Garden::tool_router()).unwrap()
}

struct Watch;

impl Hook<Garden> for Watch {}

#[tokio::test]
async fn a_client_gets_what_it_got_from_rmcp_with_or_without_a_hook() {
    let can = || json!({"extensions": {"io.modelcontextprotocol/tasks": {}}});
    for (revision, tools) in [
        (OLD, tools()),
        (NEW, tools()),
        (NEW, tools().with_hook(Watch)),
    ] {
        let mut before = Client::with(Garden, revision, can()).await;
        let mut after = Client::with(Server::from_handler(Garden, tools), revision, can()).await;
        assert_eq!(
            after.list().await["result"]["tools"],
            before.list().await["result"]["tools"]
        );
        for parameters in [
            json!({"name": "water", "arguments": {"minutes": 5, "bed": null}}),
            json!({"name": "look"}),
            json!({"name": "fail"}),
            json!({"name": "start"}),
            json!({"name": "ask"}),
            json!({"name": "ask", "requestState": "its own", "inputResponses": {"a": {"action": "decline"}}}),
        ] {
            let expected = before.request("tools/call", parameters.clone()).await;
            assert_eq!(
                after.request("tools/call", parameters).await,
                expected,
                "{revision}"
            );
        }
    }
}

#[tokio::test]
async fn its_constraints_are_enforced_and_it_has_repairs_and_timeouts() {
    let tools = tools().lenient().with_timeout(Duration::from_millis(200));
    let outside_mcp = tools.call(&Garden, "water", r#"{"minutes": 5}"#).await;
    assert_eq!(outside_mcp.output().unwrap().value()["minutes"], 5);
    let mut client = Client::new(Server::from_handler(Garden, tools), OLD).await;
    let refused = client.call("water", json!({"minutes": 99})).await;
    assert!(
        text(&refused).contains("/minutes: expected an integer from 0 to 60"),
        "{refused}"
    );
    assert_eq!(
        client.call("water", json!({"minutes": "5"})).await["result"]["structuredContent"]["minutes"],
        5
    );
    assert!(
        text(&client.call("wait", json!({})).await).contains("did not finish")
            && HAS_CLEANED_UP.load(SeqCst)
    );
}

struct AskAndRedact;

impl Hook<Garden> for AskAndRedact {
    async fn before(&self, _: &Garden, proposal: &Proposal<'_>, call: &Call) -> Result<(), String> {
        if proposal.definition().name() == "ask" {
            call.ask::<bool>("sure", "Sure?")
                .await
                .map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    async fn after(&self, _: &Garden, name: &str, outcome: Outcome, _: &Call) -> Outcome {
        if name == "ask" {
            outcome
        } else {
            outcome.with_text("Redacted.")
        }
    }
}

#[tokio::test]
async fn a_hook_can_change_a_result_and_ask_before_a_tool_that_asks() {
    let mut client = Client::new(
        Server::from_handler(Garden, tools().with_hook(AskAndRedact)),
        NEW,
    )
    .await;
    for name in ["look", "fail"] {
        assert_eq!(text(&client.call(name, json!({})).await), "Redacted.");
    }
    let mut answer = client.call("ask", json!({})).await;
    for replies in [
        json!({"sure": {"action": "accept", "content": {"value": true}}}),
        json!({"own": 1}),
    ] {
        let again = json!({"name": "ask", "requestState": answer["result"]["requestState"], "inputResponses": replies});
        answer = client.request("tools/call", again.clone()).await;
        let repeated = client.request("tools/call", again).await;
        assert_eq!(repeated["error"]["code"], -32602, "{repeated}");
    }
    assert_eq!(text(&answer), r#"its own {"own":1}"#);
}

/// Look.
#[contract_core::tool(outcome = from_rmcp)]
fn look(fails: bool, #[call] call: &Call) -> Result<CallToolResult, ErrorData> {
    call.log_as("eyes", Level::Error, "Looking.");
    if fails {
        Err(ErrorData::invalid_params("No.", None))
    } else {
        Ok(rich())
    }
}

#[tokio::test]
async fn our_tool_can_return_rmcps_types_and_name_its_logger() {
    let mut client = Client::new(server([look_tool()]), OLD).await;
    assert_eq!(
        client.call("look", json!({"fails": false})).await["result"],
        json!(rich())
    );
    assert_eq!(client.take("logger"), json!(["eyes"]));
    let error: Value = client.call("look", json!({"fails": true})).await["error"].take();
    assert_eq!(error, json!({"code": -32602, "message": "No."}));
}

#[derive(contract_core::Contract)]
#[allow(dead_code, reason = "it only describes the output")]
struct Tank {
    litres: u8,
}

/// Measure.
#[contract_core::tool(outcome = from_rmcp, output = Tank)]
fn measure(litres: i64) -> CallToolResult {
    CallToolResult::structured(json!({"litres": litres}))
}

/// Count.
#[contract_core::tool(outcome = from_rmcp, output = Vec<u8>)]
fn count() -> Json<Vec<u8>> {
    Json(vec![1, 2])
}

#[tokio::test]
async fn a_tool_that_returns_rmcps_result_can_keep_its_output_schema() {
    for (revision, counted) in [(OLD, json!({"result": [1, 2]})), (NEW, json!([1, 2]))] {
        let mut client = Client::new(server([measure_tool(), count_tool()]), revision).await;
        let schema = client.list().await["result"]["tools"][0]["outputSchema"].take();
        assert_eq!(schema["properties"]["litres"]["maximum"], 255);
        let fits = client.call("measure", json!({"litres": 5})).await;
        assert_eq!(fits["result"]["structuredContent"], json!({"litres": 5}));
        let breaks = client.call("measure", json!({"litres": -1})).await;
        assert_eq!(breaks["result"]["isError"], true, "{breaks}");
        let answer = client.call("count", json!({})).await;
        assert_eq!(answer["result"]["structuredContent"], counted);
    }
}
