//! A secret is in nothing that is published or said. Each secret here contains `unter2`.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use contract_core::prelude::*;
use contract_core::{Context, Decoder, Invalid, Rejected, Violation};
use serde_json::json;

#[derive(Contract, Debug, PartialEq)]
struct Login {
    user: String,
    #[contract(secret)]
    password: String,
}

fn admin() -> Login {
    let (user, password) = ("admin".into(), "hunter2".into());
    Login { user, password }
}

fn assert_unpublished(shape: &Shape) {
    let everything = format!(
        "{} {shape:?} {}",
        shape.to_schema(),
        shape.to_typescript("Shown")
    );
    assert!(!everything.contains("unter2"), "{everything}");
}

#[test]
fn a_default_that_holds_a_secret_is_used_but_not_published() {
    #[derive(Contract, Debug, PartialEq)]
    #[contract(example = json!({"login": {"user": "a", "password": "hunter2"}}))]
    struct Connect {
        #[contract(default = admin())]
        login: Login,
        #[contract(default = vec![admin()])]
        others: Vec<Login>,
        #[contract(default)]
        none: Vec<Login>,
    }
    assert_unpublished(Connect::input_shape());
    assert_eq!(
        Connect::input_schema()["properties"]["none"]["default"],
        json!([])
    );
    assert_eq!(Connect::from_json("{}").unwrap().login, admin());
}

#[test]
fn a_builder_hides_defaults_in_whatever_order_it_is_told() {
    let key = || Shape::string().default("hunter2").example("Hunter2");
    for shape in [
        Shape::object([("key", key().secret())]),
        Shape::object([(
            "key",
            Shape::string()
                .secret()
                .default("hunter2")
                .example("Hunter2"),
        )]),
        Shape::object([("key", key())]).secret(),
    ] {
        assert_unpublished(&shape);
        assert_eq!(shape.decode("{}"), Ok(json!({"key": "hunter2"})));
    }
}

