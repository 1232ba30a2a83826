//! A conversation that is cut into goes on with a request that its provider takes.

use std::future::ready;

use contract_core::prelude::*;
use contract_core::{Call, ConversationError, Step, Turn};
use pollster::block_on;
use serde_json::{Value, json};

use crate::approvals::tools;
use crate::conversation::{Agent, calling};

/// An agent whose model took this turn, and was not asked again.
fn stopped_after(dialect: Dialect, turn: Turn) -> Agent {
    let mut agent = Agent::asking(dialect, tools().request(dialect).build().unwrap());
    agent.chat = agent.chat.with_max_turns(1);
    let stopped = agent.run([turn]);
    assert!(matches!(stopped, Err(ConversationError::TooManyTurns(1))));
    agent
}

fn looking(dialect: Dialect) -> Turn {
    calling(dialect, &[("look", r#"{"bed": 1}"#)])
}

fn roles(body: &Value) -> String {
    let messages = body["messages"].as_array().unwrap().iter();
    let roles: Vec<_> = messages.map(|it| it["role"].as_str().unwrap()).collect();
    roles.join(" ")
}

#[test]
fn roles_alternate_where_they_must() {
    let (chat, local) = (Dialect::OpenAiChat, "http://localhost/v1");
    for (dialect, url, expected) in [
        (
            chat,
            "https://api.openai.com/v1",
            "user assistant tool user user",
        ),
        (chat, local, "user assistant tool assistant user"),
        (
            Dialect::LlamaCpp,
            local,
            "user assistant tool assistant user",
        ),
        (
            Dialect::Bedrock,
            local,
            "user assistant user assistant user",
        ),
    ] {
        let mut agent = stopped_after(dialect, looking(dialect));
        agent.chat.say("Stop.").unwrap();
        agent.chat.say("At once.").unwrap();
        let request = agent.tools.request(dialect).model("m").endpoint(url, None);
        let body = request.build().unwrap().body(agent.chat.history());
        assert_eq!(roles(&body), expected);
        let text = json!(body["messages"]).to_string();
        assert!(text.find("Stop.").unwrap() < text.find("At once.").unwrap());
    }
}

#[test]
fn bedrock_gets_past_calls_as_text_once_the_tools_are_gone() {
    let dialect = Dialect::Bedrock;
    let agent = stopped_after(dialect, looking(dialect));
    let request = Toolset::<()>::new().request(dialect).build().unwrap();
    let messages = &request.body(agent.chat.history())["messages"];
    assert_eq!(
        messages[1]["content"],
        json!([{"text": r#"[Called look with {"bed":1}]"#}])
    );
    assert_eq!(
        messages[2]["content"],
        json!([{"text": r#"[The tool answered: "Done."]"#}])
    );
}

#[test]
fn anthropics_own_call_is_left_out_once_the_user_has_cut_it_off() {
    let dialect = Dialect::Anthropic;
    let own =
        |id| json!({"type": "server_tool_use", "id": id, "name": "code_execution", "input": {}});
    let result = json!({"type": "code_execution_tool_result", "tool_use_id": "a", "content": {}});
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "s"});
    let look = json!({"type": "tool_use", "id": "1", "name": "look", "input": {"bed": 1}});
    let mut from_code = look.clone();
    from_code["caller"] = json!({"type": "code_execution_20250825", "tool_id": "b"});
    for (content, reason, left) in [
        (
            json!([own("a"), result, thinking, own("b")]),
            "pause_turn",
            json!([own("a"), result]),
        ),
        (json!([own("b"), from_code]), "tool_use", json!([look])),
        (json!([own("b")]), "pause_turn", json!("Stop.")),
    ] {
        let turn = crate::read(dialect, &json!({"content": content, "stop_reason": reason}));
        let mut agent = stopped_after(dialect, turn.unwrap());
        let second = |agent: &Agent| agent.request.body(agent.chat.history())["messages"][1].take();
        assert_eq!(second(&agent)["content"], content);
        agent.chat.say("Stop.").unwrap();
        assert_eq!(second(&agent)["content"], left);
    }
}

#[test]
fn a_call_that_can_get_no_result_stays_out_of_the_history() {
    let dialect = Dialect::OpenAiResponses;
    let call = json!({"type": "novel_call", "id": "1", "call_id": "1"});
    let turn = crate::read(dialect, &json!({"status": "completed", "output": [call]}));
    let mut agent = Agent::asking(dialect, tools().request(dialect).build().unwrap());
    let error = agent.run([turn.unwrap()]).unwrap_err().to_string();
    assert!(error.contains("novel_call"), "{error}");
    assert_eq!(agent.chat.history().len(), 1);
}

#[test]
fn the_model_is_told_of_an_edit_even_if_the_call_was_killed() {
    let dialect = Dialect::OpenAiChat;
    let mut agent = Agent::asking(dialect, tools().request(dialect).build().unwrap());
    let Ok(Step::Send(exchange)) = agent.step() else {
        panic!("there is nothing to send")
    };
    exchange
        .receive(calling(dialect, &[("dig", r#"{"bed": 1}"#)]))
        .unwrap();
    let Ok(Step::Wait(calls)) = agent.step() else {
        panic!("nothing waits")
    };
    let edit = json!({"bed": 7, "code": "hunter2"});
    agent
        .chat
        .approve_edited(calls[0].key(), &edit, &agent.tools)
        .unwrap();

    let (call, mut saves) = (Call::new(), Vec::new());
    let save = |chat| ready(serde_json::to_string(&chat).map(|text| saves.push(text)));
    let step = agent
        .chat
        .step(&agent.tools, &agent.request, &agent.garden, &call, save);
    assert!(block_on(step).is_ok());
    agent.chat = serde_json::from_str(&saves[0]).unwrap();
    agent.run([Turn::new(dialect, "Dug.", [])]).unwrap();
    let told = agent.chat.history()[2]["content"].as_str().unwrap();
    assert!(
        told.contains("interrupted") && told.contains(r#""bed":7"#),
        "{told}"
    );
    assert!(!told.contains("hunter2"), "{told}");
    assert_eq!(agent.garden.runs(), "dig 7hunter2");
}
