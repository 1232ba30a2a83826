//! Whole requests, with each tool choice, for the first tools of a listing.

use contract_core::{Dialect, ListingOptions, Outcome, RequestBuilder, ResponseFormat, Toolset};
use serde_json::{Value, json};

pub fn all(listing: &Value) -> Value {
    let tools = Toolset::forwarding(listing, |(), _, _, _| {
        Box::pin(async { Outcome::Cancelled })
    })
    .expect("a listing");
    let first = tools
        .catalog()
        .iter()
        .next()
        .expect("a tool")
        .name()
        .to_owned();
    let deferred = tools.clone().defer(|_| true);
    let providers = Dialect::ALL.iter().filter(|it| **it != Dialect::Mcp);
    let of_dialect = |&dialect: &Dialect| {
        let (format, plain) = (ResponseFormat::<Vec<u8>>::new(dialect), || {
            tools.request(dialect)
        });
        let builders = [
            plain().force(&first).one_call_at_a_time(),
            plain().require_call().system("Be brief.").max_tokens(9),
            plain().forbid_calls(),
            plain().answer(&format).max_tokens(9).stream(false),
            plain()
                .answer(&format)
                .native_answer()
                .listing(ListingOptions::new().with_strict()),
            plain().listing(
                ListingOptions::new()
                    .with_input_examples()
                    .with_output_schemas(),
            ),
            plain().listing(ListingOptions::new().portable()),
            deferred.request(dialect),
            deferred.request(dialect).search_locally(),
        ];
        let body = |builder: RequestBuilder<'_>| {
            let request = builder.build().ok()?;
            Some(request.body(&[request.user_message("Hello")]))
        };
        (
            dialect.to_string(),
            json!(Vec::from_iter(builders.into_iter().filter_map(body))),
        )
    };
    providers.map(of_dialect).collect()
}
