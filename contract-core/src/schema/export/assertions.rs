//! What must hold besides a node's kind: `allOf`, `not`, `if` and `contains`.

use super::{Draft, Exporter, Schema};
use crate::shape::{Assertion, Shape};

impl Exporter<'_> {
    pub(super) fn write_assertions(&mut self, draft: &mut Draft, shape: &Shape) {
        let mut all = Vec::new();
        for assertion in &shape.node.also {
            let keyword = match assertion {
                Assertion::All(_) => "allOf",
                Assertion::Not(_) => "not",
                Assertion::If { .. } => "if",
                Assertion::Contains { .. } => "contains",
            };
            let is_root = self.depth == 0 && self.path.is_empty();
            if !self.subset.has(keyword) || (is_root && !self.subset.root_combinators) {
                let whole = Exporter::standard().assertion(assertion);
                let inner = if keyword == "not" {
                    whole["not"].clone()
                } else {
                    whole.into()
                };
                self.set_aside(draft, keyword, &inner);
                if shape.may_need_other_keys(assertion) {
                    self.does_not_fit(&format!("has properties under `{keyword}`"));
                }
                continue;
            }
            let part = self.assertion(assertion);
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

    fn assertion(&mut self, assertion: &Assertion) -> Schema {
        let mut draft = Draft::default();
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
