//! HTTP to a provider: URLs and headers, the bytes of a body, and retries.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use contract_core::{BodyDecoder, Dialect, HttpError, Toolset, http};
use serde_json::{Value, json};

const KEY: &str = "sk-hush";
const SSE: &str = "text/event-stream; charset=utf-8";
const LINES: &str = "application/x-ndjson";
const FRAMES: &str = "application/vnd.amazon.eventstream";

fn post(dialect: Dialect, url: &str, model: &str, stream: bool) -> http::Request<String> {
    let tools = Toolset::<()>::new();
    let builder = tools.request(dialect).endpoint(url, Some(KEY));
    let request = builder.model(model).stream(stream).build().unwrap();
    request.http(&[request.user_message("Hello")]).unwrap()
}

#[test]
fn each_provider_has_its_path() {
    let table = "
        openai-chat /v1/ m /v1/chat/completions
        openai-chat /v1/chat/completions m /v1/chat/completions
        openai-chat /openai/deployments/d?api-version=1 m /openai/deployments/d/chat/completions?api-version=1
        llama-cpp / m /chat/completions
        openai-responses /v1 m /v1/responses
        anthropic / m /v1/messages
        anthropic /v1 m /v1/messages
        anthropic /v1/gateway/anthropic m /v1/gateway/anthropic/v1/messages
        gemini / gemini-3.0 /v1beta/models/gemini-3.0:generateContent
        gemini /v1 models/gemini-3.0 /v1/models/gemini-3.0:generateContent
        gemini / tunedModels/mine /v1beta/tunedModels/mine:generateContent
        gemini / a?b#c/../d /v1beta/models/a%3Fb%23c%2F..%2Fd:generateContent
        gemini /v1/publishers/google m /v1/publishers/google/models/m:generateContent
        gemini-interactions /v1beta m /v1beta/interactions
        bedrock / arn:aws:bedrock:eu:1:profile/x.y /model/arn%3Aaws%3Abedrock%3Aeu%3A1%3Aprofile%2Fx.y/converse
        ollama / m /api/chat
        ollama /api m /api/chat";
    for row in table.trim().lines() {
        let [dialect, base, model, path] = row.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{row}");
        };
        let url = format!("https://example.test{base}");
        let request = post(dialect.parse().unwrap(), &url, model, false);
        assert_eq!(
            request.uri().to_string(),
            format!("https://example.test{path}")
        );
    }
    let streamed = |dialect| {
        post(dialect, "https://example.test?a=1", "m", true)
            .uri()
            .to_string()
    };
    assert!(streamed(Dialect::Gemini).ends_with("/models/m:streamGenerateContent?alt=sse&a=1"));
    assert!(streamed(Dialect::Bedrock).ends_with("/model/m/converse-stream?a=1"));
}

#[test]
fn the_key_is_in_its_own_header_and_in_no_debug_or_error() {
    let tools = Toolset::<()>::new();
    for dialect in crate::answers::dialects() {
        let builder = tools.request(dialect).model("m");
        let builder = builder.endpoint("https://example.test", Some("sk-hush\r\n"));
        let request = builder.clone().build().unwrap();
        let http = request.http(&[]).unwrap();
        let (name, value) = match dialect {
            Dialect::Anthropic => ("x-api-key", KEY),
            _ if dialect.to_string().starts_with("gemini") => ("x-goog-api-key", KEY),
            _ => ("authorization", "Bearer sk-hush"),
        };
        assert_eq!(http.headers()[name], value);
        let has_version = http.headers().contains_key("anthropic-version");
        assert_eq!(has_version, dialect == Dialect::Anthropic);
        assert!(!format!("{builder:?} {request:?} {http:?}").contains(KEY));

        let elsewhere = builder
            .endpoint("https://other.test", None)
            .build()
            .unwrap();
        assert!(!elsewhere.http(&[]).unwrap().headers().contains_key(name));
    }
    for (url, key, cause) in [
        (KEY, "https://example.test", "must be a URL"),
        ("localhost:8080", KEY, "must be a URL"),
        ("https://me:sk-hush@example.test", "", "password"),
        ("https://example.test", "sk-hush\nx: y", "character"),
    ] {
        let builder = tools.request(Dialect::OpenAiChat).endpoint(url, Some(key));
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains(KEY), "{error}");
    }
    let without_model = tools
        .request(Dialect::Gemini)
        .endpoint("https://example.test", None);
    assert!(
        without_model
            .build()
            .unwrap_err()
            .to_string()
            .contains("needs a model")
    );
    assert!(
        tools
            .request(Dialect::Gemini)
            .build()
            .unwrap()
            .http(&[])
            .is_err()
    );
}

