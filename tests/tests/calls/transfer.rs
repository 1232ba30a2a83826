//! A conversation's requests over HTTP: whole and streamed responses, failures and retries.

use std::convert::Infallible;
use std::io::{self, Cursor, Read};

use contract_core::http::Response;
use contract_core::prelude::*;
use contract_core::{
    Call, Conversation, ConversationError, Exchange, HttpError, RequestBuilder, ResponseFormat,
    Step,
};
use pollster::block_on;
use serde_json::{Value, json};

use crate::approvals::{Garden, tools};
use crate::conversation::{Agent, Login};

const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";

/// Nothing is sent there: each test's client makes up the response.
fn at_an_endpoint(request: RequestBuilder<'_>) -> RequestBuilder<'_> {
    request.endpoint("http://model.invalid", None)
}

fn agent(dialect: Dialect) -> Agent {
    Agent::asking(
        dialect,
        at_an_endpoint(tools().request(dialect)).build().unwrap(),
    )
}

fn exchange(agent: &mut Agent) -> Exchange<'_, Garden> {
    match agent.step() {
        Ok(Step::Send(exchange)) => exchange,
        other => panic!("there is nothing to send: {other:?}"),
    }
}

fn response<B>(status: u16, media_type: &str, body: B) -> Result<Response<B>, Infallible> {
    let head = Response::builder()
        .status(status)
        .header("retry-after", "0");
    Ok(head.header("content-type", media_type).body(body).unwrap())
}

struct ByteByByte<R>(R);

impl<R: Read> Read for ByteByByte<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

/// Answers the next request. Gives the text that was shown, and the failure that will be retried.
fn respond(
    agent: &mut Agent,
    status: u16,
    media_type: &str,
    body: &str,
) -> Result<(String, Option<HttpError>), ConversationError> {
    let (mut shown, body) = (String::new(), ByteByByte(body.as_bytes()));
    let client = |_| response(status, media_type, body);
    let failure = exchange(agent).send_blocking(client, |stream| shown += stream.new_text())?;
    Ok((shown, failure))
}

fn events(events: &[Value]) -> String {
    let lines = events.iter().map(|event| format!("data: {event}\n\n"));
    lines.collect::<Vec<_>>().concat()
}

