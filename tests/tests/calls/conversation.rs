//! A conversation as a value, against scripted models.

use std::future::ready;

use contract_core::prelude::*;
use contract_core::{
    AnswerError, Call, Conversation, ConversationError, Request, ResponseFormat, Step, ToolCall,
    Turn,
};
use pollster::block_on;
use serde_json::{Value, json};

use crate::approvals::{Garden, tools};

pub const DIALECTS: [Dialect; 8] = [
    Dialect::OpenAiChat,
    Dialect::OpenAiResponses,
    Dialect::Anthropic,
    Dialect::Gemini,
    Dialect::GeminiInteractions,
    Dialect::Bedrock,
    Dialect::LlamaCpp,
    Dialect::Ollama,
];

pub fn calling(dialect: Dialect, calls: &[(&str, &str)]) -> Turn {
    let call = |(name, arguments): &(&str, &str)| ToolCall::new(None, name, arguments);
    Turn::new(dialect, "", calls.iter().map(call))
}

/// An agent, whose conversation is saved and loaded between any two steps.
pub struct Agent {
    pub tools: Toolset<Garden>,
    pub garden: Garden,
    pub request: Request,
    pub chat: Conversation,
    bodies: Vec<Value>,
}

impl Agent {
    fn new(dialect: Dialect) -> Self {
        Self::asking(dialect, tools().request(dialect).build().unwrap())
    }

    pub fn asking(dialect: Dialect, request: Request) -> Self {
        let mut chat = Conversation::new(dialect);
        chat.say("Tend the garden.").unwrap();
        Self {
            tools: tools(),
            garden: Garden::default(),
            chat,
            request,
            bodies: Vec::new(),
        }
    }

    pub fn step(&mut self) -> Result<Step<'_, Garden>, ConversationError> {
        fn sendable<F: Send>(future: F) -> F {
            future
        }
        let (call, save) = (Call::new(), Conversation::save_nothing);
        block_on(sendable(self.chat.step(
            &self.tools,
            &self.request,
            &self.garden,
            &call,
            save,
        )))
    }

    /// Has the model take these turns, and approves every call.
    pub fn run(
        &mut self,
        turns: impl IntoIterator<Item = Turn>,
    ) -> Result<Turn, ConversationError> {
        let mut turns = turns.into_iter();
        loop {
            self.chat = serde_json::from_value(json!(self.chat)).unwrap();
            match self.step()? {
                Step::Send(exchange) => {
                    let body = exchange.body();
                    exchange.receive(turns.next().expect("the script goes on"))?;
                    self.bodies.push(body);
                }
                Step::Wait(calls) => self.chat.approve(calls[0].key()).unwrap(),
                Step::Done(turn) => return Ok(turn),
            }
        }
    }
}

