//! The bridges to schemars, in both directions.

mod aliases;

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::decode::{Decoder, Rejected};
use crate::export::Exporter;
use crate::shape::{Context, Shape};
use crate::{Contract, Describe};

/// Makes a contract of a type that has only serde's and schemars' traits.
///
/// Its schema is imported and enforced, and then serde builds the value. A value that is sent under
/// a serde alias is held to its field's rules. A pattern may be in the regex crate's syntax.
///
/// # Panics
/// When its shape is first needed, as where a tool is made, if the schema cannot be enforced.
///
/// ```
/// use std::time::Duration;
/// use contract_core::{Contract, Foreign};
///
/// let wait = Foreign::<Duration>::from_json(r#"{"secs": 2, "nanos": 0}"#)?;
/// assert_eq!(wait.as_secs(), 2);
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Foreign<T>(pub T);

impl<T: JsonSchema> Describe for Foreign<T> {
    fn shape(context: &mut Context) -> Shape {
        let settings = SchemaSettings::draft2020_12();
        let settings = if context.is_output() {
            settings.for_serialize()
        } else {
            settings.for_deserialize()
        };
        let schema = settings.into_generator().into_root_schema_for::<T>();
        Shape::of_rust_type(schema.as_value(), &format!("`{}`", T::schema_name()))
    }
}

impl<T: JsonSchema + DeserializeOwned> Contract for Foreign<T> {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        let sent = decoder.value(shape)?;
        let value = decoder.converted(shape, T::deserialize(&sent))?;
        aliases::check_aliased_values(decoder, shape, sent, |it| T::deserialize(it).is_ok())?;
        Ok(Self(value))
    }
}

impl<T> Deref for Foreign<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Foreign<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: Serialize> Serialize for Foreign<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Foreign<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for Foreign<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// The body of the `JsonSchema` impl that `#[contract(json_schema)]` emits.
pub fn json_schema<T: Describe + ?Sized>(generator: &mut SchemaGenerator) -> Schema {
    let is_output = generator.contract().is_serialize();
    let side = if is_output {
        crate::shape::Side::Output
    } else {
        crate::shape::Side::Input
    };
    let shape = Context::describe(side, T::shape);
    // The generator does not know our definitions, and could give one of its own the same name.
    let mut hasher = DefaultHasher::new();
    (std::any::type_name::<T>(), is_output).hash(&mut hasher);
    let folder = generator
        .settings()
        .definitions_path
        .trim_matches(['#', '/'])
        .to_owned();
    let mut exporter =
        Exporter::standard().defining_at(&folder, &format!("_{:08x}", hasher.finish() as u32));
    let schema = exporter.write(&shape.resolved());
    generator
        .definitions_mut()
        .extend(exporter.take_definitions());
    schema.into()
}
