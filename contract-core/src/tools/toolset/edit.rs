//! Making one set out of others.

use std::sync::Arc;

use super::Toolset;
use crate::tools::Tool;
use crate::tools::catalog::{Catalog, CatalogError, Definition};
use crate::tools::hook;
use crate::tools::hook::InheritedHook;

/// Changing the tools.
impl<C: ?Sized> Toolset<C> {
    /// Adds the tools of `other`, each named `{prefix}_{name}`, or as before if `prefix` is empty.
    ///
    /// Those tools keep the hooks and settings of `other`, such as its options and its timeout.
    /// The hooks of `other` still see each tool under its name without the prefix.
    ///
    /// # Errors
    /// If a name is taken.
    pub fn merge(mut self, prefix: &str, other: Self) -> Result<Self, CatalogError> {
        let Self {
            tools,
            hooks,
            settings,
            ..
        } = other;
        self.settings.left_out.extend(settings.left_out);
        tools.into_iter().try_fold(self, |all, mut tool| {
            let merged = hooks.iter().map(|hook| InheritedHook {
                hook: hook.clone(),
                name: tool.definition.name().to_owned(),
            });
            tool.hooks.splice(..0, merged);
            if !prefix.is_empty() {
                tool.definition = tool.definition.with_prefix(prefix);
            }
            tool.config.inherited = tool.config.inherited.inside(&settings.calls);
            all.with(tool)
        })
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
            hooks: Vec::from_iter(hooks.into_iter().map(|InheritedHook { hook, name }| {
                InheritedHook {
                    hook: hook::within(hook, part),
                    name,
                }
            })),
        };
        Toolset {
            catalog: self.catalog,
            tools: self.tools.into_iter().map(lift).collect(),
            hooks: Vec::from_iter(self.hooks.into_iter().map(|it| hook::within(it, part))),
            settings: self.settings,
            ..Toolset::new()
        }
    }

    /// Only the tools that `keep` picks. The others can be neither listed nor called.
    #[must_use]
    pub fn filter(mut self, mut keep: impl FnMut(&Definition) -> bool) -> Self {
        self.tools.retain(|tool| keep(&tool.definition));
        self.catalog = Catalog::new();
        #[cfg(feature = "agent")]
        self.search_tool.take();
        for tool in &self.tools {
            // This cannot fail: the tool was added before, among more names than these.
            let _ = self.catalog.add(tool.definition.clone());
        }
        self
    }

    /// Without the tool of that name.
    ///
    /// # Errors
    /// If there is no such tool.
    pub fn without(self, name: &str) -> Result<Self, CatalogError> {
        let name = self.tools[self.position(name)?]
            .definition
            .name()
            .to_owned();
        Ok(self.filter(|tool| tool.name() != name))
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
        self.catalog = Catalog::new();
        std::mem::take(&mut self.tools)
            .into_iter()
            .try_fold(self, Self::with)
    }
}
