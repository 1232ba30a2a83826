//! What is known of one object while its entries are read.

use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};

use crate::decode::Cursor;
use crate::decode::reader::describe::HINTED_KEYS;
use crate::shape::{Object, Role, Shape};

/// Which entries of an object the caller reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EntryFilter {
    /// A struct: its own properties.
    Properties,
    /// A map: the keys that are not properties.
    Extras,
    /// The interpreter on a flattened part: its own properties, and the keys that are none.
    Part,
    /// The interpreter: everything.
    All,
}

impl From<&Object> for EntryFilter {
    /// What the interpreter reads.
    fn from(object: &Object) -> Self {
        if object.role == Role::Whole {
            Self::All
        } else {
            Self::Part
        }
    }
}

/// One pass over one object.
pub(super) struct ObjectPass<'a, 's> {
    pub shape: &'s Shape,
    pub object: &'s Object,
    pub filter: EntryFilter,
    /// How many of the first properties the caller reads.
    pub own: usize,
    pub start: Cursor<'a>,
    pub seen: SeenProperties,
    /// Keys that were sent as null and count as absent.
    pub nulls_left_out: usize,
    pub unknown_keys: Option<UnknownKeys<'a>>,
}

/// The properties that have been met, by index.
#[derive(Clone, Default)]
pub(super) struct SeenProperties {
    pub low: u64,
    high: Vec<u64>,
}

impl SeenProperties {
    /// Whether the index is new.
    #[inline]
    pub fn insert(&mut self, index: usize) -> bool {
        let word = if index < 64 {
            &mut self.low
        } else {
            self.high_word(index / 64 - 1)
        };
        let bit = 1 << (index % 64);
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    pub fn remove(&mut self, index: usize) {
        let word = if index < 64 {
            &mut self.low
        } else {
            self.high_word(index / 64 - 1)
        };
        *word &= !(1 << (index % 64));
    }

    #[cold]
    fn high_word(&mut self, at: usize) -> &mut u64 {
        self.high.resize(self.high.len().max(at + 1), 0);
        &mut self.high[at]
    }

    pub fn contains(&self, index: usize) -> bool {
        let word = if index < 64 {
            Some(&self.low)
        } else {
            self.high.get(index / 64 - 1)
        };
        word.is_some_and(|word| word & (1 << (index % 64)) != 0)
    }

    pub fn count(&self) -> usize {
        self.high
            .iter()
            .chain([&self.low])
            .map(|word| word.count_ones() as usize)
            .sum()
    }
}

/// The keys that are no property. The first few cost no allocation, and are named in hints.
#[derive(Default)]
pub(super) struct UnknownKeys<'a> {
    first: [Option<Cow<'a, str>>; HINTED_KEYS],
    rest: Option<HashSet<Cow<'a, str>>>,
    /// What becomes of each misspelt key, once that has been worked out.
    pub respellings: Option<Respellings<'a>>,
    /// The properties that an `unknown_key` issue has named as what was meant.
    pub suggested: Vec<usize>,
    /// The required properties that were sent one level too deep, each with the key that holds it.
    pub misplaced: Vec<(usize, String)>,
    /// Whether one of the keys is like a property, or has one in its value.
    pub has_suspect: bool,
}

impl<'a> UnknownKeys<'a> {
    /// Whether the key is new.
    pub fn insert(&mut self, key: Cow<'a, str>) -> bool {
        for slot in &mut self.first {
            match slot {
                Some(known) if *known == key => return false,
                Some(_) => {}
                None => return slot.replace(key).is_none(),
            }
        }
        self.rest.get_or_insert_default().insert(key)
    }

    pub fn len(&self) -> usize {
        self.named().count() + self.rest.as_ref().map_or(0, HashSet::len)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.named().any(|known| known == key)
            || self.rest.as_ref().is_some_and(|rest| rest.contains(key))
    }

    pub fn named(&self) -> impl Iterator<Item = &str> {
        self.first.iter().map_while(Option::as_deref)
    }
}

/// The keys that are still to be renamed, in the order that they were sent, each with the index of
/// its property.
pub(super) type Respellings<'a> = VecDeque<(Cow<'a, str>, usize)>;
