use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};

use serde_json::{Map, Value};

use crate::contract::{InputField, OutputField};
use crate::decode::{Audit, Decoder, EntryFilter, REJECTED, Rejected};
use crate::shape::{Class, Context, NodeKind, Placement, Shape, Sort};
use crate::{Contract, Describe};

fn item_shape<T: OutputField>(context: &mut Context) -> Shape {
    context.placed(Placement::Apart, T::TYPE.shape)
}

fn audit_child<T: OutputField>(audit: &mut Audit, key: &dyn std::fmt::Display, child: &T) {
    let mark = audit.mark();
    T::audit(child, audit, None);
    audit.under(mark, key);
}

macro_rules! describe_lists {
    ($([$($generics:tt)*] $list:ty, $sort:expr, $refine:expr;)*) => {$(
        impl<T: OutputField, $($generics)*> Describe for $list {
            const CLASS: Class = Class::of($sort);
            const __ITEM: Class = T::VALUE_CLASS;
            const __INNER_ITEM: Class = T::ITEM_CLASS;
            const __CHECKERS: u8 = T::CHECKERS;

            fn shape(context: &mut Context) -> Shape {
                $refine(Shape::array(item_shape::<T>(context)))
            }

            fn __encode(&self) -> Option<Value> {
                self.iter().map(T::encode).collect::<Option<_>>().map(Value::Array)
            }

            fn __audit(&self, audit: &mut Audit) {
                self.iter().enumerate().for_each(|(index, item)| audit_child(audit, &index, item));
            }
        }
    )*};
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty, $refine:expr, $add:ident, [$($bounds:tt)*];)*) => {$(
        describe_lists!([$($generics)*] $list, Sort::List, $refine;);

        impl<T: InputField + OutputField, $($generics)*> Contract for $list where $($bounds)* {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                let mut all = Self::default();
                decoder.array(shape, &mut |decoder, _, shape| {
                    all.$add(T::value(decoder, shape)?);
                    Ok(())
                })?;
                Ok(all)
            }
        }
    )*};
}

lists! {
    [] Vec<T>, std::convert::identity, push, [];
    [] VecDeque<T>, std::convert::identity, push_back, [];
    [] LinkedList<T>, std::convert::identity, push_back, [];
    [] BinaryHeap<T>, std::convert::identity, push, [T: Ord];
    [] BTreeSet<T>, Shape::unique, insert, [T: Ord];
    [S] HashSet<T, S>, Shape::unique, insert, [T: Eq + Hash, S: BuildHasher + Default];
}
#[cfg(feature = "indexmap")]
lists!([S] indexmap::IndexSet<T, S>, Shape::unique, insert, [T: Eq + Hash, S: BuildHasher + Default];);

describe_lists! {
    [] [T], Sort::List, std::convert::identity;
    [const N: usize] [T; N], Sort::List, |shape: Shape| shape.min_length(N).max_length(N);
}

impl<T: InputField + OutputField, const N: usize> Contract for [T; N] {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        let mut slots = [const { None }; N];
        decoder.array(shape, &mut |decoder, index, shape| {
            let item = T::value(decoder, shape)?;
            if let Some(slot) = slots.get_mut(index) {
                *slot = Some(item);
            }
            Ok(())
        })?;
        if slots.iter().any(Option::is_none) {
            return Err(REJECTED);
        }
        Ok(slots.map(|slot| slot.expect("every slot was just seen to be filled")))
    }
}

macro_rules! tuples {
    ($(($($index:tt $item:ident)+))*) => {$(
        impl<$($item: OutputField),+> Describe for ($($item,)+) {
            const CLASS: Class = Class::TUPLE;

            fn shape(context: &mut Context) -> Shape {
                Shape::tuple([$(item_shape::<$item>(context)),+])
            }

            fn __encode(&self) -> Option<Value> {
                Some(Value::Array(vec![$($item::encode(&self.$index)?),+]))
            }

            fn __audit(&self, audit: &mut Audit) {
                $(audit_child(audit, &$index, &self.$index);)+
            }
        }

        impl<$($item: InputField + OutputField),+> Contract for ($($item,)+) {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                let mut slots = ($(None::<$item>,)+);
                decoder.array(shape, &mut |decoder, index, shape| match index {
                    $($index => $item::item(decoder, shape, &mut slots.$index),)+
                    _ => decoder.reader.skip(),
                })?;
                Ok(($(slots.$index.ok_or(REJECTED)?,)+))
            }
        }
    )*};
}

