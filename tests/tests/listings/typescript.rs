//! `tsc` judges the declarations too, in `judges/`.

use contract_core::prelude::*;
use contract_core::{Catalog, Definition};
use serde_json::json;

/// A part of a text.
#[allow(dead_code)]
#[derive(Contract)]
struct Section {
    #[contract(length(min = 1), default = "Untitled")]
    title: String,
    parts: Vec<Section>,
}

#[test]
fn named_types_are_declared_once_and_text_stays_text() {
    let size = Shape::enumeration(["s", "l"])
        .describe("A size.")
        .named("Size");
    let input = Shape::object([
        (
            "size",
            size.clone()
                .describe("Ends */ here.\n@deprecated not really"),
        ),
        ("a-b\"", Shape::array(size).nullable()),
        ("when", Shape::date_time().optional()),
        ("any", Shape::unknown()),
    ]);
    let mut catalog = Catalog::new();
    catalog
        .add(Definition::new("delete", "Deletes.", input).with_output(Shape::void()))
        .unwrap();
    let section = Section::input_shape();
    catalog
        .add(
            Definition::new("read-text", "", section.clone())
                .with_output(Shape::tuple([section.clone(), Shape::integer().minimum(1)])),
        )
        .unwrap();
    let expected = r#"export declare namespace files {
  /** A size. */
  export type Size = "s" | "l";

  /** A part of a text. */
  export type Section = {
    /**
     * @minLength 1
     * @default "Untitled"
     */
    title?: string;
    parts: Section[];
  };

  /**
   * Deletes.
   * @tool "delete"
   */
  export function delete_(args: {
    /**
     * Ends *\/ here.
     * \@deprecated not really
     */
    size: Size;
    "a-b\"": Size[] | null;
    /** @format date-time */
    when?: string;
    any: unknown;
  }): Promise<void>;

  /** @tool "read-text" */
  export function read_text(args: Section): Promise<[Section, (/** @integer @minimum 1 */ number)]>;
}
"#;
    assert_eq!(catalog.to_typescript(Some("files")), expected);
}

#[test]
fn long_chains_are_declared_once_unless_they_differ_at_their_end() {
    const LENGTH: usize = 300;
    let tool = |name: &str, end: &str| {
        let reference = |at: usize| json!({"$ref": format!("#/$defs/D{at}")});
        let step = |at: usize| json!({"type": "object", "properties": {"next": reference(at)}});
        let steps = (0..LENGTH).map(|at| (format!("D{at}"), step(at + 1)));
        let last = json!({"type": "object", "properties": {"end": {"type": end}}});
        let mut input = step(0);
        input["$defs"] = steps.chain([(format!("D{LENGTH}"), last)]).collect();
        json!({"name": name, "inputSchema": input})
    };
    let declared = |end| {
        let catalog =
            Catalog::from_listing(&json!({"tools": [tool("a", "string"), tool("b", end)]}));
        catalog
            .unwrap()
            .to_typescript(None)
            .matches("export type ")
            .count()
    };
    assert_eq!(declared("boolean"), 2 * declared("string"));
    assert!(declared("string") >= LENGTH);
}
