//! A runtime shape's rules at one place in a typed tool.
#![allow(dead_code, reason = "the fields are read through `Debug`")]

use std::collections::BTreeMap;

use contract_core::prelude::*;
use contract_core::{Definition, Tool};
use contract_tests::judge;
use contract_tests::values::Values;
use serde_json::{Value, json};

#[derive(Contract, Debug, Default)]
struct Paging {
    #[contract(default)]
    order: String,
}

#[derive(Contract, Debug)]
enum Mode {
    Read,
    Write,
    #[serde(alias = "wipe")]
    Drop,
}

#[derive(Contract, Debug)]
#[serde(tag = "kind")]
enum Source {
    File { path: String },
    Table { table: String },
}

#[derive(Contract, Debug)]
struct Query {
    #[serde(flatten)]
    source: Source,
    mode: Option<Mode>,
    #[contract(default = 50)]
    limit: u8,
    #[contract(default)]
    columns: Vec<Option<String>>,
    #[contract(default)]
    weights: BTreeMap<String, f64>,
    next: Option<Box<Query>>,
    #[contract(default)]
    paging: Paging,
}

/// Says what it was given.
#[tool]
fn run(#[args] query: Query) -> String {
    format!("{query:?}")
}

fn narrowed(pointer: &str, with: Shape) -> Toolset {
    Toolset::new()
        .with(run_tool().narrow(pointer, with).unwrap())
        .unwrap()
}

fn send(tools: &Toolset, sent: &Value) -> Result<String, String> {
    let outcome = pollster::block_on(tools.call(&(), "run", &sent.to_string()));
    let text = outcome.text().to_string();
    if !outcome.is_success() {
        Err(text)
    } else {
        Ok(text)
    }
}

/// Sends a query of the table `users`, with more properties.
fn call(tools: &Toolset, more: Value) -> Result<String, String> {
    let mut sent = json!({"kind": "Table", "table": "users"});
    sent.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    send(tools, &sent)
}

fn schema(tools: &Toolset) -> Value {
    tools.catalog().get("run").unwrap().input().to_schema()
}

/// Counts rows.
#[tool]
fn count(table: String) -> usize {
    table.len()
}

#[test]
fn live_values_are_a_plain_enum_in_every_dialect() {
    for values in [json!(["users"]), json!(["users", "orders"])] {
        let tables = Shape::enumeration(values.as_array().unwrap().clone());
        let tools: Toolset = Toolset::new()
            .with(count_tool().narrow("/table", tables).unwrap())
            .unwrap();
        for &dialect in Dialect::ALL {
            let listing = tools.listing(dialect);
            let text = listing.tools().to_string().to_lowercase();
            let expected = json!({"type": "string", "enum": values});
            assert!(text.contains(&format!("\"table\":{expected}")), "{text}");
            let mut losses = listing.losses().iter();
            assert!(losses.all(|loss| loss.path().is_empty()), "{dialect}");
        }
    }
}

