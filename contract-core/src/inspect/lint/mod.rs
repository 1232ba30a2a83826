//! Finds what is wrong with a listing as it stands.

mod pitfalls;
mod samples;
mod unused;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

pub(crate) use self::samples::broken_samples;
use crate::issue::quote;
use crate::shape::Side;
use crate::tools::catalog::{Catalog, CatalogError, Definition};
use crate::tools::dialect::Dialect;
use crate::tools::dialect::rules::checks;
use crate::tools::dialect::rules::objection::Objection;
use crate::tools::dialect::rules::review::{SchemaReview, StrictFlag};
use crate::tools::dialect::rules::walk::walk;
use crate::tools::finding::{Finding, Severity};
use crate::tools::listing::import::{WrittenTool, entries};
use crate::tools::listing::schema::{StrictBudget, input_schema};

/// The dialects that lint checks when none is chosen: MCP, and the hosted providers.
const DEFAULT_DIALECTS: &[Dialect] = &[
    Dialect::Mcp,
    Dialect::OpenAiChat,
    Dialect::Anthropic,
    Dialect::Gemini,
    Dialect::Bedrock,
];

impl Catalog {
    /// What `dialect`, or else any provider, would reject in a listing as it stands, and what a
    /// model will trip on.
    ///
    /// ```
    /// use contract_core::{Catalog, Dialect, Severity};
    /// use serde_json::json;
    ///
    /// let listing = json!([{"name": "list files", "description": "Lists.", "inputSchema": {"type": "object"}}]);
    /// let findings = Catalog::lint(&listing, Some(Dialect::Anthropic))?;
    /// assert_eq!(findings[0].severity(), Severity::Error);
    /// assert_eq!(findings[0].message(), "Anthropic may refuse this name");
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    ///
    /// # Errors
    /// If it is no listing.
    pub fn lint(listing: &Value, dialect: Option<Dialect>) -> Result<Vec<Finding>, CatalogError> {
        lint(listing, dialect)
    }
}

pub(crate) fn lint(listing: &Value, chosen: Option<Dialect>) -> Result<Vec<Finding>, CatalogError> {
    let contents = entries(listing)?;
    let dialects = chosen
        .as_ref()
        .map_or(DEFAULT_DIALECTS, std::slice::from_ref);
    let (mut findings, mut names) = (contents.built_ins, HashSet::new());
    let mut budget = StrictBudget::where_it_fits();
    for entry in &contents.entries {
        if !names.insert(&entry.name) {
            findings.push(entry.finding(Severity::Error, "another tool has this name"));
        }
        let definition = read(entry, &mut findings);
        findings.extend(refusals(entry, dialects));
        findings.extend(undeclared(entry));
        let Some(definition) = definition else {
            continue;
        };
        findings.extend(schemas(entry).filter_map(|(_, schema)| unused(entry, schema)));
        findings.extend(broken_samples(&definition));
        findings.extend(pitfalls::pitfalls(&definition));
        // A listing that asks for no strict mode is judged without it.
        let strict = chosen.and_then(|dialect| dialect.rules().strict);
        let is_off = strict.is_some_and(|it| it.is_opt_in || (it.is_off_by_default)(entry.fields));
        let budget = match strict_flag(entry) {
            StrictFlag::Loose => &mut StrictBudget::Off,
            StrictFlag::Unstated if is_off => &mut StrictBudget::Off,
            StrictFlag::Strict | StrictFlag::Unstated => &mut budget,
        };
        findings.extend(
            chosen
                .into_iter()
                .flat_map(|it| losses(it, &definition, budget)),
        );
    }
    if dialects.iter().any(|dialect| dialect.is_mcp()) {
        findings.extend(shared_output_ids(&contents.entries));
    }
    if chosen.is_some() || !contents.entries.is_empty() {
        findings.extend(tool_count_findings(&contents.entries, dialects));
    }
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(finding.to_string()));
    Ok(findings)
}

fn strict_flag(entry: &WrittenTool<'_>) -> StrictFlag {
    match entry.fields["strict"].as_bool() {
        Some(true) => StrictFlag::Strict,
        Some(false) => StrictFlag::Loose,
        None => StrictFlag::Unstated,
    }
}

/// Imports the entry. Its errors, and the corrections that it needed, are added to `findings`.
fn read(entry: &WrittenTool<'_>, findings: &mut Vec<Finding>) -> Option<Definition> {
    if entry.description().trim().is_empty() {
        let message =
            "there is no description to choose the tool by, and Bedrock refuses an empty one";
        findings.push(entry.finding(Severity::Warning, message));
    }
    match entry.definition() {
        Ok((definition, normalized)) => {
            // Import corrects these mistakes, but a provider would refuse them.
            let as_error =
                |it: Finding| Finding::new(it.tool(), it.path(), Severity::Error, it.message());
            findings.extend(normalized.into_iter().map(as_error));
            if let Some((key, _)) = entry.stray_parameters().next() {
                let message = format!("no provider looks for parameters under {}", quote(key));
                findings.push(entry.finding(Severity::Warning, message));
            }
            Some(definition)
        }
        Err(error) => {
            let message = match error {
                CatalogError::Schema { cause, .. } => cause.to_string(),
                CatalogError::Unreadable { cause, .. } => cause,
                other => other.to_string(),
            };
            findings.push(entry.finding(Severity::Error, message));
            None
        }
    }
}

