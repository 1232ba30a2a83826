//! Clean builds of a stdio server with ten tools, on rmcp's macros and on ours.

use super::{Project, in_workspace, report};
use crate::measure::heading;

const SHARED_DEPENDENCIES: &str = r#"
serde = { version = "1", features = ["derive"] }
tokio = { version = "1", features = ["macros", "rt-multi-thread"] }
"#;

/// Ten copies of `template`, each with its own number in place of `_N`.
fn ten(template: &str) -> String {
    String::from_iter((0..10).map(|n| template.replace("_N", &n.to_string())))
}

/// Each tool's input and output, with the attributes of one stack.
fn types(input_derive: &str, output_derive: &str, attribute: &str) -> String {
    ten(&format!(
        "#[derive({input_derive})]
        struct Input_N {{
            /// What to look for.
            #[{attribute}(length(min = 1))]
            query: String,
            #[{attribute}(range(min = 1, max = 50))]
            limit: u32,
            exact: Option<bool>,
            tags: Vec<String>,
        }}

        #[derive(serde::Serialize, {output_derive})]
        struct Output_N {{ hits: Vec<String>, total: u32 }}

        fn search_N(Input_N {{ query, limit, exact, mut tags }}: Input_N) -> Output_N {{
            tags.extend(exact.map(|_| query));
            Output_N {{ hits: tags, total: limit }}
        }}
        "
    ))
}

fn on_rmcp() -> (String, String) {
    let dependencies = r#"rmcp = { version = "3", features = ["transport-io"] }"#;
    let types = types(
        "serde::Deserialize, schemars::JsonSchema",
        "schemars::JsonSchema",
        "schemars",
    );
    let tools = ten("/// Search the notes.
        #[tool]
        async fn tool_N(&self, Parameters(input): Parameters<Input_N>) -> Json<Output_N> { Json(search_N(input)) }
        ");
    let source = format!(
        "use rmcp::handler::server::wrapper::{{Json, Parameters}};
        use rmcp::{{ServerHandler, ServiceExt, schemars, tool, tool_handler, tool_router}};
        {types}
        struct Tools;

        #[tool_router]
        impl Tools {{ {tools} }}

        #[tool_handler]
        impl ServerHandler for Tools {{}}

        #[tokio::main]
        async fn main() -> Result<(), Box<dyn std::error::Error>> {{
            Tools.serve(rmcp::transport::stdio()).await?.waiting().await?;
            Ok(())
        }}"
    );
    (dependencies.to_owned(), source)
}

fn on_contract() -> (String, String) {
    let dependencies = format!(
        "contract-core = {{ path = {:?}, default-features = false, features = [\"tools\"] }}
        contract-rmcp = {{ path = {:?}, default-features = false, features = [\"stdio\"] }}",
        in_workspace("contract-core"),
        in_workspace("adapters/contract-rmcp"),
    );
    let types = types("Contract", "Contract", "contract");
    let tools = ten("/// Search the notes.
        #[tool]
        async fn tool_N(&self, #[args] input: Input_N) -> Output_N { search_N(input) }
        ");
    let source = format!(
        "use contract_core::prelude::*;
        {types}
        struct Tools;

        #[tools]
        impl Tools {{ {tools} }}

        #[tokio::main]
        async fn main() -> Result<(), Box<dyn std::error::Error>> {{
            let server = contract_rmcp::Server::new(\"measured\", \"1\", Tools::toolset(), Tools);
            Ok(server.serve_stdio().await?)
        }}"
    );
    (dependencies, source)
}

fn measure(name: &str, (dependencies, source): (String, String)) -> (&str, usize, [f64; 2]) {
    let project = Project::new(&(dependencies + SHARED_DEPENDENCIES));
    project.write_main(&source);
    let dependencies = project.dependency_count();
    (
        name,
        dependencies,
        [project.build(""), project.build("--release")],
    )
}

pub fn run() {
    heading(
        "Clean builds of a stdio server with ten tools, by processor time",
        &["stack", "dependencies", "debug", "release"],
    );
    report([
        measure("rmcp's macros", on_rmcp()),
        measure("contract", on_contract()),
    ]);
}
