//! Objects: which property each key is, and what becomes of the rest.

mod dependencies;
mod keys;
pub(super) mod lookalike;
mod pass;
mod respell;

use std::borrow::Cow;

use serde_json::Value;

pub(crate) use self::pass::EntryFilter;
use self::pass::{ObjectPass, SeenProperties};
use super::edit::TextEdit;
use super::reader::Entries;
use super::{
    Cursor, Decoder, IssueMode, OpensContainers, Purpose, REJECTED, ReadResult, Rejected, Secrecy,
    Tolerance,
};
use crate::issue::{Code, Issue, RepairKind, Segment};
use crate::shape::{
    ANY, Assertion, Extra, JsonTypes, MASK, NodeKind, Object, Property, Role, Shape,
};

/// Reads one entry. The index is the property's, or `usize::MAX` for any other key.
pub(crate) type VisitEntry<'v> =
    &'v mut dyn FnMut(&mut Decoder<'_>, usize, &Shape, &str) -> ReadResult;

impl<'a> Decoder<'a> {
    pub(crate) fn object(
        &mut self,
        shape: &Shape,
        filter: EntryFilter,
        visit: VisitEntry<'_>,
    ) -> ReadResult {
        let NodeKind::Object(object) = shape.kind() else {
            return Err(self.shape_mismatch());
        };
        if self.reader.peek()? != JsonTypes::OBJECT {
            return self.mismatch(shape, &mut |inner| inner.object(shape, filter, visit));
        }
        let own = match filter {
            EntryFilter::Properties | EntryFilter::Part => object.own,
            EntryFilter::Extras => 0,
            EntryFilter::All => object.properties.len(),
        };
        let (start, seen) = (self.reader.at, SeenProperties::default());
        let mut pass = ObjectPass {
            shape,
            object,
            filter,
            own,
            start,
            seen,
            nulls_left_out: 0,
            unknown_keys: None,
        };
        let mut result = Ok(());
        self.in_object(|this, entries| this.read_entries(&mut pass, entries, visit, &mut result))?;
        if self.policy.mode == IssueMode::Score && object.role == Role::Whole {
            self.log.score.known_keys(pass.seen.count());
        }
        if pass.unknown_keys.is_some() || self.log.strays.is_any_waiting() {
            result = self.refuse_lookalikes(&mut pass).and(result);
        }
        if object.required_bits & !pass.seen.low != 0 || own > 64 {
            result = self.report_missing(&pass).and(result);
        }
        if !object.dependencies.is_empty() {
            result = self.check_dependencies(&pass).and(result);
        }
        if object.count != crate::shape::Length::ANY && object.role == Role::Whole {
            let count =
                pass.seen.count() - pass.nulls_left_out + pass.unknown_keys.map_or(0, |s| s.len());
            if !object.count.contains(count) {
                result = Err(self.wrong_length(shape, object.count, count, "key"));
            }
        }
        result
    }