#[test]
fn a_made_turn_goes_back_with_its_text_and_calls_in_every_dialect() {
    for dialect in DIALECTS {
        let mut agent = Agent::new(dialect);
        let calls = [("look", r#"{"bed": 1}"#), ("dig", r#"{"bed": 2}"#)];
        let script = [calling(dialect, &calls), Turn::new(dialect, "Dug.", [])];
        assert_eq!(agent.run(script).unwrap().text(), "Dug.");
        assert_eq!(agent.garden.runs(), "look 1, dig 2");

        agent.chat.say("Thanks.").unwrap();
        agent.run([Turn::new(dialect, "Gladly.", [])]).unwrap();
        let history = json!(agent.chat.history()).to_string();
        let places = ["Tend", "look", "dig", "Done.", "Dug.", "Thanks.", "Gladly."];
        let places = places.map(|word| history.find(word).expect(&history));
        assert!(places.is_sorted(), "{history}");
    }
}

#[derive(Contract, Debug, PartialEq)]
struct Harvest {
    #[contract(range(min = 1))]
    kilos: u8,
}

fn asking_for<T>(dialect: Dialect, format: &ResponseFormat<T>) -> Agent {
    Agent::asking(
        dialect,
        tools().request(dialect).answer(format).build().unwrap(),
    )
}

#[test]
fn a_typed_answer_has_two_retries() {
    let dialect = Dialect::OpenAiChat;
    let format = ResponseFormat::<Harvest>::new(dialect);
    let says = |kilos: u8| Turn::new(dialect, &json!({"kilos": kilos}).to_string(), []);
    let mut agent = asking_for(dialect, &format);
    let turn = agent.run([0, 0, 3].map(says)).unwrap();
    assert_eq!(format.read_turn(&turn).unwrap().value.kilos, 3);
    assert!(agent.chat.history()[2].to_string().contains("/kilos"));

    let error = asking_for(dialect, &format).run([0, 0, 0].map(says));
    assert!(matches!(
        error,
        Err(ConversationError::Answer(AnswerError::Invalid { .. }))
    ));
}

#[test]
fn a_typed_answer_travels_as_a_call() {
    for dialect in DIALECTS {
        let format = ResponseFormat::<Harvest>::new(dialect).via_tool_call();
        let mut agent = asking_for(dialect, &format);
        let script = [
            calling(
                dialect,
                &[
                    ("final_answer", r#"{"kilos": 1}"#),
                    ("look", r#"{"bed": 1}"#),
                ],
            ),
            Turn::new(dialect, "About three kilos.", []),
            calling(dialect, &[("final_answer", r#"{"kilos": 0}"#)]),
            calling(dialect, &[("final_answer", r#"{"kilos": 3}"#)]),
        ];
        let turn = agent.run(script).unwrap();
        assert_eq!(format.read_turn(&turn).unwrap().value.kilos, 3);
        assert_eq!(agent.garden.runs(), "look 1");
        let (first, history) = (
            agent.bodies[0].to_string(),
            json!(agent.chat.history()).to_string(),
        );
        assert!(
            first.contains("final_answer") && !first.contains("Harvest"),
            "{first}"
        );
        for told in ["not taken", "by calling the tool", "/kilos", "Received."] {
            assert!(history.contains(told), "{told}: {history}");
        }
    }
    let dialect = Dialect::Anthropic;
    let list = ResponseFormat::<Vec<u8>>::new(dialect).via_tool_call();
    let script = [calling(dialect, &[("final_answer", r#"{"value": [4]}"#)])];
    let turn = asking_for(dialect, &list).run(script).unwrap();
    assert_eq!(list.read_turn(&turn).unwrap().value, [4]);
}

#[test]
fn the_limits_stop_it_until_they_are_raised() {
    let dialect = Dialect::Anthropic;
    let looks = || std::iter::repeat_with(|| calling(dialect, &[("look", r#"{"bed": 1}"#)]));
    let mut agent = Agent::new(dialect);
    assert!(matches!(
        agent.run(looks()),
        Err(ConversationError::TooManyTurns(25))
    ));
    agent.chat = agent.chat.with_max_turns(u64::MAX).with_max_tokens(100);

    let call = json!({"type": "tool_use", "id": "1", "name": "look", "input": {"bed": 1}});
    let costly = json!({"content": [call], "usage": {"input_tokens": 30, "output_tokens": 10}});
    let error = agent.run(std::iter::repeat(crate::read(dialect, &costly).unwrap()));
    assert!(matches!(error, Err(ConversationError::TooManyTokens(100))));
    assert_eq!((agent.bodies.len(), agent.chat.usage().input), (28, 90));
}

#[test]
fn another_dialect_is_a_clear_error() {
    let mut agent = Agent::new(Dialect::Gemini);
    agent.request = tools().request(Dialect::Ollama).build().unwrap();
    assert_eq!(
        agent.run([]).unwrap_err().to_string(),
        "the conversation is in the dialect gemini, and cannot go on in ollama"
    );
}

#[test]
fn an_empty_conversation_is_not_sent() {
    let mut agent = Agent::new(Dialect::Gemini);
    agent.chat = Conversation::new(Dialect::Gemini);
    assert!(matches!(agent.run([]), Err(ConversationError::NothingSaid)));
}

#[test]
fn an_edit_is_checked_and_survives_a_save() {
    let dialect = Dialect::Gemini;
    let mut agent = Agent::new(dialect);
    let Ok(Step::Send(exchange)) = agent.step() else {
        panic!("there is nothing to send")
    };
    exchange
        .receive(calling(dialect, &[("dig", r#"{"bed": 1}"#)]))
        .unwrap();
    assert!(matches!(agent.step(), Ok(Step::Wait(_))));
    let key = agent.chat.waiting()[0].key().to_owned();
    let mut edit = |bed: u16| {
        agent
            .chat
            .approve_edited(&key, &json!({"bed": bed}), &agent.tools)
    };
    assert!(edit(300).is_err() && edit(7).is_ok());
    agent.run([Turn::new(dialect, "Dug.", [])]).unwrap();
    assert_eq!(agent.garden.runs(), "dig 7");
}

#[test]
fn a_made_turn_reaches_a_deferred_tool_through_the_call_tool() {
    let dialect = Dialect::OpenAiChat;
    let mut agent = Agent::new(dialect);
    agent.tools = tools().defer(|_| true);
    let through = |name| {
        let arguments = json!({"name": name, "arguments": {"bed": 2}});
        calling(dialect, &[("call_tool", &arguments.to_string())])
    };
    agent
        .run([through("dig"), Turn::new(dialect, "Dug.", [])])
        .unwrap();
    block_on(
        agent
            .tools
            .answer_turn(&agent.garden, &through("look"), &Call::new()),
    );
    assert_eq!(agent.garden.runs(), "dig 2, look 2");
}

#[derive(Contract, Debug)]
pub struct Login {
    #[contract(secret, length(max = 7))]
    pub password: String,
    #[contract(range(min = 1))]
    pub days: u8,
}

#[test]
fn no_debug_shows_a_secret_wherever_the_model_wrote_it() {
    let (dialect, arguments) = (Dialect::OpenAiChat, r#"{"bed": 1, "code": "hunter2"}"#);
    let in_text = format!(r#"<tool_call>{{"name": "dig", "arguments": {arguments}}}</tool_call>"#);
    let in_text = json!({"choices": [{"message": {"content": in_text}, "finish_reason": "stop"}]});
    let malformed =
        json!({"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "dig(code='hunter2')"});
    let malformed = tools()
        .read(Dialect::Gemini, &json!({"candidates": [malformed]}))
        .unwrap();
    let format = ResponseFormat::<Login>::new(dialect);
    let answer = |password: &str| {
        let answer = json!({"password": password, "days": 0});
        format
            .read_turn(&Turn::new(dialect, &answer.to_string(), []))
            .unwrap_err()
    };
    let mut agent = Agent::new(dialect);
    let Ok(Step::Send(exchange)) = agent.step() else {
        panic!("there is nothing to send")
    };
    exchange
        .receive(calling(dialect, &[("dig", arguments)]))
        .unwrap();
    let waits = format!("{:?}", agent.step());
    for shown in [
        waits,
        agent.chat.waiting()[0].to_string(),
        format!("{:?}", agent.chat),
        format!("{:?}", calling(dialect, &[("dig", arguments)])),
        format!("{:?}", tools().read(dialect, &in_text)),
        format!("{:?}", tools().read(Dialect::Gemini, &in_text)),
        format!("{malformed:?} {:?}", format.read_turn(&malformed)),
        format!("{:?} {:?}", answer("hunter2"), answer("hunter2, too long")),
    ] {
        assert!(!shown.contains("hunter2"), "{shown}");
    }
}

#[test]
fn a_text_that_was_paused_in_its_middle_comes_whole() {
    let dialect = Dialect::GeminiInteractions;
    let part = |text: &str, status: &str| {
        let steps = json!([{"type": "model_output", "content": [{"type": "text", "text": text}]}]);
        let response =
            json!({"id": "i", "status": status, "steps": steps, "continuation_token": "t"});
        crate::read(dialect, &response).unwrap()
    };
    let mut agent = Agent::new(dialect);
    let paused = "requires_continuation";
    let script = [
        part("Ro", paused),
        part("se", paused),
        part("s.", "completed"),
    ];
    assert_eq!(agent.run(script).unwrap().text(), "Roses.");
    assert_eq!(agent.bodies[1]["continuation_token"], "t");
}

#[test]
fn nothing_runs_if_it_cannot_be_saved_and_the_user_cannot_cut_in() {
    let mut agent = Agent::new(Dialect::Ollama);
    let Ok(Step::Send(exchange)) = agent.step() else {
        panic!("there is nothing to send")
    };
    exchange
        .receive(calling(Dialect::Ollama, &[("look", r#"{"bed": 1}"#)]))
        .unwrap();
    let (call, save) = (Call::new(), |_| ready(Err("the disk is full")));
    let step = block_on(
        agent
            .chat
            .step(&agent.tools, &agent.request, &agent.garden, &call, save),
    );
    assert_eq!(
        step.unwrap_err().to_string(),
        "the conversation could not be saved: the disk is full"
    );
    assert_eq!(agent.garden.runs(), "");
    assert!(matches!(
        agent.chat.say("Stop."),
        Err(ConversationError::Unanswered)
    ));
}

/// Version 1 of the format: one turn in the history, and one whose second call waits.
const SAVED: &str = include_str!("../../cases/conversation-v1.json");

#[test]
fn the_first_format_loads_and_goes_on() {
    let mut agent = Agent::new(Dialect::Anthropic);
    agent.chat = serde_json::from_str(SAVED).unwrap();
    assert!(!format!("{:?}", agent.chat).contains("hunter2"));
    agent.chat.approve(agent.chat.waiting()[0].key()).unwrap();
    agent
        .run([Turn::new(Dialect::Anthropic, "Dug.", [])])
        .unwrap();
    assert_eq!(
        (&*agent.garden.runs(), agent.chat.history().len()),
        ("dig 3hunter2", 6)
    );
}

#[test]
fn a_damaged_or_newer_one_is_a_clear_error() {
    for (pointer, value, words) in [
        ("/version", json!(2), "format version 2"),
        ("", json!({"history": []}), "no format version"),
        ("/pending", json!(null), "damaged"),
        ("/history/0", json!("{}"), "damaged"),
        ("/dialect", json!("gemini"), "damaged"),
        ("/pending/calls/0", json!(["new"]), "damaged"),
    ] {
        let mut saved: Value = serde_json::from_str(SAVED).unwrap();
        *saved.pointer_mut(pointer).unwrap() = value;
        let error = serde_json::from_value::<Conversation>(saved).unwrap_err();
        assert!(error.to_string().contains(words), "{pointer}: {error}");
    }
}

#[test]
fn a_blank_message_or_system_prompt_is_not_sent() {
    for dialect in DIALECTS {
        let mut agent = Agent::new(dialect);
        let said = agent.chat.say(" \n");
        assert!(matches!(said, Err(ConversationError::NothingSaid)));
        assert_eq!(agent.chat.history().len(), 1);
        let blank = tools().request(dialect).system("").build().unwrap();
        assert_eq!(blank.body(&[]), agent.request.body(&[]));
    }
}

#[test]
fn a_call_without_a_name_and_its_result_go_back_under_one() {
    for dialect in DIALECTS {
        let mut agent = Agent::new(dialect);
        let script = [
            calling(dialect, &[("", "{}")]),
            Turn::new(dialect, "Oh.", []),
        ];
        agent.run(script).unwrap();
        let history = json!(agent.chat.history()).to_string();
        assert!(!history.contains(r#"name":"""#), "{history}");
    }
}
