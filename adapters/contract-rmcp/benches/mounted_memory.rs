//! The peak memory of a process that mounts a server which sends too much, with default limits.
//!
//! `cargo bench -p contract-rmcp --bench mounted_memory`, on Linux. Each case is a process of its
//! own, which starts this program again as its server, makes one call, and writes the result as MCP.

use std::error::Error;
use std::io::{BufWriter, Write};
use std::process::Command;
use std::time::Instant;
use std::{env, fs, io};

use contract_core::McpRevision;
use contract_rmcp::Servers;
use serde_json::{Value, json};

const MIB: usize = 1 << 20;

/// The first is the baseline. The rows are the largest result of their kind that is still taken.
const CASES: [&str; 9] = [
    "a small result",
    "endless pages",
    "pings, and reads nothing",
    "endless log messages",
    "an endless line",
    "15 MiB of text",
    "15 MiB of tiny objects",
    "15 MiB of tiny objects, as text beside a value",
    "110,000 rows",
];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match &arguments[..] {
        // The client hangs up on most of these servers.
        [role, case] if role == "server" => drop(serve(case)),
        [role, case] if role == "client" => measure(case)?,
        _ => {
            println!("| The server sends | Peak | Time | Outcome |\n|---|---|---|---|");
            for case in CASES {
                Command::new(env::current_exe()?)
                    .args(["client", case])
                    .status()?;
            }
        }
    }
    Ok(())
}

#[tokio::main(flavor = "current_thread")]
async fn measure(case: &str) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let outcome =
        match Servers::from_command(Command::new(env::current_exe()?).args(["server", case])).await
        {
            Ok(servers) => {
                let tools = servers
                    .tools()
                    .with_timeout(std::time::Duration::from_secs(30));
                let outcome = tools.call(&(), "get", "{}").await;
                let written = outcome.to_mcp(McpRevision::V2025_11_25).to_string();
                if outcome.is_success() {
                    format!("{} bytes passed on", written.len())
                } else {
                    outcome.text()
                }
            }
            Err(error) => error.to_string(),
        };
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let peak = peak.ok_or("no peak in /proc")?.trim().parse::<usize>()? / 1024;
    println!(
        "| {case} | {peak} MiB | {:.1?} | {outcome} |",
        start.elapsed()
    );
    Ok(())
}

fn serve(case: &str) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let id = &request["id"];
        let result = match request["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "flood", "version": "1"},
            })
            .to_string(),
            Some("tools/list") => listing(case, id),
            Some("tools/call") => result(case, &mut out)?,
            _ => continue,
        };
        writeln!(out, r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#)?;
        out.flush()?;
    }
    Ok(())
}

fn listing(case: &str, id: &Value) -> String {
    let tool = json!({"name": "get", "inputSchema": {"type": "object"}});
    if case == "endless pages" {
        return json!({"tools": vec![tool; 1000], "nextCursor": id.to_string()}).to_string();
    }
    json!({"tools": [tool]}).to_string()
}

fn result(case: &str, out: &mut impl Write) -> io::Result<String> {
    let objects = |count| format!("[{}{{}}]", r#"{"a":0},"#.repeat(count));
    let (text, value) = match case {
        "pings, and reads nothing" => {
            for id in 0_u64.. {
                writeln!(out, r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#)?;
            }
            unreachable!("the ids do not run out");
        }
        "endless log messages" => {
            let log = json!({"level": "info", "data": "a".repeat(10_000)});
            let log = json!({"jsonrpc": "2.0", "method": "notifications/message", "params": log})
                .to_string();
            loop {
                writeln!(out, "{log}")?;
            }
        }
        "an endless line" => loop {
            out.write_all(&[b'a'; 4096])?;
        },
        "15 MiB of text" => ("a".repeat(15 * MIB), "null".into()),
        "15 MiB of tiny objects" => (String::new(), objects(15 * MIB / 8)),
        "15 MiB of tiny objects, as text beside a value" => (objects(15 * MIB / 10), "{}".into()),
        "110,000 rows" => (objects(110_000), objects(110_000)),
        _ => ("Done.".into(), "null".into()),
    };
    let content = json!([{"type": "text", "text": text}]);
    Ok(format!(
        r#"{{"content":{content},"structuredContent":{value}}}"#
    ))
}