#[test]
fn live_values_on_a_flattened_string_are_suggested_and_repaired() {
    let tools = narrowed("/table", Shape::enumeration(["users"]));
    let refusal = call(&tools, json!({"table": "usres"})).unwrap_err();
    assert!(refusal.contains(r#"Did you mean "users"?"#), "{refusal}");
    assert!(call(&tools, json!({"next": {"kind": "Table", "table": "other"}})).is_ok());
    let repaired = call(&tools.lenient(), json!({"table": "USERS"})).unwrap();
    assert!(repaired.contains(r#"table: "users""#), "{repaired}");
}

#[test]
fn variants_keep_their_meaning_when_others_go() {
    let tools = narrowed("/mode", Shape::enumeration(["Drop", "Nothing"]));
    assert!(
        call(&tools, json!({"mode": "wipe"}))
            .unwrap()
            .contains("Some(Drop)")
    );
    assert!(
        call(&tools, json!({"mode": null}))
            .unwrap()
            .contains("mode: None")
    );
    for refused in ["Read", "Nothing"] {
        assert!(call(&tools, json!({"mode": refused})).is_err());
    }
    let tools = narrowed("/kind", Shape::enumeration(["Table"]));
    assert!(call(&tools, json!({})).unwrap().contains("source: Table"));
    assert!(call(&tools, json!({"kind": "File", "path": "a"})).is_err());
}

#[test]
fn what_is_published_is_enforced_and_read_as_before() {
    let plain: Toolset = Toolset::new().with(run_tool()).unwrap();
    let columns = || Shape::enumeration(["id"]);
    let import = |schema| Shape::from_schema(&schema).unwrap();
    let next = |limit| json!({"next": {"kind": "File", "path": "a", "limit": limit}});
    for (pointer, with, taken, refused) in [
        (
            "/columns/*",
            columns(),
            json!({"columns": ["id", null]}),
            json!({"columns": ["x"]}),
        ),
        (
            "/columns",
            Shape::array(columns()).unique(),
            json!({}),
            json!({"columns": ["id", "id"]}),
        ),
        (
            "/weights/*",
            Shape::integer(),
            json!({"weights": {"a": 1}}),
            json!({"weights": {"a": 0.5}}),
        ),
        (
            "/weights",
            import(json!({"propertyNames": {"const": "a"}})),
            json!({"weights": {"a": 1}}),
            json!({"weights": {"b": 1}}),
        ),
        (
            "/table",
            import(json!({"not": {"const": "a"}})),
            json!({}),
            json!({"table": "a"}),
        ),
        (
            "/table",
            import(json!({"pattern": "s$", "maxLength": 5})),
            json!({}),
            json!({"table": "orders"}),
        ),
        (
            "/next/limit",
            Shape::number().maximum(900),
            next(255),
            next(256),
        ),
        (
            "/limit",
            Shape::enumeration([50, 300]),
            json!({"limit": 50}),
            json!({"limit": 300}),
        ),
    ] {
        let tools = narrowed(pointer, with);
        assert_eq!(
            call(&tools, taken.clone()),
            Ok(call(&plain, taken).unwrap())
        );
        assert!(call(&tools, refused).is_err(), "{pointer}");
        let schema = schema(&tools);
        let judge = judge(&schema);
        for sent in (0..150).map(|seed| Values::new(seed).near(&schema)) {
            let result = send(&tools, &sent);
            if judge.is_valid(&sent) {
                assert_eq!(result, send(&plain, &sent), "{pointer}: {sent}");
            } else if !sent.to_string().contains("null") {
                assert!(result.is_err(), "{pointer}: {sent}");
            }
        }
    }
}

#[test]
fn a_default_that_is_ruled_out_makes_the_property_required() {
    let at_most = |max: u8| Shape::integer().maximum(max);
    assert!(
        call(&narrowed("/limit", at_most(60)), json!({}))
            .unwrap()
            .contains("limit: 50")
    );
    let whole = Shape::object([("limit", at_most(10).optional())]);
    for tools in [narrowed("/limit", at_most(10)), narrowed("", whole)] {
        assert!(call(&tools, json!({})).is_err() && call(&tools, json!({"limit": null})).is_err());
        assert!(
            call(&tools, json!({"limit": 10}))
                .unwrap()
                .contains("limit: 10")
        );
    }
    let tools = narrowed("/paging/order", Shape::enumeration(["up"]));
    assert!(call(&tools, json!({})).is_err() && call(&tools, json!({"paging": {}})).is_err());
    assert!(call(&tools, json!({"paging": {"order": "up"}})).is_ok());
}

#[test]
fn a_second_narrowing_adds_to_the_first() {
    let tool = run_tool()
        .narrow("/mode", Shape::enumeration(["Write", "Drop"]))
        .unwrap();
    let tool = tool
        .narrow("/mode", Shape::enumeration(["Read", "Drop"]))
        .unwrap();
    let tools = Toolset::new().with(tool).unwrap();
    assert!(
        call(&tools, json!({"mode": "Drop"}))
            .unwrap()
            .contains("Some(Drop)")
    );
    assert!(call(&tools, json!({"mode": "Read"})).is_err());
}

#[test]
fn a_wrong_pointer_or_an_impossible_rule_is_an_error() {
    for (pointer, with, cause) in [
        ("/tabel", Shape::string(), r#"did you mean "table"?"#),
        ("/next/limt", Shape::integer(), r#"did you mean "limit"?"#),
        ("table", Shape::string(), r#"did you mean "/table"?"#),
        ("/table", Shape::integer(), "would take no value"),
        ("/table", Shape::enumeration([1]), "would take no value"),
        (
            "/limit",
            Shape::integer().minimum(300),
            "would take no value",
        ),
        (
            "/limit",
            Shape::integer().default(3),
            "cannot be given a default",
        ),
    ] {
        let error = run_tool::<()>()
            .narrow(pointer, with)
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[derive(Contract, Debug)]
struct Tree {
    size: u8,
    children: Vec<Tree>,
}

/// Says what it was given.
#[tool(name = "run")]
fn plant(#[args] tree: Tree) -> String {
    format!("{tree:?}")
}

#[test]
fn a_recursive_rule_holds_at_every_depth_of_a_recursive_type() {
    let children = json!({"type": "array", "items": {"$ref": "#"}});
    let rule =
        json!({"type": "object", "properties": {"size": {"maximum": 3}, "children": children}});
    let tool = plant_tool().narrow("", Shape::from_schema(&rule).unwrap());
    let tools = Toolset::new().with(tool.unwrap()).unwrap();
    let judge = judge(&schema(&tools));
    for (depth, size) in (0..5).flat_map(|depth| [(depth, 3), (depth, 4)]) {
        let leaf = json!({"size": size, "children": []});
        let sent = (0..depth).fold(leaf, |child, _| json!({"size": 1, "children": [child]}));
        assert_eq!(send(&tools, &sent).is_ok(), size == 3, "{sent}");
        assert_eq!(judge.is_valid(&sent), size == 3, "{sent}");
    }
}

#[test]
fn what_fitted_two_branches_of_a_one_of_stays_refused() {
    let branch = |key: &str| json!({"properties": {key: {"type": "integer"}}, "required": [key]});
    let input = json!({"type": "object", "oneOf": [branch("a"), branch("b")]});
    let definition = Definition::new("run", "Runs.", Shape::from_schema(&input).unwrap());
    let tool = Tool::new(definition, |_: &(), sent| async { Ok::<_, String>(sent) });
    let tool = tool.narrow("/a", Shape::integer().maximum(3)).unwrap();
    let tools = Toolset::new().with(tool).unwrap();
    assert!(send(&tools, &json!({"a": 3})).is_ok());
    assert!(send(&tools, &json!({"a": 4, "b": 1})).is_err());
}
