//! Generated code is clean under `clippy::pedantic`, and needs no name from the prelude.
#![deny(clippy::pedantic, unused_qualifications)]

#[allow(dead_code, non_camel_case_types, unused_macros)]
#[no_implicit_prelude]
mod shadowed {
    use ::contract_core::{Contract, tool, tools};

    struct Option;
    struct Some;
    struct None;
    struct Result;
    struct Ok;
    struct Err;
    struct Box;
    struct Vec;
    struct String;
    struct Default;
    struct Into;
    struct Value;
    struct Shape;
    struct Context;
    struct bool;
    struct str;
    struct usize;
    struct f64;
    mod core {}
    mod std {}
    mod serde {}
    macro_rules! panic {
        () => {};
    }

    fn odd(number: &Level) -> ::core::result::Result<(), &'static ::core::primitive::str> {
        if number.0 % 2 == 1 {
            ::core::result::Result::Ok(())
        } else {
            ::core::result::Result::Err("even")
        }
    }

    #[derive(Contract)]
    pub struct Level(#[contract(range(max = 9))] u64, #[serde(skip)] u64);

    #[derive(Contract)]
    #[contract(strict, deserialize, json_schema, example = 1)]
    pub struct Everything<T> {
        /// Text.
        #[contract(default = "a", length(min = 1), pattern = "a")]
        text: ::std::string::String,
        #[contract(validate = odd)]
        level: Level,
        #[serde(flatten)]
        choice: Choice,
        #[serde(default, skip_serializing_if = "::core::option::Option::is_none")]
        generic: ::core::option::Option<T>,
    }

    #[derive(Contract)]
    #[serde(tag = "kind")]
    enum Choice {
        Unit,
        Named { size: u8 },
    }

    /// Doubles.
    #[tool(read_only)]
    fn double(#[contract(default = 1, range(min = 1, max = 9))] number: u16) -> u16 {
        number * 2
    }

    pub struct State(pub u8);

    #[tools]
    impl State {
        /// Reads.
        #[tool]
        fn read(&self, #[args] _input: Everything<u8>) -> u8 {
            self.0
        }
    }
}

#[test]
fn shadowed_names_change_nothing() {
    let tools = shadowed::State::toolset();
    let outcome = pollster::block_on(tools.call(
        &shadowed::State(7),
        "read",
        r#"{"level": [1], "kind": "Unit"}"#,
    ));
    assert_eq!(outcome.text(), "7");
}
