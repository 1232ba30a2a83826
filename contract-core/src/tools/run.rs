//! The one path of every prepared call: `before` hooks, the tool, the output check, `after` hooks.

use std::time::Duration;

use super::handler::Started;
use super::hook::DynHook;
use super::nested::Reach;
use super::supervise::{CatchPanic, catch_panic, panic_outcome, until_call_ends};
use super::{Call, Prepared, Tool, Toolset};
use crate::shape::{ANY, Shape};
use crate::tools::catalog::Definition;
use crate::tools::outcome::withheld::without_values;
use crate::tools::outcome::{Form, Outcome};

const NOT_APPROVED: &str = "It needs a person's approval, and none was given.";

impl<C: ?Sized> Toolset<C> {
    pub(crate) fn has_hooks_for(&self, tool: Option<&Tool<C>>) -> bool {
        !self.hooks.is_empty() || tool.is_some_and(|tool| !tool.hooks.is_empty())
    }

    /// The hooks around a tool in their `before` order, each with the name that it knows the tool by.
    pub(crate) fn hooks_for<'s>(
        &'s self,
        name: &'s str,
        tool: Option<&'s Tool<C>>,
    ) -> Vec<(&'s dyn DynHook<C>, &'s str)> {
        let own = self.hooks.iter().map(|hook| (&**hook, name));
        let inherited = tool.into_iter().flat_map(|tool| &tool.hooks);
        let inherited = inherited.map(|inherited| (&*inherited.hook, &*inherited.name));
        own.chain(inherited).collect()
    }

    /// Takes a call to its final outcome. A call that was refused still passes the `after` hooks.
    pub(crate) fn finish(
        &self,
        context: &C,
        name: &str,
        prepared: Result<Prepared<'_, C>, Outcome>,
        call: Option<&Call>,
    ) -> impl Future<Output = Outcome> {
        let stages = self.run_stages(context, name, prepared, call);
        #[cfg(feature = "tracing")]
        let stages = traced(name, stages);
        stages
    }

    async fn run_stages(
        &self,
        context: &C,
        name: &str,
        prepared: Result<Prepared<'_, C>, Outcome>,
        call: Option<&Call>,
    ) -> Outcome {
        let settings = &self.settings.calls;
        let tool = prepared
            .as_ref()
            .map_or_else(|_| self.get(name), |prepared| Some(prepared.tool));
        let has_hooks = self.has_hooks_for(tool);
        let needs_call = has_hooks
            || tool.is_some_and(|tool| {
                tool.config.takes_call || tool.config.timeout(settings).is_some()
            });
        let own_call = (needs_call && call.is_none()).then(Call::new);
        call.inspect(|call| call.reset());
        let call = call.or(own_call.as_ref()).unwrap_or(Call::placeholder());

        let note = prepared.as_ref().ok();
        let note = note.and_then(|prepared| prepared.proposal.note());
        let secrets = prepared.as_ref().ok().and_then(|it| it.proposal.secrets());

        // The hooks' futures are boxed so that a call without hooks has a small future.
        let mut outcome = match prepared.map(|prepared| prepared.in_context(context)) {
            Ok(prepared) if prepared.needs_approval => Outcome::Denied(NOT_APPROVED.into()),
            Ok(prepared) if has_hooks => {
                Box::pin(self.run_if_hooks_allow(context, prepared, call)).await
            }
            Ok(prepared) => self.run_tool(context, prepared, call).await,
            Err(refusal) => refusal,
        };
        if let Some(secrets) = secrets {
            outcome.mask_in_error(&secrets);
        }
        if has_hooks {
            outcome = Box::pin(self.run_after_hooks(context, name, tool, outcome, call)).await;
        }
        // A script gets the whole value. It is the script's own result that a model reads.
        if call.parent().is_some() && tool.is_some_and(|it| it.definition.reach != Reach::Direct) {
            return outcome;
        }
        let inherited_cap = tool.and_then(|tool| tool.config.inherited.max_text);
        if let Some(max_bytes) = inherited_cap.into_iter().chain(settings.max_text).min()
            && !tool.is_some_and(|tool| tool.config.is_uncapped)
        {
            outcome.cap(max_bytes);
        }
        // Added last, so that neither a hook nor the cap loses it.
        if let Some(note) = note {
            outcome.add_note(&note);
        }
        outcome
    }

    async fn run_if_hooks_allow(
        &self,
        context: &C,
        prepared: Prepared<'_, C>,
        call: &Call,
    ) -> Outcome {
        let definition = prepared.definition();
        let hooks = self.hooks_for(definition.name(), Some(prepared.tool));
        let hooks: Vec<_> = hooks
            .into_iter()
            .map(|(hook, name)| (hook, prepared.tool.definition_for_policy(name)))
            .collect();
        // Bound after `hooks`, so that it can borrow the renamed definitions.
        let mut prepared = prepared;
        for (hook, renamed) in &hooks {
            if call.is_cancelled() {
                return Outcome::Cancelled;
            }
            prepared.proposal.definition = renamed.as_ref().unwrap_or(definition);
            let verdict = CatchPanic::start(|| hook.before(context, &prepared.proposal, call));
            match until_call_ends(verdict, call, Duration::ZERO).await {
                Some(Ok(Ok(()))) if !call.is_postponed() => {}
                Some(Ok(Err(reason))) => return Outcome::Denied(reason),
                Some(Err(_panic)) => {
                    return Outcome::Denied("A check before it failed, so it did not run.".into());
                }
                Some(Ok(Ok(()))) | None => return why_call_ended(call, None),
            }
        }
        self.run_tool(context, prepared, call).await
    }

    async fn run_tool(&self, context: &C, prepared: Prepared<'_, C>, call: &Call) -> Outcome {
        let (tool, settings) = (prepared.tool, &self.settings.calls);
        let decoded = prepared.proposal.into_decoded();
        let timeout = tool.config.timeout(settings);
        let mut tools_call = call.for_tool(timeout, decoded.nulls_left_out);
        let mut grace = Duration::ZERO;
        if tool.config.takes_call && !tool.config.is_sync {
            tools_call = Some(tools_call.unwrap_or_else(|| call.clone()).with_own_grace());
            grace = tool.config.grace(settings);
        }
        let call = tools_call.as_ref().unwrap_or(call);
        if call.is_cancelled() {
            return why_call_ended(call, timeout);
        }
        call.mark_started();
        let returned = match &tool.config.runner {
            #[cfg(feature = "scripts")]
            Some(runner) => {
                // Boxed, since the script's calls come through here again.
                let script = Box::pin(self.run_script(context, &**runner, decoded.value, call));
                Some(Ok(script.await))
            }
            _ => match catch_panic(|| (tool.start)(context, decoded.value, call)) {
                Ok(Started::Done(outcome)) => Some(Ok(outcome)),
                Ok(Started::Running(work)) => {
                    until_call_ends(CatchPanic::new(work), call, grace).await
                }
                Err(payload) => Some(Err(payload)),
            },
        };
        // A tool that saw its call end may have returned a partial result as if it were whole.
        let Some(returned) = returned.filter(|_| !call.is_cancelled() && !call.is_postponed())
        else {
            return why_call_ended(call, timeout);
        };
        let mut outcome = returned.unwrap_or_else(panic_outcome);
        if !tool.config.checks_output {
            check_output(&mut outcome, &tool.definition);
        }
        self.settle_output(&mut outcome, tool);
        if let Outcome::Success { repairs, output } = &mut outcome {
            *repairs = decoded.repairs;
            if !decoded.ignored.is_empty() {
                output.extras.get_or_insert_default().ignored = decoded.ignored;
            }
        }
        outcome
    }

    async fn run_after_hooks(
        &self,
        context: &C,
        name: &str,
        tool: Option<&Tool<C>>,
        mut outcome: Outcome,
        call: &Call,
    ) -> Outcome {
        const HOOK_PANICKED: &str =
            "A check after it failed, so its result is withheld. It may have run.";
        let name = tool.map_or(name, |tool| tool.definition.name());
        for (hook, name) in self.hooks_for(name, tool).into_iter().rev() {
            let returned = CatchPanic::start(|| hook.after(context, name, outcome, call)).await;
            outcome = returned.unwrap_or_else(|_| Outcome::Denied(HOOK_PANICKED.into()));
            let Some(tool) = tool else { continue };
            // An output that the hook made itself has no form yet, and has not been checked.
            let form = outcome.output().map(|output| output.form);
            if form.is_some_and(|form| form != tool.definition.form) {
                check_output(&mut outcome, &tool.definition);
            }
            self.settle_output(&mut outcome, tool);
        }
        outcome
    }

    /// Withholds an output that breaks its contract, unless such outputs pass. Records in the
    /// outcome what a dialect must know about the tool in order to write the result.
    fn settle_output(&self, outcome: &mut Outcome, tool: &Tool<C>) {
        let (form, shape) = (tool.definition.form, tool.definition.output());
        if let Some(invalid) = outcome.output_issues()
            && let Some(output) = outcome.output()
            && !tool.config.passes_invalid_output(&self.settings.calls)
        {
            let shape = shape.unwrap_or(&ANY);
            *outcome =
                Outcome::InvalidOutput(without_values(shape, output.value(), invalid.clone()));
        } else if let Outcome::Success { output, .. } = outcome {
            output.form = form;
            output.holds_secret = shape.is_some_and(Shape::holds_secret);
        } else if let Outcome::Failed(failure) = outcome {
            failure.is_beside_schema = matches!(form, Form::Object | Form::Other);
        }
    }
}

