//! The ways in which a script may spell a tool's name.

use std::collections::{BTreeMap, HashMap};

use contract_text::spelling::closest;
use serde::{Deserialize, Serialize};

/// With at most this many tools, a message about an unknown one lists them all.
const MAX_LISTED: usize = 20;
/// What every function has, and so is not a longer name of a tool.
const FUNCTION_MEMBERS: [&str; 5] = ["apply", "bind", "call", "length", "name"];

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ToolName {
    /// The name in the toolset, such as `orders.list`.
    pub own: String,
    /// The identifier in the declarations, such as `orders_list`.
    pub declared: String,
}

/// What a path below `tools` leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Found {
    Tool(usize),
    /// The start of some names, as `orders` is of `orders.list`.
    Group,
    /// A member of a tool's function, such as `bind`.
    FunctionMember,
    Nothing,
}

pub(crate) struct Names {
    pub tools: Vec<ToolName>,
    exact: HashMap<String, usize>,
    /// By name with every separator as `_`. `None` where that would stand for two tools.
    loose: BTreeMap<String, Option<usize>>,
}

fn with_underscores(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric(), "_")
}

impl Names {
    pub fn new(tools: Vec<ToolName>) -> Self {
        let (mut exact, mut loose) = (HashMap::new(), BTreeMap::new());
        for (index, tool) in tools.iter().enumerate() {
            exact.entry(tool.declared.clone()).or_insert(index);
            exact.insert(tool.own.clone(), index);
            loose
                .entry(with_underscores(&tool.own))
                .and_modify(|other| *other = None)
                .or_insert(Some(index));
        }
        Self {
            tools,
            exact,
            loose,
        }
    }

    /// `path` is the members that follow `tools`, joined by dots.
    pub fn find(&self, path: &str) -> Found {
        if let Some(index) = self.tool(path) {
            return Found::Tool(index);
        }
        let start = with_underscores(path) + "_";
        let next = self.loose.range(start.clone()..).next();
        if next.is_some_and(|(name, _)| name.starts_with(&start)) {
            return Found::Group;
        }
        match path.rsplit_once('.') {
            Some((owner, member))
                if FUNCTION_MEMBERS.contains(&member) && self.tool(owner).is_some() =>
            {
                Found::FunctionMember
            }
            _ => Found::Nothing,
        }
    }

    pub fn tool(&self, path: &str) -> Option<usize> {
        let exact = self.exact.get(path).copied();
        exact.or_else(|| *self.loose.get(&with_underscores(path))?)
    }

    pub fn declared(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().map(|tool| tool.declared.as_str())
    }

    /// The message for a path that is no tool.
    pub fn unknown(&self, path: &str) -> String {
        let advice = match closest(&with_underscores(path), self.declared()) {
            Some(meant) => format!(" Did you mean `tools.{meant}`?"),
            None if (1..=MAX_LISTED).contains(&self.tools.len()) => {
                let all: Vec<_> = self.declared().collect();
                format!(" The tools are {}.", all.join(", "))
            }
            None => String::new(),
        };
        format!("There is no tool `{path}`.{advice}")
    }
}
