//! Tool calls that a model wrote in its text, as happens when a server's parser fails or is absent.
//!
//! [`Unquoted`] walks the text outside thinking and Markdown's quotations. At each place, every
//! format is asked whether a call starts there. Four formats are read, each in its own file; the
//! others are only noticed, by the table in `noticed`.

mod arguments;
mod cursor;
mod dsml;
mod glm;
mod hermes;
pub(crate) mod json;
mod noticed;
mod qwen;
pub(crate) mod thinking;
mod unquoted;

use std::ops::Range;

use self::arguments::WrittenArguments;
use self::cursor::TextCursor;
use self::unquoted::Unquoted;
use crate::agent::provider::Doubt;
use crate::issue::quote;
use crate::shape::Place;
use crate::tools::catalog::{Catalog, Definition};

/// How often a reading may fail before the search gives up. A failure may have read the whole rest
/// of the text, so a bound keeps the work linear.
const MOST_TRIES: usize = 16;

/// Tags that open an argument, and tags that close one, in the formats that have such tags.
const ARGUMENT_OPENERS: [&str; 4] = [
    "<parameter=",
    "<parameter name=",
    "<arg_key>",
    "<arg_value>",
];
const ARGUMENT_CLOSERS: [&str; 2] = ["</parameter>", "</arg_value>"];

/// The calls in one text.
#[derive(Default)]
pub(crate) struct TextCalls {
    /// The calls, in order, for a toolset that reads calls from text. Empty unless at least one of
    /// them can run; only the last can be withheld.
    pub calls: Vec<TextCall>,
    /// The text without those calls.
    pub prose: String,
    /// What to tell the model if none of the calls is run. `None` if the text is an answer: it has
    /// no call, or only calls to tools that are not listed.
    pub correction: Option<String>,
}

pub(crate) struct TextCall {
    pub name: String,
    /// The arguments as JSON text, or why the call is withheld.
    pub arguments: Result<String, Doubt>,
}

/// A call as its format gives it.
struct WrittenCall<'t> {
    name: String,
    arguments: WrittenArguments<'t>,
}

/// A call that cannot be run.
struct FlawedCall {
    /// `None` if not even the name can be read.
    name: Option<String>,
    flaw: CallFlaw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CallFlaw {
    /// The text ends inside the call.
    Unclosed,
    /// The call breaks its format, or has text left over.
    Malformed,
    /// The call is in a format that is only noticed.
    UnreadFormat,
    /// The call may be part of a quotation or of an earlier, broken call.
    MayBeQuoted,
}

/// What a format makes of the text at one place. `None` if none of its calls starts there.
type FormatReading<'t> = Option<Result<Vec<WrittenCall<'t>>, FlawedCall>>;

/// Qwen3-Coder and Hermes come before GLM, which takes whatever else follows `<tool_call>`.
const FORMATS: [for<'t> fn(&mut TextCursor<'t>) -> FormatReading<'t>; 5] = [
    qwen::read,
    hermes::read,
    glm::read,
    dsml::read,
    noticed::marked,
];

/// Finds the calls in what a model said.
pub(crate) fn find_calls(text: &str, catalog: &Catalog) -> TextCalls {
    let mut search = CallSearch {
        text,
        catalog,
        whole: Vec::new(),
        spans: Vec::new(),
        flawed: None,
    };
    search.run();
    search.finish()
}

struct CallSearch<'t> {
    text: &'t str,
    catalog: &'t Catalog,
    whole: Vec<WrittenCall<'t>>,
    /// Where the calls are in the text.
    spans: Vec<Range<usize>>,
    /// The call that ended the search. Where a broken call ends is a guess, so nothing after it runs.
    flawed: Option<FlawedCall>,
}

