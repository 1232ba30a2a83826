//! Values of more than one type: unions, null, and any value at all.

use serde_json::{Value, json};

use super::{Draft, Exporter};
use crate::shape::{JsonTypes, NodeKind, Shape, Union};

impl Exporter<'_> {
    pub(super) fn write_any(&mut self, draft: &mut Draft) {
        self.does_not_fit("takes any value");
        if self.subset.open_api {
            self.write_types(draft, JsonTypes::ALL.without(JsonTypes::NULL));
            self.gap("type", "any value is offered as a choice of types");
            draft.asides.push("any JSON value".into());
        } else if self.subset.reads_narrowly {
            self.write_types(draft, JsonTypes::ALL);
        }
    }

    /// Any value of these types.
    pub(super) fn write_types(&mut self, draft: &mut Draft, types: JsonTypes) {
        let mut branches = Vec::new();
        for (single, name) in JsonTypes::NAMED.into_iter().filter(|(t, _)| types.has(*t)) {
            let mut branch = Draft::of(&draft.shape);
            self.set_type(&mut branch, name);
            if single == JsonTypes::ARRAY && self.subset.needs_items {
                let mut items = Draft::of(&draft.shape);
                self.write_types(&mut items, JsonTypes::ALL.without(single | JsonTypes::NULL));
                branch.set("items", items.schema);
            }
            branches.push(branch.schema);
        }
        match branches.len() {
            0 => self.write_never(draft),
            1 => draft.schema.extend(branches.remove(0)),
            _ => draft.set("anyOf", branches),
        }
    }

    pub(super) fn write_never(&mut self, draft: &mut Draft) {
        self.does_not_fit("takes no value");
        if self.subset.open_api {
            self.set_type(draft, "null");
        }
        self.put(draft, "not", json!({}));
    }

    pub(super) fn write_union(&mut self, draft: &mut Draft, shape: &Shape, union: &Union) {
        let Union {
            branches,
            exclusive,
            typeless: _,
            routes: _,
            pinned: _,
        } = union;
        match &branches[..] {
            [] => return self.write_never(draft),
            [only] if shape.node.also.is_empty() && !matches!(only.kind(), NodeKind::Link(_)) => {
                return draft.schema = self.write(only);
            }
            _ => {}
        }
        let types = branches.iter().fold(JsonTypes::NONE, |types, branch| {
            types | branch.possible_types()
        });
        // A number may be an integer in each branch, and an array has its `items` there.
        let is_said_below = types == JsonTypes::NUMBER
            || (types == JsonTypes::ARRAY && self.subset.needs_items)
            || self.subset.needs_types();
        if let Some(name) = types.name().filter(|_| !is_said_below) {
            self.set_type(draft, name);
        }
        let gaps = self.gaps.len();
        let branches = Vec::from_iter(branches.iter().map(|branch| self.write(branch)));
        // Branches that have lost a rule may overlap, and `oneOf` would then refuse valid values.
        let may_overlap = self.has_lost_rules_since(gaps) && !shape.has_disjoint_branches();
        if *exclusive && self.subset.has("oneOf") && !may_overlap {
            return draft.set("oneOf", branches);
        }
        if shape.counts_branches() {
            self.set_aside(draft, "oneOf", &"exactly one alternative may fit".into());
        }
        draft.set("anyOf", branches);
    }

    /// The rules of each type side by side, with no `type`, as they were imported.
    pub(super) fn write_typeless(&mut self, draft: &mut Draft, union: &Union) {
        let has_rules = |branch: &&Shape| !branch.is_bare();
        let ruled: Vec<_> = union.branches.iter().filter(has_rules).collect();
        match ruled[..] {
            [] => self.write_any(draft),
            [only] if self.subset.needs_types() => draft.schema = self.write(only),
            _ if self.subset.needs_types()
                || ruled.iter().any(|branch| {
                    !branch.node.also.is_empty() || branch.types().name().is_none()
                }) =>
            {
                draft.set(
                    "anyOf",
                    Vec::from_iter(union.branches.iter().map(|branch| self.write(branch))),
                );
            }
            _ => {
                ruled
                    .into_iter()
                    .for_each(|branch| self.write_kind(draft, branch));
                draft.schema.retain(|keyword, _| keyword != "type");
            }
        }
    }

    pub(super) fn admit_null(&mut self, draft: &mut Draft, shape: &Shape) {
        if shape.node.also.is_empty()
            && matches!(
                shape.kind(),
                NodeKind::Any | NodeKind::Null | NodeKind::Void
            )
            && !self.subset.open_api
        {
            return;
        }
        if self.subset.open_api {
            return draft.set("nullable", true);
        }
        let null = json!({"type": "null"});
        let is_only_union = draft
            .schema
            .keys()
            .all(|keyword| keyword == "anyOf" || keyword == "type");
        let mut branches = match draft
            .schema
            .get_mut("anyOf")
            .filter(|_| is_only_union)
            .map(Value::take)
        {
            Some(Value::Array(branches)) => branches,
            _ => vec![std::mem::take(&mut draft.schema).into()],
        };
        branches.extend((!branches.contains(&null)).then_some(null));
        draft.schema.clear();
        draft.set("anyOf", branches);
    }
}
