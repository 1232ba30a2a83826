//! The four payloads, as ratios to serde_json without validation.

use std::hint::black_box;

use contract_core::{Contract, Options};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::measure::{duration, heading, job, race, row};
use crate::payloads::{self, Edit, Payload, Project, Table, copies};

const COLUMNS: [&str; 10] = [
    "payload",
    "serde_json",
    "contract",
    "contract, lenient",
    "contract, 3 errors",
    "serde_json + garde",
    "eserde",
    "eserde, 3 errors",
    "Value + jsonschema",
    "runtime shape",
];

fn ratios<T, Copy>(payload: &Payload) -> Vec<f64>
where
    T: Contract + DeserializeOwned + garde::Validate<Context = ()>,
    Copy: for<'de> eserde::EDeserialize<'de>,
{
    let (text, wrong, lenient) = (payload.text(), payload.with_errors(), Options::lenient());
    let validator = jsonschema::validator_for(T::input_schema()).expect("the schema is valid");
    let shape = contract_core::Shape::from_schema(T::input_schema()).expect("the schema imports");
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
        job(|| eserde::json::from_str::<Copy>(text()).ok().unwrap()),
        job(|| eserde::json::from_str::<Copy>(wrong()).err().unwrap()),
        job(|| {
            serde_json::from_str::<Value>(text())
                .inspect(|value| assert!(validator.is_valid(value)))
                .unwrap()
        }),
        job(|| shape.decode(text()).unwrap()),
    ]);
    let ratios: Vec<_> = times[1..].iter().map(|time| time / times[0]).collect();
    row([payload.name.to_owned(), duration(times[0])]
        .into_iter()
        .chain(ratios.iter().map(|ratio| format!("{ratio:.2}"))));
    ratios
}

pub fn run() {
    heading(
        "Time, as a ratio to serde_json without validation",
        &COLUMNS,
    );
    let all = [
        ratios::<Edit, copies::Edit>(&payloads::small()),
        ratios::<Project, copies::Project>(&payloads::nested()),
        ratios::<Edit, copies::Edit>(&payloads::large_string(256 << 10)),
        ratios::<Table, copies::Table>(&payloads::rows(5000)),
    ];
    let mean = |column: usize| {
        format!(
            "{:.2}",
            all.iter()
                .map(|ratios| ratios[column])
                .product::<f64>()
                .powf(0.25)
        )
    };
    row(["geometric mean".to_owned(), String::new()]
        .into_iter()
        .chain((0..all[0].len()).map(mean)));
}
