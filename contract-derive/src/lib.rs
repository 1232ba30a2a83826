//! The macros of `contract-core`, which re-exports them.
//!
//! Each macro goes through the same stages: `attr` and `model` parse, `check` finds mistakes, and
//! `expand` emits code. A mistake drops only the attribute at fault, so one build shows all of a
//! type's errors, and no follow-up errors.

#![warn(clippy::pedantic)]
#![allow(
    clippy::similar_names,
    reason = "it objects to pairs such as `field` and `fields`"
)]
#![allow(
    clippy::cast_possible_truncation,
    clippy::cast_possible_wrap,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "the code on numbers casts on purpose, within ranges that it has checked"
)]
#![allow(
    clippy::struct_excessive_bools,
    reason = "attributes are independent flags"
)]
#![allow(clippy::too_many_lines, reason = "a `quote!` reads best in one piece")]

mod attr;
mod check;
mod errors;
mod expand;
mod foreign;
mod function;
mod manifest;
mod model;
mod relations;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes a struct or enum its own JSON Schema, validator and decoder.
///
/// Doc comments become descriptions. Wire names and layout come from `#[serde(…)]`, with or
/// without a serde derive. The rules of `#[schemars(…)]`, `#[garde(…)]` and `#[validate(…)]` hold
/// too, and so does a `Deserialize` that is written by hand. Everything else is a key of
/// `#[contract(…)]`, and the manual's page `contract_core::manual::attributes` explains each:
///
/// | On | Keys |
/// |---|---|
/// | a type | `strict`, `lenient`, `name`, `description`, `example`, `extend`, `validate`, `wire`, `output`, `deserialize`, `json_schema`, `bound`, `crate` |
/// | a variant | `description`, `example`, `deprecated`, `lenient` |
/// | a field | `default`, `nullable`, `range`, `multiple_of`, `length`, `pattern`, `format`, `unique`, `each`, `requires`, `conflicts_with`, `validate`, `semantic_bool`, `semantic_number`, `lenient`, `description`, `example`, `deprecated`, `extend`, `secret`, `wire` |
///
/// ```
/// use contract_core::prelude::*;
///
/// #[derive(Contract)]
/// struct Page {
///     /// How many to list.
///     #[contract(default = 10, range(max = 50))]
///     limit: u8,
/// }
///
/// assert_eq!(Page::input_schema()["properties"]["limit"]["maximum"], 50);
/// assert_eq!(Page::from_json("{}")?.limit, 10);
/// assert!(Page::from_json(r#"{"limit": 51}"#).is_err());
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[proc_macro_derive(Contract, attributes(contract, serde, schemars, garde, validate))]
pub fn derive_contract(input: TokenStream) -> TokenStream {
    expand::derive(parse_macro_input!(input)).into()
}

/// Adds `name_tool()` beside a function `name`, which returns that function as a `Tool`.
///
/// The doc comment is the description. The input is the parameters, which take doc comments and
/// `#[contract(…)]` as fields do, or one `#[args]` struct. A `#[context]` parameter is a reference
/// to the state that the toolset is called with, and a `#[call]` parameter is a `&Call`; neither is
/// part of the schema. The function stays callable.
///
/// Keys: `name`, `description`, `title`, `icons`, `meta`, `strict = false`, `rename_all`, `lenient`,
/// `timeout`, `outcome`, `output`, `crate`, and the MCP hints `read_only`, `destructive`, `idempotent` and
/// `open_world`, each alone or `= false`.
///
/// ```
/// use contract_core::prelude::*;
///
/// /// Greet someone.
/// #[tool(read_only)]
/// async fn greet(#[contract(length(min = 1))] name: String, #[context] word: &str) -> String {
///     format!("{word}, {name}!")
/// }
///
/// let tools = Toolset::new().with(greet_tool())?;
/// let outcome = pollster::block_on(tools.call("Hello", "greet", r#"{"name": "you"}"#));
/// assert_eq!(outcome.text(), "Hello, you!");
/// # Ok::<(), contract_core::CatalogError>(())
/// ```
#[proc_macro_attribute]
pub fn tool(attribute: TokenStream, item: TokenStream) -> TokenStream {
    function::tool(attribute.into(), parse_macro_input!(item)).into()
}

/// Adds `fn toolset() -> Toolset<Self>` to an impl block, with its `#[tool]` methods in order.
///
/// A method's `&self` is the context. A second block for the same type names its function:
/// `#[tools(toolset = admin_tools)]`.
///
/// ```
/// use contract_core::prelude::*;
///
/// struct Shelf(Vec<String>);
///
/// #[tools]
/// impl Shelf {
///     /// Count the books whose titles have a word.
///     #[tool(read_only)]
///     fn count(&self, word: String) -> usize {
///         self.0.iter().filter(|title| title.contains(&word)).count()
///     }
/// }
///
/// let (tools, shelf) = (Shelf::toolset(), Shelf(vec!["On tea".into()]));
/// assert_eq!(pollster::block_on(tools.call(&shelf, "count", r#"{"word": "tea"}"#)).text(), "1");
/// ```
#[proc_macro_attribute]
pub fn tools(attribute: TokenStream, item: TokenStream) -> TokenStream {
    function::tools(attribute.into(), parse_macro_input!(item)).into()
}
