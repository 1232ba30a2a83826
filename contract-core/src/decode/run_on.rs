//! Finds a parameter that has run on into the string before it.
//!
//! Some models write their arguments as tags. If one closes a tag wrongly, the server's parser
//! leaves the next parameter inside the string: `"Simmer.</method><parameter name=\"serves\">4"`.
//! That is valid JSON and is never changed, but the line for the missing key can say where it is.

use std::borrow::Cow;

use super::{Cursor, OpensContainers, Reader};
use crate::issue::quote;
use crate::shape::{JsonTypes, Object};

/// The string properties of one object that hold a tag, as names and contents.
pub(super) struct RunOnStrings<'a>(Vec<(&'a str, Cow<'a, str>)>);

impl<'a> RunOnStrings<'a> {
    /// Reads the object that began at `start` again. `reader` has just passed its end.
    pub fn in_object(reader: &Reader<'a>, start: Cursor<'a>, object: &'a Object) -> Self {
        let mut strings = Vec::new();
        // Most texts have no `<`, raw or escaped, and are not worth a second reading.
        let text = start.text.get(start.pos..reader.at.pos).unwrap_or_default();
        if start.value.is_some() || text.contains('<') || text.contains("\\u003") {
            // The object has been read once, so this reading cannot fail.
            let _ = reader.fork(start).in_object(|reader, entries| {
                while let Some(key) = reader.next_key(entries)? {
                    match (object.property(&key), reader.peek()?) {
                        (Some(property), JsonTypes::STRING) => {
                            let content = reader.known_string()?;
                            strings.extend(
                                content.contains('<').then_some((&*property.name, content)),
                            );
                        }
                        _ => reader.skip()?,
                    }
                }
                Ok(())
            });
        }
        Self(strings)
    }

    /// What to do, if one of the strings holds the parameter `missing`. It quotes only names.
    pub fn advice(&self, missing: &str) -> Option<String> {
        let (holder, _) = self
            .0
            .iter()
            .find(|(holder, content)| opens_parameter(content, holder, missing))?;
        let (holder, missing) = (quote(holder), quote(missing));
        Some(format!(
            "It has run on into the text of {holder}: end {holder} before it, and send {missing} as a key of its own."
        ))
    }
}

/// Whether `content`, the value of `holder`, has a tag that opens the parameter `name`.
fn opens_parameter(content: &str, holder: &str, name: &str) -> bool {
    let tags = [
        format!("parameter name=\"{name}\""),
        format!("parameter name='{name}'"),
        format!("<parameter={name}>"),
        format!("<arg_key>{name}</arg_key>"),
    ];
    // A bare `<name>` may be the HTML that the string is meant to hold, unless the holder's own
    // closing tag comes right before it.
    let (closing, bare) = (format!("</{holder}>"), format!("<{name}>"));
    let mut after_closing = content.split(&closing).skip(1);
    tags.iter().any(|tag| content.contains(tag))
        || after_closing.any(|rest| rest.trim_start().starts_with(&bare))
}
