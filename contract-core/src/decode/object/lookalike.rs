//! Keys that are nearly right, in an object that takes any key.
//!
//! The schema allows `{"dry_run": true}` where the key is `dryRun`, but the tool would run without
//! the flag. Such keys are judged when their object has been read, as only then is it known which
//! properties are absent. An object that has no unknown key, and no child with one, is not judged.
//!
//! `branch/rivals.rs` has the same rules for the keys of a union's other branches.

use std::borrow::Cow;

use super::pass::{EntryFilter, ObjectPass, SeenProperties};
use crate::decode::{Cursor, Decoder, IssueMode, ReadResult, Rejected};
use crate::issue::{Code, Issue, Segment, quote};
use crate::shape::{Extra, MASK, NodeKind, Object, Place, Property, Role, Shape};

/// MCP's key for a host's own data. The keys inside it are never arguments.
const HOST_DATA: &str = "_meta";
/// How many objects of one key each are looked through, as in `{"params": {"arguments": {…}}}`.
const MAX_ENVELOPES: usize = 3;

/// How an unknown key stands to the property that was meant.
#[derive(Clone, Copy)]
pub(in crate::decode) enum Slip {
    /// It is the property in another spelling, or with a typo.
    Misspelt,
    /// It is another spelling of a property that was sent too.
    SentTwice,
    /// Its value has the property.
    Holds,
    /// It is a property of the object one level up.
    TooDeep,
    /// It is a property of another branch of a union.
    OtherBranch,
}

impl Slip {
    fn advice(self, meant: &str) -> String {
        let meant = quote(meant);
        match self {
            Self::Misspelt => {
                format!("Rename it to {meant}; spelled like this, it would be ignored.")
            }
            Self::SentTwice => format!("You also sent {meant}: send only that key."),
            Self::Holds => format!("Move {meant} out of it; in there, it would be ignored."),
            Self::TooDeep => format!(
                "If you meant the {meant} one level up, move it there; otherwise remove it."
            ),
            Self::OtherBranch => format!(
                "{meant} belongs to another alternative than the keys beside it. \
                 Send the keys of one alternative."
            ),
        }
    }
}

/// An object that has been read, for a second look at its keys.
struct SentObject<'a> {
    entries: Vec<(Cow<'a, str>, Cursor<'a>)>,
    /// The properties that were sent with a value other than null.
    present: SeenProperties,
}

impl<'a> Decoder<'a> {
    /// Notes a key that an open object has no use for. The reader is at its value.
    pub(super) fn stray_key(&mut self, pass: &mut ObjectPass<'a, '_>, key: &str) -> ReadResult {
        let is_listed = self.policy.lists_unknown_keys
            && matches!(self.policy.mode, IssueMode::Report | IssueMode::Probe);
        if !(is_listed || self.policy.refuses_lookalikes) || self.scope.owner_declares(key) {
            return Ok(());
        }
        let has_properties = !pass.object.properties.is_empty();
        if self.policy.refuses_lookalikes && has_properties && self.is_suspect(pass.shape, key)? {
            pass.unknown_keys.get_or_insert_default().has_suspect = true;
        }
        if !matches!(pass.object.extra, Extra::Unstated) {
            return Ok(());
        }
        self.log.strays.note(self.reader.depth, key);
        if is_listed && pass.filter != EntryFilter::All {
            self.log.ignore();
        } else if is_listed && has_properties && !self.scope.place().has_use_for(key) {
            self.log.undeclared();
        }
        Ok(())
    }

    /// Whether an unknown key is worth reading its object again for. A host's own keys are not.
    fn is_suspect(&mut self, shape: &Shape, key: &str) -> Result<bool, Rejected> {
        Ok(!shape.spelled_like(key).is_empty()
            || !self.typos(shape, key)?.is_empty()
            || (self.reader.may_be_at_object()
                && !self
                    .properties_inside(shape, key, self.reader.at)?
                    .is_empty()))
    }

