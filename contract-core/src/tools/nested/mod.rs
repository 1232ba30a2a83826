//! A tool that calls the other tools of its own set, as a model's script does. This is the seam
//! for contract-code, which has the engine. Its public path is `__adapter`.
//!
//! The tools stay in the set, so that whatever is set on it, earlier or later, holds for a
//! script's calls. `agent/pending/script.rs` takes those calls through the one path.

mod partial;
mod result;

use std::sync::Arc;

use serde_json::Value;

pub use self::partial::{PLACEHOLDER, PartialArguments};
pub use self::result::{CallProgress, CallResult};
pub(crate) use self::result::{declared_output, stored_result};
use super::catalog::{Catalog, CatalogError, Definition, Hints};
use super::config::{ArgKind, CallConfig};
use super::handler::Started;
use super::outcome::Outcome;
use super::runtime::decode_json;
use super::{BoxFuture, Tool, Toolset};
use crate::issue::{Issue, quote};

/// Who may call a tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// A model or a client.
    #[default]
    Direct,
    /// Scripts alone. The tool is in no listing.
    Scripts,
    /// Both.
    Both,
}

/// What runs in place of a tool's function.
pub trait Runner: Send + Sync {
    /// The tool's definition and its runner, now that the set has these tools.
    fn for_tools(&self, own: Definition, tools: &Catalog) -> (Definition, Arc<dyn Runner>);

    /// The future is polled whenever one of its calls has moved on, so it needs no waker for them.
    /// It gives [`Outcome::Postponed`] if it meets [`Next::Waiting`], and is run anew later.
    fn run<'a>(&'a self, arguments: Value, scope: &'a dyn RunnerScope) -> BoxFuture<'a, Outcome>;
}

/// The toolset, as one run of a script sees it. Calls are numbered from 0.
pub trait RunnerScope: Sync {
    /// What the tool's decoder refuses, whatever the computed values turn out to be.
    fn check(&self, name: &str, arguments: &PartialArguments<'_>) -> Vec<Issue>;

    /// Whether the log and the calls are saved with a turn, and so kept until the end.
    fn is_saved(&self) -> bool;

    /// What earlier runs of this script have recorded.
    fn log(&self) -> Vec<String>;

    /// Adds an entry to the log.
    fn record(&self, entry: String);

    /// Asks for a call. Gives false if an earlier run made another call under this number.
    fn call(&self, number: usize, name: &str, arguments: String) -> bool;

    /// Lets calls start, once a replay has reached the end of the log.
    fn open(&self);

    /// Says that the script has ended, and whether its calls that have not started still should.
    fn close(&self, finishes_calls: bool);

    /// What there is to wait for. No call starts while an ended one has not been seen here.
    fn next(&self) -> Next;

    /// The result of a call that has ended. It is given once in each run.
    fn take_result(&self, number: usize) -> Option<CallResult>;

    /// Every call of this run and of earlier ones.
    fn calls(&self) -> Vec<CallRecord>;

    /// A call's arguments as JSON, without their secrets.
    fn masked_arguments(&self, number: usize) -> String;
}

/// See [`RunnerScope::next`].
pub enum Next {
    /// The call of this number has ended.
    Ended(usize),
    /// Some call runs, or is about to.
    Running,
    /// No call runs, and some wait for a person.
    Waiting,
    /// Every call has ended.
    Idle,
}

/// How far a script's call has come.
pub struct CallRecord {
    /// Its tool's name.
    pub name: String,
    /// What it has done.
    pub progress: CallProgress,
    /// Whether it has ended.
    pub has_result: bool,
}

/// Sets who may call each tool that a model may call now.
pub fn with_reach<C: ?Sized>(
    mut tools: Toolset<C>,
    reach: impl Fn(&Definition) -> Reach,
) -> Toolset<C> {
    for tool in &mut tools.tools {
        if tool.config.runner.is_none() && tool.definition.is_visible_to_model() {
            tool.definition.reach = reach(&tool.definition);
        }
    }
    tools.rebuild_catalog();
    tools
}

/// Adds a tool that `runner` runs.
///
/// # Errors
/// If its name is taken.
pub fn with_runner<C: ?Sized>(
    tools: Toolset<C>,
    definition: Definition,
    runner: Arc<dyn Runner>,
) -> Result<Toolset<C>, CatalogError> {
    let mut config = CallConfig::new(decode_json, ArgKind::Json);
    config.runner = Some(runner);
    let no_function = || Outcome::ToolError("Scripts need the feature `scripts`.".into());
    let tool = Tool::from_parts(definition, config, move |_, _, _| {
        Started::Done(no_function())
    });
    let mut tools = tools.with(tool)?;
    tools.refresh_runners();
    Ok(tools)
}

/// Whether some tool of the set reaches others, so that hiding one of those changes it too.
#[must_use]
pub fn has_scripts<C: ?Sized>(tools: &Toolset<C>) -> bool {
    tools.tools.iter().any(|tool| tool.config.runner.is_some())
}

impl Definition {
    pub(crate) fn is_for_scripts(&self) -> bool {
        self.reach != Reach::Direct && self.is_visible_to_model()
    }
}

impl<C: ?Sized> Toolset<C> {
    /// The tool of this name, unless only scripts may call it.
    pub(crate) fn get_direct(&self, name: &str) -> Option<&Tool<C>> {
        self.get(name)
            .filter(|tool| tool.definition.reach != Reach::Scripts)
    }

    /// The answer to a direct call of a tool that only scripts may call.
    pub(crate) fn use_a_script(&self, name: &str) -> Option<Outcome> {
        self.get(name)
            .filter(|tool| tool.definition.is_for_scripts())?;
        let mut tools = self.tools.iter();
        let runner = tools.find(|tool| tool.config.runner.is_some())?;
        let (name, runner) = (quote(name), quote(runner.definition.name()));
        Some(Outcome::ToolError(format!(
            "Nothing ran: {name} can be called only from a script. Call {runner} with code such \
            as `return await tools[{name}]({{ … }})`."
        )))
    }

    /// Tells each runner which tools there are now.
    pub(crate) fn refresh_runners(&mut self) {
        for (index, tool) in self.tools.iter_mut().enumerate() {
            if let Some(runner) = &mut tool.config.runner {
                (tool.definition, *runner) =
                    runner.for_tools(tool.definition.clone(), &self.catalog);
                self.catalog.definitions[index] = tool.definition.clone();
            }
        }
    }
}

impl<C: ?Sized> Tool<C> {
    /// Whether a filter keeps the tool.
    pub(crate) fn is_kept_by(&self, keep: impl Fn(&Definition) -> bool) -> bool {
        let seen = self.definition_for_policy(self.definition.name());
        keep(seen.as_ref().unwrap_or(&self.definition))
    }

    /// The definition that a hook, an approval rule or a filter sees under `name`, if it is not the
    /// tool's own. A script is read-only to them, since they also judge each tool that it calls.
    pub(crate) fn definition_for_policy(&self, name: &str) -> Option<Definition> {
        let is_script = self.config.runner.is_some();
        (is_script || name != self.definition.name()).then(|| {
            let seen = self.definition.clone().with_name(name);
            if !is_script {
                return seen;
            }
            seen.with_hints(Hints {
                read_only: Some(true),
                destructive: Some(false),
                idempotent: None,
                open_world: Some(false),
            })
        })
    }
}
