//! A conversation that is cut into goes on with a request that its provider takes.

use contract_core::prelude::*;
use contract_core::{ConversationError, Turn};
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
