//! Numbers. An integer is read from its digits and never passes through a float.

use std::cmp::Ordering;

use contract_text::decimal::Decimal;
use serde_json::{Number, Value};

use super::reader::shortcut;
use super::{Cursor, Decoder, Purpose, ReadResult, Rejected, ResultUse, Tolerance};
use crate::issue::{Code, Issue};
use crate::shape::{Bound, JsonTypes, Limit, NodeKind, Num, NumberRules, Shape};

/// A Rust float type, by its bits.
#[derive(Clone, Copy)]
pub(crate) enum Precision {
    Single = 32,
    Double = 64,
}

impl Precision {
    pub const fn largest(self) -> f64 {
        match self {
            // `f32::MAX` is written like this, which is a little more than it and must read back.
            Self::Single => 3.402_823_5e38,
            Self::Double => f64::MAX,
        }
    }
}

/// A number as it was written.
struct ExactNumber {
    negative: bool,
    decimal: Decimal,
    /// Exact for an integer that fits; otherwise rounded, perhaps to infinity.
    value: Num,
}

impl ExactNumber {
    /// The number, if it is an integer that a `Value` holds.
    fn as_number(&self) -> Option<Number> {
        match self.value {
            Num::Int(integer) => Number::from_i128(integer),
            Num::Float(_) => None,
        }
    }

    /// The code for its being too far from zero.
    fn overflow_code(&self) -> Code {
        if self.negative {
            Code::TooSmall
        } else {
            Code::TooLarge
        }
    }

    fn parse(text: &str) -> Self {
        let (negative, decimal) = (text.starts_with('-'), Decimal::parse(text));
        let integer = decimal.to_integer().and_then(|magnitude| {
            if negative {
                0_i128.checked_sub_unsigned(magnitude)
            } else {
                magnitude.try_into().ok()
            }
        });
        let value = integer.map_or_else(
            || Num::Float(text.parse().unwrap_or(f64::INFINITY)),
            Num::Int,
        );
        Self {
            negative,
            decimal,
            value,
        }
    }
}

fn rules_of(shape: &Shape) -> &NumberRules {
    match shape.kind() {
        NodeKind::Number(rules) => rules,
        _ => &NumberRules::ANY,
    }
}

/// Whether `serde_json` keeps every digit of a number, as it does with `arbitrary_precision`.
fn keeps_digits() -> bool {
    size_of::<Number>() >= size_of::<String>() && Number::from_u128(u128::MAX).is_some()
}

/// Whether the number is an integer that a `Value` would hand on as a float, or perhaps was one
/// before it came in a `Value`.
fn would_be_rounded(text: &str, start: Cursor<'_>, rules: &NumberRules) -> bool {
    /// More significant digits than every float keeps.
    const SIXTEEN_DIGITS: u128 = 10_u128.pow(15);
    let exact = ExactNumber::parse(text);
    let is_large = exact.value.to_f64().abs() >= 2_f64.powi(63) && !keeps_digits();
    let has_lost_digits =
        start.value.is_some_and(Value::is_f64) && exact.decimal.digits >= Some(SIXTEEN_DIGITS);
    let is_integer = rules.integer || !text.contains(['.', 'e', 'E']);
    is_large && (has_lost_digits || (is_integer && exact.as_number().is_none()))
}

impl<'a> Decoder<'a> {
    /// Reads a plainly written integer inside `range`, or else nothing.
    #[inline(always)]
    fn plain_integer(&mut self, range: (i64, i64)) -> Option<i64> {
        self.reader.byte();
        let plain = shortcut::plain_integer(self.reader.at.rest())
            .or_else(|| Some((self.reader.at.value?.as_i64()?, 0)));
        let (value, length) = plain.filter(|(value, _)| range.0 <= *value && *value <= range.1)?;
        self.reader.at.pos += length;
        Some(value)
    }

    /// An integer of a Rust type with the given range, as its two's complement.
    #[inline]
    pub(crate) fn integer(
        &mut self,
        shape: &Shape,
        min: i128,
        max: u128,
    ) -> Result<u128, Rejected> {
        let NodeKind::Number(rules) = shape.kind() else {
            return Err(self.shape_mismatch());
        };
        let low = rules
            .sure_integers
            .0
            .max(min.try_into().unwrap_or(i64::MIN));
        let high = rules
            .sure_integers
            .1
            .min(max.try_into().unwrap_or(i64::MAX));
        match self.plain_integer((low, high)) {
            Some(value) => Ok(value as u128),
            None => self.any_integer(shape, rules, min, max),
        }
    }

