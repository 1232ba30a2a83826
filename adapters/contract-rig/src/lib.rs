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

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use contract_core::{Content, Dialect, Outcome, Output, Toolset};
pub use rig_core;
use rig_core::message::{ImageMediaType, MimeType, ToolName, ToolResultContent};
use rig_core::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde_json::Value;

/// One rig tool for each of `tools`, in order, called with `context`.
///
/// `dialect` is the provider that the agent talks to; its limits shape the schemas. They are not
/// in strict form, since rig makes that a setting of the provider and rewrites schemas for it.
/// The model reads the text of invalid arguments and of tool errors. The toolset's hooks and
/// timeouts apply. An image goes as one where the provider takes it; other content goes in words.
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
                    Box::pin(async move {
                        reply(&shared.0.call(&shared.1, &name, &arguments).await, dialect)
                    }) as _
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

fn reply(outcome: &Outcome, dialect: Dialect) -> Result<ToolOutput, ToolExecutionError> {
    let error = match outcome {
        Outcome::Success { output, .. } => return ToolOutput::content(parts(output, dialect)),
        Outcome::InvalidArguments(_) => ToolExecutionError::invalid_args,
        Outcome::Denied(_) => ToolExecutionError::refused,
        Outcome::Cancelled => ToolExecutionError::cancelled,
        Outcome::TimedOut(_) => ToolExecutionError::timeout,
        _ => ToolExecutionError::other,
    };
    let is_timeout = matches!(outcome, Outcome::TimedOut(_));
    let error = error(outcome.text());
    // rig would run it again, though its work may be partly done.
    Err(if is_timeout {
        error.with_retryable(false)
    } else {
        error
    })
}

fn parts(output: &Output, dialect: Dialect) -> Vec<ToolResultContent> {
    let lead = if output.is_structured() && output.speaks_for_itself() {
        Some(ToolResultContent::Json {
            value: output.value().clone(),
        })
    } else {
        output.lead().map(ToolResultContent::text)
    };
    let rest = output.content().iter().map(|content| {
        picture(content, dialect).unwrap_or_else(|| ToolResultContent::text(content.words()))
    });
    lead.into_iter().chain(rest).collect()
}

/// rig fails the whole request if a result has an image that its provider cannot take.
fn picture(content: &Content, dialect: Dialect) -> Option<ToolResultContent> {
    use Dialect::{Anthropic, Bedrock, Gemini, OpenAiResponses};
    use ImageMediaType::{JPEG, PNG, WEBP};

    let Content::Image {
        data, mime_type, ..
    } = content
    else {
        return None;
    };
    let format = ImageMediaType::from_mime_type(mime_type);
    let is_taken = matches!(dialect, Anthropic | Bedrock | Gemini | OpenAiResponses)
        && matches!(format, Some(JPEG | PNG | WEBP));
    is_taken.then(|| ToolResultContent::image_base64(STANDARD.encode(data), format, None))
}
