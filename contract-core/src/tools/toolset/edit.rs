//! Making one set out of others.

use std::collections::HashSet;
use std::sync::Arc;

use super::Toolset;
use super::policy::MergedSet;
use crate::tools::Tool;
use crate::tools::catalog::{Catalog, CatalogError, Definition};
use crate::tools::hook;
use crate::tools::hook::InheritedHook;

/// Changing the tools.
impl<C: ?Sized> Toolset<C> {
    /// Adds the tools of `other`, each named `{prefix}_{name}`, or as before if `prefix` is empty.
    ///
    /// Those tools keep the hooks and settings of `other`, such as its options and its timeout.
    /// The hooks of `other` still see each tool under its name without the prefix. Its
    /// namespace and its reading of text calls come to hold for the whole set. Its concurrency does
    /// so only if this set has no tools, as they may not be safe to run side by side.
    ///
    /// # Errors
    /// If a name is taken.
    pub fn merge(mut self, prefix: &str, mut other: Self) -> Result<Self, CatalogError> {
        self.take_settings_of(&mut other);
        let (mut members, mut services) = (HashSet::new(), HashSet::new());
        for mut tool in std::mem::take(&mut other.tools) {
            other.hand_down_to(&mut tool);
            if !prefix.is_empty() {
                tool.definition = tool.definition.with_prefix(prefix);
            }
            members.insert(tool.definition.name().to_owned());
            services.extend(tool.config.adoption.as_ref().map(|it| it.service));
            self = self.with(tool)?;
        }
        self.refresh_runners();
        other.rebuild_catalog();
        self.merged.push(MergedSet {
            name_start: if prefix.is_empty() {
                String::new()
            } else {
                format!("{prefix}_")
            },
            members,
            services,
            policy: other,
        });
        Ok(self)
    }

    /// The same tools and hooks for a larger context `D`. `part` finds their `C` in it.
    pub fn within<D: ?Sized + 'static>(self, part: fn(&D) -> &C) -> Toolset<D>
    where
        C: 'static,
    {
        let lift = |Tool {
                        definition,
                        start,
                        config,
                        hooks,
                    }| Tool::<D> {
            definition,
            start: Arc::new(move |context, args, call| start(part(context), args, call)),
            config,
            hooks: hooks
                .into_iter()
                .map(|InheritedHook { hook, name }| InheritedHook {
                    hook: hook::within(hook, part),
                    name,
                })
                .collect::<Vec<_>>(),
        };
        let merged = self.merged.into_iter().map(|merged| MergedSet {
            name_start: merged.name_start,
            members: merged.members,
            services: merged.services,
            policy: merged.policy.within(part),
        });
        Toolset {
            merged: merged.collect(),
            catalog: self.catalog,
            tools: self.tools.into_iter().map(lift).collect(),
            hooks: self
                .hooks
                .into_iter()
                .map(|it| hook::within(it, part))
                .collect::<Vec<_>>(),
            settings: self.settings,
            ..Toolset::new()
        }
    }

    /// Only the tools that `keep` picks. The others can be neither listed nor called.
    /// The filter is kept, and also judges the tools that [replace these](Self::with_tools).
    #[must_use]
    pub fn filter(mut self, keep: impl Fn(&Definition) -> bool + Send + Sync + 'static) -> Self {
        self.retain(&keep);
        self.settings.exclusions.filters.push(Arc::new(keep));
        self
    }

    /// Removes the tools that `keep` does not pick, this once.
    pub(crate) fn retain(&mut self, keep: impl Fn(&Definition) -> bool) {
        for tool in self.tools.extract_if(.., |tool| !tool.is_kept_by(&keep)) {
            self.settings.exclusions.note_removal(&tool);
        }
        self.rebuild_catalog();
    }

    /// Without the tool of that name.
    ///
    /// # Errors
    /// If there is no such tool.
    pub fn without(mut self, name: &str) -> Result<Self, CatalogError> {
        let name = self.tools[self.position(name)?]
            .definition
            .name()
            .to_owned();
        self.retain(|tool| tool.name() != name);
        self.settings.exclusions.names.insert(name);
        Ok(self)
    }

    /// Replaces the tool of the same name. If the old tool came from a merged toolset, the new one
    /// inherits that toolset's hooks and settings.
    ///
    /// # Errors
    /// If there is no such tool, or the input is not an object.
    pub fn replace(self, mut tool: Tool<C>) -> Result<Self, CatalogError> {
        let at = self.position(tool.definition.name())?;
        let mut hooks = self.tools[at].hooks.clone();
        tool.hooks
            .retain(|own| !hooks.iter().any(|it| Arc::ptr_eq(&it.hook, &own.hook)));
        hooks.append(&mut tool.hooks);
        tool.definition.source = self.tools[at].definition.source.clone();
        let inherited = &self.tools[at].config.inherited;
        tool.config.inherited = tool.config.inherited.inside(inherited);
        self.put(at, Tool { hooks, ..tool })
    }

    /// [Changes](Tool::edit) one tool's definition, such as its name or its description.
    ///
    /// ```
    /// # use contract_core::prelude::*;
    /// /// Greet someone.
    /// #[tool]
    /// fn greet(name: String) -> String { format!("Hello, {name}!") }
    ///
    /// let tools: Toolset = Toolset::new().with(greet_tool())?;
    /// let tools = tools.edit("greet", |tool| tool.with_name("welcome").with_description("Welcome a guest."))?;
    /// assert!(tools.get("welcome").is_some() && tools.get("greet").is_none());
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such tool, or its new name is taken.
    pub fn edit(
        self,
        name: &str,
        change: impl FnOnce(Definition) -> Definition,
    ) -> Result<Self, CatalogError> {
        let at = self.position(name)?;
        let tool = self.tools[at].clone().edit(change);
        self.put(at, tool)
    }

    fn position(&self, name: &str) -> Result<usize, CatalogError> {
        self.catalog
            .position(name)
            .ok_or_else(|| CatalogError::UnknownName(name.to_owned()))
    }

    fn put(mut self, at: usize, tool: Tool<C>) -> Result<Self, CatalogError> {
        self.tools[at] = tool;
        let findings = std::mem::take(&mut self.catalog.findings);
        self.catalog = Catalog::new();
        self.catalog.findings = findings;
        let tools = std::mem::take(&mut self.tools);
        let mut set = tools.into_iter().try_fold(self, Self::with)?;
        set.refresh_runners();
        Ok(set)
    }
}
