//! The two traits: [`Describe`] for any type with a shape, [`Contract`] for one that can be read.

#[doc(hidden)]
mod field;
mod finite;
mod read;
pub(crate) mod serde_fn;

use serde::Serialize;
use serde_json::Value;

pub use self::field::{InputField, OutputField};
use self::read::decode_value;
pub(crate) use self::read::decode_with;
use crate::cache::Cache;
use crate::decode::{Audit, Decoded, Decoder, Options, Purpose, Rejected, Violation};
use crate::issue::{Code, Invalid, Issue};
use crate::shape::{Author, Class, Context, Keys, OwnImpl, SerdeLayout, Shape};

/// A type with a [`Shape`]: all that a tool's output needs, besides `Serialize`.
///
/// `#[derive(Contract)]` implements it. [`Contract`] shows how to write both by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a contract",
    label = "no contract describes this type",
    note = "add `#[derive(Contract)]` to a type of yours; for one with serde impls, write `#[contract(wire = Type)]` on the field, with the type that is on the wire, such as `String`"
)]
///
/// ```
/// use contract_core::prelude::*;
///
/// #[derive(Contract, serde::Serialize)]
/// #[contract(output)]
/// struct Reading<'a> {
///     sensor: &'a str,
///     #[contract(range(max = 100))]
///     humidity: u8,
/// }
///
/// assert_eq!(Reading::output_schema()["required"][0], "sensor");
/// assert!(Reading { sensor: "cellar", humidity: 140 }.to_checked_value().is_err());
/// ```
pub trait Describe {
    /// Which constraints a field of this type may take; by default, none.
    const CLASS: Class = Class::OTHER;

    /// The classes of a collection's items, and of theirs. Two constants, not a chain, since a
    /// recursive type would make a chain endless.
    #[doc(hidden)]
    const __ITEM: Class = Class::OTHER;
    #[doc(hidden)]
    const __INNER_ITEM: Class = Class::OTHER;
    #[doc(hidden)]
    const __KEYS: &'static Keys = Keys::NONE;
    /// For an `Option`, the shape of its content.
    #[doc(hidden)]
    const __PRESENT: Option<fn(&mut Context) -> Shape> = None;

    /// A bit each for garde and validator, if the contract applies all that their `Validate` would,
    /// and another each if the type has their attributes at all.
    #[doc(hidden)]
    const __CHECKERS: u8 = 0;

    /// For a derived type that has a `Deserialize` too.
    #[doc(hidden)]
    const __OWN_IMPL: Option<&'static OwnImpl> = None;

    /// For a derived type that is generic, and so cannot name its own `Deserialize`.
    #[doc(hidden)]
    const __GENERIC_LAYOUT: Option<SerdeLayout> = None;

    /// Builds the shape, in the view that `context` asks for.
    fn shape(context: &mut Context) -> Shape;

    /// The shape of the type as it is written, built on first use.
    fn output_shape() -> &'static Shape {
        Self::__cache().output.shape(Self::shape)
    }

    /// The JSON Schema of the type as it is written, built on first use.
    fn output_schema() -> &'static Value {
        Self::__cache().output.schema(Self::output_shape)
    }

    /// Serialises with serde, then checks the result against the output contract.
    ///
    /// # Errors
    /// If serde fails, a float is not finite, or the value breaks a constraint or a `validate` rule.
    fn to_checked_value(&self) -> Result<Value, Invalid>
    where
        Self: Serialize,
    {
        let mut audit = Audit::default();
        self.__audit(&mut audit);
        let text = serde_json::to_string(self);
        if text.as_ref().is_ok_and(|text| text.contains("null")) {
            audit.verdict(finite::check(self));
        }
        checked_output(Self::output_shape(), text, audit)
    }

    /// A hand-written type's rules for its outputs. A derived type has `validate` for that.
    ///
    /// The `validate` functions of what it wraps run without this, on the value read back from the
    /// output. For a type that cannot be read back whole (one that is generic or `output`, or has a
    /// skipped field, a serde function or a one-way conversion), pass it to [`Violation::check`].
    ///
    /// ```
    /// use contract_core::{Context, Contract, Describe, Shape, Violation};
    ///
    /// #[derive(Contract, serde::Serialize)]
    /// #[contract(output, validate = has_rows)]
    /// struct Report { rows: u32 }
    ///
    /// fn has_rows(report: &Report) -> Result<(), &'static str> {
    ///     if report.rows > 0 { Ok(()) } else { Err("it is empty") }
    /// }
    ///
    /// #[derive(serde::Serialize)]
    /// struct Wrapper(Report);
    ///
    /// impl Describe for Wrapper {
    ///     fn shape(context: &mut Context) -> Shape {
    ///         Report::shape(context)
    ///     }
    ///
    ///     fn validate_output(&self) -> Result<(), Violation> {
    ///         Violation::check(&self.0)
    ///     }
    /// }
    ///
    /// assert!(Wrapper(Report { rows: 0 }).to_checked_value().is_err());
    /// ```
    ///
    /// # Errors
    /// What is wrong with the value.
    fn validate_output(&self) -> Result<(), Violation> {
        Ok(())
    }

    #[doc(hidden)]
    fn __cache() -> &'static Cache {
        Cache::of(typeid::of::<Self>())
    }

    /// `None`, for an `Option`: to ask `skip_serializing_if` whether it leaves that out.
    #[doc(hidden)]
    fn __none() -> Option<Self>
    where
        Self: Sized,
    {
        None
    }

    /// The value as it would be sent, to publish a default; `None` if that is not known.
    #[doc(hidden)]
    fn __encode(&self) -> Option<Value> {
        let fields = self.__encode_fields();
        match Self::__OWN_IMPL {
            Some(own) => as_sent(own, Self::__cache(), fields),
            None => fields,
        }
    }

    /// A derived value as its attributes lay it out, whatever its own `Deserialize` takes.
    #[doc(hidden)]
    fn __encode_fields(&self) -> Option<Value> {
        None
    }

    #[doc(hidden)]
    fn __audit(&self, audit: &mut Audit) {
        match self.validate_output() {
            Ok(()) => audit.opaque(Self::output_shape),
            refusal => audit.verdict(refusal),
        }
    }
}

