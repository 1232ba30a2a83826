//! Taking sync tools off the task that awaits their call.

use std::sync::Arc;

use super::Toolset;
use crate::tools::BoxFuture;
use crate::tools::handler::Started;
use crate::tools::outcome::Outcome;
use crate::tools::supervise::{catch_panic, panic_outcome};

type Job = Box<dyn FnOnce() -> Outcome + Send>;

impl<C: ?Sized + Send + Sync + 'static> Toolset<C> {
    /// The same tools for a shared context, with each run of a sync tool handed to `spawn`, which
    /// runs the job on another thread and returns its outcome.
    ///
    /// A slow sync tool then holds up no other call, and a timeout or a cancellation ends its call
    /// at once. The function itself runs on until it looks at its [`Call`](crate::Call).
    ///
    /// ```
    /// use contract_core::prelude::*;
    /// use std::sync::Arc;
    ///
    /// /// Name the thread.
    /// #[tool]
    /// fn thread() -> String { format!("{:?}", std::thread::current().id()) }
    ///
    /// // With tokio: `spawn_blocking(job).await`.
    /// let tools = Toolset::new().with(thread_tool())?.off_thread(|job| {
    ///     Box::pin(async { std::thread::spawn(job).join().unwrap_or(Outcome::Cancelled) })
    /// });
    /// assert_ne!(pollster::block_on(tools.call(&Arc::new(()), "thread", "{}")).text(), thread());
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    pub fn off_thread(
        self,
        spawn: impl Fn(Job) -> BoxFuture<'static, Outcome> + Send + Sync + 'static,
    ) -> Toolset<Arc<C>> {
        let spawn = Arc::new(spawn);
        let mut set = self.within::<Arc<C>>(|context| context);
        for tool in set.tools.iter_mut().filter(|tool| tool.config.is_sync) {
            let (start, spawn) = (tool.start.clone(), spawn.clone());
            (tool.config.is_sync, tool.config.takes_call) = (false, true);
            tool.start = Arc::new(move |context, args, call| {
                let (start, context, call) = (start.clone(), context.clone(), call.clone());
                #[cfg(feature = "tracing")]
                let span = tracing::Span::current();
                Started::Running(spawn(Box::new(move || {
                    #[cfg(feature = "tracing")]
                    let _entered = span.enter();
                    // The call may have ended while the job waited for a thread.
                    if call.is_cancelled() {
                        return Outcome::Cancelled;
                    }
                    let run = || match start(&context, args, &call) {
                        Started::Done(outcome) => outcome,
                        Started::Running(_) => unreachable!("a sync tool gave a future"),
                    };
                    catch_panic(run).unwrap_or_else(panic_outcome)
                })))
            });
        }
        set
    }
}
