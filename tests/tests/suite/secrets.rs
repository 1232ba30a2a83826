//! A secret is in nothing that is published or said. Each secret here contains `unter2`.

use contract_core::prelude::*;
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
