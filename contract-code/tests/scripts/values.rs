//! What is declared to a script, what it gets, and what is checked before it runs.

use contract_core::prelude::*;
use contract_core::{Call, Content, Failure, Hook, Reply};
use serde_json::{Value, json};

use crate::shop::{self, record};
use crate::{assert_says, mode, run_in, run_on, value_of};

/// Give JSON as text.
#[tool(read_only)]
fn text() -> String {
    "[1]".into()
}

/// Draw a chart.
#[tool(read_only)]
fn chart() -> Vec<Content> {
    vec![
        Content::text("Sales."),
        Content::image(*b"\x89PNG", "image/png"),
    ]
}

/// Count, with words for the model.
#[tool(read_only)]
fn count() -> Reply<u64> {
    Reply::new(u64::MAX).with_text("Very many.")
}

/// Book a seat.
#[tool]
fn book(#[contract(secret)] card: String) -> Result<(), Failure> {
    Err(Failure::new("Taken.").with_data(json!({"free": [card.len()]})))
}

#[derive(Contract)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[allow(dead_code)]
enum Figure {
    Circle { radius: u8 },
    Square { side: u8 },
}

#[derive(Contract)]
#[serde(untagged)]
#[allow(dead_code)]
enum Size {
    Exact { width: u8, unit: bool },
    Named { width: String, unit: String },
}

fn is_even(number: &u8) -> Result<(), &'static str> {
    if number.is_multiple_of(2) {
        Ok(())
    } else {
        Err("must be even")
    }
}

/// Draw.
#[tool]
fn draw(
    figure: Option<Figure>,
    size: Option<Size>,
    #[contract(default, validate = is_even)] copies: u8,
) {
    let _ = (figure, size, copies);
}

fn own() -> Toolset {
    Toolset::from_tools([
        text_tool(),
        chart_tool(),
        count_tool(),
        book_tool(),
        draw_tool(),
    ])
    .unwrap()
}

fn run(script: &str) -> Outcome {
    run_on(&mode().apply(own()).unwrap(), &(), script)
}

fn description<C>(tools: &Toolset<C>) -> &str {
    tools.catalog().get("run_code").unwrap().description()
}

#[test]
fn values_have_the_declared_types() {
    let outcome = run(
        "[await tools.text(), await tools.chart(), await tools.count(), typeof await tools.draw()]",
    );
    assert_eq!(
        *value_of(&outcome),
        json!(["[1]", "Sales.", u64::MAX, "undefined"])
    );
    assert_eq!(
        outcome.output().unwrap().content(),
        [Content::image(*b"\x89PNG", "image/png")]
    );

    let declared = mode().apply(own()).unwrap();
    for line in [
        "function chart(args?: { [key: string]: never }): Promise<string>",
        "Promise<void>",
    ] {
        assert!(
            description(&declared).contains(line),
            "{}",
            description(&declared)
        );
    }
    let shop = mode().apply(shop::tools()).unwrap();
    assert!(
        description(&shop).contains("function orders_list(")
            && !description(&shop).contains("result:")
    );
}

#[test]
fn an_error_has_its_data_and_the_report_masks_secrets() {
    let outcome = run("await tools.book({ card: 'abc' }).catch(e => e.data)");
    assert_eq!(*value_of(&outcome), json!({"free": [3]}));
    let outcome =
        run("const card = 'hunter' + 2;\nawait tools.chart();\nawait tools.book({ card })");
    assert_says(
        &outcome,
        &["line 3", "Taken.", "calls failed:\n- book", "image/png"],
    );
    assert!(!outcome.text().contains("hunter2"));
}

#[test]
fn literals_are_refused_only_if_no_computed_value_could_mend_them() {
    let outcome = run(
        "const n = 1;\nawait tools.draw({ copies: 3 });\nawait tools.draw({ figure: { kind: 'circle', radius: 300 }, copies: n });\nawait tools.draw({ figure: { kind: 'square', radius: n } })",
    );
    assert_says(
        &outcome,
        &[
            "line 2",
            "must be even",
            "line 3",
            "300",
            "line 4",
            "/figure/side",
            "No call ran",
        ],
    );
    let mended = "const kind = 'square', width = 'wide', n = 2;
        await tools.draw({ figure: { kind, side: 1 }, size: { width, unit: 'cm' }, copies: n });
        await tools.draw({ size: { width: n, unit: true } });
        return 'ran'";
    assert_eq!(*value_of(&run(mended)), "ran");
}

