//! The `contract` command, for people who run tools that they did not write, in any language.

mod call;
mod check;
mod cli;
mod client;
mod diff;
mod enforce;
mod excerpt;
mod export;
mod guard;
mod input;
mod json;
mod lines;
mod lint;
mod list;
mod mcp;
mod output;
mod replay;
mod saved;

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use contract_core::ListingOptions;

use crate::cli::{Cli, Command, Target};
use crate::output::{Format, Printer, Status};

fn run(command: Command, out: &mut Printer) -> Result<Status> {
    match command {
        Command::List(flags) => list::run(&flags.server(), out),
        Command::Call {
            tool,
            args,
            decoding,
            allow,
            server,
        } => call::run(&server.server(), &tool, &args, decoding.policy(&allow), out),
        Command::Guard { flags, program } => guard::run(&program, flags.settings()),
        Command::Check {
            schema,
            args,
            tool,
            decoding,
        } => check::run(
            &schema,
            tool.as_deref(),
            &args,
            &decoding.policy(&[]).options(),
            out,
        ),
        Command::Replay {
            tools,
            calls,
            flags,
        } => replay::run(&tools, &calls, &flags.settings(), out),
        Command::Export {
            tools,
            to,
            strict,
            no_strict,
            portable,
            namespace,
        } => match to {
            Target::Typescript if portable => {
                bail!("--portable goes with a dialect, not with typescript")
            }
            Target::Typescript => export::typescript(&tools, namespace.as_deref(), out),
            Target::Dialect(_) if namespace.is_some() => {
                bail!("--namespace goes with --to typescript")
            }
            Target::Dialect(dialect) => {
                let mut options = ListingOptions::new();
                if strict {
                    options = options.with_strict();
                }
                if no_strict {
                    options = options.without_strict();
                }
                if portable {
                    options = options.portable();
                }
                export::definitions(&tools, dialect, options, out)
            }
        },
        Command::Lint {
            tools,
            target,
            errors_only,
            max_bytes,
        } => {
            let dialect = match target {
                Some(Target::Typescript) => bail!("--for takes a provider, and typescript is none"),
                Some(Target::Dialect(dialect)) => Some(dialect),
                None => None,
            };
            lint::run(
                &tools,
                &lint::Settings {
                    dialect,
                    shows_errors_only: errors_only,
                    max_bytes,
                },
                out,
            )
        }
        Command::Diff { old, new, fail_on } => diff::run(&old, &new, fail_on, out),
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
