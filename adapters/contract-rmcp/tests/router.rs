//! Beside rmcp's own tools, called by rmcp's client. The TypeScript clients judge `Server`, in `judges/`.

use contract_core::{CatalogError, Toolset};
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::CallToolRequestParams;
use rmcp::{ServerHandler, ServiceExt, tool_handler, tool_router};
use serde_json::json;

/// Count up.
#[contract_core::tool]
fn count(to: u8) -> Vec<u8> {
    (1..=to).collect()
}

struct Existing {
    router: ToolRouter<Self>,
}

#[tool_router]
impl Existing {
    #[rmcp::tool(description = "Says pong.")]
    fn ping(&self) -> String {
        "pong".into()
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Existing {}

#[tokio::test]
async fn a_toolset_joins_an_existing_router() {
    let (mut router, tools) = (
        Existing::tool_router(),
        Toolset::new().with(count_tool()).unwrap(),
    );
    contract_rmcp::add_to_router(&mut router, tools.clone(), ()).unwrap();
    assert_eq!(
        contract_rmcp::add_to_router(&mut router, tools, ()),
        Err(CatalogError::DuplicateName("count".into()))
    );

    let (near, far) = tokio::io::duplex(4096);
    tokio::spawn(async {
        Existing { router }
            .serve(far)
            .await
            .unwrap()
            .waiting()
            .await
    });
    let client = ().serve(near).await.unwrap();
    assert_eq!(client.list_all_tools().await.unwrap().len(), 2);
    let call = |to| {
        client.call_tool(
            CallToolRequestParams::new("count").with_arguments(rmcp::object!({"to": to})),
        )
    };
    assert_eq!(
        call(2).await.unwrap().structured_content,
        Some(json!({"result": [1, 2]}))
    );
    let refused = call(-1).await.unwrap();
    assert_eq!(
        (refused.is_error, &refused.structured_content),
        (Some(true), &None)
    );
    assert!(
        json!(refused.content)
            .to_string()
            .contains("/to: expected an integer from 0 to 255")
    );
}