#[test]
fn a_key_that_the_tool_ignored_is_in_the_logs() {
    let (outcome, _) = run_in(&mode(), "await tools.get_note({ title: 'a', colour: 1 })");
    assert_eq!(*value_of(&outcome), "note: a");
    let logs = &outcome.output().unwrap().value()["logs"];
    assert!(logs[0].as_str().unwrap().contains("/colour"), "{logs}");
}

#[test]
fn a_result_of_another_type_than_declared_is_an_error() {
    let listing = json!([{"name": "odd", "inputSchema": {"type": "object"}, "outputSchema": record(json!({"n": {"type": "integer"}}), &["n"])}]);
    let tools = Toolset::forwarding(&listing, |(), _, _, _| {
        Box::pin(async {
            Outcome::from_mcp(json!({"content": [], "structuredContent": {"n": "1"}}))
        })
    });
    let tools = mode().apply(tools.unwrap()).unwrap();
    assert_says(
        &run_on(&tools, &(), "tools.odd()"),
        &["declared type", "calls ran"],
    );
    assert_eq!(
        *value_of(&run_on(&tools, &(), "tools.odd().catch(e => e.data.n)")),
        "1"
    );
}

struct Redact;

impl<C: Sync> Hook<C> for Redact {
    async fn after(&self, _: &C, name: &str, outcome: Outcome, _: &Call) -> Outcome {
        match name {
            "run_code" => outcome,
            "big_id" => outcome.with_text("[hidden]"),
            _ => outcome.redact(|_, value| {
                if let Value::String(text) = value {
                    *text = text.replace("paid", "***");
                }
            }),
        }
    }
}

#[test]
fn a_script_gets_nothing_that_a_hook_keeps_from_the_model() {
    let tools = mode().apply(shop::tools().with_hook(Redact)).unwrap();
    let script = "[(await tools.orders_list())[1].status, await tools.get_note({ title: 'pa' + 'id' }), await tools.big_id().catch(e => [e.message.includes('[hidden]'), e.data])]";
    let outcome = run_on(&tools, &shop::Shop::default(), script);
    assert_eq!(
        *value_of(&outcome),
        json!(["***", "note: ***", [true, null]])
    );
}

#[test]
fn every_dialect_lists_the_script_tool_and_the_direct_ones() {
    let tools = mode()
        .keep_direct(|tool| tool.name() == "text")
        .apply(own())
        .unwrap();
    for dialect in Dialect::ALL {
        let listing = tools.listing(*dialect).tools().to_string();
        assert!(
            listing.contains(r#""name":"run_code""#) && listing.contains(r#""name":"text""#),
            "{dialect}"
        );
        assert!(!listing.contains(r#""name":"chart""#), "{dialect}");
    }
    let call = |name| pollster::block_on(tools.call(&(), name, "{}"));
    assert!(call("text").is_success());
    assert_says(&call("chart"), &["only from a script"]);
}

#[test]
fn the_script_tool_is_read_only_only_if_all_of_its_tools_are() {
    let is_read_only = |tools: &Toolset| tools.catalog().get("run_code").unwrap().hints().read_only;
    let tools = mode().apply(own()).unwrap();
    assert_eq!(is_read_only(&tools), Some(false));
    let tools = tools.without("book").unwrap().without("draw").unwrap();
    assert_eq!(is_read_only(&tools), Some(true));
}

#[test]
fn many_tools_have_topics_and_a_search() {
    let tools = Toolset::new().merge("shop", shop::tools()).unwrap();
    let tools = mode().max_declarations(100).apply(tools).unwrap();
    assert!(description(&tools).contains("search_tools") && description(&tools).contains("shop"));
    assert!(!description(&tools).contains("Promise<"));
    let (shop, query): (_, Value) = (shop::Shop::default(), json!({"query": "cancel"}));
    let found = pollster::block_on(tools.call(&shop, "search_tools", &query)).text();
    assert!(
        found.contains("function shop_orders_cancel(") && !found.contains("shop_add"),
        "{found}"
    );
    assert_eq!(
        *value_of(&run_on(&tools, &shop, "tools.shop.add({ a: 1, b: 2 })")),
        3
    );
}
