//! Times rivals in alternation, so that a busy machine slows them all alike.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 301;
const PATIENCE: Duration = Duration::from_secs(3);
/// Well under a scheduler's time slice, so that most batches are never interrupted.
const BATCH: Duration = Duration::from_micros(200);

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

/// How many runs fill a batch.
fn batch_size(job: &Job<'_>) -> u32 {
    let warm = (0..3)
        .map(|_| seconds_each(job, 1))
        .fold(f64::MAX, f64::min);
    (BATCH.as_secs_f64() / warm.max(1e-8)).ceil() as u32
}

/// The seconds of each job: the lower quartile of its batches, as noise only ever adds time.
pub fn race(jobs: &[Job<'_>]) -> Vec<f64> {
    let batches = Vec::from_iter(jobs.iter().map(batch_size));
    let (mut samples, start) = (vec![Vec::new(); jobs.len()], Instant::now());
    for _ in (0..ROUNDS).take_while(|round| *round < 3 || start.elapsed() < PATIENCE) {
        for ((job, times), samples) in jobs.iter().zip(&batches).zip(&mut samples) {
            // The rival before has had the caches and the allocator.
            if samples.last().is_none_or(|seconds| *seconds < 0.01) {
                job();
            }
            samples.push(seconds_each(job, *times));
        }
    }
    Vec::from_iter(samples.iter_mut().map(|samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 4]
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
