//! No schema may hurt a server. Test threads have 2 MB stacks, and these run in a debug build.

use contract_core::prelude::*;
use contract_core::{Catalog, Change, Definition, Diff, Impact, Side};
use contract_tests::deep::Deep;
use serde_json::{Value, json};

/// Reads the shape in every way that there is.
/// Returns the diff against the same shape with another description.
fn use_everywhere(shape: &Shape) -> Diff {
    let mut catalog = Catalog::new();
    catalog
        .add(Definition::new(
            "tool",
            "Does it.",
            Shape::object([("a", shape.clone())]),
        ))
        .unwrap();
    for &dialect in Dialect::ALL {
        assert!(catalog.listing(dialect).tools().to_string().len() < 10 << 20);
    }
    assert!(catalog.to_typescript(None).len() < 10 << 20);
    assert!(
        catalog
            .get("tool")
            .unwrap()
            .input()
            .decode("{}")
            .unwrap_err()
            .to_string()
            .len()
            < 8000
    );
    assert!(Diff::of_shapes(shape, &Shape::string(), Side::Input).is_breaking());
    let reworded = Diff::of_shapes(shape, &shape.clone().describe("Changed."), Side::Input);
    assert!(!reworded.changes().is_empty());
    reworded
}

#[test]
fn deep_schemas_are_used_or_refused() {
    let wraps: [fn(Value) -> Value; 3] = [
        |inner| {
            Value::from_iter([
                ("type", "object".into()),
                ("properties", Value::from_iter([("a", inner)])),
            ])
        },
        |inner| Value::from_iter([("type", "array".into()), ("items", inner)]),
        |inner| {
            Value::from_iter([(
                "anyOf",
                Value::Array(vec![json!({"type": "boolean"}), inner]),
            )])
        },
    ];
    for wrap in wraps {
        use_everywhere(&Shape::from_schema(&Deep::new(127, wrap).0).unwrap());
        assert!(
            Shape::from_schema(&Deep::new(50_000, wrap).0)
                .unwrap_err()
                .to_string()
                .contains("128 levels")
        );
    }
}

#[test]
fn a_long_chain_of_definitions_is_no_deep_schema() {
    let chain = |count: usize, wrap: fn(Value) -> Value, last: Value| {
        let next = |n: usize| wrap(json!({"$ref": format!("#/$defs/d{}", n + 1)}));
        let all = (0..count).map(next).chain([last]).enumerate();
        let definitions = Value::from_iter(all.map(|(n, it)| (format!("d{n}"), it)));
        json!({"$ref": "#/$defs/d0", "$defs": definitions})
    };
    let inside = |next| json!({"type": "object", "properties": {"a": next}});
    let nested = |leaf| (0..100).fold(leaf, |inner: Value, _| json!({"a": inner}));
    let (old, new) = (
        chain(200, inside, json!({})),
        chain(200, inside, json!(false)),
    );
    let shape = Shape::from_schema(&old).unwrap();
    assert!(shape.decode(&nested(json!({}))).is_ok() && shape.decode(&nested(json!(1))).is_err());
    assert!(!use_everywhere(&shape).is_breaking() && of_schemas(&old, &new).is_breaking());

    let beside = |next| json!({"anyOf": [{"type": "boolean"}, next]});
    let error = Shape::from_schema(&chain(1000, beside, json!({}))).unwrap_err();
    assert!(error.to_string().contains("without describing any value"));
}

#[test]
fn references_that_double_at_each_level_stay_small() {
    let doubling: [fn(Value) -> Value; 3] = [
        |next| json!({"type": "object", "properties": {"l": next, "r": next}, "required": ["l", "r"]}),
        |next| json!({"anyOf": [next, next]}),
        |next| json!({"allOf": [next, next]}),
    ];
    for double in doubling {
        let levels = (0..40).map(|level| {
            (
                format!("d{level}"),
                double(json!({"$ref": format!("#/$defs/d{}", level + 1)})),
            )
        });
        let definitions = Value::from_iter(
            levels.chain([("d40".to_owned(), json!({"type": "integer", "minimum": 1}))]),
        );
        let shape =
            Shape::from_schema(&json!({"$ref": "#/$defs/d0", "$defs": definitions})).unwrap();
        assert!(shape.decode("0").is_err());
        let reworded = use_everywhere(&shape);
        assert!(!reworded.is_breaking(), "{reworded}");
    }
}

