//! What the tests share: seeded generators, and the harness that holds a type to the invariant.

pub mod deep;
pub mod harness;
#[cfg(doctest)]
mod lost_dive;
pub mod schemas;
mod shown;
pub mod values;

use std::collections::BTreeSet;
use std::path::PathBuf;

use contract_core::Invalid;
use serde_json::Value;

/// The independent judge, with formats checked.
pub fn judge(schema: &Value) -> jsonschema::Validator {
    jsonschema::options()
        .should_validate_formats(true)
        .build(schema)
        .unwrap_or_else(|error| panic!("{error}: {schema}"))
}

/// Each issue as `path code`, sorted.
pub fn issues<T>(result: &Result<T, Invalid>) -> Vec<String> {
    let all = result.as_ref().err().into_iter().flat_map(Invalid::issues);
    BTreeSet::from_iter(all.map(|issue| format!("{} {}", issue.path(), issue.code().as_str())))
        .into_iter()
        .collect()
}

/// Whether JSON Schema calls two values equal: `5.0` is `5`.
pub fn same(a: &Value, b: &Value) -> bool {
    a == b || judge(&serde_json::json!({"const": a})).is_valid(b)
}

/// A file of the public data, whose folder is named by `CONTRACT_CORPUS`.
pub fn corpus(name: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("CONTRACT_CORPUS").expect("CONTRACT_CORPUS names the corpus folder"),
    )
    .join(name)
}

/// A JSON file.
pub fn read_json(path: impl AsRef<std::path::Path>) -> Value {
    serde_json::from_str(&std::fs::read_to_string(path).expect("the file is readable"))
        .expect("the file is JSON")
}

/// How many seeds a property test runs: `usual`, times `CONTRACT_ROUNDS` for a longer hunt.
pub fn rounds(usual: u64) -> u64 {
    usual
        * std::env::var("CONTRACT_ROUNDS").map_or(1, |factor| {
            factor.parse().expect("CONTRACT_ROUNDS is a number")
        })
}

/// Compiles and runs every Rust snippet of the docs.
#[cfg(doctest)]
mod docs {
    macro_rules! pages {
        ($($name:ident: $path:literal,)*) => {$(
            #[doc = include_str!(concat!("../../", $path))]
            mod $name {}
        )*};
    }

    pages! {
        readme: "README.md",
        agents: "docs/agents.md",
        architecture: "docs/architecture.md",
        attributes: "docs/attributes.md",
        code_mode: "docs/code-mode.md",
        command: "docs/command.md",
        decoding: "docs/decoding.md",
        guide: "docs/guide.md",
        many_tools: "docs/many-tools.md",
        mcp: "docs/mcp.md",
        migrating: "docs/migrating.md",
        performance: "docs/performance.md",
        providers: "docs/providers.md",
        runtime: "docs/runtime.md",
        types: "docs/types.md",
    }
}
