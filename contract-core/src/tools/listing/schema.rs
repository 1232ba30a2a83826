//! A shape as the schema that a provider gets: strict where it fits, else loose.

use serde_json::Value;

use super::loss::Loss;
use crate::export::{ExportedSchema, Exporter, SchemaLoss, SchemaUsage, Subset};
use crate::issue::quote;
use crate::shape::{NodeKind, Shape};
use crate::tools::dialect::Dialect;
use crate::tools::dialect::rules::StrictRules;

/// Whether one request asks for strict mode.
#[derive(Clone, Copy)]
pub(crate) enum StrictBudget {
    Off,
    /// Strict mode is on for each schema that fits. `spent` sums the `tools` strict tools so far.
    WhereItFits {
        spent: SchemaUsage,
        tools: usize,
    },
}

impl StrictBudget {
    pub fn where_it_fits() -> Self {
        Self::WhereItFits {
            spent: SchemaUsage::default(),
            tools: 0,
        }
    }

    /// The strict schema or why there is none; `None` if none is wanted.
    fn attempt(
        &mut self,
        strict: StrictRules,
        shape: &Shape,
    ) -> Option<Result<ExportedSchema, String>> {
        let Self::WhereItFits { spent, tools } = self else {
            return None;
        };
        let mut exporter = Exporter::new(strict.subset);
        let schema = exporter.object_document(shape).into();
        let over_budget = || (strict.over_budget)(&exporter.usage, spent, *tools);
        if let Some(reason) = exporter.strict_obstacle.or_else(over_budget) {
            return Some(Err(reason));
        }
        *tools += 1;
        spent.optional += exporter.usage.optional;
        spent.unions += exporter.usage.unions;
        Some(Ok(ExportedSchema {
            schema,
            is_strict: true,
            losses: exporter.losses,
        }))
    }
}

fn strict_or_else(
    dialect: Dialect,
    shape: &Shape,
    budget: &mut StrictBudget,
    loose: impl FnOnce() -> ExportedSchema,
) -> ExportedSchema {
    let strict = dialect.rules().strict;
    match strict.and_then(|strict| budget.attempt(strict, shape)) {
        Some(Ok(exported)) => exported,
        Some(Err(reason)) => {
            let (mut exported, detail) = (loose(), format!("off, because {reason}"));
            exported
                .losses
                .insert(0, SchemaLoss::of_whole("strict", detail).routine());
            exported
        }
        None => loose(),
    }
}

/// The schema of a tool's arguments. `subset` applies outside strict mode.
pub(crate) fn input_schema(
    dialect: Dialect,
    subset: &Subset,
    shape: &Shape,
    budget: &mut StrictBudget,
) -> ExportedSchema {
    let loose = || (dialect.rules().write_input)(dialect, subset, shape);
    let mut exported = strict_or_else(dialect, shape, budget, loose);
    note_keys_that_may_be_refused(dialect, shape, &mut exported.losses);
    exported
}

fn note_keys_that_may_be_refused(dialect: Dialect, shape: &Shape, losses: &mut Vec<SchemaLoss>) {
    let Some(may_refuse) = dialect.rules().may_refuse_key else {
        return;
    };
    shape.for_each_node(&mut |path, shape| {
        let NodeKind::Object(object) = shape.kind() else {
            return;
        };
        let names = object.properties.iter().map(|property| &*property.name);
        losses.extend(
            names
                .filter(|name| may_refuse(name))
                .map(|name| SchemaLoss {
                    path: path.to_owned(),
                    keyword: "properties".into(),
                    detail: format!(
                        "{} may refuse the property name {}",
                        dialect.label(),
                        quote(name)
                    ),
                    is_routine: false,
                }),
        );
    });
}

/// The schema that holds a model's final answer.
#[derive(Clone)]
pub(crate) struct AnswerSchema {
    pub schema: Value,
    pub is_strict: bool,
    pub losses: Vec<Loss>,
    /// The strict budget that the answer leaves for the tools of its request.
    pub budget_left: StrictBudget,
}

/// `shape` must be an object. The losses carry `name` in place of a tool's name.
pub(crate) fn answer_schema(dialect: Dialect, name: &str, shape: &Shape) -> AnswerSchema {
    let rules = dialect.rules();
    let loose = || ExportedSchema::within(rules.answers.unwrap_or(rules.subset), shape);
    let mut budget_left = StrictBudget::where_it_fits();
    let exported = strict_or_else(dialect, shape, &mut budget_left, loose);
    if let StrictBudget::WhereItFits { tools, .. } = &mut budget_left {
        *tools = 0;
    }
    AnswerSchema {
        budget_left,
        schema: exported.schema,
        is_strict: exported.is_strict,
        losses: Loss::each_once(name, exported.losses),
    }
}
