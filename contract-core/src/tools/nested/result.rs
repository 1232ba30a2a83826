//! What a script gets from a call: the type that is declared to it, and a plain value of that type.

use serde_json::{Value, json};

use crate::shape::{NodeKind, Shape};
use crate::tools::catalog::Definition;
use crate::tools::content::{Content, ContentKind, Relayed};
use crate::tools::dialect::McpRevision;
use crate::tools::dialect::mcp::result::block;
use crate::tools::outcome::{Form, Outcome, Output};
use crate::tools::returned::CONTENT_ALONE;

/// The key under which MCP servers put a value that is no object.
const WRAPPER: &str = "result";

/// What a call has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallProgress {
    /// Its tool did not start.
    NotRun,
    /// Its tool ran to the end.
    Ran,
    /// Its tool returned an error.
    Failed,
    /// Its tool started, and nothing more is known.
    MayHaveRun,
}

impl CallProgress {
    fn of(outcome: &Outcome, has_started: bool) -> Self {
        match outcome {
            Outcome::Success { .. } | Outcome::InvalidOutput(_) => Self::Ran,
            Outcome::Unavailable(_) => Self::NotRun,
            _ if !has_started => Self::NotRun,
            Outcome::ToolError(_) | Outcome::Failed(_) | Outcome::InvalidArguments(_) => {
                Self::Failed
            }
            _ => Self::MayHaveRun,
        }
    }

    /// These words are saved.
    fn as_str(self) -> &'static str {
        match self {
            Self::NotRun => "not_run",
            Self::Ran => "ran",
            Self::Failed => "failed",
            Self::MayHaveRun => "may_have_run",
        }
    }

    pub(crate) fn of_stored(result: &Value) -> Self {
        let known = [Self::NotRun, Self::Ran, Self::Failed];
        let found = known
            .into_iter()
            .find(|it| result["progress"] == it.as_str());
        found.unwrap_or(Self::MayHaveRun)
    }
}

/// The result of a script's call.
pub struct CallResult {
    /// For the script: `{"value": …}`, or `{"error": text}` with perhaps `data`. A tool that returns
    /// nothing gives `{}`.
    pub given: Value,
    /// For the model: images, and whatever else is no part of the value.
    pub content: Vec<Content>,
    /// About the size of the content.
    pub content_bytes: usize,
    /// For the logs, such as the keys that the tool ignored.
    pub notes: Vec<String>,
}

impl CallResult {
    /// Leaves in `stored` only what tells its progress.
    pub(crate) fn take_from(stored: &mut Value) -> Self {
        let mut take = |key| stored.get_mut(key).map(Value::take).unwrap_or_default();
        let items = |list| match list {
            Value::Array(items) => items,
            _ => Vec::new(),
        };
        let (given, blocks, notes) = (take("given"), items(take("content")), items(take("notes")));
        Self {
            given,
            content_bytes: blocks.iter().map(|block| block.to_string().len()).sum(),
            content: blocks.into_iter().map(Content::from_mcp).collect(),
            notes: notes
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
        }
    }
}

/// The shape of `result`, if the output is an object with no other property.
fn unwrapped(output: &Shape) -> Option<Shape> {
    let output = output.resolved();
    let NodeKind::Object(object) = output.kind() else {
        return None;
    };
    let [only] = &object.properties[..] else {
        return None;
    };
    let is_map = !object.patterns.is_empty() || object.extra.shape().is_some_and(|it| !it.is_any());
    let is_wrapper = &*only.name == WRAPPER && !is_map && output.node.also.is_empty();
    is_wrapper.then(|| {
        only.shape.clone().edit(|node| {
            node.nullable |= output.node.nullable || !only.required;
            node.targets.extend(output.node.targets.iter().cloned());
        })
    })
}

fn is_content_alone(output: &Shape) -> bool {
    output.id() == CONTENT_ALONE.id()
}

