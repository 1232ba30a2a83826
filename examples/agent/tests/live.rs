//! Against real servers, which `.ci/local-models` starts. The model is tiny, so these tests hold
//! it to the protocol and the contract, and not to the right answer.

use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clap::Parser;
use contract_core::prelude::*;
use contract_core::{AnswerError, Call, CallStream, Ending, ResponseFormat, Turn};
use file_agent::Model;
use serde_json::{Value, json};

const SERVERS: [Dialect; 2] = [Dialect::LlamaCpp, Dialect::Ollama];

/// The options that reach a server, and allow it so many tokens.
fn options(dialect: Dialect, tokens: usize, mut with: Value) -> Vec<String> {
    let base = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is a server's URL"));
    let url = if dialect == Dialect::Ollama {
        with["options"] = json!({"num_predict": tokens, "temperature": 0});
        base("CONTRACT_OLLAMA")
    } else {
        (with["max_tokens"], with["temperature"]) = (json!(tokens), json!(0));
        base("CONTRACT_LLAMA_CPP") + "/v1"
    };
    vec![
        format!("--url={url}"),
        format!("--dialect={dialect}"),
        format!("--with={with}"),
        "--model=tiny".into(),
    ]
}

fn model(dialect: Dialect, tokens: usize) -> Model {
    #[derive(Parser)]
    struct Cli {
        #[command(flatten)]
        model: Model,
    }
    let options = options(dialect, tokens, json!({}));
    Cli::parse_from(["live".to_owned()].into_iter().chain(options)).model
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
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
        // The prompt names no rule, so only the server's grammar can have kept them.
        let (model, format) = (model(dialect, 200), ResponseFormat::<Parcel>::new(dialect));
        let response = model.ask(&question, format.fields()).unwrap();
        let parcel = format.read(&response).unwrap().value;
        assert!(parcel.code.len() == 5 && (10..=20).contains(&parcel.weight));

        let (mut answer, mut partials) = (format.stream(), Vec::new());
        for event in model.stream(&question, format.fields()).unwrap() {
            answer.push(&event.unwrap());
            assert_eq!(answer.issues(), []);
            partials.push(answer.partial().clone());
        }
        partials.dedup();
        assert!(partials.len() > 3, "{partials:?}");
        let parcel = answer.finish().unwrap().value;
        assert_eq!(partials.last().unwrap()["code"], parcel.code);

        let format = ResponseFormat::<[Size; 2]>::new(dialect);
        let response = model.ask(&question, format.fields()).unwrap();
        assert!(format.read(&response).is_ok(), "{response}");
    }
}

#[test]
#[ignore = "needs llama-server and ollama"]
fn live_answers_that_run_out_of_tokens_are_cut_off() {
    for dialect in SERVERS {
        let format = ResponseFormat::<Parcel>::new(dialect);
        let response = model(dialect, 5).ask(&[user("Describe a parcel.")], format.fields());
        let error = format.read(&response.unwrap()).unwrap_err();
        assert!(matches!(error, AnswerError::CutOff { .. }), "{error}");
    }
}

/// Delete old backups of a folder, or of all folders.
#[tool(destructive)]
fn prune(folder: Option<String>, #[context] runs: &AtomicUsize) -> String {
    runs.fetch_add(1, Relaxed);
    folder.unwrap_or_default()
}

/// Asks for a call of `prune`, after three that show the model how.
fn turn(tools: &Toolset<AtomicUsize>, model: &Model, is_streamed: bool) -> Turn {
    let dialect = model.dialect;
    let earlier = ["music", "mail", "games"].into_iter().flat_map(|folder| {
        let arguments = match dialect {
            Dialect::Ollama => json!({"folder": folder}),
            _ => json!(json!({"folder": folder}).to_string()),
        };
        let function = json!({"name": "prune", "arguments": arguments});
        let call = json!({"id": folder, "type": "function", "function": function});
        [
            user(&format!("Prune {folder}.")),
            json!({"role": "assistant", "content": "", "tool_calls": [call]}),
            json!({"role": "tool", "tool_call_id": folder, "content": "Done."}),
        ]
    });
    let messages = Vec::from_iter(earlier.chain([user("Prune photos.")]));
    let fields = json!({"tools": tools.listing(dialect).tools(), "tool_choice": "required"});
    if !is_streamed {
        let response = model.ask(&messages, &fields).unwrap();
        return tools.read(dialect, &response).unwrap();
    }
    let mut stream = CallStream::new(dialect, tools);
    for event in model.stream(&messages, &fields).unwrap() {
        stream.push(&event.unwrap());
    }
    stream.into_turn()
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
            let whole = turn(&tools, &model(dialect, 100), is_streamed);
            let finished = results(&whole);
            assert_eq!((whole.ending(), finished.0), (Ending::Done, 1), "{whole:?}");
            assert_ne!(finished.1, [""], "the call has an argument to lose");

            let (mut cuts, mut refused) = (0, 0);
            let turns = (1..100).map(|tokens| turn(&tools, &model(dialect, tokens), is_streamed));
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

fn run(program: &str, options: Vec<String>, arguments: &[&str]) -> (Output, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), "Helo").unwrap();
    let mut command = Command::new(program);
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
                run(env!("CARGO_BIN_EXE_file-agent"), options, &arguments)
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
        let (output, errors) = run(env!("CARGO_BIN_EXE_extract"), options, &[text]);
        let order: Value = serde_json::from_slice(&output.stdout).expect(&errors);
        assert!((1..=99).contains(&order["quantity"].as_u64().unwrap()));
    }
}
