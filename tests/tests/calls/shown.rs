//! What `Prepared::arguments` shows is what the function gets, and gives itself again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Debug;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use contract_core::Tool;
use contract_core::prelude::*;
use pollster::block_on;
use serde_json::{Value, json};

fn ticket() -> usize {
    static TICKETS: AtomicUsize = AtomicUsize::new(0);
    TICKETS.fetch_add(1, SeqCst)
}

fn telling<T: Contract + Send + 'static>(tell: fn(T) -> String) -> Toolset {
    let tool = Tool::from_fn(
        "tell",
        "Tell.",
        move |_: &(), input: T, _: &contract_core::Call| std::future::ready(tell(input)),
    );
    Toolset::new().with(tool).unwrap()
}

fn debug(input: impl Debug) -> String {
    format!("{input:?}")
}

/// What is shown, once it has been prepared again with the same text and the same run.
fn shown(tools: &Toolset, sent: &Value) -> Value {
    let first = tools.prepare("tell", sent).unwrap();
    let again = tools.prepare("tell", first.arguments()).unwrap();
    let shown = first.arguments().clone();
    assert_eq!(again.arguments().to_string(), shown.to_string());
    let [first, again] = [first, again].map(|call| block_on(call.run(&())));
    assert_eq!(
        first.output().unwrap().value(),
        again.output().unwrap().value()
    );
    shown
}

#[derive(Contract, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Item {
    id: u8,
    note: Option<Option<String>>,
}

#[test]
fn a_default_is_shown_only_in_a_form_that_gives_it_again() {
    #[derive(Contract, Debug, Default, PartialEq)]
    struct Depth {
        #[contract(default = 7)]
        most: Option<u8>,
    }
    #[derive(Contract, Debug, PartialEq)]
    struct Input {
        #[contract(default)]
        depth: Depth,
        #[contract(default)]
        item: Item,
        #[contract(default = json!({"a": null}))]
        data: Value,
    }
    assert_eq!(
        shown(&telling::<Input>(debug), &json!({})),
        json!({"item": {"id": 0}, "data": {"a": null}})
    );
}

#[test]
fn sets_and_maps_keep_their_order_and_each_null_its_item() {
    #[derive(Contract)]
    struct Input {
        items: HashSet<Item>,
        map: HashMap<String, u8>,
    }
    let tools = telling(|input: Input| debug((BTreeSet::from_iter(input.items), input.map.len())));
    let items = (0..20).map(|id| match id % 2 {
        0 => json!({"id": id}),
        _ => json!({"id": id, "note": null}),
    });
    let map = Value::from_iter((0..20).map(|n| (n.to_string(), n)));
    let sent = json!({"items": Value::from_iter(items), "map": map});
    assert_eq!(shown(&tools, &sent).to_string(), sent.to_string());
}

// It cannot be encoded.
#[derive(Contract, Debug, Default, PartialEq)]
#[serde(from = "String")]
struct Name(String);
impl From<String> for Name {
    fn from(name: String) -> Self {
        Self(name)
    }
}

#[test]
fn a_field_whose_wire_form_is_unknown_hides_no_default_beside_it() {
    #[derive(Contract, Debug, Default, PartialEq)]
    struct Owner {
        name: Name,
    }
    #[derive(Contract, Debug, PartialEq)]
    struct Input {
        name: Name,
        #[serde(default = "ticket")]
        ticket: usize,
        #[contract(default)]
        owner: Owner,
    }
    let strays = (0..5000).map(|n| (n.to_string(), "stray"));
    let sent = Value::from_iter(strays.chain([("name".into(), "Ada")]));
    let shown = shown(&telling::<Input>(debug), &sent);
    assert_eq!(
        shown,
        json!({"name": "Ada", "ticket": shown["ticket"].as_u64().unwrap()})
    );
    assert_eq!(
        Input::input_schema()["properties"]["owner"].get("default"),
        None
    );
}

