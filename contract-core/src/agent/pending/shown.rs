//! What a person is shown of a call, and so what an approval covers.

use serde_json::{Value, json};

use crate::agent::turn::{Checksum, random_id};
use crate::decode::Input;
use crate::shape::{Shape, canonical};
use crate::tools::Prepared;
use crate::tools::catalog::Definition;

#[derive(Clone, PartialEq)]
pub(crate) struct ShownCall {
    /// The call's position in its turn or its script, a dash, and random digits.
    pub key: String,
    pub name: String,
    /// What the tool will get, less the defaults that are secret: this is saved, and the tool
    /// fills them in again.
    pub arguments: Value,
    pub masked: Value,
    /// The [`contract_checksum`] of the tool.
    pub contract: String,
    /// Whether a person wrote the arguments, in place of the model's.
    pub is_edited: bool,
}

impl ShownCall {
    /// The call at `position` of its turn, which was prepared from `input`. It gets a new key.
    pub(super) fn new<C: ?Sized>(
        position: usize,
        prepared: &Prepared<'_, C>,
        input: Input<'_>,
    ) -> Self {
        let (tool, masked) = (prepared.definition(), prepared.masked_arguments());
        let mut arguments = prepared.arguments().clone();
        if arguments != masked {
            let options = prepared.set.options_of(tool.name());
            let sent = tool.input().repaired(input, &options).unwrap_or_default();
            remove_secret_defaults(&mut arguments, &masked, &sent);
        }
        Self {
            key: format!("{position}-{}", random_id()),
            name: tool.name().to_owned(),
            arguments,
            masked,
            contract: contract_checksum(tool, &schemas(tool)),
            is_edited: false,
        }
    }

    /// Without this note, the model would believe that its own arguments ran.
    pub(super) fn note_of_edit(&self) -> Option<String> {
        self.is_edited
            .then(|| format!("The user changed the call's arguments to {}.", self.masked))
    }

    /// Whether `prepared` is the call that was shown.
    pub(super) fn matches<C: ?Sized>(&self, prepared: &Prepared<'_, C>) -> bool {
        let (mut arguments, masked) = (prepared.arguments().clone(), prepared.masked_arguments());
        if canonical(&masked) == canonical(&self.masked) {
            remove_secret_defaults(&mut arguments, &masked, &self.arguments);
        }
        canonical(&arguments) == canonical(&self.arguments)
            && self.has_contract_of(prepared.definition())
    }

    pub(super) fn has_contract_of(&self, tool: &Definition) -> bool {
        let mut schemas = schemas(tool);
        if self.contract == contract_checksum(tool, &schemas) {
            return true;
        }
        // Format 1 was saved by a release that did not publish a secret as `writeOnly`.
        schemas.iter_mut().for_each(remove_write_only);
        self.contract == contract_checksum(tool, &schemas)
    }
}

/// Takes out of `arguments` each entry that holds a secret and is not in `sent`.
fn remove_secret_defaults(arguments: &mut Value, masked: &Value, sent: &Value) {
    match arguments {
        Value::Object(entries) => entries.retain(|key, value| match sent.get(key) {
            Some(sent) => {
                remove_secret_defaults(value, &masked[key], sent);
                true
            }
            None => masked[key] == *value,
        }),
        Value::Array(items) => {
            for (at, item) in items.iter_mut().enumerate() {
                remove_secret_defaults(item, &masked[at], &sent[at]);
            }
        }
        _ => {}
    }
}

fn remove_write_only(schema: &mut Value) {
    match schema {
        Value::Object(entries) => entries.retain(|key, value| {
            remove_write_only(value);
            key != "writeOnly" || *value != true
        }),
        Value::Array(items) => items.iter_mut().for_each(remove_write_only),
        _ => {}
    }
}

/// The input's schema and the output's, which may be null.
fn schemas(tool: &Definition) -> [Value; 2] {
    let output = tool.output().map(Shape::to_schema);
    [tool.input().to_schema(), output.unwrap_or_default()]
}

/// Changes with a tool's name, description, hints or schemas.
fn contract_checksum(tool: &Definition, [input, output]: &[Value; 2]) -> String {
    let hints = tool.stated_hints();
    let hints = [
        hints.read_only,
        hints.destructive,
        hints.idempotent,
        hints.open_world,
    ];
    let parts = json!([tool.name(), tool.description(), hints, input, output]);
    format!("{:016x}", Checksum::EMPTY.with(&canonical(&parts)).value())
}
