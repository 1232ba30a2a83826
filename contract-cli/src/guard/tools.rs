//! The server's tools as the guard knows them, and the verdict on a call to one.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::sync::Arc;

use contract_text::spelling::closest;

use super::call::{Call, Verdict};
use super::pin::{Mismatch, Pin};
use crate::enforce::{LiveTool, Policy, name_of};
use crate::json::quoted;

pub struct Tool {
    /// The tool's entry in the listing; `None` if it is listed twice, in different ways.
    written: Option<String>,
    /// The tool as it was read, or why its schema cannot be enforced.
    pub live: Result<LiveTool, String>,
    mismatch: Option<Mismatch>,
}

impl Tool {
    fn read(name: &str, written: Option<&str>, pin: Option<&Pin>) -> Self {
        const LISTED_TWICE: &str = "is listed twice, in different ways";
        let Some(written) = written else {
            return Self {
                written: None,
                live: Err(format!("it {LISTED_TWICE}")),
                mismatch: pin.map(|_| Mismatch::without_texts(LISTED_TWICE)),
            };
        };
        let live = LiveTool::read(name, written);
        let mismatch = pin.and_then(|pin| {
            let whole = live.as_ref().ok().filter(|live| live.unenforced.is_empty());
            let definition = whole.map(|live| &live.definition);
            pin.mismatch(
                name,
                serde_json::from_str(written).ok().as_ref(),
                definition,
            )
        });
        Self {
            written: Some(written.to_owned()),
            live,
            mismatch,
        }
    }

    fn warnings(&self, name: &str) -> Vec<String> {
        let name = quoted(name);
        match (&self.mismatch, &self.live) {
            (Some(Mismatch { summary, texts }), _) => {
                vec![format!("the tool {name} {summary}{texts}")]
            }
            (None, Err(cause)) => {
                vec![format!(
                    "calls to {name} pass unchecked, as its schema cannot be enforced: {cause}"
                )]
            }
            (None, Ok(live)) => {
                let unenforced = live.unenforced.iter();
                unenforced
                    .map(|part| format!("a part of each call to {name} passes unchecked: {part}"))
                    .chain(live.findings.clone())
                    .collect()
            }
        }
    }
}

/// What a page of the listing that the client asked for comes to.
pub struct ShownPage<'p> {
    /// The page has a tool that the guard's own listing lacks, or has in another form.
    pub has_news: bool,
    /// The page's tools that are as they were pinned.
    pub pinned_tools: Vec<&'p str>,
}

#[derive(Default)]
pub struct Tools {
    /// By their exact names, since the server knows none of the names that providers need.
    known: HashMap<String, Arc<Tool>>,
    pin: Option<Pin>,
    /// The tools that differed from the pin when the client last saw them. A server could show the
    /// guard the pinned listing, and the model another.
    shown_mismatches: HashMap<String, Mismatch>,
    /// Every warning so far, so that each is given once.
    warned: HashSet<String>,
    new_warnings: Vec<String>,
}

impl Tools {
    pub fn get(&self, name: &str) -> Option<&Arc<Tool>> {
        self.known.get(name)
    }

    /// The text of each tool, in the order of their names.
    pub fn written(&self) -> Vec<&str> {
        let mut tools = Vec::from_iter(&self.known);
        tools.sort_unstable_by_key(|(name, _)| *name);
        tools
            .into_iter()
            .filter_map(|(_, tool)| tool.written.as_deref())
            .collect()
    }

    pub fn set_pin(&mut self, pin: Pin) {
        self.pin = Some(pin);
        for (name, tool) in mem::take(&mut self.known) {
            let tool = self.read(&name, tool.written.as_deref());
            self.known.insert(name, tool);
        }
    }

    pub fn has_mismatch(&self) -> bool {
        self.known.values().any(|tool| tool.mismatch.is_some())
    }

    /// The warnings since this was last called.
    pub fn take_warnings(&mut self) -> Vec<String> {
        mem::take(&mut self.new_warnings)
    }

    fn read(&mut self, name: &str, written: Option<&str>) -> Arc<Tool> {
        let tool = Tool::read(name, written, self.pin.as_ref());
        let warnings = tool.warnings(name).into_iter();
        self.new_warnings
            .extend(warnings.filter(|warning| self.warned.insert(warning.clone())));
        tool.into()
    }

    fn unchanged(&self, name: &str, written: &str) -> Option<Arc<Tool>> {
        self.get(name)
            .filter(|tool| tool.written.as_deref() == Some(written))
            .cloned()
    }

    /// Takes a whole listing that the guard has fetched.
    pub fn replace(&mut self, listing: &[String]) {
        let mut known = HashMap::<_, Arc<Tool>>::new();
        for (name, written) in listing
            .iter()
            .filter_map(|tool| Some((name_of(tool)?, tool)))
        {
            let tool = match known.get(&name) {
                Some(first) if first.written.as_ref() == Some(written) => continue,
                Some(_) => self.read(&name, None),
                None => self
                    .unchanged(&name, written)
                    .unwrap_or_else(|| self.read(&name, Some(written))),
            };
            known.insert(name, tool);
        }
        self.known = known;
    }

    /// Takes the tools of a page that the client asked for.
    pub fn note_shown<'p>(&mut self, tools: &[&'p str]) -> ShownPage<'p> {
        let mut page = ShownPage {
            has_news: false,
            pinned_tools: Vec::new(),
        };
        let mut seen = HashSet::new();
        for (name, written) in tools
            .iter()
            .filter_map(|tool| Some((name_of(tool)?, *tool)))
        {
            let known = self.unchanged(&name, written);
            page.has_news |= known.is_none();
            if self.pin.is_none() {
                continue;
            }
            let tool = known.unwrap_or_else(|| self.read(&name, Some(written)));
            if seen.insert(name.clone()) {
                self.shown_mismatches.remove(&name);
            }
            match &tool.mismatch {
                Some(mismatch) => drop(self.shown_mismatches.insert(name, mismatch.clone())),
                None => page.pinned_tools.push(written),
            }
        }
        page
    }

    fn mismatch(&self, name: &str) -> Option<&Mismatch> {
        let fetched = self.get(name).and_then(|tool| tool.mismatch.as_ref());
        fetched.or(self.shown_mismatches.get(name))
    }

    pub fn verdict(&self, call: &Call<'_>, policy: Policy) -> Verdict<'static> {
        let name = || quoted(&call.name);
        if let Some(mismatch) = self.mismatch(&call.name) {
            return Verdict::Changed(format!("the tool {} {}", name(), mismatch.summary));
        }
        let Some(tool) = self.get(&call.name) else {
            let mut names = Vec::from_iter(self.known.keys().map(String::as_str));
            names.retain(|name| self.mismatch(name).is_none());
            names.sort_unstable();
            let hint =
                closest(&call.name, names).map(|meant| format!(" Did you mean {}?", quoted(meant)));
            return Verdict::UnknownTool(format!(
                "There is no tool named {}.{}",
                name(),
                hint.unwrap_or_default()
            ));
        };
        match &tool.live {
            Ok(live) => live
                .check(call.arguments.unwrap_or("{}"), policy)
                .map_or_else(Verdict::Invalid, Verdict::Accepted),
            Err(_) => Verdict::Unchecked,
        }
    }
}
