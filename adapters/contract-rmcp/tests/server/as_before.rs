//! What a client of an adopted handler was told, and what its valid calls did, stays the same.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use contract_core::{Call, Hook, Proposal, Shape, Toolset};
use contract_rmcp::{Server, adopt};
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult,
    InitializeRequestParams, InitializeResult, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, schemars, tool, tool_router};
use serde_json::{Value, json};

use crate::wire::{Client, NEW, OLD, names, text};

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged)]
#[allow(dead_code, reason = "it is shown through `Debug`")]
enum Amount {
    Cents(i64),
    Euros(f64),
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[allow(dead_code, reason = "it is shown through `Debug`")]
struct Filter {
    id: u32,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[allow(dead_code, reason = "it is shown through `Debug`")]
struct Order {
    column: String,
    nulls: u8,
}

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[allow(dead_code, reason = "it is shown through `Debug`")]
struct Delete {
    #[serde(default, alias = "count")]
    limit: u32,
    priority: Option<u8>,
    #[serde(alias = "where")]
    filter: Option<Filter>,
    order: Option<Order>,
    #[serde(default = "orders", alias = "from")]
    table: String,
    amount: Option<Amount>,
}

fn orders() -> String {
    "orders".into()
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Count {
    table: String,
}

#[derive(Default)]
struct Database {
    listings: Arc<AtomicUsize>,
}

#[tool_router]
impl Database {
    #[tool(description = "Count.", annotations(read_only_hint = true))]
    fn count(&self, Parameters(count): Parameters<Count>) -> String {
        count.table
    }

    #[tool(description = "Delete.")]
    fn delete(&self, Parameters(delete): Parameters<Delete>) -> String {
        format!("{delete:?}")
    }
}

fn plugin(name: &str, property: &Value) -> Tool {
    let schema = json!({"type": "object", "properties": {"n": property}});
    serde_json::from_value(json!({"name": name, "inputSchema": schema})).unwrap()
}

type Request = RequestContext<RoleServer>;

impl ServerHandler for Database {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn initialize(
        &self,
        hello: InitializeRequestParams,
        _: Request,
    ) -> Result<InitializeResult, ErrorData> {
        let mut result = self.negotiate_initialize(&hello)?;
        result.instructions = Some(format!("For {}.", hello.client_info.name));
        result.capabilities.resources = Some(Default::default());
        Ok(result)
    }

    async fn discover(&self, _: Request) -> Result<DiscoverResult, ErrorData> {
        let versions = self.supported_protocol_versions().into_owned();
        let info = self.get_info().with_instructions("For today.");
        Ok(DiscoverResult::from_server_info(versions, info).with_ttl_ms(5000))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListToolsResult, ErrorData> {
        self.listings.fetch_add(1, SeqCst);
        let mut tools = Self::tool_router().list_all();
        let properties = &mut Arc::make_mut(&mut tools[0].input_schema)["properties"];
        properties["tenant"] = json!({"type": "string"});
        properties["table"]["enum"] = json!(["orders", "users"]);
        tools.push(plugin("plugin", &json!({"$ref": "#/nowhere"})));
        Ok(ListToolsResult::with_all_items(tools))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        (name == "hidden").then(|| plugin(name, &json!({"type": "integer"})))
    }

    async fn call_tool(
        &self,
        mut parameters: CallToolRequestParams,
        request: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        if parameters.name == "plugin" {
            return Ok(CallToolResult::success(vec![ContentBlock::text("Ran.")]).into());
        }
        parameters
            .arguments
            .get_or_insert_default()
            .remove("tenant");
        let call = ToolCallContext::new(self, parameters, request);
        Self::tool_router().call(call).await
    }
}

fn tools() -> Toolset<Database> {
    adopt(Database::tool_router()).unwrap()
}

fn server(tools: Toolset<Database>) -> Server<Database, Database> {
    Server::from_handler(Database::default(), tools)
}

async fn is_as_before(name: &str, arguments: Value) {
    let mut before = Client::new(Database::default(), NEW).await;
    let mut after = Client::new(server(tools()), NEW).await;
    let expected = before.call(name, arguments.clone()).await;
    assert_eq!(text(&after.call(name, arguments).await), text(&expected));
}

#[tokio::test]
async fn the_handler_introduces_itself_to_each_client() {
    let hello = json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "Zed", "version": "1"}});
    let mut client = Client::new(server(tools()), OLD).await;
    let result = client.request("initialize", hello.clone()).await["result"].take();
    assert_eq!(result["instructions"], "For Zed.");
    assert_eq!(result["capabilities"]["resources"], json!({}));
    assert_eq!(result["capabilities"]["tools"]["listChanged"], true);

