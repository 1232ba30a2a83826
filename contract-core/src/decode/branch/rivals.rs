//! Keeps a branch of an untagged union from winning by skipping what another branch declares.
//!
//! For `One {id ≥ 1} | All {folder?}`, the value `{"id": 0}` fits `All`, which is open. But it was
//! meant for `One`, and must get that branch's issue. So when a branch has passed over a key, at any
//! depth, the value is read again beside the shapes of the other branches, its rivals.

use crate::decode::branch_cache::TrialKey;
use crate::decode::object::lookalike::{Slip, declares_any_spelling};
use crate::decode::{Cursor, Decoder, OpensContainers, ReadResult, Reader, Rejected, Visit};
use crate::issue::Segment;
use crate::shape::{Assertion, Extra, JsonTypes, MASK, NodeKind, Place, Property, Shape, Union};

/// What the two sides say of one place in the value.
struct Contest {
    /// The branch that is being tried, and all that holds whichever branch wins.
    chosen: Place,
    rivals: Place,
    is_secret: bool,
    /// In a schema, a property of any type may only be required, and be declared by nobody. In a
    /// Rust enum it is a field.
    is_rust_enum: bool,
}

impl Contest {
    fn inside(&self, step: impl Fn(&Place) -> Place) -> Self {
        let chosen = step(&self.chosen);
        Self {
            rivals: step(&self.rivals).without(&chosen),
            is_secret: self.is_secret || chosen.shapes().any(|shape| shape.node.secret),
            is_rust_enum: self.is_rust_enum,
            chosen,
        }
    }

    fn is_skipped(&self, key: &str) -> bool {
        let mut objects = self.chosen.objects().peekable();
        objects.peek().is_some()
            && objects.all(|object| matches!(object.extra, Extra::Unstated))
            && !self.chosen.has_use_for(key)
            && !declares_any_spelling(&self.chosen, key)
    }

    fn only_rival_declares(&self, property: &Property) -> bool {
        let is_declaration = match property.shape.kind() {
            NodeKind::Never => false,
            _ => self.is_rust_enum || !property.shape.is_any(),
        };
        is_declaration && !self.chosen.is_declared(&property.name)
    }
}

