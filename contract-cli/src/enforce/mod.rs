//! Holds calls and results to the schemas in a listing, for `guard`, `call` and `replay`.

mod partial;
mod policy;
mod relax;
mod wording;

use std::sync::{LazyLock, OnceLock};

use contract_core::__adapter::undeclared_keys;
use contract_core::{Catalog, CatalogError, Decoded, Definition, Invalid, Path, Shape};
use serde_json::{Value, json};

pub use self::policy::Policy;
pub use self::wording::{cause, summary};
use crate::json::{Members, quoted};

/// Each part that is taken out of a schema costs another reading of the whole.
const MAX_UNENFORCED_PARTS: usize = 128;

/// Where a tool has its input schema: in MCP, and in the other forms of a saved listing.
const SCHEMA_KEYS: [&str; 3] = ["inputSchema", "input_schema", "parameters"];

/// Arguments that may go to the server.
pub struct Accepted {
    /// The text to send in place of the original, if it needed repairs.
    pub repaired: Option<Decoded<String>>,
    /// The issues that `--allow` excused.
    pub allowed: Option<Invalid>,
    /// The keys that the tool does not declare, and so may ignore.
    pub undeclared: Vec<Path>,
    /// A part of the schema cannot be enforced, so the arguments may still break it.
    pub is_partial: bool,
}

/// A tool of a live server.
pub struct LiveTool {
    pub definition: Definition,
    /// What was normalized or skipped while the tool was read.
    pub findings: Vec<String>,
    /// The parts of its input that cannot be enforced, and are not in the definition.
    pub unenforced: Vec<String>,
    /// The input without its formats, without its patterns, and without both.
    relaxed_inputs: [OnceLock<Option<Shape>>; 3],
}

impl LiveTool {
    /// Reads one entry of a listing, or says why its schema cannot be enforced. Each tool is read
    /// alone, so that a fault or a clashing name in another tool cannot affect it.
    pub fn read(name: &str, written: &str) -> Result<Self, String> {
        let mut entry: Value = serde_json::from_str(written).map_err(|error| error.to_string())?;
        let mut unenforced = Vec::new();
        let catalog = loop {
            let error = match Catalog::from_listing(&json!([entry])) {
                Ok(catalog) => break catalog,
                Err(error) => error,
            };
            let schema = SCHEMA_KEYS.into_iter().find(|key| entry.get(key).is_some());
            match (&error, schema) {
                (CatalogError::Schema { cause, .. }, Some(schema))
                    if unenforced.len() < MAX_UNENFORCED_PARTS
                        && partial::remove_fault(&mut entry[schema], cause).is_some() =>
                {
                    unenforced.push(cause.to_string());
                }
                _ => return Err(error.to_string()),
            }
        };
        let definition = catalog.get(name).ok_or("it is not in MCP's form")?;
        Ok(Self {
            findings: catalog.findings().iter().map(ToString::to_string).collect(),
            unenforced,
            ..Self::new(definition.clone())
        })
    }

    pub fn new(definition: Definition) -> Self {
        Self {
            definition,
            findings: Vec::new(),
            unenforced: Vec::new(),
            relaxed_inputs: Default::default(),
        }
    }

    /// The input that the arguments which `policy` accepts are sure to fit.
    pub fn input(&self, policy: Policy) -> &Shape {
        self.relaxed_input(policy)
            .unwrap_or(self.definition.input())
    }

    /// The input without the keywords that `policy` excuses; `None` if it excuses none.
    fn relaxed_input(&self, policy: Policy) -> Option<&Shape> {
        let (index, keywords): (_, &[_]) = match (policy.allows_format, policy.allows_pattern) {
            (false, false) => return None,
            (true, false) => (0, &["format"]),
            (false, true) => (1, &["pattern"]),
            (true, true) => (2, &["format", "pattern"]),
        };
        let relax = || relax::without_keywords(self.definition.input(), keywords);
        self.relaxed_inputs[index].get_or_init(relax).as_ref()
    }

