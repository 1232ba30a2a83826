//! Types, enums, nullability and unions: each alternative of the source needs one in the judge.

use serde_json::Value;

use super::compare::{Comparison, present};
use super::{Change, Impact, Side};
use crate::issue::{printable, quote_value};
use crate::shape::{NodeKind, Notes, Shape};

/// A shape as the values that it lists, and the open-ended shapes that it offers besides.
#[derive(Default)]
struct Alternatives {
    listed: Vec<Value>,
    open: Vec<Shape>,
}

impl Alternatives {
    fn of(shape: &Shape) -> Self {
        let mut found = Self::default();
        found
            .listed
            .extend(shape.resolved().node.nullable.then_some(Value::Null));
        // The notes and assertions at the top have been compared already.
        let is_plain_link = shape.node.nullable && matches!(shape.kind(), NodeKind::Link(_));
        let top = if is_plain_link {
            shape.clone()
        } else {
            shape.resolved()
        };
        found.add(
            &top.edit(|node| {
                (node.notes, node.also, node.nullable) = (Notes::default(), Vec::new(), false)
            }),
            !is_plain_link,
        );
        found
    }

    /// A branch that is a link, or has rules of its own, stays whole.
    fn add(&mut self, shape: &Shape, is_top: bool) {
        let is_whole = !is_top && (!shape.node.also.is_empty() || shape.counts_branches());
        self.listed
            .extend(shape.node.nullable.then_some(Value::Null));
        match shape.kind() {
            NodeKind::Never => {}
            NodeKind::Null | NodeKind::Void if !is_whole => self.listed.push(Value::Null),
            NodeKind::Boolean if !is_whole => self.listed.extend([true.into(), false.into()]),
            NodeKind::Enum(members) if !is_whole => {
                self.listed.extend(members.values.iter().cloned())
            }
            NodeKind::Union(union) if !is_whole => union
                .branches
                .iter()
                .for_each(|branch| self.add(branch, false)),
            _ => self
                .open
                .push(shape.clone().edit(|node| node.nullable = false)),
        }
    }
}

fn value_list(values: &[Value]) -> String {
    printable(
        &Vec::from_iter(values.iter().map(quote_value)).join(", "),
        300,
    )
}

/// Whether two objects have a constant in common, such as a tag.
fn share_tag(a: &Shape, b: &Shape) -> Option<bool> {
    let (a, b) = (a.resolved(), b.resolved());
    let (NodeKind::Object(a), NodeKind::Object(b)) = (a.kind(), b.kind()) else {
        return None;
    };
    a.properties.iter().find_map(|own| {
        match (own.shape.kind(), b.property(&own.name)?.shape.kind()) {
            (NodeKind::Enum(own), NodeKind::Enum(other))
                if own.values.len() == 1 && other.values.len() == 1 =>
            {
                Some(own.values == other.values)
            }
            _ => None,
        }
    })
}

/// How many properties only one of two objects has.
fn unshared_keys(a: &Shape, b: &Shape) -> usize {
    let (a, b) = (a.resolved(), b.resolved());
    let (NodeKind::Object(a), NodeKind::Object(b)) = (a.kind(), b.kind()) else {
        return 0;
    };
    let shared = a
        .properties
        .iter()
        .filter(|property| b.find(&property.name).is_some())
        .count();
    (a.properties.len() + b.properties.len()).saturating_sub(2 * shared)
}