impl Decoder<'_> {
    /// Visits one branch of the union `shape`, and fails if it skipped a key of another.
    #[inline]
    pub(super) fn visit_untagged(
        &mut self,
        shape: &Shape,
        union: &Union,
        index: usize,
        visit: Visit<'_>,
    ) -> ReadResult {
        let (start, strays) = (self.reader.at, self.log.strays.count);
        visit(self, index, &union.branches[index])?;
        if self.log.strays.count == strays || !self.policy.refuses_lookalikes {
            return Ok(());
        }
        self.refuse_rival_keys(shape, union, index, start)
    }

    #[inline(never)]
    fn refuse_rival_keys(
        &mut self,
        shape: &Shape,
        union: &Union,
        index: usize,
        start: Cursor<'_>,
    ) -> ReadResult {
        let trial = TrialKey::new(start, shape, self.policy);
        if self.branch_cache.is_uncontested(trial, index) {
            return Ok(());
        }
        let branch = Place::of(&union.branches[index]);
        let is_secret = self.policy.is_secret() || branch.shapes().any(|shape| shape.node.secret);
        let others = Place::of_all(union.branches.clone()).without(&branch);
        let is_rival = |other: &&Shape| !differ_in_tag(&union.branches[index], other);
        let rivals = union.branches.iter().filter(is_rival).cloned();
        let contest = Contest {
            chosen: self.scope.place().with(shape).without(&others),
            rivals: Place::of_all(rivals.collect()).without(&branch),
            is_secret,
            is_rust_enum: !union.routes.is_empty(),
        };
        self.charge_rereading(self.reader.at.pos.saturating_sub(start.pos))?;
        self.contest_value(&mut self.reader.fork(start), &contest)?;
        if !self.policy.keeps_issues() {
            self.branch_cache.remember_uncontested(trial, index);
        }
        Ok(())
    }

    /// Reads the value at `reader`, which the chosen branch has found valid.
    fn contest_value(&mut self, reader: &mut Reader<'_>, contest: &Contest) -> ReadResult {
        let has_objects = contest.chosen.objects().next().is_some();
        match reader.peek()? {
            _ if contest.rivals.shapes().next().is_none() => reader.skip(),
            JsonTypes::OBJECT if has_objects => self.contest_object(reader, contest),
            // A repair has put the object in an array.
            JsonTypes::OBJECT => self.contest_object(reader, &contest.inside(|at| at.item(0))),
            JsonTypes::ARRAY => self.contest_array(reader, contest),
            JsonTypes::STRING if is_read_as_json(&contest.chosen) => {
                let text = reader.known_string()?;
                self.contest_value(&mut reader.fork(Cursor::text(&text)), contest)
            }
            _ => reader.skip(),
        }
    }

    fn contest_array(&mut self, reader: &mut Reader<'_>, contest: &Contest) -> ReadResult {
        reader.in_array(|reader, items| {
            let (mut index, mut result) = (0, Ok(()));
            while reader.next_item(items)? {
                let logged = self.log.len();
                let item = self.contest_value(reader, &contest.inside(|at| at.item(index)));
                self.log.within(logged, || Segment::Index(index));
                self.continue_after(item, &mut result)?;
                index += 1;
            }
            result
        })
    }

    fn contest_object(&mut self, reader: &mut Reader<'_>, contest: &Contest) -> ReadResult {
        reader.in_object(|reader, entries| {
            let mut result = Ok(());
            while let Some(key) = reader.next_key(entries)? {
                let hides_keys = contest.chosen.objects().any(|object| object.secret_keys);
                let is_secret =
                    (contest.is_secret || hides_keys) && !contest.chosen.is_declared(&key);
                let key_shown = if is_secret { MASK } else { &key };
                let entry = if contest.is_skipped(&key) {
                    let meant = self.meant_for_rival(contest, &key, reader.at)?;
                    reader.skip()?;
                    match meant {
                        Some((slip, meant)) => Err(self.lookalike(key_shown, slip, meant)),
                        None => Ok(()),
                    }
                } else {
                    let logged = self.log.len();
                    let value = self.contest_value(reader, &contest.inside(|at| at.entry(&key)));
                    self.log.within(logged, || Segment::key(key_shown));
                    value
                };
                self.continue_after(entry, &mut result)?;
            }
            result
        })
    }

    /// The property of a rival that a skipped key is, or nearly is.
    fn meant_for_rival<'c>(
        &mut self,
        contest: &'c Contest,
        key: &str,
        value: Cursor<'_>,
    ) -> Result<Option<(Slip, &'c Property)>, Rejected> {
        let is_null = self.reader.fork(value).at_null();
        let is_wanted = |property: &&Property| {
            let means_absent = is_null && !property.required && !property.shape.admits_null();
            !means_absent && contest.only_rival_declares(property)
        };
        let mut declared = contest
            .rivals
            .objects()
            .filter_map(|rival| rival.property(key));
        if let Some(property) = declared.find(is_wanted) {
            return Ok(Some((Slip::OtherBranch, property)));
        }
        for rival in contest.rivals.shapes() {
            let NodeKind::Object(object) = rival.kind() else {
                continue;
            };
            let mut misspelt = rival.spelled_like(key).to_vec();
            misspelt.extend(self.typos(rival, key)?);
            let held = self.properties_inside(rival, key, value)?;
            for (slip, indices) in [(Slip::Misspelt, misspelt), (Slip::Holds, held)] {
                let mut properties = indices.into_iter().map(|index| &object.properties[index]);
                if let Some(property) = properties.find(is_wanted) {
                    return Ok(Some((slip, property)));
                }
            }
        }
        Ok(None)
    }
}

/// Whether a string that was valid here must have been repaired into an object.
fn is_read_as_json(place: &Place) -> bool {
    let has_objects = place.objects().next().is_some();
    has_objects
        && !place
            .shapes()
            .any(|shape| shape.kind().own_types().has(JsonTypes::STRING))
}

/// Whether two objects require one key, for which each lists other values. A value that has the
/// tag of one was not meant for the other, even in a union that is read by trial, as an enum with
/// `#[serde(other)]` is.
fn differ_in_tag(one: &Shape, other: &Shape) -> bool {
    let (NodeKind::Object(one), NodeKind::Object(other)) = (one.kind(), other.kind()) else {
        return false;
    };
    one.properties.iter().filter(|it| it.required).any(|own| {
        other.property(&own.name).is_some_and(|its| {
            its.required && (excludes(&own.shape, &its.shape) || excludes(&its.shape, &own.shape))
        })
    })
}

/// Whether `tag` is a tag, and takes none of the values that `listed` lists.
fn excludes(tag: &Shape, listed: &Shape) -> bool {
    let mut values = match listed.kind() {
        NodeKind::Enum(members) if !listed.node.nullable => members.values.iter(),
        _ => return false,
    };
    match (tag.kind(), &tag.node.also[..]) {
        (NodeKind::Enum(own), _) => values.all(|value| own.find(value).is_none()),
        (_, [Assertion::Not(refused)]) => matches!(refused.kind(), NodeKind::Enum(refused)
            if values.all(|value| refused.find(value).is_some())),
        _ => false,
    }
}
