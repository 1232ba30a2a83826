//! Finds the examples and defaults that break their own contract.

use crate::decode::{Options, Purpose};
use crate::issue::quote_value;
use crate::shape::Shape;

/// Calls `report` with the path and a message for each example or default that is invalid.
pub(crate) fn for_each_broken_sample(root: &Shape, report: &mut dyn FnMut(String, String)) {
    root.for_each_node(&mut |path, shape| {
        // A null default is how many generators say that there is none.
        let default = shape
            .notes()
            .default
            .iter()
            .filter(|value| !value.is_null());
        let examples = shape
            .notes()
            .examples
            .iter()
            .map(|value| ("example", value));
        for (what, value) in default.map(|value| ("default", value)).chain(examples) {
            let result = shape.interpret(value.into(), &Options::EXACT, Purpose::Default);
            if let Some(issue) = result.err().as_ref().and_then(|it| it.issues().first()) {
                let (value, wanted) = (quote_value(value), issue.expected());
                report(
                    format!("{path}{}", issue.path()),
                    format!("the {what} {value} breaks its own contract, which wants {wanted}"),
                );
            }
        }
    });
}

pub(crate) fn has_broken_samples(shape: &Shape) -> bool {
    let mut has_any = false;
    for_each_broken_sample(shape, &mut |_, _| has_any = true);
    has_any
}
