//! Holds one schema to one provider's rules. Import hides how it is written, so this reads the JSON.

use serde_json::Value;

use super::checks;
use super::objection::{Fault, Rule, Spot};
use super::walk::walk;
use crate::provider::Dialect;
use crate::schema::Side;

/// Whether an entry asks for strict mode.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Strict,
    Loose,
    Unstated,
}

/// A schema, and who reads it.
pub(crate) struct Document<'a> {
    pub dialect: Dialect,
    pub mode: Mode,
    pub side: Side,
    pub schema: &'a Value,
}

impl<'a> Document<'a> {
    pub fn loose(dialect: Dialect, side: Side, schema: &'a Value) -> Self {
        Self {
            dialect,
            mode: Mode::Loose,
            side,
            schema,
        }
    }

    pub fn faults(&self) -> Vec<Fault> {
        let takes = self.dialect.provider().rules;
        let (own, root): (_, &[Rule]) = match (self.side, takes.output_rules) {
            (Side::Input, _) => (takes.input_rules, &[checks::root_without_type]),
            (_, Some(rules)) => (rules, &[]),
            (_, None) => return Vec::new(),
        };
        let strict = |mode| {
            takes
                .strict
                .filter(|_| self.mode == mode)
                .map(|it| it.subset)
        };
        let mut faults = Vec::new();
        walk(self.schema, &mut |schema, place| {
            let spot = Spot {
                dialect: self.dialect,
                subset: strict(Mode::Strict).unwrap_or(takes.subset),
                stricter: strict(Mode::Unstated),
                root: self.schema,
                schema,
                pointer: &place.pointer,
                reach: place.reach,
            };
            let found = root
                .iter()
                .chain(own)
                .chain(checks::OF_SUBSETS)
                .flat_map(|rule| rule(&spot));
            faults.extend(found.map(|fault| fault.at(&place.path)));
        });
        faults
    }
}
