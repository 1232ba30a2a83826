//! `allOf`, `not`, `if`, `contains` and the "exactly one" of `oneOf`.
//!
//! They judge the value that results, after nulls are dropped and repairs made, so that whatever
//! comes out satisfies the whole schema.

use serde_json::Value;

use super::advice::condition_text;
use super::{Cursor, Decoder, IssueMode, OpensContainers, ReadResult, Rejected, ResultUse};
use crate::issue::{Code, Issue, length_text};
use crate::shape::{Assertion, JsonTypes, Length, NodeKind, Shape};

impl Shape {
    /// Whether this is a `oneOf` that a value could fit twice.
    pub(crate) fn counts_branches(&self) -> bool {
        matches!(self.kind(), NodeKind::Union(union) if union.exclusive)
            && !self.has_disjoint_branches()
    }
}

impl Decoder<'_> {
    pub(super) fn asserted_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let unfilled = self.policy.with_result_use(
            match (self.purpose.discards_value(), self.policy.result_use) {
                (true, ResultUse::Nothing | ResultUse::Judged) => ResultUse::Judged,
                _ => ResultUse::AsSent,
            },
        );
        let value = self.with_policy(unfilled, |this| {
            this.in_scope_of(shape, |this| this.settled_value(shape))
        })?;
        if self.policy.result_use != ResultUse::Filled
            || !JsonTypes::of(&value).has(JsonTypes::CONTAINER)
            || !shape.holds_default()
        {
            return Ok(value);
        }
        // A default may not be what makes the value invalid.
        let filled = self.preview(self.policy.probing_schema_alone(), |this| {
            let mut filled =
                this.read_other_input(Cursor::value(&value), |inner| inner.kind_value(shape))?;
            for assertion in &shape.node.also {
                if let Assertion::All(part) = assertion {
                    filled =
                        this.read_other_input(Cursor::value(&filled), |inner| inner.value(part))?;
                }
            }
            this.read_other_input(Cursor::value(&filled), |inner| inner.check(shape))
                .map(|()| filled)
        })?;
        Ok(filled.unwrap_or(value))
    }

    fn settled_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let start = self.reader.at;
        let mut value = match self.kind_value(shape) {
            Ok(value) => value,
            Err(rejected) => return Err(self.report_other_parts(shape, start, rejected)),
        };
        let (repair_cost, mut result) = (self.log.score.repair_cost, Ok(()));
        for assertion in &shape.node.also {
            let changed = self.read_other_input(Cursor::value(&value), |inner| {
                inner.assertion(shape, assertion)
            });
            let step =
                changed.map(|changed| changed.into_iter().for_each(|changed| value = changed));
            self.continue_after(step, &mut result)?;
        }
        result?;
        self.read_other_input(Cursor::value(&value), |inner| {
            inner.final_checks(shape, repair_cost)
        })?;
        Ok(value)
    }

    fn final_checks(&mut self, shape: &Shape, repair_cost_before: usize) -> ReadResult {
        let start = self.reader.at;
        // A repair made for one assertion may break an earlier one, so check the value again.
        if self.log.score.repair_cost != repair_cost_before && !self.peek_is_valid(shape)? {
            return Err(self.refuse(Code::NoMatch, shape, start));
        }
        let NodeKind::Union(union) = shape.kind() else {
            return Ok(());
        };
        let mut fitting = 0;
        for branch in union.branches.iter().filter(|_| union.exclusive) {
            fitting += usize::from(self.peek_is_valid(branch)?);
        }
        if fitting < 2 {
            return Ok(());
        }
        Err(self.report(|_| {
            Issue::new(
                Code::NoMatch,
                format!("exactly one of: {}", shape.expected()),
            )
            .finding(format!("a value that fits {fitting} of them"))
            .advising("Send only what one alternative takes.")
        }))
    }

    /// Applies one assertion to the value here, and gives the value back if it may have changed.
    pub(super) fn assertion(
        &mut self,
        owner: &Shape,
        assertion: &Assertion,
    ) -> Result<Option<Value>, Rejected> {
        let start = self.reader.at;
        match assertion {
            Assertion::All(part) => self.value(part).map(Some),
            Assertion::If {
                when,
                then,
                otherwise,
            } => {
                let (part, word) = if self.peek_is_valid(when)? {
                    (then, "when")
                } else {
                    (otherwise, "unless")
                };
                let kept = self.log.issue_count();
                let result = self.value(part);
                if self.log.issue_count() > kept
                    && let Some(condition) = condition_text(when)
                {
                    let reason = format!("This rule holds {word} {condition}.");
                    self.log
                        .issues_after(kept)
                        .iter_mut()
                        .for_each(|issue| issue.add_advice(&reason));
                }
                result.map(Some)
            }
            Assertion::Not(excluded) if self.peek_is_valid(excluded)? => {
                self.log.score.other_branch_meant();
                Err(self.refuse(Code::NoMatch, owner, start))
            }
            Assertion::Contains { item, count } if self.reader.peek()? == JsonTypes::ARRAY => {
                self.contains(item, *count).map(|()| None)
            }
            Assertion::Not(_) | Assertion::Contains { .. } => Ok(None),
        }
    }

    fn contains(&mut self, item: &Shape, wanted: Length) -> ReadResult {
        let count = self.in_array(|this, items| {
            let mut count = 0;
            while this.reader.next_item(items)? {
                count += usize::from(this.peek_is_valid(item)?);
                this.reader.skip()?;
            }
            Ok(count)
        })?;
        if wanted.contains(count) {
            return Ok(());
        }
        Err(self.report(|_| {
            let code = if count < wanted.min {
                Code::TooSmall
            } else {
                Code::TooLarge
            };
            let items = length_text(wanted, "item").unwrap_or_default();
            Issue::new(
                code,
                format!("an array with {items} like this: {}", item.expected()),
            )
            .finding(count.to_string())
        }))
    }
}

impl<'a> Decoder<'a> {
    /// With no value to go on, the other object parts judge what was sent, so that every issue
    /// still comes at once.
    #[cold]
    fn report_other_parts(
        &mut self,
        shape: &Shape,
        start: Cursor<'a>,
        rejected: Rejected,
    ) -> Rejected {
        let end = self.reader.at;
        for assertion in &shape.node.also {
            if let Assertion::All(part) = assertion
                && self.policy.keeps_issues()
                && matches!(part.resolved().kind(), NodeKind::Object(_))
                && self.rewind(start).is_ok()
                && self
                    .reader
                    .peek()
                    .is_ok_and(|found| found == JsonTypes::OBJECT)
            {
                self.log.may_repeat = true;
                let _ = self.with_policy(self.policy.with_result_use(ResultUse::Nothing), |this| {
                    this.value(part)
                });
            }
        }
        self.reader.at = end;
        rejected
    }

    /// The assertions of a derived type, on the value that began at `start`.
    pub(super) fn typed_assertions(&mut self, shape: &Shape, start: Cursor<'a>) -> ReadResult {
        let (end, mut result) = (self.reader.at, Ok(()));
        for assertion in &shape.node.also {
            self.rewind(start)?;
            let mut policy = self.policy.with_result_use(ResultUse::Nothing);
            if policy.mode == IssueMode::Report {
                policy.mode = IssueMode::Recheck;
            }
            let step = self.with_policy(policy, |this| {
                this.in_scope_of(shape, |this| this.assertion(shape, assertion).map(drop))
            });
            self.continue_after(step, &mut result)?;
        }
        self.reader.at = end;
        result
    }
}
