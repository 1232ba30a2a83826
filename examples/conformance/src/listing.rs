//! What a listing keeps, and a change of it.

use anyhow::{Context, Result};
use contract_core::{Call, Definition, Shape, Tool, Toolset, tool};
use contract_rmcp::LiveTools;
use serde_json::{Value, json};

pub fn tools() -> Result<Toolset> {
    let contact = Shape::from_schema(&contact_schema())?;
    let contact = Definition::new("json_schema_2020_12_tool", "Echo a contact.", contact);
    let region = Shape::object([("region", Shape::string())]);
    let region = Definition::new("test_header", "Echo a region.", region);
    Ok(Toolset::new()
        .with(echo(contact))?
        .with(echo(region.with_header("region", "Region")?))?
        .with(test_trigger_tool_change_tool())?)
}

fn echo(definition: Definition) -> Tool {
    Tool::new(definition, |(), arguments| async {
        Ok::<_, String>(arguments)
    })
}

/// The suite wants this listed as it is written.
fn contact_schema() -> Value {
    let text = json!({"type": "string"});
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {
            "address": {"$anchor": "addressDef", "type": "object", "properties": {"street": text, "city": text}},
        },
        "properties": {
            "name": text,
            "address": {"$ref": "#/$defs/address"},
            "contactMethod": {"type": "string", "enum": ["phone", "email"]},
            "phone": text,
            "email": text,
        },
        "allOf": [{"anyOf": [{"required": ["phone"]}, {"required": ["email"]}]}],
        "if": {"properties": {"contactMethod": {"const": "phone"}}, "required": ["contactMethod"]},
        "then": {"required": ["phone"]},
        "else": {"required": ["email"]},
        "additionalProperties": false,
    })
}

/// Add the tool `extra`, or take it away again.
#[tool]
fn test_trigger_tool_change(#[call] call: &Call) -> Result<()> {
    let live = call.extension::<LiveTools>().context("no server")?;
    Ok(live.update(|tools| match tools.get("extra") {
        Some(_) => tools.without("extra"),
        None => tools.with(extra_tool()),
    })?)
}

/// Do nothing.
#[tool(read_only)]
fn extra() {}