    #[inline(never)]
    fn any_integer(
        &mut self,
        shape: &Shape,
        rules: &NumberRules,
        min: i128,
        max: u128,
    ) -> Result<u128, Rejected> {
        if self.reader.peek()? != JsonTypes::NUMBER {
            return self.mismatched(shape, |inner| inner.any_integer(shape, rules, min, max));
        }
        let start = self.reader.at;
        let text = self.reader.known_number()?;
        if self.policy.tolerance == Tolerance::LikeSerde && text.contains(['.', 'e', 'E']) {
            return Err(self.refuse(Code::WrongType, shape, start));
        }
        let exact = ExactNumber::parse(&text);
        self.check_number(shape, rules, &exact, start)?;
        let limit = if exact.negative {
            min.unsigned_abs()
        } else {
            max
        };
        // Such a float in a `Value` has lost digits of whatever was sent.
        let is_rounded = start
            .value
            .is_some_and(|value| value.is_f64() && !keeps_digits())
            && exact.value.to_f64().abs() >= 2_f64.powi(53)
            && exact.decimal.digits >= Some(10_u128.pow(15));
        match exact
            .decimal
            .to_integer()
            .filter(|magnitude| *magnitude <= limit && !is_rounded)
        {
            Some(magnitude) if exact.negative => Ok(magnitude.wrapping_neg()),
            Some(magnitude) => Ok(magnitude),
            None => Err(self.out_of_range(exact.overflow_code(), start, || {
                format!("an integer from {min} to {max}, in plain digits")
            })),
        }
    }

    #[cold]
    fn out_of_range(
        &mut self,
        code: Code,
        start: Cursor<'a>,
        expected: impl FnOnce() -> String,
    ) -> Rejected {
        self.report(|this| {
            Issue::new(code, expected())
                .finding(this.reader.describe_found(start, this.policy.secrecy))
        })
    }

    fn check_number(
        &mut self,
        shape: &Shape,
        rules: &NumberRules,
        exact: &ExactNumber,
        start: Cursor<'a>,
    ) -> ReadResult {
        let &NumberRules {
            integer,
            min,
            max,
            step,
            sure_integers: _,
            sure_floats: _,
        } = rules;
        let mut refuse =
            |code, advice| Err(self.report(|this| this.issue(code, shape, start).advising(advice)));
        if integer && !exact.decimal.is_whole() {
            return refuse(Code::WrongType, "Send a whole number.");
        }
        let mut result = Ok(());
        if min.is_some_and(|min| !min.allows(exact.value, Ordering::Greater)) {
            result = refuse(Code::TooSmall, "Send a larger number.");
        }
        if max.is_some_and(|max| !max.allows(exact.value, Ordering::Less)) {
            result = refuse(Code::TooLarge, "Send a smaller number.");
        }
        if step.is_some_and(|step| !exact.decimal.is_multiple_of(step.decimal())) {
            result = refuse(Code::NotMultiple, "Round it to a multiple.");
        }
        result
    }

    /// A float that still keeps its rules once it is rounded to `precision`.
    #[inline]
    pub(crate) fn float(&mut self, shape: &Shape, precision: Precision) -> Result<f64, Rejected> {
        let NodeKind::Number(rules) = shape.kind() else {
            return Err(self.shape_mismatch());
        };
        if self.reader.peek()? != JsonTypes::NUMBER {
            return self.mismatched(shape, |inner| inner.float(shape, precision));
        }
        let start = self.reader.at;
        let value = self.reader.known_float()?;
        let is_sure = |value| rules.sure_floats.0 <= value && value <= rules.sure_floats.1;
        let is_surely_held = match precision {
            // An `f32` counts as its shortest digits, which lie between its neighbours.
            Precision::Single => [f32::next_down, f32::next_up]
                .iter()
                .all(|step| is_sure(step(value as f32).into())),
            Precision::Double => is_sure(value),
        };
        if !is_surely_held {
            self.check_float(shape, rules, value, precision, start)?;
        }
        Ok(value)
    }

    #[inline(never)]
    fn check_float(
        &mut self,
        shape: &Shape,
        rules: &NumberRules,
        value: f64,
        precision: Precision,
        start: Cursor<'a>,
    ) -> ReadResult {
        self.reader.at = start;
        let exact = ExactNumber::parse(&self.reader.known_number()?);
        self.check_number(shape, rules, &exact, start)?;
        let (largest, bits) = (precision.largest(), precision as u8);
        if value.abs() > largest {
            return Err(self.out_of_range(Code::TooLarge, start, || {
                format!("a number within ±{largest:.1e}")
            }));
        }
        let held = match precision {
            Precision::Single => Bound::from(value as f32).0,
            Precision::Double => Num::Float(value),
        };
        let breaks =
            |limit: Option<Limit>, inside| limit.is_some_and(|limit| !limit.allows(held, inside));
        let code = match (
            breaks(rules.min, Ordering::Greater),
            breaks(rules.max, Ordering::Less),
        ) {
            (false, false) => return Ok(()),
            (true, _) => Code::TooSmall,
            (_, true) => Code::TooLarge,
        };
        Err(self.report(|this| {
            let expected = format!(
                "{}, even when rounded to a {bits}-bit float",
                shape.expected()
            );
            Issue::new(code, expected)
                .finding(this.reader.describe_found(start, this.policy.secrecy))
                .advising("Send a number further from the bound.")
        }))
    }

