//! Prints what the library sends and accepts, as JSON, for the judges in `judges/`.

mod answers;
mod requests;
mod results;

use contract_core::{Catalog, Definition, Options};
use contract_tests::read_json;
use contract_tests::values::Values;
use serde_json::Value;

/// Arguments that the tool accepts as they stand.
fn accepted(tool: &Definition) -> Value {
    let (schema, options) = (tool.input().to_schema(), Options::default().literal());
    let all = (0..12).map(|seed| Values::new(seed).of(&schema));
    Value::from_iter(all.filter(|value| tool.input().check(value, &options).is_ok()))
}

fn main() {
    let catalog = |path| Catalog::from_listing(&read_json(path)).expect("a listing");
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let samples: Value = match &arguments[..] {
        [kind] if kind == "results" => results::all(),
        [kind, path] if kind == "requests" => requests::all(&read_json(path)),
        [kind, path] if kind == "answers" => answers::all(&catalog(path)),
        [kind, path] if kind == "arguments" => catalog(path).iter().map(accepted).collect(),
        _ => panic!("expected `results`, `requests TOOLS`, `answers TOOLS` or `arguments TOOLS`"),
    };
    println!("{samples}");
}
