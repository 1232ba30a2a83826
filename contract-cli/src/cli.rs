//! The commands and their flags.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use contract_core::{Dialect, Impact, UnknownDialect};

use crate::client::{Address, Header, Server, revisions};
use crate::enforce::Policy;
use crate::guard;
use crate::input::MAX_BYTES;

/// List, call, guard, check, replay, export, lint and diff the contracts of language-model tools.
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
    #[command(
        override_usage = "contract list [OPTIONS] -- <PROGRAM>...\n       contract list [OPTIONS] --url <URL>"
    )]
    List(ServerFlags),
    /// Check one call against a live server's listing, make it, and print the result.
    #[command(
        override_usage = "contract call [OPTIONS] <TOOL> [ARGS] -- <PROGRAM>...\n       contract call [OPTIONS] <TOOL> [ARGS] --url <URL>"
    )]
    Call {
        /// The tool's name.
        tool: String,
        /// The arguments: a JSON object, a file, or - for standard input.
        #[arg(default_value = "{}")]
        args: String,
        #[command(flatten)]
        decoding: DecodingFlags,
        /// Report this kind of finding, and make the call. May be repeated.
        #[arg(long, value_name = "KIND", value_parser = allowed(&["format", "pattern"]))]
        allow: Vec<Allowed>,
        #[command(flatten)]
        server: ServerFlags,
    },
    /// Run a stdio MCP server, and hold each call to its own listing. Exits with its status.
    Guard {
        #[command(flatten)]
        flags: GuardFlags,
        /// The command that starts the server.
        #[arg(last = true, required = true)]
        program: Vec<OsString>,
    },
    /// Decode one argument text against a JSON Schema.
    Check {
        /// File with the schema, or with --tool a listing.
        schema: PathBuf,
        /// File with the argument text.
        args: PathBuf,
        /// Use the input schema of this tool in the listing.
        #[arg(long, value_name = "NAME")]
        tool: Option<String>,
        #[command(flatten)]
        decoding: DecodingFlags,
    },
    /// Check a log of calls, and sum up by tool and cause.
    ///
    /// It takes the guard's flags, to rehearse them. Those that change no verdict, such as --log,
    /// do nothing here.
    Replay {
        /// File with the tool listing.
        tools: PathBuf,
        /// JSON Lines or an array of calls: {"name", "arguments"}, a provider's form, or JSON-RPC.
        calls: PathBuf,
        #[command(flatten)]
        flags: GuardFlags,
    },
    /// Print the tools in a provider's form, or as TypeScript. Losses go to standard error.
    Export {
        /// File with the tool listing.
        tools: PathBuf,
        /// The form to print.
        #[arg(long, value_name = "DIALECT", value_parser = Targets(&[TYPESCRIPT]))]
        to: Target,
        /// Turn strict mode on for Bedrock, where only some models take it.
        #[arg(long, conflicts_with_all = ["no_strict", "portable"])]
        strict: bool,
        /// Leave strict mode off, even for tools that fit it.
        #[arg(long)]
        no_strict: bool,
        /// Write only what the strictest MCP clients and OpenAI-compatible servers take.
        #[arg(long)]
        portable: bool,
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
        /// Leave out warnings and notes, which then do not affect the exit status.
        #[arg(long)]
        errors_only: bool,
        /// Make it an error if the listing, as compact JSON, is larger than this.
        #[arg(long, value_name = "BYTES", value_parser = bytes)]
        max_bytes: Option<usize>,
    },
    /// Compare two listings. Findings are changes that may fail or alter a call, or break a reader.
    Diff {
        /// File with the earlier listing.
        old: PathBuf,
        /// File with the later listing.
        new: PathBuf,
        /// The mildest impact that gives exit status 1.
        #[arg(long, value_name = "IMPACT", default_value = "behaviour", value_parser = impact())]
        fail_on: Impact,
    },
    /// Print the script that completes this command in a shell.
    Completions {
        /// The shell.
        shell: Shell,
    },
}

#[derive(Args)]
#[command(group = ArgGroup::new("server").required(true).args(["url", "program"]))]
pub struct ServerFlags {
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
    /// How long the server may take in all.
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// The command that starts a stdio server.
    #[arg(last = true)]
    program: Vec<OsString>,
}

impl ServerFlags {
    pub fn server(self) -> Server {
        Server {
            address: self.url.map_or(Address::Program(self.program), |url| {
                Address::Url(url, self.headers)
            }),
            revision: self.revision,
            timeout: self.timeout,
        }
    }
}

