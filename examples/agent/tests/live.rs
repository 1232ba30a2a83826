//! Against real servers, which `.ci/local-models` starts. The model is tiny, so these tests hold
//! it to the protocol and the contract, and not to the right answer.

use std::io::Read;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use contract_core::prelude::*;
use contract_core::{
    AnswerError, BodyDecoder, Call, CallStream, Conversation, Ending, Request, RequestBuilder,
    ResponseFormat, Step, Turn,
};
use serde_json::{Value, json};

const SERVERS: [Dialect; 2] = [Dialect::LlamaCpp, Dialect::Ollama];

/// A server's URL, and the field that turns its sampling off.
fn server(dialect: Dialect) -> (String, &'static str, Value) {
    let base = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is a server's URL"));
    if dialect == Dialect::Ollama {
        (
            base("CONTRACT_OLLAMA"),
            "options",
            json!({"temperature": 0}),
        )
    } else {
        (base("CONTRACT_LLAMA_CPP") + "/v1", "temperature", json!(0))
    }
}

/// The example's options that reach a server, and allow it so many tokens.
fn options(dialect: Dialect, tokens: u32, mut with: Value) -> Vec<String> {
    let (url, key, value) = server(dialect);
    with[key] = value;
    vec![
        format!("--url={url}"),
        format!("--dialect={dialect}"),
        format!("--max-tokens={tokens}"),
        format!("--with={with}"),
        "--model=tiny".into(),
    ]
}

fn post(
    http: contract_core::http::Request<String>,
) -> Result<ureq::http::Response<impl Read>, ureq::Error> {
    let config = ureq::Agent::config_builder().http_status_as_error(false);
    let response = config.proxy(None).build().new_agent().run(http)?;
    Ok(response.map(ureq::Body::into_reader))
}

struct Model {
    dialect: Dialect,
    tokens: u32,
    stream: bool,
}

fn model(dialect: Dialect, tokens: u32, stream: bool) -> Model {
    Model {
        dialect,
        tokens,
        stream,
    }
}

impl Model {
    fn request<'t, C>(&self, tools: &'t Toolset<C>) -> RequestBuilder<'t> {
        let (url, key, value) = server(self.dialect);
        let request = tools
            .request(self.dialect)
            .endpoint(&url, None)
            .model("tiny");
        request
            .max_tokens(self.tokens)
            .stream(self.stream)
            .field(key, value)
    }
}

/// Gives `each` the events of a stream, or else gives the whole response.
fn follow(request: &Request, history: &[Value], mut each: impl FnMut(Value)) -> Option<Value> {
    let (head, mut body) = post(request.http(history).unwrap()).unwrap().into_parts();
    let (mut decoder, mut bytes) = (BodyDecoder::new(head.status, &head.headers), Vec::new());
    body.read_to_end(&mut bytes).unwrap();
    decoder.push(&bytes, &mut each).unwrap();
    decoder.finish(each).unwrap()
}

