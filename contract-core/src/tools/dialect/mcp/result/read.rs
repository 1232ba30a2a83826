//! Reads the `tools/call` result that an MCP server sent.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use serde_json::{Map, Value};

use crate::issue::printable;
use crate::tools::content::{Content, ContentKind, Extras, Relayed, Reply};
use crate::tools::outcome::{Failure, Outcome};

/// Reading another server's results.
impl Outcome {
    /// The outcome that an MCP server's `tools/call` result stands for, whichever client got it.
    ///
    /// The [value](crate::Output::value) is the result's `structuredContent`, or null. A model is
    /// given that value only if the content does not repeat it. `isError` gives a
    /// [`Failed`](Self::Failed), and so does JSON that is not a finished result.
    /// [`Dialect::Mcp`](crate::Dialect::Mcp) writes the outcome back as it came.
    ///
    /// ```
    /// use contract_core::Outcome;
    /// use serde_json::json;
    ///
    /// let outcome = Outcome::from_mcp(json!({
    ///     "content": [{"type": "text", "text": "{\"degrees\": 21}"}],
    ///     "structuredContent": {"degrees": 21},
    /// }));
    /// assert_eq!(outcome.output().unwrap().value()["degrees"], 21);
    /// assert_eq!(outcome.text(), "{\"degrees\": 21}");
    /// ```
    pub fn from_mcp(result: Value) -> Self {
        Reply::from_mcp(result).map_or_else(Self::Failed, Self::success)
    }
}

impl Reply<Value> {
    fn from_mcp(result: Value) -> Result<Self, Failure> {
        let mut result = finished_result(result)?;
        let blocks = match result.remove("content") {
            Some(Value::Array(blocks)) => blocks,
            _ => Vec::new(),
        };
        let value = result.remove("structuredContent");
        // Some servers write null for what they leave out.
        let value = value.filter(|value| !value.is_null() || repeats(&blocks, value));
        let relayed = Some(match &value {
            None => Relayed::ContentOnly,
            Some(value) if repeats(&blocks, value) => Relayed::ValueInContent,
            Some(_) => Relayed::ValueBesideContent,
        });
        let content = blocks
            .into_iter()
            .map(Content::from_mcp)
            .collect::<Vec<_>>();
        let meta = match result.remove("_meta") {
            Some(Value::Object(meta)) => meta,
            _ => Map::new(),
        };
        if result.get("isError") == Some(&Value::Bool(true)) {
            let shown = content.iter().filter(|content| content.is_for_model());
            let mut failure =
                Failure::new(shown.map(Content::words).collect::<Vec<_>>().join("\n"));
            let details = failure.details.get_or_insert_default();
            (details.data, details.content) = (value, content);
            (details.meta, details.relayed) = (meta, relayed);
            return Err(failure);
        }
        let extras = Extras {
            content,
            meta,
            relayed,
            ..Extras::default()
        };
        Ok(Self {
            value: value.unwrap_or_default(),
            extras,
        })
    }
}

fn finished_result(result: Value) -> Result<Map<String, Value>, Failure> {
    let refused = |why: &str| Failure::new(format!("The tool's server sent no result: {why}."));
    let Value::Object(result) = result else {
        return Err(refused("its answer is not an object"));
    };
    let stated = |key: &str| result.get(key).filter(|value| !value.is_null());
    if let Some(kind) = stated("resultType").filter(|kind| *kind != "complete") {
        let kind = printable(&kind.to_string(), 100);
        return Err(refused(&format!("its answer is of the type {kind}")));
    }
    if stated("isError").is_some_and(|flag| !flag.is_boolean()) {
        return Err(refused("`isError` is not a boolean"));
    }
    match stated("content") {
        Some(Value::Array(_)) => Ok(result),
        Some(_) => Err(refused("`content` is not a list")),
        None if stated("structuredContent").or(stated("isError")).is_some() => Ok(result),
        None => Err(refused("its answer has no `content`")),
    }
}

/// Whether the content blocks already hold the structured value. SDKs write it into one text block,
/// or a list into a block for each item; and they put a value that is no object under a lone key.
fn repeats(blocks: &[Value], value: &Value) -> bool {
    // Parsed JSON can take 80 times its length. A text with more values than `value` is not it.
    let values_in = |text: &str| text.bytes().filter(|byte| b"[{,".contains(byte)).count();
    let most = values_in(&value.to_string());
    let holds = |block: &Value, value: &Value| {
        block == value
            || block["text"].as_str().is_some_and(|text| {
                value == text
                    || (values_in(text) <= most
                        && serde_json::from_str::<Value>(text).is_ok_and(|it| it == *value))
            })
    };
    let wrapped = value.as_object().filter(|entries| entries.len() == 1);
    let mut forms = [value]
        .into_iter()
        .chain(wrapped.into_iter().flat_map(Map::values));
    forms.any(|form| {
        let is_spread = form.as_array().is_some_and(|items| {
            !items.is_empty()
                && items.len() == blocks.len()
                && blocks
                    .iter()
                    .zip(items)
                    .all(|(block, item)| holds(block, item))
        });
        is_spread || blocks.iter().any(|block| holds(block, form))
    })
}

impl Content {
    /// Reads one content block of MCP, with its annotations and any other fields. A block that is
    /// of no known kind, or is malformed, is kept as [`ContentKind::Other`].
    pub(crate) fn from_mcp(block: Value) -> Self {
        let Some((content, own_keys)) = read_block(&block) else {
            return Self::of(ContentKind::Other(block));
        };
        let mut fields = without(block, own_keys);
        if let Some(resource) = fields.remove("resource") {
            let rest = without(resource, &["uri", "mimeType", "text", "blob"]);
            fields.extend((!rest.is_empty()).then(|| ("resource".to_owned(), rest.into())));
        }
        Self { fields, ..content }
    }
}

/// The block's content, and the keys that it was read from.
fn read_block(block: &Value) -> Option<(Content, &'static [&'static str])> {
    let bytes = |data: &Value| STANDARD_PAD_INDIFFERENT.decode(data.as_str()?).ok();
    let mime_type = block["mimeType"].as_str();
    Some(match block["type"].as_str()? {
        "text" => (Content::text(block["text"].as_str()?), &["type", "text"]),
        "image" => (
            Content::image(bytes(&block["data"])?, mime_type?),
            &["type", "data", "mimeType"],
        ),
        "audio" => (
            Content::audio(bytes(&block["data"])?, mime_type?),
            &["type", "data", "mimeType"],
        ),
        "resource_link" => (
            Content::link(block["uri"].as_str()?, block["name"].as_str()?, mime_type),
            &["type", "uri", "name", "mimeType"],
        ),
        "resource" => {
            let resource = &block["resource"];
            let uri = resource["uri"].as_str()?;
            let mime_type = resource["mimeType"].as_str().unwrap_or_default();
            let content = match resource["text"].as_str() {
                Some(text) => Content::resource(uri, text, mime_type),
                None => Content::blob(uri, bytes(&resource["blob"])?, mime_type),
            };
            (content, &["type"])
        }
        _ => return None,
    })
}

/// The entries of an object, but for `keys` and for those that are null.
fn without(object: Value, keys: &[&str]) -> Map<String, Value> {
    let Value::Object(mut entries) = object else {
        return Map::new();
    };
    entries.retain(|key, value| !keys.contains(&key.as_str()) && !value.is_null());
    entries
}
