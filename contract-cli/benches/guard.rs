//! What the guard adds to a small call, beside what `cat` adds in its place, and whether its memory stays flat.
//!
//! The server is the TypeScript one of `judges/`, whose packages must be installed. Memory is read on Linux.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

const JUDGES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../judges");
const GUARD: [&str; 3] = [env!("CARGO_BIN_EXE_contract"), "guard", "--"];
const SERVER: &[&str] = &["node", "--import", "tsx", "servers/garden.ts"];
const OFFICIAL: &[&str] = &["node", "--import", "tsx", "round-trip.ts"];
/// A relay that only copies.
const CAT: &[&str] = &["sh", "-c", r#"cat | "$@" | cat"#, "sh"];

/// Two processes of one server differ in speed by up to a tenth, so each is started this often.
const STARTS: usize = 5;
const ROUNDS: usize = 4;
/// Node is at its fastest only once it has compiled the hot code.
const WARM_UP: usize = 10_000;
const CALLS: usize = 1000;
/// A model's calls come one by one, to a server that has been idle.
const PAUSE: Duration = Duration::from_millis(20);
const PACED_CALLS: usize = 50;
/// The guard may add this many times what `cat` adds: any process in between costs two wake-ups.
const MOST_ADDED: f64 = 1.6;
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

    /// What the guard adds, as a ratio to what `cat` adds. Rounds alternate, so that a busy moment
    /// falls on all three ways to the server.
    fn added_time(self, name: &str) -> Result<f64> {
        let (mut direct, mut by_cat, mut by_guard) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..STARTS {
            let mut clients = Vec::new();
            for between in [&[], CAT, &GUARD] {
                let mut client = self.start(&[between, SERVER].concat())?;
                self.time(&mut client, WARM_UP)?;
                clients.push(client);
            }
            for _ in 0..ROUNDS {
                let time = self.round(&mut clients[0])?;
                by_cat.push(self.round(&mut clients[1])? - time);
                by_guard.push(self.round(&mut clients[2])? - time);
                direct.push(time);
            }
        }
        let [direct, by_cat, by_guard] = [direct, by_cat, by_guard].map(median);
        let ratio = by_guard / by_cat;
        println!("| {name} | {direct:.0} µs | {by_cat:.0} µs | {by_guard:.0} µs | {ratio:.2} |");
        Ok(ratio)
    }
}

fn memory_growth() -> Result<()> {
    let mut guarded = Client::start(&[&GUARD, SERVER].concat())?;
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
    println!("| calls | direct | `cat` adds | the guard adds | ratio |\n|---|---|---|---|---|");
    let mut missed = Vec::new();
    // A Python server is left out: its own time varies by more than either relay adds.
    for (name, caller) in [
        ("20 ms apart", Caller::Paced),
        ("back to back", Caller::Bare),
        ("back to back, from the official client", Caller::Official),
    ] {
        if caller.added_time(name)? > MOST_ADDED {
            missed.push(name);
        }
    }
    memory_growth()?;
    ensure!(
        missed.is_empty(),
        "the guard adds more than {MOST_ADDED} times what cat adds in {missed:?}"
    );
    Ok(())
}
