//! Which keys and items a schema evaluates, itself and through the subschemas that judge the same
//! value, and under what conditions.

use std::sync::Arc;

use serde_json::Value;

use super::draft::SchemaDraft;
use super::{Imported, Importer, MAX_DEPTH, SchemaObject, requiring};
use crate::shape::combine::intersect_all;
use crate::shape::{Assertion, Pattern, Shape, pointer_step};

/// How many subschemas, names and conditions the `unevaluated*` keywords of a document may use.
pub(super) const MAX_EVALUATION_COST: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Children {
    Keys,
    Items,
}

impl Children {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Keys => "unevaluatedProperties",
            Self::Items => "unevaluatedItems",
        }
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Condition<'j> {
    /// The value fits this branch of the `anyOf` or `oneOf` at a place.
    Branch(String, usize),
    Fits(String),
    Fails(String),
    HasKey(&'j str),
}

/// What is evaluated.
#[derive(Clone, Default)]
pub(super) struct Coverage<'j> {
    pub is_all: bool,
    pub names: Vec<&'j str>,
    pub patterns: Vec<Arc<Pattern>>,
    /// How many of the first items.
    pub prefix: usize,
    /// The places of `contains` schemas, each of which evaluates the items that fit it.
    pub contained: Vec<String>,
}

impl Coverage<'_> {
    pub fn add(&mut self, more: &Self) {
        let Self {
            is_all,
            names,
            patterns,
            prefix,
            contained,
        } = more;
        self.is_all |= is_all;
        self.names.extend(names);
        self.patterns.extend(patterns.iter().cloned());
        self.prefix = self.prefix.max(*prefix);
        self.contained.extend(contained.iter().cloned());
    }

    /// Whether it evaluates more than `known` does, names aside.
    pub fn widens(&self, known: &Self) -> bool {
        let is_known = |pattern| known.patterns.iter().any(|it| Arc::ptr_eq(it, pattern));
        !known.is_all
            && (self.is_all
                || self.prefix > known.prefix
                || !self.contained.is_empty()
                || !self.patterns.iter().all(is_known))
    }
}

/// A subschema, which evaluates only if all its conditions hold.
pub(super) struct Evaluator<'j> {
    pub conditions: Vec<Condition<'j>>,
    pub coverage: Coverage<'j>,
}

struct Search<'j, 'p> {
    start: SchemaObject<'j, 'p>,
    children: Children,
    conditions: Vec<Condition<'j>>,
    /// The places being searched. A cycle among them is refused when the import ends.
    open: Vec<String>,
    found: Vec<Evaluator<'j>>,
}

