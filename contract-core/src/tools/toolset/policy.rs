//! What a set keeps when its tools are exchanged: hooks, approval rules, filters and settings.

use std::any::TypeId;
use std::collections::HashSet;
use std::sync::Arc;

use super::Toolset;
use crate::tools::Tool;
use crate::tools::catalog::{Catalog, Definition};
use crate::tools::hook::InheritedHook;

type Filter = Arc<dyn Fn(&Definition) -> bool + Send + Sync>;

/// What `filter` and `without` have ruled out.
#[derive(Clone, Default)]
pub(crate) struct Exclusions {
    pub filters: Vec<Filter>,
    pub names: HashSet<String>,
    /// The names of the tools that were taken out, so that a server serves no twin of theirs.
    removed: HashSet<String>,
    /// The same for adopted tools, by the names that their service has for them.
    removed_adopted: HashSet<Arc<str>>,
}

impl Exclusions {
    pub fn note_removal<C: ?Sized>(&mut self, tool: &Tool<C>) {
        self.removed.insert(tool.definition.name().to_owned());
        if let Some(adoption) = &tool.config.adoption {
            self.removed_adopted.insert(adoption.name.clone());
        }
    }

    fn allow(&self, tool: &Definition) -> bool {
        !self.names.contains(tool.name()) && self.filters.iter().all(|keep| keep(tool))
    }
}

/// A set that was merged into another. Its policy also holds for new tools under its prefix.
pub(crate) struct MergedSet<C: ?Sized> {
    /// The prefix with its `_`, or nothing.
    pub name_start: String,
    /// The full names of the tools that are under this policy.
    pub members: HashSet<String>,
    /// The services whose adopted tools the set had.
    pub services: HashSet<TypeId>,
    /// The set, without its tools.
    pub policy: Toolset<C>,
}

impl<C: ?Sized> MergedSet<C> {
    /// A tool's name inside the set, if the policy covers it. A tool that only an adopted `service`
    /// lists gets no prefix, but belongs with the other tools of that service.
    fn inner_name<'n>(&self, name: &'n str, service: Option<TypeId>) -> Option<&'n str> {
        let is_of_service = service.is_some_and(|service| self.services.contains(&service));
        name.strip_prefix(&self.name_start)
            .or(is_of_service.then_some(name))
    }
}

impl<C: ?Sized> Clone for MergedSet<C> {
    fn clone(&self) -> Self {
        Self {
            name_start: self.name_start.clone(),
            members: self.members.clone(),
            services: self.services.clone(),
            policy: self.policy.clone(),
        }
    }
}

impl<C: ?Sized> Toolset<C> {
    /// The tools of `new` in place of this set's, as when another server has changed its list.
    ///
    /// This set's hooks, approval rules, [filters](Self::filter) and settings hold for them, beside
    /// those of `new`. So do those of each set that was [merged](Self::merge) into this one, for
    /// the tools under its prefix. Edits of single tools and [trust](Self::trust_hints) belong to
    /// the old tools, and go with them.
    ///
    /// ```
    /// use contract_core::prelude::*;
    ///
    /// /// Water the garden.
    /// #[tool]
    /// fn water() {}
    ///
    /// /// Drain the pond.
    /// #[tool]
    /// fn drain() {}
    ///
    /// let tools: Toolset = Toolset::new().filter(|tool| tool.name() != "drain");
    /// let tools = tools.with_tools(Toolset::from_tools([water_tool(), drain_tool()])?);
    /// assert!(tools.get("water").is_some() && tools.get("drain").is_none());
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    #[must_use]
    pub fn with_tools(mut self, mut new: Self) -> Self {
        self.tools.clear();
        self.settings.left_out.clear();
        let old = std::mem::take(&mut self.catalog);
        self.take_settings_of(&mut new);
        let removed = new.settings.exclusions.removed.drain();
        self.settings.exclusions.removed.extend(removed);
        // If `new` was made from this set, it has some of the same hooks.
        new.hooks
            .retain(|hook| !self.hooks.iter().any(|own| Arc::ptr_eq(own, hook)));
        for mut tool in std::mem::take(&mut new.tools) {
            new.hand_down_to(&mut tool);
            let was_here = old.get(tool.definition.name()).is_some();
            if self.admit(&mut tool, was_here) {
                self.tools.push(tool);
            }
        }
        self.rebuild_catalog();
        for merged in &mut self.merged {
            let members = &mut merged.members;
            members.retain(|name| self.catalog.get(name).is_some());
        }
        self
    }

