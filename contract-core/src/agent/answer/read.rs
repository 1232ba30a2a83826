//! From a model's text to a valid answer, or to the real reason that the text is none.

use contract_text::spelling::same_key;

use super::candidates::Candidates;
use super::{ResponseFormat, WRAPPER, wrapper};
use crate::agent::provider::Ending;
use crate::agent::turn::Turn;
use crate::agent::turn::text::json::{entries, is_json};
use crate::decode::Decoded;
use crate::issue::{Code, Invalid, Issue, Path, Repair, RepairKind, quote};
use crate::shape::{JsonTypes, Place, Shape};

/// Why a text is not an answer.
pub(super) struct Rejection {
    pub invalid: Invalid,
    /// The issues' paths start under the wrapper's key, and not at the root.
    pub is_inside_wrapper: bool,
    /// More text might have made it an answer.
    pub may_be_cut: bool,
}

impl From<Invalid> for Rejection {
    fn from(invalid: Invalid) -> Self {
        let may_be_cut = invalid
            .issues()
            .iter()
            .any(|issue| issue.code() == Code::Truncated);
        Self {
            invalid,
            is_inside_wrapper: false,
            may_be_cut,
        }
    }
}

impl Rejection {
    /// For a text that is not just one JSON value.
    fn syntax(found: &'static str, advice: &'static str) -> Self {
        Invalid::of(not_only_json(found, advice)).into()
    }

    /// Where the issues' paths start, in words for the model.
    pub(super) fn place(&self) -> String {
        if self.is_inside_wrapper {
            format!(" in {WRAPPER:?}")
        } else {
            String::new()
        }
    }

    fn perhaps_cut(self) -> Self {
        Self {
            may_be_cut: true,
            ..self
        }
    }
}

pub(super) fn not_only_json(found: &'static str, advice: &'static str) -> Issue {
    Issue::new(Code::Syntax, "a JSON object")
        .finding(found)
        .advising(advice)
}

/// What was found around an answer, and what to do about it.
pub(super) const IN_THINKING: [&str; 2] = [
    "thinking in the text",
    "Write the JSON alone, with no thinking or tags around it.",
];
pub(super) const IN_FENCE: [&str; 2] = [
    "a Markdown code fence",
    "Write the JSON alone, without the fence.",
];
pub(super) const IN_PROSE: [&str; 2] = [
    "other text",
    "Write the JSON alone, with no words before or after it.",
];

type Reading<T> = Result<Decoded<T>, Rejection>;

impl<T> ResponseFormat<T> {
    pub(super) fn is_lenient(&self) -> bool {
        self.options.repairs_root(&self.shape)
    }

    pub(super) fn read_text(&self, turn: &Turn) -> Reading<T> {
        let text = turn.text();
        match text.trim() {
            _ if text.len() > self.options.max_bytes => self.decode_json(text),
            "" => self.read_thinking(turn),
            // A tool's arguments may be left out in this way. An answer may not.
            "null" => Err(Rejection::syntax("no answer", "Write it.")),
            _ if is_json(text) => self.read_value(text),
            _ if self.is_lenient() => self.search(text, turn.ending() == Ending::Done),
            _ => Err(self.explain(text)),
        }
    }

    /// Some servers file the whole output under reasoning, when the model wrote no thinking tags.
    fn read_thinking(&self, turn: &Turn) -> Reading<T> {
        let thinking = turn.thinking().trim();
        if thinking.is_empty() {
            return Err(Rejection::syntax("no answer", "Write it.").perhaps_cut());
        }
        let may_be_answer = self.is_lenient()
            && turn.ending() == Ending::Done
            && thinking != "null"
            && is_json(thinking);
        match may_be_answer.then(|| self.read_value(thinking)) {
            Some(Ok(answer)) => Ok(repaired(answer, [RepairKind::AnswerInThinking])),
            _ => Err(only_thinking()),
        }
    }

    /// Why exact reading refuses a text that is not JSON.
    fn explain(&self, text: &str) -> Rejection {
        let found = Candidates::of(text);
        let starts_as_json = text.trim_start().starts_with(['{', '[']);
        let is_broken =
            found.has_loose_json || found.values.first().is_none_or(|first| !is_json(first));
        let [what, advice] = match &found {
            _ if found.has_thinking => IN_THINKING,
            _ if starts_as_json && is_broken => return self.syntax_issue(text),
            _ if found.has_prose && found.values.is_empty() => {
                ["text with no JSON in it", "Write the answer as JSON."]
            }
            _ if found.has_prose => IN_PROSE,
            _ if found.has_fence => IN_FENCE,
            _ => ["more than one JSON value", "Write one."],
        };
        let rejection = Rejection::syntax(what, advice);
        Rejection {
            may_be_cut: found.ends_in_thinking || found.ends_in_value,
            ..rejection
        }
    }

