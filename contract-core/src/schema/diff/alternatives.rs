//! Types, enums, nullability and unions: each alternative of the source needs one in the judge.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::compare::{Comparison, Mode};
use super::witness::present;
use super::{Change, Impact, Side};
use crate::shape::{NodeKind, Notes, Shape, printable, quote_value};

/// Among more alternatives than this, a trial is cheaper than a look at each.
const FEW: usize = 32;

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
        let top = top.edit(|node| {
            (node.notes, node.also, node.nullable) = (Notes::default(), Vec::new(), false);
            (node.secret, node.secret_default) = (false, None);
        });
        found.take_apart(&top);
        found
    }

    fn take_apart(&mut self, shape: &Shape) {
        match shape.kind() {
            NodeKind::Never => {}
            NodeKind::Null | NodeKind::Void => self.listed.push(Value::Null),
            NodeKind::Boolean => self.listed.extend([true.into(), false.into()]),
            NodeKind::Enum(members) => self.listed.extend(members.values.iter().cloned()),
            NodeKind::Union(union) => union.branches.iter().for_each(|branch| self.add(branch)),
            _ => self.keep_whole(shape),
        }
    }

    /// A branch that is a link, or has rules of its own, stays whole.
    fn add(&mut self, branch: &Shape) {
        self.listed
            .extend(branch.node.nullable.then_some(Value::Null));
        let has_rules = !branch.node.also.is_empty() || branch.counts_branches();
        if has_rules && !matches!(branch.kind(), NodeKind::Never) {
            self.keep_whole(branch);
        } else {
            self.take_apart(branch);
        }
    }

    fn keep_whole(&mut self, shape: &Shape) {
        self.open.push(match shape.node.nullable {
            true => shape.clone().edit(|node| node.nullable = false),
            false => shape.clone(),
        });
    }

    /// The place of each open alternative by its type's name; `None` for a name that repeats.
    fn by_name(&self) -> HashMap<Arc<str>, Option<usize>> {
        let mut places = HashMap::new();
        for (place, shape) in self.open.iter().enumerate() {
            if let Some(name) = type_name(shape) {
                places
                    .entry(name)
                    .and_modify(|it| *it = None)
                    .or_insert(Some(place));
            }
        }
        places
    }
}

fn type_name(shape: &Shape) -> Option<Arc<str>> {
    target(shape).notes().name.clone()
}

/// What `shape` refers to, without the copy that resolving makes.
fn target(shape: &Shape) -> Shape {
    shape
        .linked()
        .map_or_else(|| shape.clone(), |next| target(&next))
}

fn value_list(values: &[Value]) -> String {
    printable(
        &Vec::from_iter(values.iter().map(quote_value)).join(", "),
        300,
    )
}

/// Whether two objects have a constant in common, such as a tag.
fn share_tag(a: &Shape, b: &Shape) -> Option<bool> {
    let (a, b) = (target(a), target(b));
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

fn is_related(a: &Shape, b: &Shape) -> bool {
    a.types().has(b.types()) && share_tag(a, b) != Some(false)
}

/// How many properties only one of two objects has.
fn unshared_keys(a: &Shape, b: &Shape) -> usize {
    let (a, b) = (target(a), target(b));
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
                Impact::breaking_if(!(ours.listed.is_empty() && ours.open.is_empty())),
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
                Impact::Breaking,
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
        self.open_alternatives(
            &ours,
            &theirs,
            [lost, gained].map(|when| format!("{when} {verb}")),
        );
    }

    fn open_alternatives(
        &mut self,
        ours: &Alternatives,
        theirs: &Alternatives,
        [lost, gained]: [String; 2],
    ) {
        let (mut paired, by_name) = (vec![false; theirs.open.len()], theirs.by_name());
        // After the last partner, so that one inserted alternative does not displace all others.
        let mut place = 0;
        for own in &ours.open {
            if !self.spend(0) {
                return;
            }
            let namesake = type_name(own).and_then(|name| *by_name.get(&name)?);
            let namesake = namesake.filter(|index| is_related(own, &theirs.open[*index]));
            let partner = namesake.map(|index| (index, None));
            let Some((index, tried)) = partner.or_else(|| self.partner(own, place, &theirs.open))
            else {
                let message = format!("{lost} {}", printable(&own.expected(), 200));
                self.report_on(Impact::Breaking, message, own);
                continue;
            };
            (paired[index], place) = (true, index + 1);
            match tried.filter(|_| matches!(self.mode, Mode::Trial { .. })) {
                // Comparing again would double the work at each level of nested unions.
                Some(changes) => self.changes.extend(changes),
                None => {
                    let (old, new) = self.by_role(own, &theirs.open[index]);
                    self.pair(old, new);
                }
            }
        }
        for (other, _) in theirs.open.iter().zip(paired).filter(|(_, paired)| !paired) {
            self.note(
                Impact::Safe,
                format!("{gained} {}", printable(&other.expected(), 200)),
            );
        }
    }

    /// The judge's alternative that covers `own`, or else the one that it has turned into; and the
    /// changes to it, if it took a trial to tell.
    fn partner(
        &mut self,
        own: &Shape,
        place: usize,
        others: &[Shape],
    ) -> Option<(usize, Option<Vec<Change>>)> {
        // Keys first: an unrelated open object would seem to cover anything.
        let distance = |other: &Shape| is_related(own, other).then(|| unshared_keys(own, other));
        let mut ranked = Vec::new();
        // Most alternatives stay as and where they were, which spares looking at all the others.
        if others.len() > FEW && others.get(place).and_then(distance) == Some(0) {
            let (old, new) = self.by_role(own, &others[place]);
            let changes = self.trial(old, new);
            if changes.is_empty() {
                return Some((place, Some(changes)));
            }
            ranked.push((place, changes));
        }
        self.spend(others.len() / FEW);
        let distances = Vec::from_iter(others.iter().map(distance));
        let least = Some(*distances.iter().flatten().min()?);
        let mut nearest = Vec::from_iter((0..others.len()).filter(|at| distances[*at] == least));
        if let ([only], []) = (&nearest[..], &ranked[..]) {
            return Some((*only, None));
        }
        nearest.sort_by_key(|index| *index != place);
        for &index in &nearest[ranked.len()..] {
            let (old, new) = self.by_role(own, &others[index]);
            let changes = self.trial(old, new);
            if changes.is_empty() {
                return Some((index, Some(changes)));
            }
            ranked.push((index, changes));
        }
        let best = ranked.into_iter().min_by_key(|(_, changes)| {
            let breaks = changes.iter().filter(|it| it.impact == Impact::Breaking);
            (breaks.count(), changes.len())
        });
        best.map(|(index, changes)| (index, Some(changes)))
    }

    fn pair(&mut self, old: &Shape, new: &Shape) {
        let is_simple = |shape: &Shape| {
            shape.node.also.is_empty()
                && !shape.node.secret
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
                self.report_on(Impact::breaking_if(!judge.is_any()), message, source);
            }
        }
    }
}
