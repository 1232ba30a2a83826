//! The manual's two pages for someone who writes tools. The others are in the repository's `docs/`.

// The pages are plain Markdown, where brackets and angle brackets are often just text.
#![allow(rustdoc::broken_intra_doc_links, rustdoc::invalid_html_tags)]

#[doc = include_str!("../docs/guide.md")]
pub mod guide {}

#[doc = include_str!("../docs/attributes.md")]
pub mod attributes {}
