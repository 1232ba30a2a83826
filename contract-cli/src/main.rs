//! The `contract` command, for people who run tools that they did not write, in any language.

mod check;
mod cli;
mod diff;
mod guard;
mod input;
mod json;
mod lines;
mod list;
mod listing;
mod mcp;
mod output;
mod replay;
mod saved;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use crate::cli::{Cli, Command, Target};
use crate::list::Source;
use crate::output::{Format, Printer, Status};

fn run(command: Command, out: &mut Printer) -> Result<Status> {
    match command {
        Command::List {
            url,
            headers,
            revision,
            timeout,
            program,
        } => {
            let source = url.map_or(Source::Program(program), |url| Source::Url(url, headers));
            list::run(&source, revision.as_deref(), timeout, out)
        }
        Command::Guard {
            repairs,
            pin,
            log,
            timeout,
            program,
        } => {
            let options = repairs.options();
            guard::run(
                &program,
                &guard::Settings {
                    options,
                    pin,
                    log,
                    timeout,
                },
            )
        }
        Command::Check {
            schema,
            args,
            repairs,
        } => check::run(&schema, &args, &repairs.options(), out),
        Command::Replay {
            tools,
            calls,
            repairs,
        } => replay::run(&tools, &calls, &repairs.options(), out),
        Command::Export {
            tools,
            to,
            no_strict,
            namespace,
        } => match to {
            Target::Typescript => listing::typescript(&tools, namespace.as_deref(), out),
            _ if namespace.is_some() => bail!("--namespace goes with --to typescript"),
            Target::Dialect(to) if no_strict => {
                listing::export(&tools, |all| all.listing_without_strict(to), out)
            }
            Target::Dialect(to) => listing::export(&tools, |all| all.listing(to), out),
        },
        Command::Lint { tools, target } => match target {
            Some(Target::Typescript) => bail!("--for takes a provider, and typescript is none"),
            Some(Target::Dialect(dialect)) => listing::lint(&tools, Some(dialect), out),
            None => listing::lint(&tools, None, out),
        },
        Command::Diff { old, new } => diff::run(&old, &new, out),
        Command::Completions { shell } => completions(shell, out),
    }
}

fn completions(shell: Shell, out: &mut Printer) -> Result<Status> {
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "contract", &mut script);
    out.line(String::from_utf8(script)?.trim_end())?;
    Ok(Status::Fine)
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut out = Printer::new(if cli.json { Format::Json } else { Format::Text });
    match run(cli.command, &mut out).and_then(|status| Ok(out.flush().map(|()| status)?)) {
        Ok(status) => status.into(),
        Err(error) => {
            // A reader such as `head` has had enough, and wants no message.
            if error
                .downcast_ref::<std::io::Error>()
                .is_none_or(|io| io.kind() != std::io::ErrorKind::BrokenPipe)
            {
                output::warn(format_args!("contract: {error:#}"));
            }
            ExitCode::from(2)
        }
    }
}
