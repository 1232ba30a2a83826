//! Costs that could grow with the schema times the input, each at two sizes of both.

use contract_core::{Definition, Options, Shape, Tool, Toolset};
use serde_json::{Value, json};

use crate::measure::{Job, duration, heading, job, race, row};

const SIZES: [usize; 2] = [1000, 10_000];

fn name(index: usize) -> String {
    format!("field_number_{index}")
}

fn properties(count: usize) -> Shape {
    Shape::object((0..count).map(|index| (name(index), Shape::integer()))).strict()
}

fn keys(count: usize, key: fn(usize) -> String) -> Value {
    Value::from_iter((0..count).map(|index| (key(index), 1)))
}

fn members(count: usize) -> Shape {
    Shape::array(Shape::enumeration((0..count).map(name)))
}

fn leniently(shape: Shape, sent: &Value) -> Job<'static> {
    let text = sent.to_string();
    job(move || {
        shape
            .decode_with(&text, &Options::lenient())
            .map_err(|invalid| invalid.to_string())
    })
}

fn idle(definition: Definition) -> Tool {
    Tool::new(definition, |_, _| async { Ok::<_, String>(Value::Null) })
}

/// A name, and the job at a size.
type Case = (&'static str, fn(usize) -> Job<'static>);

const CASES: [Case; 5] = [
    ("lenient: n properties, n unknown keys", |n| {
        leniently(
            properties(n),
            &keys(n, |index| format!("other_number_{index}")),
        )
    }),
    ("lenient: n properties, each misspelt", |n| {
        leniently(
            properties(n),
            &keys(n, |index| format!("fieldNumber{index}")),
        )
    }),
    ("lenient: n members, each misspelt", |n| {
        leniently(
            members(n),
            &json!(Vec::from_iter(
                (0..n).map(|index| name(index).to_uppercase())
            )),
        )
    }),
    ("did-you-mean: n members, n typos", |n| {
        leniently(members(n), &json!(vec!["field_numbre_77"; n]))
    }),
    ("did-you-mean: n tools, one typo", |n| {
        let tools = (0..n).fold(Toolset::new(), |tools, index| {
            let definition = Definition::new(&name(index), "A tool.", properties(0));
            tools.with(idle(definition)).expect("the names differ")
        });
        job(move || {
            pollster::block_on(tools.call(&(), "field_numbre_77", "{}"))
                .text()
                .len()
        })
    }),
];

pub fn run() {
    heading(
        "Growth with schema and input",
        &["case", "n = 1,000", "n = 10,000", "ratio"],
    );
    for (name, case) in CASES {
        let times = race(&SIZES.map(case));
        row([
            name.to_owned(),
            duration(times[0]),
            duration(times[1]),
            format!("{:.1}", times[1] / times[0]),
        ]);
    }
}
