//! The server's tools, and the verdict on a call to one.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use contract_core::{Catalog, Definition, Options, Shape};
use contract_text::spelling::closest;
use serde_json::{Value, json};

use super::call::{Call, Verdict};
use super::pin::Pin;
use super::repair;
use crate::json::{self, Members, quoted};

/// Whether the client was told anything that the guard did not know.
#[derive(PartialEq)]
pub enum Shown {
    Known,
    News,
}

pub struct Tool {
    name: String,
    written: String,
    /// Or why its schema cannot be enforced.
    definition: Result<Definition, String>,
    /// What reading it mended or passed over.
    findings: Vec<String>,
    /// How it differs from the pin.
    change: Option<String>,
}

impl Tool {
    /// Each tool is read alone, so that no other's slip or stand-in name can touch it.
    fn read(name: &str, written: &str, pin: Option<&Pin>) -> Self {
        let entry = serde_json::from_str::<Value>(written);
        let catalog = entry
            .as_ref()
            .map_err(ToString::to_string)
            .and_then(|entry| {
                Catalog::from_listing(&json!([entry])).map_err(|error| error.to_string())
            });
        let findings = catalog.iter().flat_map(Catalog::findings);
        let findings = findings.map(ToString::to_string).collect();
        let definition = catalog.and_then(|catalog| {
            catalog
                .get(name)
                .cloned()
                .ok_or("it is not in MCP's form".into())
        });
        Self {
            name: name.to_owned(),
            written: written.to_owned(),
            change: pin
                .and_then(|pin| pin.change(name, entry.as_ref().ok(), definition.as_ref().ok())),
            definition,
            findings,
        }
    }

    fn listed_twice(name: &str, pin: Option<&Pin>) -> Self {
        const CAUSE: &str = "is listed twice, in different ways";
        Self {
            name: name.to_owned(),
            written: String::new(),
            definition: Err(format!("it {CAUSE}")),
            findings: Vec::new(),
            change: pin.map(|_| CAUSE.to_owned()),
        }
    }

    fn warnings(&self) -> Vec<String> {
        let name = quoted(&self.name);
        match (&self.change, &self.definition) {
            (Some(change), _) => vec![format!("calls are refused: the tool {name} {change}")],
            (None, Err(cause)) if cause.contains(&name) => vec![format!(
                "calls pass unchecked, as a schema cannot be enforced: {cause}"
            )],
            (None, Err(cause)) => vec![format!(
                "calls pass unchecked, as a schema cannot be enforced: tool {name}: {cause}"
            )],
            (None, Ok(_)) => self.findings.clone(),
        }
    }

    /// How a result breaks the output schema, if it does.
    pub fn output_violation(&self, result: &str) -> Option<String> {
        let shape = self.definition.as_ref().ok()?.output()?;
        let result = Members::of(Some(result));
        let is_interim = result
            .string("resultType")
            .is_some_and(|kind| kind != "complete")
            || (result.get("task").is_some() && result.get("content").is_none());
        if is_interim || result.get("isError") == Some("true") {
            return None;
        }
        let fault = match result.get("structuredContent") {
            None => "it has no structuredContent".to_owned(),
            Some(output) => {
                // A number or a depth that no `Value` holds is no breach of the schema.
                let invalid = shape
                    .check_output(&serde_json::from_str(output).ok()?)
                    .err()?;
                let issues = invalid.issues().iter().take(5).map(ToString::to_string);
                Vec::from_iter(issues).join(" ")
            }
        };
        Some(format!(
            "a result of {} breaks its output schema: {fault}",
            quoted(&self.name)
        ))
    }
}

pub struct Tools {
    /// By their exact names: the server knows no stand-in.
    known: HashMap<String, Arc<Tool>>,
    options: Options,
    pin: Option<Pin>,
    /// How tools differed from the pin when the client last saw them. A server could show the
    /// guard the pinned listing and the model another.
    shown_changed: HashMap<String, String>,
    warned: HashSet<String>,
}

fn name_of(tool: &str) -> Option<String> {
    Members::of(Some(tool)).string("name").map(Into::into)
}

