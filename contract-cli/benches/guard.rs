//! What the guard adds to a small call, and whether its memory stays flat.
//!
//! The servers are those of `judges/`, whose packages must be installed. Memory is read on Linux.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

const JUDGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../judges");
const GUARD: [&str; 3] = [env!("CARGO_BIN_EXE_contract"), "guard", "--"];
const TYPESCRIPT: &[&str] = &["node", "--import", "tsx", "servers/garden.ts"];
const PYTHON: &[&str] = &[".venv/bin/python", "servers/garden.py"];
const OFFICIAL: &[&str] = &["node", "--import", "tsx", "round-trip.ts"];
/// A relay that only copies.
const CAT: &[&str] = &["sh", "-c", r#"cat | "$@" | cat"#, "sh"];

/// Two processes of one server differ in speed by up to a tenth, so no single pair decides.
const PAIRS: usize = 5;
const ROUNDS: usize = 4;
const CALLS: usize = 1000;
/// A model's calls come one by one, to a server that has been idle.
const PAUSE: Duration = Duration::from_millis(20);
const PACED_CALLS: usize = 50;
const MOST_ADDED: f64 = 0.25;
const MOST_GROWTH: f64 = 1.05;

/// As little of a client as can be, since a real one would add to both sides of the ratio.
struct Client {
    child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    requests: u64,
}

impl Client {
    fn spawn(command: &[&str]) -> Result<Self> {
        let mut child = Command::new(command[0])
            .args(&command[1..])
            .current_dir(JUDGES)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", command[0]))?;
        Ok(Self {
            input: child.stdin.take(),
            output: BufReader::new(child.stdout.take().context("no output")?),
            child,
            requests: 0,
        })
    }

    fn start(command: &[&str]) -> Result<Self> {
        let mut client = Self::spawn(command)?;
        let about = json!({"name": "bench", "version": "1"});
        let offer =
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about});
        client.ask("initialize", &offer.to_string())?;
        client.send("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n")?;
        Ok(client)
    }

    fn send(&mut self, line: &str) -> Result<()> {
        Ok(self
            .input
            .as_mut()
            .context("no input")?
            .write_all(line.as_bytes())?)
    }

    fn ask(&mut self, method: &str, params: &str) -> Result<String> {
        self.requests += 1;
        let id = self.requests;
        self.send(&format!(
            "{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\",\"params\":{params}}}\n"
        ))?;
        let mut answer = String::new();
        self.output.read_line(&mut answer)?;
        Ok(answer)
    }

    /// The median round trip, in microseconds.
    fn time(&mut self, calls: usize) -> Result<f64> {
        let mut times = Vec::with_capacity(calls);
        for _ in 0..calls {
            let start = Instant::now();
            let answer = self.ask("tools/call", r#"{"name":"add","arguments":{"a":1,"b":2}}"#)?;
            times.push(start.elapsed().as_secs_f64() * 1e6);
            ensure!(answer.contains(r#""sum":3"#), "the call failed: {answer}");
        }
        Ok(median(times))
    }

    fn resident_kib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        Ok(line
            .context("no VmRSS")?
            .trim_end_matches("kB")
            .trim()
            .parse()?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.input = None;
        let _ = self.child.wait();
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The official TypeScript client does its own timing.
fn time_official(client: &mut Client, calls: usize) -> Result<f64> {
    client.send(&format!("{calls}\n"))?;
    let mut median = String::new();
    client.output.read_line(&mut median)?;
    median.trim().parse().context("the client failed")
}

#[derive(Clone, Copy)]
enum Caller {
    Bare,
    /// The bare one, with a pause before each call.
    Paced,
    Official,
}

impl Caller {
    fn start(self, server: &[&str]) -> Result<Client> {
        match self {
            Self::Bare | Self::Paced => Client::start(server),
            Self::Official => Client::spawn(&[OFFICIAL, server].concat()),
        }
    }

    fn time(self, client: &mut Client, calls: usize) -> Result<f64> {
        match self {
            Self::Bare | Self::Paced => client.time(calls),
            Self::Official => time_official(client, calls),
        }
    }

    fn round(self, client: &mut Client) -> Result<f64> {
        let Self::Paced = self else {
            return self.time(client, CALLS);
        };
        let times = (0..PACED_CALLS).map(|_| {
            std::thread::sleep(PAUSE);
            client.time(1)
        });
        Ok(median(times.collect::<Result<_>>()?))
    }

    /// What `between` adds, as a ratio. Rounds alternate, so that a busy moment falls on both.
    fn added_time(self, name: &str, between: &[&str], server: &[&str]) -> Result<f64> {
        // Node is at its fastest only once it has compiled the hot code.
        let warm_up = if server == TYPESCRIPT { 10_000 } else { 2000 };
        let (mut bare, mut added) = (Vec::new(), Vec::new());
        for _ in 0..PAIRS {
            let mut direct = self.start(server)?;
            let mut relayed = self.start(&[between, server].concat())?;
            self.time(&mut direct, warm_up)?;
            self.time(&mut relayed, warm_up)?;
            for _ in 0..ROUNDS {
                let time = self.round(&mut direct)?;
                added.push(self.round(&mut relayed)? - time);
                bare.push(time);
            }
        }
        let pairs = added.chunks(ROUNDS).zip(bare.chunks(ROUNDS));
        let ratios = pairs.map(|(added, bare)| median(added.into()) / median(bare.into()));
        let ratios = Vec::from_iter(ratios);
        let (bare, added) = (median(bare), median(added));
        let ratio = added / bare;
        println!(
            "{name}: direct {bare:.0} µs, added {added:.0} µs, ratio {ratio:.2}, by pair {ratios:.2?}"
        );
        Ok(ratio)
    }
}

fn memory_growth() -> Result<()> {
    let mut guarded = Client::start(&[&GUARD, TYPESCRIPT].concat())?;
    guarded.time(1000)?;
    let early = guarded.resident_kib()?;
    guarded.time(99_000)?;
    let late = guarded.resident_kib()?;
    // The server would take this call.
    let answer = guarded.ask("tools/call", r#"{"name":"water","arguments":{"bed":0}}"#)?;
    ensure!(
        answer.contains(r#""isError":true"#),
        "the guard checks nothing"
    );
    println!(
        "memory: {early} KiB after 1,000 calls, {late} KiB after 100,000, ratio {:.2}",
        late / early
    );
    ensure!(late / early <= MOST_GROWTH, "the guard's memory grows");
    Ok(())
}

fn main() -> Result<()> {
    // `cargo test --all-targets` runs this too, but without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let mut missed = Vec::new();
    for (name, caller, server) in [
        ("20 ms apart, TypeScript", Caller::Paced, TYPESCRIPT),
        ("20 ms apart, Python", Caller::Paced, PYTHON),
        ("back to back, Python", Caller::Bare, PYTHON),
        ("back to back, TypeScript", Caller::Bare, TYPESCRIPT),
        (
            "back to back, TypeScript, official client",
            Caller::Official,
            TYPESCRIPT,
        ),
    ] {
        if caller.added_time(name, &GUARD, server)? > MOST_ADDED {
            missed.push(name);
        }
    }
    Caller::Bare.added_time("back to back, TypeScript, through cat", CAT, TYPESCRIPT)?;
    memory_growth()?;
    ensure!(
        missed.is_empty(),
        "the guard adds more than {MOST_ADDED} of a round trip in {missed:?}"
    );
    Ok(())
}