#[test]
fn ureq_sends_the_request_as_it_is() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let tools = Toolset::<()>::new();
    let builder = tools
        .request(Dialect::Ollama)
        .endpoint(&url, Some(KEY))
        .max_tokens(9);
    let request = builder
        .field("options", json!({"seed": 1}))
        .build()
        .unwrap();
    let http = request.http(&[]).unwrap();
    let mut body = vec![0; http.body().len()];
    let server = std::thread::spawn(move || {
        let mut socket = BufReader::new(listener.accept().unwrap().0);
        let lines = socket.by_ref().lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        socket.read_exact(&mut body).unwrap();
        socket
            .get_mut()
            .write_all(b"HTTP/1.1 204 No Content\r\n\r\n")
            .unwrap();
        (head, serde_json::from_slice::<Value>(&body).unwrap())
    });
    let client: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    client.run(http).unwrap();
    let (head, body) = server.join().unwrap();
    assert_eq!(head[0], "POST /api/chat HTTP/1.1");
    assert!(head.contains(&"authorization: Bearer sk-hush".to_owned()));
    let options = json!({"num_predict": 9, "seed": 1});
    assert_eq!(
        body,
        json!({"options": options, "messages": [], "stream": false})
    );
}

fn decoder(status: u16, headers: &[(&'static str, &str)]) -> BodyDecoder {
    let header = |(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
    BodyDecoder::new(
        status.try_into().unwrap(),
        &headers.iter().map(header).collect(),
    )
}

/// The events of a body that comes in pieces of `size` bytes.
fn events(content_type: &str, body: &[u8], size: usize) -> Result<Vec<Value>, HttpError> {
    let (mut decoder, mut events) = (decoder(200, &[("content-type", content_type)]), Vec::new());
    for piece in body.chunks(size) {
        decoder.push(piece, |event| events.push(event))?;
    }
    let whole = decoder.finish(|event| events.push(event))?;
    events.extend(whole);
    Ok(events)
}

fn frame(headers: &[(&str, &str)], payload: &str) -> Vec<u8> {
    let text = |(name, value): &(&str, &str)| {
        let (name, value) = (name.as_bytes(), value.as_bytes());
        [&[name.len() as u8], name, &[7, 0, value.len() as u8], value].concat()
    };
    let timestamp = b"\x01t\x0812345678".iter().copied();
    let headers: Vec<_> = timestamp.chain(headers.iter().flat_map(text)).collect();
    let lengths = [headers.len() + payload.len() + 16, headers.len()];
    let mut frame = lengths.map(|it| (it as u32).to_be_bytes()).concat();
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame.extend(headers.into_iter().chain(payload.bytes()));
    frame.extend(crc32fast::hash(&frame).to_be_bytes());
    frame
}

#[test]
fn a_body_gives_the_same_events_wherever_it_is_split() {
    let expected = [json!({"a": {"b": "é"}}), json!({"c": {}})];
    let frames = [
        frame(&[(":event-type", "a")], r#"{"b": "é"}"#),
        frame(&[(":exception-type", "c")], "{}"),
    ];
    let bodies: [(_, &[u8]); 4] = [
        (SSE, "\u{feff}: hi\r\nevent: e\r\ndata: {\"a\":\r\ndata:{\"b\": \"é\"}}\r\n\r\ndata: {\"c\": {}}\n\ndata: [DONE]\n\n".as_bytes()),
        (SSE, "data: {\"a\": {\"b\": \"é\"}}\r\rdata:\n\ndata: {\"c\": {}}".as_bytes()),
        (LINES, "{\"a\": {\"b\": \"é\"}}\r\n\n{\"c\": {}}".as_bytes()),
        (FRAMES, &frames.concat()),
    ];
    for (content_type, body) in bodies {
        for size in 1..=body.len() {
            assert_eq!(events(content_type, body, size).unwrap(), expected);
        }
        // A lost connection gives the events that were whole, or is worth a retry.
        for cut in 0..body.len() {
            match events(content_type, &body[..cut], 7) {
                Ok(events) => assert!(expected.starts_with(&events)),
                Err(error) => assert!(error.retry_delay(0).is_some(), "{error}"),
            }
        }
    }
    assert_eq!(
        events("application/json", b"{\n\"c\": {}\n}", 3).unwrap(),
        expected[1..]
    );
}

#[test]
fn a_damaged_or_endless_body_is_an_error_that_names_the_cause() {
    let whole = frame(&[(":event-type", "a")], "{}");
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 1;
        assert!(
            events(FRAMES, &damaged, 5)
                .unwrap_err()
                .to_string()
                .contains("damaged")
        );
    }
    let page = events("text/html", b"<h1>Sign in\x1b</h1>", 9)
        .unwrap_err()
        .to_string();
    assert!(page.contains("not JSON") && page.contains("Sign in") && !page.contains('\x1b'));

    let mut gapped = decoder(200, &[("content-type", LINES)]);
    assert!(gapped.push(b"{}\n{\"a\n", drop).is_err());
    assert!(
        gapped
            .push(b"{}\n", |_| panic!("an event after a gap"))
            .is_err()
    );

    let piece = [b"data: ".as_slice(), &vec![b'a'; 1 << 20]].concat();
    for (status, content_type) in [(200, SSE), (200, "application/json"), (500, SSE)] {
        let mut endless = decoder(status, &[("content-type", content_type)]);
        assert!((0..70).any(|_| endless.push(&piece, drop).is_err()));
    }
}

#[test]
fn an_error_in_a_stream_keeps_its_cause() {
    let broke = frame(
        &[
            (":error-code", "InternalFailure"),
            (":error-message", "It broke."),
        ],
        "",
    );
    let body = [frame(&[(":event-type", "messageStart")], "{}"), broke].concat();
    let tools = Toolset::<()>::new();
    let mut stream = contract_core::CallStream::new(Dialect::Bedrock, &tools);
    for event in events(FRAMES, &body, 4).unwrap() {
        stream.push(&event);
    }
    assert_eq!(
        stream.into_turn().reason(),
        Some("InternalFailure: It broke.")
    );

    let opening = |kind| {
        let event = json!({"type": "error", "error": {"type": kind, "message": "No."}});
        events(
            SSE,
            format!("event: error\ndata: {event}\n\n").as_bytes(),
            4,
        )
        .unwrap_err()
    };
    assert!(opening("overloaded_error").retry_delay(0).is_some());
    assert!(opening("invalid_request_error").retry_delay(0).is_none());
    let throttled = frame(&[(":exception-type", "throttlingException")], "{}");
    assert!(
        events(FRAMES, &throttled, 4)
            .unwrap_err()
            .retry_delay(0)
            .is_some()
    );
}

fn failure(status: u16, headers: &[(&'static str, &str)], body: &Value) -> HttpError {
    let mut decoder = decoder(status, headers);
    decoder.push(body.to_string().as_bytes(), drop).unwrap();
    decoder.finish(drop).unwrap_err()
}

#[test]
fn what_may_pass_is_retried_after_the_wait_that_was_asked_for() {
    let delay = |status, headers: &[_]| failure(status, headers, &json!({})).retry_delay(0);
    for status in [408, 409, 429, 500, 502, 503, 504, 529] {
        assert!(delay(status, &[]).is_some());
        assert!(delay(status, &[("x-should-retry", "false")]).is_none());
    }
    for status in [307, 400, 401, 404, 422, 501] {
        assert!(delay(status, &[]).is_none());
    }
    assert!(delay(400, &[("x-should-retry", "true")]).is_some());

    let millis = |millis| Some(Duration::from_millis(millis));
    assert_eq!(
        delay(429, &[("retry-after", "2"), ("retry-after-ms", "1500")]),
        millis(1500)
    );
    assert_eq!(delay(429, &[("retry-after", "2.5")]), millis(2500));
    let dates = [
        ("date", "Wed, 21 Oct 2015 07:28:00 GMT"),
        ("retry-after", "Wed, 21 Oct 2015 07:28:09 GMT"),
    ];
    assert_eq!(delay(503, &dates), millis(9000));
    for too_long in ["121", "1e300", "inf"] {
        assert_eq!(delay(429, &[("retry-after", too_long)]), None);
    }
    for unreadable in ["-1", "NaN", "soon"] {
        assert!(delay(429, &[("retry-after", unreadable)]) >= millis(750));
    }
    let google = json!({"error": {"message": "Wait.", "details": [{}, {"retryDelay": "17s"}]}});
    assert_eq!(failure(429, &[], &google).retry_delay(0), millis(17_000));
    let no_credit = json!({"error": {"message": "Pay.", "code": "insufficient_quota"}});
    assert_eq!(failure(429, &[], &no_credit).retry_delay(0), None);

    let lost = HttpError::connection("reset");
    assert!((millis(6000)..=millis(8000)).contains(&lost.retry_delay(3)));
    assert_eq!(
        (lost.retry_delay(4), lost.retry_delay(u32::MAX)),
        (None, None)
    );
}
