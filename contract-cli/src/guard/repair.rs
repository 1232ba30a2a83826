//! Mends the text of arguments at the repaired places alone.
//!
//! The decoded value will not do for the server: it has defaults filled in and numbers respelled.
//! It serves as a guide to what was meant.

use std::borrow::Cow;
use std::collections::HashMap;

use contract_core::{Options, RepairKind, Shape};
use contract_text::spelling::same_key;
use serde_json::{Map, Value, json};

use crate::json::{self, Members};

pub struct Repaired {
    pub arguments: String,
    /// Each as `{"path", "kind"}`.
    pub repairs: Vec<Value>,
}

pub fn repaired(shape: &Shape, sent: &str) -> Option<Repaired> {
    let options = Options::lenient();
    let guide = shape.decode_with(sent, &options).ok().or_else(|| {
        // An integer too long for a `Value` is rounded here, which does a guide no harm.
        let rounded: Value = serde_json::from_str(sent).ok()?;
        shape.decode_with(&rounded, &options).ok()
    })?;
    let mut mender = Mender {
        kinds: HashMap::new(),
        repairs: guide.repairs.iter().map(|repair| json!(repair)).collect(),
    };
    for repair in &guide.repairs {
        mender
            .kinds
            .entry(repair.path().to_string())
            .or_default()
            .push(repair.kind());
    }
    Some(Repaired {
        arguments: mender.value(sent, &guide.value, "")?,
        repairs: mender.repairs,
    })
}

struct Mender {
    /// By JSON Pointer, in the order in which they were made.
    kinds: HashMap<String, Vec<RepairKind>>,
    repairs: Vec<Value>,
}

fn under(path: &str, key: &str) -> String {
    format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Here `None` means that the text stays as it was sent.
impl Mender {
    fn value(&mut self, sent: &str, meant: &Value, path: &str) -> Option<String> {
        let mut text = Cow::Borrowed(sent);
        for kind in self.kinds.get(path).into_iter().flatten() {
            let unquoted = || json::string(&text).map(|content| content.trim().to_owned());
            text = match kind {
                RepairKind::KeySpelling => continue,
                // Line breaks can only be white space, and would end the message.
                RepairKind::JsonFromText => unquoted()?.replace(['\n', '\r'], " ").into(),
                RepairKind::NumberFromText if meant.is_f64() => unquoted()?.into(),
                RepairKind::WrappedInArray => format!("[{text}]").into(),
                _ if kind.as_str() == "unwrapped" => Members::parse(&text)
                    .ok()?
                    .iter()
                    .next()?
                    .1
                    .to_owned()
                    .into(),
                _ => return Some(meant.to_string()),
            };
        }
        let inside = match meant {
            Value::Object(meant) => self.object(&text, meant, path),
            Value::Array(meant) => self.array(&text, meant, path),
            _ => None,
        };
        inside.or_else(|| (text != sent).then(|| text.into_owned()))
    }

    fn array(&mut self, sent: &str, meant: &[Value], path: &str) -> Option<String> {
        let mut items = Vec::from_iter(json::items(sent).ok()?.into_iter().map(Cow::Borrowed));
        for (index, (item, meant)) in items.iter_mut().zip(meant).enumerate() {
            if let Some(mended) = self.value(item, meant, &format!("{path}/{index}")) {
                *item = mended.into();
            }
        }
        let is_changed = items.iter().any(|item| matches!(item, Cow::Owned(_)));
        is_changed.then(|| format!("[{}]", items.join(",")))
    }

    fn object(&mut self, sent: &str, meant: &Map<String, Value>, path: &str) -> Option<String> {
        let is_respelled = |key: &&String| {
            self.kinds
                .get(&under(path, key))
                .is_some_and(|kinds| kinds.contains(&RepairKind::KeySpelling))
        };
        let respelled = Vec::from_iter(meant.keys().filter(is_respelled));
        let (mut members, mut is_changed) = (Vec::new(), !respelled.is_empty());
        for (key, value) in Members::parse(sent).ok()?.iter() {
            let is_meant = |name: &&&String| !meant.contains_key(key) && same_key(name, key);
            let key = respelled
                .iter()
                .find(is_meant)
                .map_or(key, |name| name.as_str());
            let (path, meant) = (under(path, key), meant.get(key));
            if value == "null" && meant != Some(&Value::Null) {
                self.repairs
                    .push(json!({"path": path, "kind": "null_left_out"}));
                is_changed = true;
                continue;
            }
            let mended = meant.and_then(|meant| self.value(value, meant, &path));
            is_changed |= mended.is_some();
            members.push(format!(
                "{}:{}",
                Value::from(key),
                mended.as_deref().unwrap_or(value)
            ));
        }
        is_changed.then(|| format!("{{{}}}", members.join(",")))
    }
}
