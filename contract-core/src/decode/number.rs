//! Numbers. An integer is read from its digits and never passes through a float.

use std::cmp::Ordering;

use contract_text::decimal::Decimal;
use serde_json::{Number, Value};

use super::{Cursor, Decoder, Failed, Step, shortcut};
use crate::issue::{Code, Issue};
use crate::shape::{JsonTypes, NodeKind, Num, NumberRules, Shape};

static ANY_NUMBER: NumberRules = NumberRules::new(false);

/// A number as it was written.
struct Exact {
    negative: bool,
    decimal: Decimal,
    /// Exact for an integer that fits; otherwise rounded, perhaps to infinity.
    value: Num,
}

impl Exact {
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

/// Whether serde_json keeps every digit of a number, as it does with `arbitrary_precision`.
fn keeps_digits() -> bool {
    Number::from_u128(u128::MAX).is_some()
}

impl<'a> Decoder<'a> {
    /// Reads a plainly written integer inside `range`, or else nothing.
    #[inline(always)]
    fn plain_integer(&mut self, range: (i64, i64)) -> Option<i64> {
        self.byte();
        let plain =
            shortcut::plain_integer(self.at.rest()).or_else(|| Some((self.at.value?.as_i64()?, 0)));
        let (value, length) = plain.filter(|(value, _)| range.0 <= *value && *value <= range.1)?;
        self.at.pos += length;
        Some(value)
    }

    /// An integer of a Rust type with the given range, as its two's complement.
    #[inline]
    pub(crate) fn integer(&mut self, shape: &Shape, min: i128, max: u128) -> Result<u128, Failed> {
        let NodeKind::Number(rules) = shape.kind() else {
            return Err(self.misfit());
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
    ) -> Result<u128, Failed> {
        if self.peek()? != JsonTypes::NUMBER {
            return self.mismatched(shape, |inner| inner.any_integer(shape, rules, min, max));
        }
        let start = self.at;
        let text = self.known_number()?;
        if self.policy.like_serde && text.contains(['.', 'e', 'E']) {
            return Err(self.refuse(Code::WrongType, shape, start));
        }
        let exact = Exact::parse(&text);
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
            None => Err(self.out_of_range(exact.negative, start, || {
                format!("an integer from {min} to {max}, in plain digits")
            })),
        }
    }

    #[cold]
    fn out_of_range(
        &mut self,
        negative: bool,
        start: Cursor<'a>,
        expected: impl FnOnce() -> String,
    ) -> Failed {
        let code = if negative {
            Code::TooSmall
        } else {
            Code::TooLarge
        };
        self.fault(|this| {
            Issue::new(code, expected()).finding(this.glimpse(start, this.policy.secret))
        })
    }

    fn check_number(
        &mut self,
        shape: &Shape,
        rules: &NumberRules,
        exact: &Exact,
        start: Cursor<'a>,
    ) -> Step {
        let mut refuse =
            |code, advice| Err(self.fault(|this| this.issue(code, shape, start).advising(advice)));
        if rules.integer && !exact.decimal.is_whole() {
            return refuse(Code::WrongType, "Send a whole number.");
        }
        let mut result = Ok(());
        if rules
            .min
            .is_some_and(|min| !min.allows(exact.value, Ordering::Greater))
        {
            result = refuse(Code::TooSmall, "Send a larger number.");
        }
        if rules
            .max
            .is_some_and(|max| !max.allows(exact.value, Ordering::Less))
        {
            result = refuse(Code::TooLarge, "Send a smaller number.");
        }
        if rules
            .step
            .is_some_and(|step| !exact.decimal.is_multiple_of(step.decimal()))
        {
            result = refuse(Code::NotMultiple, "Round it to a multiple.");
        }
        result
    }

    /// A float whose magnitude is at most `largest`.
    #[inline]
    pub(crate) fn float(&mut self, shape: &Shape, largest: f64) -> Result<f64, Failed> {
        let NodeKind::Number(rules) = shape.kind() else {
            return Err(self.misfit());
        };
        if self.peek()? != JsonTypes::NUMBER {
            return self.mismatched(shape, |inner| inner.float(shape, largest));
        }
        let start = self.at;
        let value = self.known_float()?;
        if !(rules.sure_floats.0 <= value && value <= rules.sure_floats.1) {
            self.check_float(shape, rules, value, largest, start)?;
        }
        Ok(value)
    }

    #[inline(never)]
    fn check_float(
        &mut self,
        shape: &Shape,
        rules: &NumberRules,
        value: f64,
        largest: f64,
        start: Cursor<'a>,
    ) -> Step {
        self.at = start;
        let exact = Exact::parse(&self.known_number()?);
        self.check_number(shape, rules, &exact, start)?;
        if value.abs() > largest {
            return Err(
                self.out_of_range(false, start, || format!("a number within ±{largest:.1e}"))
            );
        }
        Ok(())
    }

    /// A number for the interpreter; `shape` may also be one that takes anything.
    pub(super) fn number_value(&mut self, shape: &Shape) -> Result<Value, Failed> {
        let (rules, is_float) = match shape.kind() {
            NodeKind::Number(rules) => (rules, !rules.integer),
            _ => (&ANY_NUMBER, false),
        };
        if let Some(value) = self.plain_integer(rules.sure_integers) {
            return Ok(value.into());
        }
        if self.peek()? != JsonTypes::NUMBER {
            return self.mismatched(shape, |inner| inner.number_value(shape));
        }
        let start = self.at;
        let is_sure = |(value, length): &(f64, usize)| {
            !rules.integer
                && (rules.sure_floats.0..=rules.sure_floats.1).contains(value)
                && start.rest()[..*length].contains(&b'.')
        };
        if let Some((value, length)) =
            shortcut::plain_float(start.rest()).filter(|plain| is_sure(plain) && !keeps_digits())
        {
            self.at.pos += length;
            return Ok(value.into());
        }
        let text = self.known_number()?;
        let in_digits = !text.contains(['.', 'e', 'E']);
        let float = text.parse().unwrap_or(f64::INFINITY);
        if rules.integer
            || in_digits
            || !(rules.sure_floats.0 <= float && float <= rules.sure_floats.1)
        {
            let exact = Exact::parse(&text);
            self.check_number(shape, rules, &exact, start)?;
            if !float.is_finite() {
                return Err(self.out_of_range(false, start, || {
                    format!("a number within ±{:.1e}", f64::MAX)
                }));
            }
            if (rules.integer && !self.policy.verbatim) || in_digits {
                if let Some(number) = match exact.value {
                    Num::Int(integer) => Number::from_i128(integer),
                    Num::Float(_) => None,
                } {
                    return Ok(number.into());
                }
                let survives = keeps_digits() || Decimal::of_float(float) == exact.decimal;
                if !(survives || is_float || self.policy.discarded) {
                    return Err(self.out_of_range(exact.negative, start, || {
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
