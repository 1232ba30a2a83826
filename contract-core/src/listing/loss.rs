use std::collections::HashSet;
use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::issue::printable;
use crate::schema::Gap;

/// Something that the provider's schema does not say. It is still enforced when a call arrives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loss {
    tool: String,
    path: String,
    keyword: String,
    detail: String,
}

impl Loss {
    pub(super) fn new(tool: &str, gap: Gap) -> Self {
        Self {
            tool: tool.to_owned(),
            path: gap.path,
            keyword: gap.keyword,
            detail: gap.detail,
        }
    }

    /// A place that is written twice, as in two branches of a union, has the same gap twice.
    pub(super) fn each_once(tool: &str, gaps: Vec<Gap>) -> Vec<Self> {
        let mut seen = HashSet::new();
        let all = gaps.into_iter().map(|gap| Self::new(tool, gap));
        all.filter(|loss| seen.insert(loss.clone())).collect()
    }

    /// The tool's name.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// Where in a value, as a JSON Pointer with `*` for any item or entry.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The schema keyword or the tool's key; `strict` for why strict mode is off, `name` for a
    /// name, `tools` for their number.
    pub fn keyword(&self) -> &str {
        &self.keyword
    }

    /// What was done instead.
    pub fn detail(&self) -> &str {
        &self.detail
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{} {}", self.tool, self.path);
        write!(
            f,
            "{}: `{}`: {}",
            printable(place.trim_end(), 300),
            printable(&self.keyword, 100),
            printable(&self.detail, 400)
        )
    }
}

impl Serialize for Loss {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(4))?;
        let entries = [
            ("tool", self.tool()),
            ("path", self.path()),
            ("keyword", self.keyword()),
            ("detail", self.detail()),
        ];
        entries
            .iter()
            .try_for_each(|(key, text)| map.serialize_entry(key, text))?;
        map.end()
    }
}
