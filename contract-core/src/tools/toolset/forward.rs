//! Tools that run elsewhere, such as on another MCP server.

use std::sync::Arc;

use serde_json::Value;

use super::Toolset;
use crate::decode::{Decoded, Input, Options};
use crate::issue::Invalid;
use crate::shape::Shape;
use crate::tools::catalog::{Catalog, CatalogError};
use crate::tools::config::{ArgKind, CallConfig};
use crate::tools::handler::{ErasedArgs, Started};
use crate::tools::listing::import::KeepFromImport;
use crate::tools::outcome::Outcome;
use crate::tools::runtime::with_json;
use crate::tools::{BoxFuture, Call, Tool};

/// Tools that run elsewhere.
impl<C: ?Sized> Toolset<C> {
    /// The tools of a listing, whose calls are checked here and then handed to `send`.
    ///
    /// `send` gets the tool's name in the listing, whatever the tool is renamed to later. It gets
    /// the arguments as they were sent, with repairs made and no default filled in. A `null` that
    /// the schema does not take is left out, and the result says so. An output that
    /// breaks its schema is [reported and passed on](Self::pass_invalid_output). A tool that cannot
    /// be read is [left out](Self::left_out). MCP clients get each tool's entry as it was written,
    /// unless you edit the tool. Hints count only once you [trust](Self::trust_hints) them.
    ///
    /// ```
    /// use contract_core::{Outcome, Toolset};
    /// use serde_json::json;
    ///
    /// let listing = json!({"tools": [{
    ///     "name": "wait",
    ///     "inputSchema": {"type": "object", "properties": {"ms": {"type": "integer"}}},
    /// }]});
    /// let remote = Toolset::forwarding(&listing, |_: &(), name, arguments, _call| {
    ///     // Make the request with your client, and read its result with `Outcome::from_mcp`.
    ///     Box::pin(async move { Outcome::success(json!(format!("{name} {arguments}"))) })
    /// })?;
    /// let tools = Toolset::new().merge("clock", remote.lenient())?;
    /// let outcome = pollster::block_on(tools.call(&(), "clock_wait", r#"{"ms": "5"}"#));
    /// assert_eq!(outcome.text(), r#"wait {"ms":5}"#);
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    ///
    /// # Errors
    /// If `listing` is no tool listing.
    #[doc(alias = "proxy")]
    pub fn forwarding(
        listing: &Value,
        send: impl for<'a> Fn(&'a C, &'a str, Value, &'a Call) -> BoxFuture<'a, Outcome>
        + Send
        + Sync
        + 'static,
    ) -> Result<Self, CatalogError>
    where
        C: Sync,
    {
        let (mut catalog, left_out) = Catalog::read_listing(listing, KeepFromImport::Entries)?;
        for definition in &mut catalog.definitions {
            definition.has_untrusted_hints = true;
        }
        let send = Arc::new(send);
        let mut config = CallConfig::new(decode_for_forwarding, ArgKind::Forwarded);
        config.inherited.passes_invalid_output = true;
        let tools = catalog
            .iter()
            .map(|definition| {
                let target = Arc::new((send.clone(), definition.name().to_owned()));
                Tool::from_parts(
                    definition.clone(),
                    config.clone(),
                    move |context, args, call| {
                        let target = target.clone();
                        with_json(args, |arguments| {
                            Started::Running(Box::pin(async move {
                                let (send, name) = &*target;
                                send(context, name, arguments, call).await
                            }))
                        })
                    },
                )
            })
            .collect::<Vec<_>>();
        let mut toolset = Self {
            catalog,
            tools,
            ..Self::new()
        };
        toolset.settings.left_out = left_out;
        Ok(toolset)
    }

    /// Why each tool of a [forwarded](Self::forwarding) listing that is not in this set could not
    /// be read. It covers the toolsets that were merged into this one.
    pub fn left_out(&self) -> &[CatalogError] {
        &self.settings.left_out
    }
}

/// The other side fills in its own defaults, and may treat a default that was sent differently.
fn decode_for_forwarding(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
) -> Result<Decoded<ErasedArgs>, Invalid> {
    Ok(shape
        .decode_for_forwarding(input, options)?
        .map(ErasedArgs::json))
}
