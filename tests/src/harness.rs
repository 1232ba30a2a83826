//! Holds a type to the invariant: what its published schema accepts is decoded unchanged, and
//! whatever else is accepted follows from a stated rule. Only a value with an unknown key may fare
//! otherwise when look-alikes are refused.

use std::cell::Cell;
use std::fmt::Debug;

use contract_core::{Code, Contract, Decoded, Invalid, Issue, Options, Shape, Stream};
use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::values::{Near, valid_without_nulls};
use crate::{issues, judge, rounds};

/// What a type declares that its schema cannot say.
#[derive(Clone, Copy, PartialEq)]
enum Declares {
    Nothing,
    Repairs,
    /// `validate`, `try_from`, a serde function or a hand-written decoder.
    Rules,
}

/// Runs `test` on `cases` inputs, the same on every run, and shrinks one that fails.
pub fn property<S: Strategy>(cases: u64, inputs: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases: rounds(cases) as u32,
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let passes = |input| {
        test(input);
        Ok(())
    };
    runner
        .run(&inputs, passes)
        .unwrap_or_else(|error| panic!("{error}"));
}

/// Runs every check, and also compares with serde in both directions.
pub fn check<T: Contract + Serialize + DeserializeOwned + PartialEq + Debug + Send + 'static>() {
    check_with_serde::<T>(Declares::Nothing);
}

/// [`check`] for a type with a rule in code, which alone may give `custom` issues.
pub fn check_ruled<
    T: Contract + Serialize + DeserializeOwned + PartialEq + Debug + Send + 'static,
>() {
    check_with_serde::<T>(Declares::Rules);
}

fn check_with_serde<
    T: Contract + Serialize + DeserializeOwned + PartialEq + Debug + Send + 'static,
>(
    declares: Declares,
) {
    let (output_judge, compared) = (judge(T::output_schema()), Cell::new(0));
    each_valid::<T>(declares, |sent, ours| {
        // Serde refuses `5.0` for an integer and knows no `#[contract(default)]`.
        let has_whole_float = [".0,", ".0}", ".0]"]
            .iter()
            .any(|end| sent.to_string().contains(end));
        if let Some(theirs) = serde_json::from_str::<T>(&sent.to_string())
            .ok()
            .filter(|_| !has_whole_float)
        {
            assert_eq!(ours, theirs, "serde reads {sent} otherwise");
            compared.set(compared.get() + 1);
        }
        let written = serde_json::to_string(&ours).expect("serde writes it");
        let written: Value = serde_json::from_str(&written).expect("it is JSON");
        assert!(
            output_judge.is_valid(&written),
            "{written} breaks {}",
            T::output_schema()
        );
        assert_eq!(ours.to_checked_value().as_ref(), Ok(&written));
    });
    assert!(compared.get() > 0, "serde accepted none of the values");
}

/// Runs every check on a type without serde impls.
pub fn check_input<T: Contract + PartialEq + Debug + Send + 'static>() {
    each_valid::<T>(Declares::Nothing, |_, _| ());
}

/// [`check_input`] for a type whose attributes allow repairs.
pub fn check_repairing<T: Contract + PartialEq + Debug + Send + 'static>() {
    each_valid::<T>(Declares::Repairs, |_, _| ());
}

/// [`check_input`] for a type with a rule in code.
pub fn check_ruled_input<T: Contract + PartialEq + Debug + Send + 'static>() {
    each_valid::<T>(Declares::Rules, |_, _| ());
}

/// The stated exceptions: a declared rule in code, and the range of the Rust type.
fn has_exception<T>(result: &Result<T, Invalid>, declares: Declares) -> bool {
    let ranges = ["in plain digits", "within ±", "-bit float"];
    let is_exception = |issue: &Issue| match issue.code() {
        Code::Custom => declares == Declares::Rules,
        _ => ranges.iter().any(|range| issue.expected().contains(range)),
    };
    result
        .as_ref()
        .is_err_and(|invalid| invalid.issues().iter().any(is_exception))
}

/// Whether some key may be a look-alike. One that is refused anyway may have any.
fn has_unknown_key<T>(result: &Result<Decoded<T>, Invalid>) -> bool {
    result.as_ref().map_or(true, |decoded| {
        !decoded.ignored.is_empty() || !decoded.undeclared.is_empty()
    })
}

fn streamed<T: Contract>(
    text: &str,
    options: &Options,
    fragment_length: usize,
) -> Result<Decoded<T>, Invalid> {
    let (mut stream, mut early) = (Stream::<T>::new(options), Vec::new());
    let characters: Vec<_> = text.chars().collect();
    for fragment in characters.chunks(fragment_length) {
        stream.push(&String::from_iter(fragment));
        early.extend_from_slice(stream.issues());
    }
    let result = stream.finish();
    let late = result.as_ref().err().map_or(&[][..], Invalid::issues);
    let is_final = |issue: &Issue| {
        late.iter()
            .any(|kept| (kept.path(), kept.code()) == (issue.path(), issue.code()))
    };
    assert!(
        early.iter().all(is_final),
        "{text}: {early:?} were not final"
    );
    result
}

