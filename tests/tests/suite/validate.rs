//! Rules that are code, and traits written by hand.

use contract_core::prelude::*;
use contract_core::{Class, Context, Decoder, Rejected, Violation};
use contract_tests::harness::check_ruled_input;
use contract_tests::issues;

use crate::{contracts, invariant};

fn lower_case(text: &str) -> Result<(), String> {
    if text == text.to_lowercase() {
        Ok(())
    } else {
        Err(format!("write {text} in lower case"))
    }
}

fn in_order(span: &Span) -> Result<(), Violation> {
    if span.start <= span.end {
        Ok(())
    } else {
        Err(Violation::new("must not be before `start`").at("end"))
    }
}

fn no_gaps(plan: &Plan) -> Result<(), Vec<Violation>> {
    let gaps = plan
        .spans
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| pair[0].end != pair[1].start);
    let gaps = Vec::from_iter(gaps.map(|(at, _)| {
        Violation::new("must be the end before it")
            .at("spans")
            .at(at + 1)
            .at("start")
    }));
    if gaps.is_empty() { Ok(()) } else { Err(gaps) }
}

contracts! {
    #[contract(validate = in_order)]
    struct Span { start: u8, end: u8 }
    struct Booking { #[contract(validate = lower_case)] name: String, spans: Vec<Span>, size: u8 }
    #[contract(validate = no_gaps)]
    struct Plan { spans: Vec<Span> }
    struct Login { #[contract(secret, validate = lower_case, length(min = 3), pattern = "^\\w+$")] password: String }
}

invariant! {
    check_ruled;
    hooks: Booking,
}

#[test]
fn rules_report_at_their_path_beside_other_issues() {
    let result = Booking::from_json(
        r#"{"name": "A", "spans": [{"start": 1, "end": 1}, {"start": 2, "end": 1}], "size": -1}"#,
    );
    assert_eq!(
        issues(&result),
        ["/name custom", "/size too_small", "/spans/1/end custom"]
    );
    let gaps = Plan::from_json(
        r#"{"spans": [{"start": 1, "end": 2}, {"start": 3, "end": 4}, {"start": 5, "end": 6}]}"#,
    );
    assert_eq!(
        issues(&gaps),
        ["/spans/1/start custom", "/spans/2/start custom"]
    );
}

#[test]
fn rules_hold_for_outputs_too() {
    let booking = Booking {
        name: "A".into(),
        spans: vec![Span { start: 2, end: 1 }],
        size: 1,
    };
    assert_eq!(
        issues(&booking.to_checked_value()),
        ["/name custom", "/spans/0/end custom"]
    );
}

#[test]
fn a_secret_is_in_no_message() {
    let texts = [
        r#"{"password": "Hunter2"}"#,
        r#"{"password": "Hunter2!"}"#,
        r#"{"password": ["Hunter2"]}"#,
        r#"{"pasword": "Hunter2"}"#,
        r#""{\"password\": \"Hunter2\"}""#,
        r#"{"password": Hunter2}"#,
    ];
    let output = Login {
        password: "Hunter2".into(),
    }
    .to_checked_value()
    .unwrap_err();
    for invalid in texts
        .map(|text| Login::from_json(text).unwrap_err())
        .into_iter()
        .chain([output])
    {
        let everything = format!("{invalid} {invalid:?} {}", serde_json::json!(invalid));
        assert!(!everything.contains("unter2"), "{everything}");
    }
}

#[derive(Debug, PartialEq)]
struct Even(u8);

impl Describe for Even {
    const CLASS: Class = u8::CLASS;

    fn shape(context: &mut Context) -> Shape {
        u8::shape(context).describe("An even number.")
    }
}

impl Contract for Even {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        let number: u8 = decoder.read(shape)?;
        if number.is_multiple_of(2) {
            Ok(Self(number))
        } else {
            Err(decoder.reject("send an even number"))
        }
    }
}

#[test]
fn a_hand_written_contract_takes_the_constraints_of_its_field() {
    #[derive(Contract, Debug, PartialEq)]
    struct Seats {
        #[contract(range(max = 10))]
        left: Even,
        right: Vec<Even>,
    }
    check_ruled_input::<Seats>();
    assert_eq!(
        issues(&Seats::from_json(r#"{"left": 12, "right": [2, 3]}"#)),
        ["/left too_large", "/right/1 custom"]
    );
}

#[test]
#[should_panic(expected = "must not be before `start`")]
fn the_harness_excuses_no_rule_that_it_was_not_told_of() {
    contract_tests::harness::check_input::<Span>();
}

#[test]
fn a_message_keeps_the_dots_that_it_speaks_of() {
    fn echo(refused: &Refused) -> Result<(), String> {
        Err(refused.message.clone())
    }
    #[derive(Contract, Debug)]
    #[contract(validate = echo)]
    struct Refused {
        message: String,
    }
    for (message, ending) in [
        ("must not contain ..", ": must not contain .."),
        ("must not start with .", ": must not start with ."),
        ("is taken.", ": is taken."),
        ("is taken", ": is taken."),
    ] {
        let text = Refused::from_value(&serde_json::json!({"message": message}))
            .unwrap_err()
            .to_string();
        assert!(text.ends_with(ending), "{text}");
    }
}
