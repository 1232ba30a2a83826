//! Checks one schema against one provider's rules. This reads the JSON, because an imported shape
//! no longer shows how its schema was written.

use serde_json::Value;

use super::checks;
use super::objection::{Objection, SchemaCheck, Subschema};
use super::walk::walk;
use crate::shape::Side;
use crate::tools::dialect::Dialect;

/// Whether an entry asks for strict mode.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StrictFlag {
    Strict,
    Loose,
    Unstated,
}

/// A schema to check, with the provider and the mode to check it for.
pub(crate) struct SchemaReview<'a> {
    pub dialect: Dialect,
    pub mode: StrictFlag,
    pub side: Side,
    pub schema: &'a Value,
}

impl<'a> SchemaReview<'a> {
    pub fn loose(dialect: Dialect, side: Side, schema: &'a Value) -> Self {
        Self {
            dialect,
            mode: StrictFlag::Loose,
            side,
            schema,
        }
    }

    pub fn objections(&self) -> Vec<Objection> {
        let rules = self.dialect.rules();
        let (own, root): (_, &[SchemaCheck]) = match (self.side, rules.output_checks) {
            (Side::Input, _) => (rules.input_checks, &[checks::root_without_type]),
            (_, Some(rules)) => (rules, &[]),
            (_, None) => return Vec::new(),
        };
        let strict = |mode| {
            rules
                .strict
                .filter(|it| self.mode == mode && (mode == StrictFlag::Strict || !it.is_opt_in))
                .map(|it| it.subset)
        };
        let mut objections = Vec::new();
        walk(self.schema, &mut |schema, place| {
            let subschema = Subschema {
                dialect: self.dialect,
                subset: strict(StrictFlag::Strict).unwrap_or(rules.subset),
                stricter: strict(StrictFlag::Unstated),
                root: self.schema,
                schema,
                pointer: &place.pointer,
                position: place.position,
            };
            let found = root
                .iter()
                .chain(own)
                .chain(checks::OF_SUBSETS)
                .flat_map(|rule| rule(&subschema));
            objections.extend(found.map(|objection| objection.at(&place.path)));
        });
        objections
    }
}
