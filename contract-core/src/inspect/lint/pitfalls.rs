//! Schemas that are valid, but that models are known to get wrong.

use contract_text::spelling::same_key;

use crate::issue::quote;
use crate::shape::{NodeKind, Object};
use crate::tools::catalog::Definition;
use crate::tools::finding::{Finding, Severity};

/// What models are known to get wrong.
pub(super) fn pitfalls(tool: &Definition) -> Vec<Finding> {
    let mut findings = Vec::new();
    tool.input().for_each_node(&mut |path, shape| {
        let mut add =
            |severity, message| findings.push(Finding::new(tool.name(), path, severity, message));
        match shape.kind() {
            NodeKind::Enum(members) if members.values.is_empty() => {
                add(Severity::Warning, "no value satisfies this".to_owned());
            }
            NodeKind::Object(object) => object_pitfalls(
                object,
                path.is_empty() && shape.id() == tool.input().id(),
                &mut add,
            ),
            _ => {}
        }
    });
    findings
}

fn object_pitfalls(object: &Object, is_root: bool, add: &mut impl FnMut(Severity, String)) {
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
