use std::sync::{Arc, OnceLock, Weak};

use super::{NodeKind, Shape};

/// A shape that is referred to instead of being written in place.
pub(crate) struct Target {
    pub name: Arc<str>,
    /// Empty while the shape is still being built.
    pub shape: OnceLock<Shape>,
}

impl Target {
    pub fn new(name: &str) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            shape: OnceLock::new(),
        })
    }

    pub fn link(self: &Arc<Self>) -> Shape {
        NodeKind::Link(Link(Arc::downgrade(self))).into()
    }
}

/// A reference to a [`Target`], which the root of the shape keeps alive.
#[derive(Clone)]
pub(crate) struct Link(Weak<Target>);

impl Link {
    pub fn id(&self) -> usize {
        self.0.as_ptr().addr()
    }

    pub fn name(&self) -> Arc<str> {
        self.0
            .upgrade()
            .map_or_else(|| "Unknown".into(), |target| target.name.clone())
    }

    fn finished(&self) -> Option<Shape> {
        self.0.upgrade()?.shape.get().cloned()
    }

    /// The shape referred to; one that is unfinished accepts nothing.
    pub fn shape(&self) -> Shape {
        self.finished().unwrap_or_else(|| NodeKind::Never.into())
    }
}

impl Shape {
    /// What this shape refers to, if it is a link to a finished shape.
    pub(crate) fn linked(&self) -> Option<Self> {
        match self.kind() {
            NodeKind::Link(link) => link.finished(),
            _ => None,
        }
    }

    /// The same contract with no link at the top: what the link adds is laid over its target.
    pub(crate) fn resolved(&self) -> Self {
        let mut shape = self.clone();
        // A type that is nothing but itself would never end.
        for _ in 0..128 {
            let Some(target) = shape.linked() else { break };
            let outer = shape.node;
            shape = target.edit(|node| {
                node.nullable |= outer.nullable;
                node.optional = outer.optional;
                node.secret |= outer.secret;
                if outer.secret_default.is_some() {
                    (node.notes.default, node.secret_default) =
                        (None, outer.secret_default.clone());
                }
                node.repairs = node.repairs.with(outer.repairs);
                node.also.extend(outer.also.iter().cloned());
                node.targets.extend(outer.targets.iter().cloned());
                node.notes.overlay(&outer.notes);
            });
        }
        shape
    }
}

impl super::Notes {
    /// Overrides these notes with each one that `outer` sets. Examples are appended.
    pub(crate) fn overlay(&mut self, outer: &Self) {
        if outer.name.is_some() {
            self.name.clone_from(&outer.name);
            self.type_description.clone_from(&outer.type_description);
        }
        self.description = outer.description.clone().or(self.description.take());
        self.default = outer.default.clone().or(self.default.take());
        self.examples.extend(outer.examples.iter().cloned());
        self.deprecated |= outer.deprecated;
        self.encoding = outer.encoding.clone().or(self.encoding.take());
        for (key, value) in &outer.extensions {
            self.extensions.retain(|(known, _)| known != key);
            self.extensions.push((key.clone(), value.clone()));
        }
    }
}

impl Shape {
    /// Visits every node once, with its place in a value as a JSON Pointer; `*` is any item.
    pub(crate) fn for_each_node(&self, visit: &mut dyn FnMut(&str, &Self)) {
        let mut pending = std::collections::VecDeque::from([(String::new(), self.clone())]);
        let mut seen = std::collections::HashSet::new();
        while let Some((path, shape)) = pending.pop_front() {
            visit(&path, &shape);
            let (beside, children) = (shape.beside().len(), shape.children());
            let properties = if let NodeKind::Object(object) = shape.kind() {
                &object.properties[..]
            } else {
                &[]
            };
            for (index, child) in children.into_iter().enumerate() {
                let step = index
                    .checked_sub(beside)
                    .map(|index| match properties.get(index) {
                        Some(property) => {
                            format!("/{}", super::pointer_step(&property.name))
                        }
                        None => "/*".to_owned(),
                    });
                pending.push_back((path.clone() + &step.unwrap_or_default(), child.clone()));
            }
            pending.extend(
                shape
                    .linked()
                    .filter(|target| seen.insert(target.id()))
                    .map(|target| (path, target)),
            );
        }
    }
}
