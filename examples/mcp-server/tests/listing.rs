//! What clients rely on may only change compatibly.

#[test]
fn the_tools_keep_their_contract() {
    file_tools::toolset()
        .unwrap()
        .assert_compatible("tools.json");
}
