//! Finds what is wrong with a listing as it stands.

mod samples;
mod traps;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

pub(crate) use self::samples::broken_samples;
use super::import::{Entry, entries};
use super::{Strictness, input_schema};
use crate::catalog::{Catalog, CatalogError, Definition, Finding, Severity};
use crate::issue::quote;
use crate::provider::Dialect;
use crate::provider::rules::objection::Fault;
use crate::provider::rules::review::{Document, Mode};
use crate::provider::rules::{checks, walk::walk};
use crate::schema::Side;

/// Without a choice, the hosted providers that take JSON Schema.
const EVERYONE: &[Dialect] = &[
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
    /// # Errors
    /// If it is no listing.
    pub fn lint(listing: &Value, dialect: Option<Dialect>) -> Result<Vec<Finding>, CatalogError> {
        lint(listing, dialect)
    }
}

pub(crate) fn lint(listing: &Value, chosen: Option<Dialect>) -> Result<Vec<Finding>, CatalogError> {
    let contents = entries(listing)?;
    let dialects = chosen.as_ref().map_or(EVERYONE, std::slice::from_ref);
    let (mut findings, mut names) = (contents.built_ins, HashSet::new());
    let mut strictness = Strictness::where_it_fits();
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
        findings.extend(broken_samples(&definition));
        findings.extend(traps::traps(&definition));
        // A listing that asks for no strict mode is judged without it.
        let strict = chosen.and_then(|dialect| dialect.provider().rules.strict);
        let is_off = strict.is_some_and(|strict| (strict.is_off_unless_stated)(entry.fields));
        let strictness = match mode(entry) {
            Mode::Loose => &mut Strictness::Off,
            Mode::Unstated if is_off => &mut Strictness::Off,
            Mode::Strict | Mode::Unstated => &mut strictness,
        };
        findings.extend(
            chosen
                .into_iter()
                .flat_map(|it| losses(it, &definition, strictness)),
        );
    }
    if chosen.is_some() || !contents.entries.is_empty() {
        findings.extend(miscounts(&contents.entries, dialects));
    }
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(finding.to_string()));
    Ok(findings)
}

fn mode(entry: &Entry<'_>) -> Mode {
    match entry.fields["strict"].as_bool() {
        Some(true) => Mode::Strict,
        Some(false) => Mode::Loose,
        None => Mode::Unstated,
    }
}

/// The definition, with what stands in the way of reading it added to `findings`.
fn read(entry: &Entry<'_>, findings: &mut Vec<Finding>) -> Option<Definition> {
    if entry.description().trim().is_empty() {
        let message =
            "there is no description to choose the tool by, and Bedrock refuses an empty one";
        findings.push(entry.finding(Severity::Warning, message));
    }
    match entry.definition() {
        Ok((definition, mended)) => {
            // What we can mend, a provider still refuses.
            let as_error =
                |it: Finding| Finding::new(it.tool(), it.path(), Severity::Error, it.message());
            findings.extend(mended.into_iter().map(as_error));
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

fn schemas<'j>(entry: &Entry<'j>) -> impl Iterator<Item = (Side, &'j Value)> + use<'j> {
    let sides = [(Side::Input, entry.input()), (Side::Output, entry.output())];
    sides
        .into_iter()
        .filter_map(|(side, schema)| Some((side, schema?)))
}

fn faults(entry: &Entry<'_>, dialect: Dialect) -> Vec<Fault> {
    let takes = dialect.provider().rules;
    let is_refused = entry.fields["name"]
        .as_str()
        .is_some_and(|name| !(takes.takes_name)(name));
    let mut faults = Fault::refused_if(is_refused, "this name");
    if let Some(group) = takes
        .grouping
        .filter(|group| group.most == entry.place_in_group)
    {
        faults.push(Fault::refused(format!(
            "more than {} tools in one `{}`",
            group.most, group.key
        )));
    }
    for (side, schema) in schemas(entry) {
        let mode = mode(entry);
        faults.extend(
            Document {
                dialect,
                mode,
                side,
                schema,
            }
            .faults(),
        );
    }
    faults
}

/// Each fault once, with all who find it one.
fn refusals(entry: &Entry<'_>, dialects: &[Dialect]) -> Vec<Finding> {
    let (mut order, mut labels) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for &dialect in dialects {
        for fault in faults(entry, dialect) {
            let known = labels.entry(fault.clone()).or_default();
            order.extend(known.is_empty().then_some(fault));
            known.push(dialect.provider().label);
            known.dedup();
        }
    }
    let finding = |fault: Fault| {
        let message = format!("{} {}", labels[&fault].join(", "), fault.predicate);
        Finding::new(&entry.name, &fault.path, fault.severity(), message)
    };
    order.into_iter().map(finding).collect()
}

fn undeclared(entry: &Entry<'_>) -> Vec<Finding> {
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

/// The rules that the provider would not see.
fn losses(dialect: Dialect, tool: &Definition, strictness: &mut Strictness) -> Vec<Finding> {
    let (label, written) = (
        dialect.provider().label,
        input_schema(dialect, tool.input(), strictness),
    );
    let mode = if written.is_strict {
        " in strict mode"
    } else {
        ""
    };
    // A property's name is judged where it is written.
    let gaps = written
        .gaps
        .iter()
        .filter(|gap| gap.is_rule() && gap.keyword != "properties");
    let findings = gaps.map(|gap| {
        let message = match gap.keyword.as_str() {
            "strict" => format!("strict mode of {label} must be {}", gap.detail),
            keyword => format!("{label} cannot take `{keyword}` here{mode}"),
        };
        Finding::new(tool.name(), &gap.path, Severity::Warning, message)
    });
    findings.collect()
}

/// A warning, as a listing may be meant for several requests.
fn miscounts(entries: &[Entry<'_>], dialects: &[Dialect]) -> Vec<Finding> {
    let names = Vec::from_iter(entries.iter().map(|entry| entry.name.as_str()));
    let findings = dialects
        .iter()
        .map(|dialect| dialect.provider())
        .filter_map(|provider| {
            let (tool, rule) = provider.rules.miscount(&names)?;
            Some(Finding::new(
                tool,
                "",
                Severity::Warning,
                format!("{} {rule}", provider.label),
            ))
        });
    findings.collect()
}
