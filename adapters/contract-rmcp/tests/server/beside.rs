//! Our tools beside a user's own rmcp handler.

use contract_core::{Call, Toolset, tool};
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::{
    ListResourcesResult, PaginatedRequestParams, PromptMessage, Resource, Role, ServerCapabilities,
    ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;

use crate::during::Naming;
use crate::listing::look_tool;
use crate::wire::{Client, NEW, OLD, names, server, set, text};

struct Theirs(ToolRouter<Self>);

#[rmcp::tool_router]
impl Theirs {
    #[rmcp::tool(description = "Says pong.")]
    fn pong(&self) -> String {
        "pong".into()
    }

    #[rmcp::tool(description = "Has the name of one of ours.")]
    fn look(&self) {}
}

#[rmcp::prompt_router]
impl Theirs {
    #[rmcp::prompt(description = "Greets.")]
    async fn hello(&self) -> Vec<PromptMessage> {
        vec![PromptMessage::new_text(Role::User, "Hello.")]
    }
}

#[rmcp::tool_handler(router = self.0)]
#[rmcp::prompt_handler]
impl ServerHandler for Theirs {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed();
        ServerConfig::new(capabilities.enable_resources().enable_tools().build())
            .with_instructions("Be kind.")
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(vec![Resource::new(
            "a:notes", "notes",
        )]))
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        context.sink().notify_prompt_list_changed().await.unwrap();
        context.cancelled().await;
        Ok(())
    }
}

#[tokio::test]
async fn a_handler_keeps_its_prompts_resources_and_tools() {
    let server = server([look_tool()]).with_handler(Theirs(Theirs::tool_router()));
    for revision in [OLD, NEW] {
        let mut client = Client::new(server.clone(), revision).await;
        assert_eq!(names(&client.list().await), ["look", "pong"]);
        assert_eq!(text(&client.call("look", json!({})).await), "Done.");
        assert_eq!(text(&client.call("pong", json!({})).await), "pong");
        let prompt = client
            .request("prompts/get", json!({"name": "hello"}))
            .await;
        assert_eq!(prompt["result"]["messages"][0]["content"]["text"], "Hello.");
        let resources = client.request("resources/list", json!({})).await;
        assert_eq!(resources["result"]["resources"][0]["uri"], "a:notes");
        let paged = client.request("tools/list", json!({"cursor": "x"})).await;
        assert_eq!(paged["error"]["code"], -32602, "{paged}");
    }

    let mut client = Client::new(server.clone(), NEW).await;
    let about = &client.request("server/discover", json!({})).await["result"];
    assert_eq!(about["instructions"], "Be kind.");
    let changing = json!({"listChanged": true});
    let all = json!({"logging": {}, "prompts": changing, "resources": {}, "tools": changing});
    assert_eq!(about["capabilities"], all);
    let wanted = json!({"notifications": {"toolsListChanged": true, "promptsListChanged": true}});
    client.start("subscriptions/listen", wanted).await;
    client.read().await;
    assert_eq!(
        client.read().await["method"],
        "notifications/prompts/list_changed"
    );
    server.tools().replace(Toolset::new());
    assert_eq!(
        client.read().await["method"],
        "notifications/tools/list_changed"
    );
}

/// Report, and ask.
#[tool]
async fn confirm(#[call] call: &Call) -> Result<bool, contract_core::AskError> {
    call.progress(1.0, None, "asking").await;
    call.ask("sure", "Sure?").await
}

#[tokio::test]
async fn a_router_takes_the_same_path() {
    let mut router = ToolRouter::new();
    let watched = set([look_tool()]).with_hook(Naming);
    let tools = set([confirm_tool()]).merge("", watched).unwrap();
    contract_rmcp::add_to_router(&mut router, tools, ()).unwrap();
    let mut client = Client::new(Theirs(router), NEW).await;
    assert_eq!(text(&client.call("look", json!({})).await), "success");

    let call = json!({"name": "confirm", "_meta": {"progressToken": 1}});
    let answer = client.request("tools/call", call.clone()).await;
    assert_eq!(client.take("message"), json!(["asking"]));
    let reply = json!({"action": "accept", "content": {"value": true}});
    let answer = client
        .request("tools/call", crate::asking::again(&call, &answer, reply))
        .await;
    assert_eq!(
        answer["result"]["structuredContent"],
        json!({"result": true})
    );
}
