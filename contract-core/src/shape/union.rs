use std::sync::Arc;

use serde_json::Value;

use super::{JsonLiteral, JsonTypes, Members, NodeKind, Object, Shape};

#[derive(Clone, Default)]
pub(crate) struct Union {
    pub branches: Vec<Shape>,
    /// `oneOf`: a value that fits two branches is refused.
    pub exclusive: bool,
    /// One branch for each JSON type, standing for a schema that has rules but no `type`.
    pub typeless: bool,
    /// For a Rust enum, how each branch leads to a variant.
    pub routes: Vec<Route>,
    /// In a flattened part, the branch that the whole object has already chosen.
    pub pinned: Option<usize>,
}

/// Where a branch keeps the variant of the given index.
#[derive(Clone)]
pub(crate) enum Route {
    /// The branch is an enum of unit variants.
    Members(Vec<usize>),
    /// The branch holds nothing for the variant.
    Unit(usize),
    /// The branch is the variant's content.
    Direct(usize),
    /// The content is the last property of the branch.
    Inside(usize),
    /// The content is flattened beside the tag.
    Flattened(usize),
}

/// How an object picks its branch without trying each.
pub(crate) enum Dispatch {
    None,
    /// By the value of one property. `branches` has the branch of each member of `tags`.
    Tag {
        key: Arc<str>,
        /// The key as JSON, with its colon.
        literal: JsonLiteral,
        tags: Shape,
        branches: Vec<usize>,
    },
    /// By its only key.
    Key {
        tags: Shape,
        branches: Vec<usize>,
    },
}

impl Shape {
    pub(crate) fn any_of(branches: Vec<Shape>) -> Self {
        NodeKind::Union(Union {
            branches,
            ..Union::default()
        })
        .into()
    }

    /// Found from the branches alone, so an imported union is read as the derived one is.
    pub(crate) fn dispatch(&self) -> &Dispatch {
        self.node.cache.dispatch.get_or_init(|| match self.kind() {
            NodeKind::Union(union) => find_dispatch(union).unwrap_or(Dispatch::None),
            _ => Dispatch::None,
        })
    }

    /// Whether no value can fit two branches of this union.
    pub(crate) fn has_disjoint_branches(&self) -> bool {
        let NodeKind::Union(union) = self.kind() else {
            return true;
        };
        let told_apart = match self.dispatch() {
            Dispatch::None => JsonTypes::NONE,
            _ => JsonTypes::OBJECT,
        };
        let mut taken = JsonTypes::NONE;
        union.branches.iter().all(|branch| {
            let types = branch.types().without(told_apart);
            let is_new = !taken.has(types);
            taken = taken | types;
            is_new
        })
    }
}

/// The object shapes under `shape`; `None` if it takes objects in some other way too.
fn objects_of(shape: &Shape, fuel: &mut usize) -> Option<Vec<Shape>> {
    let (mut found, mut pending) = (Vec::new(), vec![shape.clone()]);
    while let Some(shape) = pending.pop() {
        *fuel = fuel.checked_sub(1)?;
        match shape.kind() {
            NodeKind::Object(_) => found.push(shape),
            NodeKind::Union(union) => pending.extend(union.branches.iter().rev().cloned()),
            NodeKind::Link(link) => pending.push(link.shape()),
            other if other.own_types().has(JsonTypes::OBJECT) => return None,
            _ => {}
        }
    }
    Some(found)
}

fn find_dispatch(union: &Union) -> Option<Dispatch> {
    let mut fuel = 1024 + 4 * union.branches.len();
    let shapes = union
        .branches
        .iter()
        .map(|branch| objects_of(branch, &mut fuel));
    let shapes: Vec<_> = shapes.collect::<Option<_>>()?;
    let mut objects: Vec<(usize, &Object)> = Vec::new();
    for (branch, shapes) in shapes.iter().enumerate() {
        objects.extend(shapes.iter().filter_map(|shape| match shape.kind() {
            NodeKind::Object(object) => Some((branch, object)),
            _ => None,
        }));
    }
    let (_, first) = objects.first().filter(|_| !union.typeless)?;
    let by_tag = first.properties.iter().find_map(|candidate| {
        let (tags, branches) = tag_table(&objects, |object| {
            let tag = object
                .property(&candidate.name)
                .filter(|tag| tag.required)?;
            let shape = tag.shape.resolved();
            match shape.kind() {
                NodeKind::Enum(members) if !shape.node.nullable => Some(members.clone()),
                _ => None,
            }
        })?;
        // A lone object whose property is an ordinary enum has no tag.
        let is_tag = objects.len() > 1 || branches.len() == 1;
        is_tag.then(|| Dispatch::Tag {
            key: candidate.name.clone(),
            literal: candidate.literal.clone(),
            tags,
            branches,
        })
    });
    by_tag.or_else(|| {
        let (tags, branches) = tag_table(&objects, |object| match &object.properties[..] {
            [only] if only.required && object.is_closed() && object.patterns.is_empty() => {
                let mut members = Members::new([Value::from(&*only.name)]);
                members.aliases = only
                    .aliases
                    .iter()
                    .map(|alias| (alias.clone(), 0))
                    .collect();
                Some(members)
            }
            _ => None,
        })?;
        Some(Dispatch::Key { tags, branches })
    })
}

/// All tags as one enum, with the branch of each; `None` if two branches share a tag.
fn tag_table(
    objects: &[(usize, &Object)],
    tags_of: impl Fn(&Object) -> Option<Members>,
) -> Option<(Shape, Vec<usize>)> {
    let each = objects
        .iter()
        .map(|(branch, object)| Some((*branch, tags_of(object)?)));
    let each: Vec<_> = each.collect::<Option<_>>()?;
    let mut all = Members::new(
        each.iter()
            .flat_map(|(_, tags)| tags.values.iter().cloned()),
    );
    let mut branches = vec![None; all.values.len()];
    for (branch, tags) in &each {
        for value in &tags.values {
            if *branches[all.find(value)?].get_or_insert(*branch) != *branch {
                return None;
            }
        }
        for (alias, index) in &tags.aliases {
            all.aliases
                .push((alias.clone(), all.find(&tags.values[*index])?));
        }
    }
    Some((
        NodeKind::Enum(all).into(),
        branches.into_iter().flatten().collect(),
    ))
}
