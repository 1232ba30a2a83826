//! What changed between two contracts, and whether it breaks anyone.

mod alternatives;
mod branches;
mod catalog;
mod compare;
mod containers;
mod notes;
mod scalars;
mod witness;

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use crate::shape::{Shape, Side, printable};

/// The changes from one contract to the next. Inputs may only widen, and outputs only narrow.
///
/// An open object promises nothing about keys that it does not declare, so declaring a new optional
/// property is safe.
///
/// A `Diff` holds every [`Change`], and each change has an [`Impact`].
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
#[doc(alias = "compatibility", alias = "semver", alias = "breaking_changes")]
#[derive(Clone, Debug, PartialEq)]
pub struct Diff {
    pub(crate) changes: Vec<Change>,
}

/// What a [`Change`] means for those who rely on the old contract. The worst sorts first.
///
/// It grades a difference between two listings. [`Severity`](crate::Severity) grades a problem in one.
///
/// ```
/// use contract_core::{Diff, Impact, Shape, Side};
///
/// let limit = |default| Shape::object([("limit", Shape::integer().default(default))]);
/// let diff = Diff::of_shapes(&limit(10), &limit(20), Side::Input);
/// assert_eq!(diff.changes()[0].impact(), Impact::Behaviour);
/// assert!(Impact::Breaking < Impact::Behaviour);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Impact {
    /// A valid call may now fail, or an output may break a reader; or that cannot be ruled out.
    Breaking,
    /// An old call is still valid, but does something else: a default changed, an argument is now
    /// ignored, or the hints warn of more. It counts in [`Diff::is_breaking`].
    Behaviour,
    /// Whatever was valid still is.
    Safe,
    /// Only a description, a title or an example changed.
    Wording,
}

impl Impact {
    /// The impact as it is serialised: `breaking`, `behaviour`, `safe` or `wording`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Behaviour => "behaviour",
            Self::Safe => "safe",
            Self::Wording => "wording",
        }
    }

    fn breaking_if(breaks: bool) -> Self {
        if breaks { Self::Breaking } else { Self::Safe }
    }
}

/// One difference in a [`Diff`].
///
/// ```
/// use contract_core::{Diff, Shape, Side};
///
/// let old = Shape::object([("path", Shape::string().optional())]);
/// let new = Shape::object([("path", Shape::string())]);
/// let diff = Diff::of_shapes(&old, &new, Side::Input);
/// let change = &diff.changes()[0];
/// assert_eq!((change.path(), change.message()), ("/path", "now required"));
/// assert_eq!(change.witness(), Some(&serde_json::json!({})));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub(crate) tool: Option<String>,
    pub(crate) side: Option<Side>,
    path: String,
    impact: Impact,
    message: String,
    witness: Option<Value>,
    /// The old and the new value of what changed.
    versions: Option<[Value; 2]>,
    is_undecided: bool,
    is_corner_case: bool,
}

impl Change {
    /// A change to a tool as a whole.
    pub(crate) fn new(impact: Impact, message: impl Into<String>) -> Self {
        Self {
            tool: None,
            side: None,
            path: String::new(),
            impact,
            message: message.into(),
            witness: None,
            versions: None,
            is_undecided: false,
            is_corner_case: false,
        }
    }

    pub(crate) fn with_versions(mut self, old: impl Into<Value>, new: impl Into<Value>) -> Self {
        self.versions = Some([old.into(), new.into()]);
        self
    }

    /// Says that this breaking change is only presumed.
    fn mark_undecided(&mut self) {
        if !std::mem::replace(&mut self.is_undecided, true) {
            self.message +=
                "; whether this narrows or widens cannot be decided, so it counts as breaking";
        }
    }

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
    /// contract accepts, or an output that only the new one does. The search has a budget, so
    /// the later changes of a very large contract may have none.
    pub fn witness(&self) -> Option<&Value> {
        self.witness.as_ref()
    }

    /// The old and the new value, where the [message](Self::message) leaves them out: the texts of
    /// a description or a title (null for none), or the hints as MCP's `annotations`.
    pub fn old_and_new(&self) -> Option<(&Value, &Value)> {
        self.versions.as_ref().map(|[old, new]| (old, new))
    }

    /// Whether the change counts as breaking only because it could not be shown to be safe.
    pub fn is_undecided(&self) -> bool {
        self.is_undecided
    }

    /// Whether the change concerns only values that are rarely sent: keys that the object never
    /// declared, or numbers beyond ±(2⁵³−1). A new version of a schema generator often makes such
    /// a change in every tool.
    pub fn is_corner_case(&self) -> bool {
        self.is_corner_case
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

    /// Every change, in the order of the old contract.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Whether any change is [breaking](Impact::Breaking), or alters [what an old call
    /// does](Impact::Behaviour).
    pub fn is_breaking(&self) -> bool {
        self.changes
            .iter()
            .any(|change| matches!(change.impact, Impact::Breaking | Impact::Behaviour))
    }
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
        for impact in [
            Impact::Breaking,
            Impact::Behaviour,
            Impact::Safe,
            Impact::Wording,
        ] {
            let changes: Vec<_> = self
                .changes
                .iter()
                .filter(|change| change.impact == impact)
                .collect();
            changes
                .iter()
                .try_for_each(|change| writeln!(f, "{change}"))?;
            if impact != Impact::Behaviour || !changes.is_empty() {
                counts.push(format!("{} {}", changes.len(), impact.as_str()));
            }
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
        if let Some((old, new)) = self.old_and_new() {
            map.serialize_entry("old", old)?;
            map.serialize_entry("new", new)?;
        }
        for (key, holds) in [
            ("undecided", self.is_undecided),
            ("corner_case", self.is_corner_case),
        ] {
            if holds {
                map.serialize_entry(key, &true)?;
            }
        }
        map.end()
    }
}