fn schemas<'j>(entry: &WrittenTool<'j>) -> impl Iterator<Item = (Side, &'j Value)> + use<'j> {
    let sides = [(Side::Input, entry.input()), (Side::Output, entry.output())];
    sides
        .into_iter()
        .filter_map(|(side, schema)| Some((side, schema?)))
}

fn objections(entry: &WrittenTool<'_>, dialect: Dialect) -> Vec<Objection> {
    let rules = dialect.rules();
    let is_refused = entry.fields["name"]
        .as_str()
        .is_some_and(|name| !(rules.accepts_name)(name));
    let mut objections = Objection::refused_if(is_refused, "this name");
    if let Some(group) = rules
        .grouping
        .filter(|group| group.most == entry.place_in_group)
    {
        objections.push(Objection::refused(format!(
            "more than {} tools in one `{}`",
            group.most, group.key
        )));
    }
    for (side, schema) in schemas(entry) {
        let mode = strict_flag(entry);
        objections.extend(
            SchemaReview {
                dialect,
                mode,
                side,
                schema,
            }
            .objections(),
        );
    }
    objections
}

/// One finding for each fault, which names all the providers that object to it.
fn refusals(entry: &WrittenTool<'_>, dialects: &[Dialect]) -> Vec<Finding> {
    let (mut order, mut labels) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for &dialect in dialects {
        for objection in objections(entry, dialect) {
            let known = labels.entry(objection.clone()).or_default();
            order.extend(known.is_empty().then_some(objection));
            known.push(dialect.label());
            known.dedup();
        }
    }
    let finding = |objection: Objection| {
        let message = format!("{} {}", labels[&objection].join(", "), objection.predicate);
        Finding::new(&entry.name, &objection.path, objection.severity(), message)
    };
    order.into_iter().map(finding).collect()
}

fn undeclared(entry: &WrittenTool<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (_, root) in schemas(entry) {
        walk(root, &mut |schema, place| {
            findings.extend(checks::undeclared(schema).map(|name| {
                let message = format!(
                    "{} is required, but is not among the properties",
                    quote(name)
                );
                Finding::new(&entry.name, &place.path, Severity::Warning, message)
            }));
        });
    }
    findings
}

/// The TypeScript MCP client keeps one output schema for each `$id`.
fn shared_output_ids(entries: &[WrittenTool<'_>]) -> Vec<Finding> {
    let mut first_by_id = HashMap::new();
    let findings = entries.iter().filter_map(|entry| {
        let schema = entry.output()?;
        let (name, first) = *first_by_id
            .entry(schema["$id"].as_str()?)
            .or_insert((&entry.name, schema));
        let message = format!(
            "MCP's TypeScript client holds its results to the output schema of {}, which has the same `$id`",
            quote(name)
        );
        (first != schema).then(|| entry.finding(Severity::Warning, message))
    });
    findings.collect()
}

fn unused(entry: &WrittenTool<'_>, schema: &Value) -> Option<Finding> {
    let (names, bytes) = unused::unused_definitions(schema);
    let (first, count) = (quote(names.first()?), names.len());
    let message = format!("unused definitions take {bytes} bytes: {first}, of {count} in all");
    Some(Finding::new(
        &entry.name,
        "#/$defs",
        Severity::Note,
        message,
    ))
}

/// The rules that the provider would not see.
fn losses(dialect: Dialect, tool: &Definition, budget: &mut StrictBudget) -> Vec<Finding> {
    let (label, written) = (
        dialect.label(),
        input_schema(dialect, dialect.rules().subset, tool.input(), budget),
    );
    let mode = if written.is_strict {
        " in strict mode"
    } else {
        ""
    };
    // `refusals` has already reported the property names.
    let losses = written
        .losses
        .iter()
        .filter(|loss| loss.is_rule() && loss.keyword != "properties");
    let findings = losses.map(|loss| {
        let message = match loss.keyword.as_str() {
            "strict" => format!("strict mode of {label} must be {}", loss.detail),
            keyword => format!("{label} cannot take `{keyword}` here{mode}"),
        };
        Finding::new(tool.name(), &loss.path, Severity::Warning, message)
    });
    findings.collect()
}

/// Too many or too few tools are only a warning, as a listing may serve several requests.
fn tool_count_findings(entries: &[WrittenTool<'_>], dialects: &[Dialect]) -> Vec<Finding> {
    let names = entries
        .iter()
        .map(|entry| entry.name.as_str())
        .collect::<Vec<_>>();
    let findings = dialects.iter().filter_map(|dialect| {
        let (tool, rule) = dialect.rules().tool_count_violation(&names)?;
        Some(Finding::new(
            tool,
            "",
            Severity::Warning,
            format!("{} {rule}", dialect.label()),
        ))
    });
    findings.collect()
}