/// Notes in a success how its output breaks the definition's output shape.
fn check_output(outcome: &mut Outcome, definition: &Definition) {
    if let (Outcome::Success { output, .. }, Some(shape)) = (outcome, definition.output())
        && !output.is_replaced()
        && let Err(invalid) = shape.check_output(output.value())
    {
        output.extras.get_or_insert_default().broken_contract = Some(invalid);
    }
}

fn why_call_ended(call: &Call, timeout: Option<Duration>) -> Outcome {
    match timeout {
        _ if call.was_cancelled() => Outcome::Cancelled,
        _ if call.is_postponed() => Outcome::Postponed,
        Some(timeout) => Outcome::TimedOut(timeout),
        None => Outcome::Cancelled,
    }
}

/// Arguments and outputs stay out of the span, as they may hold secrets.
#[cfg(feature = "tracing")]
async fn traced(name: &str, call: impl Future<Output = Outcome>) -> Outcome {
    use tracing::field::Empty;
    let span = tracing::info_span!(
        "tool_call",
        tool = crate::issue::printable(name, 128),
        outcome = Empty,
        repairs = Empty,
        issues = Empty
    );
    let outcome = tracing::Instrument::instrument(call, span.clone()).await;
    span.record("outcome", outcome.as_str());
    if let Outcome::Success { repairs, .. } = &outcome {
        span.record("repairs", repairs.len());
    }
    let invalid = match &outcome {
        Outcome::InvalidArguments(invalid) | Outcome::InvalidOutput(invalid) => Some(invalid),
        other => other.output_issues(),
    };
    if let Some(invalid) = invalid {
        span.record("issues", invalid.issues().len() + invalid.omitted());
    }
    outcome
}
