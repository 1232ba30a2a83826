//! The first stage of a call: find the tool, and decode its arguments.

use super::Toolset;
use crate::catalog::Outcome;
use crate::decode::Input;
use crate::tool::config::ArgKind;
use crate::tool::supervise::{catch_panic, panic_outcome};
use crate::tool::{Prepared, Proposal};

/// Who may read the arguments before the tool gets them. If nobody can, the input is not copied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::tool) enum ArgsReader {
    Caller,
    HooksOnly,
}

impl<C: ?Sized> Toolset<C> {
    /// Decodes the arguments, text or a `Value`, and runs nothing.
    ///
    /// # Errors
    /// The outcome to send back, if there is no such tool or the arguments are refused. Hooks do
    /// not see that outcome, as they would in [`call`](Self::call).
    pub fn prepare<'a>(
        &self,
        name: &str,
        arguments: impl Into<Input<'a>>,
    ) -> Result<Prepared<'_, C>, Outcome> {
        self.prepare_for(ArgsReader::Caller, name, arguments.into())
    }

    pub(in crate::tool) fn prepare_for(
        &self,
        reader: ArgsReader,
        name: &str,
        input: Input<'_>,
    ) -> Result<Prepared<'_, C>, Outcome> {
        let Some(tool) = self.get(name) else {
            return Err(match input {
                // The name may be cut off too, or belong to another namespace.
                Input::Withheld(reason) if !reason.issues()[0].is_unconfirmed_blank => {
                    Outcome::InvalidArguments(reason.clone())
                }
                _ => Outcome::UnknownTool {
                    name: name.to_owned(),
                    suggestion: self.catalog().suggest(name).map(str::to_owned),
                },
            });
        };
        let options = tool.config.options(&self.settings.calls);
        let decode = |input| (tool.config.decode)(tool.definition.input(), input, &options);
        let decoded = catch_panic(|| match input {
            // The call never runs, but the keys that it lacks are the more useful message.
            Input::Withheld(reason) if reason.issues()[0].is_unconfirmed_blank => {
                decode("".into()).and(Err(reason.clone()))
            }
            _ => decode(input),
        });
        let decoded = decoded
            .map_err(panic_outcome)?
            .map_err(Outcome::InvalidArguments)?;
        let may_be_read = reader == ArgsReader::Caller || self.has_hooks_for(Some(tool));
        let needs_input = may_be_read && tool.config.arguments == ArgKind::Typed;
        let sent = needs_input.then(|| (input.into(), options.clone()));
        Ok(Prepared {
            set: self,
            tool,
            proposal: Proposal::new(&tool.definition, decoded, sent),
        })
    }
}
