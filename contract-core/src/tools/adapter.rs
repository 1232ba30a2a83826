//! What the adapters ask of tools and their outcomes. Its public path is `__adapter`.

use super::config::ArgKind;
use super::outcome::Output;
pub use super::outcome::withheld::without_values;
use super::{Call, Tool, Toolset};

/// Whether the tool runs elsewhere: it came from `Toolset::forwarding`.
pub fn is_forwarding<C: ?Sized>(tool: &Tool<C>) -> bool {
    tool.config.arguments == ArgKind::Forwarded
}

/// Whether the tool was written for another framework.
pub fn is_adopted<C: ?Sized>(tool: &Tool<C>) -> bool {
    tool.config.adoption.is_some()
}

/// The name that a service of type `S` has for the tool, if it was adopted from one.
pub fn adopted_name<S: 'static, C: ?Sized>(tool: &Tool<C>) -> Option<&str> {
    let adoption = tool.config.adoption.as_ref()?;
    (adoption.service == std::any::TypeId::of::<S>()).then_some(&adoption.name)
}

/// Whether more than the name of a forwarded tool has been changed.
pub fn is_edited<C: ?Sized>(tool: &Tool<C>) -> bool {
    tool.definition.unedited_entry().is_none()
}

/// The set, with calls of the forwarded tool `name` held to `input`.
#[must_use]
pub fn with_input<C: ?Sized>(mut tools: Toolset<C>, name: &str, input: crate::Shape) -> Toolset<C> {
    if let Some(at) = tools.catalog.position(name) {
        let tool = &mut tools.tools[at];
        tool.definition = tool.definition.clone().with_input(input);
        tools.rebuild_catalog();
    }
    tools
}

/// Whether any call of the set passes a hook or an approval rule.
pub fn has_hooks<C: ?Sized>(tools: &Toolset<C>) -> bool {
    tools.has_hooks_for(None) || tools.tools.iter().any(|tool| !tool.hooks.is_empty())
}

/// The outcome of a tool that has panicked with this payload.
pub fn panic_outcome(payload: Box<dyn std::any::Any + Send>) -> super::outcome::Outcome {
    super::supervise::panic_outcome(payload)
}

/// Whether `filter` or `without` has taken a tool of this name out of the set, or would take this
/// one, which is listed by a service of type `S`.
pub fn rules_out<S: 'static>(tools: &Toolset<S>, tool: &super::catalog::Definition) -> bool {
    tools.rules_out(tool, std::any::TypeId::of::<S>())
}

/// Whether `filter` or `without` was called on the set, or on one that was merged into it.
pub fn has_exclusions<C: ?Sized>(tools: &Toolset<C>) -> bool {
    tools.has_exclusions()
}

/// Whether a hook or a cap may read or change this tool's outcome.
pub fn watches_outcome_of<C: ?Sized>(tools: &Toolset<C>, tool: &Tool<C>) -> bool {
    let caps = [
        tool.config.inherited.max_text,
        tools.settings.calls.max_text,
    ];
    tools.has_hooks_for(Some(tool)) || caps.iter().any(Option::is_some)
}

/// Whether both calls report to one host.
pub fn shares_host_with(call: &Call, other: &Call) -> bool {
    call.host_address() == other.host_address()
}

/// What the model reads before the output's content, if anything.
pub fn lead(output: &Output) -> Option<String> {
    output.lead()
}

/// Whether a client or a model would get the same from both outputs.
pub fn is_sent_alike(one: &Output, other: &Output) -> bool {
    (one.value(), one.content(), one.meta()) == (other.value(), other.content(), other.meta())
        && one.speaks_for_itself() == other.speaks_for_itself()
        && one.lead() == other.lead()
}

/// The tools that `keep` picks now. Unlike [`Toolset::filter`], the set does not keep the closure.
#[must_use]
pub fn retained<C: ?Sized>(
    mut tools: Toolset<C>,
    keep: impl Fn(&super::catalog::Definition) -> bool,
) -> Toolset<C> {
    tools.retain(keep);
    tools
}
