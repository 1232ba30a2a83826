//! A script that waits for a person in a saved turn, and is replayed.

use std::future::ready;

use contract_core::{
    Call, Conversation, Dialect, Pending, Step, ToolCall, Toolset, Turn, WaitsFor,
};
use serde_json::{Value, json};

use crate::mode;
use crate::shop::{self, Shop};

/// Its value depends on the clock, on chance and on a timer, and so do its calls' arguments.
const SCRIPT: &str = "const token = Math.floor(Math.random() * 1e9), began = Date.now();
console.log('began');
await new Promise(r => setTimeout(r, 2));
const [sum, rows] = await Promise.all([tools.add({ a: token, b: began }), tools.orders_list({ status: 'open' })]);
const done = await Promise.allSettled(rows.map(row => tools.orders_cancel({ id: row.id })));
return [sum === token + began, (await tools.big_id()).id, ...done.map(it => it.value?.cancelled ?? it.reason.message)];";

pub fn pending_of<C: ?Sized>(tools: &Toolset<C>, script: &str) -> Pending {
    let call =
        json!({"type": "tool_use", "id": "1", "name": "run_code", "input": {"code": script}});
    let response = json!({"content": [call], "stop_reason": "tool_use"});
    Pending::new(tools.read(Dialect::Anthropic, &response).unwrap())
}

