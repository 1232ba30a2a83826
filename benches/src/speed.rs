//! Each payload, as ratios to serde_json without validation.

use std::hint::black_box;

use contract_core::{Contract, Options, Shape};
use jsonschema::json::JsonText;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::measure::{duration, heading, job, race, row};
use crate::payloads::{self, Edit, Letter, Moves, Payload, Project, Route, Search, Table, copies};

/// Each table's title, and its columns in the order of the jobs.
const TABLES: [(&str, &[&str]); 2] = [
    (
        "Derived types",
        &[
            "contract",
            "lenient",
            "3 errors",
            "serde_json + garde",
            "sonic-rs",
            "eserde",
            "eserde, 3 errors",
        ],
    ),
    (
        "Runtime shapes",
        &[
            "Value + jsonschema",
            "decode",
            "json-text",
            "check",
            "decode / Value + jsonschema",
            "check / json-text",
        ],
    ),
];

struct Measured {
    name: &'static str,
    serde_seconds: f64,
    ratios: Vec<f64>,
}

fn measure<T, Copy>(payload: &Payload) -> Measured
where
    T: Contract + DeserializeOwned + garde::Validate<Context = ()>,
    Copy: for<'de> eserde::EDeserialize<'de>,
{
    let (text, wrong) = (payload.text(), payload.with_errors());
    let (exact, lenient, schema) = (Options::default(), Options::lenient(), T::input_schema());
    let validator = jsonschema::validator_for(schema).expect("the schema is valid");
    let text_validator = jsonschema::options_for::<JsonText>()
        .build(schema)
        .expect("the schema is valid");
    let shape = Shape::from_schema(schema).expect("the schema imports");
    assert_eq!(
        T::from_json(&wrong)
            .err()
            .map(|invalid| invalid.issues().len()),
        Some(3)
    );
    let (text, wrong) = (|| black_box(text.as_str()), || black_box(wrong.as_str()));
    let times = race(&[
        job(|| serde_json::from_str::<T>(text()).unwrap()),
        job(|| T::from_json(text()).unwrap()),
        job(|| T::from_json_with(text(), &lenient).unwrap()),
        job(|| T::from_json(wrong()).err().unwrap()),
        job(|| {
            serde_json::from_str::<T>(text())
                .inspect(|value| value.validate().unwrap())
                .unwrap()
        }),
        job(|| sonic_rs::from_str::<T>(text()).unwrap()),
        job(|| eserde::json::from_str::<Copy>(text()).ok().unwrap()),
        job(|| eserde::json::from_str::<Copy>(wrong()).err().unwrap()),
        job(|| {
            serde_json::from_str::<Value>(text())
                .inspect(|value| assert!(validator.is_valid(value)))
                .unwrap()
        }),
        job(|| shape.decode(text()).unwrap()),
        job(|| {
            assert!(text_validator.is_valid(JsonText::parse(text().as_bytes()).unwrap().root()))
        }),
        job(|| shape.check(text(), &exact).unwrap()),
    ]);
    let mut ratios: Vec<_> = times[1..].iter().map(|time| time / times[0]).collect();
    if let [.., tree, decode, json_text, check] = times[..] {
        ratios.extend([decode / tree, check / json_text]);
    }
    Measured {
        name: payload.name,
        serde_seconds: times[0],
        ratios,
    }
}

pub fn run() {
    let all = [
        measure::<Edit, copies::Edit>(&payloads::small()),
        measure::<Project, copies::Project>(&payloads::nested()),
        measure::<Edit, copies::Edit>(&payloads::large_string(256 << 10)),
        measure::<Table, copies::Table>(&payloads::rows(5000)),
        measure::<Moves, copies::Moves>(&payloads::enums()),
        measure::<Search, copies::Search>(&payloads::short_lists()),
        measure::<Route, copies::Route>(&payloads::long_floats()),
        measure::<Letter, copies::Letter>(&payloads::accented_text()),
        measure::<Letter, copies::Letter>(&payloads::ascii_text()),
    ];
    let mean = |column: usize| {
        let product: f64 = all.iter().map(|each| each.ratios[column]).product();
        format!("{:.2}", product.powf(1.0 / all.len() as f64))
    };
    let mut columns = 0..0;
    for (title, names) in TABLES {
        columns = columns.end..columns.end + names.len();
        let title = format!("{title}: time as a ratio to serde_json without validation");
        heading(&title, &[&["payload", "serde_json"], names].concat());
        for each in &all {
            let ratios = each.ratios[columns.clone()]
                .iter()
                .map(|ratio| format!("{ratio:.2}"));
            row([each.name.to_owned(), duration(each.serde_seconds)]
                .into_iter()
                .chain(ratios));
        }
        row(["geometric mean".to_owned(), String::new()]
            .into_iter()
            .chain(columns.clone().map(mean)));
    }
}
