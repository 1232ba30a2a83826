//! What `#[tool]` and `#[tools]` expand to.

use std::any::Any;
use std::fmt::Display;
use std::marker::PhantomData;
use std::time::Duration;

use serde_json::Value;

pub use super::Returned;
use super::handler::{Arguments, Decode, Manner};
pub use super::handler::{Held, Started};
use super::returned::kept_error;
use super::{Call, Tool, Toolset};
use crate::catalog::{Definition, Outcome};
use crate::contract::decode_with;
use crate::decode::{Decoded, Purpose};
use crate::{Class, Contract, Input, Invalid, Options, Shape};

/// A tool's input. Generated code asks only this of it, so that a wrong type gives one error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a contract that can be read",
    label = "no contract reads this type",
    note = "add `#[derive(Contract)]` to a type of yours; put one with serde and schemars impls in `Foreign<…>`",
    note = "a type that borrows, or is only ever written, needs `#[contract(output)]` on its owner"
)]
pub trait Taken: Sized {
    const OWN: Class;
    fn shape() -> &'static Shape;
    fn hold(
        keeping: Keeping<Self>,
        shape: &Shape,
        input: Input<'_>,
        options: &Options,
    ) -> Result<Decoded<Held>, Invalid>;
    fn take(keeping: Keeping<Self>, held: Held) -> Result<Self, Invalid>;
}

/// How decoded arguments wait for their run: as they are, if they may cross threads.
pub struct Keeping<T> {
    hold: fn(T) -> Result<Held, T>,
    take: fn(Box<dyn Any + Send>) -> Option<T>,
}

/// Arguments that may not cross threads wait as they were sent, and are decoded again.
struct Undecoded {
    shape: Shape,
    sent: super::shown::Sent,
    options: Options,
    encoded: Option<Value>,
    shown: Option<Value>,
}

impl Held {
    /// Arguments that are decoded again must keep the computed defaults that were shown.
    pub(super) fn keep_to(&mut self, shown: Value) {
        if let Some(waiting) = self.value.downcast_mut::<Undecoded>() {
            waiting.shown = Some(shown);
        }
    }
}

impl<T> Keeping<T> {
    pub const UNDECODED: Self = Self {
        hold: Err,
        take: |_| None,
    };
}

impl<T: Contract + Send + 'static> Keeping<T> {
    pub(super) const DECODED: Self = Self {
        hold: |value| {
            Ok(Held {
                value: Box::new(value),
                encode: |value| value.downcast_ref::<T>()?.__encode(),
            })
        },
        take: |value| Some(*value.downcast().ok()?),
    };
}

#[diagnostic::do_not_recommend]
impl<T: Contract> Taken for T {
    const OWN: Class = T::CLASS;

    fn shape() -> &'static Shape {
        T::input_shape()
    }

    fn hold(
        keeping: Keeping<T>,
        shape: &Shape,
        input: Input<'_>,
        options: &Options,
    ) -> Result<Decoded<Held>, Invalid> {
        let Decoded {
            value,
            repairs,
            ignored,
        } = decode_with(shape, input, options, Purpose::Account)?;
        let value = (keeping.hold)(value)
            .unwrap_or_else(|value| undecoded(shape, input, options, value.__encode()));
        Ok(Decoded {
            value,
            repairs,
            ignored,
        })
    }

    fn take(keeping: Keeping<T>, held: Held) -> Result<T, Invalid> {
        match held.value.downcast::<Undecoded>() {
            Ok(held) => {
                let decode = |input| decode_with(&held.shape, input, &held.options, Purpose::Value);
                let shown = held
                    .shown
                    .as_ref()
                    .and_then(|shown| decode(shown.into()).ok());
                let again = shown.map_or_else(|| decode(held.sent.input()), Ok);
                again.map(|again| again.value)
            }
            Err(value) => (keeping.take)(value).ok_or_else(super::run::lost_arguments),
        }
    }
}

fn undecoded(shape: &Shape, input: Input<'_>, options: &Options, encoded: Option<Value>) -> Held {
    let waiting = Undecoded {
        shape: shape.clone(),
        sent: input.into(),
        options: options.clone(),
        encoded,
        shown: None,
    };
    Held {
        value: Box::new(waiting),
        encode: |value| value.downcast_ref::<Undecoded>()?.encoded.clone(),
    }
}

/// Asks a concrete type what it can do. `(&Probe::<T>::NEW).method()` finds the impl for `Probe<T>`
/// if its bounds hold, and otherwise the one for `&Probe<T>`.
pub struct Probe<T>(PhantomData<fn(T)>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

pub trait Sendable<T> {
    fn keeping(&self) -> Keeping<T>;
}

impl<T: Contract + Send + 'static> Sendable<T> for Probe<T> {
    fn keeping(&self) -> Keeping<T> {
        Keeping::DECODED
    }
}

pub trait Unsendable<T> {
    fn keeping(&self) -> Keeping<T>;
}

impl<T> Unsendable<T> for &Probe<T> {
    fn keeping(&self) -> Keeping<T> {
        Keeping::UNDECODED
    }
}

/// Gives the outcome of a result whose error is kept, and hands anything else back.
pub type Keeper<R> = fn(R, &Call) -> Result<R, Outcome>;

pub trait KeptError<R> {
    fn keeper(&self) -> Keeper<R>;
}

impl<T, E: Display + Send + Sync + 'static> KeptError<Result<T, E>> for Probe<Result<T, E>> {
    fn keeper(&self) -> Keeper<Result<T, E>> {
        |returned, call| returned.map(Ok).map_err(|error| kept_error(error, call))
    }
}

pub trait NoKeptError<R> {
    fn keeper(&self) -> Keeper<R>;
}

impl<R> NoKeptError<R> for &Probe<R> {
    fn keeper(&self) -> Keeper<R> {
        |returned, _| Ok(returned)
    }
}

pub fn running<'a>(call: impl Future<Output = Outcome> + Send + 'a) -> Started<'a> {
    Started::Running(Box::pin(call))
}

/// What the macro sees of a function.
pub struct Function {
    pub is_sync: bool,
    pub takes_call: bool,
    pub lenient: bool,
    pub timeout: Option<Duration>,
}

pub fn tool<C: ?Sized>(
    define: impl FnOnce(Shape) -> Definition,
    (input, output): (&Shape, &Shape),
    Function {
        is_sync,
        takes_call,
        lenient,
        timeout,
    }: Function,
    decode: Decode,
    start: impl for<'a> Fn(&'a C, Held, &'a Call) -> Started<'a> + Send + Sync + 'static,
) -> Tool<C> {
    let manner = Manner {
        is_sync,
        takes_call,
        lenient,
        timeout,
        ..Manner::new(decode, Arguments::Typed)
    };
    Tool::from_parts(
        define(input.clone()).with_output(output.clone()),
        manner,
        start,
    )
}

pub fn toolset<C: ?Sized, const N: usize>(tools: [Tool<C>; N]) -> Toolset<C> {
    let added = tools.into_iter().try_fold(Toolset::new(), Toolset::with);
    // Names were compared by the macro; it cannot see into a hand-written `#[args]` type.
    added.unwrap_or_else(|error| panic!("{error}"))
}
