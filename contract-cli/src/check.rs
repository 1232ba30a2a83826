use std::path::Path;

use anyhow::{Context, Result};
use contract_core::{Decoded, Invalid, Options, Shape};
use serde_json::{Value, json};

use crate::input;
use crate::output::Printer;

pub fn run(schema: &Path, arguments: &Path, options: &Options, out: &mut Printer) -> Result<bool> {
    input::distinct(schema, arguments)?;
    let shape = Shape::from_schema(&input::json(schema)?).with_context(|| input::name(schema))?;
    let result = shape.decode_with(&input::text(arguments)?, options);
    match &result {
        _ if out.is_json => out.json(&report(&result))?,
        Ok(decoded) => {
            out.verdicts(format_args!("valid: {}", decoded.value))?;
            decoded
                .repairs
                .iter()
                .try_for_each(|repair| out.verdicts(format_args!("repaired: {repair}")))?;
        }
        Err(invalid) => out.line(invalid)?,
    }
    Ok(result.is_ok())
}

/// The object that `--json` prints.
pub fn report(result: &Result<Decoded<Value>, Invalid>) -> Value {
    match result {
        Ok(decoded) => json!({"ok": true, "value": decoded.value, "repairs": decoded.repairs}),
        Err(invalid) => {
            let issues = invalid.issues().iter();
            let issues = issues.map(|issue| json!({"path": issue.path(), "code": issue.code().as_str(), "message": issue.message()}));
            json!({"ok": false, "issues": Vec::from_iter(issues), "omitted": invalid.omitted()})
        }
    }
}
