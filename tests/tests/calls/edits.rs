//! Tools that change at run time.

use contract_core::prelude::*;
use contract_core::{CatalogError, Tool};
use pollster::block_on;
use serde_json::json;

struct Store(String);

#[tools]
impl Store {
    /// Read.
    #[tool(name = "fs.read", read_only)]
    fn read(&self, table: String) -> String {
        format!("{} {table}", self.0)
    }

    /// Pick.
    #[cfg(test)]
    #[tool]
    fn pick(&self) -> bool {
        true
    }

    /// Pick.
    #[cfg(not(test))]
    #[tool]
    fn pick(&self) -> bool {
        false
    }
}

#[tools(toolset = admin)]
impl Store {
    /// Wipe.
    #[tool(destructive)]
    fn wipe(&self) {}
}

fn all() -> Toolset<Store> {
    Store::toolset().merge("", Store::admin()).unwrap()
}

fn text(tools: &Toolset<Store>, name: &str, arguments: &str) -> String {
    block_on(tools.call(&Store("main".into()), name, arguments)).text()
}

#[test]
fn a_type_has_several_blocks_and_mcps_names_have_stand_ins() {
    let tools = all();
    assert_eq!(format!("{tools:?}"), r#"["fs.read", "pick", "wipe"]"#);
    assert_eq!(text(&tools, "pick", ""), "true");
    let listing = tools.listing(Dialect::OpenAiChat);
    assert!(listing.entries()[0].name().starts_with("fs_read_"));
    assert_eq!(
        text(&tools, listing.entries()[0].name(), r#"{"table": "a"}"#),
        "main a"
    );
}

#[test]
fn tools_are_filtered_removed_renamed_and_replaced() {
    let reading = all().filter(|tool| tool.hints().read_only == Some(true));
    assert_eq!(
        text(&reading, "wipe", ""),
        r#"There is no tool named "wipe"."#
    );
    let tools = all().without("pick").unwrap();
    let tools = tools
        .edit("fs.read", |tool| {
            tool.with_name("get").with_description("Get.")
        })
        .unwrap();
    assert_eq!(format!("{tools:?}"), r#"["get", "wipe"]"#);
    assert_eq!(
        tools.listing(Dialect::Mcp).tools()[0]["description"],
        "Get."
    );
    assert_eq!(
        tools.clone().without("pick").unwrap_err(),
        CatalogError::UnknownName("pick".into())
    );
    assert!(
        tools
            .clone()
            .edit("get", |tool| tool.with_name("wipe"))
            .is_err()
    );

    #[derive(Contract)]
    struct Times {
        times: usize,
    }
    async fn repeat(store: &Store, input: Times, call: &contract_core::Call) -> String {
        call.progress(1.0, None, "").await;
        store.0.repeat(input.times)
    }
    let get = Tool::from_fn("get", "Repeat.", repeat);
    let tools = tools.replace(get).unwrap();
    assert_eq!(
        (format!("{tools:?}"), text(&tools, "get", r#"{"times": 2}"#)),
        (r#"["get", "wipe"]"#.into(), "mainmain".into())
    );
}

#[test]
fn what_an_edit_publishes_is_enforced() {
    let read = all().get("fs.read").unwrap().clone();
    let read = read
        .narrow("/table", Shape::enumeration(["orders", "users"]))
        .unwrap();
    let tools = Toolset::new()
        .with(read.edit(|tool| tool.with_output(Shape::string().max_length(10))))
        .unwrap();
    assert_eq!(
        tools.listing(Dialect::Mcp).entries()[0].input_schema()["properties"]["table"]["enum"],
        json!(["orders", "users"])
    );
    assert!(text(&tools, "fs.read", r#"{"table": "user"}"#).contains(r#"Did you mean "users"?"#));
    assert_eq!(
        text(&tools, "fs.read", r#"{"table": "users"}"#),
        "main users"
    );
    assert!(text(&tools, "fs.read", r#"{"table": "orders"}"#).contains("breaks its contract"));
}

#[test]
fn a_replacement_keeps_the_settings_that_a_merge_gave_its_place() {
    let read = all().get("fs.read").unwrap().clone();
    let inner = all().lenient().with_max_text(200);
    let tools = Toolset::new()
        .merge("", inner)
        .unwrap()
        .replace(read)
        .unwrap();
    assert_eq!(text(&tools, "fs.read", r#"{"table": 7}"#), "main 7");
    let long = json!({"table": "a".repeat(900)}).to_string();
    assert!(text(&tools, "fs.read", &long).len() <= 200);
}
