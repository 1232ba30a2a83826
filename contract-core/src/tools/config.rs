//! How a tool is called: its own settings, and those inherited from the toolsets that held it.

use std::any::TypeId;
use std::sync::Arc;
use std::time::Duration;

use super::handler::DecodeArgs;
use super::nested::Runner;
use crate::decode::Options;

/// How long a tool that waits on `Call::cancelled` may clean up, unless a toolset says otherwise.
const DEFAULT_GRACE: Duration = Duration::from_secs(2);

/// The settings of a toolset that apply to each call. A tool keeps them when its toolset is merged
/// into another.
#[derive(Clone, Default)]
pub(crate) struct CallSettings {
    pub options: Options,
    pub timeout: Option<Duration>,
    pub grace: Option<Duration>,
    pub max_text: Option<usize>,
    pub passes_invalid_output: bool,
}

impl CallSettings {
    /// These settings, for a tool that is now inside a toolset with the settings `outer`.
    pub fn inside(&self, outer: &Self) -> Self {
        Self {
            options: self.options_inside(outer),
            timeout: self.timeout.or(outer.timeout),
            grace: self.grace.or(outer.grace),
            max_text: self.max_text.into_iter().chain(outer.max_text).min(),
            passes_invalid_output: self.passes_invalid_output || outer.passes_invalid_output,
        }
    }

    /// What the inner toolset chose wins, except that either can insist on refusing look-alikes.
    fn options_inside(&self, outer: &Self) -> Options {
        let mut options = self.options.over(&outer.options);
        options.lookalikes = self.options.lookalikes.max(outer.options.lookalikes);
        options
    }
}

/// What a tool's function takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArgKind {
    /// A Rust type that is a contract.
    Typed,
    /// A `Value` with its defaults filled in.
    Json,
    /// A `Value` as it was sent, for a tool that runs elsewhere.
    Forwarded,
}

/// The service that a tool was adopted from.
#[derive(Clone)]
pub(crate) struct Adoption {
    pub service: TypeId,
    /// The service's name for the tool, whatever the tool is renamed to.
    pub name: Arc<str>,
}

/// How a tool is called, whatever its context.
#[derive(Clone)]
pub(crate) struct CallConfig {
    pub decode: DecodeArgs,
    pub arguments: ArgKind,
    pub adoption: Option<Adoption>,
    pub is_sync: bool,
    pub takes_call: bool,
    /// Whether the function's return type has already checked the output against the definition.
    pub checks_output: bool,
    /// Whether its text reaches the model whole, whatever `max_text` says.
    pub is_uncapped: bool,
    /// The tool's own `lenient`.
    pub lenient: bool,
    /// The tool's own timeout.
    pub timeout: Option<Duration>,
    /// The settings of the toolsets that this tool was merged from.
    pub inherited: CallSettings,
    /// Set for a tool that runs scripts, in place of its function.
    pub runner: Option<Arc<dyn Runner>>,
}

/// Each method takes the settings of the toolset that holds the tool now.
impl CallConfig {
    pub fn new(decode: DecodeArgs, arguments: ArgKind) -> Self {
        Self {
            decode,
            arguments,
            adoption: None,
            is_sync: false,
            takes_call: true,
            checks_output: arguments == ArgKind::Typed,
            is_uncapped: false,
            lenient: false,
            timeout: None,
            inherited: CallSettings::default(),
            runner: None,
        }
    }

    pub fn options(&self, toolset: &CallSettings) -> Options {
        let mut options = self.inherited.options_inside(toolset);
        options.lenient |= self.lenient;
        options
    }

    pub fn timeout(&self, toolset: &CallSettings) -> Option<Duration> {
        // A toolset's timeout is for each call of a script, which has a time limit of its own.
        let of_toolset = self.inherited.timeout.or(toolset.timeout);
        self.timeout
            .or(of_toolset.filter(|_| self.runner.is_none()))
    }

    pub fn grace(&self, toolset: &CallSettings) -> Duration {
        let set = self.inherited.grace.or(toolset.grace);
        set.unwrap_or(DEFAULT_GRACE)
    }

    pub fn passes_invalid_output(&self, toolset: &CallSettings) -> bool {
        self.inherited.passes_invalid_output || toolset.passes_invalid_output
    }
}
