//! What is built once for a type. Nothing here is generic, so users compile none of it.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, PoisonError, RwLock};

use serde_json::Value;

use crate::shape::{Author, Context, OwnImpl, Shape, Side};

#[doc(hidden)]
pub struct Cache {
    pub(crate) input: SideCache,
    pub(crate) output: SideCache,
    author: OnceLock<Author>,
    /// Whether `author` is known to be serde's derive. Every decoded value asks, so it is one load.
    is_derived: AtomicBool,
}

pub(crate) struct SideCache {
    side: Side,
    shape: OnceLock<Shape>,
    schema: OnceLock<Value>,
}

#[doc(hidden)]
impl Cache {
    pub const fn empty() -> Self {
        Self {
            input: SideCache::empty(Side::Input),
            output: SideCache::empty(Side::Output),
            author: OnceLock::new(),
            is_derived: AtomicBool::new(false),
        }
    }

    /// Who wrote the type's own `Deserialize`. A type that has none is read as its attributes say.
    pub(crate) fn author(&self, own: Option<&OwnImpl>) -> Author {
        let find = || own.map_or(Author::SerdeDerive, OwnImpl::author);
        let author = *self.author.get_or_init(find);
        if author == Author::SerdeDerive {
            self.is_derived.store(true, Ordering::Relaxed);
        }
        author
    }

    #[inline(always)]
    pub(crate) fn is_known_to_be_derived(&self) -> bool {
        self.is_derived.load(Ordering::Relaxed)
    }

    /// For generic types, whose instances would all share one `static`.
    pub(crate) fn of(id: TypeId) -> &'static Self {
        static ALL: RwLock<BTreeMap<TypeId, &'static Cache>> = RwLock::new(BTreeMap::new());
        let known = ALL
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&id)
            .copied();
        known.unwrap_or_else(|| {
            let mut all = ALL.write().unwrap_or_else(PoisonError::into_inner);
            all.entry(id)
                .or_insert_with(|| Box::leak(Box::new(Self::empty())))
        })
    }
}

impl SideCache {
    const fn empty(side: Side) -> Self {
        Self {
            side,
            shape: OnceLock::new(),
            schema: OnceLock::new(),
        }
    }

    #[inline]
    pub fn shape(&self, describe: fn(&mut Context) -> Shape) -> &Shape {
        self.shape
            .get_or_init(|| Context::describe(self.side, describe))
    }

    pub fn schema(&self, shape: fn() -> &'static Shape) -> &Value {
        self.schema.get_or_init(|| shape().to_schema())
    }
}
