//! Gives a [`Toolset`] to [`rig_core`] as dynamic tools.
//!
//! It works with rig-core 0.43 and 0.44. rig cancels a call by dropping it, which cancels the tool's
//! [`Call`]. These versions have no place for a tool's hints, so a rule that reads them belongs in
//! the toolset, as a hook.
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

#![warn(clippy::pedantic)]

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use contract_core::__adapter::{image_or_words, json_of, lead};
use contract_core::{Audience, Call, Dialect, ListingOptions, Outcome, Output, Toolset};
pub use rig_core;
use rig_core::completion::ToolDefinition;
use rig_core::message::{ImageMediaType, MimeType, ToolResultContent};
use rig_core::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use serde_json::Value;

/// One rig tool for each of `tools`, in order, called with `context`.
///
/// `dialect` is the provider that the agent talks to; its limits shape the schemas. They are not
/// in strict form, since rig makes that a setting of the provider and rewrites schemas for it.
/// The model reads the text of invalid arguments and of tool errors. The toolset's hooks and
/// timeouts apply. An image goes as an image where [`Dialect::result`] would send it as one, and
/// other content goes as text. Gemini gets a value that has a `$ref` key as JSON text.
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
    let listing = tools
        .catalog()
        .listing_with(dialect, ListingOptions::new().without_strict());
    let shared = Arc::new((tools, context));
    let each = listing.entries().iter().filter_map(|entry| {
        let definition = shared.0.catalog().get(entry.name())?;
        let (shared, name) = (shared.clone(), definition.name().to_owned());
        let run = move |arguments: Value| {
            let (shared, name) = (shared.clone(), name.clone());
            Box::pin(async move {
                reply(
                    &call(&shared.0, &shared.1, &name, &arguments).await,
                    dialect,
                )
            }) as _
        };
        // rig refuses only an empty name, which no listing has.
        // The definition's name is a `String` in 0.43, and a `ToolName` in 0.44.
        let listed = ToolDefinition {
            name: entry.name().try_into().ok()?,
            description: definition.description().to_owned(),
            parameters: entry.input_schema().clone(),
        };
        Some(DynamicTool::new(
            listed.name,
            listed.description,
            listed.parameters,
            run,
        ))
    });
    each.collect()
}

/// Cancels a call that rig has dropped, which stops the threads and tasks that its tool started.
struct CancelOnDrop(Option<Call>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(call) = &self.0 {
            call.cancel();
        }
    }
}

async fn call<C>(tools: &Toolset<C>, context: &C, name: &str, arguments: &Value) -> Outcome {
    let mut guard = CancelOnDrop(None);
    let call = guard.0.insert(Call::new());
    let outcome = tools.call_with(context, name, arguments, call).await;
    guard.0 = None;
    outcome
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
    let first = match json_of(dialect, output) {
        Some(value) => Some(ToolResultContent::Json {
            value: value.clone(),
        }),
        None => lead(output).map(ToolResultContent::text),
    };
    let shown = output
        .content()
        .iter()
        .filter(|content| content.audience() != Audience::User);
    // rig fails the whole request if a result has an image that its provider cannot take.
    let rest = shown.filter_map(|content| match image_or_words(dialect, content) {
        Ok((mime_type, data)) => {
            let format = ImageMediaType::from_mime_type(&mime_type);
            Some(ToolResultContent::image_base64(
                STANDARD.encode(data),
                format,
                None,
            ))
        }
        // Several providers refuse a blank block.
        Err(words) => (!words.trim().is_empty()).then(|| ToolResultContent::text(words)),
    });
    let mut parts: Vec<_> = first.into_iter().chain(rest).collect();
    if parts.is_empty() {
        parts.push(ToolResultContent::text(output.text()));
    }
    parts
}