pub fn text_of(results: &[Value]) -> String {
    results[0]["content"][0]["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn guarded() -> Toolset<Shop> {
    let tools = shop::tools().with_approval(|call| call.definition().name() == "orders.cancel");
    mode().apply(tools).unwrap()
}

/// Advances the turn, and then saves and loads it.
fn advance(tools: &Toolset<Shop>, shop: &Shop, pending: &mut Pending) -> Option<String> {
    let call = Call::new();
    let results = tools.advance_saving(shop, pending, &call, |_| ready(Ok::<_, ()>(())));
    let results = pollster::block_on(results).unwrap();
    *pending = serde_json::from_str(&serde_json::to_string(pending).unwrap()).unwrap();
    results.map(|results| text_of(&results))
}

fn approve_all(pending: &mut Pending) {
    for waiting in pending.waiting() {
        pending.approve(waiting.key()).unwrap();
    }
}

#[test]
fn a_script_waits_and_no_finished_call_runs_again() {
    let (tools, shop) = (guarded(), Shop::default());
    let mut pending = pending_of(&tools, SCRIPT);
    assert_eq!(advance(&tools, &shop, &mut pending), None);
    let waiting = pending.waiting();
    let shown: Vec<_> = waiting
        .iter()
        .map(|it| (it.name(), it.arguments().clone()))
        .collect();
    assert_eq!(
        shown,
        [
            ("orders.cancel", json!({"id": 1})),
            ("orders.cancel", json!({"id": 3}))
        ]
    );

    // Asked again, it waits under the same keys.
    assert_eq!(advance(&tools, &shop, &mut pending), None);
    pending.deny(waiting[0].key(), "Keep it.").unwrap();
    assert_eq!(advance(&tools, &shop, &mut pending), None);
    pending
        .approve_edited(waiting[1].key(), &json!({"id": 4}), &tools)
        .unwrap();
    let result: Value =
        serde_json::from_str(&advance(&tools, &shop, &mut pending).unwrap()).unwrap();

    assert_eq!(
        result["value"],
        json!([
            true,
            9_007_199_254_740_993_u64,
            "The call was denied. Keep it.",
            true
        ])
    );
    assert_eq!(
        result["logs"],
        json!([
            "began",
            r#"orders.cancel: The user changed the call's arguments to {"id":4}."#
        ])
    );
    assert_eq!(
        shop.names(),
        ["add", "orders.list", "orders.cancel", "big_id"]
    );
    assert_eq!(shop.calls()[2]["arguments"], json!({"id": 4}));
}

#[test]
fn the_script_itself_can_need_approval_too() {
    let (tools, shop) = (
        guarded().with_approval(|call| call.definition().name() == "run_code"),
        Shop::default(),
    );
    let mut pending = pending_of(&tools, "tools.orders_cancel({ id: 1 })");
    for name in ["run_code", "orders.cancel"] {
        assert_eq!(advance(&tools, &shop, &mut pending), None);
        assert_eq!(pending.waiting()[0].name(), name);
        approve_all(&mut pending);
    }
    assert!(
        advance(&tools, &shop, &mut pending)
            .unwrap()
            .contains(r#""cancelled":true"#)
    );
}

#[test]
fn the_wait_for_a_person_fires_no_timer() {
    let (tools, shop) = (guarded(), Shop::default());
    let mut pending = pending_of(&tools, "let t; const late = new Promise(r => t = setTimeout(r, 1000, 'late'));
        const first = await Promise.race([late, tools.orders_cancel({ id: 1 })]); clearTimeout(t); return first");
    assert_eq!(advance(&tools, &shop, &mut pending), None);
    std::thread::sleep(std::time::Duration::from_millis(1100));
    approve_all(&mut pending);
    assert!(
        advance(&tools, &shop, &mut pending)
            .unwrap()
            .contains("cancelled")
    );
}

#[test]
fn a_replay_that_differs_stops() {
    let (tools, shop) = (guarded(), Shop::default());
    let script = "await tools.add({ a: Object.keys(tools).length, b: 0 }); await tools.orders_cancel({ id: 1 })";
    let mut pending = pending_of(&tools, script);
    assert_eq!(advance(&tools, &shop, &mut pending), None);
    approve_all(&mut pending);
    let text = advance(&tools.without("fail").unwrap(), &shop, &mut pending).unwrap();
    assert!(
        text.contains("replay differs") && text.contains("not undone:\n- add"),
        "{text}"
    );
    assert_eq!(shop.names(), ["add"]);
}

#[test]
fn an_approved_call_waits_for_its_missing_tool() {
    let (tools, shop) = (guarded(), Shop::default());
    let mut pending = pending_of(&tools, "tools.orders_cancel({ id: 1 })");
    assert_eq!(advance(&tools, &shop, &mut pending), None);
    approve_all(&mut pending);
    assert_eq!(
        advance(
            &tools.clone().without("orders.cancel").unwrap(),
            &shop,
            &mut pending
        ),
        None
    );
    assert_eq!(pending.waiting()[0].waits_for(), WaitsFor::Tool);
    assert!(
        advance(&tools, &shop, &mut pending)
            .unwrap()
            .contains("cancelled")
    );
}

#[test]
fn a_save_that_fails_at_any_point_loses_and_repeats_nothing() {
    let tools = mode().apply(shop::tools()).unwrap();
    let mut failures = 0;
    loop {
        let (shop, call, mut saves) = (Shop::default(), Call::new(), 0);
        let mut pending = pending_of(&tools, SCRIPT);
        let save = |_| {
            saves += 1;
            ready(if saves > failures { Err(()) } else { Ok(()) })
        };
        if pollster::block_on(tools.advance_saving(&shop, &mut pending, &call, save)).is_ok() {
            break;
        }
        let text = advance(&tools, &shop, &mut pending).unwrap();
        assert!(
            text.contains("[true,9007199254740993,true,true]"),
            "{failures}: {text}"
        );
        assert_eq!(shop.calls().len(), 5, "{failures}");
        failures += 1;
    }
    assert!(failures > 5);
}

#[test]
fn a_script_that_was_saved_in_format_1_goes_on() {
    let (tools, shop) = (guarded(), Shop::default());
    let mut pending: Pending =
        serde_json::from_str(include_str!("../cases/waiting-script-v1.json")).unwrap();
    assert_eq!(pending.waiting().len(), 2);
    approve_all(&mut pending);
    let text = advance(&tools, &shop, &mut pending).unwrap();
    assert_eq!(
        text,
        r#"{"value":[true,9007199254740993,true,true],"logs":["began"]}"#
    );
    assert_eq!(shop.names(), ["orders.cancel", "orders.cancel", "big_id"]);
}

#[test]
fn a_script_waits_in_a_conversation_across_a_restart() {
    let (shop, dialect) = (Shop::default(), Dialect::OpenAiChat);
    let call = ToolCall::new(None, "run_code", &json!({"code": SCRIPT}).to_string());
    let mut model = vec![
        Turn::new(dialect, "", [call]),
        Turn::new(dialect, "Done.", []),
    ];
    let mut chat = Conversation::new(dialect);
    chat.say("Cancel the open orders.").unwrap();
    let (mut saved, mut waits) = (String::new(), 0);
    loop {
        let (tools, call) = (guarded(), Call::new());
        let request = tools.request(dialect).build().unwrap();
        let save = |chat| ready(serde_json::to_string(&chat).map(|text| saved = text));
        match pollster::block_on(chat.step(&tools, &request, &shop, &call, save)).unwrap() {
            Step::Send(exchange) => exchange.receive(model.remove(0)).unwrap(),
            Step::Wait(calls) => {
                chat = serde_json::from_str(&saved).unwrap();
                chat.approve(calls[0].key()).unwrap();
                waits += 1;
            }
            Step::Done(_) => break,
        }
    }
    let result = r#"{"value":[true,9007199254740993,true,true],"logs":["began"]}"#;
    assert_eq!(chat.history()[2]["content"], result);
    assert_eq!((waits, shop.calls().len()), (2, 5));
}
