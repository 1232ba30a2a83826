//! The `contract` command, for people who run tools that they did not write, in any language.

mod check;
mod input;
mod listing;
mod output;
mod replay;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};
use contract_core::{Dialect, Options};

use crate::output::Printer;

/// Check, replay, export, lint and diff the contracts of language-model tools.
///
/// TOOLS is a `tools/list` result, a bare array of tools, or a listing in any dialect. `-` for a
/// file is standard input.
///
/// Exit status: 0 if all is well, 1 if there are findings, 2 if the command could not run.
#[derive(Parser)]
#[command(name = "contract", version)]
struct Cli {
    /// Print JSON.
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Decode one argument text against a JSON Schema.
    Check {
        /// File with the schema.
        schema: PathBuf,
        /// File with the argument text.
        args: PathBuf,
        /// Repair harmless slips, such as "true" for true.
        #[arg(long)]
        lenient: bool,
    },
    /// Check a log of calls, and sum up by tool and cause.
    Replay {
        /// File with the tool listing.
        tools: PathBuf,
        /// JSON Lines file of {"name", "arguments"}; arguments are an object or text.
        calls: PathBuf,
        /// Repair harmless slips, such as "true" for true.
        #[arg(long)]
        lenient: bool,
    },
    /// Print the tools in a provider's form, or as TypeScript. Losses go to standard error.
    Export {
        /// File with the tool listing.
        tools: PathBuf,
        /// The form to print.
        #[arg(long, value_name = "DIALECT")]
        to: Target,
        /// Leave strict mode off, even for tools that fit it.
        #[arg(long)]
        no_strict: bool,
        /// Put the TypeScript declarations in this namespace.
        #[arg(long, value_name = "NAME")]
        namespace: Option<String>,
    },
    /// Find what a provider would reject or drop, and what a model will trip on.
    Lint {
        /// File with the tool listing.
        tools: PathBuf,
        /// Judge for this provider alone, and add what its form would lose.
        #[arg(long = "for", value_name = "DIALECT")]
        target: Option<Target>,
    },
    /// Compare two listings. Findings are changes that may fail a valid call or break a reader.
    Diff {
        /// File with the earlier listing.
        old: PathBuf,
        /// File with the later listing.
        new: PathBuf,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Mcp,
    OpenaiChat,
    OpenaiResponses,
    Anthropic,
    Gemini,
    GeminiOpenapi,
    Bedrock,
    Typescript,
}

impl Target {
    /// `None` for TypeScript.
    fn dialect(self) -> Option<Dialect> {
        Some(match self {
            Self::Mcp => Dialect::Mcp,
            Self::OpenaiChat => Dialect::OpenAiChat,
            Self::OpenaiResponses => Dialect::OpenAiResponses,
            Self::Anthropic => Dialect::Anthropic,
            Self::Gemini => Dialect::Gemini,
            Self::GeminiOpenapi => Dialect::GeminiOpenApi,
            Self::Bedrock => Dialect::Bedrock,
            Self::Typescript => return None,
        })
    }
}

/// Whether all was well.
fn run(command: Command, out: &mut Printer) -> anyhow::Result<bool> {
    let options = |lenient| {
        if lenient {
            Options::lenient()
        } else {
            Options::default()
        }
    };
    match command {
        Command::Check {
            schema,
            args,
            lenient,
        } => check::run(&schema, &args, &options(lenient), out),
        Command::Replay {
            tools,
            calls,
            lenient,
        } => replay::run(&tools, &calls, &options(lenient), out),
        Command::Export {
            tools,
            to,
            no_strict,
            namespace,
        } => match to.dialect() {
            Some(_) if namespace.is_some() => {
                anyhow::bail!("--namespace goes with --to typescript")
            }
            Some(dialect) => listing::export(&tools, dialect, !no_strict, out),
            None => listing::typescript(&tools, namespace.as_deref(), out),
        },
        Command::Lint {
            target: Some(Target::Typescript),
            ..
        } => {
            anyhow::bail!("--for takes a provider, and typescript is none")
        }
        Command::Lint { tools, target } => {
            listing::lint(&tools, target.and_then(Target::dialect), out)
        }
        Command::Diff { old, new } => listing::diff(&old, &new, out),
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let mut out = Printer::new(cli.json);
    match run(cli.command, &mut out).and_then(|is_fine| Ok(out.flush().map(|()| is_fine)?)) {
        Ok(is_fine) => ExitCode::from(u8::from(!is_fine)),
        Err(error) => {
            // A reader such as `head` has had enough, and wants no message.
            if error
                .downcast_ref::<std::io::Error>()
                .is_none_or(|io| io.kind() != std::io::ErrorKind::BrokenPipe)
            {
                output::remark(format_args!("contract: {error:#}"));
            }
            ExitCode::from(2)
        }
    }
}
