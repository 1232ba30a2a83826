//! The manual. Start with the [`guide`]; [`attributes`] lists every key of the macros.
//!
//! These are the pages of the repository's `docs/` folder.

// The pages are plain Markdown, where brackets and angle brackets are often just text.
#![allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags)]

contract_derive::__manual_pages!();
