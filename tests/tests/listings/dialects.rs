//! Listings. The providers' own SDKs judge them too, in `judges/`.

use contract_core::prelude::*;
use contract_core::{Catalog, CatalogError, Definition, ListingOptions, McpRevision, Options};
use contract_tests::schemas::Schemas;
use contract_tests::values::Values;
use contract_tests::{judge, rounds};
use serde_json::{Value, json};

/// Gemini's OpenAPI form as JSON Schema, for the judge.
pub fn from_open_api(schema: &Value) -> Value {
    let mut converted = schema.clone();
    for (keyword, value) in converted.as_object_mut().unwrap() {
        match (keyword.as_str(), &mut *value) {
            ("type", Value::String(name)) => *name = name.to_lowercase(),
            ("items", _) => *value = from_open_api(value),
            ("anyOf", Value::Array(all)) => all
                .iter_mut()
                .for_each(|inner| *inner = from_open_api(inner)),
            ("properties", Value::Object(all)) => all
                .values_mut()
                .for_each(|inner| *inner = from_open_api(inner)),
            _ => {}
        }
    }
    if schema["nullable"] == true {
        json!({"anyOf": [converted, {"type": "null"}]})
    } else {
        converted
    }
}

/// Whether a loss at one place can be the cause of an issue at another: one is under the other.
/// In a union, a loss in one branch can surface as the issues of the closest other.
fn is_related(loss: &str, issue: &str, in_union: bool) -> bool {
    loss.split('/')
        .zip(issue.split('/'))
        .take(if in_union { 2 } else { usize::MAX })
        .all(|(a, b)| a == b || a == "*")
}

/// Whatever fits an exported schema decodes, or fails on a listed loss. Gives how many values fitted.
pub fn round_trip(catalog: &Catalog, dialect: Dialect, tries: u64) -> usize {
    let (listing, mut fitted) = (catalog.listing(dialect), 0);
    assert_eq!(listing.entries().len(), catalog.iter().len());
    for (tool, entry) in catalog.iter().zip(listing.entries()) {
        let schema = if dialect == Dialect::GeminiOpenApi {
            from_open_api(entry.input_schema())
        } else {
            entry.input_schema().clone()
        };
        let is_rule = |keyword: &str| {
            !["strict", "name", "default", "examples", "deprecated"].contains(&keyword)
        };
        let losses = Vec::from_iter(
            listing
                .losses()
                .iter()
                .filter(|loss| loss.tool() == tool.name() && is_rule(loss.keyword())),
        );
        let (judge, written) = (judge(&schema), tool.input().to_schema().to_string());
        for sent in (0..tries)
            .map(|seed| Values::new(seed).near(&schema))
            .filter(|sent| judge.is_valid(sent))
        {
            fitted += 1;
            for issue in tool
                .input()
                .decode_with(&sent, &Options::default().allow_lookalikes())
                .err()
                .iter()
                .flat_map(|invalid| invalid.issues())
            {
                // A loss inside a definition is listed once, at the first place that refers to it.
                let is_listed = losses.iter().any(|loss| {
                    is_related(
                        loss.path(),
                        &issue.path().to_string(),
                        written.contains("Of\""),
                    ) || schema.get("$defs").is_some()
                });
                assert!(
                    is_listed,
                    "{dialect:?}: {sent}: {issue}\nlosses: {losses:?}\nexported: {schema}\ncontract: {written}"
                );
            }
        }
    }
    fitted
}

fn single(input: Shape) -> Catalog {
    let mut catalog = Catalog::new();
    catalog
        .add(Definition::new("tool", "Does it.", input))
        .unwrap();
    catalog
}

#[test]
fn what_a_model_may_send_decodes_or_fails_on_a_listed_loss() {
    let awkward = crate::catalog_of(&crate::awkward());
    for &dialect in Dialect::ALL {
        assert!(round_trip(&awkward, dialect, 60) > 200);
        let random =
            (0..rounds(120)).filter_map(|seed| Shape::from_schema(&Schemas::new(seed).tool()).ok());
        assert!(
            random
                .map(|input| round_trip(&single(input), dialect, 12))
                .sum::<usize>()
                > 200
        );
    }
}

fn constrained() -> Catalog {
    single(Shape::object([
        (
            "tags",
            Shape::array(Shape::string().max_length(9))
                .unique()
                .describe("Labels."),
        ),
        ("limit", Shape::integer().exclusive_minimum(0).default(5)),
    ]))
}

#[test]
fn openai_strict_requires_all_and_moves_the_rest_into_words() {
    let listing = constrained().listing(Dialect::OpenAiResponses);
    let parameters = json!({
        "type": "object",
        "properties": {
            "tags": {"type": "array", "description": "Labels. (uniqueItems: true)", "items": {"type": "string", "maxLength": 9}},
            "limit": {"description": "(default: 5)", "anyOf": [{"type": "integer", "exclusiveMinimum": 0}, {"type": "null"}]},
        },
        "required": ["tags", "limit"],
        "additionalProperties": false,
    });
    assert_eq!(
        listing.tools(),
        &json!([{"type": "function", "name": "tool", "description": "Does it.", "parameters": parameters, "strict": true}])
    );
    let losses = Vec::from_iter(
        listing
            .losses()
            .iter()
            .map(|loss| (loss.path(), loss.keyword())),
    );
    assert_eq!(losses, [("/tags", "uniqueItems"), ("/limit", "default")]);
    let loose = constrained().listing_with(
        Dialect::OpenAiResponses,
        ListingOptions::new().without_strict(),
    );
    assert_eq!(
        (&loose.tools()[0]["strict"], loose.losses()),
        (&json!(false), &[][..])
    );
}