#[derive(Args)]
pub struct DecodingFlags {
    /// Repair harmless slips, such as "true" for true.
    #[arg(long)]
    lenient: bool,
    /// What to do with a key that is nearly a declared one, such as dry_run for dryRun.
    #[arg(
        long,
        value_enum,
        num_args = 0..=1,
        require_equals = true,
        default_value = "refuse",
        default_missing_value = "refuse"
    )]
    lookalikes: Lookalikes,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Lookalikes {
    /// Refuse the call. With --lenient, repair another spelling or an envelope.
    Refuse,
    /// Take it like any other unknown key, so that the schema alone decides.
    Allow,
}

impl DecodingFlags {
    pub fn policy(&self, allowed: &[Allowed]) -> Policy {
        Policy {
            is_lenient: self.lenient,
            refuses_lookalikes: self.lookalikes == Lookalikes::Refuse,
            allows_format: allowed.contains(&Allowed::Format),
            allows_pattern: allowed.contains(&Allowed::Pattern),
            max_bytes: MAX_BYTES,
            is_literal: true,
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Allowed {
    /// A string that lacks its format, such as a date-time without an offset.
    Format,
    /// A string that does not match its pattern.
    Pattern,
    /// A call to a tool that the server does not list.
    Unlisted,
}

/// Takes only the kinds with these names.
fn allowed(names: &'static [&'static str]) -> impl TypedValueParser<Value = Allowed> {
    PossibleValuesParser::new(names).try_map(|name| Allowed::from_str(&name, false))
}

#[derive(Args)]
pub struct GuardFlags {
    /// Refuse and change nothing. Report on standard error what the guard would have done.
    #[arg(long)]
    report_only: bool,
    /// Report this kind of finding, and pass the call. May be repeated.
    #[arg(long, value_name = "KIND")]
    allow: Vec<Allowed>,
    #[command(flatten)]
    decoding: DecodingFlags,
    /// Hide and refuse the tools that are new or have changed since this saved listing.
    #[arg(long, value_name = "TOOLS")]
    pin: Option<PathBuf>,
    /// If the pin does not exist, save there the first listing that this client gets.
    #[arg(long, requires = "pin")]
    trust_first: bool,
    /// --pin does this by itself. Clients' configurations have the flag, so it is still taken.
    #[arg(long, requires = "pin", hide = true)]
    hide_changed: bool,
    /// Append each call, with its arguments as sent, and its verdict, for `replay`.
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// The largest message, in either direction.
    #[arg(long, value_name = "BYTES", default_value = "64MiB", value_parser = bytes)]
    max_bytes: usize,
    /// How long to wait for the listing, and for answers once the client has closed its end.
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
}

impl GuardFlags {
    pub fn settings(self) -> guard::Settings {
        guard::Settings {
            policy: Policy {
                max_bytes: self.max_bytes,
                ..self.decoding.policy(&self.allow)
            },
            is_report_only: self.report_only,
            allows_unlisted: self.allow.contains(&Allowed::Unlisted),
            pin: self.pin,
            trusts_first: self.trust_first,
            log: self.log,
            timeout: self.timeout,
        }
    }
}

fn impact() -> impl TypedValueParser<Value = Impact> {
    const ALL: [Impact; 4] = [
        Impact::Breaking,
        Impact::Behaviour,
        Impact::Safe,
        Impact::Wording,
    ];
    let named = |name: String| ALL.into_iter().find(|impact| impact.as_str() == name);
    PossibleValuesParser::new(ALL.map(Impact::as_str))
        .try_map(move |name| named(name).ok_or("not an impact"))
}

const TYPESCRIPT: &str = "typescript";

#[derive(Clone, Copy)]
pub enum Target {
    Dialect(Dialect),
    Typescript,
}

/// Reads any dialect's name. The field has further names, which help and completions offer too.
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

fn bytes(text: &str) -> Result<usize, &'static str> {
    let units = [
        ("KiB", 1 << 10),
        ("MiB", 1 << 20),
        ("GiB", 1 << 30),
        ("", 1),
    ];
    let read = |(suffix, unit): (&str, usize)| {
        text.strip_suffix(suffix)?
            .trim()
            .parse::<usize>()
            .ok()?
            .checked_mul(unit)
    };
    let count = units.into_iter().find_map(read).filter(|count| *count > 0);
    count.ok_or("expected a number of bytes above 0, such as 50000, 64KiB or 128MiB")
}

fn revision(date: &str) -> Result<String, &'static str> {
    revisions::is_known(date)
        .then(|| date.to_owned())
        .ok_or("expected the date of a revision, such as 2025-11-25 or 2026-07-28")
}