impl Comparison<'_> {
    pub(super) fn alternatives(&mut self, old: &Shape, new: &Shape) {
        let (source, judge) = self.by_role(old, new);
        let (ours, theirs) = (Alternatives::of(source), Alternatives::of(judge));
        if !old.types().has(new.types()) {
            let message = format!(
                "was {}, is {}",
                printable(&old.expected(), 200),
                printable(&new.expected(), 200)
            );
            return self.report_on(
                !(ours.listed.is_empty() && ours.open.is_empty()),
                message,
                source,
            );
        }
        let (lost, gained) = self.by_role("no longer", "now");
        let verb = if self.side == Side::Input {
            "accepts"
        } else {
            "may return"
        };
        let missing = |from: &Alternatives, has: &Shape, other: &Shape| {
            Vec::from_iter(
                from.listed
                    .iter()
                    .filter(|value| has.accepts(value) && !other.accepts(value))
                    .cloned(),
            )
        };
        let (refused, extra) = (
            missing(&ours, source, judge),
            missing(&theirs, judge, source),
        );
        if !refused.is_empty() {
            self.report(
                true,
                format!("{lost} {verb} {}", value_list(&refused)),
                |_| present(refused),
            );
        }
        if !extra.is_empty() {
            self.note(
                Impact::Safe,
                format!("{gained} {verb} {}", value_list(&extra)),
            );
        }
        let mut paired = vec![false; theirs.open.len()];
        for (place, own) in ours.open.iter().enumerate() {
            match self.partner(own, place, &theirs.open) {
                Some(index) => {
                    paired[index] = true;
                    let (old, new) = self.by_role(own, &theirs.open[index]);
                    self.pair(old, new);
                }
                None => self.report_on(
                    true,
                    format!("{lost} {verb} {}", printable(&own.expected(), 200)),
                    own,
                ),
            }
        }
        for (other, _) in theirs.open.iter().zip(paired).filter(|(_, paired)| !paired) {
            self.note(
                Impact::Safe,
                format!("{gained} {verb} {}", printable(&other.expected(), 200)),
            );
        }
    }

    /// The judge's alternative that covers `own`, or else the one that it has turned into.
    fn partner(&mut self, own: &Shape, place: usize, others: &[Shape]) -> Option<usize> {
        let is_related =
            |other: &Shape| own.types().has(other.types()) && share_tag(own, other) != Some(false);
        let mut related: Vec<_> = (0..others.len())
            .filter(|&index| is_related(&others[index]))
            .collect();
        if related.len() < 2 {
            return related.first().copied();
        }
        // Most alternatives stay as and where they were, which spares trying all the others.
        related.sort_by_key(|&index| index != place);
        let mut ranks = Vec::new();
        for index in related {
            let (old, new) = self.by_role(own, &others[index]);
            let changes = self.trial(old, new);
            if changes.is_empty() {
                return Some(index);
            }
            let is_breaking = |change: &&Change| change.impact == Impact::Breaking;
            let breaks = changes.iter().filter(is_breaking).count();
            // Keys first: an unrelated open object would seem to cover anything.
            ranks.push((
                unshared_keys(own, &others[index]),
                breaks,
                changes.len(),
                index,
            ));
        }
        ranks.into_iter().min().map(|(.., index)| index)
    }

    fn pair(&mut self, old: &Shape, new: &Shape) {
        let is_simple = |shape: &Shape| {
            shape.node.also.is_empty()
                && shape.notes().description.is_none()
                && !matches!(shape.kind(), NodeKind::Link(_) | NodeKind::Union(_))
        };
        if !is_simple(old) || !is_simple(new) {
            return self.shapes(old, new);
        }
        let (source, judge) = self.by_role(old, new);
        match (old.kind(), new.kind()) {
            (NodeKind::Any, NodeKind::Any) => {}
            (NodeKind::Number(before), NodeKind::Number(after)) => self.numbers(before, after),
            (NodeKind::String(before), NodeKind::String(after)) => self.strings(before, after),
            (NodeKind::Array(before), NodeKind::Array(after)) => self.arrays(source, before, after),
            (NodeKind::Object(before), NodeKind::Object(after)) => {
                self.objects(source, before, after)
            }
            _ => {
                let message = format!(
                    "was {}, is {}",
                    printable(&old.expected(), 200),
                    printable(&new.expected(), 200)
                );
                self.report_on(!judge.is_any(), message, source);
            }
        }
    }
}
