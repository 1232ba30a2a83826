//! A client that keeps 200 requests in flight over a server's standard input and output.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::time::Instant;

use super::servers::{Stack, peak_kib};
use super::{Load, Run, assert_is_result, hello, output_of};

const IN_FLIGHT: usize = 200;
const REQUESTS: usize = 10_000;

pub(super) fn run(stack: Stack, load: &Load) -> Run {
    let mut server = stack.start(false);
    let mut requests = BufWriter::new(server.stdin.take().unwrap());
    let mut answers = BufReader::with_capacity(1 << 16, server.stdout.take().unwrap());
    writeln!(requests, "{}", hello()).unwrap();
    requests.flush().unwrap();
    let mut answer = String::new();
    answers.read_line(&mut answer).unwrap();

    let (head, start, mut unsent) = (load.head(), Instant::now(), 0..REQUESTS);
    for answered in 0..REQUESTS {
        let free_places = if answered == 0 { IN_FLIGHT } else { 1 };
        for id in unsent.by_ref().take(free_places) {
            writeln!(requests, "{head}{id}}}").unwrap();
        }
        if !answers.buffer().contains(&b'\n') {
            requests.flush().unwrap();
        }
        answer.clear();
        answers.read_line(&mut answer).unwrap();
        assert_is_result(&answer);
    }
    let run = Run {
        per_second: REQUESTS as f64 / start.elapsed().as_secs_f64(),
        peak_kib: peak_kib(&server),
        slow_round_trip: f64::NAN,
        output: output_of(&answer),
    };
    drop(requests);
    server.wait().unwrap();
    run
}