    /// Reads the first properties for as long as they are required and come in order, which leaves
    /// nothing to ask about their keys. Gives their count.
    // A debug build would give each inlined copy stack of its own, at every level of the input.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_leading(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        entries: &mut Entries<'a>,
        visit: VisitEntry<'_>,
        result: &mut ReadResult,
    ) -> Result<usize, Rejected> {
        let most = if pass.object.names.is_none() {
            pass.own.min(63)
        } else {
            0
        };
        let mut count = 0;
        for property in pass.object.properties.iter().take(most) {
            if !property.required || !self.reader.next_key_is(entries, &property.literal) {
                break;
            }
            let logged = self.log.len();
            let entry = visit(self, count, &property.shape, &property.name);
            self.log
                .within(logged, || Segment::Key(property.name.clone()));
            self.continue_after(entry, result)?;
            count += 1;
        }
        pass.seen.low = (1 << count) - 1;
        Ok(count)
    }

    #[inline]
    fn read_entries(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        entries: &mut Entries<'a>,
        visit: VisitEntry<'_>,
        result: &mut ReadResult,
    ) -> ReadResult {
        let properties = &pass.object.properties[..];
        let mut next = self.read_leading(pass, entries, visit, result)?;
        loop {
            // Keys nearly always come in the order that the schema lists them.
            let mut index = next;
            let is_guessed = loop {
                match properties.get(index) {
                    Some(guess) if self.reader.next_key_is(entries, &guess.literal) => break true,
                    Some(guess) if !guess.required && index < next + 4 => index += 1,
                    _ => break false,
                }
            };
            if !is_guessed {
                let Some(key) = self.reader.next_key(entries)? else {
                    return Ok(());
                };
                if let Some(found) = pass.object.find(&key) {
                    index = found;
                } else {
                    let entry = self.undeclared_entry(pass, key, visit);
                    self.continue_after(entry, result)?;
                    continue;
                }
            }
            next = index + 1;
            let logged = self.log.len();
            let entry = self.property(pass, index, visit);
            self.log
                .within(logged, || Segment::Key(properties[index].name.clone()));
            self.continue_after(entry, result)?;
        }
    }

    #[inline(always)]
    fn property(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        index: usize,
        visit: VisitEntry<'_>,
    ) -> ReadResult {
        let property = &pass.object.properties[index];
        if !pass.seen.insert(index) {
            return Err(self.repeated_key(pass.object));
        }
        if !property.required
            && self.reader.at_null()
            && let Some(result) = self.null_for_optional(pass, property)
        {
            return result;
        }
        if pass.object.names.is_some() {
            self.check_name(pass.object, &property.name)?;
        }
        if index < pass.own {
            visit(self, index, &property.shape, &property.name)
        } else if pass.object.role == Role::Whole
            && matches!(property.shape.kind(), NodeKind::Never)
        {
            // The key of a flattened `Option` that is `None` here, so no part will read it.
            self.check(&property.shape)
        } else {
            self.reader.skip()
        }
    }

    /// Reads a null for a property that may be absent; `None` if it is for its shape to read.
    #[inline(never)]
    fn null_for_optional(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        property: &Property,
    ) -> Option<ReadResult> {
        match self.policy.tolerance {
            Tolerance::LikeSerde if !property.is_option => None,
            Tolerance::Literal
                if self.purpose == Purpose::Output
                    || pass.filter != EntryFilter::All
                    || !self.policy.keeps_issues() =>
            {
                None
            }
            _ if property.shape.admits_null() => None,
            Tolerance::Literal => {
                let start = self.reader.at;
                let rejected = self.report(|this| {
                    this.issue(Code::WrongType, &property.shape, start)
                        .advising("Leave it out; null is not allowed here.")
                });
                Some(Err(self.skip_invalid(rejected)))
            }
            _ => {
                pass.nulls_left_out += 1;
                self.log.score.repair(RepairKind::NullLeftOut);
                // A flattened part, or an assertion of a derived type, meets the same null again.
                let is_first_reading =
                    pass.object.role == Role::Whole && self.policy.mode != IssueMode::Recheck;
                if is_first_reading && self.purpose.lists_changes() {
                    self.log.null_left_out();
                }
                Some(self.reader.skip())
            }
        }
    }

    #[cold]
    fn repeated_key(&mut self, object: &Object) -> Rejected {
        if object.role == Role::Whole {
            self.repeated();
        }
        self.skip_invalid(REJECTED)
    }

    pub(crate) fn repeated(&mut self) -> Rejected {
        self.report(|_| Issue::new(Code::DuplicateKey, "this key once").finding("it again"))
    }

    /// Holds a key to `propertyNames`, and passes over its value if it fails.
    #[inline(never)]
    fn check_name(&mut self, object: &Object, key: &str) -> ReadResult {
        let Some(names) = &object.names else {
            return Ok(());
        };
        let mode = if object.role == Role::Whole {
            self.policy.mode
        } else {
            IssueMode::Score
        };
        let (policy, checkpoint) = (self.policy.for_key().in_mode(mode), self.log.checkpoint());
        let key = Value::from(key);
        let result = self.with_policy(policy, |this| {
            this.read_other_input(Cursor::value(&key), |inner| inner.value(names))
        });
        if object.role != Role::Whole {
            self.log.roll_back(checkpoint);
        }
        result
            .map(drop)
            .map_err(|rejected| self.skip_invalid(rejected))
    }

    /// A key that is no property as it is spelled.
    #[inline(never)]
    fn undeclared_entry(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        key: Cow<'a, str>,
        visit: VisitEntry<'_>,
    ) -> ReadResult {
        let logged = self.log.len();
        if let Some(index) = self.respelling(pass, &key)? {
            if pass.object.role == Role::Whole {
                self.note_repair(RepairKind::KeySpelling, || {
                    TextEdit::Rename(key.to_string())
                });
            }
            let entry = self.property(pass, index, visit);
            self.log.within(logged, || {
                Segment::Key(pass.object.properties[index].name.clone())
            });
            return entry;
        }
        let mut policy = self.policy;
        if pass.object.secret_keys {
            policy.secrecy = Secrecy::Secret;
            self.secrets.value_at(self.reader.at);
        }
        if policy.is_secret() {
            self.secrets.key(&key);
        }
        let entry = if pass
            .unknown_keys
            .get_or_insert_default()
            .insert(key.clone())
        {
            self.with_policy(policy, |this| {
                this.check_name(pass.object, &key)?;
                this.extra(pass, &key, visit)
            })
        } else {
            Err(self.repeated_key(pass.object))
        };
        self.log.within(logged, || {
            Segment::key(if policy.is_secret() { MASK } else { &key })
        });
        entry
    }

    fn extra(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        key: &str,
        visit: VisitEntry<'_>,
    ) -> ReadResult {
        let (object, every_match);
        object = pass.object;
        let matches = self.matching(object, key)?;
        if matches.is_empty() && object.role == Role::Whole && object.is_open() {
            self.stray_key(pass, key)?;
        }
        let shape = match (matches.first().copied(), matches.get(1), &object.extra) {
            (Some(only), None, _) | (None, _, Extra::Entry(only)) => only,
            (Some(_), Some(_), _) => {
                let all = matches.into_iter().cloned().map(Assertion::All);
                every_match = ANY.clone().edit(|node| node.also.extend(all));
                &every_match
            }
            (None, _, _) if object.role != Role::Whole => return self.reader.skip(),
            (None, _, Extra::Refused) => return Err(self.unknown_key(pass, key)),
            (None, _, Extra::Unstated) if pass.filter == EntryFilter::All => &ANY,
            (None, _, Extra::Unstated) => return self.ignore(),
        };
        if pass.filter == EntryFilter::Properties {
            self.reader.skip()
        } else {
            visit(self, usize::MAX, shape, key)
        }
    }

    /// The shapes of the patterns that `key` matches.
    pub(super) fn matching<'s>(
        &mut self,
        object: &'s Object,
        key: &str,
    ) -> Result<Vec<&'s Shape>, Rejected> {
        let mut shapes = Vec::new();
        for (pattern, shape) in &object.patterns {
            if self.matches(pattern, key)? {
                shapes.push(shape);
            }
        }
        Ok(shapes)
    }

    fn ignore(&mut self) -> ReadResult {
        // A repeated key is an issue wherever it is, as it is for a shape that keeps the value.
        if self.reader.peek()?.has(JsonTypes::CONTAINER) {
            self.check(&ANY)
        } else {
            self.reader.skip()
        }
    }
}