/// The type that a script gets from a tool, if it has one.
pub(crate) fn declared_output(tool: &Definition) -> Option<Shape> {
    let output = tool.output()?;
    if is_content_alone(output) {
        return Some(Shape::string());
    }
    Some(unwrapped(output).unwrap_or_else(|| output.clone()))
}

/// A call's outcome in the form that is saved, and that [`CallResult`] is read from.
pub(crate) fn stored_result(
    tool: Option<&Definition>,
    outcome: Outcome,
    has_started: bool,
    notes: Vec<String>,
) -> Value {
    let progress = CallProgress::of(&outcome, has_started);
    let (given, content) = match outcome {
        Outcome::Success { output, .. } => given_for(tool, output),
        Outcome::Failed(ref failure) => {
            let mut given = json!({"error": outcome.text()});
            if let Some(data) = failure.data().filter(|_| failure.replaced_text().is_none()) {
                given["data"] = data.clone();
            }
            (given, beside_text(failure.content()))
        }
        Outcome::Postponed => {
            let error = "The tool has a question for the user, and a script cannot wait here.";
            (json!({"error": error}), Vec::new())
        }
        other => (json!({"error": other.text()}), Vec::new()),
    };
    let to_block = |content| block(content, McpRevision::V2026_07_28);
    let content: Value = content.iter().map(to_block).collect();
    let progress = progress.as_str().into();
    Value::from_iter([
        ("progress", progress),
        ("given", given),
        ("content", content),
        ("notes", notes.into()),
    ])
}

fn is_text(content: &Content) -> bool {
    content.is_for_model() && matches!(content.kind(), ContentKind::Text(_))
}

fn beside_text(content: &[Content]) -> Vec<Content> {
    content.iter().filter(|it| !is_text(it)).cloned().collect()
}

/// Gives what the script gets of an output, and the content that goes out with its result.
fn given_for(tool: Option<&Definition>, mut output: Output) -> (Value, Vec<Content>) {
    let given = |value: Value| Value::from_iter([("value", value)]);
    let shape = tool.and_then(Definition::output);
    let content = beside_text(output.content());
    let is_structured = matches!(output.form, Form::Object | Form::Other);
    // What a hook keeps from the model must not reach it through a script.
    if let Some(text) = output.replaced_text().filter(|_| output.is_replaced()) {
        if is_structured {
            let error = format!("The tool ran, but its value is withheld. In its place: {text}");
            return (json!({"error": error}), content);
        }
        return (given(text.into()), content);
    }
    if let Some(invalid) = output
        .extras
        .as_ref()
        .and_then(|it| it.broken_contract.as_ref())
    {
        let error = format!(
            "The tool ran, but its result, which is this error's `data`, is not of the declared \
            type. {invalid}"
        );
        let data = match output.value {
            Value::Null => output.text().into(),
            value => value,
        };
        return (json!({"error": error, "data": data}), content);
    }
    match shape {
        Some(shape) if is_content_alone(shape) => text_of(&output),
        Some(_) if output.form == Form::Nothing => (json!({}), output.content().to_vec()),
        Some(shape) if unwrapped(shape).is_some() => {
            let inner = output.value.get_mut(WRAPPER).map(Value::take);
            (given(inner.unwrap_or_default()), content)
        }
        None if output.value.is_null() && has_only_content(&output) => text_of(&output),
        _ => (given(output.value), content),
    }
}

fn has_only_content(output: &Output) -> bool {
    output.relayed() == Some(Relayed::ContentOnly) || !output.content().is_empty()
}

/// Text stays a string, and an embedded text resource is such text too.
fn text_of(output: &Output) -> (Value, Vec<Content>) {
    let (mut texts, mut content) = (Vec::new(), Vec::new());
    for piece in output.content() {
        match piece.kind() {
            ContentKind::Text(text) | ContentKind::Resource { text, .. }
                if piece.is_for_model() =>
            {
                texts.push(text.as_str());
            }
            _ => content.push(piece.clone()),
        }
    }
    (json!({"value": texts.join("\n")}), content)
}
