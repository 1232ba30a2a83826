//! One run of a script: its check, the replay of what was saved, and then its events as they come.

use std::collections::{HashSet, VecDeque};
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant, SystemTime};

use contract_core::__adapter::{CallProgress, CallResult, Next, PartialArguments, RunnerScope};
use contract_core::Outcome;
use futures_timer::Delay;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::Declarations;
use super::log::{Entry, Log, record};
use super::process::{Heard, MAX_START, Worker};
use super::report::{Report, Stop};
use crate::CodeMode;
use crate::protocol::{
    Cause, Clock, Event, Fault, Findings, FromWorker, Literal, Problem, Start, Step, VERSION,
};

/// The parser takes exponential time on a few texts, and milliseconds on all others.
const MAX_CHECK: Duration = Duration::from_secs(3);
const MIN_CHECK: Duration = Duration::from_secs(1);
/// How long a worker has to report the line at which its time ran out, before it is killed.
const GRACE: Duration = Duration::from_millis(100);
/// How long a new script waits for a worker.
const MAX_QUEUE: Duration = Duration::from_secs(2);

pub(super) async fn run(
    mode: &CodeMode,
    tools: &Declarations,
    source: &str,
    scope: &dyn RunnerScope,
) -> Outcome {
    let mut report = Report::new(source, mode.limits, tools, scope);
    let ending = run_in_worker(mode, &mut report).await;
    if matches!(ending, Err(Stop::Waits)) {
        return Outcome::Postponed;
    }
    // After a plain error, the calls that the script had sent off finish, as in any JavaScript.
    // After a limit, only those that have started do.
    scope.close(matches!(ending, Err(Stop::Fault(Fault::Error(_), _))));
    poll_fn(|_| {
        loop {
            match scope.next() {
                Next::Ended(number) => drop(report.take_result(number)),
                Next::Running => return Poll::Pending,
                Next::Waiting | Next::Idle => return Poll::Ready(()),
            }
        }
    })
    .await;
    report.into_outcome(ending)
}

/// Gives the script's value as JSON. The worker is gone when this returns.
async fn run_in_worker(mode: &CodeMode, report: &mut Report<'_>) -> Result<String, Stop> {
    let limits = mode.limits;
    if report.source.len() > limits.source {
        return Err(Stop::Source);
    }
    let log = Log::open(report.scope).map_err(Stop::Other)?;
    // A script that is half done is not given up because the host is busy.
    let _permit = if log.entries.is_empty() {
        within(MAX_QUEUE, mode.workers.acquire())
            .await
            .ok_or(Stop::Busy)?
    } else {
        mode.workers.acquire().await
    };
    let (sender, heard) = unbounded_channel();
    let worker = mode
        .launcher
        .start(move |message, time| drop(sender.send((message, time))))
        .map_err(|cause| Stop::Other(format!("The script's worker did not start: {cause}.")))?;
    let mut run = Run {
        report,
        worker,
        heard,
        time_left: limits.time,
        began: (Instant::now(), 0),
    };
    run.check(log.seed).await?;
    run.replay_and_go_on(log.entries).await
}

/// `work` is looked at first: a sync tool may have held up this task long after it was ready.
async fn within<T>(time: Duration, work: impl Future<Output = T>) -> Option<T> {
    let (mut work, mut timer) = (pin!(work), None);
    poll_fn(|task| {
        if let Poll::Ready(output) = work.as_mut().poll(task) {
            return Poll::Ready(Some(output));
        }
        let timer = timer.get_or_insert_with(|| Delay::new(time));
        pin!(timer).poll(task).map(|()| None)
    })
    .await
}

fn millis(time: Duration) -> u64 {
    time.as_millis().try_into().unwrap_or(u64::MAX)
}

struct Run<'r, 'a> {
    report: &'r mut Report<'a>,
    worker: Worker,
    heard: UnboundedReceiver<(Heard, Instant)>,
    time_left: Duration,
    /// A moment, and what [`Clock::elapsed`] was then.
    began: (Instant, u64),
}

