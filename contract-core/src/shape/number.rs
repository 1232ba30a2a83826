use std::cmp::Ordering;
use std::fmt;

use contract_text::decimal::Decimal;
use serde_json::{Number, Value};

/// A number in a constraint. Every primitive number converts into it, and integers stay exact.
///
/// ```
/// use contract_core::Shape;
///
/// let share = Shape::number().minimum(0).exclusive_maximum(0.5);
/// assert!(share.decode("0.5").is_err());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Bound(pub(crate) Num);

macro_rules! bound_from_integer {
    ($($integer:ty)*) => {$(
        #[allow(clippy::cast_lossless, reason = "only some of these types have a `From`")]
        impl From<$integer> for Bound {
            fn from(value: $integer) -> Self {
                Self(i128::try_from(value).map_or(Num::Float(value as f64), Num::Int))
            }
        }
    )*};
}
bound_from_integer!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl From<f64> for Bound {
    fn from(value: f64) -> Self {
        Self(Num::Float(value))
    }
}

impl From<f32> for Bound {
    /// Goes by the digits, so that `0.1_f32` is published as 0.1.
    fn from(value: f32) -> Self {
        value.to_string().parse().unwrap_or(f64::from(value)).into()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Num {
    Int(i128),
    Float(f64),
}

impl Num {
    pub fn of(number: &Number) -> Option<Self> {
        number
            .as_i128()
            .map(Self::Int)
            .or_else(|| number.as_f64().map(Self::Float))
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float,
        }
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Int(int) => Number::from_i128(int).map_or((int as f64).into(), Value::Number),
            Self::Float(float) => float.into(),
        }
    }

    pub fn decimal(self) -> Decimal {
        match self {
            Self::Int(int) => Decimal::of_integer(int.unsigned_abs()),
            Self::Float(float) => Decimal::of_float(float),
        }
    }

    /// Orders finite numbers without rounding an integer to a float.
    pub fn compare(self, other: Self) -> Ordering {
        let floats = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(Ordering::Equal);
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(&b),
            (Self::Float(a), Self::Float(b)) => floats(a, b),
            (Self::Int(a), Self::Float(b)) => floats(a as f64, b).then_with(|| a.cmp(&(b as i128))),
            (Self::Float(_), Self::Int(_)) => other.compare(self).reverse(),
        }
    }
}

impl PartialEq for Num {
    fn eq(&self, other: &Self) -> bool {
        self.compare(*other).is_eq()
    }
}

impl fmt::Display for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limit {
    pub value: Num,
    pub exclusive: bool,
}

impl Limit {
    /// `inside` is how an allowed value compares with the limit: `Greater` for a minimum.
    pub fn allows(self, value: Num, inside: Ordering) -> bool {
        let order = value.compare(self.value);
        order == inside || (order.is_eq() && !self.exclusive)
    }

    /// Whether this limit allows everything that `other` does.
    pub fn covers(self, other: Self, inside: Ordering) -> bool {
        self == other || self.allows(other.value, inside)
    }

    /// The allowed integer that is nearest to the limit.
    pub fn nearest_integer(self, inside: Ordering) -> i128 {
        let near = match self.value {
            Num::Int(int) => int,
            Num::Float(float) => float as i128,
        };
        if self.allows(Num::Int(near), inside) {
            near
        } else {
            near.saturating_add(inside as i128)
        }
    }
}

/// A Rust integer type, as schemars names it in `format`.
#[cfg(feature = "import")]
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "tools"), allow(dead_code))]
pub(crate) struct IntegerType {
    is_signed: bool,
    bits: u8,
}

#[cfg(feature = "import")]
impl IntegerType {
    pub fn named(format: &str) -> Option<Self> {
        let bits = match format.trim_start_matches('u').strip_prefix("int")? {
            "8" => 8,
            "16" => 16,
            "32" => 32,
            // A `Value` holds no wider integer.
            "" | "64" | "128" => 64,
            _ => return None,
        };
        let is_signed = !format.starts_with('u');
        Some(Self { is_signed, bits })
    }

    /// Whether every value of the type is within the limits of `rules`.
    #[cfg(feature = "tools")]
    pub fn is_within(self, rules: &NumberRules) -> bool {
        let end = 1_i128 << (self.bits - u8::from(self.is_signed));
        let start = if self.is_signed { -end } else { 0 };
        let allows = |limit: Option<Limit>, value, inside| {
            limit.is_none_or(|limit| limit.allows(Num::Int(value), inside))
        };
        allows(rules.min, start, Ordering::Greater) && allows(rules.max, end - 1, Ordering::Less)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NumberRules {
    pub integer: bool,
    pub min: Option<Limit>,
    pub max: Option<Limit>,
    pub step: Option<Num>,
    /// Integers in this inclusive range need no other check.
    pub sure_integers: (i64, i64),
    /// The same for floats.
    pub sure_floats: (f64, f64),
}

impl NumberRules {
    /// Beyond this a float no longer holds every integer.
    const EXACT: f64 = 9_007_199_254_740_991.0;
    /// Empty ranges, so that every number gets the full check.
    const NO_INTEGERS: (i64, i64) = (1, 0);
    const NO_FLOATS: (f64, f64) = (1.0, 0.0);

    pub const ANY: Self = Self {
        integer: false,
        min: None,
        max: None,
        step: None,
        sure_integers: (i64::MIN, i64::MAX),
        sure_floats: (-Self::EXACT, Self::EXACT),
    };

    pub const INTEGER: Self = Self {
        integer: true,
        ..Self::ANY
    };

    /// Adds a minimum (`inside` is `Greater`) or a maximum, unless a tighter one is there.
    pub fn limit(&mut self, limit: Limit, inside: Ordering) {
        let slot = if inside.is_gt() {
            &mut self.min
        } else {
            &mut self.max
        };
        if slot.is_some_and(|known| limit.covers(known, inside)) {
            return;
        }
        *slot = Some(limit);
        let integer = limit
            .nearest_integer(inside)
            .clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let float = limit.value.to_f64();
        if inside.is_gt() {
            let float = if limit.exclusive {
                float.next_up()
            } else {
                float
            };
            self.sure_integers.0 = self.sure_integers.0.max(integer);
            self.sure_floats.0 = self.sure_floats.0.max(float);
        } else {
            let float = if limit.exclusive {
                float.next_down()
            } else {
                float
            };
            self.sure_integers.1 = self.sure_integers.1.min(integer);
            self.sure_floats.1 = self.sure_floats.1.min(float);
        }
        if !limit.allows(Num::Int(integer.into()), inside) {
            self.sure_integers = Self::NO_INTEGERS;
        }
    }

    pub fn set_step(&mut self, step: Num) {
        self.step = Some(step);
        (self.sure_integers, self.sure_floats) = (Self::NO_INTEGERS, Self::NO_FLOATS);
    }
}