#[test]
fn gemini_has_both_fields() {
    let declaration =
        |dialect| constrained().listing(dialect).tools()[0]["functionDeclarations"][0].clone();
    assert_eq!(
        declaration(Dialect::GeminiOpenApi)["parameters"]["properties"]["limit"],
        json!({"type": "INTEGER", "minimum": 1, "default": 5})
    );
    assert_eq!(
        declaration(Dialect::Gemini)["parametersJsonSchema"]["properties"]["tags"]["items"]["description"],
        "(maxLength: 9)"
    );
}

#[test]
fn strict_is_off_with_a_reason_for_what_does_not_fit() {
    let deep = (0..11).fold(Shape::boolean(), |inner, _| Shape::object([("a", inner)]));
    let reasons = [
        (Shape::map(Shape::integer()), "/a is a map with free keys"),
        (Shape::unknown(), "/a takes any value"),
        (
            Shape::string().nullable().optional(),
            "/a tells absent from null",
        ),
        (Shape::enumeration(0..1001), "1001 enum values"),
        (deep, "12 levels"),
    ];
    for (shape, reason) in reasons {
        let listing = single(Shape::object([("a", shape)])).listing(Dialect::OpenAiChat);
        assert_eq!(listing.tools()[0]["function"]["strict"], false);
        assert!(
            listing.losses()[0].keyword() == "strict"
                && listing.losses()[0].to_string().contains(reason),
            "{:?}",
            listing.losses()
        );
    }
}

#[test]
fn anthropic_budgets_are_for_the_whole_request() {
    let strict = |optional: usize| {
        let mut catalog = Catalog::new();
        for index in 0..30 {
            let input = Shape::object(
                (0..optional).map(|at| (format!("p{at}"), Shape::string().optional())),
            );
            catalog
                .add(Definition::new(&format!("t{index}"), "Does it.", input))
                .unwrap();
        }
        catalog
            .listing(Dialect::Anthropic)
            .entries()
            .iter()
            .filter(|entry| entry.is_strict())
            .count()
    };
    assert_eq!([strict(0), strict(5)], [20, 4]);
}

#[test]
fn mcp_follows_the_revision() {
    let mut hints = contract_core::Hints::default();
    hints.read_only = Some(true);
    let mut catalog = Catalog::new();
    let definition = Definition::new("list", "Lists.", Shape::object::<&str>([]))
        .with_title("List")
        .with_hints(hints);
    catalog
        .add(definition.with_output(Shape::array(Shape::string())))
        .unwrap();
    let at = |date| {
        catalog
            .listing(Dialect::McpAt(McpRevision::at(date)))
            .tools()[0]
            .clone()
    };
    let keys = |date| Vec::from_iter(at(date).as_object().unwrap().keys().cloned()).join(" ");
    assert_eq!(keys("2024-11-05"), "name description inputSchema");
    assert_eq!(
        at("2025-03-26")["annotations"],
        json!({"title": "List", "readOnlyHint": true})
    );
    assert_eq!(
        at("2025-06-18")["outputSchema"]["properties"]["result"]["type"],
        "array"
    );
    assert_eq!(
        (
            &at("2026-07-28")["outputSchema"]["type"],
            &at("2030-01-01")["title"]
        ),
        (&json!("array"), &json!("List"))
    );
}

#[test]
fn a_refused_name_gets_a_stand_in_that_leads_back() {
    let catalog = Catalog::from_listing(
        &json!([{"name": "files.read"}, {"name": "files:read"}, {"name": "x".repeat(70)}]),
    )
    .unwrap();
    for (entry, tool) in catalog
        .listing(Dialect::OpenAiChat)
        .entries()
        .iter()
        .zip(catalog.iter())
    {
        assert!(entry.name().len() <= 64 && !entry.name().contains(['.', ':']));
        assert_eq!(catalog.get(entry.name()).unwrap().name(), tool.name());
    }
    assert_eq!(
        catalog.listing(Dialect::Mcp).entries()[0].name(),
        "files.read"
    );
}

#[test]
fn every_dialect_reads_back() {
    for &dialect in Dialect::ALL {
        let catalog = Catalog::from_listing(constrained().listing(dialect).tools()).unwrap();
        let input = catalog.get("tool").unwrap().input();
        assert!(
            input.decode(r#"{"tags": [], "limit": 1}"#).is_ok()
                && input.decode(r#"{"tags": 1, "limit": 1}"#).is_err(),
            "{dialect:?}"
        );
    }
}

#[test]
fn an_input_with_a_part_that_takes_no_object_is_refused_in_any_order() {
    let (keyed, list) = (
        json!({"required": ["k"]}),
        json!({"type": "array", "minItems": 1}),
    );
    let add = |parts: Value| {
        let nested = json!({"$ref": "#/$defs/all", "$defs": {"all": {"allOf": parts}}});
        [json!({"allOf": parts}), nested].map(|schema| {
            Catalog::new().add(Definition::new(
                "t",
                "",
                Shape::from_schema(&schema).unwrap(),
            ))
        })
    };
    let refused = Err(CatalogError::InputNotObject("t".into()));
    for parts in [
        json!([keyed, list]),
        json!([list, keyed]),
        json!([{"type": "object"}, list]),
    ] {
        assert_eq!(add(parts), [refused.clone(), refused.clone()]);
    }
    assert_eq!(add(json!([keyed, {"minItems": 1}])), [Ok(()), Ok(())]);
}
