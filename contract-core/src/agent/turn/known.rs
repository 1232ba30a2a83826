//! What a reader of responses knows of the tools that the calls are meant for.

use crate::agent::provider::CallOrigin;
use crate::tools::catalog::{Catalog, Definition};
use crate::tools::dialect::Dialect;

/// The tools that the calls are meant for. The default knows of none.
#[derive(Default)]
pub(crate) struct KnownTools<'t> {
    pub catalog: Option<&'t Catalog>,
    /// The namespace that the request lists the tools in.
    pub namespace: Option<&'t str>,
    /// Whether calls that the model wrote in its text may run.
    pub reads_text_calls: bool,
}

impl KnownTools<'_> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.catalog
            .is_some_and(|catalog| catalog.get_for_model(name).is_some())
    }

    /// Whether the tool exists, but is not for a model to call.
    pub(super) fn hides(&self, name: &str) -> bool {
        let tool = self.catalog.and_then(|catalog| catalog.get(name));
        tool.is_some_and(|tool| !tool.is_visible_to_model())
    }

    pub(super) fn any_starts_with(&self, start: &str) -> bool {
        self.has(start) || self.a_longer_name_starts_with(start)
    }

    pub(super) fn a_longer_name_starts_with(&self, start: &str) -> bool {
        let mut names = self
            .catalog
            .into_iter()
            .flat_map(Catalog::iter)
            .map(Definition::name);
        names.any(|name| name.len() > start.len() && name.starts_with(start))
    }

    /// Whether a call is to a function in our namespace, be that function known or not.
    pub fn is_ours(&self, dialect: Dialect, name: &str, origin: &CallOrigin) -> bool {
        let has_namespaces = dialect.provider().reader.has_namespaces;
        let (ours, theirs) = (
            self.namespace.filter(|_| has_namespaces),
            origin.namespace.as_deref(),
        );
        // A deferred function outside any namespace is called in a namespace of its own name.
        let is_deferred = has_namespaces && ours.is_none() && theirs == Some(name);
        origin.kind.is_none() && (theirs == ours || is_deferred)
    }
}
