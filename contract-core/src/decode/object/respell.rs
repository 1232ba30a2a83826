//! Keys that are a property in another naming style, such as `dry_run` for `dryRun`.
//!
//! Lenient decoding renames such a key. All keys of the object are looked at first, as a later one
//! may be the right spelling or a second wrong one.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::pass::{ObjectPass, Respellings, SeenProperties};
use crate::decode::{Decoder, OpensContainers, Rejected};
use crate::shape::{Object, Repairs};

/// The keys of one object, sorted by what they are.
#[derive(Default)]
struct SentKeys<'a> {
    properties: SeenProperties,
    /// The keys that neither a property nor a pattern names.
    undeclared: Vec<Cow<'a, str>>,
}

impl<'a> Decoder<'a> {
    /// The property that `key` is renamed to; `None` if it stays as it is.
    pub(super) fn respelling(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        key: &str,
    ) -> Result<Option<usize>, Rejected> {
        if !self.policy.allows(Repairs::ALL) || pass.object.properties.is_empty() {
            return Ok(None);
        }
        if pass
            .unknown_keys
            .get_or_insert_default()
            .respellings
            .is_none()
        {
            if pass.shape.spelled_like(key).is_empty() {
                return Ok(None);
            }
            let here = std::mem::replace(&mut self.reader.at, pass.start);
            self.reader.depth -= 1;
            let sent = self.preview(self.policy, |this| this.sent_keys(pass.object));
            self.reader.depth += 1;
            self.reader.at = here;
            let plan = self.plan_respellings(pass, sent??);
            pass.unknown_keys.get_or_insert_default().respellings = Some(plan);
        }
        let plan = pass
            .unknown_keys
            .as_mut()
            .and_then(|keys| keys.respellings.as_mut());
        let next = plan.filter(|plan| plan.front().is_some_and(|(next, _)| next == key));
        Ok(next.and_then(VecDeque::pop_front).map(|(_, index)| index))
    }

    fn sent_keys(&mut self, object: &Object) -> Result<SentKeys<'a>, Rejected> {
        let mut sent = SentKeys::default();
        self.in_object(|this, entries| {
            while let Some(key) = this.reader.next_key(entries)? {
                match object.find(&key) {
                    Some(index) => {
                        sent.properties.insert(index);
                    }
                    None if this.matching(object, &key)?.is_empty() => sent.undeclared.push(key),
                    None => {}
                }
                this.reader.skip()?;
            }
            Ok(())
        })?;
        Ok(sent)
    }

    fn plan_respellings(&self, pass: &ObjectPass<'a, '_>, sent: SentKeys<'a>) -> Respellings<'a> {
        let (object, place) = (pass.object, self.scope.place());
        let mut plan = Respellings::with_capacity(sent.undeclared.len());
        let (mut claimed, mut contested) = (SeenProperties::default(), SeenProperties::default());
        for key in sent.undeclared {
            let alike = pass.shape.spelled_like(&key).iter().copied();
            let mut unsent = alike.filter(|index| !sent.properties.contains(*index));
            if let (Some(index), None) = (unsent.next(), unsent.next())
                && !place.has_use_for(&key)
            {
                if !claimed.insert(index) {
                    contested.insert(index);
                }
                plan.push_back((key, index));
            }
        }
        plan.retain(|(_, index)| !contested.contains(*index));
        // A repair may not change an object that is valid as it was sent.
        let is_invalid = object.is_closed()
            || (self.policy.refuses_lookalikes && object.is_open())
            || plan.iter().any(|(_, at)| object.properties[*at].required);
        if !is_invalid {
            plan.clear();
        }
        plan
    }
}