    let mut client = Client::new(server(tools()), NEW).await;
    let result = client.request("server/discover", json!({})).await["result"].take();
    assert_eq!(result["instructions"], "For today.");
    assert_eq!(result["ttlMs"], 5000);

    let mut client = Client::new(server(tools()).with_instructions("Ours."), OLD).await;
    let answer = client.request("initialize", hello).await;
    assert_eq!(answer["result"]["instructions"], "Ours.");
}

#[tokio::test]
async fn a_call_is_held_to_the_schema_that_the_handler_lists() {
    is_as_before("count", json!({"table": "users", "tenant": "acme"})).await;

    let database = Database::default();
    let listings = database.listings.clone();
    let mut client = Client::new(Server::from_handler(database, tools()), NEW).await;
    client.list().await;
    client.call("delete", json!({})).await;
    assert_eq!(listings.load(SeqCst), 1);
    let refused = client.call("count", json!({"table": "user"})).await;
    assert!(text(&refused).contains(r#"Did you mean "users"?"#));
}

#[tokio::test]
async fn a_tool_of_the_handler_runs_though_its_schema_cannot_be_enforced() {
    is_as_before("plugin", json!({"n": 1})).await;
}

#[tokio::test]
async fn a_refusal_does_not_describe_a_tool_that_only_get_tool_knows() {
    let mut client = Client::new(server(tools()), NEW).await;
    let answer = client.call("hidden", json!({"n": "x"})).await;
    assert_eq!(answer["error"]["message"], "tool not found");
}

#[tokio::test]
async fn an_alias_is_not_skipped_for_the_type_of_another_field() {
    is_as_before("delete", json!({"count": 500})).await;
    is_as_before("delete", json!({"where": {"id": 7}})).await;
}

#[tokio::test]
async fn an_alias_does_not_escape_a_narrowed_field() {
    let narrow = |pointer, shape| {
        let tool = tools().get("delete").unwrap().clone();
        tools().replace(tool.narrow(pointer, shape).unwrap())
    };
    for (tools, arguments, says) in [
        (
            narrow("/table", Shape::enumeration(["orders"])),
            json!({"from": "users"}),
            r#"table: "orders""#,
        ),
        (
            narrow("/limit", Shape::integer().maximum(10)),
            json!({"count": 500}),
            "limit: 0",
        ),
    ] {
        let mut client = Client::new(server(tools.unwrap()), NEW).await;
        let answer = client.call("delete", arguments).await;
        assert!(text(&answer).contains(says), "{answer}");
    }
}

#[tokio::test]
async fn a_whole_float_selects_the_same_variant() {
    is_as_before("delete", json!({"amount": 5.0})).await;
    is_as_before("delete", json!({"amount": 5})).await;
}

struct Deny;

impl Hook<Database> for Deny {
    async fn before(&self, _: &Database, _: &Proposal<'_>, _: &Call) -> Result<(), String> {
        Err("Denied.".into())
    }
}

#[tokio::test]
async fn the_policy_of_a_prefixed_set_covers_the_tools_that_only_its_handler_lists() {
    let prefixed = |tools| server(Toolset::new().merge("db", tools).unwrap());
    let mut client = Client::new(prefixed(tools().with_hook(Deny)), NEW).await;
    assert!(text(&client.call("plugin", json!({})).await).contains("Denied."));

    let read_only = tools().filter(|tool| tool.hints().read_only == Some(true));
    let mut client = Client::new(prefixed(read_only), NEW).await;
    assert_eq!(names(&client.list().await), ["db_count"]);
    assert_eq!(
        client.call("plugin", json!({})).await["error"]["code"],
        -32602
    );
}
