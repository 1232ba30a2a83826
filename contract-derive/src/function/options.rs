//! The keys of `#[tool(…)]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Ident, LitStr, Path};

use crate::attr::{Entry, docs, entries, for_each_entry};
use crate::errors::Errors;

const KEYS: &[&str] = &[
    "name",
    "description",
    "title",
    "icons",
    "meta",
    "outcome",
    "output",
    "strict",
    "rename_all",
    "lenient",
    "timeout",
    "read_only",
    "destructive",
    "idempotent",
    "open_world",
    "crate",
];

pub struct ToolOptions {
    /// `None` if the name is an expression, whose value is known only at run time.
    pub literal_name: Option<String>,
    /// The `name` key's value, or else the function's name, for an error to underline.
    pub name_tokens: TokenStream,
    /// A function that makes the `Outcome` from whatever the tool's function returns.
    pub outcome: Option<Path>,
    /// The type whose schema a tool with an `outcome` function lists.
    output: Option<syn::Type>,
    pub lenient: bool,
    pub rename_all: Option<LitStr>,
    pub krate: Option<Path>,
    description: Option<TokenStream>,
    title: Option<Expr>,
    icons: Option<Expr>,
    meta: Option<Expr>,
    timeout: Option<Expr>,
    strict: Option<(Entry, bool)>,
    hints: Vec<(Entry, bool)>,
}

