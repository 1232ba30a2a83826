//! Exact arithmetic on numbers as they are written, where binary floats would round.

/// The magnitude of a JSON number: `digits` times ten to the power `exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    /// The significant digits, without trailing zeros; `None` if they overflow.
    pub digits: Option<u128>,
    /// The power of ten, saturated.
    pub exponent: i64,
}

impl Decimal {
    /// Reads a well-formed JSON number, ignoring its sign.
    pub fn parse(text: &str) -> Self {
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let saturated = if power.starts_with('-') {
            i64::MIN
        } else {
            i64::MAX
        };
        let decimals = mantissa
            .split_once('.')
            .map_or(0, |(_, fraction)| fraction.len());
        let (mut digits, mut zeros) = (Some(0_u128), 0_u32);
        for digit in mantissa.bytes().filter(u8::is_ascii_digit) {
            if digit == b'0' {
                zeros = zeros.saturating_add(u32::from(digits != Some(0)));
            } else {
                digits = digits.and_then(|so_far| {
                    so_far
                        .checked_mul(10_u128.checked_pow(zeros.saturating_add(1))?)?
                        .checked_add(u128::from(digit - b'0'))
                });
                zeros = 0;
            }
        }
        let shift = i64::from(zeros) - decimals as i64;
        let exponent = power.parse().unwrap_or(saturated).saturating_add(shift);
        Self {
            digits,
            exponent: if digits == Some(0) { 0 } else { exponent },
        }
    }

    /// The shortest decimal that reads back as this finite float.
    pub fn of_float(value: f64) -> Self {
        Self::parse(&format!("{value:e}"))
    }

    /// The decimal of a whole number.
    pub fn of_integer(mut digits: u128) -> Self {
        let mut exponent = 0;
        while digits != 0 && digits.is_multiple_of(10) {
            digits /= 10;
            exponent += 1;
        }
        Self {
            digits: Some(digits),
            exponent,
        }
    }

    /// Whether nothing follows the decimal point.
    pub fn is_whole(self) -> bool {
        self.exponent >= 0
    }

    /// The whole number, if it is one and fits.
    pub fn to_integer(self) -> Option<u128> {
        self.digits?
            .checked_mul(10_u128.checked_pow(self.exponent.try_into().ok()?)?)
    }

    /// Whether dividing by `step` gives a whole number: 0.3 is a multiple of 0.1.
    pub fn is_multiple_of(self, step: Self) -> bool {
        let (Some(digits), Some(mut divisor @ 1..)) = (self.digits, step.digits) else {
            return false;
        };
        let tens = self.exponent.saturating_sub(step.exponent);
        // Each power of ten cancels one 2 and one 5 of the divisor, which has under 128 of them.
        for _ in 0..tens.min(128) {
            for factor in [2, 5] {
                if divisor.is_multiple_of(factor) {
                    divisor /= factor;
                }
            }
        }
        digits == 0 || (tens >= 0 && digits.is_multiple_of(divisor))
    }
}
