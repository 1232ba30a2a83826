//! Searching a catalog, and tools that a model sees only once it has found them.

use contract_core::prelude::*;
use contract_core::{Call, Catalog, Definition};
use pollster::block_on;
use serde_json::{Value, json};

use crate::requests::toolset_of;

fn garden() -> Toolset {
    let tools = [
        ("clock", "Tell the time."),
        ("beds.water", "Pour water on a bed."),
        ("pruneTrees", "Cut branches back."),
        ("tianqi", "查询明天的天气"),
        ("poliv", "Включить полив газона"),
    ];
    let input = Shape::object([("litres", Shape::integer().optional())]);
    toolset_of(tools.map(|(name, description)| Definition::new(name, description, input.clone())))
        .defer(|tool| tool.name() != "clock")
}

#[test]
fn a_search_reads_names_descriptions_and_parameters_in_any_script() {
    let tools = garden();
    let best = |query| {
        tools
            .catalog()
            .search(query, 1)
            .first()
            .map(|tool| tool.name())
    };
    assert_eq!(best("pruning a tree"), Some("pruneTrees"));
    assert_eq!(best("天气怎么样"), Some("tianqi"));
    assert_eq!(best("ПОЛИВ"), Some("poliv"));
    assert_eq!((best("rocket"), best("")), (None, None));
    assert_eq!(tools.catalog().search("litres", 9).len(), 5);
    assert!(
        tools.catalog().search("litres", 0).is_empty() && Catalog::new().search("a", 5).is_empty()
    );
}

#[test]
fn a_word_is_found_whatever_its_capitals() {
    let tools = [
        ("getYouTubeVideo", "Fetch a clip."),
        ("slides", "Make a PowerPoint deck on GitHub."),
        ("power", "Point at the tube, at a hub or at a Straße."),
        ("repo", "Clone from github."),
    ];
    let tools = toolset_of(
        tools.map(|(name, text)| Definition::new(name, text, Shape::object::<&str>([]))),
    );
    for (word, expected) in [
        ("YouTube", &["getYouTubeVideo"][..]),
        ("PowerPoint", &["slides"]),
        ("GitHub", &["repo", "slides"]),
        ("Straße", &["power"]),
        ("getYouTubeVideo", &["getYouTubeVideo"]),
    ] {
        for query in [word.to_owned(), word.to_lowercase(), word.to_uppercase()] {
            let found: Vec<_> = tools
                .catalog()
                .search(&query, 5)
                .into_iter()
                .map(Definition::name)
                .collect();
            assert_eq!(found, expected, "{query}");
        }
    }
}

#[test]
fn the_search_tool_names_servers_and_topics_in_bounded_space() {
    let description = |tools: Toolset| {
        let request = tools
            .defer(|_| true)
            .request(Dialect::Ollama)
            .build()
            .unwrap();
        request.fields()["tools"][0]["function"]["description"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let server = |names: &[&str]| {
        toolset_of(
            names
                .iter()
                .map(|name| Definition::new(name, "Do.", Shape::object::<&str>([]))),
        )
    };
    let tools = server(&["ring_bell"]).merge(
        "forge",
        server(&["get_issue", "list_issues", "createBranch"]),
    );
    let said = description(tools.unwrap());
    assert!(
        said.ends_with("\n- ring, bell\n- forge: issue, branch"),
        "{said}"
    );

    let many = (0..300).try_fold(Toolset::new(), |all, n| {
        all.merge(&format!("s{n}"), server(&["aa_bb_cc_dd"]))
    });
    let said = description(many.unwrap());
    assert!(
        said.len() < 2500 && said.ends_with("and 200 more servers"),
        "{said}"
    );
}

fn answer(tools: &Toolset, dialect: Dialect, response: Value) -> Vec<Value> {
    let turn = tools.read(dialect, &response).unwrap();
    [
        turn.messages(),
        block_on(tools.answer_turn(&(), &turn, &Call::new())),
    ]
    .concat()
}

#[test]
fn found_tools_are_appended_and_survive_a_restart() {
    let search = |query: &str| {
        let call = json!({"function": {"name": "search_tools", "arguments": {"query": query}}});
        answer(
            &garden(),
            Dialect::Ollama,
            json!({"message": {"role": "assistant", "tool_calls": [call]}, "done_reason": "stop"}),
        )
    };
    // Each request comes from a new toolset, as after a restart.
    let listed = |history: &[Value]| {
        garden()
            .request(Dialect::Ollama)
            .build()
            .unwrap()
            .body(history)["tools"]
            .as_array()
            .unwrap()
            .clone()
    };
    let names = |tools: &[Value]| {
        Value::from_iter(tools.iter().map(|tool| tool["function"]["name"].clone()))
    };
    let mut history = search("cut branches");
    assert_eq!(names(&listed(&[])), json!(["clock", "search_tools"]));
    let first = listed(&history);
    assert_eq!(
        names(&first),
        json!(["clock", "search_tools", "pruneTrees"])
    );
    history.extend([search("water or prune"), search("rocket")].concat());
    let second = listed(&history);
    assert!(second.len() == 4 && second.starts_with(&first));
    let name = second[3]["function"]["name"].as_str().unwrap();
    assert!(json!(history).to_string().contains(name) && garden().get(name).is_some());
}

#[test]
fn providers_that_can_defer_get_every_tool_and_a_search() {
    let tools = garden();
    for (dialect, kind) in [
        (Dialect::Anthropic, "tool_search_tool_bm25_20251119"),
        (Dialect::OpenAiResponses, "tool_search"),
    ] {
        let request = tools.request(dialect).force("poliv").build().unwrap();
        let listed = request.fields()["tools"].as_array().unwrap();
        let deferred = listed.iter().filter(|tool| tool["defer_loading"] == true);
        assert_eq!(
            (listed.len(), deferred.count(), &listed[5]["type"]),
            (6, 3, &json!(kind))
        );
    }
}

#[test]
fn their_client_side_searches_are_answered_in_their_own_forms() {
    let tools = garden();
    let local = |dialect| {
        tools
            .request(dialect)
            .search_locally()
            .build()
            .unwrap()
            .fields()["tools"][5]
            .clone()
    };
    assert_eq!(local(Dialect::Anthropic)["name"], "search_tools");
    let call =
        json!({"type": "tool_use", "id": "1", "name": "search_tools", "input": {"query": "prune"}});
    let messages = answer(
        &tools,
        Dialect::Anthropic,
        json!({"content": [call], "stop_reason": "tool_use"}),
    );
    assert_eq!(
        messages[1]["content"][0]["content"],
        json!([{"type": "tool_reference", "tool_name": "pruneTrees"}])
    );

    assert_eq!(local(Dialect::OpenAiResponses)["execution"], "client");
    let call = json!({"type": "tool_search_call", "call_id": "1", "execution": "client", "status": "completed", "arguments": {"query": "prune"}});
    let messages = answer(
        &tools,
        Dialect::OpenAiResponses,
        json!({"output": [call], "status": "completed"}),
    );
    assert_eq!(messages[0], call);
    assert_eq!(
        (&messages[1]["type"], &messages[1]["tools"][0]["name"]),
        (&json!("tool_search_output"), &json!("pruneTrees"))
    );
}
