//! Runs a script in QuickJS, one event at a time. `js/prelude.js` is the other half of this file.

use std::cell::{Cell, RefCell};
use std::process;
use std::rc::Rc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Error, Function, IntoJs, Object, Persistent, Result, Runtime, Value};
use serde::Deserialize;

use super::confine::confine;
use super::{send, send_line};
use crate::check::{Checked, check};
use crate::names::{Found, Names};
use crate::protocol::{Fault, FromWorker, Problem, Start};

/// Well below the thread's stack, so that deep recursion is an error with a line.
const ENGINE_STACK_BYTES: usize = 4 << 20;
/// The file name in a script's stack traces. The prelude looks for it too.
const SCRIPT: &str = "script";

/// The part of an event that is not for the prelude.
#[derive(Deserialize)]
struct TimeLeft {
    time_left: u64,
}

type Deadline = Rc<Cell<Option<Instant>>>;

fn has_passed(deadline: &Deadline) -> bool {
    deadline.get().is_some_and(|end| Instant::now() >= end)
}

/// Returns only if something is wrong with the worker itself.
pub(super) fn run(start: impl FnOnce() -> Option<Start>, events: &Receiver<String>) -> Result<()> {
    let runtime = Runtime::new()?;
    runtime.set_max_stack_size(ENGINE_STACK_BYTES);
    let deadline = Deadline::default();
    let watched = deadline.clone();
    // This only finds the line of an endless loop. What stops every script is its host's kill.
    runtime.set_interrupt_handler(Some(Box::new(move || has_passed(&watched))));
    let on_rejection = Rc::new(RefCell::new(None::<Persistent<Function<'static>>>));
    let tracker = on_rejection.clone();
    runtime.set_host_promise_rejection_tracker(Some(Box::new(
        move |ctx, promise, error, is_handled| {
            let tracker = tracker
                .borrow()
                .clone()
                .and_then(|it| it.restore(&ctx).ok());
            let noted = tracker.map(|it| it.call::<_, ()>((promise, error, is_handled)));
            if matches!(noted, Some(Err(_))) {
                // With the stack or the memory used up, the rejection still goes to its handlers.
                ctx.catch();
            }
        },
    )));
    let context = Context::full(&runtime)?;
    let prelude = context.with(|ctx| {
        let prelude = evaluate(&ctx, include_str!("js/prelude.js"), "prelude")?;
        Ok::<_, Error>(Persistent::save(&ctx, prelude))
    })?;

    let start = start().ok_or(Error::Unknown)?;
    confine(start.max_memory);
    // QuickJS takes 0 for no limit.
    runtime.set_memory_limit(start.max_memory.max(1));
    context.with(|ctx| {
        let names = Rc::new(Names::new(start.tools.clone()));
        let host = natives(&ctx, &names, start.max_logs)?;
        let [high, low] = [start.seed >> 32, start.seed & 0xFFFF_FFFF];
        let limits = (start.max_calls, start.max_result);
        let steps: Object = prelude
            .restore(&ctx)?
            .call((host, high, low, limits.0, limits.1))
            .inspect_err(|_| end(Fault::Memory, None))?;
        let tracker: Function = steps.get("onRejection")?;
        on_rejection.replace(Some(Persistent::save(&ctx, tracker)));

        let globals: Vec<String> = steps.get("globals")?;
        let script = compile(&ctx, check(&start.source, &names, &globals));
        for event in events {
            let TimeLeft { time_left } =
                serde_json::from_str(&event).map_err(|_| Error::Unknown)?;
            deadline.set(Instant::now().checked_add(Duration::from_millis(time_left)));
            let step = take_step(&ctx, &steps, &event, script.clone());
            if has_passed(&deadline) {
                end(Fault::Time, line_of(&ctx.catch()));
            }
            if let Ok(step) = step {
                send_line(&step);
            } else {
                // This ends the process, unless there is no memory left to do it with.
                let _ = steps
                    .get::<_, Function>("failWith")?
                    .call::<_, ()>((ctx.catch(),));
                end(Fault::Memory, None);
            }
        }
        Ok(())
    })
}

fn end(fault: Fault, line: Option<usize>) -> ! {
    send(&FromWorker::Failed { fault, line });
    process::exit(0)
}

fn evaluate<'js>(ctx: &Ctx<'js>, source: &str, name: &str) -> Result<Function<'js>> {
    let mut options = EvalOptions::default();
    options.filename = Some(name.to_owned());
    ctx.eval_with_options(source, options)
}

