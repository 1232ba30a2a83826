//! Splits a streamed body into its events, by its media type.

use std::io::BufRead;

use anyhow::{Context, Result};
use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};

pub fn read(media_type: &str, mut body: impl BufRead, each: &mut dyn FnMut(Value)) -> Result<()> {
    let parse =
        |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).context("an event is not JSON");
    match media_type {
        "text/event-stream" => {
            let mut decoder = SseDecoder::new();
            while let Some(mut bytes) = body.fill_buf().ok().filter(|bytes| !bytes.is_empty()) {
                let length = bytes.len();
                while let Some(event) = decoder.next(&mut bytes) {
                    match event? {
                        SseEvent::Message(message) if message.data != "[DONE]" => {
                            each(parse(message.data.as_bytes())?)
                        }
                        _ => {}
                    }
                }
                body.consume(length);
            }
        }
        // Amazon's binary frames have the event's name in a header. Its SDKs put the payload under that name.
        "application/vnd.amazon.eventstream" => {
            let mut start = [0; 4];
            while body.read_exact(&mut start).is_ok() {
                let mut frame = start.to_vec();
                let rest = u64::from(u32::from_be_bytes(start)).saturating_sub(4);
                drop(std::io::copy(
                    &mut std::io::Read::take(&mut body, rest),
                    &mut frame,
                ));
                let DecodedFrame::Complete(message) =
                    MessageFrameDecoder::new().decode_frame(&frame[..])?
                else {
                    break;
                };
                let mut headers = message.headers().iter();
                let name = headers.find(|header| {
                    [":event-type", ":exception-type"].contains(&header.name().as_str())
                });
                let name = name
                    .and_then(|header| header.value().as_string().ok())
                    .context("a frame has no name")?;
                each(json!({name.as_str(): parse(message.payload())?}));
            }
        }
        _ => {
            for line in body
                .lines()
                .map_while(Result::ok)
                .filter(|line| !line.is_empty())
            {
                each(parse(line.as_bytes())?);
            }
        }
    }
    Ok(())
}
