//! Code that runs before and after every call of a toolset.

use std::sync::Arc;

use super::{BoxFuture, Call, Proposal};
use crate::tools::outcome::Outcome;

/// A policy, an approval or a log around the calls of a [`Toolset`](crate::Toolset).
///
/// The `before` methods run in the order that the hooks were added, with the hooks of a merged
/// toolset last, until one denies the call. Every `after` method then runs, in the opposite order.
/// A hook that panics denies the call.
///
/// ```
/// use contract_core::prelude::*;
/// use contract_core::{Call, Hook, Proposal};
///
/// struct ReadOnly;
///
/// impl Hook for ReadOnly {
///     async fn before(&self, _: &(), proposal: &Proposal<'_>, _: &Call) -> Result<(), String> {
///         match proposal.definition().hints().read_only {
///             Some(true) => Ok(()),
///             _ => Err("Nothing may be changed today.".into()),
///         }
///     }
/// }
///
/// /// Delete everything.
/// #[tool(destructive)]
/// fn wipe() {}
///
/// let tools = Toolset::new().with(wipe_tool())?.with_hook(ReadOnly);
/// assert_eq!(pollster::block_on(tools.call(&(), "wipe", "{}")).as_str(), "denied");
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[doc(alias("middleware", "interceptor", "guardrail"))]
#[allow(unused_variables, reason = "implementors read the parameters' names")]
pub trait Hook<C: ?Sized = ()>: Send + Sync + 'static {
    /// Sees a prepared call, and may deny it with a reason that the model reads.
    fn before(
        &self,
        context: &C,
        proposal: &Proposal<'_>,
        call: &Call,
    ) -> impl Future<Output = Result<(), String>> + Send {
        async { Ok(()) }
    }

    /// Sees the outcome of a call to the tool `name`, even if the tool never ran or
    /// [timed out](Outcome::TimedOut), and returns that outcome or another. [`Outcome::redact`]
    /// takes data out of it.
    fn after(
        &self,
        context: &C,
        name: &str,
        outcome: Outcome,
        call: &Call,
    ) -> impl Future<Output = Outcome> + Send {
        async { outcome }
    }
}

pub(crate) type Hooks<C> = Vec<Arc<dyn DynHook<C>>>;

/// [`Hook`] with boxed futures, so that it can be a trait object.
pub(crate) trait DynHook<C: ?Sized>: Send + Sync {
    /// `context` is `None` while a call is only prepared.
    fn wants_approval(&self, _context: Option<&C>, _: &Proposal<'_>) -> bool {
        false
    }

    fn before<'a>(
        &'a self,
        _: &'a C,
        _: &'a Proposal<'_>,
        _: &'a Call,
    ) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(async { Ok(()) })
    }

    fn after<'a>(
        &'a self,
        _: &'a C,
        _: &'a str,
        outcome: Outcome,
        _: &'a Call,
    ) -> BoxFuture<'a, Outcome> {
        Box::pin(async { outcome })
    }
}

/// A user's hook.
pub(crate) struct UserHook<H>(pub H);

impl<C: ?Sized, H: Hook<C>> DynHook<C> for UserHook<H> {
    fn before<'a>(
        &'a self,
        context: &'a C,
        proposal: &'a Proposal<'_>,
        call: &'a Call,
    ) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(self.0.before(context, proposal, call))
    }

    fn after<'a>(
        &'a self,
        context: &'a C,
        name: &'a str,
        outcome: Outcome,
        call: &'a Call,
    ) -> BoxFuture<'a, Outcome> {
        Box::pin(self.0.after(context, name, outcome, call))
    }
}

/// The rule of [`Toolset::with_approval`](crate::Toolset::with_approval). As a hook, the rule
/// stays with its tools when their toolset is merged into another.
pub(crate) struct ApprovalRule<F>(pub F);

impl<C: ?Sized, F: Fn(&Proposal<'_>) -> bool + Send + Sync> DynHook<C> for ApprovalRule<F> {
    fn wants_approval(&self, _: Option<&C>, proposal: &Proposal<'_>) -> bool {
        self.0(proposal)
    }
}

/// An [`ApprovalRule`] that sees the context. Without one it cannot waive the approval.
pub(crate) struct ContextRule<F>(pub F);

impl<C: ?Sized, F: Fn(&C, &Proposal<'_>) -> bool + Send + Sync> DynHook<C> for ContextRule<F> {
    fn wants_approval(&self, context: Option<&C>, proposal: &Proposal<'_>) -> bool {
        context.is_none_or(|context| self.0(context, proposal))
    }
}

/// A hook for the context `C`, in a toolset whose context `D` contains a `C`.
struct ProjectedHook<C: ?Sized, D: ?Sized> {
    hook: Arc<dyn DynHook<C>>,
    part: fn(&D) -> &C,
}

impl<C: ?Sized + 'static, D: ?Sized> DynHook<D> for ProjectedHook<C, D> {
    fn wants_approval(&self, context: Option<&D>, proposal: &Proposal<'_>) -> bool {
        self.hook.wants_approval(context.map(self.part), proposal)
    }

    fn before<'a>(
        &'a self,
        context: &'a D,
        proposal: &'a Proposal<'_>,
        call: &'a Call,
    ) -> BoxFuture<'a, Result<(), String>> {
        self.hook.before((self.part)(context), proposal, call)
    }

    fn after<'a>(
        &'a self,
        context: &'a D,
        name: &'a str,
        outcome: Outcome,
        call: &'a Call,
    ) -> BoxFuture<'a, Outcome> {
        self.hook.after((self.part)(context), name, outcome, call)
    }
}

pub(crate) fn within<C: ?Sized + 'static, D: ?Sized + 'static>(
    hook: Arc<dyn DynHook<C>>,
    part: fn(&D) -> &C,
) -> Arc<dyn DynHook<D>> {
    Arc::new(ProjectedHook { hook, part })
}

/// A hook of a toolset that was merged into another.
pub(crate) struct InheritedHook<C: ?Sized> {
    pub hook: Arc<dyn DynHook<C>>,
    /// The tool's name before the merge added a prefix. The hook is given this name: otherwise a
    /// policy that denies by name would let the call through.
    pub name: String,
}

impl<C: ?Sized> Clone for InheritedHook<C> {
    fn clone(&self) -> Self {
        Self {
            hook: self.hook.clone(),
            name: self.name.clone(),
        }
    }
}
