//! `Result`, as serde writes it: `{"Ok": …}` or `{"Err": …}`.
//!
//! It has the traits of a field or an item, and not `Describe`, because a `Result` that a tool
//! returns means success or failure, and is no value.

use serde_json::{Value, json};

use crate::contract::{InputField, OutputField};
use crate::decode::{Audit, Decoder, REJECTED, Rejected};
use crate::shape::derived::{
    DerivedBody, DerivedData, DerivedField, DerivedItem, DerivedVariant, FieldOptions, FieldType,
    Tagging, describe,
};
use crate::shape::{Class, Context, Keys, Rereading, Shape};

fn result_shape(context: &mut Context, id: std::any::TypeId, types: [FieldType; 2]) -> Shape {
    let [ok, error] = types.map(|ty| DerivedField {
        name: "0",
        ty,
        rules: &[],
        options: &FieldOptions::NONE,
    });
    let variant = |name, field| DerivedVariant {
        names: [Some(name); 2],
        aliases: &[],
        rules: &[],
        untagged: false,
        other: false,
        body: DerivedBody::Newtype(field),
    };
    let variants = [variant("Ok", &ok), variant("Err", &error)];
    let item = DerivedItem {
        name: "",
        rules: &[],
        strict: false,
        tagging: Tagging::External,
        converted: [None; 2],
        rereading: Rereading::Needless,
        data: DerivedData::Enum(&variants),
    };
    describe(context, id, None, &item)
}

macro_rules! result_as_field {
    ($field:ident { $($reading:item)* }) => {
        #[diagnostic::do_not_recommend]
        impl<T: $field, E: $field> $field for Result<T, E> {
            const TYPE: FieldType = FieldType {
                shape: |context| result_shape(context, typeid::of::<Self>(), [T::TYPE, E::TYPE]),
                present: None,
            };
            const VALUE_CLASS: Class = Class::OBJECT_VARIANTS;
            const ITEM_CLASS: Class = Class::OTHER;
            const INNER_ITEM_CLASS: Class = Class::OTHER;
            const KEYS: &'static Keys = Keys::NONE;

            fn encode(value: &Self) -> Option<Value> {
                Some(match value {
                    Ok(value) => json!({"Ok": T::encode(value)?}),
                    Err(error) => json!({"Err": E::encode(error)?}),
                })
            }

            fn audit(value: &Self, audit: &mut Audit, key: Option<&str>) {
                let mark = audit.mark();
                match value {
                    Ok(value) => T::audit(value, audit, Some("Ok")),
                    Err(error) => E::audit(error, audit, Some("Err")),
                }
                if let Some(key) = key {
                    audit.under(mark, &key);
                }
            }

            fn skips_none(_: fn(&Self) -> bool) -> bool {
                false
            }

            $($reading)*
        }
    };
}

result_as_field!(OutputField {});
result_as_field!(InputField {
    fn of_kind(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        decoder.variant(shape, |decoder, index, content| match index {
            0 => T::value(decoder, content).map(Ok),
            _ => E::value(decoder, content).map(Err),
        })
    }

    fn value(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        decoder.typed(shape, Self::of_kind)
    }

    fn item(decoder: &mut Decoder<'_>, shape: &Shape, slot: &mut Option<Self>) -> Result<(), Rejected> {
        Self::value(decoder, shape).map(|value| *slot = Some(value))
    }

    fn property(decoder: &mut Decoder<'_>, shape: &Shape, slot: &mut Option<Self>) -> Result<(), Rejected> {
        Self::item(decoder, shape, slot)
    }

    fn sent_or_absent(slot: Option<Self>) -> Result<Self, Rejected> {
        slot.ok_or(REJECTED)
    }
});
