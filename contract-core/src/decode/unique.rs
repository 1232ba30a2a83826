//! `uniqueItems`, in time linear in the array, and for item types that have no `Eq`.

use std::collections::HashMap;

use super::reader::shortcut::plain_integer;
use super::{
    Cursor, Decoder, IssueMode, OpensContainers, ReadResult, Reader, Rejected, ResultUse, ScopeStep,
};
use crate::issue::{Code, Issue};
use crate::shape::{ANY, ArrayRules, JsonTypes, Shape, canonical};

/// Up to this many items are compared without allocating.
const MAX_ITEMS_ON_STACK: usize = 32;

/// A quick hash. A collision only means that the items are then compared in full, once.
fn mix(print: u64, word: u64) -> u64 {
    (print.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn hash_of(text: &str) -> u64 {
    let (words, rest) = text.as_bytes().as_chunks();
    let last = rest
        .iter()
        .fold(1, |word, byte| word << 8 | u64::from(*byte));
    words
        .iter()
        .map(|word| u64::from_le_bytes(*word))
        .fold(mix(0, last), mix)
}

impl<'a> Decoder<'a> {
    /// Checks the array of `length` items that began at `start`. If anything was mended since `repair_cost_before`, items
    /// that were sent as different may have become equal.
    pub(super) fn check_unique(
        &mut self,
        shape: &Shape,
        array: &ArrayRules,
        start: Cursor<'a>,
        length: usize,
        repair_cost_before: usize,
    ) -> ReadResult {
        let end = self.reader.at;
        self.rewind(start)?;
        let mut repeat = None;
        if self.log.score.repair_cost != repair_cost_before
            || self.reader.fingerprints_collide(length)?
        {
            self.reader.at = start;
            let policy = self
                .policy
                .in_mode(IssueMode::Score)
                .with_result_use(ResultUse::AsSent);
            repeat = self.preview(policy, |this| this.first_repeat(array))??;
        }
        self.reader.at = end;
        let Some((first, second)) = repeat else {
            return Ok(());
        };
        let found = || format!("item {second} equal to item {first}");
        Err(self.report(|_| Issue::new(Code::NotUnique, shape.expected()).finding(found())))
    }

    fn first_repeat(&mut self, array: &ArrayRules) -> Result<Option<(usize, usize)>, Rejected> {
        self.in_array(|this, items| {
            let (mut seen, mut index) = (HashMap::new(), 0);
            while this.reader.next_item(items)? {
                // An invalid item is compared as it was sent; one that no `Value` holds, by its text.
                let (policy, start) = (this.policy, this.reader.at);
                let mut item = this.in_child(
                    || ScopeStep::Index(index),
                    |this| this.attempt(policy, |this| this.value(array.item(index))),
                )?;
                if item.is_none() {
                    item = this.attempt(policy, |this| this.value(&ANY))?;
                }
                let key = match item {
                    Some(item) => canonical(&item),
                    None => this.reader.skip().map(|()| {
                        start
                            .text
                            .get(start.pos..this.reader.at.pos)
                            .unwrap_or_default()
                            .to_owned()
                    })?,
                };
                if let Some(first) = seen.insert(key, index) {
                    return Ok(Some((first, index)));
                }
                index += 1;
            }
            Ok(None)
        })
    }
}

impl Reader<'_> {
    fn fingerprints_collide(&mut self, length: usize) -> Result<bool, Rejected> {
        let (mut few, mut many) = ([0; MAX_ITEMS_ON_STACK], Vec::new());
        let prints = few.get_mut(..length).unwrap_or_else(|| {
            many.resize(length, 0);
            &mut many
        });
        self.in_array(|this, items| {
            for print in &mut *prints {
                this.next_item(items)?;
                *print = match plain_integer(this.at.rest()) {
                    Some((integer, length)) => {
                        this.at.pos += length;
                        (integer as f64).to_bits()
                    }
                    None => this.fingerprint()?,
                };
            }
            Ok(())
        })?;
        prints.sort_unstable();
        Ok(prints.windows(2).any(|pair| pair[0] == pair[1]))
    }

    /// Equal values have equal fingerprints.
    fn fingerprint(&mut self) -> Result<u64, Rejected> {
        match self.peek()? {
            JsonTypes::STRING => Ok(hash_of(&self.known_string()?)),
            JsonTypes::NUMBER => Ok((self.known_float()? + 0.0).to_bits()),
            JsonTypes::BOOLEAN => Ok(1 + u64::from(self.known_boolean()?)),
            JsonTypes::ARRAY => self.in_array(|this, items| {
                let mut print = 3;
                while this.next_item(items)? {
                    print = mix(print, this.fingerprint()?);
                }
                Ok(print)
            }),
            JsonTypes::OBJECT => self.in_object(|this, entries| {
                let mut print = 4_u64;
                while let Some(key) = this.next_key(entries)? {
                    print = print.wrapping_add(mix(mix(this.fingerprint()?, 0), hash_of(&key)));
                }
                Ok(print)
            }),
            _ => self.skip().map(|()| 5),
        }
    }
}
