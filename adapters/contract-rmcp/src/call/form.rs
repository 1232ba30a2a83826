//! A question as MCP's elicitation, and its reply.

use contract_core::{AskError, McpRevision, Question};
use rmcp::model::{ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction};
use serde_json::{Map, Value};

use crate::Caller;

pub(super) fn request(question: &Question<'_>, caller: &Caller) -> Result<ElicitRequest, AskError> {
    let capabilities = caller.request().client_capabilities();
    let modes = capabilities.and_then(|capabilities| capabilities.elicitation);
    // A client that declares elicitation without naming a mode supports forms.
    if !modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()) {
        return Err(AskError::Unsupported);
    }
    let mut form = question.form().clone();
    if caller.revision() < McpRevision::V2025_11_25 {
        let fields = form["properties"].as_object_mut().into_iter().flatten();
        for (name, field) in fields {
            downgrade_to_2025_06_18(name, field)?;
        }
    }
    let requested_schema =
        serde_json::from_value(form).map_err(|cause| AskError::NoForm(cause.to_string()))?;
    Ok(ElicitRequest::new(
        ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: question.message().to_owned(),
            requested_schema,
        },
    ))
}

/// 2025-06-18 has no lists, and puts the titles of a choice in `enumNames`.
fn downgrade_to_2025_06_18(name: &str, field: &mut Value) -> Result<(), AskError> {
    if field["type"] == "array" {
        let cause = format!("{name:?} is a list, which this client's revision of MCP cannot show");
        return Err(AskError::NoForm(cause));
    }
    if let Some(Value::Array(options)) = field.as_object_mut().and_then(|it| it.remove("oneOf")) {
        let each = |key| options.iter().map(|option| option[key].clone()).collect();
        (field["enum"], field["enumNames"]) = (each("const"), each("title"));
    }
    Ok(())
}

/// What the person filled in.
pub(super) fn filled(reply: ElicitResult) -> Result<Value, AskError> {
    match reply.action {
        ElicitationAction::Accept => Ok(reply.content.unwrap_or_else(|| Map::new().into())),
        ElicitationAction::Decline => Err(AskError::Declined),
        _ => Err(AskError::Cancelled),
    }
}
