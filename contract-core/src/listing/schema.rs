//! A shape as the schema that a provider gets: strict where it fits, else loose.

use serde_json::Value;

use super::Loss;
use crate::issue::quote;
use crate::provider::Dialect;
use crate::provider::rules::Strict;
use crate::schema::{Exporter, Gap, Usage, Written};
use crate::shape::{NodeKind, Shape};

/// Whether one request asks for strict mode.
pub(crate) enum Strictness {
    Off,
    /// With what the strict tools so far have used, and their number.
    WhereItFits {
        spent: Usage,
        tools: usize,
    },
}

impl Strictness {
    pub fn where_it_fits() -> Self {
        Self::WhereItFits {
            spent: Usage::default(),
            tools: 0,
        }
    }

    /// The strict schema or why there is none; `None` if none is wanted.
    fn attempt(&mut self, strict: Strict, shape: &Shape) -> Option<Result<Written, String>> {
        let Self::WhereItFits { spent, tools } = self else {
            return None;
        };
        let mut exporter = Exporter::new(strict.subset);
        let schema = exporter.object_document(shape).into();
        let over_budget = || (strict.over_budget)(&exporter.usage, spent, *tools);
        if let Some(reason) = exporter.misfit.or_else(over_budget) {
            return Some(Err(reason));
        }
        *tools += 1;
        spent.optional += exporter.usage.optional;
        spent.unions += exporter.usage.unions;
        Some(Ok(Written {
            schema,
            is_strict: true,
            gaps: exporter.gaps,
        }))
    }
}

fn strict_or_else(
    dialect: Dialect,
    shape: &Shape,
    strictness: &mut Strictness,
    loose: impl FnOnce() -> Written,
) -> Written {
    let strict = dialect.provider().rules.strict;
    match strict.and_then(|strict| strictness.attempt(strict, shape)) {
        Some(Ok(written)) => written,
        Some(Err(reason)) => {
            let (mut written, detail) = (loose(), format!("off, because {reason}"));
            written.gaps.insert(0, Gap::of_whole("strict", detail));
            written
        }
        None => loose(),
    }
}

/// The schema of a tool's arguments.
pub(crate) fn input_schema(
    dialect: Dialect,
    shape: &Shape,
    strictness: &mut Strictness,
) -> Written {
    let loose = || (dialect.provider().rules.write_input)(dialect, shape);
    let mut written = strict_or_else(dialect, shape, strictness, loose);
    note_doubted_keys(dialect, shape, &mut written.gaps);
    written
}

fn note_doubted_keys(dialect: Dialect, shape: &Shape, gaps: &mut Vec<Gap>) {
    let provider = dialect.provider();
    let Some(doubts) = provider.rules.doubts_key else {
        return;
    };
    shape.for_each_node(&mut |path, shape| {
        let NodeKind::Object(object) = shape.kind() else {
            return;
        };
        let names = object.properties.iter().map(|property| &*property.name);
        gaps.extend(names.filter(|name| doubts(name)).map(|name| Gap {
            path: path.to_owned(),
            keyword: "properties".into(),
            detail: format!(
                "{} may refuse the property name {}",
                provider.label,
                quote(name)
            ),
        }));
    });
}

/// The schema that holds a model's final answer.
pub(crate) struct AnswerSchema {
    pub schema: Value,
    pub is_strict: bool,
    pub losses: Vec<Loss>,
}

/// `shape` takes objects, and `name` stands in the losses where a tool's would.
pub(crate) fn answer_schema(dialect: Dialect, name: &str, shape: &Shape) -> AnswerSchema {
    let takes = dialect.provider().rules;
    let loose = || Written::within(takes.answers.unwrap_or(takes.subset), shape);
    let written = strict_or_else(dialect, shape, &mut Strictness::where_it_fits(), loose);
    AnswerSchema {
        schema: written.schema,
        is_strict: written.is_strict,
        losses: Loss::each_once(name, written.gaps),
    }
}