tuples! {
    (0 A)
    (0 A 1 B)
    (0 A 1 B 2 C)
    (0 A 1 B 2 C 3 D)
    (0 A 1 B 2 C 3 D 4 E)
    (0 A 1 B 2 C 3 D 4 E 5 F)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K)
    (0 A 1 B 2 C 3 D 4 E 5 F 6 G 7 H 8 I 9 J 10 K 11 L)
}

fn map_shape(key: &Shape, value: Shape) -> Shape {
    let names = match key.kind() {
        NodeKind::Number(rules) => {
            let is_signed = rules.sure_integers.0 < 0 || rules.step.is_some();
            Some(if is_signed {
                Shape::string().with_built_in_pattern("^(0|-?[1-9][0-9]*)$", is_integer)
            } else {
                Shape::string().with_built_in_pattern("^(0|[1-9][0-9]*)$", is_natural)
            })
        }
        _ if key.to_schema() == Shape::string().to_schema() => None,
        _ => Some(key.clone()),
    };
    Shape::map(value).edit(|node| {
        if let NodeKind::Object(object) = &mut node.kind {
            (object.names, object.secret_keys) = (names, key.node.secret);
        }
    })
}

fn is_natural(text: &str) -> bool {
    let starts_well = text.starts_with(|digit| matches!(digit, '1'..='9'));
    text == "0" || (starts_well && text.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_integer(text: &str) -> bool {
    text != "-0" && is_natural(text.strip_prefix('-').unwrap_or(text))
}

fn key_text(key: &impl Describe) -> Option<String> {
    Some(match key.__encode()? {
        Value::String(text) => text,
        number => number.to_string(),
    })
}

/// Finds a key's text only if an issue needs it.
struct LazyKey<'a, K>(&'a K);

impl<K: Describe> std::fmt::Display for LazyKey<'_, K> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&key_text(self.0).unwrap_or_default())
    }
}

macro_rules! maps {
    ($([$($generics:tt)*] $map:ty, [$($bounds:tt)*];)*) => {$(
        impl<K: Describe, V: OutputField, $($generics)*> Describe for $map {
            const CLASS: Class = Class::of(Sort::Map);
            const __ITEM: Class = V::VALUE_CLASS;
            const __INNER_ITEM: Class = V::ITEM_CLASS;
            const __CHECKERS: u8 = V::CHECKERS;

            fn shape(context: &mut Context) -> Shape {
                const { assert!(K::CLASS.can_be_key(), "a map's key must be a string, an integer or an enum of names") };
                map_shape(&item_shape::<K>(context), item_shape::<V>(context))
            }

            fn __encode(&self) -> Option<Value> {
                let entries = self.iter().map(|(key, value)| Some((key_text(key)?, V::encode(value)?)));
                entries.collect::<Option<Map<_, _>>>().map(Value::Object)
            }

            fn __audit(&self, audit: &mut Audit) {
                for (key, value) in self {
                    audit_child(audit, &LazyKey(key), value);
                }
            }
        }

        impl<K: Contract, V: InputField + OutputField, $($generics)*> Contract for $map where $($bounds)* {
            fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
                let mut all = Self::default();
                decoder.object(shape, EntryFilter::Extras, &mut |decoder, _, shape, key| {
                    let (key, value) = (K::__decode_key(decoder, key), V::value(decoder, shape));
                    // Two spellings of one key, such as a member and its alias.
                    all.insert(key?, value?).map_or(Ok(()), |_| Err(decoder.repeated()))
                })?;
                Ok(all)
            }
        }
    )*};
}

maps! {
    [] BTreeMap<K, V>, [K: Ord];
    [S] HashMap<K, V, S>, [K: Eq + Hash, S: BuildHasher + Default];
}
#[cfg(feature = "indexmap")]
maps!([S] indexmap::IndexMap<K, V, S>, [K: Eq + Hash, S: BuildHasher + Default];);
