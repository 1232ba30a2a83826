//! What must hold besides a node's kind: `allOf`, `not`, `if` and `contains`.

use serde_json::Value;

use super::{Draft, Exporter, Schema};
use crate::shape::{Assertion, Shape};

impl Exporter<'_> {
    pub(super) fn write_assertions(&mut self, draft: &mut Draft, shape: &Shape) {
        let mut all = Vec::new();
        draft.shape = shape.clone();
        for assertion in &shape.node.also {
            let keyword = match assertion {
                Assertion::All(_) => "allOf",
                Assertion::Not(_) => "not",
                Assertion::If { .. } => "if",
                Assertion::Contains { .. } => "contains",
            };
            let is_root = self.depth == 0 && self.path.is_empty();
            let is_taken = self.subset.has(keyword) && (!is_root || self.subset.root_combinators);
            let Some(part) = is_taken.then(|| self.faithfully(assertion)).flatten() else {
                self.set_assertion_aside(draft, keyword, assertion);
                continue;
            };
            if keyword == "allOf" || draft.schema.contains_key(keyword) {
                all.push(part)
            } else {
                draft.schema.extend(part)
            }
        }
        if !all.is_empty() {
            draft.set("allOf", all);
        }
    }

    /// `None` if it would lose a rule where that could refuse valid values, as under `not`.
    fn faithfully(&mut self, assertion: &Assertion) -> Option<Schema> {
        let gaps = self.gaps.len();
        let schema = self.assertion(assertion);
        if matches!(assertion, Assertion::All(_)) || !self.has_lost_rules_since(gaps) {
            return Some(schema);
        }
        self.gaps.truncate(gaps);
        None
    }

    fn set_assertion_aside(&mut self, draft: &mut Draft, keyword: &str, assertion: &Assertion) {
        let whole = Value::from(Exporter::standard().assertion(assertion));
        let is_not = matches!(assertion, Assertion::Not(_));
        self.set_aside(draft, keyword, if is_not { &whole["not"] } else { &whole });
        if draft.shape.may_need_other_keys(assertion) {
            self.does_not_fit(&format!("has properties under `{keyword}`"));
            self.leave_open(draft);
        }
    }

    fn assertion(&mut self, assertion: &Assertion) -> Schema {
        let mut draft = Draft::of(&Shape::unknown());
        match assertion {
            Assertion::All(part) => return self.write(part),
            Assertion::Not(excluded) => draft.set("not", self.write(excluded)),
            Assertion::If {
                when,
                then,
                otherwise,
            } => {
                draft.set("if", self.write(when));
                for (keyword, part) in [("then", then), ("else", otherwise)]
                    .into_iter()
                    .filter(|(_, part)| !part.is_any())
                {
                    draft.set(keyword, self.write(part));
                }
            }
            Assertion::Contains { item, count } => {
                draft.set("contains", self.write_at("*", item));
                draft
                    .schema
                    .extend((count.min != 1).then(|| ("minContains".into(), count.min.into())));
                draft.schema.extend(
                    (count.max != usize::MAX).then(|| ("maxContains".into(), count.max.into())),
                );
            }
        }
        draft.schema
    }
}
