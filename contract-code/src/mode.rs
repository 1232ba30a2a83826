//! The settings of code mode, and how they turn one toolset into another.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use contract_core::__adapter::{Reach, with_reach, with_runner};
use contract_core::{CatalogError, Definition, Toolset};
use tokio::sync::Semaphore;

use crate::host::process::{Launcher, WorkerError};
use crate::host::{Declarations, RunCode, Search};

const DEFAULT_WORKERS: usize = 16;

/// Gives a toolset the tool `run_code`, whose scripts call the others.
///
/// ```no_run
/// use contract_code::CodeMode;
/// use std::time::Duration;
///
/// # let tools: contract_core::Toolset = contract_core::Toolset::new();
/// let tools = CodeMode::new()?
///     .max_time(Duration::from_secs(5))
///     .keep_direct(|tool| tool.name() == "ask_user")
///     .apply(tools)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[doc(alias("run_code", "programmatic tool calling", "CodeAct"))]
pub struct CodeMode {
    pub(crate) launcher: Launcher,
    pub(crate) limits: Limits,
    /// Shared by clones, and by every toolset that they are applied to.
    pub(crate) workers: Arc<Semaphore>,
    is_direct: Arc<dyn Fn(&Definition) -> bool + Send + Sync>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub source: usize,
    pub time: Duration,
    pub memory: usize,
    pub calls: usize,
    pub logs: usize,
    pub result: usize,
    pub workers: usize,
    pub declarations: usize,
}

impl CodeMode {
    /// Runs each script in a new process of this program, whose `main` calls [`worker`](crate::worker()).
    ///
    /// # Errors
    /// If `main` has not called `worker`, or a test binary lacks the test that does.
    pub fn new() -> Result<Self, WorkerError> {
        Launcher::of_this_program().map(Self::with_launcher)
    }

    /// Runs each script in a new process of an installed `contract-code` of this version. A bare
    /// name is looked for in `PATH`.
    ///
    /// # Errors
    /// If the program does not start, or is no worker of this version.
    pub fn with_program(program: impl Into<PathBuf>) -> Result<Self, WorkerError> {
        Launcher::of(program.into()).map(Self::with_launcher)
    }

    fn with_launcher(launcher: Launcher) -> Self {
        Self {
            launcher,
            limits: Limits {
                source: 256 << 10,
                time: Duration::from_secs(30),
                memory: 64 << 20,
                calls: 1000,
                logs: 32 << 10,
                result: 256 << 10,
                workers: DEFAULT_WORKERS,
                declarations: 32 << 10,
            },
            workers: Arc::new(Semaphore::new(DEFAULT_WORKERS)),
            is_direct: Arc::new(|_| false),
        }
    }

    /// Adds `run_code` to `tools`, and leaves the other tools to scripts.
    ///
    /// They stay in the set. So its hooks, approval rules, filters, timeouts and concurrency hold
    /// for each call of a script, whether they were set before this or after. Hooks, approval
    /// rules and filters also see `run_code` itself, as read-only, since they go on to judge all
    /// that it does. Tools that are added later, or that replace these, need a new `apply`.
    ///
    /// # Errors
    /// If a tool is named `run_code` already.
    pub fn apply<C: ?Sized>(&self, tools: Toolset<C>) -> Result<Toolset<C>, CatalogError> {
        let mut tools = with_reach(tools, |tool| {
            if (self.is_direct)(tool) {
                Reach::Both
            } else {
                Reach::Scripts
            }
        });
        let (run_code, _) = RunCode::tool(self.clone(), None);
        let declarations = Declarations::of(tools.catalog(), &run_code);
        let mut search_name = None;
        if declarations.text().len() > self.limits.declarations {
            let mut name = "search_tools".to_owned();
            while tools.get(&name).is_some() {
                name.push('_');
            }
            search_name = Some(name);
        }
        let (definition, runner) = RunCode::tool(self.clone(), search_name.clone());
        tools = with_runner(tools, definition, runner)?;
        if let Some(name) = search_name {
            let (definition, runner) = Search::tool(&name);
            tools = with_runner(tools, definition, runner)?;
        }
        Ok(tools)
    }

    /// Lets a model also call the tools that `pick` picks directly. By default it can call none.
    #[must_use]
    pub fn keep_direct(
        mut self,
        pick: impl Fn(&Definition) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.is_direct = Arc::new(pick);
        self
    }

    /// The most bytes of a script; 256 KiB by default.
    #[must_use]
    pub fn max_source(mut self, bytes: usize) -> Self {
        self.limits.source = bytes;
        self
    }

    /// How long a script may compute and sleep; 30 seconds by default. Waiting for a tool or a
    /// person does not count.
    #[must_use]
    pub fn max_time(mut self, time: Duration) -> Self {
        // A timer panics if its end does not fit in an `Instant`.
        self.limits.time = time.min(Duration::from_hours(365 * 24));
        self
    }

    /// The most bytes of a script's heap; 64 MiB by default. The same limit holds for what the host
    /// keeps for it: its calls' arguments and images, and their results if the turn is saved.
    #[must_use]
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.limits.memory = bytes;
        self
    }

    /// The most calls of tools that a script may make; 1,000 by default.
    #[must_use]
    pub fn max_calls(mut self, calls: usize) -> Self {
        self.limits.calls = calls;
        self
    }

    /// The most bytes of a script's logs; 32 KiB by default. Past that the script goes on, and its
    /// logs end with a line that says so.
    #[must_use]
    pub fn max_logs(mut self, bytes: usize) -> Self {
        self.limits.logs = bytes;
        self
    }

    /// The most bytes of a script's result, as JSON; 256 KiB by default.
    #[must_use]
    pub fn max_result(mut self, bytes: usize) -> Self {
        self.limits.result = bytes;
        self
    }

    /// How many scripts may run at once; 16 by default. One more waits for two seconds, and is then
    /// refused.
    #[must_use]
    pub fn max_workers(mut self, workers: usize) -> Self {
        self.limits.workers = workers;
        self.workers = Arc::new(Semaphore::new(workers.min(Semaphore::MAX_PERMITS)));
        self
    }

    /// The most bytes of declarations in the description of `run_code`; 32 KiB by default. Past
    /// that it has the tools' topics, and the tool `search_tools` answers with declarations.
    #[must_use]
    pub fn max_declarations(mut self, bytes: usize) -> Self {
        self.limits.declarations = bytes;
        self
    }
}

impl fmt::Debug for CodeMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CodeMode")
            .field("launcher", &self.launcher)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
