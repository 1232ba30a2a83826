//! An adopted handler stays in charge: its own checks, listing and state hold as before.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::time::Duration;

use contract_core::{Call, Hook, Proposal, Toolset};
use contract_rmcp::{Server, adopt};
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, schemars, tool, tool_router};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::wire::{Client, NEW, OLD, names, soon, text};

#[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
#[allow(dead_code, reason = "it is shown through `Debug`")]
struct Booking {
    #[serde(alias = "mins", alias = "duration")]
    #[schemars(range(max = 60))]
    minutes: Option<u32>,
    #[serde(rename = "dryRun")]
    dry_run: Option<bool>,
    #[serde(alias = "then")]
    next: Option<Box<Booking>>,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Account {
    #[serde(alias = "id")]
    account: u32,
}

#[derive(Default)]
struct Ledger {
    balance: AtomicI32,
    debited: Notify,
    may_credit: Notify,
    credited: Notify,
}

pub struct Bank {
    router: ToolRouter<Self>,
    is_admin: AtomicBool,
    ledger: Arc<Ledger>,
}

#[tool_router]
impl Bank {
    pub fn new() -> Self {
        let mut router = Self::tool_router();
        router.remove_route("retired");
        Self {
            router,
            is_admin: AtomicBool::new(false),
            ledger: Arc::default(),
        }
    }

    #[tool(description = "Book.", annotations(read_only_hint = true))]
    fn book(&self, Parameters(booking): Parameters<Booking>) -> String {
        format!("{booking:?}")
    }

    #[tool(description = "Log in.")]
    fn log_in(&self) {
        self.is_admin.store(true, SeqCst);
    }

    #[tool(description = "Wipe.")]
    fn wipe(&self) -> String {
        "Wiped.".into()
    }

    #[tool(description = "Is removed in `new`.")]
    fn retired(&self, Parameters(_): Parameters<Account>) {}

    #[tool(description = "Show.")]
    fn show(&self, Parameters(Account { account }): Parameters<Account>) -> String {
        account.to_string()
    }

    #[tool(description = "Transfer.")]
    async fn transfer(&self) {
        self.ledger.balance.fetch_sub(5, SeqCst);
        self.ledger.debited.notify_one();
        self.ledger.may_credit.notified().await;
        self.ledger.balance.fetch_add(5, SeqCst);
        self.ledger.credited.notify_one();
    }

    #[tool(description = "Block until cancelled.")]
    fn block(&self, request: RequestContext<RoleServer>) {
        while !request.ct.is_cancelled() {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.ledger.credited.notify_one();
    }

    #[tool(description = "Never return.")]
    fn stuck(&self) {
        loop {
            std::thread::park();
        }
    }

    #[tool(description = "Panic.")]
    fn crash(&self) {
        panic!("a fault");
    }
}

impl ServerHandler for Bank {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let (is_admin, is_second) = (
            self.is_admin.load(SeqCst),
            page.is_some_and(|page| page.cursor.is_some()),
        );
        let mut tools = self.router.list_all();
        tools.retain(|tool| is_admin || tool.name != "wipe");
        tools[0].description = Some("In the handler's words.".into());
        let plugin = json!({"name": "plugin", "inputSchema": {"type": "object", "properties": {"n": {"maximum": 3}}}});
        if is_second {
            tools = vec![serde_json::from_value(plugin).unwrap()];
        }
        let mut result = ListToolsResult::with_all_items(tools);
        result.next_cursor = (!is_second).then(|| "2".into());
        result.meta = serde_json::from_value(json!({"edition": 3})).unwrap();
        (result.ttl_ms, result.cache_scope) = (Some(5000), Some(CacheScope::Public));
        Ok(result)
    }

