//! `contract call`: one checked call to a live server.

use std::path::Path;

use anyhow::{Context, Result, bail};
use contract_text::spelling::closest;
use serde_json::{Value, json};

use crate::client::{Client, Server};
use crate::enforce::{Accepted, LiveTool, Policy, cause, name_of, summary};
use crate::excerpt::escaped;
use crate::json::{self, Members, quoted};
use crate::mcp::Failure;
use crate::output::{Printer, Status, warn};
use crate::{check, input};

/// `argument` is the JSON itself if it starts like JSON, and otherwise names a file.
fn read_arguments(argument: &str) -> Result<String> {
    let text = if argument.trim_start().starts_with(['{', '[', '"']) {
        argument.to_owned()
    } else {
        input::text(Path::new(argument)).context("ARGS must be a JSON object, a file or -")?
    };
    Ok(match text.trim() {
        "" if text.len() <= input::MAX_BYTES => "{}".to_owned(),
        "" => text,
        trimmed => trimmed.to_owned(),
    })
}

pub fn run(
    server: &Server,
    name: &str,
    arguments: &str,
    policy: Policy,
    out: &mut Printer,
) -> Result<Status> {
    let mut arguments = read_arguments(arguments)?;
    let (mut client, listing) = Client::open(server)?;
    let names = Vec::from_iter(listing.tools.iter().map(|tool| name_of(tool)));
    let Some(index) = names
        .iter()
        .position(|listed| listed.as_deref() == Some(name))
    else {
        let hint = closest(name, names.iter().flatten().map(String::as_str));
        let hint = hint.map(|meant| format!(" Did you mean {}?", quoted(meant)));
        let message = format!(
            "There is no tool named {}.{}",
            quoted(name),
            hint.unwrap_or_default()
        );
        return fail("unknown_tool", &message, out);
    };
    let entry = &listing.tools[index];
    let tool = LiveTool::read(name, entry);
    match tool.as_ref().map(|tool| tool.check(&arguments, policy)) {
        Ok(Ok(Accepted {
            repaired,
            allowed,
            undeclared,
            ..
        })) => {
            for part in tool.iter().flat_map(|tool| &tool.unenforced) {
                warn(format_args!(
                    "contract: a part of the call is unchecked: {part}"
                ));
            }
            for key in &undeclared {
                warn(format_args!("contract: {}", cause("undeclared key", key)));
            }
            if let Some(repaired) = repaired {
                repaired
                    .repairs
                    .iter()
                    .for_each(|repair| warn(format_args!("repaired: {repair}")));
                arguments = repaired.value;
            }
            allowed
                .iter()
                .for_each(|invalid| warn(format_args!("allowed: {}", summary(invalid))));
        }
        Ok(Err(invalid)) => {
            let flags = tool
                .iter()
                .find_map(|tool| tool.flags_to_pass(&arguments, policy));
            let advice = flags.map(|flags| format!("; it would pass with {flags}"));
            warn(format_args!(
                "contract: the call was not sent{}",
                advice.unwrap_or_default()
            ));
            return check::print(&Err(invalid), out);
        }
        Err(cause) => {
            if let Err(error) = Members::parse(&arguments) {
                return fail(
                    "syntax",
                    &format!("The arguments are not a JSON object: {error}"),
                    out,
                );
            }
            warn(format_args!(
                "contract: the call is unchecked, as its schema cannot be enforced: {cause}"
            ));
        }
    }
    // In valid JSON, a line break can only be white space.
    let result = match client.call(name, entry, &arguments.replace(['\n', '\r'], " ")) {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::Refused(_))) => {
            return fail("server_error", &format!("{error:#}"), out);
        }
        result => result?,
    };
    let members = Members::parse(&result).context("the server's result is not an object")?;
    if let Some(kind) = members
        .string("resultType")
        .filter(|kind| kind != "complete")
    {
        bail!(
            "the server's result is {}, and this command answers no questions",
            quoted(&kind)
        );
    }
    print_result(&result, &members, out)?;
    let violation = tool.ok().and_then(|tool| tool.output_violation(&result));
    violation
        .iter()
        .for_each(|violation| warn(format_args!("contract: {violation}")));
    let has_failed = violation.is_some() || members.get("isError") == Some("true");
    Ok(if has_failed {
        Status::Findings
    } else {
        Status::Fine
    })
}

/// Prints why there is no result, in JSON as `check` prints an issue.
fn fail(code: &str, message: &str, out: &mut Printer) -> Result<Status> {
    if out.is_json() {
        let issue = json!({"path": "", "code": code, "message": message});
        out.json(&json!({"ok": false, "issues": [issue], "omitted": 0}))?;
    } else {
        out.line(message)?;
    }
    Ok(Status::Findings)
}

fn print_result(result: &str, members: &Members<'_>, out: &mut Printer) -> Result<()> {
    if out.is_json() {
        return Ok(out.line(result.replace(['\n', '\r'], " "))?);
    }
    let content = members
        .get("content")
        .and_then(|content| json::items(content).ok());
    let mut texts = Vec::from_iter(content.iter().flatten().map(|block| describe(block)));
    // Servers are asked to repeat structured content as text, so it is shown only in place of that.
    if texts.is_empty() {
        texts.extend(members.get("structuredContent").map(str::to_owned));
    }
    for line in texts.iter().flat_map(|text| text.lines()) {
        // A server's text must not drive the terminal.
        let pieces = line.chars().map(|c| match c {
            _ if c.is_control() && c != '\t' => c.escape_default().to_string(),
            _ => c.to_string(),
        });
        out.line(String::from_iter(pieces))?;
    }
    Ok(())
}

/// The text of a content block, or one line about a block that has none.
fn describe(block: &str) -> String {
    let Ok(block) = serde_json::from_str::<Value>(block) else {
        return block.to_owned();
    };
    let inner = block.get("resource").unwrap_or(&block);
    if let Some(text) = inner["text"].as_str() {
        return text.to_owned();
    }
    let facts = [&block["type"], &inner["mimeType"], &inner["uri"]].map(Value::as_str);
    let facts = Vec::from_iter(facts.into_iter().flatten());
    format!("[{}; --json prints it whole]", escaped(&facts.join(", ")))
}
