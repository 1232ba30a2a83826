//! Import, export, diff and narrowing. The text is `[schema, value, value, …]`, and a value that
//! is a schema itself is also compared with the first, and narrows it.
#![cfg_attr(fuzzing, no_main)]

use std::fmt::Display;

use contract_core::{
    Catalog, Definition, Dialect, Diff, Invalid, Options, Shape, Side, Tool, Toolset,
};
use contract_fuzz::issues;
use serde_json::{Value, json};

contract_fuzz::target!(check);

fn check(text: &str) {
    let Ok(Value::Array(all)) = serde_json::from_str(text) else {
        return;
    };
    let Some((schema, values)) = all.split_first() else {
        return;
    };
    Catalog::lint(&json!([{"name": "tool", "inputSchema": schema}]), None).unwrap();
    let Ok(shape) = Shape::from_schema(schema) else {
        return;
    };
    let Some(again) = unless_too_deep(Shape::from_schema(&shape.to_schema())) else {
        return;
    };
    for value in values {
        assert_same_verdict(&shape.check_output(value), &again.check_output(value));
        let decoded = shape.decode_with(value, &Options::lenient());
        assert_same_verdict(
            &decoded,
            &shape.check(&value.to_string(), &Options::lenient()),
        );
        if let Ok(decoded) = &decoded {
            assert_same_verdict(&Ok(()), &shape.check_output(&decoded.value));
        }
        if let Ok(other) = Shape::from_schema(value) {
            compare(&shape, &other);
            narrow(&shape, other, values);
        }
    }
    export(shape);
}

/// What is written out may nest deeper than what was read.
fn unless_too_deep<T>(read: Result<T, impl Display>) -> Option<T> {
    read.inspect_err(|error| assert!(error.to_string().contains("128 levels"), "{error}"))
        .ok()
}

#[track_caller]
fn assert_same_verdict<A, B>(one: &Result<A, Invalid>, other: &Result<B, Invalid>) {
    let found = [issues(one), issues(other)].concat();
    let is_limited = found.iter().any(|(_, code)| *code == "limit");
    assert!(is_limited || one.is_ok() == other.is_ok(), "{found:?}");
}

fn compare(old: &Shape, new: &Shape) {
    for (side, source, judge) in [(Side::Input, old, new), (Side::Output, new, old)] {
        let diff = Diff::of_shapes(old, new, side);
        assert!(!diff.to_string().is_empty());
        for witness in diff.changes().iter().filter_map(|change| change.witness()) {
            assert!(source.check_output(witness).is_ok() && judge.check_output(witness).is_err());
        }
    }
}

fn narrow(shape: &Shape, with: Shape, values: &[Value]) {
    for pointer in ["", "/a", "/a/*"] {
        let definition = Definition::new("tool", "", shape.clone());
        let tool = Tool::new(definition, |_: &(), value| async { Ok::<_, String>(value) });
        let narrowed = tool.narrow(pointer, with.clone()).ok();
        let Some(tools) = narrowed.and_then(|tool| Toolset::new().with(tool).ok()) else {
            continue;
        };
        let narrowed = tools.catalog().get("tool").unwrap().input();
        for value in values.iter().filter(|it| narrowed.check_output(it).is_ok()) {
            assert_same_verdict(&Ok(()), &shape.check_output(value));
        }
    }
}

fn export(shape: Shape) {
    let mut catalog = Catalog::new();
    if catalog.add(Definition::new("tool", "", shape)).is_ok() {
        catalog.to_typescript(None);
        for &dialect in Dialect::ALL {
            for entry in catalog.listing(dialect).entries() {
                unless_too_deep(Shape::from_schema(entry.input_schema()));
            }
        }
    }
}
