//! A search of 10,000 tools, once they are indexed, beside a listing of 100.

use contract_core::{Catalog, Definition, Dialect, Shape};

use crate::measure::{duration, heading, job, race, row};

const VERBS: [&str; 10] = [
    "get", "list", "create", "update", "delete", "search", "move", "copy", "share", "export",
];
const NOUNS: [&str; 10] = [
    "file", "issue", "page", "event", "contact", "order", "invoice", "message", "branch", "table",
];

/// The words are few, so each word of a query is in a thousand tools or more.
fn catalog(count: usize) -> Catalog {
    let mut catalog = Catalog::new();
    for index in 0..count {
        let (verb, noun, service) = (VERBS[index % 10], NOUNS[index / 10 % 10], index / 100);
        let input = Shape::object([
            (format!("{noun}_id"), Shape::string()),
            ("limit".into(), Shape::integer()),
        ]);
        let description = format!("Use this to {verb} a {noun} in the account of the user.");
        let tool = Definition::new(&format!("app{service}_{verb}_{noun}"), &description, input);
        catalog.add(tool).expect("the names differ");
    }
    catalog
}

pub fn run() {
    let (few, many) = (catalog(100), catalog(10_000));
    let times = race(&[
        job(|| few.listing(Dialect::OpenAiChat).tools().to_string()),
        job(|| {
            assert_eq!(
                many.search("share a file of the user with a contact", 5)
                    .len(),
                5
            )
        }),
    ]);
    heading(
        "Search",
        &["listing 100 tools, as text", "searching 10,000", "ratio"],
    );
    row([
        duration(times[0]),
        duration(times[1]),
        format!("{:.2}", times[1] / times[0]),
    ]);
}
