//! Code mode behind an MCP server that shows each caller other tools.

use contract_core::{Outcome, Toolset};
use contract_rmcp::{MountClient, Server, mount};
use rmcp::ServiceExt;
use serde_json::json;

use crate::shop::{self, Shop};
use crate::{assert_says, mode, value_of};

async fn run(tools: &Toolset, script: &str) -> Outcome {
    tools.call(&(), "run_code", &json!({"code": script})).await
}

#[tokio::test]
async fn a_tool_that_is_hidden_from_a_caller_is_hidden_from_their_scripts() {
    let tools = mode().apply(shop::tools()).unwrap();
    let server = Server::new("shop", "1", tools, Shop::default())
        .with_filter(|tool, _| tool.name() != "orders.cancel");
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async { server.serve(far).await.unwrap().waiting().await });
    let client = MountClient::new().serve(near).await.unwrap();
    let tools = mount(client.peer()).await.unwrap();

    assert_eq!(tools.catalog().iter().len(), 1);
    let declared = tools.catalog().get("run_code").unwrap().description();
    assert!(declared.contains("orders_list") && !declared.contains("cancel"));
    assert_eq!(
        *value_of(&run(&tools, "tools.add({ a: 1, b: 2 })").await),
        3
    );
    let hidden = run(&tools, "tools['orders.' + 'cancel']({ id: 1 })").await;
    assert_says(&hidden, &["no tool", "No call ran"]);
    assert!(!hidden.text().contains("orders_cancel"));
}
