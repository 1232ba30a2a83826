//! The one path of every call: prepare, hooks, run, check the output, hooks.

use std::any::Any;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use super::handler::Started;
use super::hook::DynHook;
use super::{Call, Prepared, Proposal, Running, Tool, Toolset};
use crate::catalog::{Definition, Form, Outcome};
use crate::decode::Input;
use crate::issue::{Code, Invalid, Issue};

/// Who may look at the arguments before they are used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ArgsReader {
    Caller,
    HooksOnly,
}

type Panic = Box<dyn Any + Send>;

/// For arguments of another type than the function's, which a tool's own parts never give.
pub(super) fn mismatched_arguments() -> Invalid {
    Invalid::of(Issue::new(Code::Custom, "the arguments are another tool's"))
}

impl<C: ?Sized> Toolset<C> {
    pub(super) fn prepare_for(
        &self,
        reader: ArgsReader,
        name: &str,
        input: Input<'_>,
    ) -> Result<Prepared<'_, C>, Outcome> {
        let Some(tool) = self.get(name) else {
            return Err(match input {
                // The name may be cut off too, or another namespace's.
                Input::Withheld(reason) if !reason.issues()[0].is_unconfirmed_blank => {
                    Outcome::InvalidArguments(reason.clone())
                }
                _ => Outcome::UnknownTool {
                    name: name.to_owned(),
                    suggestion: self.catalog().suggest(name).map(str::to_owned),
                },
            });
        };
        let options = tool.config.options(&self.settings.options);
        let decode = |input| (tool.config.decode)(tool.definition.input(), input, &options);
        let decoded = catch_unwind(AssertUnwindSafe(|| match input {
            Input::Withheld(reason) if reason.issues()[0].is_unconfirmed_blank => {
                decode("".into()).and(Err(reason.clone()))
            }
            _ => decode(input),
        }));
        let decoded = decoded
            .map_err(panicked)?
            .map_err(Outcome::InvalidArguments)?;
        let may_be_seen = reader == ArgsReader::Caller || self.has_hooks_for(Some(tool));
        let sent =
            (may_be_seen && tool.needs_sent_to_show()).then(|| (input.into(), options.clone()));
        Ok(Prepared {
            set: self,
            tool,
            proposal: Proposal::new(&tool.definition, decoded, sent),
        })
    }

    fn has_hooks_for(&self, tool: Option<&Tool<C>>) -> bool {
        !self.hooks.is_empty() || tool.is_some_and(|tool| !tool.hooks.is_empty())
    }

    /// Takes a call that was prepared, or refused, to its end.
    pub(super) async fn finish(
        &self,
        context: &C,
        name: &str,
        prepared: Result<Prepared<'_, C>, Outcome>,
        call: Option<&Call>,
    ) -> Outcome {
        let stages = self.stages(context, name, prepared, call);
        #[cfg(feature = "tracing")]
        let stages = traced(name, stages);
        stages.await
    }

    async fn stages(
        &self,
        context: &C,
        name: &str,
        prepared: Result<Prepared<'_, C>, Outcome>,
        call: Option<&Call>,
    ) -> Outcome {
        let tool = prepared
            .as_ref()
            .map_or_else(|_| self.get(name), |prepared| Some(prepared.tool));
        let has_hooks = self.has_hooks_for(tool);
        let is_seen = has_hooks
            || tool.is_some_and(|tool| tool.config.takes_call || self.timeout_of(tool).is_some());
        let own_call = (is_seen && call.is_none()).then(Call::new);
        call.inspect(|call| call.reset());
        let call = call.or(own_call.as_ref()).unwrap_or(Call::placeholder());

        let mut outcome = match prepared {
            Ok(prepared) if has_hooks => {
                Box::pin(self.run_if_hooks_allow(context, prepared, call)).await
            }
            Ok(prepared) => self.run(context, prepared, call).await,
            Err(refusal) => refusal,
        };
        if has_hooks {
            outcome = Box::pin(self.run_after_hooks(context, name, tool, outcome, call)).await;
        }
        let caps = tool
            .and_then(|tool| tool.config.inherited.max_text)
            .into_iter()
            .chain(self.settings.max_text);
        if let Some(max_bytes) = caps.min() {
            outcome.cap(max_bytes);
        }
        outcome
    }

    fn timeout_of(&self, tool: &Tool<C>) -> Option<Duration> {
        let of_sets = tool.config.inherited.timeout.or(self.settings.timeout);
        tool.config.timeout.or(of_sets)
    }

    /// Each with the name that it knows the tool by.
    fn hooks_for<'s>(
        &'s self,
        name: &'s str,
        tool: Option<&'s Tool<C>>,
    ) -> Vec<(&'s dyn DynHook<C>, &'s str)> {
        let merged = tool.into_iter().flat_map(|tool| &tool.hooks);
        let own = self.hooks.iter().map(|hook| (&**hook, name));
        own.chain(merged.map(|it| (&*it.hook, &*it.name))).collect()
    }

    async fn run_if_hooks_allow(
        &self,
        context: &C,
        prepared: Prepared<'_, C>,
        call: &Call,
    ) -> Outcome {
        let definition = prepared.definition();
        let hooks = self.hooks_for(definition.name(), Some(prepared.tool));
        let hooks = Vec::from_iter(hooks.into_iter().map(|(hook, name)| {
            let renamed = (name != definition.name()).then(|| definition.clone().with_name(name));
            (hook, renamed)
        }));
        // Bound again, so that it may borrow those.
        let mut prepared = prepared;
        for (hook, renamed) in &hooks {
            if call.is_cancelled() {
                return Outcome::Cancelled;
            }
            prepared.proposal.definition = renamed.as_ref().unwrap_or(definition);
            let verdict = guarded(|| hook.before(context, &prepared.proposal, call));
            match unless_ended(verdict, call).await {
                Some(Ok(Ok(()))) if !call.is_postponed() => {}
                Some(Ok(Err(reason))) => return Outcome::Denied(reason),
                Some(Err(_)) => {
                    return Outcome::Denied("A check before it failed, so it did not run.".into());
                }
                _ => return ended(call, None),
            }
        }
        self.run(context, prepared, call).await
    }

    async fn run(
        &self,
        context: &C,
        Prepared { tool, proposal, .. }: Prepared<'_, C>,
        call: &Call,
    ) -> Outcome {
        let timeout = self.timeout_of(tool);
        let timed = timeout.map(|timeout| call.with_timeout(timeout));
        let call = timed.as_ref().unwrap_or(call);
        if call.is_cancelled() {
            return ended(call, timeout);
        }
        let decoded = proposal.into_decoded();
        let returned = match catch_unwind(AssertUnwindSafe(|| {
            (tool.start)(context, decoded.value, call)
        })) {
            Ok(Started::Done(outcome)) => Some(Ok(outcome)),
            Ok(Started::Running(work)) => unless_ended(guarded(|| work), call).await,
            Err(panic) => Some(Err(panic)),
        };
        // A tool that saw its call end may have returned a part as if it were the whole.
        let Some(returned) = returned.filter(|_| !call.is_cancelled() && !call.is_postponed())
        else {
            return ended(call, timeout);
        };
        let mut outcome = returned.unwrap_or_else(panicked);
        if !tool.config.checks_output {
            check_output(&mut outcome, &tool.definition);
        }
        record_output_form(&mut outcome, &tool.definition);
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
        let name = tool.map_or(name, |tool| tool.definition.name());
        for (hook, name) in self.hooks_for(name, tool).into_iter().rev() {
            outcome = guarded(|| hook.after(context, name, outcome, call))
                .await
                .unwrap_or_else(|_| {
                    Outcome::Denied(
                        "A check after it failed, so its result is withheld. It may have run."
                            .into(),
                    )
                });
            // What a hook made itself has not been told its form, nor checked.
            if let Some(tool) = tool {
                if outcome
                    .output()
                    .is_some_and(|output| output.form != tool.definition.form)
                {
                    check_output(&mut outcome, &tool.definition);
                }
                record_output_form(&mut outcome, &tool.definition);
            }
        }
        outcome
    }
}

