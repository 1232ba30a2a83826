//! Keys that are absent or unknown.

use contract_text::spelling::Speller;

use super::pass::{ObjectPass, UnknownKeys};
use crate::decode::advice::{declared, rename_advice};
use crate::decode::run_on::RunOnStrings;
use crate::decode::{Decoder, ReadResult, Rejected};
use crate::issue::{Code, Issue, Segment, key_list, quote};
use crate::shape::{Extra, MASK, Place, Property};

impl<'s> ObjectPass<'_, 's> {
    /// The absent property that a stray key was probably meant to be.
    fn closest_absent_property(&self, key: &str, speller: &mut Speller) -> Option<usize> {
        let is_absent =
            |index: &usize| !self.seen.contains(*index) && !self.property(*index).hidden;
        self.shape
            .spelled_like(key)
            .iter()
            .copied()
            .find(is_absent)
            .or_else(|| {
                let absent = (0..self.object.properties.len()).filter(is_absent);
                self.object
                    .find(speller.closest(key, absent.map(|index| &*self.property(index).name))?)
            })
    }

    fn is_suggested(&self, property: usize) -> bool {
        let keys = self.unknown_keys.as_ref();
        keys.is_some_and(|keys| keys.suggested.contains(&property))
    }

    /// The key inside whose value a required property was sent.
    fn holder_of(&self, property: usize) -> Option<&str> {
        let mut misplaced = self.unknown_keys.as_ref()?.misplaced.iter();
        let (_, holder) = misplaced.find(|(index, _)| *index == property)?;
        Some(holder)
    }

    fn property(&self, index: usize) -> &'s Property {
        &self.object.properties[index]
    }
}

impl<'a> Decoder<'a> {
    /// Reports a key that a closed object does not have, and skips its value.
    #[cold]
    pub(super) fn unknown_key(&mut self, pass: &mut ObjectPass<'a, '_>, key: &str) -> Rejected {
        let rejected = self.report(|this| {
            let cache = &pass.shape.node.cache;
            let expected = cache.key_list.get_or_init(|| key_list(pass.object).into());
            let issue = Issue::new(Code::UnknownKey, expected.clone());
            if this.policy.is_secret() {
                return issue.finding(MASK);
            }
            let meant = pass.closest_absent_property(key, &mut this.budget.speller);
            pass.unknown_keys
                .get_or_insert_default()
                .suggested
                .extend(meant);
            Issue {
                suggestion: meant.map(|index| pass.property(index).name.clone()),
                ..issue.finding(quote(key))
            }
        });
        self.skip_invalid(rejected)
    }

    #[cold]
    pub(super) fn report_missing(&mut self, pass: &ObjectPass<'a, '_>) -> ReadResult {
        let (mut result, mut hints) = (Ok(()), None);
        for &index in &pass.object.required {
            if index < pass.own && !pass.seen.contains(index) {
                result = Err(self.missing(&pass.property(index).name, |this| {
                    hints
                        .get_or_insert_with(|| this.hints(pass))
                        .missing(pass, index)
                }));
            }
        }
        result
    }

    fn hints<'p>(&mut self, pass: &'p ObjectPass<'a, 'p>) -> MissingKeyHints<'p> {
        let place = self.scope.place();
        let is_shown = !self.policy.is_secret() && !pass.object.secret_keys;
        let unknown_keys = pass.unknown_keys.iter().flat_map(UnknownKeys::named);
        let unknown_keys = unknown_keys.filter(|key| is_shown && !place.has_use_for(key));
        let unknown_keys = unknown_keys
            .map(|key| {
                (
                    key,
                    pass.closest_absent_property(key, &mut self.budget.speller),
                )
            })
            .collect();
        MissingKeyHints {
            place,
            unknown_keys,
            are_listed: false,
            strings: RunOnStrings::in_object(&self.reader, pass.start, pass.object),
        }
    }

    pub(in crate::decode) fn missing(
        &mut self,
        name: &std::sync::Arc<str>,
        word: impl FnOnce(&mut Self) -> Issue,
    ) -> Rejected {
        let logged = self.log.len();
        let rejected = self.report(word);
        self.log.score.missing_key();
        self.log.within(logged, || Segment::Key(name.clone()));
        rejected
    }
}

/// What helps to word the missing keys of one object.
struct MissingKeyHints<'p> {
    place: Place,
    /// The keys that no part of the schema knows, and the property that each resembles.
    unknown_keys: Vec<(&'p str, Option<usize>)>,
    /// Whether an earlier issue has listed them.
    are_listed: bool,
    strings: RunOnStrings<'p>,
}

impl MissingKeyHints<'_> {
    fn missing(&mut self, pass: &ObjectPass<'_, '_>, index: usize) -> Issue {
        let Property { name, shape, .. } = pass.property(index);
        let declared = declared(&self.place, name);
        let mut issue = Issue::new(
            Code::Missing,
            declared
                .filter(|_| shape.is_any())
                .unwrap_or(shape)
                .expected(),
        );
        issue.description = [Some(shape), declared]
            .into_iter()
            .find_map(|shape| shape?.notes().description.clone());
        issue.repeats_another = pass.is_suggested(index);
        let resembling = self
            .unknown_keys
            .iter()
            .filter(|(_, meant)| *meant == Some(index));
        if let Some(sent) = Speller::default().closest(name, resembling.map(|(key, _)| *key)) {
            issue.suggestion = Some(name.clone());
            issue.advice = Some(rename_advice(sent, name).into());
        } else if let Some(holder) = pass.holder_of(index) {
            let advice = format!("You sent it inside {}: move it out.", quote(holder));
            issue.advice = Some(advice.into());
        } else if let Some(advice) = self.strings.advice(name) {
            issue.advice = Some(advice.into());
        }
        let is_open =
            matches!(pass.object.extra, Extra::Unstated) && pass.object.patterns.is_empty();
        if is_open && !issue.repeats_another && !std::mem::replace(&mut self.are_listed, true) {
            self.list_unknown_keys(pass, &mut issue);
        }
        issue
    }

    /// In an open object nothing else mentions them, and the next call would have them skipped.
    fn list_unknown_keys(&self, pass: &ObjectPass<'_, '_>, issue: &mut Issue) {
        let mut unread = Vec::new();
        for (key, meant) in &self.unknown_keys {
            if meant.is_some_and(|index| pass.is_suggested(index)) {
                continue;
            }
            match meant.map(|index| pass.property(index)) {
                Some(meant) if meant.required => {}
                Some(meant) => issue.add_advice(&rename_advice(key, &meant.name)),
                None => unread.push(quote(key)),
            }
        }
        if !unread.is_empty() {
            issue.add_advice(&format!(
                "These keys do not belong here: {}.",
                unread.join(", ")
            ));
        }
    }
}
