//! Keys that are absent, unknown or nearly right.

use std::borrow::Cow;
use std::collections::HashSet;

use contract_text::spelling::{closest, same_key};

use super::object::Pass;
use super::reader::glimpse::HINTED_KEYS;
use super::{Decoder, Failed, Step, Walks};
use crate::issue::{Code, Issue, Segment, key_list, quote};
use crate::shape::{Extra, Property};

/// The properties that have been met, by index.
#[derive(Default)]
pub(super) struct Seen {
    pub low: u64,
    high: Vec<u64>,
}

impl Seen {
    /// Whether the index is new.
    #[inline]
    pub fn insert(&mut self, index: usize) -> bool {
        let word = if index < 64 {
            &mut self.low
        } else {
            self.high_word(index / 64 - 1)
        };
        let bit = 1 << (index % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    #[cold]
    fn high_word(&mut self, at: usize) -> &mut u64 {
        self.high.resize(self.high.len().max(at + 1), 0);
        &mut self.high[at]
    }

    fn contains(&self, index: usize) -> bool {
        let word = if index < 64 {
            Some(&self.low)
        } else {
            self.high.get(index / 64 - 1)
        };
        word.is_some_and(|word| word & (1 << (index % 64)) != 0)
    }

    pub fn count(&self) -> usize {
        self.high
            .iter()
            .chain([&self.low])
            .map(|word| word.count_ones() as usize)
            .sum()
    }
}

/// The keys that are no property. The first few cost no allocation, and are named in hints.
#[derive(Default)]
pub(super) struct Strays<'a> {
    first: [Option<Cow<'a, str>>; HINTED_KEYS],
    rest: Option<HashSet<Cow<'a, str>>>,
    /// The keys that a repair renames, once that has been worked out.
    renames: Option<Vec<(Cow<'a, str>, usize)>>,
}

impl<'a> Strays<'a> {
    /// Whether the key is new.
    pub fn insert(&mut self, key: Cow<'a, str>) -> bool {
        for slot in &mut self.first {
            match slot {
                Some(known) if *known == key => return false,
                Some(_) => {}
                None => return slot.replace(key).is_none(),
            }
        }
        self.rest.get_or_insert_default().insert(key)
    }

    pub fn len(&self) -> usize {
        self.named().count() + self.rest.as_ref().map_or(0, HashSet::len)
    }

    fn named(&self) -> impl Iterator<Item = &str> {
        self.first.iter().map_while(Option::as_deref)
    }
}

impl<'s> Pass<'_, 's> {
    fn absent(&self) -> impl Iterator<Item = (usize, &'s Property)> {
        self.object
            .properties
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.seen.contains(*index))
    }

    /// The absent property that a stray key was probably meant to be.
    fn meant_by(&self, key: &str) -> Option<&'s str> {
        closest(key, self.absent().map(|(_, property)| &*property.name))
    }

    /// The only property that `key` spells in another way.
    fn alike(&self, key: &str, taken: &Seen) -> Option<usize> {
        let all = self.object.properties.iter().enumerate();
        let mut alike = all.filter(|(index, p)| !taken.contains(*index) && same_key(&p.name, key));
        alike
            .next()
            .filter(|_| alike.next().is_none())
            .map(|(index, _)| index)
    }
}

impl<'a> Decoder<'a> {
    /// The property that the key-spelling repair gives `key` to.
    pub(super) fn renamed(
        &mut self,
        pass: &mut Pass<'a, '_>,
        key: &str,
    ) -> Result<Option<usize>, Failed> {
        if !pass
            .object
            .properties
            .iter()
            .any(|property| same_key(&property.name, key))
        {
            return Ok(None);
        }
        if pass.strays.get_or_insert_default().renames.is_none() {
            let here = std::mem::replace(&mut self.reader.at, pass.start);
            self.reader.depth -= 1;
            let renames = self.preview(self.policy, |this| this.plan_renames(pass));
            self.reader.depth += 1;
            self.reader.at = here;
            pass.strays.get_or_insert_default().renames = Some(renames??);
        }
        let renames = pass
            .strays
            .iter()
            .flat_map(|strays| strays.renames.iter().flatten());
        Ok(renames
            .into_iter()
            .find(|(sent, _)| sent == key)
            .map(|(_, index)| *index))
    }

