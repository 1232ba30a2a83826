//! Objects: which property each key is, and what becomes of the rest.

use std::borrow::Cow;

use serde_json::Value;

use super::keys::{Seen, Strays};
use super::reader::Entries;
use super::{Cursor, Decoder, FAILED, Failed, Mode, Policy, Step};
use crate::issue::{Code, Issue, RepairKind, Segment};
use crate::shape::{ANY, Assertion, Extra, JsonTypes, NodeKind, Object, Repairs, Role, Shape};

/// Which entries of an object the caller reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Take {
    /// A struct: its own properties.
    Properties,
    /// A map: the keys that are not properties.
    Extras,
    /// The interpreter on a flattened part: its own properties, and the keys that are none.
    Part,
    /// The interpreter: everything.
    All,
}

/// Reads one entry. The index is the property's, or `usize::MAX` for any other key.
pub(crate) type VisitEntry<'v> = &'v mut dyn FnMut(&mut Decoder<'_>, usize, &Shape, &str) -> Step;

/// One pass over one object.
pub(super) struct Pass<'a, 's> {
    pub shape: &'s Shape,
    pub object: &'s Object,
    pub take: Take,
    /// How many of the first properties the caller reads.
    pub own: usize,
    pub start: Cursor<'a>,
    pub seen: Seen,
    /// Keys that were sent as null and count as absent.
    dropped: usize,
    pub strays: Option<Strays<'a>>,
}

impl<'a> Decoder<'a> {
    pub(crate) fn object(&mut self, shape: &Shape, take: Take, visit: VisitEntry<'_>) -> Step {
        let NodeKind::Object(object) = shape.kind() else {
            return Err(self.misfit());
        };
        if self.peek()? != JsonTypes::OBJECT {
            return self.mismatch(shape, &mut |inner| inner.object(shape, take, visit));
        }
        let own = match take {
            Take::Properties | Take::Part => object.own,
            Take::Extras => 0,
            Take::All => object.properties.len(),
        };
        let (start, seen) = (self.at, Seen::default());
        let mut pass = Pass {
            shape,
            object,
            take,
            own,
            start,
            seen,
            dropped: 0,
            strays: None,
        };
        let mut result = Ok(());
        self.in_object(|this, entries| this.read_entries(&mut pass, entries, visit, &mut result))?;
        if self.policy.mode == Mode::Score && object.role == Role::Whole {
            self.log.tally.closeness += 2 * pass.seen.count() as i64;
        }
        if object.required_bits & !pass.seen.low != 0 || own > 64 {
            result = self.report_missing(&pass).and(result);
        }
        if object.count != crate::shape::Length::ANY && object.role == Role::Whole {
            let count = pass.seen.count() - pass.dropped + pass.strays.map_or(0, |s| s.len());
            if !object.count.contains(count) {
                result = Err(self.wrong_length(shape, count < object.count.min, count, "key"));
            }
        }
        result
    }

    #[inline]
    fn read_entries(
        &mut self,
        pass: &mut Pass<'a, '_>,
        entries: &mut Entries<'a>,
        visit: VisitEntry<'_>,
        result: &mut Step,
    ) -> Step {
        let properties = &pass.object.properties[..];
        let mut next = 0;
        loop {
            // Keys nearly always come in the order that the schema lists them.
            let mut index = next;
            let is_guessed = loop {
                match properties.get(index) {
                    Some(guess) if self.next_key_is(entries, &guess.written) => break true,
                    Some(guess) if !guess.required && index < next + 4 => index += 1,
                    _ => break false,
                }
            };
            if !is_guessed {
                let Some(key) = self.next_key(entries)? else {
                    return Ok(());
                };
                match pass.object.find(&key) {
                    Some(found) => index = found,
                    None => {
                        let entry = self.stray(pass, key, visit);
                        self.carry_on(entry, result)?;
                        continue;
                    }
                }
            }
            next = index + 1;
            let logged = self.log.len();
            let entry = self.property(pass, index, visit);
            self.log
                .within(logged, || Segment::Key(properties[index].name.clone()));
            self.carry_on(entry, result)?;
        }
    }

    #[inline(always)]
    fn property(&mut self, pass: &mut Pass<'a, '_>, index: usize, visit: VisitEntry<'_>) -> Step {
        let property = &pass.object.properties[index];
        if !pass.seen.insert(index) {
            return Err(self.repeated_key(pass.object));
        }
        if !property.required
            && self.at_null()
            && !self.policy.literal
            && (property.is_option || !self.policy.like_serde)
            && !property.shape.admits_null()
        {
            pass.dropped += 1;
            self.log.tally.mends += 1;
            return self.skip();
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
            self.skip()
        }
    }

    #[cold]
    fn repeated_key(&mut self, object: &Object) -> Failed {
        if object.role == Role::Whole {
            self.repeated();
        }
        self.abandon(FAILED)
    }

    pub(crate) fn repeated(&mut self) -> Failed {
        self.fault(|_| Issue::new(Code::DuplicateKey, "this key once").finding("it again"))
    }

    /// Holds a key to `propertyNames`, and passes over its value if it fails.
    #[inline(never)]
    fn check_name(&mut self, object: &Object, key: &str) -> Step {
        let Some(names) = &object.names else {
            return Ok(());
        };
        let mode = if object.role == Role::Whole {
            self.policy.mode
        } else {
            Mode::Score
        };
        let (policy, checkpoint) = (
            Policy {
                mode,
                frozen: true,
                key: true,
                ..self.policy
            },
            self.log.checkpoint(),
        );
        let key = Value::from(key);
        let result = self.under(policy, |this| {
            this.detour(Cursor::value(&key), |inner| inner.value(names))
        });
        if object.role != Role::Whole {
            self.log.roll_back(checkpoint);
        }
        result.map(drop).map_err(|failed| self.abandon(failed))
    }

    /// A key that is no property as it is spelled.
    #[inline(never)]
    fn stray(&mut self, pass: &mut Pass<'a, '_>, key: Cow<'a, str>, visit: VisitEntry<'_>) -> Step {
        let logged = self.log.len();
        if self.may(Repairs::ALL)
            && let Some(index) = self.renamed(pass, &key)?
        {
            if pass.object.role == Role::Whole {
                self.note_repair(RepairKind::KeySpelling);
            }
            let entry = self.property(pass, index, visit);
            self.log.within(logged, || {
                Segment::Key(pass.object.properties[index].name.clone())
            });
            return entry;
        }
        let entry = if pass.strays.get_or_insert_default().insert(key.clone()) {
            self.check_name(pass.object, &key)
                .and_then(|()| self.extra(pass, &key, visit))
        } else {
            Err(self.repeated_key(pass.object))
        };
        self.log.within(logged, || Segment::key(&key));
        entry
    }

    fn extra(&mut self, pass: &Pass<'a, '_>, key: &str, visit: VisitEntry<'_>) -> Step {
        let (object, every_match);
        object = pass.object;
        let mut matches = object.matching(key);
        let shape = match (matches.next(), matches.next(), &object.extra) {
            (Some(only), None, _) | (None, _, Extra::Entry(only)) => only,
            (Some(_), Some(_), _) => {
                let all = object.matching(key).cloned().map(Assertion::All);
                every_match = ANY.clone().edit(|node| node.also.extend(all));
                &every_match
            }
            (None, _, _) if object.role != Role::Whole => return self.skip(),
            (None, _, Extra::Refused) => return Err(self.unknown_key(pass, key)),
            (None, _, Extra::Unstated) if pass.take == Take::All => &ANY,
            (None, _, Extra::Unstated) => return self.ignore(),
        };
        if pass.take == Take::Properties {
            self.skip()
        } else {
            visit(self, usize::MAX, shape, key)
        }
    }

    fn ignore(&mut self) -> Step {
        if self.policy.noted && self.policy.mode != Mode::Score {
            self.log.ignore();
        }
        // A repeated key is an issue wherever it is, as it is for a shape that keeps the value.
        if self.peek()?.has(JsonTypes::CONTAINER) {
            self.check(&ANY)
        } else {
            self.skip()
        }
    }
}
