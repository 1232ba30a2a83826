//! What a set's tools come with for the model, such as an MCP server's `instructions`.

use std::collections::HashSet;
use std::sync::Arc;

use super::Toolset;
use crate::issue::printable;
use crate::tools::catalog::Catalog;
use crate::tools::outcome::shrink::text_within;

/// Every request pays for instructions, and another server may send any amount.
const MAX_INSTRUCTION_BYTES: usize = 16 << 10;
const MAX_PREFIX_CHARS: usize = 64;

impl Catalog {
    /// The [instructions](Toolset::with_instructions) of these tools, for a model. Each text stands
    /// once, under a line that says which tools it is about. Empty if there are none.
    #[must_use]
    pub fn instructions(&self) -> String {
        let mut seen = HashSet::new();
        let for_model = self.iter().filter(|tool| tool.is_visible_to_model());
        let paragraphs: Vec<_> = for_model
            .flat_map(|tool| &tool.source.instructions)
            .filter(|entry| seen.insert(*entry))
            .map(|(prefix, text)| match printable(prefix, MAX_PREFIX_CHARS).as_str() {
                "" => format!("Instructions that came with the tools:\n{text}"),
                prefix => format!("Instructions that came with the tools `{prefix}_*`, and hold only for them:\n{text}"),
            })
            .collect();
        paragraphs.join("\n\n")
    }
}

impl<C: ?Sized> Toolset<C> {
    /// Tells a model how to use the tools that are in this set so far, as an MCP server's
    /// `instructions` do. A request has them after its system prompt, for as long as it has one of
    /// those tools. Past 16 KiB, the middle is left out.
    ///
    /// ```
    /// use contract_core::prelude::*;
    ///
    /// /// Water the garden.
    /// #[tool]
    /// fn water(minutes: u8) {}
    ///
    /// let garden: Toolset = Toolset::new().with(water_tool())?.with_instructions("Never at noon.");
    /// let tools = Toolset::new().merge("garden", garden)?;
    /// assert!(tools.catalog().instructions().ends_with("Never at noon."));
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    #[must_use]
    pub fn with_instructions(mut self, instructions: &str) -> Self {
        let text: Arc<str> = match instructions.trim() {
            "" => return self,
            text if text.len() > MAX_INSTRUCTION_BYTES => {
                text_within(text, MAX_INSTRUCTION_BYTES).into()
            }
            text => text.into(),
        };
        let own = self.tools.iter_mut().map(|tool| &mut tool.definition);
        for definition in own.chain(&mut self.catalog.definitions) {
            definition
                .source
                .instructions
                .push((String::new(), text.clone()));
        }
        self
    }
}
