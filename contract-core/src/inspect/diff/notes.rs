//! Compares annotations: defaults, descriptions, examples and deprecation.

use serde_json::Value;

use super::compare::Comparison;
use super::witness::ContainerStep;
use super::{Impact, Side};
use crate::shape::{NodeKind, Shape, canonical, quote_value};

/// A shape's description, followed by a line for each enum member that has one.
fn full_description(shape: &Shape) -> Option<String> {
    let mut lines = Vec::from_iter(shape.notes().description.as_deref().map(str::to_owned));
    if let NodeKind::Enum(members) = shape.kind() {
        lines.extend(
            members
                .descriptions
                .iter()
                .flatten()
                .map(ToString::to_string),
        );
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}

impl Comparison<'_> {
    pub(super) fn notes(&mut self, old: &Shape, new: &Shape) {
        self.defaults(old, new);
        let (before, after) = (old.notes(), new.notes());
        let [old_text, new_text] = [old, new].map(full_description);
        if old_text != new_text {
            let change = self.record(Impact::Wording, "the description changed".into());
            change.versions = Some([old_text.into(), new_text.into()]);
        }
        if before.examples != after.examples {
            self.record(Impact::Wording, "the examples changed".into());
        }
        if before.deprecated != after.deprecated {
            let now = if after.deprecated { "now" } else { "no longer" };
            self.record(Impact::Wording, format!("{now} deprecated"));
        }
    }

    fn defaults(&mut self, old: &Shape, new: &Shape) {
        let (before, after) = (old.filled_default(), new.filled_default());
        if before.map(canonical) == after.map(canonical) {
            return;
        }
        let is_hidden = |shape: &Shape| shape.node.secret_default.is_some();
        // A listing has no secret default, so its absence there says nothing.
        if (is_hidden(old) && after.is_none()) || (is_hidden(new) && before.is_none()) {
            return;
        }
        let change = if self.enclosing.is_secret || old.holds_secret() || new.holds_secret() {
            "the default, which is secret, is another".to_owned()
        } else {
            let [before, after] = [before, after].map(|it| it.map_or("none".into(), quote_value));
            format!("the default was {before} and is {after}")
        };
        // Null is never filled in.
        let fills = [before, after]
            .into_iter()
            .flatten()
            .any(|it| *it != Value::Null);
        let impact = if fills && self.old_calls_may_leave_it_out() {
            Impact::Behaviour
        } else {
            Impact::Safe
        };
        self.record(
            impact,
            format!("{change}, which changes calls that leave it out"),
        );
    }

    fn old_calls_may_leave_it_out(&self) -> bool {
        self.side == Side::Input
            && match self.path_steps.last() {
                Some(ContainerStep::Property(owner, key)) => match owner.kind() {
                    NodeKind::Object(object) => object.property(key).is_none_or(|it| !it.required),
                    _ => true,
                },
                Some(ContainerStep::TupleItem(..)) | None => true,
                Some(ContainerStep::Entry(..) | ContainerStep::Item(..)) => false,
            }
    }
}
