use std::any::TypeId;
use std::collections::HashMap;
use std::sync::Arc;

use super::{NodeKind, Shape, Target};

/// Which way values flow through a shape.
///
/// ```
/// use contract_core::{Diff, Shape, Side};
///
/// // A wider input harms no caller, but a wider output may break a reader.
/// let (old, new) = (Shape::integer(), Shape::number());
/// assert!(!Diff::of_shapes(&old, &new, Side::Input).is_breaking());
/// assert!(Diff::of_shapes(&old, &new, Side::Output).is_breaking());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Sent to the tool.
    Input,
    /// Returned by the tool.
    Output,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placement {
    /// The type is a separate JSON value.
    Apart,
    /// The type's properties are merged into the enclosing object, so it cannot be a link.
    Flattened,
}

/// The state of describing one type: which [`Side`] is wanted, and which types are being described.
///
/// Only a hand-written [`Describe`](crate::Describe) meets it, and passes it on to its inner types.
/// The page of [`Contract`](crate::Contract) has an example.
pub struct Context {
    pub(super) side: Side,
    /// The types being described, outermost first, with a target once one is met inside itself.
    open: Vec<(TypeId, Option<Arc<Target>>)>,
    finished: HashMap<TypeId, Shape>,
    targets: Vec<Arc<Target>>,
    placement: Placement,
}

/// Only a type that is flattened into itself is opened more often than this.
const MAX_REOPENINGS: usize = 8;

impl Context {
    pub(crate) fn describe(side: Side, shape: fn(&mut Self) -> Shape) -> Shape {
        let (open, targets) = (Vec::new(), Vec::new());
        let mut context = Self {
            side,
            open,
            finished: HashMap::new(),
            targets,
            placement: Placement::Apart,
        };
        let shape = shape(&mut context).edit(|node| node.targets.append(&mut context.targets));
        // A default inside a recursive type was judged before all of the type was known.
        if !shape.node.targets.is_empty() && shape.holds_secret() {
            return shape.without_shown_secrets();
        }
        shape
    }

    /// Whether the shape is wanted as the type is written, not as it is read.
    pub fn is_output(&self) -> bool {
        self.side == Side::Output
    }

    /// Describes `T` once under `name`. A hand-written type that can contain itself needs this.
    pub fn named<T: ?Sized>(&mut self, name: &str, describe: impl Fn(&mut Self) -> Shape) -> Shape {
        self.named_by_id(typeid::of::<T>(), name, &describe)
    }

    pub(crate) fn named_by_id(
        &mut self,
        id: TypeId,
        name: &str,
        describe: &dyn Fn(&mut Self) -> Shape,
    ) -> Shape {
        if let Some(shape) = self.finished.get(&id) {
            return shape.clone();
        }
        let openings = self.open.iter().filter(|(open, _)| *open == id).count();
        if let Some((_, target)) = self.open.iter_mut().find(|(open, _)| *open == id) {
            if self.placement == Placement::Apart {
                return target.get_or_insert_with(|| Target::new(name)).link();
            }
            if openings > MAX_REOPENINGS {
                return NodeKind::Never.into();
            }
        }
        self.open.push((id, None));
        let mut shape = describe(self).named(name);
        if let Some((_, Some(target))) = self.open.pop() {
            target.shape.get_or_init(|| shape);
            shape = target.link();
            self.targets.push(target);
        }
        if openings == 0 {
            self.finished.insert(id, shape.clone());
        }
        shape
    }

    /// Describes a child of the type at hand.
    pub(crate) fn placed(
        &mut self,
        placement: Placement,
        describe: impl FnOnce(&mut Self) -> Shape,
    ) -> Shape {
        let outer = std::mem::replace(&mut self.placement, placement);
        let shape = describe(self);
        self.placement = outer;
        // Flattening takes a shape apart, and what its links lead to must outlive that.
        self.targets.extend(shape.node.targets.iter().cloned());
        shape
    }
}
