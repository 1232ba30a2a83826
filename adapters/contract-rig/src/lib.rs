//! Gives a [`Toolset`] to [`rig_core`] as dynamic tools.
//!
//! ```
//! use contract_core::prelude::*;
//!
//! /// Greet someone.
//! #[tool]
//! fn greet(name: String) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! let tools = contract_rig::dynamic_tools(Toolset::new().with(greet_tool())?, (), Dialect::OpenAiChat);
//! assert_eq!(tools[0].definition().parameters["required"][0], "name");
//! # Ok::<(), contract_core::CatalogError>(())
//! ```

use std::sync::Arc;

use contract_core::{Dialect, Outcome, Toolset};
pub use rig_core;
use rig_core::message::ToolName;
use rig_core::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde_json::Value;

/// One rig tool for each of `tools`, in order, called with `context`.
///
/// `dialect` is the provider that the agent talks to; its limits shape the schemas. They are not
/// in strict form, since rig makes that a setting of the provider and rewrites schemas for it.
/// The model reads the text of invalid arguments and of tool errors.
pub fn dynamic_tools<C: Send + Sync + 'static>(
    tools: Toolset<C>,
    context: C,
    dialect: Dialect,
) -> Vec<DynamicTool> {
    // rig sends Gemini JSON Schema.
    let dialect = if dialect == Dialect::GeminiOpenApi {
        Dialect::Gemini
    } else {
        dialect
    };
    let listing = tools.catalog().listing_without_strict(dialect);
    let shared = Arc::new((tools, context));
    let each =
        shared
            .0
            .catalog()
            .iter()
            .zip(listing.entries())
            .filter_map(|(definition, entry)| {
                let (shared, name) = (shared.clone(), definition.name().to_owned());
                let run = move |arguments: Value| {
                    let (shared, name) = (shared.clone(), name.clone());
                    Box::pin(
                        async move { reply(&shared.0.call(&shared.1, &name, &arguments).await) },
                    ) as _
                };
                // rig refuses only an empty name, which no listing has.
                Some(DynamicTool::new(
                    ToolName::new(entry.name()).ok()?,
                    definition.description(),
                    entry.input_schema().clone(),
                    run,
                ))
            });
    each.collect()
}

fn reply(outcome: &Outcome) -> Result<ToolOutput, ToolExecutionError> {
    match outcome {
        Outcome::Success { output, .. } if output.is_structured() => {
            Ok(ToolOutput::json(output.value().clone()))
        }
        Outcome::Success { output, .. } => Ok(ToolOutput::text(output.text())),
        Outcome::InvalidArguments(_) => Err(ToolExecutionError::invalid_args(outcome.text())),
        _ => Err(ToolExecutionError::other(outcome.text())),
    }
}
