//! What the rules of schemars, garde and validator expand to.

use crate::Bound;

/// A constant in another crate's `range` or `length`, which may be of any type. By autoref,
/// `(&Constant(&value)).bound()` finds [`NumberConstant`] for a number, and else [`OtherConstant`].
pub struct Constant<'a, T>(pub &'a T);

pub trait NumberConstant {
    fn bound(&self) -> Option<Bound>;

    fn length(&self) -> Option<usize> {
        self.bound().map(|bound| bound.0.to_f64() as usize)
    }
}

impl<T: Copy + Into<Bound>> NumberConstant for Constant<'_, T> {
    fn bound(&self) -> Option<Bound> {
        Some((*self.0).into())
    }
}

pub trait OtherConstant {
    fn bound(&self) -> Option<Bound> {
        None
    }

    fn length(&self) -> Option<usize> {
        None
    }
}

impl<T> OtherConstant for &Constant<'_, T> {}
