//! Clients that each have a session on a kept-alive connection, and send one request at a time.
//!
//! They speak as little HTTP as they can, since a real client would add to both sides of a ratio.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::thread;
use std::time::Instant;

use super::servers::{Stack, peak_kib};
use super::{Load, Run, assert_is_result, hello, output_of};

const REQUESTS: usize = 3200;

pub(super) struct Client {
    stream: BufReader<TcpStream>,
    /// The header that names the session, once the server has sent it.
    session: String,
}

impl Client {
    pub fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        let mut client = Self {
            stream: BufReader::new(stream),
            session: String::new(),
        };
        client.post(&hello().to_string());
        client.post(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        client
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        assert!(
            self.stream.read_line(&mut line).unwrap() > 0,
            "the server has closed the connection"
        );
        line
    }

    /// Gives the response's event stream, which is empty for a notification.
    pub fn post(&mut self, body: &str) -> String {
        let request = format!(
            "POST /mcp HTTP/1.1\r\nhost: localhost\r\naccept: application/json, text/event-stream\r\n\
             content-type: application/json\r\nmcp-protocol-version: 2025-11-25\r\n{}\
             content-length: {}\r\n\r\n{body}",
            self.session,
            body.len()
        );
        self.stream.get_mut().write_all(request.as_bytes()).unwrap();
        let (mut has_chunks, mut events) = (false, String::new());
        loop {
            match self.line() {
                line if line == "\r\n" => break,
                line if line.starts_with("mcp-session-id") => self.session = line,
                line => has_chunks |= line.starts_with("transfer-encoding"),
            }
        }
        while has_chunks {
            let length = u64::from_str_radix(self.line().trim(), 16).unwrap();
            (&mut self.stream)
                .take(length)
                .read_to_string(&mut events)
                .unwrap();
            self.line();
            has_chunks = length > 0;
        }
        events
    }

    /// Gives the seconds of each round trip, and the last answer.
    fn repeat(&mut self, head: &str, times: usize) -> (Vec<f64>, String) {
        let (mut seconds, mut events) = (Vec::new(), String::new());
        for id in 0..times {
            let start = Instant::now();
            events = self.post(&format!("{head}{id}}}"));
            seconds.push(start.elapsed().as_secs_f64());
            assert_is_result(&events);
        }
        let answer = events
            .lines()
            .rev()
            .find_map(|line| line.strip_prefix("data: "));
        (seconds, answer.unwrap().to_owned())
    }
}

/// A server's process, and its address.
pub(super) fn start(stack: Stack) -> (Child, String) {
    let (mut server, mut line) = (stack.start(true), String::new());
    BufReader::new(server.stdout.as_mut().unwrap())
        .read_line(&mut line)
        .unwrap();
    (server, line.trim().to_owned())
}

pub(super) fn run(stack: Stack, load: &Load, connections: usize) -> Run {
    let (mut server, address) = start(stack);
    let clients = Vec::from_iter((0..connections).map(|_| Client::connect(&address)));
    let (head, start) = (&load.head(), Instant::now());
    let (seconds, answers): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let start =
            |mut client: Client| scope.spawn(move || client.repeat(head, REQUESTS / connections));
        let threads = Vec::from_iter(clients.into_iter().map(start));
        threads.into_iter().map(|it| it.join().unwrap()).unzip()
    });
    let per_second = REQUESTS as f64 / start.elapsed().as_secs_f64();
    let mut seconds = seconds.concat();
    seconds.sort_by(f64::total_cmp);
    let run = Run {
        per_second,
        peak_kib: peak_kib(&server),
        slow_round_trip: seconds[seconds.len() * 99 / 100],
        output: output_of(&answers[0]),
    };
    server.kill().unwrap();
    server.wait().unwrap();
    run
}