impl Tools {
    pub fn new(options: Options, pin: Option<Pin>) -> Self {
        Self {
            known: HashMap::new(),
            options,
            pin,
            shown_changed: HashMap::new(),
            warned: HashSet::new(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Tool>> {
        self.known.get(name)
    }

    /// Whether any differs from the pin.
    pub fn has_changed_tool(&self) -> bool {
        self.known.values().any(|tool| tool.change.is_some())
    }

    fn unchanged(&self, name: &str, written: &str) -> Option<&Arc<Tool>> {
        self.get(name).filter(|tool| tool.written == written)
    }

    /// Takes a whole listing, and gives the warnings that have not been given yet.
    pub fn replace(&mut self, listing: Vec<String>) -> Vec<String> {
        let (mut known, mut warnings) = (HashMap::<_, Arc<Tool>>::new(), Vec::new());
        for (name, written) in listing
            .iter()
            .filter_map(|tool| Some((name_of(tool)?, tool)))
        {
            let tool = match (known.get(&name), self.unchanged(&name, written)) {
                (Some(first), _) if first.written == *written => continue,
                (Some(_), _) => Tool::listed_twice(&name, self.pin.as_ref()).into(),
                (None, Some(tool)) => tool.clone(),
                (None, None) => Tool::read(&name, written, self.pin.as_ref()).into(),
            };
            warnings.extend(tool.warnings());
            known.insert(name, tool);
        }
        self.known = known;
        warnings.retain(|warning| self.warned.insert(warning.clone()));
        warnings
    }

    /// Takes a page of the listing that the client asked for.
    pub fn note_shown(&mut self, page: &str) -> Shown {
        let tools = Members::of(Some(page))
            .get("tools")
            .and_then(|tools| json::items(tools).ok());
        let (mut shown, mut seen) = (Shown::Known, HashSet::new());
        for (name, written) in tools
            .iter()
            .flatten()
            .filter_map(|tool| Some((name_of(tool)?, *tool)))
        {
            let change = match self.unchanged(&name, written) {
                Some(tool) => tool.change.clone(),
                None => {
                    shown = Shown::News;
                    self.pin
                        .as_ref()
                        .and_then(|pin| Tool::read(&name, written, Some(pin)).change)
                }
            };
            if seen.insert(name.clone()) {
                self.shown_changed.remove(&name);
            }
            self.shown_changed
                .extend(change.map(|change| (name, change)));
        }
        shown
    }

    pub fn judge(&self, call: &Call<'_>) -> Verdict<'static> {
        let name = || quoted(&call.name);
        let Some(tool) = self.get(&call.name) else {
            let mut names = Vec::from_iter(self.known.keys().map(String::as_str));
            names.sort_unstable();
            let hint =
                closest(&call.name, names).map(|meant| format!(" Did you mean {}?", quoted(meant)));
            return Verdict::UnknownTool(format!(
                "There is no tool named {}.{}",
                name(),
                hint.unwrap_or_default()
            ));
        };
        if let Some(change) = tool.change.as_ref().or(self.shown_changed.get(&tool.name)) {
            return Verdict::Changed(format!(
                "The call was refused: the tool {} {change}. It cannot be used until the user has reviewed it and pinned the listing again.",
                name()
            ));
        }
        match &tool.definition {
            Ok(definition) => self.check(definition.input(), call.arguments.unwrap_or("{}")),
            Err(_) => Verdict::Unchecked,
        }
    }

    fn check(&self, shape: &Shape, arguments: &str) -> Verdict<'static> {
        let Err(invalid) = check_as_sent(shape, arguments) else {
            return Verdict::Valid;
        };
        if self.options == Options::default() {
            return Verdict::Invalid(invalid);
        }
        // Without the slips that would have been mended.
        if let Err(invalid) = shape.check(arguments, &self.options) {
            return Verdict::Invalid(invalid);
        }
        repair::repaired(shape, arguments)
            .filter(|repaired| check_as_sent(shape, &repaired.arguments).is_ok())
            .map_or(Verdict::Invalid(invalid), Verdict::Repaired)
    }
}

/// The server gets the text and not our reading of it, so null does not stand for absent.
fn check_as_sent(shape: &Shape, arguments: &str) -> Result<(), contract_core::Invalid> {
    /// MCP wants an object, even of a schema that does not say so.
    static OBJECT: LazyLock<Shape> = LazyLock::new(|| Shape::object::<&str>([]));
    let options = Options::default().literal();
    shape.check(arguments, &options)?;
    if !arguments.starts_with('{') {
        OBJECT.check(arguments, &options)?;
    }
    Ok(())
}
