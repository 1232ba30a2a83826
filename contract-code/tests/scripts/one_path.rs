//! A script's calls meet all that is set on their toolset, before code mode or after it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_core::prelude::*;
use contract_core::{Call, Concurrency, Hook, Proposal};
use futures_timer::Delay;
use serde_json::json;

use crate::shop::{self, Shop};
use crate::{assert_says, mode, run_on, value_of};

/// The toolset with `setting` made before code mode, and with it made after.
fn in_both_orders<C>(
    tools: fn() -> Toolset<C>,
    setting: impl Fn(Toolset<C>) -> Toolset<C>,
) -> [Toolset<C>; 2] {
    [
        mode().apply(setting(tools())).unwrap(),
        setting(mode().apply(tools()).unwrap()),
    ]
}

#[derive(Clone, Default)]
struct Audit(Arc<Mutex<Vec<String>>>);

impl Hook<Shop> for Audit {
    async fn before(&self, _: &Shop, proposal: &Proposal<'_>, call: &Call) -> Result<(), String> {
        let (name, parent) = (
            proposal.definition().name(),
            call.parent().and_then(Call::id),
        );
        self.0
            .lock()
            .unwrap()
            .push(format!("{name} {:?} in {parent:?}", call.id().unwrap()));
        if name == "orders.cancel" {
            Err("Not today.".into())
        } else {
            Ok(())
        }
    }
}

#[test]
fn hooks_see_each_call_once_with_its_parent() {
    let audit = Audit::default();
    for tools in in_both_orders(shop::tools, |tools| tools.with_hook(audit.clone())) {
        let (shop, call) = (Shop::default(), Call::new().with_id("7"));
        let script = json!({"code": "await tools.big_id(); await tools.orders_cancel({ id: 1 })"});
        let outcome = pollster::block_on(tools.call_with(&shop, "run_code", &script, &call));
        assert_says(&outcome, &["Not today.", "did not run:\n- orders.cancel"]);
        assert_eq!(shop.names(), ["big_id"]);
        let seen = std::mem::take(&mut *audit.0.lock().unwrap());
        assert_eq!(
            seen,
            [
                r#"run_code "7" in None"#,
                r#"big_id "7.0" in Some("7")"#,
                r#"orders.cancel "7.1" in Some("7")"#
            ]
        );
    }
}

#[test]
fn a_tool_that_is_filtered_out_is_neither_declared_nor_called() {
    for tools in in_both_orders(shop::tools, |tools| {
        tools.filter(|tool| tool.name() != "orders.cancel")
    }) {
        assert!(
            !tools
                .catalog()
                .get("run_code")
                .unwrap()
                .description()
                .contains("cancel")
        );
        let shop = Shop::default();
        assert_says(
            &run_on(&tools, &shop, "tools['orders.' + 'cancel']({ id: 1 })"),
            &["no tool"],
        );
        assert!(shop.calls().is_empty());
    }
}

#[test]
fn a_tool_that_is_not_for_a_model_is_not_for_its_scripts() {
    let hide =
        |tool: contract_core::Definition| tool.with_meta("ui", json!({"visibility": ["app"]}));
    for tools in in_both_orders(shop::tools, |tools| tools.edit("big_id", hide).unwrap()) {
        assert_says(
            &run_on(&tools, &Shop::default(), "tools.big_id()"),
            &["no tool"],
        );
    }
}

#[test]
fn where_nothing_can_wait_a_call_that_needs_approval_is_denied() {
    let rule = |call: &Proposal<'_>| call.definition().hints().may_destroy();
    for tools in in_both_orders(shop::tools, |tools| tools.with_approval(rule)) {
        let shop = Shop::default();
        let outcome = run_on(
            &tools,
            &shop,
            "tools.orders_cancel({ id: 1 }).catch(e => e.message)",
        );
        assert!(value_of(&outcome).as_str().unwrap().contains("approval"));
        assert!(shop.calls().is_empty());
    }
}

#[test]
fn a_cap_on_text_holds_for_the_result_and_not_for_what_a_script_reads() {
    for tools in in_both_orders(shop::tools, |tools| tools.with_max_text(500)) {
        let script = "const note = await tools.get_note({ title: 'x'.repeat(2000) }); return [note.length, note]";
        let outcome = run_on(&tools, &Shop::default(), script);
        assert_eq!(value_of(&outcome)[0], 2006);
        assert!(outcome.text().len() < 600);
    }
}

