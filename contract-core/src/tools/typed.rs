//! What `#[tool]` and `#[tools]` expand to.

use std::any::Any;
use std::fmt::Display;
use std::marker::PhantomData;
use std::time::Duration;

use serde_json::Value;

use super::config::{ArgKind, CallConfig};
use super::handler::DecodeArgs;
pub use super::handler::{ErasedArgs, Started};
pub use super::return_type::Diagnose;
use super::returned::stored_error;
use super::{Call, Tool, Toolset};
use crate::contract::decode_with;
use crate::decode::{Decoded, Purpose};
use crate::issue::{Code, Issue};
use crate::tools::catalog::Definition;
use crate::tools::outcome::Outcome;
use crate::{Class, Contract, Input, Invalid, Options, Shape};

/// A tool's input type. Generated code uses the type only through this trait, so that a type with
/// no contract gives one compile error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a contract that can be read",
    label = "no contract reads this type",
    note = "add `#[derive(Contract)]` to a type of yours; for one with serde impls, write `#[contract(wire = Type)]` on the field, with the type that is on the wire, such as `String`",
    note = "a type that borrows, or is only ever written, needs `#[contract(output)]` on its owner"
)]
pub trait ToolInput: Sized {
    const OWN: Class;
    fn shape() -> &'static Shape;
    fn decode_erased(
        storage: ArgStorage<Self>,
        shape: &Shape,
        input: Input<'_>,
        options: &Options,
    ) -> Result<Decoded<ErasedArgs>, Invalid>;
    fn restore(storage: ArgStorage<Self>, args: ErasedArgs) -> Result<Self, Invalid>;
}

/// How decoded arguments are stored until their tool runs. `erase` hands the value back if it cannot
/// be stored, as it is not `Send` or not `'static`.
pub struct ArgStorage<T> {
    erase: fn(T) -> Result<ErasedArgs, T>,
    restore: fn(Box<dyn Any + Send>) -> Option<T>,
}

/// Stands in for arguments that cannot be stored: the input, which is decoded again for the run.
struct UndecodedArgs {
    shape: Shape,
    sent: super::shown::SentArgs,
    options: Options,
    encoded: Option<Value>,
    shown: Option<Value>,
}

impl ErasedArgs {
    /// Arguments that are decoded again must keep the computed defaults that were shown.
    pub(super) fn keep_to(&mut self, shown: Value) {
        if let Some(waiting) = self.value.downcast_mut::<UndecodedArgs>() {
            waiting.shown = Some(shown);
        }
    }
}

impl<T> ArgStorage<T> {
    pub const UNDECODED: Self = Self {
        erase: Err,
        restore: |_| None,
    };
}

impl<T: Contract + Send + 'static> ArgStorage<T> {
    pub(super) const DECODED: Self = Self {
        erase: |value| {
            Ok(ErasedArgs {
                value: Box::new(value),
                encode: |value| value.downcast_ref::<T>()?.__encode(),
            })
        },
        restore: |value| Some(*value.downcast().ok()?),
    };
}

#[diagnostic::do_not_recommend]
impl<T: Contract> ToolInput for T {
    const OWN: Class = T::CLASS;

    fn shape() -> &'static Shape {
        T::input_shape()
    }

    fn decode_erased(
        storage: ArgStorage<T>,
        shape: &Shape,
        input: Input<'_>,
        options: &Options,
    ) -> Result<Decoded<ErasedArgs>, Invalid> {
        let decoded = decode_with(shape, input, options, Purpose::Account)?;
        Ok(decoded.map(|value| {
            (storage.erase)(value)
                .unwrap_or_else(|value| undecoded(shape, input, options, value.__encode()))
        }))
    }

    fn restore(storage: ArgStorage<T>, args: ErasedArgs) -> Result<T, Invalid> {
        match args.value.downcast::<UndecodedArgs>() {
            Ok(args) => {
                let (shape, options) = (&args.shape, &args.options);
                let again = decode_with::<T>(shape, args.sent.input(), options, Purpose::Account)?;
                let shown_now = || {
                    args.sent
                        .shown(shape, options, again.value.__encode(), &again.ignored)
                };
                match args.shown.as_ref().filter(|shown| **shown != shown_now()) {
                    // A default was computed anew, and the one that was shown must run.
                    Some(shown) => {
                        Ok(decode_with(shape, shown.into(), options, Purpose::Value)?.value)
                    }
                    None => Ok(again.value),
                }
            }
            Err(value) => (storage.restore)(value).ok_or_else(mismatched_arguments),
        }
    }
}

