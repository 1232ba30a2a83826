//! Finds what is wrong with a listing as it stands.

mod rejected;

use std::collections::HashSet;

use contract_text::spelling::same_key;

use super::Dialect;
use super::entry::Entry;
use super::listing::{Spent, input_schema};
use crate::catalog::{CatalogError, Definition};
pub use crate::catalog::{Finding, Severity};
use crate::issue::{quote, quote_value};
use crate::shape::{NodeKind, Object, Shape};

pub(crate) fn lint(entries: &[Entry<'_>], dialect: Option<Dialect>) -> Vec<Finding> {
    let (mut findings, mut names, mut spent) = (Vec::new(), HashSet::new(), Spent::default());
    for entry in entries {
        let mut add = |severity, message: String| {
            findings.push(Finding::new(entry.name, "", severity, message))
        };
        if !names.insert(entry.name) {
            add(Severity::Error, "another tool has this name".into());
        }
        if entry.description().trim().is_empty() {
            add(
                Severity::Warning,
                "there is no description to choose the tool by, and Bedrock refuses an empty one"
                    .into(),
            );
        }
        let definition = entry.definition();
        if let Err(CatalogError::Schema { cause, .. }) = &definition {
            add(Severity::Error, cause.to_string());
        }
        findings.extend(rejected::findings(entry, dialect));
        let Ok(definition) = definition else { continue };
        findings.extend(
            broken_samples(&definition)
                .into_iter()
                .chain(traps(&definition)),
        );
        let (Some(dialect), mut losses) = (dialect, Vec::new()) else {
            continue;
        };
        // A listing that asks for no strict mode is judged without it.
        let spent = (entry.fields["strict"] != false).then_some(&mut spent);
        input_schema(dialect.provider(), &definition, spent, &mut losses);
        for loss in losses
            .iter()
            .filter(|loss| !["default", "examples", "deprecated"].contains(&loss.keyword()))
        {
            let (label, keyword) = (dialect.provider().label, loss.keyword());
            let mode = if dialect.provider().takes.strict.is_some() {
                " in strict mode"
            } else {
                ""
            };
            let message = match keyword {
                "strict" => format!("strict mode of {label} must be {}", loss.detail()),
                _ => format!("{label} cannot take `{keyword}` here{mode}"),
            };
            findings.push(Finding::new(
                entry.name,
                loss.path(),
                Severity::Warning,
                message,
            ));
        }
    }
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert(finding.to_string()));
    findings
}

/// The examples and defaults that break their own contract.
pub(crate) fn broken_samples(tool: &Definition) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut check = |path: &str, shape: &Shape| {
        // A null default is how many generators say that there is none.
        let default = shape
            .notes()
            .default
            .iter()
            .filter(|value| !value.is_null())
            .map(|value| ("default", value));
        for (what, value) in default.chain(
            shape
                .notes()
                .examples
                .iter()
                .map(|value| ("example", value)),
        ) {
            if let Err(invalid) = shape.interpret(
                value.into(),
                &crate::Options::EXACT,
                crate::decode::Purpose::Default,
            ) {
                let issue = &invalid.issues()[0];
                let message = format!(
                    "the {what} {} breaks its own contract, which wants {}",
                    quote_value(value),
                    issue.expected()
                );
                findings.push(Finding::new(
                    tool.name(),
                    &format!("{path}{}", issue.path()),
                    Severity::Warning,
                    message,
                ));
            }
        }
    };
    [tool.input()]
        .into_iter()
        .chain(tool.output())
        .for_each(|shape| shape.for_each_node(&mut check));
    findings
}

/// What models are known to get wrong.
fn traps(tool: &Definition) -> Vec<Finding> {
    let mut findings = Vec::new();
    tool.input().for_each_node(&mut |path, shape| {
        let mut add =
            |severity, message| findings.push(Finding::new(tool.name(), path, severity, message));
        match shape.kind() {
            NodeKind::Enum(members) if members.values.is_empty() => {
                add(Severity::Warning, "no value satisfies this".to_owned())
            }
            NodeKind::Object(object) => object_traps(
                object,
                path.is_empty() && shape.id() == tool.input().id(),
                &mut add,
            ),
            _ => {}
        }
    });
    findings
}

fn object_traps(object: &Object, is_root: bool, add: &mut impl FnMut(Severity, String)) {
    let mut undescribed = Vec::new();
    for (index, property) in object.properties.iter().enumerate() {
        let (name, notes) = (quote(&property.name), property.shape.notes());
        if let Some(twin) = object.properties[..index]
            .iter()
            .rev()
            .take(64)
            .find(|other| same_key(&other.name, &property.name))
        {
            add(
                Severity::Warning,
                format!(
                    "{} and {name} differ only in case or separators",
                    quote(&twin.name)
                ),
            );
        }
        if property.required && matches!(property.shape.kind(), NodeKind::Never) {
            add(
                Severity::Warning,
                format!("{name} is required, but no value is allowed for it"),
            );
        }
        if property.required && notes.default.is_some() {
            add(
                Severity::Note,
                format!("{name} is required, so its default is never used"),
            );
        }
        undescribed.extend((notes.description.is_none() && is_root).then_some(name));
    }
    if !undescribed.is_empty() {
        add(
            Severity::Note,
            format!("no description for {}", undescribed.join(", ")),
        );
    }
}
