use std::fmt;

use contract_text::spelling::is_portable_tool_name;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use super::takes::Declared;
use super::{Dialect, Provider, compact};
use crate::catalog::{Catalog, Definition};
use crate::issue::{printable, quote};
use crate::schema::{Exporter, Gap, Usage};

/// Gemini's limit on the declarations in one `Tool`.
const GEMINI_GROUP: usize = 512;

/// Tools in a provider's form, with what that form could not express. No tool is left out.
#[derive(Clone, Debug)]
pub struct Listing {
    entries: Vec<Listed>,
    tools: Value,
    losses: Vec<Loss>,
}

/// One tool of a [`Listing`], for a client library that builds the envelope itself.
#[derive(Clone, Debug)]
pub struct Listed {
    name: String,
    input_schema: Value,
    is_strict: bool,
    json: Value,
}

impl Listed {
    /// The tool's name, or one that stands in for it if the provider refuses that.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The schema of the arguments, in the provider's subset.
    pub fn input_schema(&self) -> &Value {
        &self.input_schema
    }

    /// Whether strict mode is on.
    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    /// The whole definition; for Gemini, the function declaration.
    pub fn json(&self) -> &Value {
        &self.json
    }
}

/// Something that the provider's schema does not say. It is still enforced when a call arrives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    tool: String,
    path: String,
    keyword: &'static str,
    detail: String,
}

impl Loss {
    pub(super) fn new(tool: &Definition, gap: Gap) -> Self {
        Self {
            tool: tool.name().to_owned(),
            path: gap.path,
            keyword: gap.keyword,
            detail: gap.detail,
        }
    }

    pub(super) fn of_tool(tool: &Definition, keyword: &'static str, detail: String) -> Self {
        Self::new(
            tool,
            Gap {
                path: String::new(),
                keyword,
                detail,
            },
        )
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// Where in a value, as a JSON Pointer with `*` for any item or entry.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The schema keyword; `strict` for why strict mode is off, `name` for a name.
    pub fn keyword(&self) -> &str {
        self.keyword
    }

    /// What was done instead.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{} {}", self.tool, self.path);
        write!(
            f,
            "{}: `{}`: {}",
            printable(place.trim_end(), 300),
            self.keyword,
            printable(&self.detail, 400)
        )
    }
}

impl Serialize for Loss {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(4))?;
        let entries = [
            ("tool", self.tool()),
            ("path", self.path()),
            ("keyword", self.keyword),
            ("detail", self.detail()),
        ];
        entries
            .iter()
            .try_for_each(|(key, text)| map.serialize_entry(key, text))?;
        map.end()
    }
}

/// A name that every provider takes. It depends on `name` alone, so it is stable; the checksum
/// keeps `a.b` and `a:b` apart.
pub(crate) fn portable_name(name: &str) -> String {
    if is_portable_tool_name(name) {
        return name.to_owned();
    }
    let checksum = name.bytes().fold(0x811c_9dc5_u32, |sum, byte| {
        (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    let mut stem = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if !stem.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
        stem.insert(0, '_');
    }
    stem.truncate(57);
    format!("{stem}_{:06x}", checksum >> 8)
}

/// The strict tools of one request so far.
#[derive(Default)]
pub(super) struct Spent {
    usage: Usage,
    tools: usize,
}

/// The tool's input schema and whether it is strict, with its losses added to `losses`.
pub(super) fn input_schema(
    provider: &Provider,
    tool: &Definition,
    spent: Option<&mut Spent>,
    losses: &mut Vec<Loss>,
) -> (Value, bool) {
    let mut attempt = None;
    if let Some((strict, spent)) = provider.takes.strict.as_ref().zip(spent) {
        let mut exporter = Exporter::new(strict.subset);
        let schema = exporter.object_document(tool.input());
        match exporter
            .misfit
            .take()
            .or_else(|| (strict.over_budget)(&exporter.usage, &spent.usage, spent.tools))
        {
            Some(reason) => losses.push(Loss::of_tool(
                tool,
                "strict",
                format!("off, because {reason}"),
            )),
            None => {
                spent.tools += 1;
                spent.usage.optional += exporter.usage.optional;
                spent.usage.unions += exporter.usage.unions;
                attempt = Some((schema, exporter.gaps));
            }
        }
    }
    let is_strict = attempt.is_some();
    let (schema, gaps) = attempt.unwrap_or_else(|| {
        let mut exporter = Exporter::new(provider.takes.subset);
        (exporter.object_document(tool.input()), exporter.gaps)
    });
    losses.extend(gaps.into_iter().map(|gap| Loss::new(tool, gap)));
    (schema.into(), is_strict)
}

/// A property cannot be renamed behind its tool's back, so one that may be refused is only listed.
fn note_odd_keys(provider: &Provider, tool: &Definition, losses: &mut Vec<Loss>) {
    tool.input().for_each_node(&mut |path, shape| {
        if let crate::shape::NodeKind::Object(object) = shape.kind() {
            for property in object
                .properties
                .iter()
                .filter(|property| !(provider.takes.takes_key)(&property.name))
            {
                let detail = format!(
                    "{} may refuse the property name {}",
                    provider.label,
                    quote(&property.name)
                );
                losses.push(Loss::new(
                    tool,
                    Gap {
                        path: path.to_owned(),
                        keyword: "properties",
                        detail,
                    },
                ));
            }
        }
    });
}

impl Listing {
    pub(crate) fn new(catalog: &Catalog, dialect: Dialect, wants_strict: bool) -> Self {
        let (provider, mut spent) = (dialect.provider(), Spent::default());
        let (mut entries, mut losses) = (Vec::new(), Vec::new());
        for definition in catalog.iter() {
            let mut name = definition.name().to_owned();
            if !(provider.takes.takes_name)(&name) {
                name = portable_name(&name);
                losses.push(Loss::of_tool(
                    definition,
                    "name",
                    format!("listed as {}", quote(&name)),
                ));
            }
            let (input, is_strict) = input_schema(
                provider,
                definition,
                wants_strict.then_some(&mut spent),
                &mut losses,
            );
            note_odd_keys(provider, definition, &mut losses);
            let (listed_name, input_schema) = (name.clone(), input.clone());
            let declared = Declared {
                dialect,
                definition,
                name,
                input,
                is_strict,
                losses: &mut losses,
            };
            let json = compact((provider.takes.define)(declared));
            entries.push(Listed {
                name: listed_name,
                input_schema,
                is_strict,
                json,
            });
        }
        let definitions: Vec<_> = entries.iter().map(|entry| entry.json.clone()).collect();
        let mut seen = std::collections::HashSet::new();
        losses.retain(|loss| seen.insert(loss.to_string()));
        let tools = match dialect {
            Dialect::Gemini | Dialect::GeminiOpenApi => definitions
                .chunks(GEMINI_GROUP)
                .map(|group| json!({"functionDeclarations": group}))
                .collect(),
            _ => definitions.into(),
        };
        Self {
            entries,
            tools,
            losses,
        }
    }

    /// The value of `tools` in a request, in a `tools/list` result, or in Bedrock's `toolConfig`.
    pub fn tools(&self) -> &Value {
        &self.tools
    }

    /// The tools one by one, in order.
    pub fn entries(&self) -> &[Listed] {
        &self.entries
    }

    /// What could not be expressed, and why strict mode is off where it is.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }
}
