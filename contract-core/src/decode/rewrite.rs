//! Makes repairs in the text of arguments, for a proxy that passes that text on.
//!
//! A decoded value will not do for that: it has defaults filled in and numbers respelled. So the
//! decoder records a [`TextEdit`] with each repair, and this file applies them by their paths.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use super::edit::TextEdit;
use super::root::run_logged;
use super::{Cursor, Decoded, OpensContainers, Options, Purpose, ReadResult, Reader, Rejected};
use crate::issue::{Invalid, Path, Repair, RepairKind, Segment};
use crate::shape::{JsonTypes, Shape};

impl Shape {
    /// Makes the repairs that `options` allow in the text itself, for a proxy that passes it on.
    ///
    /// Only the repaired places change: no default is filled in, and numbers keep their digits. A
    /// null that stands for absent is removed, as [`RepairKind::NullLeftOut`]. The new text is valid
    /// to the letter of the schema.
    ///
    /// ```
    /// use contract_core::{Options, Shape};
    ///
    /// let shape = Shape::object([
    ///     ("page", Shape::integer()),
    ///     ("price", Shape::number()),
    ///     ("limit", Shape::integer().default(10)),
    /// ]);
    /// let sent = r#"{"page": "2", "price": 1.50, "limit": null}"#;
    /// let repaired = shape.repair_text(sent, &Options::lenient())?;
    /// assert_eq!(repaired.value, r#"{"page":2,"price":1.50}"#);
    /// assert_eq!(repaired.repairs[1].to_string(), "/limit: null_left_out");
    /// # Ok::<(), contract_core::Invalid>(())
    /// ```
    ///
    /// # Errors
    /// The issues that no allowed repair removes.
    pub fn repair_text(&self, text: &str, options: &Options) -> Result<Decoded<String>, Invalid> {
        let ((), mut log) = run_logged(self, text.into(), options, Purpose::Rewrite, |decoder| {
            decoder.check_root(self)
        })?;
        for path in &log.nulls_left_out {
            let (path, kind) = (path.clone(), RepairKind::NullLeftOut);
            log.repairs.push(Repair { path, kind });
            log.edits.push(TextEdit::LeaveOut);
        }
        let mut tree = EditTree::default();
        for (repair, edit) in log.repairs.iter().zip(std::mem::take(&mut log.edits)) {
            tree.insert(&repair.path, edit);
        }
        let mut rewritten = String::with_capacity(text.len());
        // The decoder takes these for an object without arguments, unless the shape allows null.
        let is_empty = text.trim().is_empty() || (text.trim() == "null" && !self.admits_null());
        if tree
            .write(if is_empty { "{}" } else { text }, &mut rewritten)
            .is_err()
        {
            text.clone_into(&mut rewritten);
        }
        // An edit misses its place where the path hides the key that was sent, as for a secret.
        self.check(&rewritten, &options.clone().literal())?;
        Ok(Decoded::new(rewritten, log))
    }
}

/// The edits of one value, in the order that they were made, and those of the values inside it.
#[derive(Default)]
struct EditTree {
    edits: Vec<TextEdit>,
    children: HashMap<Segment, EditTree>,
    /// For each key that was misspelt, the right one.
    renames: HashMap<String, Segment>,
}

impl EditTree {
    fn insert(&mut self, path: &Path, edit: TextEdit) {
        let (mut tree, mut segments) = (self, path.owned_segments());
        let last = segments.pop();
        for segment in segments {
            tree = tree.children.entry(segment).or_default();
        }
        match (last, edit) {
            (Some(key), TextEdit::Rename(sent)) => drop(tree.renames.insert(sent, key)),
            (Some(last), edit) => tree.children.entry(last).or_default().edits.push(edit),
            (None, edit) => tree.edits.push(edit),
        }
    }

    /// Appends the value `sent` to `out`, with its edits made.
    fn write(&self, sent: &str, out: &mut String) -> ReadResult {
        let mut text = Cow::Borrowed(sent);
        for edit in &self.edits {
            text = match edit {
                TextEdit::Replace(json) => json.into(),
                TextEdit::Keep(range) => sent.get(range.clone()).unwrap_or(sent).trim().into(),
                TextEdit::DropSuffix => {
                    let mut reader = Reader::new(Cursor::text(&text), usize::MAX);
                    value_text(&mut reader)?.to_owned().into()
                }
                TextEdit::Wrap => format!("[{text}]").into(),
                // These edits are applied when the parent is rewritten.
                TextEdit::Rename(_) | TextEdit::LeaveOut => text,
            };
        }
        if self.children.is_empty() && self.renames.is_empty() {
            out.push_str(&text);
            return Ok(());
        }
        // The decoder has held the text to the limit on depth.
        let mut reader = Reader::new(Cursor::text(&text), usize::MAX);
        match reader.peek()? {
            JsonTypes::ARRAY => self.write_array(&mut reader, out),
            JsonTypes::OBJECT => self.write_object(&mut reader, out),
            _ => Err(super::REJECTED),
        }
    }

    fn write_array(&self, reader: &mut Reader<'_>, out: &mut String) -> ReadResult {
        out.push('[');
        reader.in_array(|reader, items| {
            let mut index = 0;
            while reader.next_item(items)? {
                out.extend((index > 0).then_some(','));
                self.write_child(&Segment::Index(index), value_text(reader)?, out)?;
                index += 1;
            }
            Ok(())
        })?;
        out.push(']');
        Ok(())
    }

    fn write_object(&self, reader: &mut Reader<'_>, out: &mut String) -> ReadResult {
        out.push('{');
        let empty = out.len();
        reader.in_object(|reader, entries| {
            while let Some(sent) = reader.next_key(entries)? {
                let value = value_text(reader)?;
                let (key, segment) = match self.renames.get(&*sent) {
                    Some(segment @ Segment::Key(name)) => (&**name, segment.clone()),
                    _ => (&*sent, Segment::key(&sent)),
                };
                let mut edits = self
                    .children
                    .get(&segment)
                    .into_iter()
                    .flat_map(|child| &child.edits);
                if !edits.any(|edit| matches!(edit, TextEdit::LeaveOut)) {
                    out.extend((out.len() > empty).then_some(','));
                    out.extend([&Value::from(key).to_string(), ":"]);
                    self.write_child(&segment, value, out)?;
                }
            }
            Ok(())
        })?;
        out.push('}');
        Ok(())
    }

    fn write_child(&self, segment: &Segment, sent: &str, out: &mut String) -> ReadResult {
        match self.children.get(segment) {
            Some(child) => child.write(sent, out)?,
            None => out.push_str(sent),
        }
        Ok(())
    }
}

/// Skips the value at `reader`, and gives its text.
fn value_text<'a>(reader: &mut Reader<'a>) -> Result<&'a str, Rejected> {
    reader.byte();
    let start = reader.at.pos;
    reader.skip()?;
    Ok(&reader.at.text[start..reader.at.pos])
}
