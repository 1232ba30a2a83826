//! How the cost of comparing, importing and exporting schemas grows, each at two sizes.

use contract_core::{Catalog, Definition, Dialect, Diff, Shape, Side};
use serde_json::{Value, json};

use crate::measure::{Job, duration, heading, job, race, row};

fn reference(level: usize) -> Value {
    json!({"$ref": format!("#/$defs/d{level}")})
}

fn object(properties: impl IntoIterator<Item = (String, Value)>) -> Value {
    let properties = Value::from_iter(properties);
    let required = Vec::from_iter(properties.as_object().unwrap().keys());
    json!({"type": "object", "required": required, "properties": properties})
}

fn with_definitions(root: Value, all: impl Iterator<Item = Value>) -> Value {
    let mut schema = object([("root".into(), root)]);
    schema["$defs"] = Value::from_iter(all.enumerate().map(|(n, it)| (format!("d{n}"), it)));
    schema
}

/// Each level holds the next twice.
fn doubling(levels: usize, leaf: &Value) -> Value {
    let level = |n| object(["left", "right"].map(|key| (key.into(), reference(n + 1))));
    with_definitions(reference(0), (0..levels).map(level).chain([leaf.clone()]))
}

fn wide(count: usize, leaf: &Value) -> Value {
    object((0..count).map(|n| (format!("p{n}"), leaf.clone())))
}

/// Each definition may hold any of them, untagged.
fn entangled(count: usize, leaf: &Value) -> Value {
    let any = json!({"anyOf": Value::from_iter((0..count).map(reference))});
    let definition =
        |n| json!({"type": "object", "properties": {"next": any, format!("own{n}"): leaf}});
    with_definitions(any.clone(), (0..count).map(definition))
}

/// Each branch names a key of its own, and no other key is allowed.
fn unevaluated(count: usize) -> Value {
    let branch = |n| object([(format!("p{n}"), json!({"type": "integer"}))]);
    json!({"anyOf": Value::from_iter((0..count).map(branch)), "unevaluatedProperties": false})
}

fn patterned(count: usize, leaf: &Value) -> Value {
    let patterns = Value::from_iter((0..count).map(|n| (format!("^p{n}_"), leaf.clone())));
    json!({"type": "object", "patternProperties": patterns})
}

fn import(schema: &Value) -> Shape {
    Shape::from_schema(schema).expect("the schema can be enforced")
}

/// One row: `measured` gives a schema of some size, and the work on it.
fn growth(name: &str, sizes: [usize; 2], measured: impl Fn(usize) -> (Value, Job<'static>)) {
    let (schemas, jobs): (Vec<_>, Vec<_>) = sizes.map(measured).into_iter().unzip();
    let (seconds, bytes) = (race(&jobs), [0, 1].map(|at| schemas[at].to_string().len()));
    row([
        format!("{name}: {} and {}", sizes[0], sizes[1]),
        duration(seconds[0]),
        duration(seconds[1]),
        format!("{:.1}", bytes[1] as f64 / bytes[0] as f64),
        format!("{:.1}", seconds[1] / seconds[0]),
    ]);
}

fn diff_growth(
    name: &str,
    sizes: [usize; 2],
    schema: fn(usize, &Value) -> Value,
    new_leaf: &Value,
) {
    growth(name, sizes, |size| {
        let old = schema(size, &json!({"type": "integer"}));
        let shapes = [import(&old), import(&schema(size, new_leaf))];
        (
            old,
            job(move || Diff::of_shapes(&shapes[0], &shapes[1], Side::Input)),
        )
    });
}

fn unrolled_sizes() {
    heading(
        "A recursive schema without references",
        &["definitions", "bytes", "bytes for `GeminiOpenApi`", "ratio"],
    );
    for count in [6, 24] {
        let (schema, mut catalog) = (
            entangled(count, &json!({"type": "integer"})),
            Catalog::new(),
        );
        catalog
            .add(Definition::new("tool", "Does it.", import(&schema)))
            .expect("it is an object");
        let listed = catalog
            .listing(Dialect::GeminiOpenApi)
            .tools()
            .to_string()
            .len();
        let written = schema.to_string().len();
        let ratio = format!("{:.1}", listed as f64 / written as f64);
        row([
            count.to_string(),
            written.to_string(),
            listed.to_string(),
            ratio,
        ]);
    }
}

pub fn run() {
    heading(
        "Schemas at two sizes",
        &["work", "small", "large", "ratio of bytes", "ratio of time"],
    );
    let narrowed = json!({"type": "integer", "minimum": 1});
    let reworded = json!({"type": "integer", "description": "Reworded."});
    diff_growth(
        "diff, levels of doubling references",
        [10, 40],
        doubling,
        &narrowed,
    );
    diff_growth("diff, narrowed properties", [1000, 10_000], wide, &narrowed);
    diff_growth(
        "diff, narrowed `patternProperties`",
        [20, 200],
        patterned,
        &narrowed,
    );
    diff_growth(
        "diff, definitions that refer to each other",
        [4, 32],
        entangled,
        &reworded,
    );
    growth(
        "import, branches under `unevaluatedProperties`",
        [100, 1000],
        |size| {
            let schema = unevaluated(size);
            (schema.clone(), job(move || import(&schema)))
        },
    );
    unrolled_sizes();
}
