//! Tools that were written for another framework, which reads their arguments with serde.

mod aliases;

use std::any::TypeId;
use std::sync::Arc;

use super::config::Adoption;
use super::handler::{ErasedArgs, Started};
use super::{BoxFuture, Toolset};
use crate::decode::{Decoded, Input, Options};
use crate::issue::Invalid;
use crate::shape::{ANY, Shape};
use crate::tools::catalog::CatalogError;
use crate::tools::outcome::Outcome;

impl<C: ?Sized> Toolset<C> {
    /// Lets a tool that was adopted from rmcp have arguments that its schema refuses, as they were
    /// sent. It is for a tool that takes more than it says, through `deserialize_with` or an alias.
    /// Hooks, approval rules and timeouts still hold.
    ///
    /// # Errors
    /// If no adopted tool has this name.
    pub fn pass_invalid_arguments(mut self, name: &str) -> Result<Self, CatalogError> {
        let position = self.catalog.position(name);
        let tool =
            &mut self.tools[position.ok_or_else(|| CatalogError::UnknownName(name.into()))?];
        if tool.config.adoption.is_none() {
            return Err(CatalogError::Unreadable {
                tool: name.into(),
                cause: "only an adopted tool can take arguments that its schema refuses".into(),
            });
        }
        tool.config.decode = decode_or_pass;
        Ok(self)
    }
}

fn decode(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
) -> Result<Decoded<ErasedArgs>, Invalid> {
    let mut decoded = shape.decode_for_forwarding(input, options)?;
    aliases::hold_to_rules(shape, &mut decoded, options)?;
    Ok(decoded.map(ErasedArgs::json))
}

fn decode_or_pass(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
) -> Result<Decoded<ErasedArgs>, Invalid> {
    let as_sent = |_| Shape::map(ANY.clone()).decode_for_forwarding(input, options);
    let decoded = shape.decode_for_forwarding(input, options);
    Ok(decoded.or_else(as_sent)?.map(ErasedArgs::json))
}

/// Marks forwarded tools as those of a service of type `S`, under the names that they have now.
#[must_use]
pub fn adopted<S: 'static>(mut tools: Toolset<S>) -> Toolset<S> {
    for tool in &mut tools.tools {
        tool.config.decode = decode;
        tool.config.adoption = Some(Adoption {
            service: TypeId::of::<S>(),
            name: tool.definition.name().into(),
        });
    }
    tools
}

/// Hands each run of an adopted tool to `spawn`, as a future that borrows nothing.
#[must_use]
pub fn detach_adopted<C: Send + Sync + 'static>(
    mut tools: Toolset<Arc<C>>,
    spawn: fn(BoxFuture<'static, Outcome>) -> BoxFuture<'static, Outcome>,
) -> Toolset<Arc<C>> {
    for tool in &mut tools.tools {
        if tool.config.adoption.is_none() {
            continue;
        }
        let start = tool.start.clone();
        tool.start = Arc::new(move |context, args, call| {
            let (start, context, call) = (start.clone(), context.clone(), call.clone());
            Started::Running(spawn(Box::pin(async move {
                // The call may have ended while this waited for a thread.
                if call.is_cancelled() {
                    return Outcome::Cancelled;
                }
                match start(&context, args, &call) {
                    Started::Done(outcome) => outcome,
                    Started::Running(work) => work.await,
                }
            })))
        });
    }
    tools
}
