//! `Call::ask`, where the server sends a request and where the client calls again.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use contract_core::{AskError, Call, Contract, tool};
use contract_rmcp::Server;
use serde_json::{Value, json};

use crate::wire::{Client, NEW, OLD, server, set, text};

/// Ask twice.
#[tool]
async fn order(shop: String, count: Option<u8>, #[call] call: &Call) -> Result<String, AskError> {
    let drink: String = call.ask("drink", "What?").await?;
    let cups: u8 = call.ask("cups", "How many?").await?;
    Ok(format!("{} {drink} at {shop}", count.unwrap_or(cups)))
}

/// Ask from a sync tool, until the reply is valid.
#[tool]
fn insist(#[call] call: &Call) -> Result<u8, AskError> {
    loop {
        match pollster::block_on(call.ask("age", "How old?")) {
            Err(AskError::Invalid(_)) => {}
            reply => return reply,
        }
    }
}

pub fn accept(value: impl Into<Value>) -> Value {
    json!({"action": "accept", "content": {"value": value.into()}})
}

/// The call again, with a reply to the one question in `answer`.
pub fn again(call: &Value, answer: &Value, reply: Value) -> Value {
    let (mut call, result) = (call.clone(), &answer["result"]);
    let questions = result["inputRequests"].as_object();
    let key = questions
        .unwrap_or_else(|| panic!("{answer}"))
        .keys()
        .next();
    call["inputResponses"] = json!({key.unwrap(): reply});
    call["requestState"] = result["requestState"].clone();
    call
}

/// The last answer, and the forms that were shown on the way.
async fn converse(revision: &'static str, tool: Value, replies: &[Value]) -> (Value, Vec<Value>) {
    let server = server([order_tool(), insist_tool(), survey_tool()]);
    let (mut client, mut forms) = (Client::new(server, revision).await, Vec::new());
    let mut id = client.start("tools/call", tool.clone()).await;
    for reply in replies.iter().cloned() {
        let message = client.read().await;
        if revision == NEW {
            let call = again(&tool, &message, reply);
            let mut questions = message["result"]["inputRequests"]
                .as_object()
                .unwrap()
                .values();
            forms.push(questions.next().unwrap()["params"]["requestedSchema"].clone());
            id = client.start("tools/call", call).await;
        } else {
            assert_eq!(message["method"], "elicitation/create", "{message}");
            forms.push(message["params"]["requestedSchema"].clone());
            client
                .write(json!({"id": message["id"], "result": reply}))
                .await;
        }
    }
    (client.answer(id).await, forms)
}

pub fn ordering() -> Value {
    json!({"name": "order", "arguments": {"shop": "Ada's", "count": null}})
}

pub fn shop() -> Server {
    server([
        order_tool(),
        order_tool().edit(|tool| tool.with_name("other")),
    ])
}

#[tokio::test]
async fn one_tool_asks_on_every_revision() {
    for revision in ["2025-06-18", OLD, NEW] {
        for (replies, expected) in [
            (vec![accept("tea"), accept(2)], "2 tea at Ada's"),
            (vec![json!({"action": "decline"})], "The user declined."),
            (vec![json!({"action": "cancel"})], "The user cancelled"),
            (vec![accept("tea"), accept(300)], "from 0 to 255, found 300"),
            (vec![json!({"action": "accept"})], "reply is not valid"),
        ] {
            let (answer, _) = converse(revision, ordering(), &replies).await;
            assert!(text(&answer).contains(expected), "{answer}");
        }
        let replies = [accept("old"), accept(-1), accept(36)];
        let (answer, _) = converse(revision, json!({"name": "insist"}), &replies).await;
        assert_eq!(answer["result"]["isError"], false, "{answer}");
        assert!(text(&answer).contains("36"));
    }
}

#[tokio::test]
async fn a_reply_that_is_none_is_an_error() {
    let (answer, _) = converse(OLD, ordering(), &[json!({"action": "maybe"})]).await;
    assert!(text(&answer).contains("no valid action"), "{answer}");
    let (answer, _) = converse(NEW, ordering(), &[json!({"action": "maybe"})]).await;
    assert_eq!(answer["error"]["code"], -32602);
}

#[derive(Contract)]
#[allow(dead_code)]
struct Survey {
    size: Size,
    #[contract(length(min = 2), format = "email")]
    mail: Option<String>,
    bytes: u64,
    #[contract(default = 5)]
    offset: i64,
    #[contract(range(min = 0.5))]
    share: f32,
}

#[derive(Contract)]
enum Size {
    /// A cup.
    Small,
    /// A pot.
    Large,
}

/// Ask with many kinds of field.
#[tool]
async fn survey(#[call] call: &Call) -> Result<(), AskError> {
    call.ask::<Survey>("survey", "Tell us.").await.map(drop)
}