    /// Reports the keys that are nearly right, in an object that has just been read.
    #[inline(never)]
    pub(super) fn refuse_lookalikes(&mut self, pass: &mut ObjectPass<'a, '_>) -> ReadResult {
        let object = pass.object;
        // This object's entries are one level down from here, and those of its children two.
        let child_has_stray = self.log.strays.take_at(self.reader.depth + 2);
        let is_lost =
            self.policy.mode == IssueMode::Probe && object.required_bits & !pass.seen.low != 0;
        if !self.policy.refuses_lookalikes || object.role != Role::Whole || is_lost {
            return Ok(());
        }
        let has_suspect = pass.unknown_keys.as_ref().is_some_and(|it| it.has_suspect);
        let child_has_stray = child_has_stray && self.may_be_among_strays(pass)?;
        if !has_suspect && !child_has_stray {
            return Ok(());
        }
        let (sent, place) = (self.read_again(pass)?, self.scope.place());
        let mut result = Ok(());
        for (key, value) in &sent.entries {
            let is_unknown = pass
                .unknown_keys
                .as_ref()
                .is_some_and(|it| it.contains(key));
            let verdict = match object.property(key) {
                Some(child) if child_has_stray => {
                    self.refuse_keys_too_deep(pass, &sent, &place, child, *value)
                }
                None if has_suspect && is_unknown && !place.has_use_for(key) => {
                    self.refuse_near_key(pass, &sent, key, *value)
                }
                _ => Ok(()),
            };
            self.continue_after(verdict, &mut result)?;
        }
        result
    }

    /// Whether a key that a child has passed over may be an absent property of this object.
    fn may_be_among_strays(&mut self, pass: &ObjectPass<'a, '_>) -> Result<bool, Rejected> {
        self.charge_comparing(pass.object)?;
        let mut properties = pass.object.properties.iter().enumerate();
        Ok(properties.any(|(index, property)| {
            // An optional property may have been sent as null.
            let may_be_absent = !property.required || !pass.seen.contains(index);
            may_be_absent && self.log.strays.may_include(&property.name)
        }))
    }

    fn charge_comparing(&mut self, object: &Object) -> ReadResult {
        let paid = self.budget.compare_names(object.properties.len());
        paid.map_err(|spent| self.reader.stop(spent))
    }