impl ToolOptions {
    pub fn parse(
        stated: TokenStream,
        attributes: &[Attribute],
        function: &Ident,
        errors: &mut Errors,
    ) -> Self {
        let mut options = Self {
            literal_name: Some(function.unraw().to_string()),
            outcome: None,
            output: None,
            name_tokens: function.to_token_stream(),
            lenient: false,
            rename_all: None,
            krate: None,
            description: docs(attributes).map(|text| quote!(__c::unwrap_doc(#text))),
            title: None,
            icons: None,
            meta: None,
            timeout: None,
            strict: None,
            hints: Vec::new(),
        };
        let before = errors.len();
        for_each_entry(
            &errors.keep(entries(stated)).unwrap_or_default(),
            errors,
            |entry, _| options.set(entry),
        );
        if options.description.is_none() && errors.len() == before {
            errors.at(function, "a model chooses a tool by its description; add a doc comment, or `description = \"…\"`");
        }
        if let (Some(_), Some(destructive)) =
            (options.hint("read_only"), options.hint("destructive"))
        {
            let message = "a `read_only` tool changes nothing, so it cannot be `destructive`; keep the one that is true";
            errors.at(&destructive.tokens, message);
        }
        if let (Some(output), None) = (&options.output, &options.outcome) {
            let message =
                "the return type is this tool's output; `output` is for a tool with `outcome = …`";
            errors.at(output, message);
        }
        // MCP's rule. A provider with a narrower rule is given a substitute name.
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        if let Some(name) = &options.literal_name
            && !((1..=128).contains(&name.len()) && name.chars().all(is_allowed))
        {
            let message =
                "MCP refuses this tool name; use 1 to 128 ASCII letters, digits, `_`, `-` or `.`";
            errors.at(&options.name_tokens, message);
        }
        options
    }

    fn set(&mut self, entry: &Entry) -> syn::Result<()> {
        match entry.name().as_str() {
            "name" => {
                self.name_tokens = entry.value::<Expr>("\"name\"")?.to_token_stream();
                self.literal_name = entry.value::<LitStr>("").ok().map(|name| name.value());
            }
            "description" => {
                if entry
                    .value::<LitStr>("")
                    .is_ok_and(|text| text.value().trim().is_empty())
                {
                    return Err(entry.error(
                        "a model chooses a tool by its description; say what this one does",
                    ));
                }
                self.description = Some(entry.value::<Expr>("\"…\"")?.to_token_stream());
            }
            "title" => self.title = Some(entry.value("\"…\"")?),
            "icons" => self.icons = Some(entry.value("json!([{\"src\": \"…\"}])")?),
            "meta" => self.meta = Some(entry.value("json!({\"key\": 1})")?),
            "outcome" => self.outcome = Some(entry.path_or_type("function")?),
            "output" => self.output = Some(entry.value("Type")?),
            "timeout" => self.timeout = Some(entry.value("Duration::from_secs(30)")?),
            "strict" => self.strict = Some((entry.clone(), entry.switch()?)),
            "rename_all" => self.rename_all = Some(entry.value("\"camelCase\"")?),
            "lenient" => self.lenient = entry.switch()?,
            "crate" => self.krate = Some(entry.path_or_type("path")?),
            "read_only" | "destructive" | "idempotent" | "open_world" => {
                self.hints.push((entry.clone(), entry.switch()?));
            }
            "annotations" => return Err(entry.error(advice_for_annotations(entry))),
            _ => return Err(entry.unknown("of `#[tool]`", KEYS)),
        }
        Ok(())
    }

    /// The entry of a hint that is stated to be true.
    fn hint(&self, key: &str) -> Option<&Entry> {
        let found = self
            .hints
            .iter()
            .find(|(hint, is_true)| hint.key == key && *is_true);
        found.map(|(hint, _)| hint)
    }

    pub fn timeout(&self) -> TokenStream {
        self.timeout
            .as_ref()
            .map_or(quote!(__c::None), |timeout| quote!(__c::Some(#timeout)))
    }

    pub fn is_strict(&self) -> bool {
        self.strict.as_ref().is_none_or(|(_, strict)| *strict)
    }

    /// Refuses `rename_all` and `strict`, which an `#[args]` struct states for itself.
    pub fn refuse_layout(&self) -> syn::Result<()> {
        if let Some(rule) = &self.rename_all {
            return Err(syn::Error::new_spanned(
                rule,
                "the `#[args]` type names its keys; use `#[serde(rename_all = …)]` there",
            ));
        }
        let message =
            "the `#[args]` type says whether it is strict; use `#[contract(strict)]` there";
        self.strict
            .as_ref()
            .map_or(Ok(()), |(entry, _)| Err(entry.error(message)))
    }

    /// A closure from the input shape to the `Definition`.
    pub fn definition(&self) -> TokenStream {
        let name = self
            .literal_name
            .as_ref()
            .map_or(self.name_tokens.clone(), ToTokens::to_token_stream);
        let hints = self
            .hints
            .iter()
            .map(|(Entry { key, .. }, value)| quote!(__hints.#key = __c::Some(#value);));
        let (icons, meta, output) = (self.icons.iter(), self.meta.iter(), self.output.iter());
        let description = self.description.clone().unwrap_or(quote!(""));
        let title = self
            .title
            .as_ref()
            .map(|title| quote!(.with_title(&(#title))));
        quote! {
            |__shape| {
                let mut __hints: __contract::Hints = __c::Default::default();
                #(#hints)*
                let __definition = __contract::Definition::new(&(#name), &(#description), __shape)
                    .with_hints(__hints)
                    #title
                    #(.with_output(::core::clone::Clone::clone(<#output as __contract::Describe>::output_shape())))*
                    #(.with_icons(__c::serde_json::json!(#icons)))*;
                #(let __definition = __c::with_meta(__definition, __c::serde_json::json!(#meta));)*
                __definition
            }
        }
    }
}

/// What to write for rmcp's `annotations(title = "…", read_only_hint = true)`.
fn advice_for_annotations(annotations: &Entry) -> String {
    let translated = |entry: &Entry| {
        let name = entry.name();
        match (name.strip_suffix("_hint"), entry.switch()) {
            (Some(hint), Ok(true)) => hint.to_owned(),
            (Some(hint), Ok(false)) => format!("{hint} = false"),
            _ => entry.tokens.to_string(),
        }
    };
    let keys = match annotations.list("") {
        Ok(entries) => entries.iter().map(translated).collect(),
        Err(_) => vec!["read_only".to_owned()],
    };
    let keys = keys.join(", ");
    format!("hints are keys of `#[tool]` itself; write `{keys}` in place of `annotations(…)`")
}