#[tokio::test]
async fn a_form_is_written_for_its_revision() {
    let options =
        json!([{"const": "Small", "title": "A cup."}, {"const": "Large", "title": "A pot."}]);
    let titled = json!({"type": "string", "oneOf": options});
    let named =
        json!({"type": "string", "enum": ["Small", "Large"], "enumNames": ["A cup.", "A pot."]});
    for (revision, size) in [("2025-06-18", &named), (OLD, &titled), (NEW, &titled)] {
        let replies = [json!({"action": "decline"})];
        let (_, forms) = converse(revision, json!({"name": "survey"}), &replies).await;
        let fields = &forms[0]["properties"];
        assert_eq!(&fields["size"], size);
        assert_eq!(
            fields["mail"],
            json!({"type": "string", "minLength": 2, "format": "email"})
        );
        assert_eq!(fields["bytes"]["minimum"], 0);
        assert_eq!(fields["offset"]["default"], 5);
        assert_eq!(fields["share"]["minimum"], 0.5);
        assert_eq!(forms[0]["required"], json!(["size", "bytes", "share"]));
        let order = Vec::from_iter(fields.as_object().unwrap().keys());
        assert_eq!(order, ["size", "mail", "bytes", "offset", "share"]);
    }
}

#[tokio::test]
async fn a_client_without_forms_is_not_asked() {
    for can in [json!({}), json!({"elicitation": {"url": {}}})] {
        let mut client = Client::with(shop(), OLD, can.clone()).await;
        let answer = client.request("tools/call", ordering()).await;
        assert!(text(&answer).contains("this client cannot ask"));
        let mut client = Client::with(shop(), NEW, can).await;
        let error = &client.request("tools/call", ordering()).await["error"];
        assert_eq!(error["code"], -32021);
        assert!(error["data"]["requiredCapabilities"]["elicitation"].is_object());
    }
}

#[tokio::test]
async fn the_question_of_a_cancelled_call_is_withdrawn() {
    let mut client = Client::new(shop(), OLD).await;
    let id = client.start("tools/call", ordering()).await;
    let question = client.read().await;
    client.cancel(id).await;
    let withdrawal = client.read().await;
    assert_eq!(withdrawal["method"], "notifications/cancelled");
    assert_eq!(withdrawal["params"]["requestId"], question["id"]);
}

#[tokio::test]
async fn a_state_holds_for_one_tool_one_set_of_arguments_and_one_key() {
    let mut client = Client::new(shop().with_state_key([1; 32]), NEW).await;
    let answer = client.request("tools/call", ordering()).await;
    let next = again(&ordering(), &answer, accept("tea"));
    let with = |key: &str, value: Value| {
        let mut call = next.clone();
        call[key] = value;
        call
    };
    let altered = format!("{}A", next["requestState"].as_str().unwrap());
    for (key, call, is_taken) in [
        (
            1,
            with("arguments", json!({"count": null, "shop": "Ada's"})),
            true,
        ),
        (
            1,
            with("arguments", json!({"shop": "Bo's", "count": null})),
            false,
        ),
        (1, with("name", "other".into()), false),
        (1, with("requestState", altered.into()), false),
        (2, next.clone(), false),
    ] {
        let mut replica = Client::new(shop().with_state_key([key; 32]), NEW).await;
        let answer = replica.request("tools/call", call).await;
        assert_eq!(
            answer["result"]["inputRequests"]["cups"].is_object(),
            is_taken
        );
        assert_eq!(answer["error"]["code"] == -32602, !is_taken, "{answer}");
    }
}

/// Delete the files, of which there may be more by the time of the reply.
#[tool]
async fn prune(#[context] files: &Arc<AtomicU32>, #[call] call: &Call) -> Result<bool, AskError> {
    let message = format!("Delete {} files?", files.load(Ordering::SeqCst));
    call.ask("sure", &message).await
}

#[tokio::test]
async fn on_replicas_a_reply_counts_only_for_the_question_that_was_shown() {
    let (files, call) = (Arc::new(AtomicU32::new(3)), json!({"name": "prune"}));
    let server = Server::new("test", "1", set([prune_tool()]), files.clone());
    let mut client = Client::new(server.with_state_key([1; 32]), NEW).await;
    let first = client.request("tools/call", call.clone()).await;
    files.store(30, Ordering::SeqCst);
    let second = client
        .request("tools/call", again(&call, &first, accept(true)))
        .await;
    let question = &second["result"]["inputRequests"]["sure"]["params"];
    assert_eq!(question["message"], "Delete 30 files?");
    let third = client
        .request("tools/call", again(&call, &second, accept(true)))
        .await;
    assert_eq!(text(&third), "true");
}
