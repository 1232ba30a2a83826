//! How generated code asks for [`Returned`], so that the compile error names the missing derive.
//!
//! `(&&&&Probe::<R>::NEW).diagnosis()` takes the first impl below whose bounds hold. Only a type
//! that is a contract, and yet cannot be returned, gets [`LacksSerialize`].

use std::fmt::Display;

use super::Returned;
use super::content::Reply;
use super::outcome::Outcome;
use super::typed::Probe;
use crate::{Describe, Shape};

/// The methods of [`Returned`] for `R`.
pub struct ReturnType<R> {
    pub shape: fn() -> Option<&'static Shape>,
    pub outcome: fn(R) -> Outcome,
}

/// The type is fine, or else the message of [`Returned`] fits.
pub struct Usual;

#[allow(
    clippy::unused_self,
    reason = "the macro picks the method by the type of a value"
)]
impl Usual {
    pub fn of<R: Returned>(self) -> ReturnType<R> {
        ReturnType {
            shape: R::__shape,
            outcome: R::__outcome,
        }
    }
}

pub struct LacksSerialize;

#[allow(
    clippy::unused_self,
    reason = "the macro picks the method by the type of a value"
)]
impl LacksSerialize {
    pub fn of<R: Serialized>(self) -> ReturnType<R> {
        Usual.of()
    }
}

#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`, as its value is not `Serialize`",
    label = "this is a contract, but nothing writes it",
    note = "add `serde::Serialize` to the derives of the type, beside `Contract`"
)]
pub trait Serialized: Returned {}

#[diagnostic::do_not_recommend]
impl<R: Returned> Serialized for R {}

pub trait Diagnose {
    type Diagnosis;
    const DIAGNOSIS: Self::Diagnosis;

    fn diagnosis(&self) -> Self::Diagnosis {
        Self::DIAGNOSIS
    }
}

macro_rules! diagnose {
    ($(impl[$($generics:tt)*] $probe:ty => $diagnosis:ident;)*) => {$(
        impl<$($generics)*> Diagnose for $probe {
            type Diagnosis = $diagnosis;
            const DIAGNOSIS: $diagnosis = $diagnosis;
        }
    )*};
}

diagnose! {
    impl[R: Returned] &&&Probe<R> => Usual;
    impl[T: Describe] &&Probe<Reply<T>> => LacksSerialize;
    impl[T: Describe, E: Display] &&Probe<Result<T, E>> => LacksSerialize;
    impl[T: Describe, E: Display] &&Probe<Result<Reply<T>, E>> => LacksSerialize;
    impl[T: Describe] &Probe<T> => LacksSerialize;
    impl[R] Probe<R> => Usual;
}
