use std::path::Path;

use anyhow::{Context, Result};
use contract_core::{Decoded, Invalid, Options, Shape};
use serde_json::{Value, json};

use crate::input;
use crate::output::{Printer, Status};

pub fn run(
    schema: &Path,
    arguments: &Path,
    options: &Options,
    out: &mut Printer,
) -> Result<Status> {
    input::distinct(schema, arguments)?;
    let shape = Shape::from_schema(&input::json(schema)?).with_context(|| input::name(schema))?;
    let result = shape.decode_with(&input::text(arguments)?, options);
    match &result {
        _ if out.is_json() => out.json(&report(&result))?,
        Ok(decoded) => {
            out.verdicts(format_args!("valid: {}", decoded.value))?;
            decoded
                .repairs
                .iter()
                .try_for_each(|repair| out.verdicts(format_args!("repaired: {repair}")))?;
        }
        Err(invalid) => out.line(invalid)?,
    }
    Ok(result.map_or(Status::Findings, |_| Status::Fine))
}

/// The object that `--json` prints.
pub fn report(result: &Result<Decoded<Value>, Invalid>) -> Value {
    match result {
        Ok(decoded) => json!({"ok": true, "value": decoded.value, "repairs": decoded.repairs}),
        Err(invalid) => {
            json!({"ok": false, "issues": issues(invalid), "omitted": invalid.omitted()})
        }
    }
}

pub fn issues(invalid: &Invalid) -> Value {
    let issues = invalid.issues().iter();
    Value::from_iter(issues.map(|issue| json!({"path": issue.path(), "code": issue.code().as_str(), "message": issue.message()})))
}
