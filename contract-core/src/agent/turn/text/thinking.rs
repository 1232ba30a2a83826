//! The tags that models put around their thinking, for when a server leaves it in the text.

/// One way of marking thinking.
pub(crate) struct ThinkingTags {
    pub opener: &'static str,
    /// A chat template may write the opener into the prompt, so the text may have this alone.
    pub closer: &'static str,
    /// Another token that ends the thinking, and means nothing alone.
    other_end: Option<&'static str>,
}

const fn tags(opener: &'static str, closer: &'static str) -> ThinkingTags {
    ThinkingTags {
        opener,
        closer,
        other_end: None,
    }
}

/// A channel of harmony, the format of gpt-oss, that is not the answer's.
const fn channel(opener: &'static str) -> ThinkingTags {
    ThinkingTags {
        opener,
        closer: "<|channel|>final",
        other_end: Some("<|end|>"),
    }
}

pub(crate) static THINKING_TAGS: [ThinkingTags; 10] = [
    tags("<think>", "</think>"),
    tags("<thinking>", "</thinking>"),
    tags("<thought>", "</thought>"),
    tags("<reasoning>", "</reasoning>"),
    tags("<seed:think>", "</seed:think>"),
    tags("[THINK]", "[/THINK]"),
    tags("◁think▷", "◁/think▷"),
    tags("<|channel>thought", "<channel|>"),
    channel("<|channel|>analysis"),
    channel("<|channel|>commentary"),
];

/// The tokens that harmony puts around its final answer.
pub(crate) const FRAMING: [&str; 5] = [
    "<|start|>assistant",
    "<|constrain|>json",
    "<|message|>",
    "<|end|>",
    "<|return|>",
];

/// The first characters of all the tags here, which spare most places a look at the table.
const TAG_STARTS: [char; 3] = ['<', '[', '◁'];

impl ThinkingTags {
    /// The tags whose opener `text` starts with.
    pub fn opened_by(text: &str) -> Option<&'static Self> {
        let text = Some(text).filter(|text| text.starts_with(TAG_STARTS))?;
        THINKING_TAGS
            .iter()
            .find(|tags| text.starts_with(tags.opener))
    }

    /// The position just after the token that ends this thinking. `None` if it goes on.
    pub fn end_in(&self, text: &str) -> Option<usize> {
        text.match_indices(TAG_STARTS).find_map(|(at, _)| {
            let mut ends = [self.closer].into_iter().chain(self.other_end);
            Some(at + ends.find(|end| text[at..].starts_with(end))?.len())
        })
    }
}

/// The length of the closing tag that `text` starts with.
pub(crate) fn closer_length(text: &str) -> Option<usize> {
    let text = Some(text).filter(|text| text.starts_with(TAG_STARTS))?;
    let tags = THINKING_TAGS
        .iter()
        .find(|tags| text.starts_with(tags.closer))?;
    Some(tags.closer.len())
}

/// The position just after the first closing tag in `text`, unless an opening tag comes before it.
pub(crate) fn after_lone_closer(text: &str) -> Option<usize> {
    let places = text.match_indices(TAG_STARTS).map(|(at, _)| at);
    let mut places = places.take_while(|at| ThinkingTags::opened_by(&text[*at..]).is_none());
    places.find_map(|at| Some(at + closer_length(&text[at..])?))
}
