//! Each kind of result.

use contract_core::{CatalogError, Content, Toolset, tool};

const PIXEL: &[u8] = include_bytes!("pixel.png");
const SILENCE: &[u8] = include_bytes!("silence.wav");

pub fn tools() -> Result<Toolset, CatalogError> {
    Toolset::new()
        .with(test_simple_text_tool())?
        .with(test_image_content_tool())?
        .with(test_audio_content_tool())?
        .with(test_embedded_resource_tool())?
        .with(test_multiple_content_types_tool())?
        .with(test_error_handling_tool())
}

/// Return a line of text.
#[tool(read_only)]
fn test_simple_text() -> String {
    "This is a simple text response for testing.".into()
}

/// Return one red pixel.
#[tool(read_only)]
fn test_image_content() -> Content {
    Content::image(PIXEL, "image/png")
}

/// Return a millisecond of silence.
#[tool(read_only)]
fn test_audio_content() -> Content {
    Content::audio(SILENCE, "audio/wav")
}

/// Return the text of a resource.
#[tool(read_only)]
fn test_embedded_resource() -> Content {
    let text = "This is an embedded resource content.";
    Content::resource("test://embedded-resource", text, "text/plain")
}

/// Return text, an image and a resource.
#[tool(read_only)]
fn test_multiple_content_types() -> Vec<Content> {
    let data = r#"{"test":"data","value":123}"#;
    vec![
        Content::text("Multiple content types test:"),
        Content::image(PIXEL, "image/png"),
        Content::resource("test://mixed-content-resource", data, "application/json"),
    ]
}

/// Fail.
#[tool(read_only)]
fn test_error_handling() -> Result<(), &'static str> {
    Err("This tool intentionally returns an error for testing")
}
