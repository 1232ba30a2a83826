//! Writes a request to Ollama's `/api/chat`.

use serde_json::{Value, json};

use crate::agent::http::ApiRoute;
use crate::agent::provider::request::{
    Lack, RequestParts, RequestWriter, group, plain_user_message,
};

pub(super) static WRITER: RequestWriter = RequestWriter {
    fields,
    route: ApiRoute {
        version: Some("api"),
        ..ApiRoute::bearer(|_, _| Some("chat".into()))
    },
    history_key: "messages",
    system_is_message: true,
    fit_body: |_, _| {},
    remove_media: None,
    user_says: plain_user_message,
    lacks: &[
        Lack::Choice,
        Lack::Forcing,
        Lack::OneCallAtATime,
        Lack::CallsBesideAnswer,
        Lack::ShowingSchema,
    ],
    tool_search: None,
    answer: |answer| json!({"format": answer.schema}),
};

fn fields(request: RequestParts<'_>) -> Value {
    json!({
        "model": request.model,
        "stream": request.stream,
        "options": group(json!({"num_predict": request.max_tokens})),
        "tools": request.tools,
    })
}