#[derive(Default)]
struct Overlap {
    now: AtomicUsize,
    most: AtomicUsize,
}

/// Take a while.
#[tool(read_only)]
async fn nap(millis: u64, #[context] overlap: &Overlap) -> u64 {
    let now = overlap.now.fetch_add(1, Ordering::SeqCst) + 1;
    overlap.most.fetch_max(now, Ordering::SeqCst);
    Delay::new(Duration::from_millis(millis)).await;
    overlap.now.fetch_sub(1, Ordering::SeqCst);
    millis
}

fn naps() -> Toolset<Overlap> {
    Toolset::new().with(nap_tool()).unwrap()
}

#[test]
fn a_timeout_is_each_calls_own() {
    for tools in in_both_orders(naps, |tools| tools.with_timeout(Duration::from_millis(50))) {
        let script =
            "await new Promise(r => setTimeout(r, 80));\nawait tools.nap({ millis: 60000 })";
        let outcome = run_on(&tools, &Overlap::default(), script);
        assert_says(&outcome, &["line 2", "within 50ms", "may have run"]);
    }
}

#[test]
fn calls_overlap_as_far_as_the_toolset_allows() {
    let script = "Promise.all([9, 1, 5, 2, 3].map(millis => tools.nap({ millis })))";
    for (concurrency, most) in [
        (Concurrency::OneAtATime, 1),
        (Concurrency::ReadOnlyUpTo(3), 3),
    ] {
        for tools in in_both_orders(naps, |tools| tools.with_concurrency(concurrency)) {
            let overlap = Overlap::default();
            assert_eq!(
                *value_of(&run_on(&tools, &overlap, script)),
                json!([9, 1, 5, 2, 3])
            );
            assert_eq!(overlap.most.into_inner(), most);
        }
    }
}

#[test]
fn a_cancellation_reaches_the_running_call() {
    let (tools, overlap, call) = (
        mode().apply(naps()).unwrap(),
        Overlap::default(),
        Call::new(),
    );
    let script = json!({"code": "await tools.nap({ millis: 600000 })"});
    std::thread::scope(|threads| {
        let running = tools.call_with(&overlap, "run_code", &script, &call);
        let running = threads.spawn(|| pollster::block_on(running));
        while overlap.now.load(Ordering::SeqCst) == 0 && !running.is_finished() {
            std::thread::sleep(Duration::from_millis(5));
        }
        call.cancel();
        assert_eq!(running.join().unwrap(), Outcome::Cancelled);
    });
}

#[test]
fn a_merged_set_keeps_its_scripts() {
    let inner = mode().apply(shop::tools()).unwrap();
    let tools = Toolset::new()
        .merge("shop", inner.within(|outer: &(Shop,)| &outer.0))
        .unwrap();
    let script = json!({"code": "tools.shop_add({ a: 1, b: 2 })"});
    let outcome = pollster::block_on(tools.call(&(Shop::default(),), "shop_run_code", &script));
    assert_eq!(*value_of(&outcome), 3);
}

#[test]
fn the_scripts_of_a_merged_set_reach_no_other_set() {
    let shop = || mode().apply(shop::tools()).unwrap();
    let tools = Toolset::new().merge("a", shop()).unwrap();
    let (tools, shop) = (tools.merge("ab", shop()).unwrap(), Shop::default());
    let script = json!({"code": "tools.ab_big_id()"});
    let outcome = pollster::block_on(tools.call(&shop, "a_run_code", &script));
    assert_says(&outcome, &["no tool"]);
}

#[test]
fn a_filter_for_read_only_tools_leaves_scripts_over_those() {
    let tools = || {
        let tools = shop::tools().edit("big_id", |tool| {
            let mut hints = tool.hints();
            hints.read_only = Some(true);
            tool.with_hints(hints)
        });
        tools.unwrap()
    };
    let only_readers = |tools: Toolset<Shop>| tools.filter(|it| it.hints().read_only == Some(true));
    for tools in in_both_orders(tools, only_readers) {
        let outcome = run_on(&tools, &Shop::default(), "Object.keys(tools)");
        assert_eq!(*value_of(&outcome), json!(["big_id"]));
    }
}
