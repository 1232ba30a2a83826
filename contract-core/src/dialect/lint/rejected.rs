//! What is refused for how it is written. Import hides these differences, so this reads the JSON.

use contract_text::Pattern;
use serde_json::Value;

use super::{Finding, Severity};
use crate::dialect::entry::Entry;
use crate::dialect::{Dialect, McpRevision, Provider};
use crate::issue::{pointer_step, quote};

/// Without a choice, the providers that take JSON Schema.
const EVERYONE: &[Dialect] = &[
    Dialect::Mcp,
    Dialect::OpenAiChat,
    Dialect::Anthropic,
    Dialect::Gemini,
    Dialect::Bedrock,
];
const DEPTH: usize = crate::Options::EXACT.max_depth;

struct Linter<'a> {
    tool: &'a str,
    dialects: &'a [Dialect],
    is_strict: bool,
    findings: Vec<Finding>,
}

pub(super) fn findings(entry: &Entry<'_>, dialect: Option<Dialect>) -> Vec<Finding> {
    let dialects = if dialect.is_some() {
        dialect.as_slice()
    } else {
        EVERYONE
    };
    let mut linter = Linter {
        tool: entry.name,
        dialects,
        is_strict: entry.fields["strict"] == true,
        findings: Vec::new(),
    };
    linter.refuse("", "this name", |_, provider| {
        !(provider.takes.takes_name)(entry.name)
    });
    let is_object = |schema: &Value| {
        schema["type"]
            .as_str()
            .is_some_and(|name| name.eq_ignore_ascii_case("object"))
    };
    if let Some(input) = entry.input {
        linter.refuse(
            "",
            "an input whose root lacks \"type\": \"object\"",
            |_, _| !is_object(input),
        );
        for keyword in ["anyOf", "oneOf", "allOf", "enum", "const", "not"]
            .into_iter()
            .filter(|k| input.get(k).is_some())
        {
            let refuses = |dialect, provider: &Provider| {
                !provider.takes.subset.root_combinators && dialect != Dialect::Gemini
            };
            linter.refuse("", &format!("`{keyword}` at the root"), refuses);
        }
        for (name, _) in input["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, schema)| schema.is_boolean())
        {
            linter.refuse(
                &format!("/{}", pointer_step(name)),
                "a boolean schema here; write {}",
                |dialect, _| is_old_mcp(dialect),
            );
        }
        linter.node(input, "", 0);
    }
    if let Some(output) = entry.output {
        linter.refuse(
            "",
            "an output schema that is not an object",
            |dialect, _| is_old_mcp(dialect) && !is_object(output),
        );
        // Only MCP lists outputs.
        let mcp = dialects
            .iter()
            .position(|dialect| matches!(dialect, Dialect::Mcp | Dialect::McpAt(_)));
        linter.dialects = mcp.map_or(&[], |at| &dialects[at..=at]);
        linter.node(output, "", 0);
    }
    linter.findings
}

fn is_old_mcp(dialect: Dialect) -> bool {
    matches!(dialect, Dialect::Mcp)
        || matches!(dialect, Dialect::McpAt(revision) if revision < McpRevision::V2026_07_28)
}

impl Linter<'_> {
    fn refuse(&mut self, path: &str, what: &str, refuses: impl Fn(Dialect, &Provider) -> bool) {
        let labels = self
            .dialects
            .iter()
            .filter(|dialect| refuses(**dialect, dialect.provider()))
            .map(|d| d.provider().label);
        let labels = Vec::from_iter(labels).join(", ");
        if !labels.is_empty() {
            self.findings.push(Finding::new(
                self.tool,
                path,
                Severity::Error,
                format!("{labels} may refuse {what}"),
            ));
        }
    }

    fn node(&mut self, schema: &Value, path: &str, depth: usize) {
        let Some(keywords) = schema.as_object().filter(|_| depth < DEPTH) else {
            return;
        };
        self.form(schema, path);
        for (keyword, value) in keywords {
            match (keyword.as_str(), value) {
                ("properties", Value::Object(properties)) => {
                    properties.iter().for_each(|(name, inner)| {
                        self.refuse(
                            path,
                            &format!("the property name {}", quote(name)),
                            |_, provider| !(provider.takes.takes_key)(name),
                        );
                        self.node(inner, &format!("{path}/{}", pointer_step(name)), depth + 1);
                    })
                }
                ("$defs" | "definitions", Value::Object(definitions)) => {
                    definitions.iter().for_each(|(name, inner)| {
                        self.node(
                            inner,
                            &format!("#/{keyword}/{}", pointer_step(name)),
                            depth + 1,
                        );
                    })
                }
                ("anyOf" | "oneOf" | "allOf", Value::Array(parts)) => parts
                    .iter()
                    .for_each(|part| self.node(part, path, depth + 1)),
                ("prefixItems", Value::Array(items)) => items
                    .iter()
                    .for_each(|item| self.node(item, &format!("{path}/*"), depth + 1)),
                ("items" | "additionalProperties", inner) => {
                    self.node(inner, &format!("{path}/*"), depth + 1)
                }
                _ => {}
            }
        }
    }

    /// The faults of one schema object.
    fn form(&mut self, schema: &Value, path: &str) {
        let is_strict = self.is_strict;
        let subset = move |provider: &Provider| {
            provider
                .takes
                .strict
                .as_ref()
                .filter(|_| is_strict)
                .map_or(provider.takes.subset, |s| s.subset)
        };
        let keywords = || {
            schema
                .as_object()
                .into_iter()
                .flatten()
                .map(|(keyword, _)| keyword.as_str())
        };
        for keyword in keywords() {
            self.refuse(path, &format!("`{keyword}`"), |_, provider| {
                let is_foreign = subset(provider).open_api && keyword.starts_with('$');
                subset(provider).needs_types() && (is_foreign || !subset(provider).has(keyword))
            });
        }
        self.refuse(path, "a list of types", |_, provider| {
            subset(provider).open_api && schema["type"].is_array()
        });
        let lacks_items = schema["type"] == "array" && schema.get("items").is_none();
        self.refuse(path, "an array without `items`", |dialect, provider| {
            lacks_items
                && (subset(provider).needs_types()
                    || matches!(dialect, Dialect::OpenAiChat | Dialect::OpenAiResponses))
        });
        let has_siblings =
            schema.get("$ref").is_some() && keywords().any(|keyword| !keyword.starts_with('$'));
        self.refuse(path, "other keywords beside `$ref`", |_, provider| {
            has_siblings && !subset(provider).ref_siblings
        });
        if let Some(pattern) = schema["pattern"]
            .as_str()
            .and_then(|source| Pattern::new(source).ok())
        {
            let what = format!("the pattern {}", quote(pattern.source()));
            self.refuse(path, &what, |_, provider| {
                !(subset(provider).takes_pattern)(&pattern)
            });
        }
        let required = Vec::from_iter(
            schema["required"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str),
        );
        let Some(properties) = schema["properties"].as_object() else {
            return;
        };
        let is_open = schema["additionalProperties"] != false;
        self.refuse(
            path,
            "a strict object without \"additionalProperties\": false",
            |_, provider| is_open && subset(provider).closed,
        );
        let has_optional = required.len() < properties.len();
        self.refuse(
            path,
            "an optional property in strict mode",
            |_, provider| has_optional && subset(provider).all_required,
        );
        for name in required
            .iter()
            .filter(|name| !properties.contains_key(**name) && schema.get("type").is_some())
        {
            let message = format!(
                "{} is required, but is not among the properties",
                quote(name)
            );
            self.findings
                .push(Finding::new(self.tool, path, Severity::Warning, message));
        }
    }
}
