//! Booleans, strings and enum members.

use std::borrow::Cow;

use contract_text::spelling::closest;

use super::{Cursor, Decoder, Failed, Policy, Step};
use crate::issue::{Code, RepairKind};
use crate::shape::{ANY, JsonTypes, Members, NodeKind, Repairs, Role, Shape, StringRules};

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn boolean(&mut self, shape: &Shape) -> Result<bool, Failed> {
        match self.peek()? {
            JsonTypes::BOOLEAN => self.known_boolean(),
            _ => self.mismatched(shape, |inner| inner.boolean(shape)),
        }
    }

    #[inline(always)]
    pub(crate) fn string(&mut self, shape: &Shape) -> Result<Cow<'a, str>, Failed> {
        let NodeKind::String(rules) = shape.kind() else {
            return Err(self.misfit());
        };
        if self.peek()? != JsonTypes::STRING {
            return self.mismatched(shape, |inner| Ok(inner.string(shape)?.into_owned().into()));
        }
        let pos = self.at.pos;
        let text = self.known_string()?;
        // A code point is one to four bytes, which usually settles the length uncounted.
        let surely_fits =
            text.len() <= rules.length.max && text.len().div_ceil(4) >= rules.length.min;
        if !surely_fits || rules.pattern.is_some() || rules.known_format.is_some() {
            self.check_string(shape, rules, &text, pos)?;
        }
        Ok(text)
    }

    #[inline(never)]
    fn check_string(&mut self, shape: &Shape, rules: &StringRules, text: &str, pos: usize) -> Step {
        let (start, mut result) = (Cursor { pos, ..self.at }, Ok(()));
        if text.len() > rules.length.max || text.len().div_ceil(4) < rules.length.min {
            let count = text.chars().count();
            if !rules.length.contains(count) {
                result =
                    Err(self.wrong_length(shape, count < rules.length.min, count, "character"));
            }
        }
        if rules
            .pattern
            .as_ref()
            .is_some_and(|pattern| !pattern.is_match(text))
        {
            result = Err(self.refuse(Code::Pattern, shape, start));
        }
        if rules
            .known_format
            .is_some_and(|format| !(format.check)(text))
        {
            result = Err(self.refuse(Code::Format, shape, start));
        }
        result
    }

    /// Reads a string and converts it; a refusal is a `format` issue.
    pub(crate) fn parsed<T>(
        &mut self,
        shape: &Shape,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Failed> {
        self.byte();
        let start = self.at;
        parse(&self.string(shape)?).ok_or_else(|| self.refuse(Code::Format, shape, start))
    }

    /// The index of the enum member here.
    pub(crate) fn member(&mut self, shape: &Shape) -> Result<usize, Failed> {
        let members = match shape.kind() {
            NodeKind::Enum(members) => members,
            NodeKind::Object(object) => match object.role {
                Role::Member(index) => return self.discard(shape).map(|()| index),
                _ => return Err(self.misfit()),
            },
            _ => return Err(self.misfit()),
        };
        if !members.types.has(self.peek()?) && !members.values.is_empty() {
            return self.mismatched(shape, |inner| inner.member(shape));
        }
        let start = self.at;
        match self.find_member(members)? {
            Some(index) => Ok(index),
            None => self.unknown_member(shape, members, start),
        }
    }

    /// Reads the value here and looks it up.
    #[inline]
    pub(super) fn find_member(&mut self, members: &Members) -> Result<Option<usize>, Failed> {
        if self.peek()? == JsonTypes::STRING {
            return Ok(members.find_name(&self.known_string()?));
        }
        let policy = Policy {
            discarded: false,
            ..self.policy
        };
        Ok(members.find(&self.under(policy, |this| this.value(&ANY))?))
    }

    /// The string at `start`, if that is what stands there.
    pub(super) fn string_at(&mut self, start: Cursor<'a>) -> Option<Cow<'a, str>> {
        let here = std::mem::replace(&mut self.at, start);
        let is_string = self.peek().is_ok_and(|found| found == JsonTypes::STRING);
        let text = if is_string {
            self.known_string().ok()
        } else {
            None
        };
        self.at = here;
        text
    }

    #[cold]
    fn unknown_member(
        &mut self,
        shape: &Shape,
        members: &Members,
        start: Cursor<'a>,
    ) -> Result<usize, Failed> {
        if self.may(Repairs::ALL)
            && let Some(index) = self
                .string_at(start)
                .and_then(|sent| members.find_folded(&sent))
        {
            self.note_repair(RepairKind::EnumSpelling);
            return Ok(index);
        }
        // A wrong constant says that another branch of a union was meant.
        self.log.tally.closeness -= if members.values.len() == 1 { 1000 } else { 0 };
        Err(self.fault(|this| {
            let mut issue = this.issue(Code::NotInEnum, shape, start);
            let sent = this.string_at(start).filter(|_| !this.policy.secret);
            issue.suggestion = sent
                .and_then(|sent| closest(&sent, members.names()))
                .map(Into::into);
            issue
        }))
    }
}
