//! The first stage of a call: find the tool, and decode its arguments.

use super::Toolset;
use crate::decode::Input;
use crate::tools::blank::is_unconfirmed_blank;
use crate::tools::config::ArgKind;
use crate::tools::outcome::Outcome;
use crate::tools::supervise::{catch_panic, panic_outcome};
use crate::tools::{Prepared, Proposal, Tool};

/// Who may read the arguments before the tool gets them. If nobody can, the input is not copied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArgsReader {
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

    pub(crate) fn prepare_for(
        &self,
        reader: ArgsReader,
        name: &str,
        input: Input<'_>,
    ) -> Result<Prepared<'_, C>, Outcome> {
        let tool = self.get_direct(name);
        #[cfg(feature = "agent")]
        if tool.is_none() {
            return self.prepare_unknown(reader, name, input);
        }
        self.prepare_tool(reader, tool, name, input)
    }

    /// Prepares a call to `tool`, which is what was found under `name`.
    pub(crate) fn prepare_tool<'t>(
        &'t self,
        reader: ArgsReader,
        tool: Option<&'t Tool<C>>,
        name: &str,
        input: Input<'_>,
    ) -> Result<Prepared<'t, C>, Outcome> {
        let Some(tool) = tool else {
            return Err(match input {
                // The name may be cut off too, or belong to another namespace.
                Input::Withheld(reason) if !is_unconfirmed_blank(reason) => {
                    Outcome::InvalidArguments(reason.clone())
                }
                _ => self
                    .use_a_script(name)
                    .unwrap_or_else(|| Outcome::UnknownTool {
                        name: name.to_owned(),
                        suggestion: self.catalog().suggest(name).map(str::to_owned),
                    }),
            });
        };
        let options = tool.config.options(&self.settings.calls);
        let decode = |input| (tool.config.decode)(tool.definition.input(), input, &options);
        let decoded = catch_panic(|| match input {
            // The call never runs, but the keys that it lacks are the more useful message.
            Input::Withheld(reason) if is_unconfirmed_blank(reason) => {
                decode("".into()).and(Err(reason.clone()))
            }
            _ => decode(input),
        });
        let decoded = decoded
            .map_err(panic_outcome)?
            .map_err(Outcome::InvalidArguments)?;
        let has_hooks = self.has_hooks_for(Some(tool));
        let may_be_read =
            reader == ArgsReader::Caller || has_hooks || tool.definition.input().holds_secret();
        let needs_input = may_be_read && tool.config.arguments == ArgKind::Typed;
        let sent = needs_input.then(|| (input.into(), options.clone()));
        let proposal = Proposal::new(&tool.definition, decoded, sent);
        let (proposal, needs_approval) = if has_hooks {
            self.apply_approval_rules(None, tool, proposal)
        } else {
            (proposal, false)
        };
        Ok(Prepared {
            set: self,
            tool,
            proposal,
            needs_approval,
        })
    }

    /// Gives the proposal back, and whether any rule asks for approval. A rule that panics does.
    pub(crate) fn apply_approval_rules<'t>(
        &self,
        context: Option<&C>,
        tool: &'t Tool<C>,
        mut proposal: Proposal<'t>,
    ) -> (Proposal<'t>, bool) {
        let definition = &tool.definition;
        for (hook, name) in self.hooks_for(definition.name(), Some(tool)) {
            let renamed = tool.definition_for_policy(name);
            let seen = proposal.with_definition(renamed.as_ref().unwrap_or(definition));
            let is_wanted = catch_panic(|| hook.wants_approval(context, &seen)).unwrap_or(true);
            proposal = seen.with_definition(definition);
            if is_wanted {
                return (proposal, true);
            }
        }
        (proposal, false)
    }
}
