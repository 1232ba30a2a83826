//! Booleans, strings and enum members.

use std::borrow::Cow;

use super::edit::TextEdit;
use super::format_advice::format_advice;
use super::{Cursor, Decoder, ReadResult, Rejected, ResultUse};
use crate::issue::{Code, Issue, RepairKind, printable};
use crate::shape::{
    ANY, JsonTypes, Members, NodeKind, Pattern, Repairs, Role, Shape, StringRules, TextRule,
    TextRuleKind,
};

impl<'a> Decoder<'a> {
    #[inline]
    pub(crate) fn boolean(&mut self, shape: &Shape) -> Result<bool, Rejected> {
        match self.reader.peek()? {
            JsonTypes::BOOLEAN => self.reader.known_boolean(),
            _ => self.mismatched(shape, |inner| inner.boolean(shape)),
        }
    }

    #[inline(always)]
    pub(crate) fn string(&mut self, shape: &Shape) -> Result<Cow<'a, str>, Rejected> {
        let NodeKind::String(rules) = shape.kind() else {
            return Err(self.shape_mismatch());
        };
        if self.reader.peek()? != JsonTypes::STRING {
            return self.mismatched(shape, |inner| Ok(inner.string(shape)?.into_owned().into()));
        }
        let pos = self.reader.at.pos;
        let text = self.reader.known_string()?;
        // A code point is one to four bytes, which usually settles the length uncounted.
        let surely_fits =
            text.len() <= rules.length.max && text.len().div_ceil(4) >= rules.length.min;
        if !surely_fits
            || rules.pattern.is_some()
            || rules.known_format.is_some()
            || !rules.in_code.is_empty()
        {
            self.check_string(shape, rules, &text, pos)?;
        }
        Ok(text)
    }

    /// [`string`](Self::string), copied out of the input.
    #[inline(always)]
    pub(crate) fn owned_string(&mut self, shape: &Shape) -> Result<String, Rejected> {
        Ok(match self.string(shape)? {
            // `to_owned` is not inlined, which shows on short strings.
            Cow::Borrowed(text) => Box::<str>::from(text).into_string(),
            Cow::Owned(text) => text,
        })
    }

    /// [`string`](Self::string), which is not unescaped unless a rule needs its content.
    #[inline(always)]
    pub(super) fn skip_checked_string(&mut self, shape: &Shape, rules: &StringRules) -> ReadResult {
        if rules.is_free() && self.reader.byte() == b'"' {
            return self.reader.skip_string();
        }
        self.string(shape).map(drop)
    }

    #[inline(never)]
    fn check_string(
        &mut self,
        shape: &Shape,
        rules: &StringRules,
        text: &str,
        pos: usize,
    ) -> ReadResult {
        let (start, mut result) = (
            Cursor {
                pos,
                ..self.reader.at
            },
            Ok(()),
        );
        let StringRules {
            length,
            pattern,
            known_format,
            in_code,
            format: _,
        } = rules;
        if text.len() > length.max || text.len().div_ceil(4) < length.min {
            let count = text.chars().count();
            if !length.contains(count) {
                result = Err(self.wrong_length(shape, *length, count, "character"));
            }
        }
        if let Some(pattern) = pattern
            && !self.matches(pattern, text)?
        {
            result = Err(self.refuse(Code::Pattern, shape, start));
        }
        if let Some(format) = *known_format
            && !(format.check)(text)
        {
            result = Err(self.report(|this| Issue {
                advice: format_advice(format, text, this.policy.secrecy.around(shape)),
                ..this.issue(Code::Format, shape, start)
            }));
        }
        result?;
        match in_code.iter().find(|rule| !(rule.accepts)(text)) {
            Some(rule) => Err(self.broken_text_rule(rule, shape, start)),
            None => Ok(()),
        }
    }

    #[cold]
    fn broken_text_rule(&mut self, rule: &TextRule, shape: &Shape, start: Cursor<'a>) -> Rejected {
        let code = match rule.kind {
            TextRuleKind::Format(_) => return self.refuse(Code::Format, shape, start),
            TextRuleKind::Pattern => Code::Pattern,
            TextRuleKind::MinLength => Code::TooSmall,
            TextRuleKind::MaxLength => Code::TooLarge,
        };
        self.report(|this| Issue {
            expected: format!("a string {}", printable(&rule.words, 300)).into(),
            ..this.issue(code, shape, start)
        })
    }

    /// Past the step limit all decoding ends, so that no `not` or union takes that for a mismatch.
    pub(super) fn matches(&mut self, pattern: &Pattern, text: &str) -> Result<bool, Rejected> {
        pattern.try_match(text).map_err(|_| {
            let source = printable(pattern.source(), 300);
            let expected = format!("a text that /{source}/ can judge within its step limit");
            self.reader
                .stop(Issue::new(Code::Limit, expected).advising("Send a shorter or simpler text."))
        })
    }

    /// Reads a string and converts it; a refusal is a `format` issue.
    pub(crate) fn parsed<T>(
        &mut self,
        shape: &Shape,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Rejected> {
        self.reader.byte();
        let start = self.reader.at;
        parse(&self.string(shape)?).ok_or_else(|| self.refuse(Code::Format, shape, start))
    }

    /// The index of the enum member here.
    pub(crate) fn member(&mut self, shape: &Shape) -> Result<usize, Rejected> {
        if let NodeKind::Enum(members) = shape.kind()
            && let Some(index) = self.reader.one_of_short(&members.literals)
        {
            return Ok(index);
        }
        self.any_member(shape)
    }

    #[inline(never)]
    fn any_member(&mut self, shape: &Shape) -> Result<usize, Rejected> {
        let members = match shape.kind() {
            NodeKind::Enum(members) => members,
            NodeKind::Object(object) => match object.role {
                Role::Member(index) => return self.discard(shape).map(|()| index),
                _ => return Err(self.shape_mismatch()),
            },
            _ => return Err(self.shape_mismatch()),
        };
        if let Some(index) = self.reader.one_of(&members.literals) {
            return Ok(index);
        }
        if !members.types.has(self.reader.peek()?) && !members.values.is_empty() {
            return self.mismatched(shape, |inner| inner.member(shape));
        }
        let start = self.reader.at;
        match self.find_member(members)? {
            Some(index) => Ok(index),
            None => self.unknown_member(shape, members, start),
        }
    }

    /// Reads the value here and looks it up.
    #[inline]
    pub(super) fn find_member(&mut self, members: &Members) -> Result<Option<usize>, Rejected> {
        if self.reader.peek()? == JsonTypes::STRING {
            return Ok(members.find_name(&self.reader.known_string()?));
        }
        let policy = self.policy.with_result_use(ResultUse::AsSent);
        Ok(members.find(&self.with_policy(policy, |this| this.value(&ANY))?))
    }

    #[cold]
    fn unknown_member(
        &mut self,
        shape: &Shape,
        members: &Members,
        start: Cursor<'a>,
    ) -> Result<usize, Rejected> {
        let sent = self.reader.string_at(start);
        if self.policy.allows(Repairs::ALL)
            && let Some(&[index]) = sent.as_deref().map(|sent| shape.spelled_like(sent))
        {
            let edit = || TextEdit::Replace(members.values[index].to_string());
            self.note_repair(RepairKind::EnumSpelling, edit);
            return Ok(index);
        }
        // A wrong constant says that another branch of a union was meant.
        if members.values.len() == 1 {
            self.log.score.other_branch_meant();
        }
        Err(self.report(|this| {
            let mut issue = this.issue(Code::NotInEnum, shape, start);
            if let Some(sent) = sent.filter(|_| !this.policy.is_secret()) {
                let alike = shape
                    .spelled_like(&sent)
                    .first()
                    .and_then(|index| members.values[*index].as_str());
                issue.suggestion = alike
                    .or_else(|| this.budget.speller.closest(&sent, members.names()))
                    .map(Into::into);
            }
            issue
        }))
    }
}
