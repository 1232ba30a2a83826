//! What must hold besides a node's kind: `allOf`, `not`, `if` and `contains`.

use serde_json::Value;

use super::{Exporter, NodeSchema, Schema};
use crate::shape::{Assertion, Shape};

impl Exporter<'_> {
    pub(super) fn write_assertions(&mut self, out: &mut NodeSchema, shape: &Shape) {
        let mut all = Vec::new();
        out.shape = shape.clone();
        for assertion in &shape.node.also {
            let keyword = match assertion {
                Assertion::All(_) => "allOf",
                Assertion::Not(_) => "not",
                Assertion::If { .. } => "if",
                Assertion::Contains { .. } => "contains",
            };
            let is_root = self.depth == 0 && self.path.is_empty();
            let is_taken = self.subset.has(keyword) && (!is_root || self.subset.root_combinators);
            let Some(part) = is_taken
                .then(|| self.write_assertion_exactly(assertion))
                .flatten()
            else {
                self.move_assertion_to_description(out, keyword, assertion);
                continue;
            };
            if keyword == "allOf" || out.schema.contains_key(keyword) {
                all.push(part);
            } else {
                out.schema.extend(part);
            }
        }
        if !all.is_empty() {
            out.set("allOf", all);
        }
    }

    /// `None` if a rule inside the assertion would be lost. Under `not` or `if`, a looser
    /// subschema could make the whole refuse valid values.
    fn write_assertion_exactly(&mut self, assertion: &Assertion) -> Option<Schema> {
        let losses = self.losses.len();
        let schema = self.assertion(assertion);
        if matches!(assertion, Assertion::All(_)) || !self.has_lost_rules_since(losses) {
            return Some(schema);
        }
        self.losses.truncate(losses);
        None
    }

    fn move_assertion_to_description(
        &mut self,
        out: &mut NodeSchema,
        keyword: &str,
        assertion: &Assertion,
    ) {
        let whole = Value::from(Exporter::standard().assertion(assertion));
        let is_not = matches!(assertion, Assertion::Not(_));
        self.move_to_description(out, keyword, if is_not { &whole["not"] } else { &whole });
        if out.shape.may_need_other_keys(assertion) {
            self.rule_out_strict(&format!("has properties under `{keyword}`"));
            self.leave_open(out);
        }
    }

    fn assertion(&mut self, assertion: &Assertion) -> Schema {
        let mut out = NodeSchema::of(&Shape::unknown());
        match assertion {
            Assertion::All(part) => return self.write(part),
            Assertion::Not(excluded) => out.set("not", self.write(excluded)),
            Assertion::If {
                when,
                then,
                otherwise,
            } => {
                out.set("if", self.write(when));
                for (keyword, part) in [("then", then), ("else", otherwise)]
                    .into_iter()
                    .filter(|(_, part)| !part.is_any())
                {
                    out.set(keyword, self.write(part));
                }
            }
            Assertion::Contains { item, count } => {
                out.set("contains", self.write_at("*", item));
                out.schema
                    .extend((count.min != 1).then(|| ("minContains".into(), count.min.into())));
                out.schema.extend(
                    (count.max != usize::MAX).then(|| ("maxContains".into(), count.max.into())),
                );
            }
        }
        out.schema
    }
}
