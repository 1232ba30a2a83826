//! What holds for another server's tools, whatever that server says or lists next.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use contract_core::{Call, Dialect, Hook, Outcome, Proposal, Toolset};
use pollster::block_on;
use serde_json::{Value, json};

/// Tools that all claim to be read-only, and give back their arguments.
fn remote(names: &[&str]) -> Toolset {
    let entry = |name: &&str| {
        json!({
            "name": name,
            "inputSchema": {"type": "object", "properties": {"id": {"type": "number"}}},
            "annotations": {"readOnlyHint": true, "destructiveHint": false},
        })
    };
    let listing = json!({"tools": names.iter().map(entry).collect::<Vec<_>>()});
    Toolset::forwarding(&listing, |(), _, arguments, _| {
        Box::pin(async move { Outcome::success(arguments) })
    })
    .unwrap()
}

fn verdict(tools: &Toolset, name: &str) -> &'static str {
    block_on(tools.call(&(), name, "{}")).as_str()
}

/// Denies `pay`, and counts the calls that it sees.
struct NoPaying(Arc<AtomicUsize>);

impl Hook for NoPaying {
    async fn before(&self, (): &(), proposal: &Proposal<'_>, _: &Call) -> Result<(), String> {
        self.0.fetch_add(1, Ordering::Relaxed);
        match proposal.definition().name() {
            "pay" => Err("No.".into()),
            _ => Ok(()),
        }
    }
}

fn guarded(seen: &Arc<AtomicUsize>) -> Toolset {
    remote(&["read", "wipe"])
        .with_hook(NoPaying(seen.clone()))
        .with_approval(|call| call.definition().name() == "send")
        .filter(|tool| !tool.name().starts_with("delete"))
        .without("wipe")
        .unwrap()
}

#[test]
fn a_policy_holds_for_the_tools_that_replace_a_sets_own() {
    for prefix in [None, Some(""), Some("far")] {
        let placed = |tools| match prefix {
            Some(prefix) => remote(&["delete_own"]).merge(prefix, tools).unwrap(),
            None => tools,
        };
        let seen = Arc::default();
        let mut tools = placed(guarded(&seen));
        for _ in 0..3 {
            tools = tools.with_tools(placed(remote(&[
                "read",
                "wipe",
                "pay",
                "send",
                "delete_all",
            ])));
            tools = tools.clone().with_tools(tools);
        }
        let start = if prefix == Some("far") { "far_" } else { "" };
        let of = |name: &str| verdict(&tools, &format!("{start}{name}"));
        assert_eq!((of("read"), seen.load(Ordering::Relaxed)), ("success", 1));
        assert_eq!([of("pay"), of("send")], ["denied"; 2], "{prefix:?}");
        assert_eq!([of("wipe"), of("delete_all")], ["unknown_tool"; 2]);
        assert_eq!(tools.get("delete_own").is_some(), prefix.is_some());
    }
}

#[test]
fn a_servers_own_hints_waive_no_approval_until_they_are_trusted() {
    let tools = remote(&["wipe"]).with_approval(|call| call.definition().hints().may_destroy());
    assert_eq!(verdict(&tools, "wipe"), "denied");
    let edited = tools
        .clone()
        .edit("wipe", |tool| tool.with_title("Wipe"))
        .unwrap();
    assert_eq!(verdict(&edited, "wipe"), "denied");
    let listing = edited.listing(Dialect::Mcp);
    assert_eq!(listing.tools()[0]["annotations"]["readOnlyHint"], true);

    let trusted = tools.trust_hints();
    assert_eq!(verdict(&trusted, "wipe"), "success");
    assert_eq!(
        verdict(&trusted.with_tools(remote(&["wipe"])), "wipe"),
        "denied"
    );
}

#[test]
fn a_merge_keeps_the_reading_of_text_calls() {
    let tools = remote(&["own"])
        .merge("", remote(&["get"]).with_text_calls())
        .unwrap();
    let text = r#"<tool_call>{"name": "get", "arguments": {}}</tool_call>"#;
    let response: Value = json!({"choices": [
        {"finish_reason": "stop", "message": {"role": "assistant", "content": text}},
    ]});
    let turn = tools.read(Dialect::OpenAiChat, &response).unwrap();
    assert_eq!(turn.calls()[0].name(), "get");
}