#[test]
fn a_whole_response_and_a_stream_come_to_the_same() {
    let message = json!({"role": "assistant", "content": "Käse."});
    let whole = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
    let pieces = [
        json!({"choices": [{"delta": message}]}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
    ];
    let without_reason = events(&pieces[..1]) + "data: [DONE]";
    for (media_type, body) in [
        (JSON, whole.to_string()),
        (EVENTS, events(&pieces)),
        (EVENTS, without_reason),
    ] {
        let mut agent = agent(Dialect::OpenAiChat);
        assert_eq!(
            respond(&mut agent, 200, media_type, &body).unwrap(),
            ("Käse.".into(), None)
        );
        assert_eq!(agent.run([]).unwrap().text(), "Käse.");
        assert_eq!(agent.chat.history()[1..], *std::slice::from_ref(&message));
    }
}

#[test]
fn an_answer_that_is_a_call_is_shown_with_its_secrets_masked() {
    fn sendable<F: Send>(future: F) -> F {
        future
    }
    let dialect = Dialect::Anthropic;
    let format = ResponseFormat::<Login>::new(dialect).via_tool_call();
    let request = at_an_endpoint(tools().request(dialect))
        .answer(&format)
        .build();
    let mut agent = Agent::asking(dialect, request.unwrap());
    let input = json!({"days": 3, "password": "hunter2"});
    let call = json!({"type": "tool_use", "id": "1", "name": "final_answer", "input": input});
    let body = json!({"content": [call], "stop_reason": "tool_use"}).to_string();

    let mut shown = Value::Null;
    let client = async |_| response(200, JSON, body);
    let sent = exchange(&mut agent).send(client, |stream| shown = stream.partial_answer().clone());
    assert_eq!(block_on(sendable(sent)).unwrap(), None);
    assert!(
        shown["days"] == 3 && shown["password"] != "hunter2",
        "{shown}"
    );
    let login = format.read_turn(&agent.run([]).unwrap()).unwrap().value;
    assert_eq!((login.days, &*login.password), (3, "hunter2"));
}

#[test]
fn a_failure_that_may_pass_is_retried_four_times() {
    let mut agent = agent(Dialect::Anthropic);
    for _ in 0..4 {
        assert!(respond(&mut agent, 529, JSON, "{}").unwrap().1.is_some());
    }
    for status in [529, 401] {
        let Err(ConversationError::Http(error)) = respond(&mut agent, status, JSON, "{}") else {
            panic!("{status} was retried")
        };
        assert_eq!(error.status().unwrap(), status);
    }
    assert_eq!(agent.chat.history().len(), 1);
}

/// Steps with a cancelled call, which ends the wait for a retry.
fn assert_nothing_was_taken(agent: &mut Agent) {
    let (call, save) = (Call::new(), Conversation::save_nothing);
    call.cancel();
    let step = block_on(
        agent
            .chat
            .step(&agent.tools, &agent.request, &agent.garden, &call, save),
    );
    assert!(matches!(step, Err(ConversationError::Cancelled)));
    assert_eq!((agent.chat.history().len(), &*agent.garden.runs()), (1, ""));
}

#[test]
fn a_stream_that_lacks_its_end_or_is_overloaded_runs_nothing_and_is_retried() {
    let call = json!({"type": "tool_use", "id": "1", "name": "look", "input": {"bed": 1}});
    let all = [
        json!({"type": "content_block_start", "index": 0, "content_block": call}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy."}}),
    ];
    for (sent, words) in [(&all[..2], "connection failed"), (&all, "Busy.")] {
        let mut agent = agent(Dialect::Anthropic);
        let (_, failure) = respond(&mut agent, 200, EVENTS, &events(sent)).unwrap();
        assert!(failure.unwrap().to_string().contains(words));
        assert_nothing_was_taken(&mut agent);
    }
}

#[test]
fn a_lost_connection_runs_nothing_even_where_a_stream_needs_no_end() {
    struct Reset;
    impl Read for Reset {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let call =
        json!({"index": 0, "id": "1", "function": {"name": "look", "arguments": r#"{"bed": 1}"#}});
    let start = events(&[json!({"choices": [{"delta": {"tool_calls": [call]}}]})]);
    let mut agent = agent(Dialect::OpenAiChat);
    let client = |_| response(200, EVENTS, Cursor::new(start).chain(Reset));
    let failure = exchange(&mut agent).send_blocking(client, |_| {}).unwrap();
    assert_eq!(
        failure.unwrap().to_string(),
        "the connection failed: connection reset"
    );
    assert_nothing_was_taken(&mut agent);
}

#[test]
fn an_endless_body_is_not_read_to_its_end() {
    let mut agent = agent(Dialect::Anthropic);
    let client = |_| response(400, JSON, io::repeat(b' '));
    let sent = exchange(&mut agent).send_blocking(client, |_| {});
    assert!(matches!(sent, Err(ConversationError::Http(_))));
}

#[test]
fn a_request_without_an_endpoint_says_so() {
    let dialect = Dialect::Ollama;
    let mut agent = Agent::asking(dialect, tools().request(dialect).build().unwrap());
    let sent = exchange(&mut agent).send_blocking(|_| response(200, JSON, io::empty()), |_| {});
    assert!(sent.unwrap_err().to_string().contains("`endpoint`"));
}

#[test]
fn an_answer_whose_stream_just_stops_is_asked_for_again() {
    let dialect = Dialect::OpenAiChat;
    let format = ResponseFormat::<Login>::new(dialect);
    let typed = at_an_endpoint(tools().request(dialect))
        .answer(&format)
        .build();
    let start = events(&[json!({"choices": [{"delta": {"content": r#"{"days": 3"#}}]})]);
    for mut agent in [agent(dialect), Agent::asking(dialect, typed.unwrap())] {
        assert!(
            respond(&mut agent, 200, EVENTS, &start)
                .unwrap()
                .1
                .is_some()
        );
        assert_nothing_was_taken(&mut agent);
    }
}

#[test]
fn an_error_after_a_status_of_200_is_retried_whole_or_streamed() {
    let error = json!({"code": "server_error", "message": "Busy."});
    let call =
        json!({"index": 0, "id": "1", "function": {"name": "look", "arguments": r#"{"bed": 1}"#}});
    let message = json!({"tool_calls": [call]});
    let failed = json!({"object": "response", "status": "failed", "output": [], "error": error});
    for (dialect, whole, pieces) in [
        (
            Dialect::OpenAiChat,
            json!({"error": error}),
            vec![json!({"error": error})],
        ),
        (
            Dialect::OpenAiChat,
            json!({"choices": [{"message": message, "finish_reason": "error", "error": error}]}),
            vec![
                json!({"choices": [{"delta": message}]}),
                json!({"choices": [{"delta": {}, "finish_reason": "error", "error": error}]}),
            ],
        ),
        (
            Dialect::OpenAiResponses,
            failed.clone(),
            vec![
                json!({"type": "response.created", "response": {"error": null}}),
                json!({"type": "response.failed", "response": failed}),
            ],
        ),
    ] {
        for (media_type, body) in [(JSON, whole.to_string()), (EVENTS, events(&pieces))] {
            let mut agent = agent(dialect);
            let (_, failure) = respond(&mut agent, 200, media_type, &body).unwrap();
            assert!(failure.expect(&body).to_string().ends_with("Busy."));
            assert_nothing_was_taken(&mut agent);
        }
    }
}

#[test]
fn an_error_repeats_neither_the_key_nor_a_calls_secret() {
    let key = "sk-hunter2-0123";
    let refusal = json!({"error": {"message": format!("The key {key} is suspended.")}}).to_string();
    let damaged = r#"{"content": [{"type": "tool_use", "input": {"code": "hunter2"]"#;
    for dialect in [Dialect::OpenAiChat, Dialect::Anthropic] {
        for (status, body, words) in [
            (403, &*refusal, "suspended"),
            (200, &refusal, "suspended"),
            (200, damaged, "not JSON"),
        ] {
            let tools = tools();
            let request = tools
                .request(dialect)
                .endpoint("http://model.invalid", Some(key));
            let mut agent = Agent::asking(dialect, request.build().unwrap());
            let error = respond(&mut agent, status, JSON, body).unwrap_err();
            let shown = format!("{error} {error:?}");
            assert!(
                shown.contains(words) && !shown.contains("hunter2"),
                "{shown}"
            );
        }
    }
}