    async fn call_tool(
        &self,
        parameters: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match &*parameters.name {
            "wipe" if !self.is_admin.load(SeqCst) => {
                Err(ErrorData::invalid_request("Admins only", None))
            }
            "plugin" | "unlisted" => {
                Ok(CallToolResult::success(vec![ContentBlock::text("Ran.")]).into())
            }
            _ => {
                self.router
                    .call(ToolCallContext::new(self, parameters, request))
                    .await
            }
        }
    }
}

pub fn tools() -> Toolset<Bank> {
    adopt(Bank::tool_router()).unwrap()
}

async fn client(tools: Toolset<Bank>) -> Client {
    Client::new(Server::from_handler(Bank::new(), tools), NEW).await
}

async fn is_unknown(client: &mut Client, name: &str) -> bool {
    client.call(name, json!({})).await["error"]["code"] == -32602
}

#[tokio::test]
async fn a_client_gets_the_handlers_own_listing_and_refusals() {
    for revision in [OLD, NEW] {
        let mut before = Client::new(Bank::new(), revision).await;
        let mut after = Client::new(Server::from_handler(Bank::new(), tools()), revision).await;
        let call = |name| ("tools/call", json!({"name": name}));
        for (method, parameters) in [
            ("tools/list", json!({})),
            ("tools/list", json!({"cursor": "2"})),
            call("wipe"),
            call("retired"),
            (
                "tools/call",
                json!({"name": "retired", "arguments": {"account": 1}}),
            ),
            call("plugin"),
            call("unlisted"),
            call("log_in"),
            ("tools/list", json!({})),
            call("wipe"),
        ] {
            let expected = before.request(method, parameters.clone()).await;
            assert_eq!(after.request(method, parameters).await, expected);
        }
    }
}

#[tokio::test]
async fn only_a_tool_that_the_handler_lists_is_suggested() {
    let mut client = client(tools()).await;
    for (typo, name, is_listed) in [
        ("boook", "book", true),
        ("wipee", "wipe", false),
        ("retiredd", "retired", false),
    ] {
        let answer = client.call(typo, json!({})).await;
        let message = answer["error"]["message"].as_str().unwrap();
        assert_eq!(
            message.contains(&format!("{name:?}")),
            is_listed,
            "{message}"
        );
    }
}

struct ReadOnly;

impl Hook<Bank> for ReadOnly {
    async fn before(&self, _: &Bank, proposal: &Proposal<'_>, _: &Call) -> Result<(), String> {
        match proposal.definition().hints().read_only {
            Some(true) => Ok(()),
            _ => Err("Read only.".into()),
        }
    }
}

#[tokio::test]
async fn a_tool_that_only_the_handler_lists_is_checked_and_passes_the_hooks() {
    let mut client = client(tools().with_hook(ReadOnly)).await;
    assert!(text(&client.call("plugin", json!({"n": 4})).await).contains("/n: "));
    assert!(text(&client.call("plugin", json!({})).await).contains("Read only."));
    assert!(text(&client.call("book", json!({})).await).starts_with("Booking"));
    assert!(is_unknown(&mut client, "unlisted").await);
}

#[tokio::test]
async fn a_tool_that_is_taken_out_of_the_set_does_not_come_back_from_the_handler() {
    let renamed = tools()
        .edit("log_in", |tool| tool.with_name("enter"))
        .unwrap();
    let prefixed = |tools| Toolset::new().merge("bank", tools).unwrap();
    for tools in [
        tools().without("log_in").unwrap(),
        tools().filter(|tool| tool.hints().read_only == Some(true)),
        renamed.clone().without("enter").unwrap(),
        renamed,
        prefixed(tools().without("log_in").unwrap()),
        prefixed(tools()).without("bank_log_in").unwrap(),
    ] {
        let mut client = client(tools).await;
        assert!(!names(&client.list().await).contains(&"log_in"));
        assert!(is_unknown(&mut client, "log_in").await);
    }
    let server = Server::from_handler(Bank::new(), tools());
    server.tools().replace(Toolset::new());
    let mut client = Client::new(server, NEW).await;
    assert!(names(&client.list().await).is_empty());
    assert!(is_unknown(&mut client, "log_in").await);
}

#[tokio::test]
async fn edits_and_filters_show_in_the_handlers_listing() {
    let edited = tools().edit("book", |tool| {
        tool.with_name("reserve").with_description("Ours.")
    });
    let server = Server::from_handler(Bank::new(), edited.unwrap())
        .with_filter(|tool, _| tool.hints().read_only == Some(true));
    let mut client = Client::new(server, NEW).await;
    let listing = client.list().await;
    assert_eq!(names(&listing), ["reserve"]);
    assert_eq!(listing["result"]["tools"][0]["description"], "Ours.");
    assert_eq!(listing["result"]["cacheScope"], "private");
    assert!(text(&client.call("reserve", json!({})).await).starts_with("Booking"));
    for name in ["book", "log_in", "plugin", "unlisted"] {
        assert!(is_unknown(&mut client, name).await, "{name}");
    }
}

#[tokio::test]
async fn a_cancelled_tool_finishes() {
    let bank = Bank::new();
    let ledger = bank.ledger.clone();
    let tools = tools().with_grace(Duration::ZERO);
    let mut client = Client::new(Server::from_handler(bank, tools), OLD).await;
    let id = client
        .start("tools/call", json!({"name": "transfer"}))
        .await;
    soon(ledger.debited.notified()).await;
    client.cancel(id).await;
    client.request("ping", json!({})).await;
    tokio::time::sleep(Duration::from_millis(50)).await;
    ledger.may_credit.notify_one();
    soon(ledger.credited.notified()).await;
    assert_eq!(ledger.balance.load(SeqCst), 0);
}

#[tokio::test]
async fn a_tool_that_blocks_or_panics_costs_only_its_own_call() {
    let bank = Bank::new();
    let ledger = bank.ledger.clone();
    let tools = tools().with_timeout(Duration::from_secs(2));
    let mut client = Client::new(Server::from_handler(bank, tools), OLD).await;
    assert!(text(&client.call("block", json!({})).await).contains("did not finish"));
    soon(ledger.credited.notified()).await;
    assert_eq!(
        client.call("crash", json!({})).await["result"]["isError"],
        true
    );
}

fn last_text(answer: &Value) -> &str {
    let content = answer["result"]["content"].as_array().unwrap();
    content.last().unwrap()["text"].as_str().unwrap()
}

#[tokio::test]
async fn no_key_escapes_a_rule_and_none_is_skipped_in_silence() {
    let mut client = client(tools()).await;
    for (arguments, says) in [
        (
            json!({"mins": 6000}),
            "/minutes: expected an integer from 0 to 60",
        ),
        (json!({"next": {"mins": 6000}}), "/next/minutes: expected"),
        (json!({"dry_run": true}), "dryRun"),
    ] {
        let answer = client.call("book", arguments).await;
        assert_eq!(answer["result"]["isError"], true, "{answer}");
        assert!(text(&answer).contains(says), "{answer}");
    }
    for (arguments, minutes, key) in [
        (json!({"mins": 15}), "Some(15)", "/mins"),
        (json!({"duration": 6000}), "None", "/duration"),
        (json!({"then": {"mins": 6000}}), "None", "/then"),
        (
            json!({"minutes": 5, "request": 6000}),
            "Some(5)",
            "/request",
        ),
    ] {
        let answer = client.call("book", arguments).await;
        let expected = format!("Booking {{ minutes: {minutes}, dry_run: None, next: None }}");
        assert_eq!(text(&answer), expected);
        assert!(last_text(&answer).contains(key), "{answer}");
    }
}

#[tokio::test]
async fn one_line_lets_a_tool_take_more_than_its_schema_says() {
    let refused = client(tools()).await.call("show", json!({"id": 7})).await;
    assert_eq!(refused["result"]["isError"], true);
    let mut client = client(tools().pass_invalid_arguments("show").unwrap()).await;
    assert_eq!(text(&client.call("show", json!({"id": 7})).await), "7");
    let other = client.call("book", json!({"minutes": 99})).await;
    assert_eq!(other["result"]["isError"], true);

    let own = crate::wire::set::<()>([crate::listing::look_tool()]);
    assert!(own.pass_invalid_arguments("look").is_err());
}

#[cfg(feature = "http")]
#[tokio::test]
async fn http_clients_share_a_handler_only_if_the_user_says_so() {
    use crate::over_http::{Session, serve};

    let bank = || Server::from_handler(Bank::new(), tools());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let refusal = soon(bank().serve_http(listener)).await.unwrap_err();
    assert!(refusal.to_string().contains("with_session_context"));

    let mut endpoint = bank().http_endpoint(Default::default());
    let request = http::Request::new(String::new());
    let Ok(response) = tower_service::Service::call(&mut endpoint, request).await;
    assert_eq!(response.status(), 500);

    for (server, is_shared) in [
        (bank().with_session_context(Bank::new), false),
        (bank().with_shared_context(), true),
    ] {
        let to = serve(server).await;
        let (first, second) = (Session::open(to).await, Session::open(to).await);
        first.call(1, "log_in").await;
        assert_eq!(text(&first.call(2, "wipe").await), "Wiped.");
        assert_eq!(second.call(1, "wipe").await["error"].is_null(), is_shared);
    }
}