#[test]
fn recursive_types_hide_their_defaults_too() {
    #[derive(Contract, Debug)]
    #[allow(dead_code)]
    struct Vault {
        #[contract(default = "hunter2")]
        key: String,
        inner: Vec<Vault>,
    }
    #[derive(Contract, Debug)]
    #[allow(dead_code)]
    struct Open {
        #[contract(secret)]
        vault: Vault,
    }
    #[derive(Contract, Debug)]
    #[allow(dead_code)]
    struct Chain {
        #[contract(default = vec![Chain { next: vec![], key: "hunter2".into() }])]
        next: Vec<Chain>,
        #[contract(secret)]
        key: String,
    }
    assert_unpublished(Open::input_shape());
    assert_unpublished(Chain::input_shape());
    assert!(Open::from_json(r#"{"vault": {"inner": [{"inner": []}]}}"#).is_ok());
    assert!(Chain::from_json(r#"{"key": "a", "next": [{"key": "b"}]}"#).is_ok());
}

fn assert_unsaid<T: std::fmt::Debug>(result: Result<T, Invalid>) {
    let invalid = result.unwrap_err();
    let everything = format!("{invalid} {invalid:?} {}", json!(invalid));
    assert!(!everything.contains("unter2"), "{everything}");
}

fn no_zero(map: &BTreeMap<String, u8>) -> Result<(), Violation> {
    match map.iter().find(|(_, count)| **count == 0) {
        Some((key, _)) => Err(Violation::new(format!("{key} is zero")).at(key)),
        None => Ok(()),
    }
}

#[test]
fn the_keys_of_a_secret_map_are_in_no_path() {
    #[derive(Contract, serde::Serialize, Debug)]
    struct Tokens {
        #[contract(secret, validate = no_zero)]
        uses: BTreeMap<String, u8>,
        #[contract(secret, default)]
        rows: BTreeMap<String, Row>,
        #[contract(secret)]
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    #[derive(Contract, serde::Serialize, Debug)]
    struct Row {
        id: u8,
    }
    for text in [
        r#"{"uses": {"hunter2": true}}"#,
        r#"{"uses": {"hunter2": 0}}"#,
        r#"{"uses": {"hunter2": 1, "hunter2": 1}}"#,
        r#"{"uses": {}, "hunter2": true}"#,
        r#"{"hunter2": 1}"#,
    ] {
        assert_unsaid(Tokens::from_json(text));
    }
    let text = r#"{"uses": {"hunter2": "1"}, "rows": {"hunter2": {"id": 1, "Hunter2": 2}}}"#;
    let mut decoded = Tokens::from_json_with(text, &Options::lenient()).unwrap();
    assert_eq!(decoded.repairs[0].path().to_string(), "/uses/(secret)");
    assert_eq!(decoded.ignored[0].to_string(), "/rows/(secret)/(secret)");
    decoded.value.uses.insert("hunter2".into(), 0);
    assert_unsaid(decoded.value.to_checked_value());
}

/// Refuses whatever it reads, and quotes it.
#[derive(Debug)]
struct Blabbing<T>(PhantomData<T>);

impl<T: Describe> Describe for Blabbing<T> {
    fn shape(context: &mut Context) -> Shape {
        T::shape(context)
    }
}

impl<T: Contract + std::fmt::Debug> Contract for Blabbing<T> {
    fn decode(decoder: &mut Decoder<'_>, shape: &Shape) -> Result<Self, Rejected> {
        let value: T = decoder.read(shape)?;
        Err(decoder.reject(format!("{value:?} will not do")))
    }
}

#[test]
fn a_rejection_is_scrubbed() {
    #[derive(Contract, Debug)]
    #[allow(dead_code)]
    struct Call {
        #[contract(secret)]
        key: Blabbing<Vec<String>>,
    }
    for text in [
        r#"{"key": ["a\"hunter2"]}"#,
        r#"{"key": "[\"hunter2\"]"}"#,
        r#"{"key": "hunter2"}"#,
    ] {
        assert_unsaid(Call::from_json(text));
        assert_unsaid(Call::from_json_with(text, &Options::lenient()));
    }
    let invalid =
        Blabbing::<Login>::from_json(r#"{"user": "ada", "password": "hunter2"}"#).unwrap_err();
    assert_eq!(
        invalid.issues()[0].expected(),
        r#"Login { user: "ada", password: "(secret)" } will not do"#
    );
}

#[test]
fn no_correction_or_excerpt_shows_a_secret() {
    let pin = Shape::object([("pin", Shape::string().secret())]);
    let message = pin.decode(r#"{"pin": 9876}"#).unwrap_err().to_string();
    assert!(
        message.contains("in quotes") && !message.contains("9876"),
        "{message}"
    );
    assert_unsaid(pin.decode(r#"{"pin": "a"}hunter2"}"#));
    assert_unsaid(Vec::<Login>::from_json(
        r#"{"user": "a", "password": "hunter2"}"#,
    ));
}

#[test]
fn a_secret_is_write_only_and_imports_as_one() {
    assert_eq!(
        Login::input_schema()["properties"]["password"]["writeOnly"],
        true
    );
    let text = json!({"type": "string", "maxLength": 1});
    for key in [
        json!({"type": "string", "maxLength": 1, "writeOnly": true}),
        json!({"type": "string", "maxLength": 1, "format": "password", "examples": ["Hunter2"]}),
        json!({"anyOf": [{"$ref": "#/$defs/key"}, {"type": "null"}], "default": "Hunter2"}),
        json!({"allOf": [text, {"writeOnly": true}]}),
    ] {
        let defined = json!({"key": {"type": "string", "maxLength": 1, "writeOnly": true}});
        let schema = json!({"type": "object", "properties": {"key": key}, "$defs": defined});
        let shape = Shape::from_schema(&schema).unwrap();
        assert_unpublished(&shape);
        assert_unsaid(shape.decode(r#"{"key": "hunter2"}"#));
    }
}

#[test]
fn a_stream_shows_no_secret_at_any_point() {
    #[derive(Contract, Debug)]
    #[allow(dead_code)]
    struct Connect {
        logins: Vec<Login>,
        #[contract(secret)]
        pins: Vec<BTreeMap<String, u32>>,
        #[contract(secret)]
        pin: u32,
        note: String,
        #[contract(secret)]
        #[serde(flatten)]
        rest: BTreeMap<String, u8>,
    }
    let text = r#"{"logins": [{"user": "a", "password": "\"hunter2"}, "hunter2", {"pasword": "hunter2"}],
        "pins": [{"hunter2]": 987}], "pin": 987, "hunter2": 1, "Hunter2": 2, "note": "Hi"}"#;
    let mut stream = contract_core::Stream::<Connect>::new(&Options::default());
    for character in text.chars() {
        stream.push(character.encode_utf8(&mut [0; 4]));
        let shown = stream.partial().to_string();
        assert!(!shown.contains("unt") && !shown.contains('9'), "{shown}");
    }
    let mask = "(secret)";
    let logins = json!([{"user": "a", "password": mask}, mask, {"pasword": mask}]);
    assert_eq!(
        *stream.partial(),
        json!({"logins": logins, "pins": mask, "pin": mask, mask: mask, "(secret) 2": mask, "note": "Hi"})
    );
}
