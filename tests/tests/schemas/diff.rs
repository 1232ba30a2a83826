use std::cell::Cell;

use contract_core::prelude::*;
use contract_core::{Catalog, Diff, Impact, Side};
use contract_tests::judge;
use contract_tests::schemas::{self, seeded};
use contract_tests::values::{Values, valid_without_nulls};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

fn diff(old: &Value, new: &Value, side: Side) -> Diff {
    Diff::of_shapes(
        &Shape::from_schema(old).unwrap(),
        &Shape::from_schema(new).unwrap(),
        side,
    )
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

#[test]
fn narrowing_breaks_an_input_and_widening_an_output() {
    let tree = |leaf: &str| json!({"type": "object", "properties": {"v": {"type": leaf}, "kids": {"type": "array", "items": {"$ref": "#/properties/x"}}}});
    let variant = |tag: &str, size: &str| {
        object(
            json!({"kind": {"const": tag}, "size": {"type": size}}),
            &["kind", "size"],
        )
    };
    let wide_and_narrow = [
        (json!({"type": "number"}), json!({"type": "integer"}), "/x"),
        (
            json!({"type": "integer", "maximum": 9}),
            json!({"type": "integer", "exclusiveMaximum": 9}),
            "/x",
        ),
        (
            json!({"type": "integer", "multipleOf": 2}),
            json!({"type": "integer", "multipleOf": 4}),
            "/x",
        ),
        (
            json!({"type": "string"}),
            json!({"type": "string", "maxLength": 3}),
            "/x",
        ),
        (
            json!({"type": "string"}),
            json!({"type": "string", "pattern": "^b"}),
            "/x",
        ),
        (
            json!({"type": "string"}),
            json!({"type": "string", "format": "date"}),
            "/x",
        ),
        (json!({"enum": ["a", "b"]}), json!({"enum": ["a"]}), "/x"),
        (
            json!({"type": ["string", "null"]}),
            json!({"type": "string"}),
            "/x",
        ),
        (
            json!({"type": ["string", "integer"]}),
            json!({"type": "string"}),
            "/x",
        ),
        (json!({}), json!({"type": "string"}), "/x"),
        (
            json!({"type": "array"}),
            json!({"type": "array", "uniqueItems": true}),
            "/x",
        ),
        (
            json!({"type": "array", "items": {"type": "number"}}),
            json!({"type": "array", "items": {"type": "integer"}}),
            "/x/*",
        ),
        (
            json!({"type": "object"}),
            json!({"type": "object", "additionalProperties": false}),
            "/x",
        ),
        (
            object(json!({"a": {}}), &[]),
            object(json!({"a": {}}), &["a"]),
            "/x/a",
        ),
        (
            json!({"oneOf": [variant("a", "number"), variant("b", "number")]}),
            json!({"oneOf": [variant("b", "integer"), variant("a", "number")]}),
            "/x/size",
        ),
        (
            json!({"anyOf": [variant("a", "number"), variant("b", "number")]}),
            variant("a", "number"),
            "/x",
        ),
        (tree("number"), tree("integer"), "/x/v"),
    ];
    for (wide, narrow, path) in wide_and_narrow {
        let [wide, narrow] = [wide, narrow].map(|inner| object(json!({"x": inner}), &["x"]));
        for (old, new, side, other) in [
            (&wide, &narrow, Side::Input, Side::Output),
            (&narrow, &wide, Side::Output, Side::Input),
        ] {
            let (breaking, safe) = (diff(old, new, side), diff(old, new, other));
            let change = breaking
                .changes()
                .first()
                .unwrap_or_else(|| panic!("{old} to {new}"));
            assert_eq!(
                (change.impact(), change.path()),
                (Impact::Breaking, path),
                "{old} to {new}"
            );
            let witness = change
                .witness()
                .unwrap_or_else(|| panic!("no witness: {breaking}"));
            assert!(
                judge(&wide).is_valid(witness) && !judge(&narrow).is_valid(witness),
                "{breaking}"
            );
            assert!(
                !safe.is_breaking() && !safe.changes().is_empty(),
                "{old} to {new}: {safe}"
            );
        }
    }
}

#[test]
fn entries_under_the_same_key_pattern_are_compared() {
    let [wide, narrow] = [9, 5].map(|max| {
        json!({"type": "object", "patternProperties": {"^x": {"type": "integer", "maximum": max}}})
    });
    assert!(!diff(&narrow, &wide, Side::Input).is_breaking());
    let narrowed = diff(&wide, &narrow, Side::Input);
    assert_eq!(narrowed.changes()[0].path(), "/*");
    assert!(narrowed.changes()[0].witness().unwrap()["x"].as_i64() > Some(5));
}

#[test]
fn two_patterns_cannot_be_decided() {
    let changed = diff(
        &json!({"type": "string", "pattern": "^a+$"}),
        &json!({"type": "string", "pattern": "^a*$"}),
        Side::Input,
    );
    assert!(
        changed.is_breaking()
            && changed.to_string().contains("cannot be decided")
            && changed.changes()[0].witness().is_none()
    );
}

#[test]
fn listings_are_compared_tool_by_tool() {
    let tool = |name: &str, description: &str, limit: Value| json!({"name": name, "description": description, "inputSchema": object(json!({"limit": limit}), &[])});
    let old = json!([
        tool("find", "Finds.", json!({"type": "integer", "default": 5})),
        tool("drop", "Drops.", json!({}))
    ]);
    let new = json!([
        tool("make", "Makes.", json!({})),
        tool(
            "find",
            "Finds things.",
            json!({"type": "integer", "default": 9, "minimum": 1, "description": "How many."})
        )
    ]);
    let expected = "breaking: find input /limit: was an integer, is an integer >= 1
    no longer accepted: {\"limit\":0}
breaking: drop: the tool was removed
behaviour: find input /limit: the default was 5 and is 9, which changes calls that leave it out
safe: make: the tool was added
wording: find: the description changed
wording: find input /limit: the description changed
2 breaking, 1 behaviour, 1 safe, 2 wording";
    let [old, new] = [old, new].map(|listing| Catalog::from_listing(&listing).unwrap());
    assert_eq!(Diff::of_catalogs(&old, &new).to_string(), expected);
    assert_eq!(Diff::of_catalogs(&new, &new).to_string(), "no changes");
}

#[test]
fn a_tool_that_moves_over_from_schemars_breaks_nothing() {
    #[derive(Contract, schemars::JsonSchema)]
    #[allow(dead_code, reason = "only the schemas are looked at")]
    struct Search {
        limit: Option<u8>,
        #[serde(default)]
        tags: Option<Vec<String>>,
        inside: Option<Box<Search>>,
    }
    let old = Shape::from_schema(schemars::schema_for!(Search).as_value()).unwrap();
    let moved = Diff::of_shapes(&old, Search::input_shape(), Side::Input);
    assert!(!moved.is_breaking(), "{moved}");
    assert!(
        moved
            .to_string()
            .contains("safe: input /limit: null is no longer listed"),
        "{moved}"
    );
}

#[test]
fn a_null_that_was_a_value_or_is_now_refused_still_counts() {
    let with = |types: Value, required: &[&str]| {
        object(json!({"n": {"type": types, "default": 5}}), required)
    };
    for (required, impact) in [(&[][..], Impact::Behaviour), (&["n"], Impact::Breaking)] {
        let [old, new] =
            [json!(["integer", "null"]), json!("integer")].map(|it| with(it, required));
        assert_eq!(diff(&old, &new, Side::Input).changes()[0].impact(), impact);
    }
}

#[test]
fn a_key_that_is_respelt_is_not_said_to_pass() {
    let [old, new] =
        ["dry_run", "dryRun"].map(|key| object(json!({key: {"type": "boolean"}}), &[]));
    let respelt = diff(&old, &new, Side::Input);
    assert!(
        respelt.is_breaking() && respelt.to_string().contains("refused as a look-alike"),
        "{respelt}"
    );
}

#[test]
fn a_witness_for_a_tool_is_a_calls_whole_arguments() {
    let catalog = |schema: &Value| {
        Catalog::from_listing(
            &json!([{"name": "go", "description": "Goes.", "inputSchema": schema}]),
        )
        .unwrap()
    };
    let properties = json!({"to": {"type": "string"}});
    let (open, stricter) = (
        object(properties.clone(), &[]),
        object(properties.clone(), &["to"]),
    );
    for old in [
        json!({}),
        json!({"title": "AnyValue"}),
        json!({"properties": properties}),
        json!({"type": ["object", "null"], "properties": properties}),
        json!({"anyOf": [open, {"type": "string"}]}),
    ] {
        let same = Diff::of_catalogs(&catalog(&old), &catalog(&open));
        assert!(!same.is_breaking(), "{old}: {same}");
        let narrowed = Diff::of_catalogs(&catalog(&old), &catalog(&stricter));
        let witnesses: Vec<_> = narrowed
            .changes()
            .iter()
            .filter_map(|it| it.witness())
            .collect();
        assert_eq!(witnesses, [&json!({})], "{old}: {narrowed}");
    }
}

#[test]
fn a_change_called_safe_refuses_nothing_that_was_valid() {
    let (safe, witnesses) = (Cell::new(0), Cell::new(0));
    let cases = (schemas::tool(), schemas::edit(), 0..1000_u64);
    let outcome = TestRunner::new(seeded(500)).run(&cases, |(old, edit, seed)| {
        let mut new = old.clone();
        edit.apply(&mut new);
        let (old_judge, new_judge) = (judge(&old), judge(&new));
        for (side, source, source_judge, other_judge) in [
            (Side::Input, &old, &old_judge, &new_judge),
            (Side::Output, &new, &new_judge, &old_judge),
        ] {
            let changes = diff(&old, &new, side);
            for witness in changes
                .changes()
                .iter()
                .filter_map(|change| change.witness())
            {
                assert!(
                    source_judge.is_valid(witness) && !other_judge.is_valid(witness),
                    "{old} to {new}: {changes}"
                );
                witnesses.update(|count| count + 1);
            }
            if changes
                .changes()
                .iter()
                .any(|it| it.impact() == Impact::Breaking)
            {
                continue;
            }
            safe.update(|count| count + usize::from(!changes.changes().is_empty()));
            // Where the source left a key unnamed, naming it is safe by the stated rule.
            let named = Vec::from_iter(
                changes
                    .changes()
                    .iter()
                    .filter(|change| change.message().starts_with("an optional property")),
            );
            let named = Vec::from_iter(
                named
                    .iter()
                    .filter_map(|change| change.path().rsplit('/').next())
                    .map(|key| format!("\"{key}\":")),
            );
            let mut values = Values::new(seed);
            for sent in (0..30)
                .map(|_| values.near(source))
                .filter(|sent| source_judge.is_valid(sent))
            {
                let uses_unnamed_key = named.iter().any(|key| sent.to_string().contains(key));
                let is_taken = side == Side::Input
                    && valid_without_nulls(&sent, &|it| other_judge.is_valid(it));
                assert!(
                    other_judge.is_valid(&sent) || is_taken || uses_unnamed_key,
                    "{side:?}: {sent} breaks from {old} to {new}: {changes}"
                );
            }
        }
        Ok(())
    });
    outcome.unwrap();
    let (safe, witnesses) = (safe.get(), witnesses.get());
    assert!(
        safe > 100 && witnesses > 66,
        "{safe} safe, {witnesses} witnesses"
    );
}

/// Find things.
#[tool]
fn find(#[contract(range(max = 50))] _limit: u8) {}

/// Show things.
#[tool]
fn show(#[contract(example = "many")] _host: std::net::Ipv4Addr) {}

fn failure(tools: &Toolset, path: &std::path::Path) -> Option<String> {
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        tools.assert_compatible(path)
    }));
    result.err().map(|payload| *payload.downcast().unwrap())
}

#[test]
fn the_helper_holds_a_toolset_to_its_saved_listing() {
    let (folder, tools) = (
        tempfile::tempdir().unwrap(),
        Toolset::new().with(find_tool()).unwrap(),
    );
    let path =
        std::env::var_os("SAVED_LISTING").map_or(folder.path().join("new/tools.json"), Into::into);
    if std::env::var_os("SAVED_LISTING").is_some() {
        return tools.assert_compatible(path);
    }
    assert!(
        failure(&tools, &path)
            .unwrap()
            .contains("CONTRACT_UPDATE=1")
    );
    // The variable is set for a child process alone, which runs the branch above.
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    child
        .arg("the_helper_holds")
        .env("SAVED_LISTING", &path)
        .env("CONTRACT_UPDATE", "1");
    assert!(child.output().unwrap().status.success());
    let saved = std::fs::read_to_string(&path).unwrap();
    assert_eq!(failure(&tools, &path), None);

    std::fs::write(
        &path,
        format!(
            "\u{feff}{}",
            saved.replace("50", "40").replace('\n', "\r\n")
        ),
    )
    .unwrap();
    assert_eq!(failure(&tools, &path), None);
    std::fs::write(&path, saved.replace("50", "60")).unwrap();
    assert!(failure(&tools, &path).unwrap().contains(
        "breaking: find input /limit: was an integer from 0 to 60, is an integer from 0 to 50"
    ));
    assert!(
        failure(&tools.with(show_tool()).unwrap(), &path)
            .unwrap()
            .contains(r#"show /host: the example "many" breaks its own contract"#)
    );
}

#[derive(Contract)]
struct Cleaning {
    #[contract(default = 5)]
    keep: u8,
    preview: Option<bool>,
}

/// Clean up.
#[tool(destructive)]
fn clean(#[args] asked: Cleaning) -> String {
    format!("{} {:?}", asked.keep, asked.preview)
}

#[test]
fn the_helper_fails_where_an_old_call_would_do_something_else() {
    let (folder, tools) = (
        tempfile::tempdir().unwrap(),
        Toolset::new().with(clean_tool()).unwrap(),
    );
    let path = folder.path().join("tools.json");
    let listed = tools.listing(Dialect::Mcp).tools().to_string();
    for (now, before, told) in [
        ("destructiveHint", "readOnlyHint", "clean: the hints"),
        (r#""default":5"#, r#""default":9"#, "clean input /keep"),
        ("preview", "dry_run", "clean input /dry_run"),
    ] {
        std::fs::write(&path, listed.replace(now, before)).unwrap();
        let report = failure(&tools, &path).expect(told);
        assert!(
            report.contains(&format!("behaviour: {told}")) && report.contains("0 breaking"),
            "{report}"
        );
    }
}

#[test]
fn a_break_is_not_hidden_by_an_open_branch_or_by_the_null_rule() {
    let either = |kind| json!({"anyOf": [object(json!({"a": {"type": "integer"}}), &[]), object(json!({"b": {"type": kind}}), &["b"])]});
    assert!(diff(&either("string"), &either("integer"), Side::Input).is_breaking());
    let one_of = |kind| json!({"type": "object", "properties": {"a": {"type": kind}}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]});
    assert!(
        diff(
            &one_of(json!("string")),
            &one_of(json!(["string", "null"])),
            Side::Input
        )
        .is_breaking()
    );
}

fn impacts(old: &Value, new: &Value) -> Vec<Impact> {
    let changes = diff(old, new, Side::Input);
    changes
        .changes()
        .iter()
        .map(|change| change.impact())
        .collect()
}

#[test]
fn a_removed_input_changes_behaviour_whether_or_not_it_was_required() {
    let without = object(json!({}), &[]);
    for required in [&["a"][..], &[]] {
        let with = object(json!({"a": {"type": "string"}}), required);
        assert_eq!(impacts(&with, &without), [Impact::Behaviour], "{with}");
    }
    let with = object(json!({"a": {"type": "string"}}), &["a"]);
    assert_eq!(impacts(&without, &with), [Impact::Breaking]);
}

#[test]
fn an_object_that_widens_into_a_union_is_not_breaking() {
    let closed = |properties| json!({"type": "object", "properties": properties, "additionalProperties": false});
    let old = closed(json!({"a": {"type": "string"}, "b": {"type": "string"}}));
    let branches = [
        closed(json!({"a": {"type": "string"}})),
        json!({"type": "object"}),
    ];
    for branches in [branches.to_vec(), branches.iter().rev().cloned().collect()] {
        let [old, new] =
            [&old, &json!({"anyOf": branches})].map(|inner| object(json!({"x": inner}), &["x"]));
        assert!(
            !impacts(&old, &new).contains(&Impact::Breaking),
            "{}",
            diff(&old, &new, Side::Input)
        );
    }
}

#[test]
fn a_widened_union_under_unevaluated_properties_is_safe_or_said_to_be_undecided() {
    let union = |count: usize| {
        let branch = |at| json!({"properties": {"kind": {"const": at}, format!("p{at}"): {"type": "string"}}, "required": ["kind"]});
        json!({"type": "object", "anyOf": Value::from_iter((0..count).map(branch)), "unevaluatedProperties": false})
    };
    for count in [5, 60, 70, 120] {
        let changes = diff(&union(count), &union(count + 1), Side::Input);
        let mut breaking = changes
            .changes()
            .iter()
            .filter(|change| change.impact() == Impact::Breaking);
        assert!(
            breaking.all(|change| change.to_string().contains("cannot be")),
            "{count}: {changes}"
        );
    }
}
