//! Checks a log line by line, holding one line at a time.

mod summary;

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Context, Result};
use contract_core::{Catalog, CatalogError, Decoded, Invalid, Options};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use self::summary::Summary;
use crate::input::{self, LARGEST};
use crate::output::{Printer, remark};

#[derive(Deserialize)]
#[serde(expecting = "an object with \"name\" and \"arguments\"")]
struct Call<'a> {
    name: String,
    /// Raw, so that a repeated key or a long number reaches the decoder as it was sent.
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

enum Verdict {
    Checked {
        tool: String,
        result: Result<Decoded<Value>, Invalid>,
    },
    Unchecked {
        code: &'static str,
        message: String,
    },
}

struct Judge<'a> {
    catalog: Catalog,
    /// Why a tool of the listing is not in the catalog.
    unenforceable: HashMap<String, String>,
    options: &'a Options,
}

impl Judge<'_> {
    fn verdict(&self, line: &[u8]) -> Verdict {
        let unchecked = |code, message| Verdict::Unchecked { code, message };
        let (name, arguments) = match parse(line) {
            Ok(call) => call,
            Err(cause) => {
                return unchecked(
                    "unreadable_line",
                    format!(
                        "unreadable: {:.200}",
                        cause.escape_debug().to_string().replace("\\\"", "\"")
                    ),
                );
            }
        };
        match (self.catalog.get(&name), self.unenforceable.get(&name)) {
            (Some(tool), _) => Verdict::Checked {
                tool: tool.name().to_owned(),
                result: tool.input().decode_with(&*arguments, self.options),
            },
            (None, Some(cause)) => unchecked("unenforceable_tool", cause.clone()),
            (None, None) => {
                let hint = self
                    .catalog
                    .suggest(&name)
                    .map(|meant| format!("; did you mean {meant:?}?"));
                unchecked(
                    "unknown_tool",
                    format!(
                        "unknown tool {:?}{}",
                        format!("{name:.80}"),
                        hint.unwrap_or_default()
                    ),
                )
            }
        }
    }
}

fn parse(line: &[u8]) -> Result<(String, Cow<'_, str>), String> {
    if line.len() > LARGEST {
        return Err("longer than the limit of 64 MiB".into());
    }
    let describe =
        |error: serde_json::Error| error.to_string().replace("at line 1 column", "at column");
    if !line.trim_ascii_start().starts_with(b"{") {
        return Err("expected an object with \"name\" and \"arguments\"".into());
    }
    let call: Call<'_> = serde_json::from_slice(line.trim_ascii_end()).map_err(describe)?;
    let raw = call.arguments.map_or("", RawValue::get);
    Ok((
        call.name,
        if raw.starts_with('"') {
            serde_json::from_str::<String>(raw)
                .map_err(describe)?
                .into()
        } else {
            raw.into()
        },
    ))
}

/// Whether there was a line. Of one that is too long, only enough is kept to show that.
fn next_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> std::io::Result<bool> {
    line.clear();
    reader
        .by_ref()
        .take(LARGEST as u64 + 1)
        .read_until(b'\n', line)?;
    if line.len() > LARGEST && !line.ends_with(b"\n") {
        reader.skip_until(b'\n')?;
    }
    Ok(!line.is_empty())
}

fn print(number: u64, verdict: &Verdict, out: &mut Printer) -> std::io::Result<()> {
    match verdict {
        Verdict::Checked { result, .. } if out.is_json => out.json(&crate::check::report(result)),
        Verdict::Unchecked { code, message } if out.is_json => {
            remark(format_args!("line {number}: {message}"));
            let issue =
                json!({"path": "", "code": code, "message": format!("line {number}: {message}")});
            out.json(&json!({"ok": false, "line": number, "issues": [issue], "omitted": 0}))
        }
        Verdict::Unchecked { message, .. } => {
            out.verdicts(format_args!("error: line {number}: {message}"))
        }
        Verdict::Checked {
            tool,
            result: Err(invalid),
        } => {
            out.verdicts(format_args!(
                "invalid: line {number}: {}",
                tool.escape_debug()
            ))?;
            invalid
                .to_string()
                .lines()
                .skip(1)
                .try_for_each(|issue| out.line(format_args!("  {issue}")))
        }
        Verdict::Checked { .. } => Ok(()),
    }
}

pub fn run(tools: &Path, calls: &Path, options: &Options, out: &mut Printer) -> Result<bool> {
    input::distinct(tools, calls)?;
    let (catalog, refused) =
        Catalog::from_listing_partly(&input::json(tools)?).with_context(|| input::name(tools))?;
    let mut judge = Judge {
        catalog,
        unenforceable: HashMap::new(),
        options,
    };
    for error in refused {
        // One schema that cannot be enforced is no reason to leave the other tools' calls unchecked.
        let (CatalogError::Schema { tool, .. } | CatalogError::InputNotObject(tool)) = &error
        else {
            return Err(error).with_context(|| input::name(tools));
        };
        judge.unenforceable.insert(tool.clone(), error.to_string());
    }
    let (mut reader, mut line, mut summary) = (input::open(calls)?, Vec::new(), Summary::default());
    let progress = ProgressBar::new_spinner().with_style(ProgressStyle::with_template(
        "{spinner} {human_pos} lines, {elapsed}",
    )?);
    let mut number = 0;
    while next_line(&mut reader, &mut line).with_context(|| input::name(calls))? {
        number += 1;
        progress.inc(1);
        if line.trim_ascii().is_empty() {
            continue;
        }
        let verdict = judge.verdict(&line);
        summary.add(&verdict);
        if progress.is_hidden() {
            print(number, &verdict, out)?;
        } else if out.is_json || !matches!(verdict, Verdict::Checked { result: Ok(_), .. }) {
            progress.suspend(|| print(number, &verdict, out).and_then(|()| out.flush()))?;
        }
    }
    progress.finish_and_clear();
    if !out.is_json {
        out.line(&summary)?;
    }
    Ok(summary.is_fine())
}
