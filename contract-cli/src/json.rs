//! JSON as it was written: every key, repeated or not, and values that are not interpreted.

use std::borrow::Cow;
use std::fmt;

use jiter::Jiter;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The members of one object, in order, each with the text of its value.
#[derive(Default)]
pub struct Members<'a>(Vec<(Cow<'a, str>, &'a str)>);

impl<'a> Members<'a> {
    pub fn parse(object: &'a str) -> serde_json::Result<Self> {
        if let Some(members) = Self::parse_quickly(object) {
            return Ok(members);
        }
        let mut members = Self::default();
        members.read(object).map(|()| members)
    }

    /// The fast path, which the guard uses several times for each message. It returns `None` for an
    /// escaped key, half a surrogate pair or deep nesting, which [`read`](Self::read) handles.
    fn parse_quickly(object: &'a str) -> Option<Self> {
        let (mut jiter, mut members) = (Jiter::new(object.as_bytes()), Vec::with_capacity(8));
        let mut next = jiter.next_object().ok()?;
        while let Some(key) = next {
            let key = {
                let start = key.as_ptr().addr().checked_sub(object.as_ptr().addr())?;
                object.get(start..start + key.len())?
            };
            let peek = jiter.peek().ok()?;
            let start = jiter.current_index();
            jiter.known_skip(peek).ok()?;
            members.push((key.into(), &object[start..jiter.current_index()]));
            next = jiter.next_key().ok()?;
        }
        jiter.finish().ok().map(|()| Self(members))
    }

    /// The members of `value`, or no members if it is absent or not an object.
    pub fn of(value: Option<&'a str>) -> Self {
        value
            .and_then(|text| Self::parse(text).ok())
            .unwrap_or_default()
    }

    /// Adds the members of `object`. After an error, those before it are kept.
    pub fn read(&mut self, object: &'a str) -> serde_json::Result<()> {
        let mut deserializer = serde_json::Deserializer::from_str(object);
        deserializer.deserialize_map(self)?;
        deserializer.end()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(key, value)| (&**key, *value))
    }

    /// The last value of that key, which is the one that most parsers keep.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let member = self.0.iter().rfind(|(found, _)| found == key);
        member.map(|(_, value)| *value)
    }

    pub fn string(&self, key: &str) -> Option<Cow<'a, str>> {
        string(self.get(key)?)
    }
}

impl<'de> Visitor<'de> for &mut Members<'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            // A key with half a surrogate pair is no key that anything here looks for.
            let key = string(key.get()).unwrap_or(Cow::Borrowed(key.get()));
            self.0.push((key, value.get()));
        }
        Ok(())
    }
}

/// The content of a JSON value that is a string.
pub fn string(value: &str) -> Option<Cow<'_, str>> {
    let content = value.strip_prefix('"')?.strip_suffix('"')?;
    if content.contains('\\') {
        serde_json::from_str(value).ok().map(Cow::Owned)
    } else {
        Some(Cow::Borrowed(content))
    }
}

/// The text of each item of an array.
pub fn items(array: &str) -> serde_json::Result<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(array)?;
    Ok(items.into_iter().map(RawValue::get).collect())
}

/// Someone else's text as part of a message: short, in quotes, and on one line.
pub fn quoted(text: &str) -> String {
    let cut = if text.chars().nth(80).is_some() {
        "…"
    } else {
        ""
    };
    format!("{:?}", format!("{text:.80}{cut}"))
}

/// A parse error without its line number, for a caller that names the line itself.
pub fn error_in_line(error: &serde_json::Error) -> String {
    let fault = error.to_string().replace("at line 1 column", "at column");
    if fault.starts_with("trailing characters") {
        return fault + "; end each value with a line feed";
    }
    fault
}

/// `text` with `new` in place of `old`, which must be a slice of `text`.
pub fn spliced(text: &str, old: &str, new: &str) -> String {
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    [&text[..start], new, &text[start + old.len()..]].concat()
}
