//! Keys that are a property in another naming style, such as `dry_run` for `dryRun`.
//!
//! Lenient decoding renames such a key, and `Options::refuse_lookalikes` refuses it. All keys of the
//! object are looked at first, as a later one may be the right spelling or a second wrong one.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::keys::SeenProperties;
use super::object::ObjectPass;
use super::{Decoder, Failed, OpensContainers, Tolerance};
use crate::shape::{Object, Repairs, Role};

/// What becomes of a misspelt key. The index is that of the property that it looks like.
#[derive(Clone, Copy)]
pub(super) enum Respelling {
    Rename(usize),
    Refuse(usize),
}

/// The misspelt keys that are still to be read, in the order that they were sent.
pub(super) type Respellings<'a> = VecDeque<MisspeltKey<'a>>;

pub(super) struct MisspeltKey<'a> {
    key: Cow<'a, str>,
    /// The only property that the key can mean, if it may be renamed.
    rename_to: Option<usize>,
    /// The property that the refusal names, if the key is refused unless it is renamed.
    refuse_for: Option<usize>,
}

/// The keys of one object, sorted by what they are.
#[derive(Default)]
struct SentKeys<'a> {
    properties: SeenProperties,
    /// Those of `properties` whose null counts as absent.
    nulls: SeenProperties,
    /// The keys that neither a property nor a pattern names.
    undeclared: Vec<Cow<'a, str>>,
}

impl<'a> Decoder<'a> {
    /// What becomes of `key`, which is no property as it is spelled; `None` if it stays as it is.
    pub(super) fn respelling(
        &mut self,
        pass: &mut ObjectPass<'a, '_>,
        key: &str,
    ) -> Result<Option<Respelling>, Failed> {
        let is_wanted = self.policy.allows(Repairs::ALL) || self.refuses_lookalikes_in(pass.object);
        if !is_wanted || pass.object.properties.is_empty() {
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
        let next = plan.filter(|plan| plan.front().is_some_and(|next| next.key == key));
        Ok(next.and_then(VecDeque::pop_front).and_then(|next| {
            let refusal = next.refuse_for.map(Respelling::Refuse);
            next.rename_to.map(Respelling::Rename).or(refusal)
        }))
    }

    /// A closed object refuses every unknown key anyway, and a flattened part leaves keys to its owner.
    fn refuses_lookalikes_in(&self, object: &Object) -> bool {
        self.policy.refuses_lookalikes && !object.is_closed() && object.role == Role::Whole
    }

    fn sent_keys(&mut self, object: &Object) -> Result<SentKeys<'a>, Failed> {
        let mut sent = SentKeys::default();
        self.in_object(|this, entries| {
            while let Some(key) = this.reader.next_key(entries)? {
                match object.find(&key) {
                    Some(index) => {
                        sent.properties.insert(index);
                        let property = &object.properties[index];
                        if this.reader.at_null()
                            && this.policy.tolerance != Tolerance::Literal
                            && !property.required
                            && !property.shape.admits_null()
                        {
                            sent.nulls.insert(index);
                        }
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
        // A map that gives its entries a type has a use for any key.
        let is_typed_map = object.extra.shape().is_some_and(|value| !value.is_any());
        let refuses = self.refuses_lookalikes_in(object) && !is_typed_map;
        let mut plan = Respellings::with_capacity(sent.undeclared.len());
        let (mut claimed, mut contested) = (SeenProperties::default(), SeenProperties::default());
        for key in sent.undeclared {
            if place.has_use_for(&key) {
                continue;
            }
            let alike = pass.shape.spelled_like(&key).iter().copied();
            let mut unsent = alike
                .clone()
                .filter(|index| !sent.properties.contains(*index));
            let (first, second) = (unsent.next(), unsent.next());
            let absent = first.or_else(|| alike.clone().find(|index| sent.nulls.contains(*index)));
            let (rename_to, refuse_for) = (
                first.filter(|_| second.is_none()),
                absent.filter(|_| refuses),
            );
            if let Some(index) = rename_to.filter(|index| !claimed.insert(*index)) {
                contested.insert(index);
            }
            if rename_to.or(refuse_for).is_some() {
                plan.push_back(MisspeltKey {
                    key,
                    rename_to,
                    refuse_for,
                });
            }
        }
        let mut renames = plan.iter().filter_map(|misspelt| misspelt.rename_to);
        // Otherwise the object is valid as it was sent, and a repair may not change it.
        let is_invalid = object.is_closed()
            || (self.policy.refuses_lookalikes && !is_typed_map)
            || renames.any(|index| !contested.contains(index) && object.properties[index].required);
        let may_rename = is_invalid && self.policy.allows(Repairs::ALL);
        for misspelt in &mut plan {
            misspelt
                .rename_to
                .take_if(|index| !may_rename || contested.contains(*index));
        }
        plan
    }
}
