//! Diffs in which an old call stays valid and does something else.

use contract_core::prelude::*;
use contract_core::{Catalog, Diff, Impact, Side};
use serde_json::{Value, json};

fn impacts(diff: &Diff) -> Vec<Impact> {
    diff.changes()
        .iter()
        .map(|change| change.impact())
        .collect()
}

fn of_input(old: Shape, new: Shape) -> Diff {
    Diff::of_shapes(
        &Shape::object([("a", old)]),
        &Shape::object([("a", new)]),
        Side::Input,
    )
}

#[test]
fn it_sorts_between_breaking_and_safe() {
    use Impact::{Behaviour, Breaking, Safe, Wording};
    assert!(Breaking < Behaviour && Behaviour < Safe && Safe < Wording);
}

#[test]
fn hints_that_warn_of_more_alter_behaviour() {
    let diff = |old: &Value, new: &Value| {
        let [old, new] = [old, new].map(|hints| {
            let tool =
                json!({"name": "t", "inputSchema": {"type": "object"}, "annotations": hints});
            Catalog::from_listing(&json!([tool])).unwrap()
        });
        Diff::of_catalogs(&old, &new)
    };
    for (mild, harsh) in [
        (
            json!({"readOnlyHint": true}),
            json!({"destructiveHint": true}),
        ),
        (
            json!({"readOnlyHint": true}),
            json!({"destructiveHint": false, "idempotentHint": true}),
        ),
        (json!({"destructiveHint": false}), json!({})),
        (json!({"idempotentHint": true}), json!({})),
        (
            json!({"readOnlyHint": true, "openWorldHint": false}),
            json!({"readOnlyHint": true}),
        ),
    ] {
        let (worse, better) = (diff(&mild, &harsh), diff(&harsh, &mild));
        assert!(
            worse.is_breaking() && !better.is_breaking(),
            "{mild} and {harsh}"
        );
        assert_eq!(
            [impacts(&worse), impacts(&better)],
            [[Impact::Behaviour], [Impact::Safe]]
        );
    }
    let spelled_out =
        json!({"readOnlyHint": false, "destructiveHint": true, "openWorldHint": true});
    assert_eq!(impacts(&diff(&json!({}), &spelled_out)), [Impact::Safe]);
}

#[test]
fn a_default_alters_behaviour_where_an_old_call_could_get_it() {
    let number = || Shape::number().nullable();
    for (old, new, alters) in [
        (number().default(5), number().default(9), true),
        (number().default(5), number().optional(), true),
        (number().optional(), number().default(5), true),
        (number(), number().default(5), false),
        (number().default(5), number().default(5.0), false),
        (number().optional(), number().default(Value::Null), false),
    ] {
        let diff = of_input(old, new);
        assert_eq!(diff.is_breaking(), alters, "{diff}");
        assert!(!impacts(&diff).contains(&Impact::Breaking));
    }
    let [old, new] = [5, 9].map(|default| Shape::object([("a", number().default(default))]));
    assert!(!Diff::of_shapes(&old, &new, Side::Output).is_breaking());
}

#[test]
fn a_changed_default_is_found_wherever_it_is_filled_in() {
    type Place = fn(Value) -> Value;
    let places: [(Place, Value); 9] = [
        (|it| json!({"items": it}), json!([{}])),
        (|it| json!({"prefixItems": [it]}), json!([{}])),
        (|it| json!({"additionalProperties": it}), json!({"x": {}})),
        (
            |it| json!({"patternProperties": {"^x": it}}),
            json!({"x": {}}),
        ),
        (|it| json!({"anyOf": [{"type": "null"}, it]}), json!({})),
        (|it| json!({"oneOf": [{"required": ["x"]}, it]}), json!({})),
        (|it| json!({"allOf": [{"maxProperties": 3}, it]}), json!({})),
        (
            |it| json!({"allOf": [it], "unevaluatedProperties": false}),
            json!({}),
        ),
        (
            |it| json!({"$ref": "#/$defs/a", "$defs": {"a": it}}),
            json!({}),
        ),
    ];
    for (place, sent) in places {
        let [old, new] = [5, 9].map(|default| {
            let inner = json!({"type": "object", "properties": {"keep": {"default": default}}});
            Shape::from_schema(&place(inner)).unwrap()
        });
        let is_altered = old.decode(&sent).unwrap() != new.decode(&sent).unwrap();
        let diff = Diff::of_shapes(&old, &new, Side::Input);
        let found = impacts(&diff);
        assert!(!found.contains(&Impact::Breaking), "{old:?}: {diff}");
        assert!(
            !is_altered || found == [Impact::Behaviour],
            "{old:?}: {diff}"
        );
    }
}

#[test]
fn a_default_that_goes_with_its_part_alters_behaviour() {
    let part = json!({"type": "object", "properties": {"keep": {"default": 5}}});
    let [old, new] = [
        json!({"maxProperties": 3, "allOf": [part]}),
        json!({"maxProperties": 3}),
    ]
    .map(|schema| Shape::from_schema(&schema).unwrap());
    assert_ne!(old.decode("{}"), new.decode("{}"));
    assert!(Diff::of_shapes(&old, &new, Side::Input).is_breaking());
}

#[test]
fn an_argument_that_is_now_ignored_alters_behaviour() {
    let flag = |name| Shape::object([(name, Shape::boolean().optional())]);
    let renamed = Diff::of_shapes(&flag("dry_run"), &flag("preview"), Side::Input);
    let expected = "behaviour: input /dry_run: an optional property was removed, or renamed to \"preview\"; calls that send it still pass, but it is ignored
safe: input /preview: an optional property was added
0 breaking, 1 behaviour, 1 safe, 0 wording";
    assert_eq!(renamed.to_string(), expected);
    assert!(renamed.is_breaking());
    assert!(!Diff::of_shapes(&flag("dry_run"), &flag("preview"), Side::Output).is_breaking());
}

#[test]
fn no_diff_shows_a_secret() {
    let key = |default: &str| Shape::string().default(default).example(default);
    let inside = |shape| Shape::object([("key", shape)]);
    let exact = || Shape::string().pattern("^(?=h)[a-z]+.$").unwrap();
    for (old, new, alters) in [
        (key("hunter1").secret(), key("hunter2").secret(), true),
        (key("hunter1"), key("hunter2").secret(), true),
        (key("hunter1"), key("hunter1").secret(), false),
        (Shape::string().optional(), key("hunter1").secret(), false),
        (
            inside(key("hunter1")),
            inside(Shape::string().optional()).secret(),
            true,
        ),
        (
            inside(key("hunter1")).secret(),
            inside(key("hunter2")).secret(),
            true,
        ),
        (
            exact().example("hunter1"),
            exact().max_length(3).secret(),
            true,
        ),
    ] {
        let diff = of_input(old, new);
        let shown = format!("{diff}{}", json!(diff.changes()));
        assert!(
            !shown.contains("hunter1") && !shown.contains("hunter2"),
            "{shown}"
        );
        assert_eq!(diff.is_breaking(), alters, "{diff}");
    }
}