fn ask(request: &Request, history: &[Value]) -> Value {
    follow(request, history, drop).unwrap()
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn asking_for<T>(model: &Model, format: &ResponseFormat<T>) -> Request {
    model
        .request(&Toolset::<()>::new())
        .answer(format)
        .build()
        .unwrap()
}

#[derive(Contract, Debug, PartialEq)]
struct Parcel {
    #[contract(pattern = r"^[A-Z]{2}\d{3}$")]
    code: String,
    #[contract(range(min = 10, max = 20))]
    weight: u8,
    size: Size,
}

#[derive(Contract, Debug, PartialEq)]
enum Size {
    Small,
    Large,
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_answers_are_typed_whole_and_streamed() {
    let question = [user("Describe a parcel as JSON.")];
    for dialect in SERVERS {
        // This model cannot follow a schema, so only the server's grammar can have kept the rules.
        let (streaming, model) = (model(dialect, 200, true), model(dialect, 200, false));
        let format = ResponseFormat::<Parcel>::new(dialect);
        let response = ask(&asking_for(&model, &format), &question);
        let parcel = format.read(&response).unwrap().value;
        assert!(parcel.code.len() == 5 && (10..=20).contains(&parcel.weight));

        let (mut answer, mut partials) = (format.stream(), Vec::new());
        let show = |event| {
            answer.push(&event);
            assert_eq!(answer.issues(), []);
            partials.push(answer.partial().clone());
        };
        follow(&asking_for(&streaming, &format), &question, show);
        partials.dedup();
        assert!(partials.len() > 3, "{partials:?}");
        let parcel = answer.finish().unwrap().value;
        assert_eq!(partials.last().unwrap()["code"], parcel.code);

        let format = ResponseFormat::<[Size; 2]>::new(dialect);
        let response = ask(&asking_for(&model, &format), &question);
        assert!(format.read(&response).is_ok(), "{response}");
    }
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_answers_that_run_out_of_tokens_are_cut_off() {
    for dialect in SERVERS {
        let format = ResponseFormat::<Parcel>::new(dialect);
        let model = model(dialect, 5, false);
        let response = ask(&asking_for(&model, &format), &[user("Describe a parcel.")]);
        let error = format.read(&response).unwrap_err();
        assert!(matches!(error, AnswerError::CutOff { .. }), "{error}");
    }
}

/// Delete old backups of a folder, or of all folders.
#[tool(destructive)]
fn prune(folder: Option<String>, #[context] runs: &AtomicUsize) -> String {
    runs.fetch_add(1, Relaxed);
    folder.unwrap_or_default()
}

/// An earlier exchange, from which a tiny model learns how to call a tool.
fn example(dialect: Dialect, request: &str, name: &str, mut arguments: Value) -> [Value; 3] {
    if dialect != Dialect::Ollama {
        arguments = arguments.to_string().into();
    }
    let function = json!({"name": name, "arguments": arguments});
    let call = json!({"id": request, "type": "function", "function": function});
    [
        user(request),
        json!({"role": "assistant", "content": "", "tool_calls": [call]}),
        json!({"role": "tool", "tool_call_id": request, "content": "Done."}),
    ]
}

/// Three exchanges that show the model how to call `prune`.
fn prunings(dialect: Dialect) -> Vec<Value> {
    let of = |folder| {
        example(
            dialect,
            &format!("Prune {folder}."),
            "prune",
            json!({"folder": folder}),
        )
    };
    ["music", "mail", "games"].map(of).concat()
}

fn turn(tools: &Toolset<AtomicUsize>, model: &Model) -> Turn {
    let history = [prunings(model.dialect), vec![user("Prune photos.")]].concat();
    next_turn(
        tools,
        model,
        &model.request(tools).require_call().build().unwrap(),
        &history,
    )
}

fn next_turn<C>(tools: &Toolset<C>, model: &Model, request: &Request, history: &[Value]) -> Turn {
    let mut stream = CallStream::new(model.dialect, tools);
    match follow(request, history, |event| stream.push(&event)) {
        Some(response) => tools.read(model.dialect, &response).unwrap(),
        None => stream.into_turn(),
    }
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_conversation_runs_an_approved_call_after_a_resume() {
    let tools = Toolset::new()
        .with(prune_tool())
        .unwrap()
        .with_approval(|_| true);
    for (dialect, is_streamed) in SERVERS.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let request = model(dialect, 100, is_streamed)
            .request(&tools)
            .require_call()
            .build()
            .unwrap();
        let mut chat = Conversation::new(dialect).with_max_turns(2);
        chat.history_mut().extend(prunings(dialect));
        chat.say("Prune photos.").unwrap();
        let (runs, call, mut sent) = (AtomicUsize::new(0), Call::new(), 0);
        loop {
            chat = serde_json::from_value(json!(chat)).unwrap();
            let step = chat.step(&tools, &request, &runs, &call, Conversation::save_nothing);
            match pollster::block_on(step) {
                Ok(Step::Send(exchange)) => {
                    assert_eq!(exchange.send_blocking(post, |_| {}).unwrap(), None);
                    sent += 1;
                }
                Ok(Step::Wait(calls)) => chat.approve(calls[0].key()).unwrap(),
                Ok(Step::Done(_)) | Err(_) => break,
            }
        }
        assert!(sent == 2 && runs.into_inner() >= 1, "{chat:?}");
        assert!(chat.usage().output > 0);
    }
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_servers_take_back_whole_and_cut_off_turns() {
    let tools = Toolset::new().with(prune_tool()).unwrap();
    for dialect in SERVERS {
        for is_streamed in [false, true] {
            let (mut history, mut ran) = (vec![user("Prune photos.")], 0);
            let mut turns = vec![turn(&tools, &model(dialect, 100, is_streamed))];
            // These limits cut the turns at different places.
            for tokens in [14, 60, 18, 60] {
                let (runs, last) = (AtomicUsize::new(0), turns.last().unwrap());
                history.extend(last.messages());
                history.extend(pollster::block_on(tools.answer_turn(
                    &runs,
                    last,
                    &Call::new(),
                )));
                history.push(user("Prune mail."));
                ran += runs.into_inner();
                let model = model(dialect, tokens, is_streamed);
                turns.push(next_turn(
                    &tools,
                    &model,
                    &model.request(&tools).require_call().build().unwrap(),
                    &history,
                ));
            }
            let endings = Vec::from_iter(turns.iter().map(Turn::ending));
            println!("{dialect}, streamed {is_streamed}: {ran} calls ran in {endings:?}");
            assert!(ran >= 1 && !endings.contains(&Ending::Interrupted));
            assert!(
                turns
                    .iter()
                    .all(|turn| turn.usage().is_some_and(|usage| usage.input > 0))
            );
        }
    }
}

#[test]
#[ignore = "needs llama-server and the public data"]
fn live_model_searches_527_deferred_tools_and_calls_one_that_it_found() {
    let corpus = std::path::PathBuf::from(std::env::var_os("CONTRACT_CORPUS").unwrap());
    let listing =
        serde_json::from_slice(&std::fs::read(corpus.join("mcp-tools.json")).unwrap()).unwrap();
    let all = Toolset::forwarding(&listing, |(), _, _, _| {
        Box::pin(async { Outcome::success(json!("Done.")) })
    })
    .unwrap();
    let (tools, model) = (
        all.clone().defer(|_| true),
        model(Dialect::LlamaCpp, 80, false),
    );
    let request = model.request(&tools).require_call().build().unwrap();
    let mut history = vec![user(r#"Call search_tools with {"query": "current time"}"#)];
    let bytes = [&model.request(&all).build().unwrap(), &request]
        .map(|request| request.body(&history).to_string().len());
    println!("the first request has {bytes:?} bytes, without and with deferral");
    assert!(bytes[1] < 4000);

    let examples =
        [("water", "roses"), ("mow", "lawn"), ("pick", "apples")].map(|(name, query)| {
            let arguments = json!({"query": query});
            example(
                model.dialect,
                &format!("Call {name} with {arguments}"),
                name,
                arguments,
            )
        });
    history.splice(..0, examples.concat());
    let search = next_turn(&tools, &model, &request, &history);
    history.extend(search.messages());
    history.extend(pollster::block_on(tools.answer_turn(
        &(),
        &search,
        &Call::new(),
    )));
    let result = history.last().unwrap()["content"]
        .as_str()
        .unwrap()
        .to_owned();
    let first = result
        .lines()
        .nth(1)
        .unwrap_or_else(|| panic!("nothing was found: {history:?}"));
    let found = serde_json::from_str::<Value>(first).unwrap()["name"].clone();

    let task = |name: &Value| {
        format!(
            "Call call_tool with {}",
            json!({"name": name, "arguments": {}})
        )
    };
    for name in ["water", "mow", "pick"].map(Value::from) {
        let arguments = json!({"name": name, "arguments": {}});
        history.extend(example(model.dialect, &task(&name), "call_tool", arguments));
    }
    history.push(user(&task(&found)));
    let turn = next_turn(&tools, &model, &request, &history);
    let called = turn.calls().first().unwrap_or_else(|| panic!("{turn:?}"));
    assert_eq!(called.name(), found, "{:?}", turn.messages());
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_calls_run_only_with_enough_tokens_to_finish() {
    let tools = Toolset::new().with(prune_tool()).unwrap();
    let results = |turn: &Turn| {
        let runs = AtomicUsize::new(0);
        let results = pollster::block_on(tools.answer_turn(&runs, turn, &Call::new()));
        let texts = results.iter().map(|result| result["content"].clone());
        (runs.into_inner(), Vec::from_iter(texts))
    };
    for dialect in SERVERS {
        for is_streamed in [false, true] {
            let whole = turn(&tools, &model(dialect, 100, is_streamed));
            let finished = results(&whole);
            assert_eq!((whole.ending(), finished.0), (Ending::Done, 1), "{whole:?}");
            assert_ne!(finished.1, [""], "the call has an argument to lose");

            let (mut cuts, mut refused) = (0, 0);
            let turns = (1..100).map(|tokens| turn(&tools, &model(dialect, tokens, is_streamed)));
            for cut in turns.take_while(|turn| turn.ending() != Ending::Done) {
                let (runs, texts) = results(&cut);
                assert_eq!(cut.ending(), Ending::OutOfTokens, "{cut:?}");
                assert_eq!(runs, 0, "{cut:?}: {texts:?}");
                cuts += 1;
                refused += cut.calls().len();
            }
            println!("{dialect}, streamed {is_streamed}: {cuts} cuts, {refused} calls refused");
            assert!(cuts > 10 && refused > 0);
        }
    }
}

fn run(options: Vec<String>, arguments: &[&str]) -> (Output, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), "Helo").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_file-agent"));
    let output = command.args(options).args(arguments).current_dir(&folder);
    let output = output.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    (output, errors)
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_agent_runs_a_call_and_the_server_takes_its_result() {
    let call =
        "<tool_call>\n{\"name\": \"glob\", \"arguments\": {\"pattern\": \"*.txt\"}}\n</tool_call>";
    // Which wording gets a call out of this model depends on the server's template.
    let tasks = [
        format!("Repeat this exactly:\n{call}"),
        r#"Call glob with {"pattern": "*.txt"}"#.to_owned(),
        r#"Call glob with {"pattern": "a.txt"}"#.to_owned(),
    ];
    for dialect in SERVERS {
        for flags in [&["--turns=2"][..], &["--turns=2", "--stream"]] {
            let mut runs = tasks.iter().map(|task| {
                let options = options(dialect, 50, json!({"tool_choice": "required"}));
                let arguments = [flags, &[task]].concat();
                run(options, &arguments)
            });
            let (output, errors) = runs
                .find(|(_, errors)| errors.contains(r#"[\"a.txt\"]"#))
                .unwrap_or_else(|| panic!("{dialect} {flags:?}: no call of glob ran"));
            // Any of these shows that the model had its second turn.
            let endings = ["still calling tools", "out_of_tokens"];
            let went_on = output.status.success() || endings.iter().any(|end| errors.contains(end));
            assert!(went_on, "{dialect}: {errors}");
        }
    }
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_extract_prints_a_record() {
    for dialect in SERVERS {
        let (options, text) = (options(dialect, 200, json!({})), "Send me 3 kettles.");
        let (output, errors) = run(options, &["--extract", text]);
        let order: Value = serde_json::from_slice(&output.stdout).expect(&errors);
        assert!((1..=99).contains(&order["quantity"].as_u64().unwrap()));
    }
}
