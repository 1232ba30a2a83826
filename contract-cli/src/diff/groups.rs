//! Arranges a diff for a reviewer: one entry for a change that many tools share, and first the
//! changes that real calls would meet.

use std::collections::HashMap;
use std::fmt;

use contract_core::{Change, Impact, Side};
use serde_json::{Value, json};

use crate::excerpt::{escaped, old_and_new};

/// How many tools a group names in text.
const MAX_NAMED: usize = 8;

/// The same change in one or more places. It is never empty.
pub struct Group<'d>(Vec<&'d Change>);

/// Groups `changes`, and puts the groups in the order in which they should be read.
pub fn of<'d>(changes: impl Iterator<Item = &'d Change>) -> Vec<Group<'d>> {
    let (mut groups, mut indices) = (Vec::new(), HashMap::new());
    for change in changes {
        // A corner case is one change of a schema generator, at whichever paths it shows.
        let details = (!change.is_corner_case()).then(|| (change.path(), change.old_and_new()));
        let key = (
            change.impact().as_str(),
            side_name(change),
            change.message(),
            details,
        );
        let index = *indices.entry(key).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Group(Vec::new()));
        }
        groups[index].0.push(change);
    }
    groups.sort_by_key(|group| {
        let change = group.first();
        let is_harmless = change.impact() > Impact::Behaviour;
        let is_remote_break = change.is_corner_case() && !is_harmless;
        (
            is_harmless,
            is_remote_break,
            change.impact(),
            change.is_undecided(),
            change.is_corner_case(),
        )
    });
    groups
}

/// The last line: how many changes have each impact.
pub fn totals(groups: &[Group<'_>]) -> String {
    if groups.is_empty() {
        return "no changes".into();
    }
    let changes = || groups.iter().flat_map(Group::changes);
    let impacts = [
        Impact::Breaking,
        Impact::Behaviour,
        Impact::Safe,
        Impact::Wording,
    ];
    let counts = impacts.into_iter().filter_map(|impact| {
        let count = changes().filter(|change| change.impact() == impact).count();
        (count > 0 || impact != Impact::Behaviour).then(|| format!("{count} {}", impact.as_str()))
    });
    let counts = Vec::from_iter(counts).join(", ");
    match changes()
        .filter(|change| change.impact() == Impact::Breaking && change.is_corner_case())
        .count()
    {
        0 => counts,
        corner_cases => format!("{counts}; corner cases among the breaking: {corner_cases}"),
    }
}

fn side_name(change: &Change) -> Option<&'static str> {
    change.side().map(|side| {
        if side == Side::Input {
            "input"
        } else {
            "output"
        }
    })
}

impl<'d> Group<'d> {
    pub fn first(&self) -> &'d Change {
        self.0[0]
    }

    pub fn changes(&self) -> impl Iterator<Item = &'d Change> {
        self.0.iter().copied()
    }

    fn tools(&self) -> Vec<&'d str> {
        let mut tools = Vec::from_iter(self.changes().filter_map(Change::tool));
        tools.dedup();
        tools
    }

    /// What `get` gives, if that is the same for every change of the group.
    fn shared<T: PartialEq>(&self, get: fn(&'d Change) -> T) -> Option<T> {
        let first = get(self.first());
        self.changes()
            .all(|change| get(change) == first)
            .then_some(first)
    }

    pub fn to_json(&self) -> Value {
        let change = self.first();
        let mut group = json!({
            "tools": self.tools(),
            "side": side_name(change),
            "path": self.shared(Change::path),
            "impact": change.impact().as_str(),
            "message": change.message(),
            "count": self.0.len(),
        });
        if let Some((old, new)) = self.shared(Change::old_and_new).flatten() {
            (group["old"], group["new"]) = (old.clone(), new.clone());
        }
        group
    }

    fn write_many(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (change, tools, path) = (self.first(), self.tools(), self.shared(Change::path));
        let subject = match tools[..] {
            [only] => only.to_owned(),
            _ => format!("{} tools", tools.len()),
        };
        let location = [
            Some(&*subject),
            side_name(change),
            path.filter(|path| !path.is_empty()),
        ];
        let location = Vec::from_iter(location.into_iter().flatten()).join(" ");
        write!(
            f,
            "{}: {:.400}: {}",
            change.impact().as_str(),
            escaped(&location),
            change.message()
        )?;
        let mut names = Vec::from_iter(self.changes().take(MAX_NAMED).map(|change| {
            let own_path = if path.is_some() { "" } else { change.path() };
            let name = format!("{} {own_path}", change.tool().unwrap_or_default());
            format!("{:.200}", escaped(name.trim_end()))
        }));
        let more = self.0.len() - names.len();
        names.extend((more > 0).then(|| format!("and {more} more (--json names all)")));
        write!(f, "\n    in: {}", names.join(", "))?;
        let example = self
            .changes()
            .find_map(|change| change.tool().zip(change.witness()));
        example.iter().try_for_each(|(tool, witness)| {
            let label = if change.side() == Some(Side::Input) {
                "no longer accepted"
            } else {
                "may now be returned"
            };
            write!(
                f,
                "\n    {label} by {:.200}: {:.400}",
                escaped(tool),
                escaped(&witness.to_string())
            )
        })
    }
}

impl fmt::Display for Group<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0[..] {
            [only] => only.fmt(f)?,
            _ => self.write_many(f)?,
        }
        let versions = self.shared(Change::old_and_new).flatten();
        versions
            .iter()
            .try_for_each(|(old, new)| f.write_str(&old_and_new(old, new)))
    }
}