/// Sends the findings, with what only the engine can find, such as a malformed regular expression.
fn compile<'js>(ctx: &Ctx<'js>, checked: Checked) -> Option<Function<'js>> {
    let mut findings = checked.findings;
    for (pattern, line) in checked.patterns {
        if let Err(problem) = compiled(ctx, &format!("() => {pattern}")) {
            findings.problems.push(Problem { line, ..problem });
        }
    }
    let mut script = None;
    if findings.problems.is_empty() {
        match compiled(ctx, &checked.javascript) {
            Ok(function) => script = Some(function),
            Err(problem) => findings.problems.push(problem),
        }
    }
    send(&FromWorker::Checked(findings));
    script
}

fn compiled<'js>(ctx: &Ctx<'js>, function: &str) -> std::result::Result<Function<'js>, Problem> {
    // The engine takes its source as a C string.
    evaluate(ctx, &function.replace('\0', "\\u0000"), SCRIPT).map_err(|_| {
        let error = ctx.catch();
        let message = error.as_exception().and_then(rquickjs::Exception::message);
        let Some(message) = message.filter(|message| message != "out of memory") else {
            end(Fault::Memory, None);
        };
        Problem {
            line: line_of(&error).unwrap_or(1),
            message: format!("Syntax error: {message}."),
        }
    })
}

/// Takes an event as far as it goes, and gives the message to answer with.
fn take_step<'js>(
    ctx: &Ctx<'js>,
    steps: &Object<'js>,
    event: &str,
    script: Option<Function<'js>>,
) -> Result<String> {
    let step = |name| steps.get::<_, Function>(name);
    step("onEvent")?.call::<_, ()>((event, script))?;
    loop {
        if let Err(error) = ctx.drain_jobs() {
            return Err(ctx.throw(error.into_value(ctx)?));
        }
        if !step("runDueTimer")?.call::<_, bool>(())? {
            return step("report")?.call(());
        }
    }
}

fn line_of(error: &Value<'_>) -> Option<usize> {
    let stack = error.as_exception()?.stack()?;
    let (_, place) = stack.split_once(&format!("{SCRIPT}:"))?;
    place.split(':').next()?.parse().ok()
}

/// All that the prelude can reach outside the engine.
fn natives<'js>(ctx: &Ctx<'js>, names: &Rc<Names>, max_logs: usize) -> Result<Object<'js>> {
    let host = Object::new(ctx.clone())?;
    let end = |message: String| -> Result<()> {
        send_line(&message);
        process::exit(0)
    };
    host.set("end", Function::new(ctx.clone(), end)?)?;

    let compile = |ctx: Ctx<'js>, name: String| match name.as_str() {
        "time" => evaluate(&ctx, include_str!("js/time.js"), "time"),
        "locale" => evaluate(&ctx, include_str!("js/locale.js"), "locale"),
        _ => evaluate(&ctx, include_str!("js/values.js"), "values"),
    };
    host.set("compile", Function::new(ctx.clone(), compile)?)?;

    let room = Cell::new(Some(max_logs));
    let log = move |mut text: String| {
        let Some(left) = room.get() else { return };
        room.set(left.checked_sub(text.len() + 1));
        if room.get().is_none() {
            text.truncate(text.floor_char_boundary(left));
            text = format!("{text}… [The logs end here, at their limit of {max_logs} bytes.]");
        }
        send(&FromWorker::Log(text));
    };
    host.set("log", Function::new(ctx.clone(), log)?)?;

    let known = names.clone();
    let find = move |ctx: Ctx<'js>, path: String| match known.find(&path) {
        Found::Tool(index) => index.into_js(&ctx),
        Found::Group => (-1).into_js(&ctx),
        Found::FunctionMember => (-2).into_js(&ctx),
        Found::Nothing => known.unknown(&path).into_js(&ctx),
    };
    host.set("find", Function::new(ctx.clone(), find)?)?;

    let known = names.clone();
    let declared = move || known.declared().map(str::to_owned).collect::<Vec<_>>();
    host.set("names", Function::new(ctx.clone(), declared)?)?;
    Ok(host)
}
