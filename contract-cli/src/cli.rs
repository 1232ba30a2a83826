//! The commands and their flags.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Arg, ArgGroup, Args, Parser, Subcommand, ValueHint};
use clap_complete::Shell;
use contract_core::{Dialect, Options, UnknownDialect};

use crate::list::Header;

/// List, guard, check, replay, export, lint and diff the contracts of language-model tools.
///
/// TOOLS is a `tools/list` result, a bare array of tools, or a listing in any dialect. `-` for a
/// file is standard input.
///
/// Exit status: 0 if all is well, 1 if there are findings, 2 if the command could not run.
#[derive(Parser)]
#[command(name = "contract", version)]
pub struct Cli {
    /// Print JSON.
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Print a live MCP server's whole listing, as the server wrote it.
    #[command(group = ArgGroup::new("server").required(true).args(["url", "program"]))]
    #[command(
        override_usage = "contract list [OPTIONS] -- <PROGRAM>...\n       contract list [OPTIONS] --url <URL>"
    )]
    List {
        /// The server's URL.
        #[arg(long, value_hint = ValueHint::Url)]
        url: Option<String>,
        /// A header to send to the URL. May be repeated.
        #[arg(
            long = "header",
            value_name = "NAME: VALUE",
            conflicts_with = "program"
        )]
        headers: Vec<Header>,
        /// Ask in this revision of MCP alone, such as 2026-07-28.
        #[arg(long, value_name = "DATE", value_parser = revision)]
        revision: Option<String>,
        /// How long the whole listing may take.
        #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
        timeout: Duration,
        /// The command that starts a stdio server.
        #[arg(last = true)]
        program: Vec<OsString>,
    },
    /// Run a stdio MCP server, and hold each call to its own listing. Exits with its status.
    Guard {
        #[command(flatten)]
        repairs: Repairs,
        /// Refuse calls to tools that are new or have changed since this saved listing.
        #[arg(long, value_name = "TOOLS")]
        pin: Option<PathBuf>,
        /// Append each call, with its arguments as sent, and its verdict, for `replay`.
        #[arg(long, value_name = "FILE")]
        log: Option<PathBuf>,
        /// How long to wait for the listing, and for answers once the client has closed its end.
        #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
        timeout: Duration,
        /// The command that starts the server.
        #[arg(last = true, required = true)]
        program: Vec<OsString>,
    },
    /// Decode one argument text against a JSON Schema.
    Check {
        /// File with the schema.
        schema: PathBuf,
        /// File with the argument text.
        args: PathBuf,
        #[command(flatten)]
        repairs: Repairs,
    },
    /// Check a log of calls, and sum up by tool and cause.
    Replay {
        /// File with the tool listing.
        tools: PathBuf,
        /// JSON Lines or an array of calls: {"name", "arguments"}, a provider's form, or JSON-RPC.
        calls: PathBuf,
        #[command(flatten)]
        repairs: Repairs,
    },
    /// Print the tools in a provider's form, or as TypeScript. Losses go to standard error.
    Export {
        /// File with the tool listing.
        tools: PathBuf,
        /// The form to print.
        #[arg(long, value_name = "DIALECT", value_parser = Targets(&[TYPESCRIPT]))]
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
        #[arg(long = "for", value_name = "DIALECT", value_parser = Targets(&[]))]
        target: Option<Target>,
    },
    /// Compare two listings. Findings are changes that may fail or alter a call, or break a reader.
    Diff {
        /// File with the earlier listing.
        old: PathBuf,
        /// File with the later listing.
        new: PathBuf,
    },
    /// Print the script that completes this command in a shell.
    Completions {
        /// The shell.
        shell: Shell,
    },
}

#[derive(Args)]
pub struct Repairs {
    /// Repair harmless slips, such as "true" for true.
    #[arg(long)]
    pub lenient: bool,
}

impl Repairs {
    pub fn options(&self) -> Options {
        if self.lenient {
            Options::lenient()
        } else {
            Options::default()
        }
    }
}

const TYPESCRIPT: &str = "typescript";

#[derive(Clone, Copy)]
pub enum Target {
    Dialect(Dialect),
    Typescript,
}

/// Reads any dialect's name. Help and completions offer these others too.
#[derive(Clone)]
struct Targets(&'static [&'static str]);

impl Targets {
    fn read(&self, name: &str) -> Result<Target, String> {
        if name == TYPESCRIPT {
            return Ok(Target::Typescript);
        }
        let others = String::from_iter(self.0.iter().flat_map(|other| [", ", other]));
        name.parse()
            .map(Target::Dialect)
            .map_err(|error: UnknownDialect| format!("{error}{others}"))
    }
}

impl TypedValueParser for Targets {
    type Value = Target;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<Target, clap::Error> {
        let targets = self.clone();
        (move |name: &str| targets.read(name)).parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        // Clap keeps names as `&'static str`, and asks only for help and completions.
        let dialects = Dialect::ALL
            .iter()
            .map(|dialect| &*dialect.to_string().leak());
        Some(Box::new(
            dialects
                .chain(self.0.iter().copied())
                .map(PossibleValue::new),
        ))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a number of seconds above 0")
}

fn revision(date: &str) -> Result<String, &'static str> {
    let known = format!("{}-{date}", Dialect::Mcp).parse::<Dialect>();
    known
        .map(|_| date.to_owned())
        .map_err(|_| "expected the date of a revision, such as 2025-11-25 or 2026-07-28")
}