fn of_schemas(old: &Value, new: &Value) -> Diff {
    let [old, new] = [old, new].map(|schema| Shape::from_schema(schema).unwrap());
    Diff::of_shapes(&old, &new, Side::Input)
}

#[test]
fn witnesses_stop_at_their_budget_and_changes_do_not() {
    let [old, new] = [9, 5].map(|max| {
        Shape::object((0..1000).map(|n| (format!("p{n}"), Shape::integer().maximum(max))))
    });
    let diff = Diff::of_shapes(&old, &new, Side::Input);
    let witnesses = Vec::from_iter(diff.changes().iter().filter_map(|change| change.witness()));
    assert_eq!(diff.changes().len(), 1000);
    assert!((1..100).contains(&witnesses.len()), "{}", witnesses.len());
    assert!(
        witnesses
            .iter()
            .all(|value| old.decode(*value).is_ok() && new.decode(*value).is_err())
    );
}

/// Definitions that each hold any of them, untagged, in the given order.
fn entangled(prefix: &str, order: &[usize], last: Value) -> Value {
    let any = json!({"anyOf": Value::from_iter(order.iter().map(|n| json!({"$ref": format!("#/$defs/{prefix}{n}")})))});
    let definitions = (0..order.len()).map(|n| {
        let own = if n + 1 == order.len() {
            last.clone()
        } else {
            json!({"type": "integer"})
        };
        let properties = json!({"next": any, format!("own{n}"): own});
        (
            format!("{prefix}{n}"),
            json!({"type": "object", "properties": properties}),
        )
    });
    json!({"type": "object", "properties": {"root": any}, "$defs": Value::from_iter(definitions)})
}

#[test]
fn definitions_that_refer_to_each_other_are_compared_to_the_end() {
    for count in [4, 12] {
        let order = Vec::from_iter(0..count);
        let reversed = Vec::from_iter((0..count).rev());
        let old = entangled("d", &order, json!({"type": "integer"}));
        for (prefix, order) in [
            ("d", &order),
            ("d", &reversed),
            ("renamed", &order),
            ("renamed", &reversed),
        ] {
            let changed = |last| of_schemas(&old, &entangled(prefix, order, last));
            let reworded = changed(json!({"type": "integer", "description": "New."}));
            let impacts = Vec::from_iter(reworded.changes().iter().map(|change| change.impact()));
            assert!(
                !impacts.is_empty() && impacts.iter().all(|it| *it == Impact::Wording),
                "{reworded}"
            );
            let narrowed = changed(json!({"type": "integer", "minimum": 1})).to_string();
            assert!(
                narrowed.contains("is an integer >= 1") && !narrowed.contains("too large"),
                "{narrowed}"
            );
        }
    }
}

#[test]
fn a_long_choice_is_compared_unless_all_of_it_moved() {
    let choice = |tags: &mut dyn Iterator<Item = usize>| {
        let branch = |tag| Shape::object([("kind", Shape::enumeration([tag]))]);
        Shape::union(tags.map(branch))
    };
    let old = choice(&mut (1..3000));
    let longer = Diff::of_shapes(&old, &choice(&mut (0..3000)), Side::Input);
    assert!(
        longer
            .to_string()
            .ends_with("0 breaking, 1 safe, 0 wording")
    );
    let reversed = Diff::of_shapes(&old, &choice(&mut (1..3000).rev()), Side::Input);
    assert_eq!(reversed.changes().len(), 1);
    assert!(reversed.to_string().contains("too large to compare"));
}

#[test]
fn a_break_at_the_end_of_doubling_required_references_is_told() {
    let doubling = |levels: usize, leaf: Value| {
        let level = |n: usize| {
            let next = json!({"$ref": format!("#/$defs/d{}", n + 1)});
            json!({"type": "object", "properties": {"a": next, "b": next}, "required": ["a", "b"]})
        };
        let all = (0..levels).map(level).chain([leaf]).enumerate();
        let definitions = Value::from_iter(all.map(|(n, it)| (format!("d{n}"), it)));
        json!({"$ref": "#/$defs/d0", "$defs": definitions})
    };
    for levels in [10, 40] {
        let old = doubling(levels, json!({"type": "integer"}));
        let new = doubling(levels, json!({"type": "integer", "minimum": 1}));
        let diff = of_schemas(&old, &new);
        let is_narrowing = |change: &Change| change.message().ends_with("is an integer >= 1");
        assert!(diff.is_breaking() && diff.changes().iter().all(is_narrowing));
    }
}
