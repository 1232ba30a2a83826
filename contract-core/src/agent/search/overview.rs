//! A few lines that say what a search can find, so that a model knows when to search, and for what.

use std::collections::{BTreeMap, HashMap};

use super::words::{for_each_word, stem};
use crate::issue::printable;
use crate::tools::catalog::Definition;

/// Every request pays for the overview. The servers share this many topics.
const MAX_TOPICS: usize = 60;
const MIN_TOPICS_OF_A_SERVER: usize = 3;
const MAX_SERVERS: usize = 100;
const MAX_WORD_CHARS: usize = 64;

/// Words that the names of all kinds of tools have.
const NO_TOPICS: &str = "add all an and as at by create delete fetch find for from get in info is \
    list mcp my new of on or remove server set the to tool tools update with";

/// A line for each prefix that `tools` were merged under, with the words that their names are
/// most about. It has at most 100 servers, and 60 topics in all or 3 for each server.
pub fn overview<'t>(tools: impl IntoIterator<Item = &'t Definition>) -> String {
    let mut servers = BTreeMap::<_, Vec<_>>::new();
    for tool in tools {
        let prefix = tool.source.prefix();
        let own_name = tool.name().strip_prefix(prefix).unwrap_or(tool.name());
        servers.entry(prefix).or_default().push(own_name);
    }
    let share = (MAX_TOPICS / servers.len().max(1)).max(MIN_TOPICS_OF_A_SERVER);
    let mut lines = Vec::new();
    for (prefix, names) in servers.iter().take(MAX_SERVERS) {
        let topics = topics(names, share).join(", ");
        lines.push(match printable(prefix, MAX_WORD_CHARS).as_str() {
            "" => format!("- {topics}"),
            server => format!("- {server}: {topics}"),
        });
    }
    if servers.len() > MAX_SERVERS {
        lines.push(format!(
            "- and {} more servers",
            servers.len() - MAX_SERVERS
        ));
    }
    lines.join("\n")
}

/// A word, and the positions of the names that have it.
struct Topic {
    word: String,
    names: Vec<usize>,
}

/// Up to `most` words that together stand for as many of `names` as they can.
fn topics(names: &[&str], most: usize) -> Vec<String> {
    let mut candidates = candidates(names);
    // A name counts for much less each time that a chosen word stands for it.
    let mut weights = vec![1.0_f32; names.len()];
    let mut chosen = Vec::new();
    while chosen.len() < most {
        let score = |topic: &Topic| topic.names.iter().map(|at| weights[*at]).sum::<f32>();
        let scores = candidates.iter().map(score).enumerate();
        let Some((best, _)) = scores.min_by(|(_, a), (_, b)| b.total_cmp(a)) else {
            break;
        };
        let topic = candidates.remove(best);
        for at in topic.names {
            weights[at] /= 8.0;
        }
        chosen.push(topic.word);
    }
    chosen
}

/// The words of `names`, one for each stem, in the order of first use.
fn candidates(names: &[&str]) -> Vec<Topic> {
    let (mut topics, mut by_stem) = (Vec::<Topic>::new(), HashMap::new());
    for (at, name) in names.iter().enumerate() {
        for_each_word(name, &mut |word| {
            let is_telling = (2..=MAX_WORD_CHARS).contains(&word.chars().count())
                && !word.starts_with(char::is_numeric)
                && !NO_TOPICS.split(' ').any(|common| common == word);
            if !is_telling {
                return;
            }
            let mut key = word.to_owned();
            stem(&mut key);
            let position = *by_stem.entry(key).or_insert_with(|| {
                topics.push(Topic {
                    word: word.to_owned(),
                    names: Vec::new(),
                });
                topics.len() - 1
            });
            topics[position].names.push(at);
        });
    }
    topics
}