    /// # Errors
    /// The issues that `policy` neither repairs nor excuses.
    pub fn check(&self, arguments: &str, policy: Policy) -> Result<Accepted, Invalid> {
        let input = self.definition.input();
        let accepted = |undeclared| Accepted {
            repaired: None,
            allowed: None,
            undeclared,
            is_partial: !self.unenforced.is_empty(),
        };
        let mut invalid = match check_as_sent(input, arguments, policy) {
            Ok(undeclared) => return Ok(accepted(undeclared)),
            Err(invalid) => invalid,
        };
        let relaxed = self.relaxed_input(policy);
        match relaxed.map(|relaxed| check_as_sent(relaxed, arguments, policy)) {
            Some(Ok(undeclared)) => {
                return Ok(Accepted {
                    allowed: Some(invalid),
                    ..accepted(undeclared)
                });
            }
            Some(Err(remaining)) => invalid = remaining,
            None => {}
        }
        if !policy.is_lenient {
            return Err(invalid);
        }
        let repair = |shape: &Shape| shape.repair_text(arguments, &policy.options());
        let repaired = repair(input).or_else(|invalid| relaxed.map_or(Err(invalid), repair))?;
        ensure_object(&repaired.value, policy)?;
        let undeclared = repaired.undeclared.clone();
        Ok(Accepted {
            allowed: relaxed.and_then(|_| check_as_sent(input, &repaired.value, policy).err()),
            repaired: Some(repaired),
            ..accepted(undeclared)
        })
    }

    /// The fewest flags with which arguments that `policy` refuses would pass.
    pub fn flags_to_pass(&self, arguments: &str, policy: Policy) -> Option<String> {
        let mut candidates = policy.with_concessions().into_iter();
        let (flags, _) = candidates.find(|(_, policy)| self.check(arguments, *policy).is_ok())?;
        Some(flags.join(" and "))
    }

    /// How a call's result breaks the output schema, if it does.
    pub fn output_violation(&self, result: &str) -> Option<String> {
        let shape = self.definition.output()?;
        let result = Members::of(Some(result));
        let is_interim = result
            .string("resultType")
            .is_some_and(|kind| kind != "complete")
            || (result.get("task").is_some() && result.get("content").is_none());
        if is_interim || result.get("isError") == Some("true") {
            return None;
        }
        let violation = match result.get("structuredContent") {
            None => "it has no structuredContent".to_owned(),
            Some(output) => {
                // A number or a depth that no `Value` holds is no breach of the schema.
                let output = serde_json::from_str(output).ok()?;
                let invalid = shape.check_output(&output).err()?;
                let invalid = contract_core::__adapter::without_values(shape, &output, invalid);
                let issues = invalid.issues().iter().take(5).map(ToString::to_string);
                Vec::from_iter(issues).join(" ")
            }
        };
        Some(format!(
            "a result of {} breaks its output schema: {violation}",
            quoted(self.definition.name())
        ))
    }
}

/// Gives the keys that `shape` does not declare.
fn check_as_sent(shape: &Shape, arguments: &str, policy: Policy) -> Result<Vec<Path>, Invalid> {
    let undeclared = undeclared_keys(shape, arguments, &policy.exact_options())?;
    ensure_object(arguments, policy).map(|()| undeclared)
}

/// MCP wants the arguments to be an object, even if their schema does not say so.
fn ensure_object(arguments: &str, policy: Policy) -> Result<(), Invalid> {
    static OBJECT: LazyLock<Shape> = LazyLock::new(|| Shape::object::<&str>([]));
    if arguments.starts_with('{') {
        return Ok(());
    }
    OBJECT.check(arguments, &policy.exact_options())
}

/// The `name` of a listing's entry.
pub fn name_of(tool: &str) -> Option<String> {
    Members::of(Some(tool)).string("name").map(Into::into)
}
