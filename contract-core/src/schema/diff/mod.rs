//! What changed between two contracts, and whether it breaks anyone.

mod alternatives;
mod compare;
mod containers;

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::catalog::{Catalog, Definition};
use crate::issue::printable;
use crate::shape::Shape;

/// The changes from one contract to the next. Inputs may only widen, and outputs only narrow.
///
/// A key that an open object does not name is nobody's promise, so naming one later is safe.
///
/// ```
/// use contract_core::{Diff, Shape, Side};
///
/// let limit = |max| Shape::object([("limit", Shape::integer().minimum(1).maximum(max))]);
/// let diff = Diff::of_shapes(&limit(100), &limit(50), Side::Input);
/// assert!(diff.is_breaking());
/// assert_eq!(diff.changes()[0].path(), "/limit");
/// assert!(limit(50).decode(diff.changes()[0].witness().unwrap()).is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Diff {
    changes: Vec<Change>,
}

/// Which way values flow through a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Sent to the tool.
    Input,
    /// Returned by the tool.
    Output,
}

/// What a [`Change`] means for those who rely on the old contract.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Impact {
    /// A valid call may now fail, or an output may break a reader; or that cannot be ruled out.
    Breaking,
    /// Whatever was valid still is.
    Safe,
    /// Only what is there to be read.
    Wording,
}

impl Impact {
    /// The impact as it is serialised: `breaking`, `safe` or `wording`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Safe => "safe",
            Self::Wording => "wording",
        }
    }
}

/// One difference.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    tool: Option<String>,
    side: Option<Side>,
    path: String,
    impact: Impact,
    message: String,
    witness: Option<Value>,
}

impl Change {
    /// The tool, when listings are compared.
    pub fn tool(&self) -> Option<&str> {
        self.tool.as_deref()
    }

    /// The side that changed; `None` for the tool as a whole.
    pub fn side(&self) -> Option<Side> {
        self.side
    }

    /// Where in a value, as a JSON Pointer with `*` for any item or entry.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it breaks anyone.
    pub fn impact(&self) -> Impact {
        self.impact
    }

    /// What changed, in words.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// A whole value that shows the break, verified by decoding: an input that only the old
    /// contract accepts, or an output that only the new one does.
    pub fn witness(&self) -> Option<&Value> {
        self.witness.as_ref()
    }

    fn side_name(&self) -> Option<&'static str> {
        self.side.map(|side| {
            if side == Side::Input {
                "input"
            } else {
                "output"
            }
        })
    }
}

impl Diff {
    /// Compares two versions of an input or an output.
    pub fn of_shapes(old: &Shape, new: &Shape, side: Side) -> Self {
        Self {
            changes: compare::changes(old, new, side),
        }
    }

    /// Compares two listings, tool by tool.
    pub fn of_catalogs(old: &Catalog, new: &Catalog) -> Self {
        let mut changes = Vec::new();
        let added = new.iter().filter(|tool| old.get(tool.name()).is_none());
        for tool in old.iter().chain(added) {
            let found = match (old.get(tool.name()), new.get(tool.name())) {
                (Some(old), Some(new)) => tool_changes(old, new),
                (Some(_), None) => vec![of_tool(Impact::Breaking, "the tool was removed")],
                (None, _) => vec![of_tool(Impact::Safe, "the tool was added")],
            };
            changes.extend(found.into_iter().map(|change| Change {
                tool: Some(tool.name().to_owned()),
                ..change
            }));
        }
        Self { changes }
    }

    /// Every change, in the order of the old contract.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Whether any change is breaking.
    pub fn is_breaking(&self) -> bool {
        self.changes
            .iter()
            .any(|change| change.impact == Impact::Breaking)
    }
}

fn of_tool(impact: Impact, message: &str) -> Change {
    Change {
        tool: None,
        side: None,
        path: String::new(),
        impact,
        message: message.to_owned(),
        witness: None,
    }
}

fn tool_changes(old: &Definition, new: &Definition) -> Vec<Change> {
    let mut changes = Vec::new();
    let aspects = [
        (
            old.description() != new.description(),
            Impact::Wording,
            "the description changed",
        ),
        (
            old.title() != new.title(),
            Impact::Wording,
            "the title changed",
        ),
        (
            old.hints() != new.hints(),
            Impact::Safe,
            "the hints changed",
        ),
    ];
    changes.extend(
        aspects
            .iter()
            .filter(|aspect| aspect.0)
            .map(|(_, impact, message)| of_tool(*impact, message)),
    );
    changes.extend(compare::changes(old.input(), new.input(), Side::Input));
    let of_output = |impact, message| Change {
        side: Some(Side::Output),
        ..of_tool(impact, message)
    };
    match (old.output(), new.output()) {
        (Some(old), Some(new)) => changes.extend(compare::changes(old, new, Side::Output)),
        (Some(_), None) => changes.push(of_output(
            Impact::Breaking,
            "the output is no longer described",
        )),
        (None, Some(_)) => changes.push(of_output(Impact::Safe, "the output is now described")),
        (None, None) => {}
    }
    changes
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = [
            self.tool(),
            self.side_name(),
            Some(self.path()).filter(|path| !path.is_empty()),
        ];
        let place: Vec<_> = place
            .into_iter()
            .flatten()
            .map(|part| printable(part, 200))
            .collect();
        write!(
            f,
            "{}: {}: {}",
            self.impact.as_str(),
            place.join(" "),
            self.message
        )?;
        let label = if self.side == Some(Side::Input) {
            "no longer accepted"
        } else {
            "may now be returned"
        };
        self.witness.iter().try_for_each(|value| {
            write!(f, "\n    {label}: {}", printable(&value.to_string(), 400))
        })
    }
}

/// Breaking changes first, then a count.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts = Vec::new();
        for impact in [Impact::Breaking, Impact::Safe, Impact::Wording] {
            let changes: Vec<_> = self
                .changes
                .iter()
                .filter(|change| change.impact == impact)
                .collect();
            changes
                .iter()
                .try_for_each(|change| writeln!(f, "{change}"))?;
            counts.push(format!("{} {}", changes.len(), impact.as_str()));
        }
        if self.changes.is_empty() {
            f.write_str("no changes")
        } else {
            f.write_str(&counts.join(", "))
        }
    }
}

impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("tool", &self.tool)?;
        map.serialize_entry("side", &self.side_name())?;
        map.serialize_entry("path", &self.path)?;
        map.serialize_entry("impact", self.impact.as_str())?;
        map.serialize_entry("message", &self.message)?;
        self.witness
            .iter()
            .try_for_each(|witness| map.serialize_entry("witness", witness))?;
        map.end()
    }
}