    /// Looks at all keys first, as a later one may be the right spelling or a rival.
    fn plan_renames(&mut self, pass: &Pass<'a, '_>) -> Result<Vec<(Cow<'a, str>, usize)>, Failed> {
        let (object, mut sent, mut strays) = (pass.object, Seen::default(), Vec::new());
        self.in_object(|this, entries| {
            while let Some(key) = this.reader.next_key(entries)? {
                match object.find(&key) {
                    Some(index) => drop(sent.insert(index)),
                    None if this.matching(object, &key)?.is_empty() => strays.push(key),
                    None => {}
                }
                this.reader.skip()?;
            }
            Ok(())
        })?;
        let mut claims = vec![0_usize; object.properties.len()];
        let mut renames: Vec<_> = strays
            .into_iter()
            .filter_map(|key| Some((key.clone(), pass.alike(&key, &sent)?)))
            .collect();
        renames.iter().for_each(|(_, index)| claims[*index] += 1);
        renames.retain(|(_, index)| claims[*index] == 1);
        // An open object with all that it requires is valid as sent, and stays so.
        let needed = object.is_closed()
            || renames
                .iter()
                .any(|(_, index)| object.properties[*index].required);
        Ok(if needed { renames } else { Vec::new() })
    }

    #[cold]
    pub(super) fn unknown_key(&mut self, pass: &Pass<'a, '_>, key: &str) -> Failed {
        let failed = self.fault(|_| {
            let expected = pass
                .shape
                .node
                .cache
                .keys
                .get_or_init(|| key_list(pass.object).into());
            let mut issue = Issue::new(Code::UnknownKey, expected.clone()).finding(quote(key));
            issue.suggestion = pass.meant_by(key).map(Into::into);
            issue
        });
        self.abandon(failed)
    }

    #[cold]
    pub(super) fn report_missing(&mut self, pass: &Pass<'a, '_>) -> Step {
        let mut result = Ok(());
        for (_, property) in pass
            .absent()
            .filter(|(index, p)| p.required && *index < pass.own)
        {
            let is_first = result.is_ok();
            result = Err(self.missing(&property.name, |this| {
                let mut issue = Issue::new(Code::Missing, property.shape.expected());
                issue
                    .description
                    .clone_from(&property.shape.notes().description);
                if !this.policy.is_secret() {
                    add_hints(&mut issue, pass, &property.name, is_first);
                }
                issue
            }));
        }
        result
    }

    pub(super) fn missing(
        &mut self,
        name: &std::sync::Arc<str>,
        word: impl FnOnce(&mut Self) -> Issue,
    ) -> Failed {
        let logged = self.log.len();
        let failed = self.fault(word);
        self.log.within(logged, || Segment::Key(name.clone()));
        failed
    }
}

pub(super) fn rename_advice(sent: &str, meant: &str) -> String {
    format!("You sent {}: rename it to {}.", quote(sent), quote(meant))
}

/// Names the stray key that resembles `name`. In an open object nothing else mentions the other
/// strays, so the first missing key does: they would be skipped silently in the next call.
fn add_hints(issue: &mut Issue, pass: &Pass<'_, '_>, name: &str, is_first: bool) {
    let Some(strays) = &pass.strays else { return };
    let candidates = strays
        .named()
        .filter(|stray| pass.meant_by(stray) == Some(name));
    let resembling = closest(name, candidates);
    issue.suggestion = resembling.map(|_| name.into());
    let mut advice = resembling.map_or("Add it.".to_owned(), |sent| rename_advice(sent, name));
    if is_first && matches!(pass.object.extra, Extra::Unstated) && pass.object.patterns.is_empty() {
        let mut unread = Vec::new();
        for stray in strays.named() {
            match pass
                .meant_by(stray)
                .and_then(|meant| pass.object.property(meant))
            {
                Some(meant) if meant.required => {}
                Some(meant) => advice += &format!(" {}", rename_advice(stray, &meant.name)),
                None => unread.push(quote(stray)),
            }
        }
        if !unread.is_empty() {
            advice += &format!(" These keys do not belong here: {}.", unread.join(", "));
        }
    }
    issue.advice = Some(advice.into());
}