impl<'j> Importer<'j> {
    pub(super) fn evaluators(
        &mut self,
        start: SchemaObject<'j, '_>,
        children: Children,
    ) -> Imported<Vec<Evaluator<'j>>> {
        let mut search = Search {
            start,
            children,
            conditions: Vec::new(),
            open: Vec::new(),
            found: Vec::new(),
        };
        self.search(&mut search, start.place.to_owned(), None)?;
        Ok(search.found)
    }

    pub(super) fn spend(
        &mut self,
        start: SchemaObject<'_, '_>,
        children: Children,
        cost: usize,
    ) -> Imported<()> {
        let left = self.evaluation_budget.checked_sub(cost);
        let cause = || {
            format!("depends on more than the limit of {MAX_EVALUATION_COST} subschemas and names")
        };
        self.evaluation_budget = left.ok_or_else(|| start.error(children.keyword(), cause()))?;
        Ok(())
    }

    fn search(
        &mut self,
        search: &mut Search<'j, '_>,
        place: String,
        condition: Option<Condition<'j>>,
    ) -> Imported<()> {
        let map = self.at(&place).and_then(Value::as_object);
        let Some(map) = map.filter(|_| !search.open.contains(&place)) else {
            return Ok(());
        };
        if search.open.len() >= MAX_DEPTH {
            return Err(super::too_deep(&place));
        }
        let (keywords, known) = (self.keywords(map, &place), search.conditions.len());
        search.conditions.extend(condition);
        let mut below = Vec::from_iter(self.destination(keywords)?.map(|place| (place, None)));
        if below.is_empty() || !keywords.draft.ignores_ref_siblings() {
            let mut coverage = self.coverage(keywords, search.children)?;
            let is_inner = !search.open.is_empty();
            coverage.is_all |= is_inner && keywords.get(search.children.keyword()).is_some();
            let conditions = search.conditions.clone();
            self.spend(
                search.start,
                search.children,
                conditions.len() + coverage.names.len(),
            )?;
            search.found.push(Evaluator {
                conditions,
                coverage,
            });
            below.extend(applied_in_place(keywords));
        }
        self.spend(search.start, search.children, below.len())?;
        search.open.push(place);
        for (place, condition) in below {
            self.search(search, place, condition)?;
        }
        search.open.pop();
        search.conditions.truncate(known);
        Ok(())
    }

    fn coverage(
        &mut self,
        keywords: SchemaObject<'j, '_>,
        children: Children,
    ) -> Imported<Coverage<'j>> {
        let keys = |keyword| {
            let all = keywords.get(keyword).and_then(Value::as_object);
            all.into_iter().flatten().map(|(key, _)| key.as_str())
        };
        let mut coverage = Coverage::default();
        if children == Children::Keys {
            coverage.is_all = keywords.get("additionalProperties").is_some();
            coverage.names.extend(keys("properties"));
            for source in keys("patternProperties") {
                coverage
                    .patterns
                    .push(self.pattern(keywords, "patternProperties", source)?);
            }
            return Ok(coverage);
        }
        let (first, rest) = super::kinds::item_keywords(keywords);
        coverage.prefix = keywords
            .get(first)
            .and_then(Value::as_array)
            .map_or(0, Vec::len);
        coverage.is_all = keywords.get(rest).is_some();
        if keywords.get("contains").is_some() && keywords.draft >= SchemaDraft::Y2020 {
            coverage
                .contained
                .push(format!("{}/contains", keywords.place));
        }
        Ok(coverage)
    }

    /// The values for which all of `conditions` hold.
    pub(super) fn shape_of_conditions(&mut self, conditions: &[Condition<'j>]) -> Imported {
        let mut shapes = Vec::new();
        for condition in conditions {
            shapes.push(match condition {
                Condition::Branch(list, index) => self.referenced(&format!("{list}/{index}"))?,
                Condition::Fits(place) => self.referenced(place)?,
                Condition::Fails(place) => {
                    Shape::unknown().asserting(Assertion::Not(self.referenced(place)?))
                }
                Condition::HasKey(key) => requiring(vec![key]),
            });
        }
        Ok(intersect_all(&shapes))
    }
}

/// The subschemas that judge the same value, `$ref` aside. What is under `not` evaluates nothing.
fn applied_in_place<'j>(keywords: SchemaObject<'j, '_>) -> Vec<(String, Option<Condition<'j>>)> {
    let (place, mut found) = (
        |keyword: &str| format!("{}/{keyword}", keywords.place),
        Vec::new(),
    );
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let count = keywords
            .get(keyword)
            .and_then(Value::as_array)
            .map_or(0, Vec::len);
        found.extend((0..count).map(|index| {
            let condition = (keyword != "allOf").then(|| Condition::Branch(place(keyword), index));
            (format!("{}/{index}", place(keyword)), condition)
        }));
    }
    if keywords.get("if").is_some() {
        found.extend(["if", "then"].map(|it| (place(it), Some(Condition::Fits(place("if"))))));
        found.push((place("else"), Some(Condition::Fails(place("if")))));
    }
    for keyword in ["dependentSchemas", "dependencies"] {
        let rules = keywords.get(keyword).and_then(Value::as_object);
        found.extend(rules.into_iter().flatten().map(|(key, _)| {
            let place = format!("{}/{}", place(keyword), pointer_step(key));
            (place, Some(Condition::HasKey(key)))
        }));
    }
    found
}
