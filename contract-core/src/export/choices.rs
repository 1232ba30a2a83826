//! Values of more than one type: unions, null, and any value at all.

use serde_json::{Value, json};

use super::{Exporter, NodeSchema};
use crate::shape::{JsonTypes, NodeKind, Shape, Union};

impl Exporter<'_> {
    pub(super) fn write_any(&mut self, out: &mut NodeSchema) {
        self.rule_out_strict("takes any value");
        if self.subset.open_api || self.subset.is_portable {
            self.write_types(out, JsonTypes::ALL.without(JsonTypes::NULL));
            self.lose("type", "any value is offered as a choice of types");
            out.for_description.push("any JSON value".into());
        } else if self.subset.reads_narrowly {
            self.write_types(out, JsonTypes::ALL);
        }
    }

    /// Any value of these types.
    pub(super) fn write_types(&mut self, out: &mut NodeSchema, types: JsonTypes) {
        let mut branches = Vec::new();
        for (single, name) in JsonTypes::NAMED.into_iter().filter(|(t, _)| types.has(*t)) {
            let mut branch = NodeSchema::of(&out.shape);
            self.set_type(&mut branch, name);
            if single == JsonTypes::ARRAY && self.subset.needs_items {
                let mut items = NodeSchema::of(&out.shape);
                self.write_types(&mut items, JsonTypes::ALL.without(single | JsonTypes::NULL));
                branch.set("items", items.schema);
            }
            branches.push(branch.schema);
        }
        match branches.len() {
            0 => self.write_never(out),
            1 => out.schema.extend(branches.remove(0)),
            _ => out.set("anyOf", branches),
        }
    }

    pub(super) fn write_never(&mut self, out: &mut NodeSchema) {
        self.rule_out_strict("takes no value");
        if self.subset.open_api || self.subset.is_portable {
            self.set_type(out, "null");
        }
        self.put(out, "not", json!({}));
    }

    pub(super) fn write_union(&mut self, out: &mut NodeSchema, shape: &Shape, union: &Union) {
        let Union {
            branches,
            exclusive,
            typeless: _,
            routes: _,
            pinned: _,
        } = union;
        let mut branches = Vec::from_iter(branches);
        if self.subset.is_portable && shape.admits_null() && shape.types() != JsonTypes::NULL {
            branches.retain(|branch| branch.types() != JsonTypes::NULL);
            self.move_null_to_description(out);
        }
        match &branches[..] {
            [] => return self.write_never(out),
            [only] if shape.node.also.is_empty() && !matches!(only.kind(), NodeKind::Link(_)) => {
                return out.schema = self.write(only);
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
            self.set_type(out, name);
        }
        let losses = self.losses.len();
        let branches = branches
            .iter()
            .map(|branch| self.write(branch))
            .collect::<Vec<_>>();
        // Branches that have lost a rule may overlap, and `oneOf` would then refuse valid values.
        let may_overlap = self.has_lost_rules_since(losses) && !shape.has_disjoint_branches();
        if *exclusive && self.subset.has("oneOf") && !may_overlap {
            return out.set("oneOf", branches);
        }
        if shape.counts_branches() {
            self.move_to_description(out, "oneOf", &"exactly one alternative may fit".into());
        }
        out.set("anyOf", branches);
    }

    /// The rules of each type side by side, with no `type`, as they were imported.
    pub(super) fn write_typeless(&mut self, out: &mut NodeSchema, union: &Union) {
        let has_rules = |branch: &&Shape| !branch.is_bare();
        let ruled: Vec<_> = union.branches.iter().filter(has_rules).collect();
        match ruled[..] {
            [] => self.write_any(out),
            [only] if self.subset.needs_types() => out.schema = self.write(only),
            _ if self.subset.needs_types()
                || ruled.iter().any(|branch| {
                    !branch.node.also.is_empty() || branch.types().name().is_none()
                }) =>
            {
                out.set(
                    "anyOf",
                    union
                        .branches
                        .iter()
                        .map(|branch| self.write(branch))
                        .collect::<Vec<_>>(),
                );
            }
            _ => {
                for branch in ruled {
                    self.write_kind(out, branch);
                }
                out.schema.retain(|keyword, _| keyword != "type");
            }
        }
    }

    fn move_null_to_description(&mut self, out: &mut NodeSchema) {
        const OR_NULL: &str = "may be null";
        if !out.for_description.iter().any(|rule| rule == OR_NULL) {
            out.for_description.push(OR_NULL.into());
            self.lose("type", "null moved into the description");
        }
    }

    pub(super) fn admit_null(&mut self, out: &mut NodeSchema, shape: &Shape) {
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
            return out.set("nullable", true);
        }
        if self.subset.is_portable {
            return self.move_null_to_description(out);
        }
        let null = json!({"type": "null"});
        let is_only_union = out
            .schema
            .keys()
            .all(|keyword| keyword == "anyOf" || keyword == "type");
        let mut branches = match out
            .schema
            .get_mut("anyOf")
            .filter(|_| is_only_union)
            .map(Value::take)
        {
            Some(Value::Array(branches)) => branches,
            _ => vec![std::mem::take(&mut out.schema).into()],
        };
        branches.extend((!branches.contains(&null)).then_some(null));
        out.schema.clear();
        out.set("anyOf", branches);
    }
}