fn each_valid<T: Contract + PartialEq + Debug + Send + 'static>(
    declares: Declares,
    visit: impl Fn(&Value, T),
) {
    let schema = T::input_schema();
    assert_readable(schema);
    assert!(jsonschema::meta::is_valid(schema), "{schema}");
    let (judge, imported) = (
        judge(schema),
        Shape::from_schema(schema).expect("our own schema imports"),
    );
    let (exact, lenient, valid) = (Options::default(), Options::lenient(), Cell::new(0));
    let schema_alone = Options::default().allow_lookalikes();
    property(
        250,
        (Near::new(schema), any::<bool>(), 1..24_usize),
        |(sent, is_pretty, fragment_length)| {
            let text = if is_pretty {
                format!("{sent:#}")
            } else {
                sent.to_string()
            };
            let is_valid = judge.is_valid(&sent);
            let result = T::from_json_with(&text, &schema_alone);
            let by_default = T::from_json_with(&text, &exact);
            assert!(
                by_default.is_err() || result.is_ok() || declares == Declares::Repairs,
                "refusing look-alikes let {sent} pass"
            );
            assert!(
                by_default == result || has_unknown_key(&result),
                "{sent} has only declared keys, but gave {by_default:?}"
            );
            valid.set(valid.get() + usize::from(is_valid));
            let literally = imported.check(&text, &schema_alone.clone().literal());
            assert_eq!(literally.is_ok(), is_valid, "{sent} against {schema}");
            match &result {
                Err(invalid) => {
                    assert!(
                        !is_valid || has_exception(&result, declares),
                        "{sent} fits {schema}, but: {invalid}"
                    )
                }
                Ok(decoded) if is_valid => assert_eq!(decoded.repairs, [], "{sent} was valid"),
                Ok(decoded) => {
                    let is_explained = !decoded.repairs.is_empty()
                        || valid_without_nulls(&sent, &|value| judge.is_valid(value));
                    assert!(is_explained, "{sent} breaks {schema}, but gave {decoded:?}");
                }
            }
            for options in [&exact, &lenient] {
                let (from_text, from_value) = (
                    T::from_json_with(&text, options),
                    T::from_value_with(&sent, options),
                );
                assert_eq!(
                    issues(&from_text),
                    issues(&from_value),
                    "text and Value differ on {sent}"
                );
                assert_eq!(
                    from_text.as_ref().ok(),
                    from_value.as_ref().ok(),
                    "text and Value differ on {sent}"
                );
                assert_eq!(streamed::<T>(&text, options, fragment_length), from_text);
                assert!(
                    by_default.is_err() || from_text == by_default || !is_valid,
                    "leniency changed {sent}"
                );
                if !has_exception(&from_text, declares) {
                    let interpreted = T::input_shape().decode_with(&text, options);
                    assert_eq!(
                        issues(&interpreted),
                        issues(&from_text),
                        "the type and its shape differ on {sent}"
                    );
                    assert_eq!(
                        T::input_shape().check(&text, options),
                        interpreted.map(drop),
                        "checking and decoding differ on {sent}"
                    );
                    // A schema cannot say which repairs a field allows.
                    if options == &lenient || declares != Declares::Repairs {
                        assert_eq!(
                            issues(&imported.decode_with(&text, options)),
                            issues(&from_text),
                            "the import differs on {sent}"
                        );
                    }
                }
            }
            crate::shown::assert_shown_is_what_runs::<T>(&sent);
            if let (true, Ok(decoded)) = (is_valid, result) {
                visit(&sent, decoded.value);
            }
        },
    );
    assert!(valid.get() >= 10, "too few valid values: {valid:?}");
}

/// The form that the published schema promises.
fn assert_readable(schema: &Value) {
    let map = schema.as_object().expect("no boolean stands for a schema");
    assert!(
        !map.contains_key("$schema") && !map.contains_key("title") && !schema["type"].is_array(),
        "{schema}"
    );
    assert!(
        schema["type"] == "string" || !map.contains_key("format"),
        "{schema}"
    );
    for (keyword, value) in map {
        match (keyword.as_str(), value) {
            ("properties" | "$defs", Value::Object(all)) => all.values().for_each(assert_readable),
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(all)) => {
                all.iter().for_each(assert_readable)
            }
            ("items" | "propertyNames", inner) => assert_readable(inner),
            ("additionalProperties", inner) if *inner != false => assert_readable(inner),
            _ => {}
        }
    }
}
