//! Checks a log of calls, holding one at a time.

mod call;
mod checker;
mod entries;
mod summary;

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use self::checker::{Checker, Verdict, Wanted};
use self::entries::EntryPosition;
use self::summary::Summary;
use crate::guard::{Pin, Settings};
use crate::input;
use crate::output::{Printer, Status, warn};
use crate::saved::SavedListing;

fn print_json(place: EntryPosition, verdict: &Verdict, out: &mut Printer) -> io::Result<()> {
    match verdict {
        Verdict::Checked {
            result: Ok(accepted),
            ..
        } => {
            let (value, repairs) = (
                accepted.value.as_deref().unwrap_or("null"),
                json!(accepted.repairs),
            );
            let undeclared = match &*accepted.undeclared {
                [] => String::new(),
                keys => format!(r#","undeclared":{}"#, json!(keys)),
            };
            out.line(format_args!(
                r#"{{"ok":true,"value":{value},"repairs":{repairs}{undeclared}}}"#
            ))
        }
        Verdict::Unlisted => out.json(&json!({"ok": true, "value": null, "repairs": []})),
        Verdict::Checked {
            result: Err(invalid),
            ..
        } => out.json(&crate::check::report(&Err(invalid.clone()))),
        Verdict::Unchecked { code, message } => {
            let message = format!("{place}: {message}");
            warn(&message);
            let issue = json!({"path": "", "code": code, "message": message});
            out.json(&json!({"ok": false, "line": place.line, "issues": [issue], "omitted": 0}))
        }
    }
}

fn print(place: EntryPosition, verdict: &Verdict, out: &mut Printer) -> io::Result<()> {
    match verdict {
        _ if out.is_json() => print_json(place, verdict, out),
        Verdict::Unchecked { message, .. } => {
            out.verdicts(format_args!("error: {place}: {message}"))
        }
        Verdict::Checked {
            tool,
            result: Err(invalid),
        } => {
            out.verdicts(format_args!("invalid: {place}: {}", tool.escape_debug()))?;
            let message = invalid.to_string();
            message
                .lines()
                .skip(1)
                .try_for_each(|issue| out.line(format_args!("  {issue}")))
        }
        Verdict::Checked { .. } | Verdict::Unlisted => Ok(()),
    }
}

pub fn run(tools: &Path, calls: &Path, settings: &Settings, out: &mut Printer) -> Result<Status> {
    input::distinct(tools, calls)?;
    let listing = SavedListing::read(tools)?;
    listing.report(out);
    let wanted = if out.is_json() {
        Wanted::Values
    } else {
        Wanted::Verdicts
    };
    // With `--trust-first` and no pin yet, the guard would pin this very listing.
    let pin = settings
        .pin
        .as_ref()
        .filter(|pin| !settings.trusts_first || pin.exists());
    let pin = pin
        .map(|pin| SavedListing::read(pin).map(Pin))
        .transpose()?;
    let (mut checker, mut summary) = (
        Checker::new(&listing, settings, pin, wanted),
        Summary::default(),
    );
    let style = ProgressStyle::with_template("{spinner} {human_pos} calls, {elapsed}")?;
    let progress = ProgressBar::new_spinner().with_style(style);
    entries::for_each(input::open(calls)?, &mut |place, entry| {
        progress.inc(1);
        let verdict = checker.verdict(entry);
        summary.add(&verdict);
        if progress.is_hidden() {
            print(place, &verdict, out)
        } else if out.is_json() || !matches!(verdict, Verdict::Checked { result: Ok(_), .. }) {
            progress.suspend(|| print(place, &verdict, out).and_then(|()| out.flush()))
        } else {
            Ok(())
        }
    })
    .with_context(|| input::name(calls))?;
    progress.finish_and_clear();
    if !out.is_json() {
        out.line(&summary)?;
    }
    Ok(summary.status())
}
