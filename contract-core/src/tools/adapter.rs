//! What the adapters ask of tools and their outcomes. Its public path is `__adapter`.

use super::config::ArgKind;
use super::outcome::Output;
pub use super::outcome::withheld::without_values;
use super::{Call, Tool, Toolset};

/// Whether the tool runs elsewhere: it came from `Toolset::forwarding`.
pub fn is_forwarding<C: ?Sized>(tool: &Tool<C>) -> bool {
    tool.config.arguments == ArgKind::Forwarded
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