    /// The decoder's own account of a text that is not JSON, with its line and column.
    fn syntax_issue(&self, text: &str) -> Rejection {
        let options = self.options.clone().literal();
        let checked = Shape::unknown().check(text, &options);
        checked.err().map_or_else(
            || Rejection::syntax(IN_PROSE[0], IN_PROSE[1]),
            Rejection::from,
        )
    }

    /// Finds the one valid answer among thinking, fences and prose.
    fn search(&self, text: &str, is_done: bool) -> Reading<T> {
        let mut found = Candidates::of(text);
        if found.ends_in_thinking {
            return Err(only_thinking());
        }
        // A bare string or number counts only if nothing else follows the thinking.
        let rest = found.after_thinking;
        if found.values.len() <= 1 && !rest.starts_with(['{', '[', 'n']) && is_json(rest) {
            (found.values, found.has_prose, found.has_loose_json) = (vec![rest], false, false);
        }
        let (Some(first), Some(last)) = (found.values.first(), found.values.last()) else {
            return Err(match rest {
                "" if found.has_thinking => only_thinking(),
                _ if rest.starts_with(['{', '[']) => self.syntax_issue(rest),
                _ => Rejection::syntax("text with no JSON in it", "Write the answer as JSON."),
            });
        };
        if found.ends_in_value {
            return Err(self.syntax_issue(last));
        }
        if found.has_loose_json {
            return Err(if is_json(first) {
                Rejection::syntax(
                    "pieces of a broken JSON value",
                    "Write the whole value, with every bracket matched.",
                )
            } else {
                self.syntax_issue(first)
            });
        }
        let answer = self.only_valid(&found.values)?;
        let has_more = found.has_prose || found.values.len() > 1;
        // Without a stated ending, the prose may be thinking that was cut off before its closing tag.
        if found.has_prose && !is_done {
            return Err(Rejection::syntax(IN_PROSE[0], IN_PROSE[1]).perhaps_cut());
        }
        let removed = [
            found.has_thinking.then_some(RepairKind::ThinkingRemoved),
            has_more.then_some(RepairKind::ProseRemoved),
            found.has_fence.then_some(RepairKind::CodeFence),
        ];
        Ok(repaired(answer, removed.into_iter().flatten()))
    }

    /// The one answer that is valid among `values`, however often it is written. If none is, the
    /// issues are those of the longest value, which is the likeliest to be meant as the answer.
    fn only_valid(&self, values: &[&str]) -> Reading<T> {
        let read = |value: &str| {
            if is_json(value) {
                self.read_value(value)
            } else {
                Err(self.syntax_issue(value))
            }
        };
        let mut valid = values
            .iter()
            .filter_map(|value| Some((*value, read(value).ok()?)));
        let Some((text, answer)) = valid.next() else {
            return read(values.iter().max_by_key(|value| value.len()).unwrap_or(&""));
        };
        let mut identity = None;
        if valid.any(|(other, _)| {
            *identity.get_or_insert_with(|| identity_of(text)) != identity_of(other)
        }) {
            return Err(Rejection::syntax(
                "two different answers",
                "Write only the one that you mean.",
            ));
        }
        Ok(answer)
    }

    /// Reads one JSON value. Lenient reading also looks under a lone key, such as the type's name.
    pub(super) fn read_value(&self, text: &str) -> Reading<T> {
        let rejection = match self.read_as_asked(text) {
            Err(rejection) if self.is_lenient() => rejection,
            reading => return reading,
        };
        let entries = entries(text).unwrap_or_default();
        if let [(key, inner)] = &entries[..] {
            let is_name = same_key(key, &self.name) || same_key(key, "answer");
            let is_envelope = if self.is_wrapped {
                key != WRAPPER && !self.place().has_use_for(key)
            } else {
                !self.place().has_use_for(key)
                    && inner.starts_with('{')
                    && (is_name || inner.contains('"'))
            };
            let bare = || self.read_bare(inner).filter(|_| is_name);
            if is_envelope && let Some(answer) = self.read_as_asked(inner).ok().or_else(bare) {
                return Ok(repaired(answer, [RepairKind::Unwrapped]));
            }
        }
        self.read_bare(text).ok_or(rejection)
    }

    /// The answer without the wrapper that was asked for.
    fn read_bare(&self, text: &str) -> Option<Decoded<T>> {
        let text = text.trim();
        let written_type = match text.bytes().next()? {
            b'[' => JsonTypes::ARRAY,
            b'"' => JsonTypes::STRING,
            b't' | b'f' => JsonTypes::BOOLEAN,
            b'n' => JsonTypes::NONE,
            // An object with a declared key is not a wrapper that went wrong.
            b'{' => {
                let (keys, place) = (entries(text)?, self.place());
                keys.iter()
                    .find(|(key, _)| key != WRAPPER && place.is_declared(key))?;
                if keys
                    .iter()
                    .any(|(key, _)| key == WRAPPER && !place.is_declared(key))
                {
                    return None;
                }
                JsonTypes::OBJECT
            }
            _ => JsonTypes::NUMBER,
        };
        let is_bare = self.is_wrapped && self.shape.types().has(written_type);
        let answer = is_bare.then(|| self.decode_json(text))?.ok()?;
        Some(repaired(answer, [RepairKind::BareAnswer]))
    }