/// What would be sent for a derived value with these `fields`.
fn as_sent(own: &OwnImpl, cache: &Cache, fields: Option<Value>) -> Option<Value> {
    let fields = fields?;
    match cache.author(Some(own)) {
        Author::SerdeDerive => Some(fields),
        Author::Unknown if fields.is_array() || fields.is_object() => Some(fields),
        Author::Unknown | Author::Other => own.sent_for(&fields),
    }
}

impl Violation {
    /// Runs the `validate` functions of a value and of all in it, for [`Describe::validate_output`].
    ///
    /// # Errors
    /// What they found.
    pub fn check(value: &(impl Describe + ?Sized)) -> Result<(), Self> {
        let mut audit = Audit::default();
        value.__audit(&mut audit);
        audit.into_violation()
    }
}

/// Text is checked, not a `Value`, which would widen an `f32` and hide a repeated key.
fn checked_output(
    shape: &Shape,
    text: serde_json::Result<String>,
    audit: Audit,
) -> Result<Value, Invalid> {
    let text = text.map_err(|error| {
        let issue = Issue::new(
            Code::Custom,
            format!("the value cannot be written as JSON: {error}"),
        );
        Invalid {
            is_output: true,
            ..Invalid::of(issue)
        }
    })?;
    let value = shape.checked_output((&text).into())?;
    audit.finish(shape, &value).map(|()| value)
}

/// A type that is its own schema, validator and decoder.
///
/// Derive it, or write it by hand on top of a type that has it:
///
/// ```
/// use contract_core::{Context, Contract, Decoder, Describe, Rejected, Shape};
///
/// struct Colour(u32);
///
/// impl Describe for Colour {
///     fn shape(_: &mut Context) -> Shape {
///         Shape::string().min_length(6).max_length(6).describe("Hex digits, such as ff8800.")
///     }
/// }
///
/// impl Contract for Colour {
///     fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
///         let text: String = decoder.read(shape)?;
///         u32::from_str_radix(&text, 16).map(Colour).map_err(|_| decoder.reject("use hex digits"))
///     }
/// }
///
/// assert_eq!(Colour::from_json(r#""0000ff""#)?.0, 255);
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a contract that can be read",
    label = "no contract reads this type",
    note = "add `#[derive(Contract)]` to a type of yours; for one with serde impls, write `#[contract(wire = Type)]` on the field, with the type that is on the wire, such as `String`",
    note = "a type that borrows, or is only ever written, needs `#[contract(output)]` on its owner"
)]
pub trait Contract: Describe + Sized {
    /// Reads one value. `shape` is this type's, with whatever the field has added to it.
    ///
    /// # Errors
    /// If the value is invalid; the issues are in `decoder`.
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected>;

    /// The shape of the type as it is read, built on first use.
    #[inline]
    fn input_shape() -> &'static Shape {
        Self::__cache().input.shape(Self::shape)
    }

    /// The JSON Schema of the type as it is read, built on first use.
    fn input_schema() -> &'static Value {
        Self::__cache().input.schema(Self::input_shape)
    }

    /// Decodes argument text.
    ///
    /// # Errors
    /// Every issue of the text.
    fn from_json(text: &str) -> Result<Self, Invalid> {
        decode_value(text.into())
    }

    /// Decodes parsed arguments.
    ///
    /// # Errors
    /// Every issue of the value.
    fn from_value(value: &Value) -> Result<Self, Invalid> {
        decode_value(value.into())
    }

    /// [`from_json`](Self::from_json) with options, and with the repairs and skipped keys.
    ///
    /// # Errors
    /// Every issue of the text.
    fn from_json_with(text: &str, options: &Options) -> Result<Decoded<Self>, Invalid> {
        decode_with(Self::input_shape(), text.into(), options, Purpose::Account)
    }

    /// [`from_value`](Self::from_value) with options, and with the repairs and skipped keys.
    ///
    /// # Errors
    /// Every issue of the value.
    fn from_value_with(value: &Value, options: &Options) -> Result<Decoded<Self>, Invalid> {
        decode_with(Self::input_shape(), value.into(), options, Purpose::Account)
    }

    /// Reads a property that was sent, where `Option<Option<T>>` tells null from absent.
    #[doc(hidden)]
    #[inline]
    fn __decode_present(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        Self::decode(decoder, shape)
    }

    /// The value of a property that was not sent, for a type that has one.
    #[doc(hidden)]
    #[inline]
    fn __decode_absent() -> Option<Self> {
        Self::__none()
    }

    #[doc(hidden)]
    fn __decode_key(decoder: &mut Decoder<'_>, key: &str) -> Result<Self, Rejected> {
        decoder.key(key)
    }
}
