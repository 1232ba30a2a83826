//! The interpreter for a verdict alone: any shape, read without building a value.

use std::sync::LazyLock;

use super::{Decoder, Input, Options, Purpose, ReadResult, Rejected, ResultUse, Tolerance, run};
use crate::issue::{Invalid, Path};
use crate::shape::{ANY, JsonTypes, NodeKind, Shape};

pub(super) static ANY_ARRAY: LazyLock<Shape> = LazyLock::new(|| Shape::array(ANY.clone()));
pub(super) static ANY_OBJECT: LazyLock<Shape> = LazyLock::new(|| Shape::map(ANY.clone()));

impl Shape {
    /// Gives the verdict of [`decode_with`](Self::decode_with) without building the value, for logs
    /// and proxies. So it also takes a number that the schema allows and no `Value` can hold.
    ///
    /// ```
    /// use contract_core::{Options, Shape};
    ///
    /// let shape = Shape::object([("limit", Shape::integer().optional())]);
    /// assert!(shape.check(r#"{"limit": null}"#, &Options::default()).is_ok());
    /// assert!(shape.check(r#"{"limit": null}"#, &Options::default().literal()).is_err());
    /// ```
    ///
    /// # Errors
    /// Every issue of the input.
    pub fn check<'a>(&self, input: impl Into<Input<'a>>, options: &Options) -> Result<(), Invalid> {
        let read = |decoder: &mut Decoder<'_>| decoder.check_root(self);
        run(self, input.into(), options, Purpose::Verdict, read).map(drop)
    }
}

/// [`Shape::check`], which also gives the keys that the schema does not declare, as
/// [`Decoded::undeclared`](crate::Decoded::undeclared) has them.
///
/// # Errors
/// Every issue of the input.
pub fn undeclared_keys<'a>(
    shape: &Shape,
    input: impl Into<Input<'a>>,
    options: &Options,
) -> Result<Vec<Path>, Invalid> {
    let read = |decoder: &mut Decoder<'_>| decoder.check_root(shape);
    Ok(run(shape, input.into(), options, Purpose::Rewrite, read)?.undeclared)
}

impl Decoder<'_> {
    pub(super) fn check_root(&mut self, shape: &Shape) -> ReadResult {
        self.policy.result_use = ResultUse::Nothing;
        self.check_value(shape)
    }

    /// Reads the value here for its issues alone.
    pub(super) fn check(&mut self, shape: &Shape) -> ReadResult {
        self.with_policy(self.policy.with_result_use(ResultUse::Nothing), |this| {
            this.check_value(shape)
        })
    }

    /// Whether the value here, which is left unread, fits `shape` to the letter.
    pub(super) fn peek_is_valid(&mut self, shape: &Shape) -> Result<bool, Rejected> {
        self.preview(self.policy.probing_schema_alone(), |this| {
            this.check(shape).is_ok()
        })
    }

    #[inline(always)]
    fn check_value(&mut self, shape: &Shape) -> ReadResult {
        if shape.node.nullable && self.reader.at_null() {
            return self.reader.skip();
        }
        match shape.kind() {
            _ if !shape.node.plain => self.check_special(shape),
            NodeKind::String(rules) => self.skip_checked_string(shape, rules),
            NodeKind::Boolean => self.boolean(shape).map(drop),
            NodeKind::Number(rules) => self.skip_checked_number(shape, rules),
            _ => self.check_kind(shape),
        }
    }

    #[inline(never)]
    fn check_special(&mut self, shape: &Shape) -> ReadResult {
        // Assertions judge the value that results, so that one is built.
        if !shape.node.also.is_empty() || shape.counts_branches() {
            return self.value(shape).map(drop);
        }
        self.nested(|this| this.with_flags_of(shape, |this| this.check_kind(shape)))
    }

    #[inline(never)]
    fn check_kind(&mut self, shape: &Shape) -> ReadResult {
        match shape.kind() {
            NodeKind::Object(object) => {
                self.object(shape, object.into(), &mut |this, _, shape, _| {
                    this.check_value(shape)
                })
            }
            NodeKind::Array(_) => self.array(shape, &mut |this, _, item| this.check_value(item)),
            NodeKind::Enum(_) => self.member(shape).map(drop),
            NodeKind::Union(_) if shape.counts_branches() => self.value(shape).map(drop),
            NodeKind::Union(_) => self.union(shape, Tolerance::Literal, &mut |this, _, branch| {
                this.check_value(branch)
            }),
            NodeKind::Link(link) => self.check_value(&link.shape()),
            NodeKind::Any => match self.reader.peek()? {
                JsonTypes::ARRAY => self.check_kind(&ANY_ARRAY),
                JsonTypes::OBJECT => self.check_kind(&ANY_OBJECT),
                JsonTypes::NUMBER => self.number_value(shape).map(drop),
                _ => self.reader.skip(),
            },
            _ => self.kind_value(shape).map(drop),
        }
    }
}
