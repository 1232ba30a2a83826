//! What a listing or a request could not express.

use std::collections::HashSet;
use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::export::SchemaLoss;
use crate::issue::printable;

/// Something that the provider's schema does not say. It is still enforced when a call arrives.
///
/// A loss comes from writing a listing. A [`Finding`](crate::Finding) comes from reading or
/// linting one.
///
/// ```
/// use contract_core::{Catalog, Dialect};
/// use serde_json::json;
///
/// let input = json!({"type": "object", "properties": {"ms": {"type": "integer", "minimum": 1}}});
/// let catalog = Catalog::from_listing(&json!([{"name": "wait", "inputSchema": input}]))?;
/// let listing = catalog.listing(Dialect::Anthropic);
/// assert_eq!(listing.losses()[0].to_string(), "wait /ms: `minimum`: moved into the description");
/// assert!(listing.losses()[0].is_routine());
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[doc(alias("unsupported", "dropped"))]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loss {
    tool: String,
    path: String,
    keyword: String,
    detail: String,
    is_routine: bool,
}

impl Loss {
    pub(crate) fn new(tool: &str, loss: SchemaLoss) -> Self {
        Self {
            tool: tool.to_owned(),
            path: loss.path,
            keyword: loss.keyword,
            detail: loss.detail,
            is_routine: loss.is_routine,
        }
    }

    /// The losses without repeats: a path that is in two branches of a union is reported twice.
    pub(super) fn each_once(tool: &str, losses: Vec<SchemaLoss>) -> Vec<Self> {
        let mut seen = HashSet::new();
        let all = losses.into_iter().map(|loss| Self::new(tool, loss));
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

    /// Whether there is nothing to do about it, as when a bound moved into the description or
    /// strict mode is off. Show the others: the request may be refused, something that you asked for
    /// will not happen, or the model cannot send every valid value.
    #[must_use]
    pub fn is_routine(&self) -> bool {
        self.is_routine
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
        let mut map = serializer.serialize_map(Some(5))?;
        let entries = [
            ("tool", self.tool()),
            ("path", self.path()),
            ("keyword", self.keyword()),
            ("detail", self.detail.as_str()),
        ];
        entries
            .iter()
            .try_for_each(|(key, text)| map.serialize_entry(key, text))?;
        map.serialize_entry("routine", &self.is_routine)?;
        map.end()
    }
}