#[test]
fn an_integer_past_64_bits_is_shown_by_its_digits() {
    #[derive(Contract, Debug, PartialEq)]
    struct Input {
        amount: u128,
        to: String,
    }
    let tools = telling::<Input>(debug);
    let prepared = tools.prepare("tell", r#"{"amount": 18446744073709551617, "to": "Ada"}"#);
    assert_eq!(
        prepared.unwrap().arguments(),
        &json!({"amount": "18446744073709551617", "to": "Ada"})
    );
}

#[test]
fn an_integer_past_64_bits_hides_nothing_beside_it() {
    #[derive(Contract, Debug, PartialEq)]
    #[serde(from = "i128")]
    struct Fee(i128);
    impl From<i128> for Fee {
        fn from(fee: i128) -> Self {
            Self(fee)
        }
    }
    #[derive(Contract, Debug, PartialEq)]
    struct Input {
        amount: u128,
        #[serde(alias = "payee")]
        to: Name,
        fee: Fee,
        note: Option<Option<String>>,
    }
    let sent = r#"{"amount": 18446744073709551617, "payee": "Ada", "fee": -18446744073709551617}"#;
    let tools = telling::<Input>(debug);
    assert_eq!(
        tools.prepare("tell", sent).unwrap().arguments(),
        &json!({"amount": "18446744073709551617", "to": "Ada", "fee": "-18446744073709551617"})
    );
}

/// Tell.
#[tool]
fn tell(text: Rc<str>, #[serde(default = "ticket")] ticket: usize) -> String {
    format!("{text} {ticket}")
}

#[test]
fn arguments_that_stay_on_their_thread_keep_the_default_that_was_shown() {
    let tools = Toolset::new().with(tell_tool()).unwrap();
    assert!(shown(&tools, &json!({"text": "a"}))["ticket"].is_u64());
}

#[test]
fn the_items_of_a_set_keep_their_own_parts() {
    #[derive(Contract, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Move {
        name: String,
        from_to: (String, String),
        #[contract(default)]
        force: bool,
    }
    #[derive(Contract, Debug)]
    struct Input {
        #[allow(dead_code, reason = "read through `Debug`")]
        moves: BTreeSet<Move>,
    }
    let sent = json!({"moves": [{"name": "z", "from_to": ["a", "b"]}, {"name": "m", "from_to": ["b", "a"]}]});
    assert_eq!(
        shown(&telling::<Input>(debug), &sent)["moves"],
        json!([{"name": "z", "from_to": ["a", "b"], "force": false}, {"name": "m", "from_to": ["b", "a"], "force": false}])
    );
}

#[derive(Contract, Debug)]
#[serde(untagged)]
#[allow(dead_code, reason = "read through `Debug`")]
enum Target {
    Forced {
        path: String,
        force: bool,
    },
    Plain {
        path: String,
        #[contract(default)]
        force: bool,
    },
    Text(String),
    Big(u128),
}

fn plain_target() -> Target {
    Target::Plain {
        path: "a".into(),
        force: true,
    }
}

/// Tell.
#[tool(name = "tell")]
fn tell_target(target: Rc<Target>, #[serde(default = "plain_target")] other: Target) -> String {
    debug((target, other))
}

#[test]
fn reading_the_arguments_changes_no_variant() {
    let tools = Toolset::new().with(tell_target_tool()).unwrap();
    for target in [
        r#"{"path": "a"}"#,
        r#"{"path": "a", "force": true}"#,
        r#"{"path": "a", "force": null}"#,
        "18446744073709551617",
    ] {
        let sent = format!(r#"{{"target": {target}}}"#);
        let unread = block_on(tools.call(&(), "tell", sent.as_str())).text();
        let prepared = tools.prepare("tell", sent.as_str()).unwrap();
        let arguments = prepared.arguments().clone();
        assert_eq!(block_on(prepared.run(&())).text(), unread, "{arguments}");
        if target.starts_with('{') {
            assert_eq!(
                block_on(tools.call(&(), "tell", &arguments)).text(),
                unread,
                "{arguments}"
            );
        }
    }
}
