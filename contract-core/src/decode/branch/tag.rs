//! Chooses a branch by its tag.

use crate::decode::advice::rename_advice;
use crate::decode::score::{Fit, best};
use crate::decode::{Cursor, Decoder, OpensContainers, REJECTED, Rejected, Visit};
use crate::issue::{Code, Issue, quote};
use crate::shape::{Dispatch, JsonLiteral, JsonTypes, Members, NodeKind, Shape, Union};

impl<'a> Decoder<'a> {
    /// Looks ahead for the tag, which may be anywhere in the object, and comes back.
    pub(super) fn by_tag(
        &mut self,
        shape: &Shape,
        union: &Union,
        visit: Visit<'_>,
    ) -> Result<usize, Rejected> {
        let (key, tags, branches) = match shape.dispatch() {
            Dispatch::Tag {
                key,
                literal,
                tags,
                branches,
            } => match self.leading_tag(literal, tags) {
                Some(index) => return Ok(branches[index]),
                None => (Some(key), tags, branches),
            },
            Dispatch::Key { tags, branches } => (None, tags, branches),
            Dispatch::None => return Err(self.shape_mismatch()),
        };
        let NodeKind::Enum(members) = tags.kind() else {
            return Err(self.shape_mismatch());
        };
        let mut tag_at = None;
        let found = self.preview(self.policy, |this| {
            this.in_object(|this, entries| {
                while let Some(sent) = this.reader.next_key(entries)? {
                    match key {
                        Some(key) if **key == *sent => {
                            tag_at = Some(this.reader.at);
                            return Ok(this.find_member(members).ok().flatten());
                        }
                        None if members.find_name(&sent).is_some() => {
                            return Ok(members.find_name(&sent));
                        }
                        _ => this.reader.skip()?,
                    }
                }
                Ok(None)
            })
        })??;
        if let Some(index) = found {
            return Ok(branches[index]);
        }
        if union
            .branches
            .iter()
            .any(|branch| self.policy.inside(branch).allows_some_repair())
            && let Some(&(branch, Fit::Valid { .. })) =
                best(&self.score_branches(union, JsonTypes::OBJECT, visit)?)
        {
            return Ok(branch);
        }
        self.log.score.other_branch_meant();
        match (key, tag_at) {
            (Some(key), None) => self.missing(key, |this| {
                let mut issue = Issue::new(Code::Missing, tags.expected());
                let mut sent = this.reader.first_keys();
                sent.retain(|_| !this.policy.is_secret());
                issue.advice = this
                    .budget
                    .speller
                    .closest(key, sent.iter().map(|key| &**key))
                    .map(|sent| rename_advice(sent, key).into());
                issue
            }),
            _ => self.report(|this| {
                this.unknown_tag(shape, tags, members, key.map(|key| &**key).zip(tag_at))
            }),
        };
        Err(self.skip_invalid(REJECTED))
    }

    /// The index of the tag, if the object starts with it and it has no escapes, as is usual.
    #[inline]
    fn leading_tag(&self, key: &JsonLiteral, tags: &Shape) -> Option<usize> {
        let NodeKind::Enum(members) = tags.kind() else {
            return None;
        };
        let found = self
            .reader
            .fork(self.reader.at)
            .in_object(|reader, entries| {
                Ok(reader
                    .next_key_is(entries, key)
                    .then(|| reader.one_of(&members.literals)))
            });
        found.ok()??
    }

    fn unknown_tag(
        &mut self,
        shape: &Shape,
        tags: &Shape,
        members: &Members,
        tag: Option<(&str, Cursor<'a>)>,
    ) -> Issue {
        let (mut issue, sent) = if let Some((key, at)) = tag {
            let found = format!(
                "{}: {}",
                quote(key),
                self.reader.describe_found(at, self.policy.secrecy)
            );
            let expected = format!("an object whose {} is {}", quote(key), tags.expected());
            (
                Issue::new(Code::NoMatch, expected).finding(found),
                self.reader.string_at(at),
            )
        } else {
            let sent = self
                .reader
                .first_keys()
                .into_iter()
                .next()
                .filter(|_| !self.policy.is_secret());
            let found = sent.as_deref().map_or("an object".to_owned(), |key| {
                format!("the key {}", quote(key))
            });
            let mut expected = format!("an object whose only key is {}", tags.expected());
            expected += &format!("; in full, {}", shape.expected());
            (Issue::new(Code::NoMatch, expected).finding(found), sent)
        };
        let sent = sent.filter(|_| !self.policy.is_secret());
        issue.suggestion = sent
            .and_then(|sent| self.budget.speller.closest(&sent, members.names()))
            .map(Into::into);
        issue
    }
}
