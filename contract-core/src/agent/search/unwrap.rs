//! Turns a call of `call_tool` into the call that it stands for, so that hooks, approvals and the
//! user's own loop see the real tool.

use jiter::{Jiter, Peek};
use serde_json::Value;

use crate::agent::provider::{Doubt, Ending, SentArguments, ToolCall};
use crate::decode::Input;
use crate::tools::catalog::Catalog;

impl Catalog {
    /// The name and the arguments inside a call of the call tool. `None` for any other tool, and
    /// for input that is more or less than a name and arguments.
    pub(crate) fn inner_call(
        &self,
        name: &str,
        input: Input<'_>,
    ) -> Option<(String, SentArguments)> {
        if self.get(name).is_some() || self.search_tools()?.call.name() != name {
            return None;
        }
        match input {
            Input::Text(text) => parts_of_text(text),
            Input::Value(value) => parts_of_value(value),
            _ => None,
        }
    }

    /// Makes `call` the call inside it, if there is one.
    pub(crate) fn unwrap_call(&self, call: &mut ToolCall, ending: Ending) {
        if let Some((name, arguments)) = self.inner_call(call.name(), call.arguments()) {
            call.origin.via = Some(std::mem::replace(&mut call.name, name));
            call.sent = arguments;
            if self
                .get(call.name())
                .is_some_and(|tool| !tool.is_visible_to_model())
            {
                call.withhold(Doubt::NotForModel, ending);
            }
        }
    }
}

fn no_arguments() -> SentArguments {
    SentArguments::Text("{}".to_owned())
}

fn parts_of_value(value: &Value) -> Option<(String, SentArguments)> {
    if value
        .as_object()?
        .keys()
        .any(|key| key != "name" && key != "arguments")
    {
        return None;
    }
    let arguments = match &value["arguments"] {
        Value::Null => no_arguments(),
        Value::String(text) => SentArguments::Text(text.clone()),
        other => SentArguments::Value(other.clone()),
    };
    Some((value["name"].as_str()?.to_owned(), arguments))
}

/// The arguments stay the model's own text, in which the decoder sees a repeated key or a long number.
fn parts_of_text(text: &str) -> Option<(String, SentArguments)> {
    let mut json = Jiter::new(text.as_bytes());
    let (mut name, mut arguments) = (None, None);
    let mut key = json.next_object().ok()?;
    while let Some(this) = key {
        match this {
            "name" if name.is_none() => name = Some(json.next_str().ok()?.to_owned()),
            "arguments" if arguments.is_none() => {
                arguments = Some(next_arguments(&mut json, text)?);
            }
            _ => return None,
        }
        key = json.next_key().ok()?;
    }
    json.finish().ok()?;
    Some((name?, arguments.unwrap_or_else(no_arguments)))
}

fn next_arguments(json: &mut Jiter<'_>, text: &str) -> Option<SentArguments> {
    let (kind, start) = (json.peek().ok()?, json.current_index());
    if kind == Peek::String {
        return Some(SentArguments::Text(json.known_str().ok()?.to_owned()));
    }
    json.known_skip(kind).ok()?;
    if kind == Peek::Null {
        return Some(no_arguments());
    }
    Some(SentArguments::Text(
        text.get(start..json.current_index())?.to_owned(),
    ))
}
