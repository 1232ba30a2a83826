//! `contract list`: prints a live server's whole listing.

use anyhow::Result;

use crate::client::{Client, Server};
use crate::output::{Printer, Status};

pub fn run(server: &Server, out: &mut Printer) -> Result<Status> {
    let (_, pages) = Client::open(server)?;
    let gap = if out.is_json() { "" } else { "\n" };
    let tools = pages.tools.join(&format!(",{gap}"));
    let rest = String::from_iter(pages.rest.iter().flat_map(|member| [",", member]));
    out.line(format_args!("{{\"tools\":[{gap}{tools}{gap}]{rest}}}"))?;
    Ok(Status::Fine)
}
