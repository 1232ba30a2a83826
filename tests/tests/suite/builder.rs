use contract_core::prelude::*;
use contract_tests::harness::property;
use contract_tests::issues;
use contract_tests::values::Near;
use serde_json::json;

#[allow(dead_code)]
#[derive(Contract, Debug)]
#[contract(strict)]
struct Event {
    /// What it is called.
    #[contract(length(min = 1, max = 3))]
    title: String,
    #[contract(default = 1, range(min = 1, max = 9))]
    guests: i64,
    day: Option<jiff::civil::Date>,
    at: Option<jiff::Timestamp>,
    #[contract(nullable)]
    price: Option<f64>,
    #[contract(unique)]
    flags: Vec<bool>,
    place: Place,
    extra: Option<serde_json::Value>,
}

#[allow(dead_code)]
#[derive(Contract, Debug)]
#[serde(untagged)]
enum Place {
    Room(Room),
    Address { street: String },
}

#[derive(Contract, Debug)]
enum Room {
    Hall,
    Attic,
}

#[test]
fn a_built_shape_is_the_derived_one() {
    let built = Shape::object([
        (
            "title",
            Shape::string()
                .min_length(1)
                .max_length(3)
                .describe("What it is called."),
        ),
        ("guests", Shape::integer().minimum(1).maximum(9).default(1)),
        ("day", Shape::date().optional()),
        ("at", Shape::date_time().optional()),
        ("price", Shape::number().nullable()),
        ("flags", Shape::array(Shape::boolean()).unique()),
        (
            "place",
            Shape::union([
                Room::input_shape().clone(),
                Shape::object([("street", Shape::string())]),
            ]),
        ),
        ("extra", Shape::unknown().optional()),
    ])
    .strict();
    assert_eq!(&built.to_schema(), Event::input_schema());
    property(500, Near::new(Event::input_schema()), |sent| {
        assert_eq!(
            built.decode(&sent).err(),
            Event::from_value(&sent).err(),
            "{sent}"
        );
    });
}

#[test]
fn a_recursive_shape_outlives_the_one_it_came_from() {
    let schema = json!({"type": "array", "items": {"$ref": "#"}});
    let outer = Shape::object([(
        "tree",
        Shape::from_schema(&schema)
            .unwrap()
            .max_length(1)
            .describe("A tree."),
    )]);
    assert!(outer.decode(r#"{"tree": [[[], []]]}"#).is_ok());
    assert_eq!(
        issues(&outer.decode(r#"{"tree": [[1], []]}"#)),
        ["/tree too_large", "/tree/0/0 wrong_type"]
    );
}

#[test]
fn a_constraint_reaches_the_branches_that_it_suits() {
    let shape = Shape::union([
        Shape::string(),
        Shape::integer(),
        Shape::enumeration([true]),
    ])
    .min_length(2)
    .minimum(5);
    let verdicts = [r#""ab""#, r#""a""#, "5", "4", "true"].map(|text| shape.decode(text).is_ok());
    assert_eq!(verdicts, [true, false, true, false, true]);
    assert!(Shape::number().multiple_of(0).is_err());
    assert!(
        Shape::number().minimum(f64::NAN).decode("1").is_err()
            && Shape::number().maximum(f64::INFINITY).decode("1").is_ok()
    );
}

#[test]
fn an_output_is_checked_to_the_letter() {
    let shape = Shape::object([("size", Shape::integer().optional())]).lenient();
    assert!(
        shape.check_output(&json!({})).is_ok() && Shape::void().check_output(&json!(null)).is_ok()
    );
    for wrong in [json!({"size": null}), json!({"size": "1"}), json!(null)] {
        assert!(
            shape
                .check_output(&wrong)
                .unwrap_err()
                .to_string()
                .starts_with("The output breaks its contract")
        );
    }
}