    fn read_again(&mut self, pass: &ObjectPass<'a, '_>) -> Result<SentObject<'a>, Rejected> {
        self.charge_rereading(self.reader.at.pos.saturating_sub(pass.start.pos))?;
        let entries = self.reader.entries_at(pass.start);
        let mut present = pass.seen.clone();
        for (key, value) in &entries {
            if let Some(index) = pass.object.find(key)
                && !pass.object.properties[index].required
                && self.reader.fork(*value).at_null()
            {
                present.remove(index);
            }
        }
        Ok(SentObject { entries, present })
    }

    /// Refuses an unknown key that is a property misspelt, or whose value has a property.
    fn refuse_near_key(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        sent: &SentObject<'a>,
        key: &str,
        value: Cursor<'a>,
    ) -> ReadResult {
        if !self.matching(pass.object, key)?.is_empty() {
            return Ok(());
        }
        let is_absent = |index: &usize| !sent.present.contains(*index);
        let is_secret = self.policy.is_secret() || pass.object.secret_keys;
        let key_shown = if is_secret { MASK } else { key };
        let alike = pass.shape.spelled_like(key);
        let (slip, meant) = if let Some(index) = alike.iter().copied().find(is_absent) {
            (Slip::Misspelt, index)
        } else if let Some(&index) = alike.first() {
            (Slip::SentTwice, index)
        } else if let Some(index) = self.typos(pass.shape, key)?.into_iter().find(is_absent) {
            (Slip::Misspelt, index)
        } else {
            let mut held = self.properties_inside(pass.shape, key, value)?;
            held.retain(is_absent);
            match held.first() {
                Some(&index) if !pass.lacks_required(&held, key_shown) => (Slip::Holds, index),
                _ => return Ok(()),
            }
        };
        pass.unknown_keys
            .get_or_insert_default()
            .suggested
            .push(meant);
        Err(self.lookalike(key_shown, slip, &pass.object.properties[meant]))
    }

    /// Refuses the unknown keys of the property `child` that are absent properties of its parent.
    fn refuse_keys_too_deep(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        sent: &SentObject<'a>,
        around: &Place,
        child: &Property,
        value: Cursor<'a>,
    ) -> ReadResult {
        let entries = self.reader.entries_at(value);
        if entries.is_empty() {
            return Ok(());
        }
        let place = around.entry(&child.name).with(&child.shape);
        let is_map = |extra: &Extra| !matches!(extra, Extra::Unstated);
        let is_free_form = place.objects().all(|object| object.properties.is_empty());
        if is_free_form || place.objects().any(|object| is_map(&object.extra)) {
            return Ok(());
        }
        let is_secret = self.policy.is_secret() || place.shapes().any(|shape| shape.node.secret);
        let (logged, mut result) = (self.log.len(), Ok(()));
        for (key, _) in &entries {
            let mut alike = pass.shape.spelled_like(key).iter().copied();
            if let Some(index) = alike.find(|index| !sent.present.contains(*index))
                && !place.has_use_for(key)
                && !declares_any_spelling(&place, key)
                && !pass.lacks_required(&[index], &child.name)
            {
                let key = if is_secret { MASK } else { key };
                result = Err(self.lookalike(key, Slip::TooDeep, &pass.object.properties[index]));
            }
        }
        self.log.within(logged, || Segment::Key(child.name.clone()));
        result
    }

    /// The properties of the object `shape` that `key` is a typo of.
    pub(in crate::decode) fn typos(
        &mut self,
        shape: &Shape,
        key: &str,
    ) -> Result<Vec<usize>, Rejected> {
        if let NodeKind::Object(object) = shape.kind() {
            self.charge_comparing(object)?;
        }
        Ok(shape.mistyped_as(key))
    }

    /// The properties of the object `shape` that are keys of `value`, which was sent under `key`.
    /// The value may be an object, or one written in a string.
    pub(in crate::decode) fn properties_inside(
        &mut self,
        shape: &Shape,
        key: &str,
        value: Cursor<'_>,
    ) -> Result<Vec<usize>, Rejected> {
        if key == HOST_DATA {
            return Ok(Vec::new());
        }
        let quoted = self.reader.string_at(value);
        let mut content = quoted.as_deref().map_or(value, Cursor::text);
        for _ in 0..MAX_ENVELOPES {
            let entries = self.reader.entries_at(content);
            self.charge_rereading(entries.len())?;
            let found = entries.iter().flat_map(|(key, _)| shape.spelled_like(key));
            let found: Vec<usize> = found.copied().collect();
            match &entries[..] {
                [(_, inner)] if found.is_empty() => content = *inner,
                _ => return Ok(found),
            }
        }
        Ok(Vec::new())
    }

    /// Reports `key`, an entry of the object at hand, as a slip for the property `meant`.
    #[cold]
    pub(in crate::decode) fn lookalike(
        &mut self,
        key: &str,
        slip: Slip,
        meant: &Property,
    ) -> Rejected {
        let logged = self.log.len();
        let rejected = self.report(|_| {
            let expected = match slip {
                Slip::Misspelt | Slip::SentTwice | Slip::Holds => quote(&meant.name),
                Slip::TooDeep | Slip::OtherBranch => "only keys that this object has".to_owned(),
            };
            let found = if key == MASK {
                MASK.to_owned()
            } else {
                quote(key)
            };
            let issue = Issue::new(Code::UnknownKey, expected).finding(found);
            Issue {
                suggestion: matches!(slip, Slip::Misspelt).then(|| meant.name.clone()),
                ..issue.advising(slip.advice(&meant.name))
            }
        });
        self.log.within(logged, || Segment::key(key));
        rejected
    }
}

impl ObjectPass<'_, '_> {
    /// Whether one of these absent properties, which were sent inside `holder`, is required. It is
    /// then reported as missing, with where it was sent, and one issue is enough.
    fn lacks_required(&mut self, absent: &[usize], holder: &str) -> bool {
        let properties = &self.object.properties;
        let misplaced = &mut self.unknown_keys.get_or_insert_default().misplaced;
        let mut lacks = false;
        for &index in absent.iter().filter(|index| properties[**index].required) {
            lacks = true;
            if misplaced.iter().all(|(known, _)| *known != index) {
                misplaced.push((index, holder.to_owned()));
            }
        }
        lacks
    }
}

/// Whether an object at `place` has `key` in some spelling, and so answers for it.
pub(in crate::decode) fn declares_any_spelling(place: &Place, key: &str) -> bool {
    place.shapes().any(|shape| {
        matches!(shape.kind(), NodeKind::Object(_)) && !shape.spelled_like(key).is_empty()
    })
}