fn check_output(outcome: &mut Outcome, definition: &Definition) {
    if let Some((output, shape)) = outcome.output().zip(definition.output())
        && let Err(invalid) = shape.check_output(output.value())
    {
        *outcome = Outcome::InvalidOutput(invalid);
    }
}

/// Tells an outcome what a dialect must know of its tool.
fn record_output_form(outcome: &mut Outcome, definition: &Definition) {
    match outcome {
        Outcome::Success { output, .. } => output.form = definition.form,
        Outcome::Failed(failure) => {
            failure.is_beside_schema = matches!(definition.form, Form::Object | Form::Other)
        }
        _ => {}
    }
}

fn ended(call: &Call, timeout: Option<Duration>) -> Outcome {
    match timeout {
        _ if call.was_cancelled() => Outcome::Cancelled,
        _ if call.is_postponed() => Outcome::Postponed,
        Some(timeout) => Outcome::TimedOut(timeout),
        None => Outcome::Cancelled,
    }
}

pub(super) fn panicked(payload: Panic) -> Outcome {
    let text = payload
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(payload.downcast_ref::<&str>().copied());
    Outcome::Panic(text.unwrap_or("(no message)").to_owned())
}

/// Other people's code, with its panics caught.
fn guarded<'a, T>(
    start: impl FnOnce() -> Running<'a, T>,
) -> impl Future<Output = Result<T, Panic>> {
    let mut work = catch_unwind(AssertUnwindSafe(start)).map_err(Some);
    poll_fn(move |task| match &mut work {
        Ok(work) => match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(task))) {
            Ok(step) => step.map(Ok),
            Err(panic) => Poll::Ready(Err(panic)),
        },
        Err(panic) => Poll::Ready(Err(panic.take().unwrap_or_else(|| Box::new(())))),
    })
}

/// `None`, with `work` dropped, once the call is cancelled, out of time or postponed.
async fn unless_ended<T>(work: impl Future<Output = T>, call: &Call) -> Option<T> {
    let (mut work, mut end) = (pin!(work), pin!(call.cancelled()));
    poll_fn(|task| {
        if call.is_cancelled() {
            return Poll::Ready(None);
        }
        match work.as_mut().poll(task) {
            Poll::Ready(result) => Poll::Ready(Some(result)),
            Poll::Pending if call.is_placeholder() => Poll::Pending,
            Poll::Pending if call.is_postponed() => Poll::Ready(None),
            Poll::Pending => end.as_mut().poll(task).map(|()| None),
        }
    })
    .await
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
    match &outcome {
        Outcome::Success { repairs, .. } => span.record("repairs", repairs.len()),
        Outcome::InvalidArguments(invalid) | Outcome::InvalidOutput(invalid) => {
            span.record("issues", invalid.issues().len() + invalid.omitted())
        }
        _ => &span,
    };
    outcome
}
