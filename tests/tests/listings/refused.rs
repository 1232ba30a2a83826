//! What providers refuse: exports avoid it, and lint finds it.

use contract_core::{Catalog, Definition, Dialect, ListingOptions, Shape};
use contract_tests::judge;
use contract_tests::schemas::Schemas;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{
    assert_exports_pass_lint, catalog_of, findings, listing_of, listing_with, lost, rejected,
    seeded,
};

const OPENAI: &[Dialect] = &[Dialect::OpenAiChat, Dialect::OpenAiResponses];
const GEMINI: &[Dialect] = &[Dialect::Gemini, Dialect::GeminiOpenApi];

fn rejected_tool(name: &str) -> Value {
    let tools = rejected()["tools"].take();
    let mut all = tools.as_array().unwrap().iter();
    json!([all.find(|tool| tool["name"] == name).unwrap()])
}

#[test]
fn each_rejected_tool_is_found_and_avoided() {
    let cases = [
        ("name_bed", OPENAI, "/title pattern"),
        ("save_plan", OPENAI, "/file pattern"),
        ("pick_pot", OPENAI, "/size enum"),
        ("print_label", OPENAI, "/layout enum"),
        ("set_cover", GEMINI, "/cover enum"),
        ("query_harvest", &[Dialect::Anthropic], "properties"),
    ];
    for (name, dialects, loss) in cases {
        let listing = rejected_tool(name);
        assert!(findings(&listing, None)[0].contains("may refuse"), "{name}");
        for &dialect in dialects {
            assert!(
                findings(&listing, Some(dialect))[0].contains("may refuse"),
                "{name}"
            );
            let exported = catalog_of(&listing).listing(dialect);
            assert!(
                lost(&exported).contains(&loss.to_owned()),
                "{name}: {:?}",
                exported.losses()
            );
            let again = findings(exported.tools(), Some(dialect));
            assert!(!again.concat().contains("may refuse"), "{name}: {again:?}");
        }
    }
    assert_exports_pass_lint(&catalog_of(&rejected()));
}

#[test]
fn what_nobody_refuses_is_left_alone() {
    let listing = rejected_tool("find_seed");
    assert_eq!(findings(&listing, None), [""; 0]);
    for &dialect in Dialect::ALL {
        assert!(
            !findings(&listing, Some(dialect))
                .concat()
                .contains("refuse"),
            "{dialect}"
        );
    }
    let exported = catalog_of(&listing).listing(Dialect::OpenAiChat);
    assert!(exported.entries()[0].is_strict() && exported.losses().is_empty());
}

#[test]
fn a_bracket_in_a_class_is_escaped_at_no_loss() {
    let listing = rejected_tool("tag_tray");
    assert!(findings(&listing, Some(Dialect::OpenAiChat))[0].contains("the pattern"));
    let exported = catalog_of(&listing).listing(Dialect::OpenAiChat);
    let pattern = &exported.entries()[0].input_schema()["properties"]["tag"]["pattern"];
    assert_eq!(
        (pattern, exported.losses()),
        (&json!(r"^[a-z0-9\[\]]+$"), &[][..])
    );
}

#[test]
fn a_property_whose_name_is_refused_can_still_be_sent() {
    let properties = json!({"$top": {"type": "integer", "description": "How many."}, "crop": {"type": "string"}});
    let input = json!({"type": "object", "properties": properties, "required": ["$top"], "additionalProperties": false});
    let listing = catalog_of(&listing_of(&input)).listing(Dialect::Anthropic);
    let (entry, said) = (
        &listing.entries()[0],
        r#"required property "$top": {"type":"integer","description":"How many."}"#,
    );
    assert!(!entry.is_strict() && entry.input_schema()["properties"].get("$top").is_none());
    assert!(
        entry.input_schema()["description"]
            .as_str()
            .unwrap()
            .contains(said)
    );
    assert!(judge(entry.input_schema()).is_valid(&json!({"$top": 3})));
}

#[test]
fn patterns_beyond_a_provider_are_set_aside() {
    let keeps = |pattern: &str, dialect| {
        let listing = listing_with(&json!({"type": "string", "pattern": pattern}));
        let exported = catalog_of(&listing).listing(dialect);
        let is_kept = exported.entries()[0].input_schema()["properties"]["a"]["pattern"] == pattern;
        assert_eq!(is_kept, exported.losses().is_empty(), "{dialect} {pattern}");
        assert_eq!(
            is_kept,
            findings(&listing, Some(dialect)).is_empty(),
            "{dialect} {pattern}"
        );
        is_kept
    };
    for &dialect in Dialect::ALL {
        assert!(!keeps("a++", dialect));
        for irregular in ["a(?=b)", "(?<!a)b", r"(a)\1"] {
            let is_kept = matches!(dialect, Dialect::Mcp | Dialect::Bedrock);
            assert_eq!(keeps(irregular, dialect), is_kept);
        }
    }
}

