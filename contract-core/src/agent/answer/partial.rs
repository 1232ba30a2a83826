//! Follows a growing text, and gives the decoder's [`Stream`] only the part that is the answer.
//!
//! A value is shown only if it starts the text or follows the thinking. One that follows prose is
//! not, since the prose may be thinking whose opening tag was in the prompt.

use serde_json::Value;

use super::read::{IN_FENCE, IN_PROSE, IN_THINKING, not_only_json};
use super::{ResponseFormat, WRAPPER};
use crate::agent::turn::text::thinking;
use crate::agent::turn::text::thinking::{FRAMING, THINKING_TAGS, ThinkingTags};
use crate::decode::{JsonScanner, Options, Stream};
use crate::issue::Issue;
use crate::shape::Shape;

/// No tag of thinking is longer, so a tag that a piece cut in two starts this near the end.
const LONGEST_TAG: usize = 24;

/// The tokens that come before the value in `{"value": …}`.
const WRAPPER_TOKENS: [&str; 5] = ["{", "\"", WRAPPER, "\"", ":"];

/// The answer as far as it has arrived.
pub(crate) struct PartialAnswer<T = Value> {
    shape: Shape,
    options: Options,
    new_stream: fn(&Shape, &Options) -> Stream<T>,
    is_wrapped: bool,
    is_lenient: bool,
    value: Stream<T>,
    /// How often the text had started again when it was last seen.
    restarts: usize,
    /// How much of the text has been dealt with.
    at: usize,
    phase: AnswerPhase,
    /// The first thing around the answer that exact reading will refuse.
    surrounding: Option<Issue>,
}

#[derive(Clone, Copy)]
enum AnswerPhase {
    /// At the start of the text, or after thinking.
    Start,
    Thinking(&'static ThinkingTags),
    /// In a fence's marks, or its language's name.
    FenceOpening,
    /// After this many of the [`WRAPPER_TOKENS`].
    Wrapper(usize),
    Value(JsonScanner),
    /// In prose, or after the value. Only a tag that ends thinking matters here.
    Outside,
}

impl PartialAnswer {
    /// For a reader that does not know the answer's type.
    pub fn untyped<T>(format: &ResponseFormat<T>) -> Self {
        Self::new(format, Shape::stream)
    }

    /// The answer in the `arguments` of a call that brings it.
    pub fn in_call<'v>(&self, arguments: &'v Value) -> &'v Value {
        if self.is_wrapped {
            &arguments[WRAPPER]
        } else {
            arguments
        }
    }
}

impl<T> PartialAnswer<T> {
    pub(super) fn new<F>(
        format: &ResponseFormat<F>,
        new_stream: fn(&Shape, &Options) -> Stream<T>,
    ) -> Self {
        Self {
            shape: format.shape.clone(),
            options: format.options.clone(),
            new_stream,
            is_wrapped: format.is_wrapped,
            is_lenient: format.is_lenient(),
            value: new_stream(&format.shape, &format.options),
            restarts: 0,
            at: 0,
            phase: AnswerPhase::Start,
            surrounding: None,
        }
    }

    pub fn partial(&self) -> &Value {
        self.value.partial()
    }

    /// Lenient reading has no certain issue before the end: a valid answer may yet follow.
    pub(super) fn issues(&mut self) -> &[Issue] {
        match &self.surrounding {
            _ if self.is_lenient => &[],
            Some(issue) => std::slice::from_ref(issue),
            None => self.value.issues(),
        }
    }

    /// Takes the whole text so far. It must only have grown, unless `restarts` has changed.
    pub fn advance(&mut self, text: &str, restarts: usize) {
        if restarts != self.restarts {
            self.start_again();
            (self.restarts, self.at, self.surrounding) = (restarts, 0, None);
        }
        while self.step(text).is_some() {}
    }

    fn start_again(&mut self) {
        if !self.value.text().is_empty() {
            self.value = (self.new_stream)(&self.shape, &self.options);
        }
        self.phase = AnswerPhase::Start;
    }

    fn note_surrounding(&mut self, [found, advice]: [&'static str; 2]) {
        self.surrounding
            .get_or_insert_with(|| not_only_json(found, advice));
    }

    /// Deals with some of the text. `None` if it needs more first.
    fn step(&mut self, text: &str) -> Option<()> {
        if matches!(self.phase, AnswerPhase::Start | AnswerPhase::Wrapper(_)) {
            self.at = text.len() - text.get(self.at..)?.trim_start().len();
        }
        let rest = text.get(self.at..).filter(|rest| !rest.is_empty())?;
        match self.phase {
            AnswerPhase::Start => self.phase = self.opening(rest)?,
            AnswerPhase::Thinking(tags) => self.wait_for(tags.end_in(rest), rest)?,
            AnswerPhase::Outside => {
                let mut places = rest.char_indices().map(|(at, _)| at);
                let end = places.find_map(|at| Some(at + thinking::closer_length(&rest[at..])?));
                self.wait_for(end, rest)?;
            }
            AnswerPhase::FenceOpening => {
                let after = rest
                    .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "`~".contains(c));
                self.at += rest.len() - after.len();
                self.phase = (!after.is_empty()).then_some(AnswerPhase::Start)?;
            }
            AnswerPhase::Wrapper(done) => {
                self.phase = match WRAPPER_TOKENS.get(done) {
                    None => AnswerPhase::Value(JsonScanner::default()),
                    Some(token) if rest.starts_with(token) => {
                        self.at += token.len();
                        AnswerPhase::Wrapper(done + 1)
                    }
                    Some(token) if token.starts_with(rest) => return None,
                    Some(_) => AnswerPhase::Outside,
                }
            }
            AnswerPhase::Value(scanner) => self.feed(scanner, rest),
        }
        Some(())
    }

