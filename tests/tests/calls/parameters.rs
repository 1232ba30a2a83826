//! What a tool's function may take and return, and what its comments tell a model.

use contract_core::prelude::*;
use contract_core::{Failure, Tool, Violation};
use pollster::block_on;
use serde_json::{Value, json};

fn called(tool: Tool, arguments: Value) -> Outcome {
    let name = tool.definition().name().to_owned();
    block_on(
        Toolset::new()
            .with(tool)
            .unwrap()
            .call(&(), &name, &arguments),
    )
}

#[test]
fn a_parameter_may_borrow() {
    /// Pick.
    #[tool]
    #[allow(clippy::needless_lifetimes, reason = "a named lifetime must work too")]
    async fn pick<'a>(
        #[contract(length(1..))] text: &'a str,
        places: &[usize],
        #[contract(default = "-")] glue: Option<&str>,
        more: Option<&[String]>,
    ) -> String {
        let picked = places.iter().map(|at| &text[*at..=*at]);
        let more = more.into_iter().flatten().map(String::as_str);
        picked.chain(more).collect::<Vec<_>>().join(glue.unwrap())
    }
    /// Trim.
    #[tool]
    fn trim(text: &str) -> &str {
        text.trim()
    }
    let sent = json!({"text": "tea", "places": [2, 0], "more": ["x"]});
    assert_eq!(called(pick_tool(), sent).text(), "a-t-x");
    let sent = json!({"text": "", "places": []});
    assert_eq!(called(pick_tool(), sent).as_str(), "invalid_arguments");
    assert_eq!(called(trim_tool(), json!({"text": " a "})).text(), "a");
}

#[test]
fn a_tool_refuses_its_arguments_with_violations() {
    fn taken(seat: u8) -> Violation {
        Violation::new("is taken; choose another")
            .at("seats")
            .at(seat)
    }
    /// One.
    #[tool]
    async fn one(seat: u8) -> Result<u8, Violation> {
        Err(taken(seat))
    }
    /// Many.
    #[tool]
    fn many(seat: u8) -> Result<u8, Vec<Violation>> {
        Err(vec![taken(seat)])
    }
    /// Mixed.
    #[tool]
    fn mixed(seat: u8) -> Result<u8, Failure> {
        Err(taken(seat))?
    }
    for tool in [one_tool(), many_tool(), mixed_tool()] {
        let outcome = called(tool, json!({"seat": 1}));
        assert_eq!(outcome.as_str(), "invalid_arguments");
        assert_eq!(
            outcome.text(),
            "Invalid arguments. Fix this and call again:\n- /seats/1: is taken; choose another."
        );
    }
}

#[test]
fn a_range_or_a_constant_states_a_constraint() {
    const CODE: &str = "^[A-Z]{3}$";
    const LONGEST: usize = 9;
    #[derive(Contract)]
    #[allow(dead_code, reason = "only its schema is read")]
    struct Review {
        #[contract(range(1..=5))]
        stars: u8,
        #[contract(range(-1.5..1.0))]
        mood: f64,
        #[contract(length(..80), pattern = CODE)]
        code: String,
        #[contract(length(1..LONGEST), each(range(..=7)))]
        days: Vec<i32>,
    }
    let properties = &Review::input_schema()["properties"];
    assert_eq!(
        properties["stars"],
        json!({"type": "integer", "minimum": 1, "maximum": 5})
    );
    let mood = &properties["mood"];
    assert_eq!(
        [mood["minimum"].as_f64(), mood["exclusiveMaximum"].as_f64()],
        [Some(-1.5), Some(1.0)]
    );
    assert_eq!(
        properties["code"],
        json!({"type": "string", "maxLength": 79, "pattern": CODE})
    );
    let days = &properties["days"];
    assert_eq!(
        [
            &days["minItems"],
            &days["maxItems"],
            &days["items"]["maximum"]
        ],
        [1, 8, 7]
    );
}

#[test]
#[should_panic(expected = "the pattern \"(\" cannot be enforced")]
fn a_constant_that_is_no_pattern_fails_where_the_tool_is_made() {
    const BROKEN: &str = "(";
    /// Find.
    #[tool]
    fn find(#[contract(pattern = BROKEN)] _text: String) {}
    find_tool::<()>();
}

/// Finds [`Row`](crate::Row)s in a [`Table`], by [the
/// syntax][syntax] of `[a](b)`, rows[0](x) or [1, 2].
///
/// <example>
/// find ten
/// find [all](rows)
/// </example>
///
/// # Arguments
///
/// * `query` - What to
///   look for.
/// * `limit`: How many.
///   - ten at most
///
/// # Errors
/// Only for maintainers.
///
/// ## Rare ones
/// Those too.
///
/// # Usage
/// ```no_run
/// # let hidden = 1;
/// find();
/// ```
/// ```sh
/// # Errors
/// ```
///
/// [syntax]: https://example.com
#[tool]
fn find(
    _query: &str,
    /** The size of a page.
     * Small is quick.
     */
    _limit: u8,
) {
}

#[test]
fn a_doc_comment_is_a_prompt() {
    let tool: Tool = find_tool();
    assert_eq!(
        tool.definition().description(),
        "Finds `Row`s in a `Table`, by the syntax of `[a](b)`, rows[0](x) or [1, 2].\n\n\
         <example>\nfind ten\nfind [all](rows)\n</example>\n\n\
         # Usage\n```no_run\nfind();\n```\n```sh\n# Errors\n```"
    );
    let properties = &tool.definition().input().to_schema()["properties"];
    assert_eq!(properties["query"]["description"], "What to look for.");
    assert_eq!(
        properties["limit"]["description"],
        "The size of a page. Small is quick.\n\nHow many.\n- ten at most"
    );
}