    fn read_as_asked(&self, text: &str) -> Reading<T> {
        if !self.is_wrapped {
            return self.decode_json(text);
        }
        let mut exact = self.options.clone();
        exact.lenient = false;
        let outer = wrapper(Shape::unknown());
        // Lenient reading takes `Value` for the wrapper's key.
        let lone_key = entries(text)
            .filter(|entries| entries.len() == 1)
            .map(|mut entries| entries.remove(0).0);
        let is_respelt = lone_key.is_some_and(|key| key != WRAPPER && same_key(&key, WRAPPER))
            && self.is_lenient();
        if !is_respelt {
            outer.check(text, &exact).map_err(advise_wrapper)?;
        }
        // The wrapper has one key, so all between its colon and its brace is the value. That is
        // left to its own type, which may hold a number that no `Value` can.
        let (_, rest) = text.split_once(':').unwrap_or_default();
        let (inner, _) = rest.rsplit_once('}').unwrap_or_default();
        let answer = self.decode_json(inner).map_err(|rejection| Rejection {
            is_inside_wrapper: true,
            ..rejection
        })?;
        Ok(repaired(
            answer,
            is_respelt.then_some(RepairKind::KeySpelling),
        ))
    }

    fn decode_json(&self, text: &str) -> Reading<T> {
        let answer = (self.decode)(&self.shape, text, &self.options)?;
        match self.foreign_keys_issue(text, &answer.repairs) {
            Some(issue) => Err(Invalid::of(issue).into()),
            None => Ok(answer),
        }
    }

    /// An open object whose keys are all optional is satisfied by any object, the schema itself
    /// included. So an answer that has keys must have one that the type declares.
    fn foreign_keys_issue(&self, text: &str, repairs: &[Repair]) -> Option<Issue> {
        // Lenient decoding reads JSON inside a string.
        let unquoted = serde_json::from_str::<String>(text).ok();
        let (entries, place) = (entries(unquoted.as_deref().unwrap_or(text))?, self.place());
        let (first_key, _) = entries.first()?;
        let mut declared = place
            .objects()
            .flat_map(|object| &object.properties)
            .map(|property| &*property.name);
        let example = quote(declared.next()?);
        let issue = |found: String| {
            Issue::new(
                Code::NoMatch,
                format!("an object with the schema's keys, such as {example}"),
            )
            .finding(found)
            .advising("Write the answer itself, with a value for each key.")
        };
        let has = |key: &str, start: &str| {
            entries
                .iter()
                .any(|entry| entry.0 == key && entry.1.starts_with(start))
        };
        if has("type", "\"object\"") && has("properties", "{") && !place.has_use_for("properties") {
            return Some(issue("a JSON Schema".to_owned()));
        }
        let is_key_repair = |repair: &Repair| {
            matches!(
                repair.kind(),
                RepairKind::KeySpelling | RepairKind::Unwrapped
            )
        };
        let has_own_key = entries.iter().any(|(key, _)| place.has_use_for(key))
            || repairs.iter().any(is_key_repair);
        // One of a union's branches may be an object that declares nothing.
        let takes_any_keys = place
            .objects()
            .any(|object| object.properties.is_empty() && !object.is_closed());
        (!has_own_key && !takes_any_keys)
            .then(|| issue(format!("only other keys, such as {}", quote(first_key))))
    }

    fn place(&self) -> Place {
        Place::of(&self.shape)
    }
}

fn only_thinking() -> Rejection {
    Rejection::syntax(
        "thinking, and no answer after it",
        "End your thinking, and then write the answer.",
    )
    .perhaps_cut()
}

fn advise_wrapper(mut invalid: Invalid) -> Invalid {
    if let Some(issue) = invalid
        .issues
        .first_mut()
        .filter(|issue| issue.code() == Code::WrongType)
    {
        issue.advice = Some(format!("Write it as {{\"{WRAPPER}\": …}}.").into());
    }
    invalid
}

/// Puts repairs of the whole answer before those inside it.
fn repaired<T>(mut answer: Decoded<T>, kinds: impl IntoIterator<Item = RepairKind>) -> Decoded<T> {
    let repairs = kinds.into_iter().map(|kind| Repair {
        path: Path::default(),
        kind,
    });
    answer.repairs.splice(..0, repairs);
    answer
}

/// What two texts share if they are the same JSON value. A `Value` rounds long numbers, so those
/// are compared as they were written.
fn identity_of(text: &str) -> (Result<serde_json::Value, &str>, Vec<&str>) {
    let long_numbers = text
        .split(|c: char| !c.is_ascii_digit())
        .filter(|digits| digits.len() > 15);
    (
        serde_json::from_str(text).map_err(|_| text),
        long_numbers.collect(),
    )
}
