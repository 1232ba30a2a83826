//! The Markdown pages of `docs/` as rustdoc modules, for contract-core's `manual`.
//!
//! `include_str!` alone would leave every link between two pages broken.

use std::path::{Path, PathBuf};
use std::{fs, io};

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

/// A module for each page.
pub fn modules() -> TokenStream {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    // The package's `docs` is a symbolic link, which `cargo package` follows. A Windows checkout
    // may have a plain file in its place.
    read_pages(&package.join("docs"))
        .or_else(|_| read_pages(&package.join("../docs")))
        .unwrap_or_else(|cause| {
            let message = format!("cannot read the pages in docs/: {cause}");
            quote!(::core::compile_error!(#message);)
        })
}

fn read_pages(folder: &Path) -> io::Result<TokenStream> {
    let mut modules = TokenStream::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(name) = module_name(&file_name) else {
            continue;
        };
        let (name, path_text) = (format_ident!("{name}"), path.to_string_lossy());
        let text = with_rustdoc_links(&fs::read_to_string(&path)?);
        modules.extend(quote! {
            #[doc = #text]
            pub mod #name {
                // Tells cargo to document the crate again when the page changes.
                const _: &str = ::core::include_str!(#path_text);
            }
        });
    }
    Ok(modules)
}

/// `guide` for `guide.md`; `None` for any other kind of file or path.
fn module_name(file_name: &str) -> Option<String> {
    let name = file_name.strip_suffix(".md")?.replace('-', "_");
    syn::parse_str::<syn::Ident>(&name).is_ok().then_some(name)
}

/// Points a link to another page at that page's module. A link to any other file of the
/// repository has no place in rustdoc, and becomes its text.
fn with_rustdoc_links(page: &str) -> String {
    let (mut done, mut rest) = (String::new(), page);
    while let Some((before, after)) = rest.split_once("](")
        && let Some((target, after)) = after.split_once(')')
    {
        let (file, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
        done += &match (module_name(file), before.rsplit_once('[')) {
            (Some(module), _) => format!("{before}](../{module}/index.html{anchor})"),
            (None, Some((before, text))) if file.starts_with("../") => format!("{before}{text}"),
            (None, _) => format!("{before}]({target})"),
        };
        rest = after;
    }
    done + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_lead_to_modules_or_become_text() {
        let page = "[a](types.md), [b](mcp.md#callers), [c](#here), [d](https://a.example/b.md), \
            [e](../examples/agent) and `list[0](x)`";
        let expected = "[a](../types/index.html), [b](../mcp/index.html#callers), [c](#here), \
            [d](https://a.example/b.md), e and `list[0](x)`";
        assert_eq!(super::with_rustdoc_links(page), expected);
    }
}
