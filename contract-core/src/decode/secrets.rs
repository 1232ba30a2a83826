//! Remembers the secrets that were read, as a message that code wrote may quote them.

use super::{Cursor, OpensContainers, ReadResult, Reader};
use crate::shape::{JsonTypes, Secrets};

#[derive(Default)]
pub(super) struct SecretsRead<'a> {
    /// Where secret values start. They are read again only if there is a message.
    places: Vec<Cursor<'a>>,
    /// Keys, and values from input that is gone.
    texts: Vec<String>,
}

impl<'a> SecretsRead<'a> {
    pub fn value_at(&mut self, start: Cursor<'a>) {
        self.places.push(start);
    }

    pub fn key(&mut self, key: &str) {
        self.texts.push(key.to_owned());
    }

    #[inline]
    pub fn checkpoint(&self) -> [usize; 2] {
        [self.places.len(), self.texts.len()]
    }

    pub fn roll_back(&mut self, [places, texts]: [usize; 2]) {
        self.places.truncate(places);
        self.texts.truncate(texts);
    }

    /// Takes over the secrets of other input.
    pub fn absorb(&mut self, other: &mut SecretsRead<'_>, reader: &Reader<'_>) {
        self.texts.append(&mut other.texts);
        other.read_values(reader, &mut |text| self.texts.push(text.to_owned()));
    }

    pub fn all(&self, reader: &Reader<'_>) -> Secrets {
        let mut secrets = Secrets::default();
        self.texts.iter().for_each(|text| secrets.add(text));
        self.read_values(reader, &mut |text| secrets.add(text));
        secrets
    }

    fn read_values(&self, reader: &Reader<'_>, found: &mut dyn FnMut(&str)) {
        for start in &self.places {
            let mut reader = reader.fork(*start);
            reader.depth = 0;
            // Broken text ends the decode with no message of anyone else's.
            let _ = scalars(&mut reader, found);
        }
    }
}

fn scalars(reader: &mut Reader<'_>, found: &mut dyn FnMut(&str)) -> ReadResult {
    match reader.peek()? {
        JsonTypes::STRING => found(&reader.known_string()?),
        JsonTypes::NUMBER => {
            let written = reader.known_number()?;
            found(&written);
            written
                .parse()
                .into_iter()
                .for_each(|number: f64| found(&number.to_string()));
        }
        JsonTypes::ARRAY => reader.in_array(|reader, items| {
            while reader.next_item(items)? {
                scalars(reader, found)?;
            }
            Ok(())
        })?,
        JsonTypes::OBJECT => reader.in_object(|reader, entries| {
            while reader.next_key(entries)?.is_some() {
                scalars(reader, found)?;
            }
            Ok(())
        })?,
        _ => reader.skip()?,
    }
    Ok(())
}
