//! Finds a float that JSON cannot hold. `serde_json` writes NaN and the infinities as `null`, which
//! an `Option` or a `Value` in the schema would take for a real answer.

use std::fmt::{self, Display};

use serde::ser::{self, Serialize, Serializer};
use serde_json::Value;

use crate::decode::Violation;

/// # Errors
/// The first such float, at its place in the JSON that `serde_json` writes.
pub(super) fn check(value: &(impl Serialize + ?Sized)) -> Result<(), Violation> {
    match value.serialize(FloatSearch::default()) {
        Err(SearchEnd::Found(keys)) => {
            let violation = Violation::new("JSON has no NaN and no infinity");
            Err(keys.iter().rev().fold(violation, Violation::at))
        }
        Ok(()) | Err(SearchEnd::Failed) => Ok(()),
    }
}

#[derive(Debug)]
enum SearchEnd {
    /// The keys that lead to the float, innermost first.
    Found(Vec<String>),
    /// The type's own error, which writing the JSON reports.
    Failed,
}

impl SearchEnd {
    #[cold]
    fn under(mut self, key: Option<&dyn Display>) -> Self {
        if let (Self::Found(keys), Some(key)) = (&mut self, key) {
            keys.push(key.to_string());
        }
        self
    }
}

impl Display for SearchEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for SearchEnd {}

impl ser::Error for SearchEnd {
    fn custom<T: Display>(_: T) -> Self {
        Self::Failed
    }
}

/// A serializer that writes nothing. It is also its own state for a list, a map or a struct.
#[derive(Default)]
struct FloatSearch {
    variant: Option<&'static str>,
    index: usize,
}

impl FloatSearch {
    fn of_variant(variant: &'static str) -> Self {
        let variant = Some(variant);
        Self { variant, index: 0 }
    }

    fn child(&self, key: &dyn Display, value: &(impl Serialize + ?Sized)) -> Result<(), SearchEnd> {
        let variant = self.variant.as_ref().map(|name| name as &dyn Display);
        let searched = value.serialize(Self::default());
        searched.map_err(|stop| stop.under(Some(key)).under(variant))
    }
}

/// Methods that ignore their arguments and give `$result`.
macro_rules! ignoring {
    ($ok:ty = $result:expr; $($method:ident($($argument:ty),*))*) => {$(
        fn $method(self $(, _: $argument)*) -> Result<$ok, SearchEnd> {
            Ok($result)
        }
    )*};
}

impl Serializer for FloatSearch {
    type Ok = ();
    type Error = SearchEnd;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    ignoring! { () = ();
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128) serialize_none() serialize_unit()
        serialize_unit_struct(&'static str) serialize_unit_variant(&'static str, u32, &'static str)
    }

    ignoring! { Self = Self::default();
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_tuple_struct(&'static str, usize) serialize_struct(&'static str, usize)
    }

    fn serialize_f32(self, number: f32) -> Result<(), SearchEnd> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<(), SearchEnd> {
        if number.is_finite() {
            Ok(())
        } else {
            Err(SearchEnd::Found(Vec::new()))
        }
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Result<(), SearchEnd> {
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), SearchEnd> {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), SearchEnd> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), SearchEnd> {
        self.child(&variant, value)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, SearchEnd> {
        Ok(Self::of_variant(variant))
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, SearchEnd> {
        Ok(Self::of_variant(variant))
    }
}

/// Implements serde's traits for the parts of a container, each with the given methods.
macro_rules! containers {
    ($($($name:ident),* => $methods:tt)*) => { $($(containers!(@one $name $methods);)*)* };
    (@one $name:ident { $($method:tt)* }) => {
        impl ser::$name for FloatSearch {
            type Ok = ();
            type Error = SearchEnd;

            $($method)*

            fn end(self) -> Result<(), SearchEnd> {
                Ok(())
            }
        }
    };
}

containers! {
    SerializeSeq, SerializeTuple => {
        fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), SearchEnd> {
            self.index += 1;
            self.child(&(self.index - 1), item)
        }
    }
    SerializeTupleStruct, SerializeTupleVariant => {
        fn serialize_field<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), SearchEnd> {
            ser::SerializeSeq::serialize_element(self, item)
        }
    }
    SerializeStruct, SerializeStructVariant => {
        fn serialize_field<T>(&mut self, key: &'static str, value: &T) -> Result<(), SearchEnd>
        where
            T: Serialize + ?Sized,
        {
            self.child(&key, value)
        }
    }
    SerializeMap => {
        fn serialize_key<K: Serialize + ?Sized>(&mut self, _: &K) -> Result<(), SearchEnd> {
            Ok(())
        }

        fn serialize_value<V: Serialize + ?Sized>(&mut self, value: &V) -> Result<(), SearchEnd> {
            self.child(&"*", value)
        }

        fn serialize_entry<K, V>(&mut self, key: &K, value: &V) -> Result<(), SearchEnd>
        where
            K: Serialize + ?Sized,
            V: Serialize + ?Sized,
        {
            value.serialize(Self::default()).map_err(|stop| {
                match serde_json::to_value(key).unwrap_or_default() {
                    Value::String(key) => stop.under(Some(&key)),
                    number => stop.under(Some(&number)),
                }
            })
        }
    }
}