impl CallSearch<'_> {
    fn run(&mut self) {
        let mut places = Unquoted::new(self.text);
        let (mut flaws, mut starts) = (0, 0);
        while let Some(at) = places.next() {
            if places.take_lone_closer() {
                self.forget_drafts();
            }
            let rest = &self.text[at..];
            starts += usize::from(places.is_first());
            let may_be_all = places.is_first() && starts <= MOST_TRIES;
            let unmarked = may_be_all.then(|| noticed::unmarked(rest, self.catalog));
            let flawed = match unmarked.flatten().map(Err).or_else(|| read_at(rest)) {
                None if starts_with_argument_closer(rest) && !self.whole.is_empty() => {
                    // A value held its own closing tag, so what was read as a call is part of one.
                    let name = self.whole.drain(..).next().map(|call| call.name);
                    FlawedCall {
                        name,
                        flaw: CallFlaw::Malformed,
                    }
                }
                None => continue,
                Some(Ok((calls, length))) if flaws == 0 && !places.may_be_in_code() => {
                    self.whole.extend(calls);
                    self.spans.push(at..at + length);
                    places.resume_at(at + length);
                    continue;
                }
                Some(Ok((calls, _))) => FlawedCall {
                    name: calls.into_iter().next().map(|call| call.name),
                    flaw: CallFlaw::MayBeQuoted,
                },
                Some(Err(flawed)) => flawed,
            };
            flaws += 1;
            let has_tries = flaws < MOST_TRIES;
            if let Some(end) = thinking::after_lone_closer(rest).filter(|_| has_tries) {
                self.forget_drafts();
                places.resume_at(at + end);
            } else if !has_tries || self.is_listed(&flawed) || !self.whole.is_empty() {
                self.spans.push(at..self.text.len());
                self.flawed = Some(flawed);
                return;
            }
        }
        if places.take_lone_closer() {
            self.forget_drafts();
        }
    }

    /// The text so far has turned out to be thinking.
    fn forget_drafts(&mut self) {
        self.whole.clear();
        self.spans.clear();
    }

    /// A call with no readable name may be to any tool.
    fn is_listed(&self, call: &FlawedCall) -> bool {
        call.name
            .as_ref()
            .is_none_or(|name| self.catalog.get_for_model(name).is_some())
    }

    fn finish(self) -> TextCalls {
        let listed = self
            .whole
            .iter()
            .find(|call| self.catalog.get_for_model(&call.name).is_some());
        let correction = match (listed, &self.flawed) {
            (Some(call), _) => Some(correction(Some(&call.name), CallFlaw::UnreadFormat)),
            (None, Some(call)) if self.is_listed(call) => {
                Some(correction(call.name.as_deref(), call.flaw))
            }
            (None, _) => None,
        };
        if self.whole.is_empty() {
            return TextCalls {
                correction,
                ..TextCalls::default()
            };
        }
        let whole = self.whole.into_iter().map(|call| TextCall {
            arguments: Ok(call
                .arguments
                .into_json(self.catalog.get_for_model(&call.name))),
            name: call.name,
        });
        let withheld = self.flawed.and_then(|call| {
            Some(TextCall {
                name: call.name?,
                arguments: Err(call.flaw.doubt()),
            })
        });
        let (mut prose, mut from) = (String::new(), 0);
        for span in &self.spans {
            prose.push_str(&self.text[from..span.start]);
            from = span.end;
        }
        prose.push_str(&self.text[from..]);
        TextCalls {
            calls: whole.chain(withheld).collect(),
            prose: prose.trim().to_owned(),
            correction,
        }
    }
}

/// The calls that `text` starts with, and their length in bytes.
fn read_at(text: &str) -> Option<Result<(Vec<WrittenCall<'_>>, usize), FlawedCall>> {
    if !text.starts_with(['<', '[', 't']) {
        return None;
    }
    FORMATS.iter().find_map(|read| {
        let mut cursor = TextCursor::new(text);
        let reading = read(&mut cursor)?;
        Some(reading.map(|calls| (calls, text.len() - cursor.rest().len())))
    })
}

fn starts_with_argument_closer(text: &str) -> bool {
    ARGUMENT_CLOSERS.iter().any(|tag| text.starts_with(tag))
        || dsml::starts_with_tag(text, "</", "parameter")
}

/// Whether `text` has what look like arguments for `tool`, outside thinking and quotations. A server
/// whose parser fails half way sends the call with `{}`, and leaves its arguments in the text.
pub(crate) fn holds_arguments(text: &str, tool: &Definition) -> bool {
    let input = Place::of(tool.input());
    let starts_arguments = |rest: &str| {
        ARGUMENT_OPENERS.iter().any(|tag| rest.starts_with(tag))
            || starts_with_argument_closer(rest)
            || dsml::starts_with_tag(rest, "<", "parameter")
            || json::first_key(rest).is_some_and(|key| input.has_use_for(&key))
            || noticed::starts_with_named_argument(rest, tool.name())
    };
    let (mut places, mut is_found) = (Unquoted::new(text), false);
    while let Some(at) = places.next() {
        is_found = (is_found & !places.take_lone_closer()) || starts_arguments(&text[at..]);
    }
    is_found && !places.take_lone_closer()
}

impl CallFlaw {
    fn doubt(self) -> Doubt {
        match self {
            Self::Unclosed => Doubt::Cut,
            Self::Malformed | Self::UnreadFormat | Self::MayBeQuoted => Doubt::BrokenText,
        }
    }
}

fn correction(name: Option<&str>, flaw: CallFlaw) -> String {
    let call = name.map_or("a tool call".into(), |name| {
        format!("a call to {}", quote(name))
    });
    let fault = match flaw {
        CallFlaw::Unclosed => " and did not finish it",
        CallFlaw::Malformed => ", with a tag or bracket missing or text left over",
        CallFlaw::UnreadFormat | CallFlaw::MayBeQuoted => "",
    };
    format!(
        "You wrote {call} in the text of your message{fault}. No tool ran. Send it again as a \
         tool call, in exactly the form that the tools' instructions give."
    )
}
