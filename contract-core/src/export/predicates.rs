//! Facts about a shape that decide how it is exported.

use crate::shape::{ArrayRules, Assertion, Extra, Length, NodeKind, NumberRules, Property, Shape};

impl Shape {
    /// Whether this is a JSON type and nothing more.
    pub(crate) fn is_bare(&self) -> bool {
        self.node.also.is_empty()
            && match self.kind() {
                NodeKind::Null | NodeKind::Boolean => true,
                NodeKind::Number(rules) => *rules == NumberRules::ANY,
                NodeKind::String(rules) => rules.is_free(),
                NodeKind::Array(ArrayRules {
                    prefix,
                    items,
                    length,
                    unique,
                }) => prefix.is_empty() && items.is_any() && *length == Length::ANY && !unique,
                NodeKind::Object(o) => {
                    o.properties.is_empty()
                        && o.patterns.is_empty()
                        && o.names.is_none()
                        && o.count == Length::ANY
                        && matches!(o.extra, Extra::Unstated)
                }
                _ => false,
            }
    }

    pub(crate) fn has_links(&self) -> bool {
        matches!(self.kind(), NodeKind::Link(_)) || self.children().into_iter().any(Self::has_links)
    }

    /// Whether `assertion` speaks of keys that closing this shape's object would shut out.
    pub(super) fn may_need_other_keys(&self, assertion: &Assertion) -> bool {
        let mut pending = match assertion {
            Assertion::All(part) => vec![part],
            Assertion::If {
                then, otherwise, ..
            } => vec![then, otherwise],
            Assertion::Not(_) | Assertion::Contains { .. } => return false,
        };
        while let Some(part) = pending.pop() {
            let is_known = |property: &Property| matches!(self.kind(), NodeKind::Object(own) if own.find(&property.name).is_some());
            match part.kind() {
                NodeKind::Link(_) => return true,
                NodeKind::Object(object) if !object.properties.iter().all(is_known) => return true,
                _ => pending.extend(part.beside()),
            }
        }
        false
    }
}