    /// The phase that `rest` opens. `None` if it may be the start of a tag.
    fn opening(&mut self, rest: &str) -> Option<AnswerPhase> {
        let tags = THINKING_TAGS
            .iter()
            .flat_map(|tags| [tags.opener, tags.closer]);
        if tags
            .chain(FRAMING)
            .any(|tag| tag.len() > rest.len() && tag.starts_with(rest))
        {
            return None;
        }
        if let Some(tags) = ThinkingTags::opened_by(rest) {
            self.note_surrounding(IN_THINKING);
            return Some(AnswerPhase::Thinking(tags));
        }
        let framing = FRAMING
            .iter()
            .find(|token| rest.starts_with(*token))
            .map(|token| token.len());
        if let Some(length) = framing.or_else(|| thinking::closer_length(rest)) {
            self.note_surrounding(IN_THINKING);
            self.at += length;
            return Some(AnswerPhase::Start);
        }
        Some(match rest.as_bytes()[0] {
            b'{' if self.is_wrapped => AnswerPhase::Wrapper(0),
            b'{' => AnswerPhase::Value(JsonScanner::default()),
            b'[' if self.is_wrapped && self.is_lenient => {
                AnswerPhase::Value(JsonScanner::default())
            }
            b'`' | b'~' => {
                self.note_surrounding(IN_FENCE);
                AnswerPhase::FenceOpening
            }
            _ => {
                self.note_surrounding(IN_PROSE);
                AnswerPhase::Outside
            }
        })
    }

    /// Starts again after `end`, the end of a tag that closes thinking, if `rest` has one.
    fn wait_for(&mut self, end: Option<usize>, rest: &str) -> Option<()> {
        let Some(end) = end else {
            let settled = rest.len().saturating_sub(LONGEST_TAG);
            self.at += (0..=settled).rfind(|at| rest.is_char_boundary(*at))?;
            return None;
        };
        self.at += end;
        self.start_again();
        Some(())
    }

    /// Gives the value's stream as much of `rest` as belongs to the value.
    fn feed(&mut self, mut scanner: JsonScanner, rest: &str) {
        let end = rest.bytes().enumerate().find_map(|(at, byte)| {
            let was_open = scanner != JsonScanner::default();
            scanner.push(byte);
            match byte {
                // A number or a word ends where the wrapper goes on.
                b',' | b'}' if !was_open => Some(at),
                _ => (was_open && scanner == JsonScanner::default()).then_some(at + 1),
            }
        });
        let length = end.unwrap_or(rest.len());
        self.value.push(&rest[..length]);
        self.at += length;
        self.phase = AnswerPhase::Value(scanner);
        if end.is_some() {
            // The stream shows a number only once something follows it.
            self.value.push(" ");
            self.phase = AnswerPhase::Outside;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{Options, PartialAnswer, ResponseFormat, Shape};
    use crate::tools::dialect::Dialect;

    /// Each different value that is shown, as `text` arrives a character at a time.
    fn shown(text: &str) -> Vec<Value> {
        let format = ResponseFormat::from_shape(Dialect::Ollama, &Shape::array(Shape::integer()));
        let mut answer = PartialAnswer::untyped(&format.with_options(Options::lenient()));
        let mut shown: Vec<_> = text
            .char_indices()
            .map(|(at, c)| {
                answer.advance(&text[..at + c.len_utf8()], 0);
                answer.partial().clone()
            })
            .collect();
        shown.dedup();
        shown
    }

    #[test]
    fn only_the_value_after_the_thinking_is_shown() {
        for text in [
            r#"{"value": [2]}"#,
            "[2]",
            "◁think▷{\"value\": [1]}◁/think▷\n````json\n{ \"value\" : [2]}\n````",
            r#"Perhaps {"value": [1]}</think>{"value": [2]}"#,
            "<|channel|>analysis<|message|>[1]<|end|><|start|>assistant<|channel|>final<|message|>[2]",
        ] {
            let mut shown = shown(text);
            shown.retain(|value| *value != json!([]));
            assert_eq!(shown, [json!(null), json!([2])], "{text}");
        }
    }
}
