//! Asks serde code what it reads. A macro cannot see a `Deserialize` impl or a `deserialize_with`
//! function, but both tell their `Deserializer` what they expect.

use serde::de::{DeserializeSeed, Deserializer, Error as _, SeqAccess, Visitor};
use serde_json::Error;

use super::{JsonTypes, NodeKind, Object, Property, Shape};

/// Runs some serde code on a [`Prober`].
pub type ProbeFn = fn(Prober<'_>) -> Result<(), Error>;

/// A recursive type would ask for lists without end.
const MAX_REQUESTS: usize = 8;

/// What the code asked its deserializer for. `serde_json` refuses a value of any other JSON type.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Asked {
    Anything,
    /// Null, or what is asked for next.
    Optional,
    Boolean,
    Integer,
    Number,
    Text,
    /// An array, whose items are what is asked for next.
    List,
    Map,
    Fields(&'static [&'static str]),
}

/// All that one probe has found.
#[derive(Default)]
pub(crate) struct Probed {
    /// From the outside in: `Option<Vec<bool>>` gives `Optional`, `List` and `Boolean`.
    pub asked: Vec<Asked>,
    /// The type name of the first visitor.
    pub visitor: &'static str,
    /// The error that the code ended with.
    pub error: Option<String>,
}

impl Probed {
    pub fn of(probe: ProbeFn) -> Self {
        let mut probed = Self::default();
        let result = probe(Prober(&mut probed));
        probed.error = result.err().map(|error| error.to_string());
        probed
    }
}

/// A deserializer that notes what it is asked for, and has no value to give.
pub struct Prober<'p>(&'p mut Probed);

impl Prober<'_> {
    fn meet(&mut self, visitor: &'static str) {
        if self.0.visitor.is_empty() {
            self.0.visitor = visitor;
        }
    }

    fn note(&mut self, asked: Asked, visitor: &'static str) -> Result<(), Error> {
        self.meet(visitor);
        self.0.asked.push(asked);
        if self.0.asked.len() < MAX_REQUESTS {
            Ok(())
        } else {
            Err(no_value())
        }
    }

    fn stop(mut self, asked: Asked, visitor: &'static str) -> Error {
        self.note(asked, visitor).err().unwrap_or_else(no_value)
    }
}

fn no_value() -> Error {
    Error::custom("there is no value")
}

macro_rules! stop_at {
    ($($asked:ident: $($method:ident($($parameter:ty),*))*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $(_: $parameter,)* _: V) -> Result<V::Value, Error> {
            Err(self.stop(Asked::$asked, std::any::type_name::<V>()))
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Prober<'_> {
    type Error = Error;

    stop_at! {
        Boolean: deserialize_bool();
        Integer: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64()
            deserialize_i128() deserialize_u8() deserialize_u16() deserialize_u32()
            deserialize_u64() deserialize_u128();
        Number: deserialize_f32() deserialize_f64();
        Text: deserialize_char() deserialize_str() deserialize_string() deserialize_identifier();
        List: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize);
        Map: deserialize_map();
        Anything: deserialize_bytes() deserialize_byte_buf() deserialize_unit()
            deserialize_unit_struct(&'static str) deserialize_ignored_any()
            deserialize_enum(&'static str, &'static [&'static str]);
    }

    /// Gives bytes that are no text, for which an untagged enum has an error that names it.
    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        self.note(Asked::Anything, std::any::type_name::<V>())?;
        visitor.visit_bytes(b"\xff")
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        self.note(Asked::Optional, std::any::type_name::<V>())?;
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        mut self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.meet(std::any::type_name::<V>());
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        self.note(Asked::List, std::any::type_name::<V>())?;
        visitor.visit_seq(OneItem(Some(self)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Error> {
        Err(self.stop(Asked::Fields(fields), std::any::type_name::<V>()))
    }
}

struct OneItem<'p>(Option<Prober<'p>>);

impl<'de> SeqAccess<'de> for OneItem<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.0.take().map(|item| seed.deserialize(item)).transpose()
    }
}

impl Asked {
    pub fn types(self) -> JsonTypes {
        match self {
            Self::Anything | Self::Optional => JsonTypes::ALL,
            Self::Boolean => JsonTypes::BOOLEAN,
            Self::Integer | Self::Number => JsonTypes::NUMBER,
            Self::Text => JsonTypes::STRING,
            Self::List => JsonTypes::ARRAY,
            Self::Map => JsonTypes::OBJECT,
            Self::Fields(_) => JsonTypes::CONTAINER,
        }
    }
}

impl Shape {
    /// All the values that code may take which asks for this.
    pub(super) fn of_asked(asked: &[Asked]) -> Self {
        match asked {
            [] | [Asked::Anything, ..] => Self::unknown(),
            [Asked::Optional, rest @ ..] => Self::of_asked(rest).nullable(),
            [Asked::Boolean, ..] => Self::boolean(),
            [Asked::Integer, ..] => Self::integer(),
            [Asked::Number, ..] => Self::number(),
            [Asked::Text, ..] => Self::string(),
            [Asked::List, rest @ ..] => Self::array(Self::of_asked(rest)),
            [Asked::Map | Asked::Fields(_), ..] => Self::map(Self::unknown()),
        }
    }

    /// What to publish in place of this shape, if code that asks for `asked` would refuse every
    /// value of it.
    pub(super) fn corrected(&self, asked: &[Asked]) -> Option<Self> {
        let (first, rest) = asked.split_first()?;
        match (first, self.kind()) {
            (Asked::Optional, _) => self.corrected(rest),
            (Asked::List, NodeKind::Array(array)) if array.prefix.is_empty() => {
                let items = array.items.corrected(rest)?;
                Some(self.clone().edit(|node| {
                    if let NodeKind::Array(array) = &mut node.kind {
                        array.items = items;
                    }
                }))
            }
            (Asked::Fields(names), NodeKind::Object(object)) => with_keys(object, names),
            _ if self.possible_types().has(first.types()) => None,
            _ => Some(Self::of_asked(asked)),
        }
    }

    /// `published`, for code that converts its values into those of this shape.
    pub(super) fn converted_from(self, published: Self) -> Self {
        published.edit(|node| {
            node.notes.clone_from(&self.node.notes);
            node.nullable = self.node.nullable;
            node.repairs = self.node.repairs;
            node.secret = self.has_node(|inner| inner.secret);
            node.converted = Some(self);
        })
    }
}

/// An object with the keys `names`, if `object` publishes any other.
fn with_keys(object: &Object, names: &[&str]) -> Option<Shape> {
    if object.published().all(|it| names.contains(&&*it.name)) {
        return None;
    }
    let property = |name: &&str| match object.property(name) {
        Some(known) => (*known.name == **name).then(|| known.clone()),
        None => Some(Property::optional(name, Shape::unknown())),
    };
    let properties = names.iter().filter_map(property).collect();
    Some(NodeKind::Object(Object::new(properties, object.extra.clone())).into())
}
