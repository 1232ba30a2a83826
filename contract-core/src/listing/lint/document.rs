//! Holds one schema to one provider's rules. Import hides how it is written, so this reads the JSON.

use serde_json::Value;

use super::rules;
use super::walk::{Reach, walk};
use crate::catalog::Severity;
use crate::provider::Dialect;
use crate::schema::{Side, Subset};

/// Finds the faults of one subschema.
pub(crate) type Rule = fn(&Spot<'_>) -> Vec<Fault>;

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

/// One subschema of a [`Document`].
pub(crate) struct Spot<'a> {
    pub dialect: Dialect,
    /// What the provider holds it to, and what it would if strict mode were left to it.
    pub subset: &'static Subset,
    pub stricter: Option<&'static Subset>,
    pub root: &'a Value,
    pub schema: &'a Value,
    pub pointer: &'a str,
    pub reach: Reach,
}

impl Spot<'_> {
    pub fn is_root(&self) -> bool {
        self.pointer.is_empty()
    }

    pub fn keywords(&self) -> impl Iterator<Item = &str> {
        let entries = self.schema.as_object().into_iter().flatten();
        entries.map(|(keyword, _)| keyword.as_str())
    }
}

/// What a provider would do with a part of a tool.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    pub path: String,
    pub is_certain: bool,
    /// The message, after the providers' names.
    pub predicate: String,
}

impl Fault {
    pub fn refused(what: impl AsRef<str>) -> Self {
        Self {
            path: String::new(),
            is_certain: true,
            predicate: format!("may refuse {}", what.as_ref()),
        }
    }

    pub fn refused_if(is_refused: bool, what: &str) -> Vec<Self> {
        Vec::from_iter(is_refused.then(|| Self::refused(what)))
    }

    /// Refused in some mode or by some account.
    pub fn doubted(what: impl AsRef<str>) -> Self {
        Self {
            is_certain: false,
            ..Self::refused(what)
        }
    }

    /// Taken, but not for what it means.
    pub fn misread(what: impl AsRef<str>) -> Self {
        Self {
            path: String::new(),
            is_certain: false,
            predicate: format!("may misread {}", what.as_ref()),
        }
    }

    /// The same fault, under `path`.
    pub fn at(mut self, path: &str) -> Self {
        self.path.insert_str(0, path);
        self
    }

    pub fn severity(&self) -> Severity {
        if self.is_certain {
            Severity::Error
        } else {
            Severity::Warning
        }
    }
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
            (Side::Input, _) => (takes.input_rules, &[rules::root_without_type]),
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
                .chain(rules::OF_SUBSETS)
                .flat_map(|rule| rule(&spot));
            faults.extend(found.map(|fault| fault.at(&place.path)));
        });
        faults
    }
}
