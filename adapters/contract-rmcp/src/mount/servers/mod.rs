//! Servers that are started or reached from here, and kept running.

mod file;
mod supervisor;
mod variables;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use contract_core::Toolset;
use futures_util::future::join_all;
use tokio::sync::watch;

pub(super) use self::supervisor::{Lease, Supervised};
use super::MountError;
use super::connection::{Endpoint, Program};

/// Other MCP servers, which are kept running, and their tools.
///
/// A server that dies is started again, and changes of its tools are followed. The servers stop
/// when this value, its clones and the toolsets that it gave are all dropped.
///
/// ```no_run
/// use contract_rmcp::Servers;
///
/// # async fn agent() -> Result<(), contract_rmcp::MountError> {
/// let servers = Servers::from_file("mcp.json").await?;
/// for problem in servers.problems() {
///     eprintln!("{problem}");
/// }
/// let tools = servers.tools().with_approval(|call| call.definition().hints().may_destroy());
/// # Ok(()) }
/// ```
#[doc(alias("mcpServers", "mcp.json", "MultiServerMCPClient"))]
#[derive(Clone)]
pub struct Servers {
    shared: Arc<Shared>,
    changes: watch::Receiver<Vec<Slot>>,
}

struct Shared {
    /// One for each server. Its supervisor writes to it.
    slots: watch::Sender<Vec<Slot>>,
    /// The servers whose entries could be read, by the index of their slot.
    running: HashMap<usize, Supervised>,
}

/// What is known of one server.
struct Slot {
    name: String,
    prefix: String,
    tools: Toolset,
    /// Why it is not running, or why its tools may be out of date.
    problem: Option<MountError>,
}

/// One server, as the user has described it.
struct Entry {
    address: Address,
    trusts_hints: bool,
    disabled_tools: Vec<String>,
}

enum Address {
    Program(Program),
    Url(Endpoint),
}

impl Servers {
    /// Starts the servers of an `mcpServers` file, as Claude Desktop, Cursor and VS Code save it.
    /// Each tool is named `{server}_{tool}`.
    ///
    /// A server that cannot be started is one of the [`problems`](Self::problems), and the others
    /// work. Each has 60 seconds to start.
    ///
    /// # Errors
    /// If the file cannot be read, or is no file of servers.
    pub async fn from_file(path: impl AsRef<Path>) -> Result<Self, MountError> {
        let path = path.as_ref();
        let in_file = |cause| MountError::new(format_args!("{}: {cause}", path.display()));
        let entries = file::read(path).map_err(in_file)?;
        Ok(Self::start(entries, prefix_for).await)
    }

    /// Starts one program, whose tools keep their names.
    ///
    /// The command gives the program, its arguments, its folder and its own variables. Of this
    /// process's environment it gets only what MCP's official SDKs pass on, such as `PATH`.
    ///
    /// # Errors
    /// If the program does not start, or does not list its tools.
    pub async fn from_command(command: &Command) -> Result<Self, MountError> {
        let entry = Entry {
            address: Address::Program(Program::from(command)),
            trusts_hints: false,
            disabled_tools: Vec::new(),
        };
        let name = command.get_program().to_string_lossy().into_owned();
        let servers = Self::start(vec![(name, Ok(entry))], |_| String::new()).await;
        let problem = servers.changes.borrow()[0].named_problem();
        problem.map_or(Ok(servers), Err)
    }

    async fn start(
        entries: Vec<(String, Result<Entry, String>)>,
        prefix_for: fn(&str) -> String,
    ) -> Self {
        let slots = entries.iter().map(|(name, entry)| Slot {
            name: name.clone(),
            prefix: prefix_for(name),
            tools: Toolset::new(),
            problem: entry.as_ref().err().map(MountError::new),
        });
        let (slots, mut changes) = watch::channel(slots.collect());
        let mut started = Vec::new();
        let shared = Arc::new_cyclic(|shared| {
            let mut running = HashMap::new();
            for (index, (_, entry)) in entries.into_iter().enumerate() {
                if let Ok(entry) = entry {
                    let (handle, supervisor) = supervisor::new(entry, shared.clone(), index);
                    running.insert(index, handle);
                    started.push(supervisor);
                }
            }
            Shared { slots, running }
        });
        join_all(started.into_iter().map(supervisor::Supervisor::start)).await;
        changes.mark_unchanged();
        Self { shared, changes }
    }

    /// The tools of all servers as they are now, with the servers' instructions.
    ///
    /// A server that is away keeps its tools. A call to one waits for it to start again.
    #[must_use]
    pub fn tools(&self) -> Toolset {
        self.merged().0
    }

    /// What does not work now: each server that is not running, and each tool that was left out.
    #[must_use]
    pub fn problems(&self) -> Vec<MountError> {
        self.merged().1
    }

    /// Waits until the [`tools`](Self::tools) or the [`problems`](Self::problems) may have changed
    /// since the last such wait. It is cancel-safe.
    pub async fn changed(&mut self) {
        // This cannot fail, as `self` holds the sender.
        let _ = self.changes.changed().await;
    }

    /// Stops all servers, and waits until they have ended.
    pub async fn close(self) {
        join_all(self.shared.running.values().map(Supervised::stop)).await;
    }

    fn merged(&self) -> (Toolset, Vec<MountError>) {
        let (mut all, mut problems) = (Toolset::new(), Vec::new());
        for slot in self.changes.borrow().iter() {
            problems.extend(slot.named_problem());
            let left_out = slot.tools.left_out().iter();
            problems.extend(left_out.map(|cause| MountError::of_server(&slot.name, cause)));
            match all.clone().merge(&slot.prefix, slot.tools.clone()) {
                Ok(more) => all = more,
                Err(cause) => {
                    let cause = format!("its tools are left out until it is renamed: {cause}");
                    problems.push(MountError::of_server(&slot.name, cause));
                }
            }
        }
        (all, problems)
    }
}

/// No servers, for a program in which they are optional.
impl Default for Servers {
    fn default() -> Self {
        let (slots, changes) = watch::channel(Vec::new());
        let running = HashMap::new();
        let shared = Arc::new(Shared { slots, running });
        Self { shared, changes }
    }
}

impl Entry {
    fn apply_to(&self, tools: Toolset) -> Toolset {
        let disabled = self.disabled_tools.clone();
        let tools = tools.filter(move |tool| !disabled.iter().any(|name| name == tool.name()));
        if self.trusts_hints {
            tools.trust_hints()
        } else {
            tools
        }
    }
}

impl Slot {
    fn named_problem(&self) -> Option<MountError> {
        let problem = self.problem.as_ref()?;
        Some(MountError::of_server(&self.name, problem))
    }
}

/// People put spaces and slashes in a server's name, which a tool's name cannot have.
fn prefix_for(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_")
}

/// Shows the names alone, as the rest may hold keys.
impl fmt::Debug for Servers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slots = self.changes.borrow();
        f.debug_list()
            .entries(slots.iter().map(|slot| &slot.name))
            .finish()
    }
}