/// For arguments of another type than the function takes, which a tool's own decoder never gives.
pub(super) fn mismatched_arguments() -> Invalid {
    Invalid::of(Issue::new(Code::Custom, "the arguments are another tool's"))
}

fn undecoded(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    encoded: Option<Value>,
) -> ErasedArgs {
    let waiting = UndecodedArgs {
        shape: shape.clone(),
        sent: input.into(),
        options: options.clone(),
        encoded,
        shown: None,
    };
    ErasedArgs {
        value: Box::new(waiting),
        encode: |value| value.downcast_ref::<UndecodedArgs>()?.encoded.clone(),
    }
}

/// Autoref specialization: `(&Probe::<T>::NEW).method()` finds the impl for `Probe<T>` if its bounds
/// hold, and otherwise the fallback impl for `&Probe<T>`.
pub struct Probe<T>(PhantomData<fn(T)>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

pub trait Sendable<T> {
    fn storage(&self) -> ArgStorage<T>;
}

impl<T: Contract + Send + 'static> Sendable<T> for Probe<T> {
    fn storage(&self) -> ArgStorage<T> {
        ArgStorage::DECODED
    }
}

pub trait Unsendable<T> {
    fn storage(&self) -> ArgStorage<T>;
}

impl<T> Unsendable<T> for &Probe<T> {
    fn storage(&self) -> ArgStorage<T> {
        ArgStorage::UNDECODED
    }
}

/// Turns an `Err` into its outcome and stores the error in the `Call`. Any other return value is
/// handed back.
pub type ErrorSplitter<R> = fn(R, &Call) -> Result<R, Outcome>;

pub trait StorableError<R> {
    fn error_splitter(&self) -> ErrorSplitter<R>;
}

impl<T, E: Display + Send + Sync + 'static> StorableError<Result<T, E>> for Probe<Result<T, E>> {
    fn error_splitter(&self) -> ErrorSplitter<Result<T, E>> {
        |returned, call| returned.map(Ok).map_err(|error| stored_error(error, call))
    }
}

pub trait NoStorableError<R> {
    fn error_splitter(&self) -> ErrorSplitter<R>;
}

impl<R> NoStorableError<R> for &Probe<R> {
    fn error_splitter(&self) -> ErrorSplitter<R> {
        |returned, _| Ok(returned)
    }
}

pub fn running<'a>(call: impl Future<Output = Outcome> + Send + 'a) -> Started<'a> {
    Started::Running(Box::pin(call))
}

/// What the macro knows about a tool's function.
pub struct FunctionInfo {
    pub is_sync: bool,
    pub takes_call: bool,
    pub lenient: bool,
    pub timeout: Option<Duration>,
}

pub fn tool<C: ?Sized>(
    define: impl FnOnce(Shape) -> Definition,
    (input, output): (&Shape, Option<&Shape>),
    FunctionInfo {
        is_sync,
        takes_call,
        lenient,
        timeout,
    }: FunctionInfo,
    decode: DecodeArgs,
    start: impl for<'a> Fn(&'a C, ErasedArgs, &'a Call) -> Started<'a> + Send + Sync + 'static,
) -> Tool<C> {
    let definition = define(input.clone());
    let config = CallConfig {
        // The return type knows nothing of a shape that `#[tool(output = …)]` states.
        checks_output: definition.output().is_none(),
        is_sync,
        takes_call,
        lenient,
        timeout,
        ..CallConfig::new(decode, ArgKind::Typed)
    };
    let definition = output
        .into_iter()
        .cloned()
        .fold(definition, Definition::with_output);
    Tool::from_parts(definition, config, start)
}

pub fn toolset<C: ?Sized, const N: usize>(tools: [Tool<C>; N]) -> Toolset<C> {
    // The macro has ruled out duplicate names, but not a hand-written `#[args]` type that is no object.
    Toolset::from_tools(tools).unwrap_or_else(|error| panic!("{error}"))
}

/// Adds the keys of `#[tool(meta = …)]`.
pub fn with_meta(definition: Definition, meta: Value) -> Definition {
    match meta {
        Value::Null => definition,
        Value::Object(keys) => keys
            .into_iter()
            .fold(definition, |definition, (key, value)| {
                definition.with_meta(&key, value)
            }),
        other => panic!(
            "the `meta` of the tool {:?} must be a JSON object, and is {other}",
            definition.name()
        ),
    }
}