    /// Puts a new tool under the policies of the merged sets, and says whether all filters keep it.
    fn admit(&mut self, tool: &mut Tool<C>, was_here: bool) -> bool {
        let name = tool.definition.name.clone();
        let adoption = tool.config.adoption.as_ref();
        let service = adoption.filter(|it| *it.name == name).map(|it| it.service);
        for merged in &mut self.merged {
            let Some(inner_name) = merged.inner_name(&name, service) else {
                continue;
            };
            if was_here && !merged.members.contains(&name) {
                continue;
            }
            merged.members.insert(name.clone());
            inner_name.clone_into(&mut tool.definition.name);
            if !merged.policy.admit(tool, was_here) {
                return false;
            }
            merged.policy.hand_down_to(tool);
            tool.definition.name.clone_from(&name);
        }
        tool.is_kept_by(|tool| self.settings.exclusions.allow(tool))
    }

    /// Whether a tool of `service` must not be served beside this set.
    pub(crate) fn rules_out(&self, tool: &Definition, service: TypeId) -> bool {
        let (own, name) = (&self.settings.exclusions, tool.name());
        let by_merged_set = |merged: &MergedSet<C>| {
            let inner_name = merged.inner_name(name, Some(service));
            let inner = inner_name.map(|name| tool.clone().with_name(name));
            inner.is_some_and(|tool| merged.policy.rules_out(&tool, service))
        };
        own.removed.contains(name)
            || own.removed_adopted.contains(name)
            || !own.allow(tool)
            || self.merged.iter().any(by_merged_set)
    }

    pub(crate) fn has_exclusions(&self) -> bool {
        let own = &self.settings.exclusions;
        !(own.filters.is_empty() && own.removed.is_empty() && own.removed_adopted.is_empty())
            || self.merged.iter().any(|it| it.policy.has_exclusions())
    }

    /// Gives this set's hooks and settings to a tool that leaves it for another set.
    pub(super) fn hand_down_to(&self, tool: &mut Tool<C>) {
        let name = tool.definition.name();
        let has = |hook| {
            tool.hooks
                .iter()
                .any(|it| Arc::ptr_eq(&it.hook, hook) && it.name == name)
        };
        let lacking = self.hooks.iter().filter(|hook| !has(hook));
        let inherited: Vec<_> = lacking
            .map(|hook| InheritedHook {
                hook: hook.clone(),
                name: name.to_owned(),
            })
            .collect();
        tool.hooks.splice(..0, inherited);
        tool.config.inherited = tool.config.inherited.inside(&self.settings.calls);
    }

    /// Takes over what `other` says of a whole set, which its tools cannot carry.
    pub(super) fn take_settings_of(&mut self, other: &mut Self) {
        self.settings.left_out.append(&mut other.settings.left_out);
        let removed = other.settings.exclusions.removed_adopted.drain();
        self.settings.exclusions.removed_adopted.extend(removed);
        self.catalog.findings.append(&mut other.catalog.findings);
        #[cfg(feature = "agent")]
        self.take_turn_settings_of(other);
    }

    /// Brings the catalog in line with the tools, whose names are known to differ.
    pub(crate) fn rebuild_catalog(&mut self) {
        let findings = std::mem::take(&mut self.catalog.findings);
        self.catalog = Catalog::new();
        self.catalog.findings = findings;
        #[cfg(feature = "agent")]
        self.search_tool.take();
        for tool in &self.tools {
            // This cannot fail: each tool was added before, among at least these names.
            let _ = self.catalog.add(tool.definition.clone());
        }
        self.refresh_runners();
    }
}
