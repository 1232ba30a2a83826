//! A host that is killed. This test binary plays the host, in a child process.

use std::collections::HashSet;
use std::fs::{self, OpenOptions};
use std::future::ready;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use contract_core::prelude::*;
use contract_core::{Call, Concurrency, Pending};
use futures_timer::Delay;

use crate::approvals::{pending_of, text_of};
use crate::mode;

const FOLDER: &str = "HOST_FOLDER";
const READY: &str = "the host is at work";
/// The order of the results decides the later calls, and so does chance.
const SCRIPT: &str = "const order = [];
await Promise.all([0, 1, 2].map(async lane => {
  for (let step = 0; step < 3; step++) {
    await tools.pay({ id: lane * 3 + step, note: `${order} ${Math.random()} ${Date.now()}` });
    order.push(lane);
    await new Promise(r => setTimeout(r, 3 * lane));
  }
}));
return order.length;";

/// Pay once.
#[tool]
async fn pay(id: u8, note: String, #[context] folder: &Path) {
    let ledger = OpenOptions::new()
        .create(true)
        .append(true)
        .open(folder.join("ledger"));
    ledger
        .unwrap()
        .write_all(format!("{id} {note}\n").as_bytes())
        .unwrap();
    Delay::new(Duration::from_millis((id % 2).into())).await;
}

/// Runs the script of a folder to its end, from whatever was saved there, and approves all.
#[test]
#[ignore = "the other tests of this file start it"]
fn host() {
    let Some(folder) = std::env::var_os(FOLDER).map(PathBuf::from) else {
        return;
    };
    let tools = Toolset::new().with(pay_tool()).unwrap();
    let tools = tools.with_approval(|call| call.arguments()["id"] == 4);
    let tools = mode()
        .apply(tools.with_concurrency(Concurrency::UpTo(2)))
        .unwrap();
    let mut pending = match fs::read_to_string(folder.join("saved")) {
        Ok(saved) => serde_json::from_str(&saved).unwrap(),
        Err(_) => pending_of(&tools, &fs::read_to_string(folder.join("script")).unwrap()),
    };
    let mut is_first_save = true;
    let mut save = |pending: Pending| {
        fs::write(folder.join("new"), serde_json::to_string(&pending).unwrap()).unwrap();
        if std::mem::take(&mut is_first_save) {
            println!("\n{READY}");
        }
        ready(fs::rename(folder.join("new"), folder.join("saved")))
    };
    loop {
        let call = Call::new();
        let results = tools.advance_saving(folder.as_path(), &mut pending, &call, &mut save);
        if let Some(results) = pollster::block_on(results).unwrap() {
            return fs::write(folder.join("result"), text_of(&results)).unwrap();
        }
        for waiting in pending.waiting() {
            pending.approve(waiting.key()).unwrap();
        }
    }
}

/// Returns once the host has saved for the first time.
fn start_host(folder: &Path) -> Child {
    let mut host = Command::new(std::env::current_exe().unwrap())
        .args(["kills::host", "--exact", "--ignored", "--nocapture"])
        .env(FOLDER, folder)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(host.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == READY));
    host
}

#[test]
fn kills_at_random_moments_repeat_no_call_and_hide_none() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..12 {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
        fs::write(folder.path().join("script"), SCRIPT).unwrap();
        for kills_left in (0..3).rev() {
            let mut host = start_host(folder.path());
            if kills_left > 0 {
                std::thread::sleep(Duration::from_micros(random.u64(..25_000)));
                host.kill().unwrap();
            }
            host.wait().unwrap();
        }
        let (ledger, result) = (read("ledger"), read("result"));
        let paid: Vec<_> = ledger
            .lines()
            .filter_map(|line| line.split(' ').next())
            .collect();
        assert_eq!(
            paid.iter().collect::<HashSet<_>>().len(),
            paid.len(),
            "{ledger}"
        );
        if result == r#"{"value":9,"logs":[]}"# {
            assert_eq!(paid.len(), 9);
        } else {
            assert!(
                result.contains("interrupted during a call") && result.contains("may have run"),
                "{result}"
            );
            let owned_up = result.split("did not run").next().unwrap();
            let is_told = |id: &&str| owned_up.contains(&format!(r#"pay {{"id":{id},"#));
            assert!(paid.iter().all(is_told), "{ledger}\n{result}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_worker_outlives_its_host() {
    let folder = tempfile::tempdir().unwrap();
    let script = "await tools.pay({ id: 0, note: '' }); new Array(2 ** 32 - 1).sort()";
    fs::write(folder.path().join("script"), script).unwrap();
    let mut host = start_host(folder.path());
    // The state and the parent of a process, which come after its name.
    let status = |process: &Path| {
        let line = fs::read_to_string(process.join("stat")).ok()?;
        let mut fields = line.rsplit_once(") ")?.1.split(' ').map(str::to_owned);
        fields
            .next()
            .zip(fields.next())
            .filter(|(state, _)| state != "Z")
    };
    let processes = fs::read_dir("/proc")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_child =
        |path: &PathBuf| status(path).is_some_and(|(_, parent)| parent == host.id().to_string());
    let workers: Vec<_> = processes.filter(is_child).collect();
    std::thread::sleep(Duration::from_millis(200));
    host.kill().unwrap();
    host.wait().unwrap();
    assert!(!workers.is_empty());
    let is_gone = |_| {
        std::thread::sleep(Duration::from_millis(10));
        workers.iter().all(|worker| status(worker).is_none())
    };
    assert!((0..1000).any(is_gone));
}
