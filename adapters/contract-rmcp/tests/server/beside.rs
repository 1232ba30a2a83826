//! Our tools beside a user's own rmcp handler.

use contract_core::{Call, Toolset, tool};
use contract_rmcp::Server;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::{
    Implementation, ListResourcesResult, PaginatedRequestParams, PromptMessage, Resource, Role,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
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
    #[rmcp::tool(description = "Says its arguments back.")]
    fn echo(&self, arguments: rmcp::model::JsonObject) -> String {
        json!(arguments).to_string()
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
            .with_server_info(
                Implementation::new("theirs", "2")
                    .with_title("Theirs")
                    .with_description("Greets."),
            )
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
        assert_eq!(names(&client.list().await), ["look", "echo"]);
        assert_eq!(text(&client.call("look", json!({})).await), "Done.");
        assert_eq!(text(&client.call("echo", json!({})).await), "{}");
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

#[tokio::test]
async fn a_server_keeps_its_own_info_and_takes_the_rest_from_its_handler() {
    let server = server([]).with_info(|info| info.with_title("Ours"));
    let info = server
        .with_handler(Theirs(Theirs::tool_router()))
        .get_info()
        .server_info;
    let expected = Implementation::new("test", "1").with_title("Ours");
    assert_eq!(info, expected.with_description("Greets."));
}

#[tokio::test]
async fn a_hidden_tool_is_not_served_by_its_twin_in_the_handler() {
    let ours = |tools| Server::new("test", "1", tools, ());
    let emptied = server([look_tool()]);
    emptied.tools().replace(Toolset::new());
    for server in [
        server([look_tool()]).with_filter(|tool, _| tool.hints().read_only != Some(true)),
        ours(set([look_tool()]).without("look").unwrap()),
        ours(set([look_tool()]).filter(|tool| tool.hints().read_only != Some(true))),
        emptied,
    ] {
        let mut client = Client::new(server.with_handler(Theirs(Theirs::tool_router())), OLD).await;
        assert_eq!(names(&client.list().await), ["echo"]);
        assert_eq!(
            client.call("look", json!({})).await["error"]["code"],
            -32602
        );
        assert_eq!(text(&client.call("echo", json!({})).await), "{}");
    }
}

#[tokio::test]
async fn a_filter_covers_the_handlers_tools() {
    let server = server([]).with_filter(|tool, _| tool.name() != "echo");
    let mut client = Client::new(server.with_handler(Theirs(Theirs::tool_router())), OLD).await;
    assert_eq!(names(&client.list().await), ["look"]);
    assert_eq!(
        client.call("echo", json!({})).await["error"]["code"],
        -32602
    );
    assert!(client.call("look", json!({})).await["error"].is_null());
}

#[tokio::test]
async fn an_invalid_log_level_is_an_invalid_parameter() {
    let mut client = Client::new(server([]), OLD).await;
    let answer = client
        .request("logging/setLevel", json!({"level": "loud"}))
        .await;
    assert_eq!(answer["error"]["code"], -32602);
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

/// The test starts itself again, as the server.
#[cfg(feature = "stdio")]
#[tokio::test]
async fn rmcp_tools_on_our_stdio_get_their_arguments_or_an_error() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let theirs = Theirs(Theirs::tool_router());
    match std::env::var("SERVE").as_deref() {
        Ok("handler") => return server([]).with_handler(theirs).serve_stdio().await.unwrap(),
        Ok("alone") => {
            let running = rmcp::serve_server(theirs, contract_rmcp::stdio()).await;
            return drop(running.unwrap().waiting().await);
        }
        _ => {}
    }
    for (mode, code) in [("handler", -32602), ("alone", -32700)] {
        let child = Command::new(std::env::current_exe().unwrap())
            .args(["--quiet", "rmcp_tools_on_our_stdio"])
            .env("SERVE", mode)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        for (id, number) in ["7", "1e999"].into_iter().enumerate() {
            let mut call = json!({"name": "echo", "arguments": {"n": "NUMBER"}});
            crate::wire::introduce(&mut call, &json!({}));
            let request =
                json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call});
            let line = request.to_string().replace(r#""NUMBER""#, number);
            writeln!(child.stdin.as_ref().unwrap(), "{line}").unwrap();
        }
        let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        let answers = output
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok());
        let mut answers: Vec<serde_json::Value> = answers.collect();
        answers.sort_by_key(|answer| answer["id"].as_u64());
        assert_eq!(text(&answers[0]), r#"{"n":7}"#);
        assert_eq!(answers[1]["error"]["code"], code);
    }
}
