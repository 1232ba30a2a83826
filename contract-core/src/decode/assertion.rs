//! `allOf`, `not`, `if`, `contains` and the "exactly one" of `oneOf`.
//!
//! They judge the value that results, after nulls are dropped and repairs made, so that whatever
//! comes out satisfies the whole schema.

use serde_json::Value;

use super::advice::condition_text;
use super::{Cursor, Decoder, Failed, Latitude, Mode, Product, Purpose, Step, Walks};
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
    pub(super) fn asserted_value(&mut self, shape: &Shape) -> Result<Value, Failed> {
        let unfilled = self
            .policy
            .making(match (self.purpose, self.policy.product) {
                (Purpose::Verdict, Product::Nothing | Product::Judged) => Product::Judged,
                _ => Product::AsSent,
            });
        let value = self.under(unfilled, |this| {
            this.owned_by(shape, |this| this.settled_value(shape))
        })?;
        if self.policy.product != Product::Filled
            || !JsonTypes::of(&value).has(JsonTypes::CONTAINER)
            || !shape.holds_default()
        {
            return Ok(value);
        }
        // A default may not be what makes the value invalid.
        let filled = self.preview(self.policy.probing(Latitude::Letter), |this| {
            let mut filled = this.detour(Cursor::value(&value), |inner| inner.kind_value(shape))?;
            for assertion in &shape.node.also {
                if let Assertion::All(part) = assertion {
                    filled = this.detour(Cursor::value(&filled), |inner| inner.value(part))?;
                }
            }
            this.detour(Cursor::value(&filled), |inner| inner.check(shape))
                .map(|()| filled)
        })?;
        Ok(filled.unwrap_or(value))
    }

    fn settled_value(&mut self, shape: &Shape) -> Result<Value, Failed> {
        let start = self.reader.at;
        let mut value = match self.kind_value(shape) {
            Ok(value) => value,
            Err(failed) => return Err(self.other_parts_too(shape, start, failed)),
        };
        let (mends, mut result) = (self.log.tally.mends, Ok(()));
        for assertion in &shape.node.also {
            let changed = self.detour(Cursor::value(&value), |inner| {
                inner.assertion(shape, assertion)
            });
            let step =
                changed.map(|changed| changed.into_iter().for_each(|changed| value = changed));
            self.carry_on(step, &mut result)?;
        }
        result?;
        self.detour(Cursor::value(&value), |inner| {
            inner.final_checks(shape, mends)
        })?;
        Ok(value)
    }

    fn final_checks(&mut self, shape: &Shape, mends_before: usize) -> Step {
        let start = self.reader.at;
        // What one part mended, an earlier one may not accept.
        if self.log.tally.mends != mends_before && !self.holds(shape)? {
            return Err(self.refuse(Code::NoMatch, shape, start));
        }
        let NodeKind::Union(union) = shape.kind() else {
            return Ok(());
        };
        let mut fitting = 0;
        for branch in union.branches.iter().filter(|_| union.exclusive) {
            fitting += usize::from(self.holds(branch)?);
        }
        if fitting < 2 {
            return Ok(());
        }
        Err(self.fault(|_| {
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
    ) -> Result<Option<Value>, Failed> {
        let start = self.reader.at;
        match assertion {
            Assertion::All(part) => self.value(part).map(Some),
            Assertion::If {
                when,
                then,
                otherwise,
            } => {
                let (part, word) = if self.holds(when)? {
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
            Assertion::Not(excluded) if self.holds(excluded)? => {
                self.log.tally.other_branch_meant();
                Err(self.refuse(Code::NoMatch, owner, start))
            }
            Assertion::Contains { item, count } if self.reader.peek()? == JsonTypes::ARRAY => {
                self.contains(item, *count).map(|()| None)
            }
            Assertion::Not(_) | Assertion::Contains { .. } => Ok(None),
        }
    }

    fn contains(&mut self, item: &Shape, wanted: Length) -> Step {
        let count = self.in_array(|this, items| {
            let mut count = 0;
            while this.reader.next_item(items)? {
                count += usize::from(this.holds(item)?);
                this.reader.skip()?;
            }
            Ok(count)
        })?;
        if wanted.contains(count) {
            return Ok(());
        }
        Err(self.fault(|_| {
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
    fn other_parts_too(&mut self, shape: &Shape, start: Cursor<'a>, failed: Failed) -> Failed {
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
                let _ = self.under(self.policy.making(Product::Nothing), |this| {
                    this.value(part)
                });
            }
        }
        self.reader.at = end;
        failed
    }

    /// The assertions of a derived type, on the value that began at `start`.
    pub(super) fn typed_assertions(&mut self, shape: &Shape, start: Cursor<'a>) -> Step {
        let (end, mut result) = (self.reader.at, Ok(()));
        for assertion in &shape.node.also {
            self.rewind(start)?;
            let mut policy = self.policy.making(Product::Nothing);
            if policy.mode == Mode::Report {
                policy.mode = Mode::Recheck;
            }
            let step = self.under(policy, |this| {
                this.owned_by(shape, |this| this.assertion(shape, assertion).map(drop))
            });
            self.carry_on(step, &mut result)?;
        }
        self.reader.at = end;
        result
    }
}
