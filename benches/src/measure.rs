//! Times rivals in alternation, so that a busy machine slows them all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 41;
const BATCH: Duration = Duration::from_millis(3);

pub type Job<'a> = Box<dyn Fn() + 'a>;

/// The result is dropped inside the timing, for every rival.
pub fn job<'a, T>(run: impl Fn() -> T + 'a) -> Job<'a> {
    Box::new(move || drop(black_box(run())))
}

fn seconds_each(job: &Job<'_>, times: u32) -> f64 {
    let start = Instant::now();
    (0..times).for_each(|_| job());
    start.elapsed().as_secs_f64() / f64::from(times)
}

/// The median seconds of each job.
pub fn race(jobs: &[Job<'_>]) -> Vec<f64> {
    let batch = |job| {
        (0..24).map(|power| 1 << power).find(|&n| {
            seconds_each(job, 1) > 0.0 && seconds_each(job, n) * f64::from(n) > BATCH.as_secs_f64()
        })
    };
    let batches: Vec<u32> = jobs.iter().map(|job| batch(job).unwrap_or(1)).collect();
    let (mut samples, start) = (vec![Vec::new(); jobs.len()], Instant::now());
    for _ in (0..ROUNDS).take_while(|round| *round < 3 || start.elapsed().as_secs() < 2) {
        for ((job, times), samples) in jobs.iter().zip(&batches).zip(&mut samples) {
            samples.push(seconds_each(job, *times));
        }
    }
    Vec::from_iter(samples.iter_mut().map(|samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    }))
}

pub fn duration(seconds: f64) -> String {
    format!("{:.1?}", Duration::from_secs_f64(seconds))
}

pub fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n{title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

pub fn row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", Vec::from_iter(cells).join(" | "));
}