/// A worker's answer to an event.
enum Answer {
    Step(Step),
    Returned(String),
}

impl Run<'_, '_> {
    async fn check(&mut self, seed: u64) -> Result<(), Stop> {
        let limits = self.report.limits;
        let start = Start {
            source: self.report.source.to_owned(),
            tools: self.report.tools.names.clone(),
            seed,
            max_memory: limits.memory,
            max_calls: limits.calls,
            max_logs: limits.logs,
            max_result: limits.result,
        };
        match within(MAX_START, self.heard.recv()).await.flatten() {
            Some((Heard::Greeting { version }, _)) if version == VERSION => {}
            _ => return Err(Stop::Other("The script's worker did not start.".to_owned())),
        }
        self.worker
            .send(serde_json::to_string(&start).unwrap_or_default());
        let Findings {
            mut problems,
            literals,
        } = match self.receive(limits.time.clamp(MIN_CHECK, MAX_CHECK)).await {
            Ok((FromWorker::Checked(findings), _)) => findings,
            Err(Stop::Fault(Fault::Time, _) | Stop::Died) => return Err(Stop::Unreadable),
            Err(stop) => return Err(stop),
            Ok(_) => return Err(Stop::Died),
        };
        problems.extend(literals.iter().flat_map(|it| self.problems_of(it)));
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Stop::Problems(problems))
        }
    }

    /// What the tool's own decoder has against the arguments that are written out.
    fn problems_of(&self, literal: &Literal) -> Vec<Problem> {
        let Some(name) = self.report.tools.names.get(literal.tool) else {
            return Vec::new();
        };
        let arguments = PartialArguments {
            json: &literal.json,
            computed: &literal.computed,
            open: &literal.open,
        };
        let issues = self.report.scope.check(&name.own, &arguments);
        let problem = |issue: contract_core::Issue| {
            let pointer = issue.path().to_string();
            let own_line = literal.lines.iter().find(|(place, _)| *place == pointer);
            let call = own_line.map(|_| format!(", called on line {}", literal.line));
            Problem {
                line: own_line.map_or(literal.line, |(_, line)| *line),
                message: format!(
                    "Invalid argument for `tools.{}`{}: {issue}",
                    name.declared,
                    call.unwrap_or_default()
                ),
            }
        };
        issues.into_iter().map(problem).collect()
    }

    async fn replay_and_go_on(&mut self, entries: Vec<Entry>) -> Result<String, Stop> {
        let scope = self.report.scope;
        let (mut last_step, mut delivered) = (None, HashSet::new());
        for entry in entries {
            match self.send(entry.cause, entry.clock).await {
                Ok(Answer::Step(step)) if self.report.lines.len() == entry.calls => {
                    last_step = Some(step);
                }
                Ok(_) | Err(Stop::Fault(Fault::Error(_), _)) => return Err(Stop::Differs),
                Err(stop) => return Err(stop),
            }
            if let Cause::Call(number) = entry.cause {
                delivered.insert(number);
            }
            self.began.1 = entry.clock.elapsed;
        }
        let mut undelivered = VecDeque::new();
        for (number, call) in scope.calls().iter().enumerate() {
            match call.progress {
                // The script is not told, since it might catch the error and call again.
                CallProgress::MayHaveRun if !call.has_result => return Err(Stop::Interrupted),
                _ if call.has_result && !delivered.contains(&number) => {
                    undelivered.push_back(number);
                }
                _ => {}
            }
        }
        scope.open();
        self.began.0 = Instant::now();
        loop {
            let cause = match (&last_step, undelivered.pop_front()) {
                (None, _) => Cause::Begin,
                (_, Some(number)) => Cause::Call(number),
                (Some(step), None) => self.next_cause(step).await?,
            };
            let mut clock = self.clock();
            if let (
                Cause::Timer,
                Some(Step {
                    timer: Some(due), ..
                }),
            ) = (cause, &last_step)
            {
                // Rounding must not leave the timer a millisecond short.
                self.began.1 += due.saturating_sub(clock.elapsed);
                clock = self.clock();
            }
            match self.send(cause, clock).await? {
                Answer::Step(step) => last_step = Some(step),
                Answer::Returned(json) => return Ok(json),
            }
            let calls = self.report.lines.len();
            record(
                scope,
                &Entry {
                    cause,
                    clock,
                    calls,
                },
            );
        }
    }

    fn clock(&self) -> Clock {
        Clock {
            date: SystemTime::UNIX_EPOCH.elapsed().map_or(0, millis),
            elapsed: self.began.1 + millis(self.began.0.elapsed()),
        }
    }

    /// Waits for a call to end, or for the next timer. Time counts only while no call runs.
    async fn next_cause(&mut self, step: &Step) -> Result<Cause, Stop> {
        let scope = self.report.scope;
        let until = |due: u64| Duration::from_millis(due.saturating_sub(self.clock().elapsed));
        let calls = poll_fn(|_| match scope.next() {
            Next::Running => Poll::Pending,
            next => Poll::Ready(next),
        });
        let next = match step.timer {
            Some(due) => within(until(due), calls).await,
            None => Some(calls.await),
        };
        let sleep = match next {
            Some(Next::Ended(number)) => return Ok(Cause::Call(number)),
            Some(Next::Waiting) => return Err(Stop::Waits),
            Some(Next::Idle | Next::Running) => step.timer.map(until).ok_or(Stop::Died)?,
            None => return Ok(Cause::Timer),
        };
        match self.time_left.checked_sub(sleep) {
            Some(left) => {
                self.time_left = left;
                Delay::new(sleep).await;
                Ok(Cause::Timer)
            }
            // Such a timer is mostly the loser of a race.
            None if step.has_returned => {
                let note = "[A timer was not due within the time limit, and did not fire.]";
                self.report.logs.push(note.to_owned());
                Ok(Cause::Finish)
            }
            None => Err(Stop::Fault(Fault::Time, None)),
        }
    }

    /// Sends an event, and hands the calls that it leads to over to the toolset.
    async fn send(&mut self, cause: Cause, clock: Clock) -> Result<Answer, Stop> {
        let result = match cause {
            Cause::Call(number) => Some(self.report.take_result(number).ok_or(Stop::Differs)?),
            _ => None,
        };
        let result = result.map(|CallResult { given, .. }| given);
        let event = Event {
            cause,
            clock,
            time_left: millis(self.time_left),
            result: result.as_ref(),
        };
        let json = serde_json::to_string(&event).unwrap_or_default();
        self.report.check_memory(json.len())?;
        if self.report.scope.is_saved() {
            self.report.kept_bytes += json.len();
        }
        let sent = Instant::now();
        self.worker.send(json);
        let (message, received) = self.receive(self.time_left + GRACE).await?;
        self.time_left = self.time_left.saturating_sub(received - sent);
        match message {
            FromWorker::Returned(json) => Ok(Answer::Returned(json)),
            FromWorker::Step(mut step) => {
                self.report.add_calls(std::mem::take(&mut step.calls))?;
                Ok(Answer::Step(step))
            }
            _ => Err(Stop::Died),
        }
    }

    /// The worker's next message but for logs, and when it came.
    async fn receive(&mut self, time: Duration) -> Result<(FromWorker, Instant), Stop> {
        let next = async {
            loop {
                match self.heard.recv().await {
                    Some((Heard::Message(FromWorker::Log(line)), _)) => self.report.logs.push(line),
                    Some((Heard::Message(FromWorker::Failed { fault, line }), _)) => {
                        return Err(Stop::Fault(fault, line));
                    }
                    Some((Heard::Message(message), time)) => return Ok((message, time)),
                    _ => return Err(Stop::Died),
                }
            }
        };
        let out_of_time = Err(Stop::Fault(Fault::Time, None));
        within(time, next).await.unwrap_or(out_of_time)
    }
}
