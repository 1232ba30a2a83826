//! A real `llama-server` judges the schemas. These run with `--ignored`, and with its base URL in
//! `CONTRACT_LLAMA_CPP`. It needs `--jinja` and a chat template that has tools; any model will do.

use contract_core::{Catalog, Dialect, ResponseFormat, Shape};
use contract_tests::schemas::Schemas;
use contract_tests::{corpus, read_json, rounds};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::local::{beyond_the_grammar, patterns};
use crate::{awkward, catalog_of, listing_of, listing_with, rejected, seeded};

struct Server {
    agent: ureq::Agent,
    url: String,
    /// The token that ends a turn.
    end: Value,
}

impl Server {
    fn connect() -> Self {
        let url = std::env::var("CONTRACT_LLAMA_CPP").expect("CONTRACT_LLAMA_CPP has the base URL");
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .timeout_global(Some(std::time::Duration::from_secs(120)));
        let mut server = Self {
            agent: config.build().into(),
            url: url.trim_end_matches('/').to_owned(),
            end: Value::Null,
        };
        let about = server.agent.get(format!("{}/props", server.url)).call();
        let text = json!({"content": json_of(about.unwrap())["eos_token"], "parse_special": true});
        server.end = server.post("tokenize", &text)["tokens"][0].take();
        server
    }

    fn post(&self, path: &str, body: &Value) -> Value {
        let request = self.agent.post(format!("{}/{path}", self.url));
        json_of(request.send(body.to_string()).unwrap())
    }

    /// Whether a grammar holds the model, or else the response.
    ///
    /// The server answers 200 even when it has dropped a grammar that it could not parse. So the
    /// model is pushed to end its turn at once, which only a grammar can forbid.
    fn holds(&self, mut request: Value) -> Result<(), Value> {
        request["messages"] = json!([{"role": "user", "content": "Hello"}]);
        request["logit_bias"] = json!([[self.end, 1000]]);
        request["max_tokens"] = 1.into();
        // The tools reach the grammar but not the prompt, which would take minutes to read.
        request["chat_template_kwargs"] = json!({"tools": []});
        let response = self.post("v1/chat/completions", &request);
        let is_held = response["choices"][0]["finish_reason"] == "length";
        is_held.then_some(()).ok_or(response)
    }

    fn holds_to_tools(&self, tools: &[Value]) -> Result<(), Value> {
        self.holds(json!({"tools": tools, "tool_choice": "required"}))
    }

    /// Tools share one grammar, so a request is held only if each of its tools is taken.
    fn assert_takes_tools(&self, catalog: &Catalog) {
        let listing = catalog.listing(Dialect::LlamaCpp);
        for tools in listing.tools().as_array().unwrap().chunks(16) {
            if let Err(response) = self.holds_to_tools(tools) {
                let mut singles = tools.chunks(1);
                let culprit = singles.find(|tool| self.holds_to_tools(tool).is_err());
                panic!("{}\n{response}", json!(culprit.unwrap_or(tools)));
            }
        }
    }

    fn assert_takes_answer(&self, shape: &Shape) {
        let format = ResponseFormat::from_shape(Dialect::LlamaCpp, shape);
        let tools = contract_core::Toolset::<()>::new();
        let request = tools
            .request(Dialect::LlamaCpp)
            .answer(&format)
            .build()
            .unwrap();
        if let Err(response) = self.holds(request.fields().clone()) {
            panic!("{}\n{response}", format.schema());
        }
    }
}

fn json_of(response: ureq::http::Response<ureq::Body>) -> Value {
    serde_json::from_reader(response.into_body().into_reader()).unwrap()
}

/// The tools of these listings of one, renamed. Those that contradict themselves are left out.
fn together(listings: impl Iterator<Item = Value>) -> Catalog {
    let tools = listings.enumerate().map(|(number, mut listing)| {
        listing[0]["name"] = format!("t{number}").into();
        listing[0].take()
    });
    Catalog::from_listing_partly(&tools.collect()).unwrap().0
}

#[test]
#[ignore = "needs CONTRACT_LLAMA_CPP"]
fn live_a_request_without_a_grammar_is_told_apart() {
    let server = Server::connect();
    let response = server.holds(json!({})).unwrap_err();
    assert_eq!(response["choices"][0]["finish_reason"], "stop");
    let unmended = json!({"type": "object", "properties": {"a": true}});
    let tool = json!({"type": "function", "function": {"name": "t", "parameters": unmended}});
    assert!(server.holds_to_tools(&[tool]).is_err());
}

#[test]
#[ignore = "needs CONTRACT_LLAMA_CPP and CONTRACT_CORPUS"]
fn live_llama_cpp_takes_every_real_tool() {
    let catalog = catalog_of(&read_json(corpus("mcp-tools.json")));
    assert_eq!(catalog.iter().len(), 527);
    Server::connect().assert_takes_tools(&catalog);
}

#[test]
#[ignore = "needs CONTRACT_LLAMA_CPP"]
fn live_llama_cpp_takes_awkward_schemas_as_tools_and_as_answers() {
    let server = Server::connect();
    let odd = serde_json::from_str(include_str!("../../../judges/odd-tools.json")).unwrap();
    let beyond = beyond_the_grammar();
    let beyond = together(beyond.iter().map(|(parameter, _)| listing_with(parameter)));
    let catalogs = [awkward(), rejected(), odd].map(|listing| catalog_of(&listing));
    for catalog in catalogs.iter().chain([&beyond]) {
        server.assert_takes_tools(catalog);
        for tool in catalog.iter() {
            server.assert_takes_answer(tool.input());
        }
    }
}

#[test]
#[ignore = "needs CONTRACT_LLAMA_CPP"]
fn live_llama_cpp_takes_random_schemas_and_patterns() {
    let (server, mut runner) = (Server::connect(), TestRunner::new(seeded(1)));
    let schemas = (0..rounds(160)).map(|seed| listing_of(&Schemas::new(seed).tool()));
    let patterns = (0..rounds(160)).map(|_| {
        let pattern = patterns().new_tree(&mut runner).unwrap().current();
        listing_with(&json!({"type": "string", "pattern": pattern}))
    });
    let catalog = together(schemas.chain(patterns));
    assert!(catalog.iter().len() > 280);
    server.assert_takes_tools(&catalog);
    for tool in catalog.iter().step_by(8) {
        server.assert_takes_answer(tool.input());
    }
}