    /// Reads a plainly written number that surely keeps `rules`, or else nothing.
    #[inline(always)]
    fn plain_number(&mut self, rules: &NumberRules) -> Option<Num> {
        self.reader.byte();
        if !rules.integer
            && let Some(plain) = shortcut::plain_float(self.reader.at.rest())
            && plain.has_point
        {
            let is_sure = rules.sure_floats.0 <= plain.value && plain.value <= rules.sure_floats.1;
            return is_sure.then(|| {
                self.reader.at.pos += plain.length;
                Num::Float(plain.value)
            });
        }
        self.plain_integer(rules.sure_integers)
            .map(|integer| Num::Int(integer.into()))
    }

    #[inline(always)]
    pub(super) fn skip_checked_number(&mut self, shape: &Shape, rules: &NumberRules) -> ReadResult {
        match self.plain_number(rules) {
            Some(_) => Ok(()),
            None => self.any_number(shape).map(drop),
        }
    }

    /// A number for the interpreter; `shape` may also be one that takes anything.
    #[inline]
    pub(super) fn number_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let start = self.reader.at.pos;
        match self.plain_number(rules_of(shape)) {
            Some(Num::Int(integer)) => return Ok((integer as i64).into()),
            Some(Num::Float(float)) if !keeps_digits() => return Ok(float.into()),
            _ => self.reader.at.pos = start,
        }
        self.any_number(shape)
    }

    /// For a `serde_json::Number`, which stands for an integer as much as for a float.
    pub(crate) fn unrounded_number(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let start = self.reader.at;
        let value = self.value(shape)?;
        let is_past_integers = |float: f64| float.abs() >= 2f64.powi(63);
        if value.is_f64() && value.as_f64().is_some_and(is_past_integers) {
            self.rewind(start)?;
            self.value(&crate::shape::ANY)?;
        }
        Ok(value)
    }

    #[inline(never)]
    fn any_number(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let rules = rules_of(shape);
        let is_float = matches!(shape.kind(), NodeKind::Number(_)) && !rules.integer;
        if self.reader.peek()? != JsonTypes::NUMBER {
            return self.mismatched(shape, |inner| inner.number_value(shape));
        }
        let start = self.reader.at;
        let text = self.reader.known_number()?;
        let in_digits = !text.contains(['.', 'e', 'E']);
        let float = text.parse().unwrap_or(f64::INFINITY);
        if self.purpose == Purpose::Forward && would_be_rounded(&text, start, rules) {
            return Err(self.report(|this| {
                Issue::new(Code::Limit, "a number that can be passed on exactly")
                    .finding(this.reader.describe_found(start, this.policy.secrecy))
                    .advising("An integer must fit in 64 bits.")
            }));
        }
        if rules.integer
            || in_digits
            || !(rules.sure_floats.0 <= float && float <= rules.sure_floats.1)
        {
            let exact = ExactNumber::parse(&text);
            self.check_number(shape, rules, &exact, start)?;
            if self.purpose.discards_value()
                && self.policy.result_use != ResultUse::AsSent
                && exact.as_number().is_none()
            {
                return Ok(float.clamp(f64::MIN, f64::MAX).into());
            }
            if !float.is_finite() {
                return Err(self.out_of_range(Code::TooLarge, start, || {
                    format!("a number within ±{:.1e}", f64::MAX)
                }));
            }
            if (rules.integer && self.purpose != Purpose::Output) || in_digits {
                // In an untagged enum, `5.0` and `5` may select different variants.
                let stays_a_float =
                    self.purpose == Purpose::Display && !in_digits && float.abs() < 2f64.powi(53);
                if let Some(number) = exact.as_number() {
                    return Ok(if stays_a_float {
                        float.into()
                    } else {
                        number.into()
                    });
                }
                let survives = keeps_digits() || Decimal::of_float(float) == exact.decimal;
                if !(survives || is_float || self.policy.result_use == ResultUse::Nothing) {
                    if self.purpose == Purpose::Display {
                        return Ok(text.to_string().into());
                    }
                    return Err(self.out_of_range(exact.overflow_code(), start, || {
                        "an integer that fits in 64 bits".into()
                    }));
                }
            }
        }
        Ok(if keeps_digits() {
            text.parse().unwrap_or(float.into())
        } else {
            float.into()
        })
    }
}