#[test]
fn a_lost_rule_never_makes_the_export_refuse_a_valid_value() {
    let look = json!({"type": "string", "pattern": "a(?=b)"});
    for parameter in [
        json!({"not": look}),
        json!({"if": look, "then": false}),
        json!({"oneOf": [look, {"type": "string", "maxLength": 3}]}),
    ] {
        let listing = catalog_of(&listing_with(&parameter))
            .listing_with(Dialect::OpenAiChat, ListingOptions::new().without_strict());
        assert!(
            judge(listing.entries()[0].input_schema()).is_valid(&json!({"a": "x"})),
            "{parameter}"
        );
        assert!(!listing.losses().is_empty());
    }
}

fn tools(count: usize) -> Catalog {
    let mut catalog = Catalog::new();
    for index in 0..count {
        let tool = Definition::new(&format!("t{index}"), "Does it.", Shape::object::<&str>([]));
        catalog.add(tool).unwrap();
    }
    catalog
}

#[test]
fn a_wrong_number_of_tools_is_a_loss_and_a_finding() {
    let report = |count, dialect| {
        let listing = tools(count).listing(dialect);
        (lost(&listing), findings(listing.tools(), Some(dialect)))
    };
    let too_many =
        "warning: t128: OpenAI Chat takes at most 128 tools in a request, and there are 129";
    assert_eq!(
        report(129, Dialect::OpenAiChat),
        (vec!["tools".into()], vec![too_many.into()])
    );
    assert_eq!(report(0, Dialect::Bedrock).0, ["tools"]);
    assert_eq!(report(0, Dialect::Bedrock).1.len(), 1);
    for (count, dialect) in [(128, Dialect::OpenAiChat), (513, Dialect::Gemini)] {
        assert_eq!(report(count, dialect), (vec![], vec![]));
    }
    let declarations = Value::from_iter(
        tools(513)
            .listing(Dialect::Gemini)
            .entries()
            .iter()
            .map(|it| it.json().clone()),
    );
    assert_eq!(
        findings(
            &json!([{"functionDeclarations": declarations}]),
            Some(Dialect::Gemini)
        ),
        ["error: t512: Gemini may refuse more than 512 tools in one `functionDeclarations`"]
    );
}

#[test]
fn choices_pass_our_own_lint() {
    let (a, b) = (json!({"required": ["a"]}), json!({"required": ["b"]}));
    let (words, numbers) = (
        json!({"items": {"type": "string"}}),
        json!({"items": {"type": "number"}}),
    );
    for listing in [
        listing_of(&json!({"type": "object", "oneOf": [a, b]})),
        listing_of(&json!({"anyOf": [a, b], "properties": {"a": {}, "b": true}})),
        listing_of(&json!({"enum": [{"a": 1}, {"a": 2}]})),
        listing_with(&json!({"type": "array", "oneOf": [words, numbers]})),
        listing_with(&json!({"type": ["array", "null"], "anyOf": [words, numbers]})),
    ] {
        assert_exports_pass_lint(&catalog_of(&listing));
    }
}

#[test]
fn unevaluated_keywords_are_exported_as_what_they_come_to() {
    let part = json!({"properties": {"b": {"type": "string"}}});
    let input = json!({"type": "object", "properties": {"a": {"type": "integer"}}, "allOf": [part], "unevaluatedProperties": false});
    let catalog = catalog_of(&listing_of(&input));
    assert_exports_pass_lint(&catalog);
    let listing = catalog.listing_with(Dialect::Anthropic, ListingOptions::new().without_strict());
    let judge = judge(listing.entries()[0].input_schema());
    assert!(judge.is_valid(&json!({"a": 1, "b": "x"})) && !judge.is_valid(&json!({"c": 1})));
}

#[test]
fn recursion_written_out_grows_with_the_schema() {
    for count in [6, 24] {
        let names = || (0..count).map(|index| format!("Kind{index}"));
        let links = Value::from_iter(
            names().map(|name| (name.clone(), json!({"$ref": format!("#/$defs/{name}")}))),
        );
        let node = json!({"type": "object", "properties": links});
        let mut input = node.clone();
        input["$defs"] = Value::from_iter(names().map(|name| (name, node.clone())));
        let catalog = catalog_of(&listing_of(&input));
        let size = |dialect| catalog.listing(dialect).tools().to_string().len();
        let (unrolled, referred) = (size(Dialect::GeminiOpenApi), size(Dialect::Gemini));
        assert!(unrolled < 8 * referred, "{unrolled} for {referred}");
    }
}

#[test]
fn where_recursion_ends_the_types_and_null_stay() {
    let list = json!({"type": "array", "items": {"$ref": "#/$defs/Tree"}});
    let tree = json!({"anyOf": [{"type": "string"}, list]});
    let input = json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/Tree"}}, "$defs": {"Tree": tree}});
    let listing = catalog_of(&listing_of(&input)).listing(Dialect::GeminiOpenApi);
    let schema = crate::dialects::from_open_api(listing.entries()[0].input_schema());
    assert!(
        judge(&schema).is_valid(&json!({"a": [[["x"]], "y"]})),
        "{schema}"
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_export_passes_our_own_lint(seed: u64) {
        if let Ok(catalog) = Catalog::from_listing(&listing_of(&Schemas::new(seed).tool())) {
            assert_exports_pass_lint(&catalog);
        }
    }
}
