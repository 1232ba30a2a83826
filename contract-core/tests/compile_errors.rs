//! Each mistake gives one error, on the offending tokens. `TRYBUILD=overwrite` renews the `.stderr` files.

#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
