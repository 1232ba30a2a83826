//! Lexical search over a catalog, with BM25F: BM25 over several fields, each with a weight.

mod overview;
mod tool;
mod unwrap;
mod words;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub use self::overview::overview;
pub(crate) use self::tool::SearchTools;
use self::words::{for_each_compound, for_each_query_stem, for_each_word, stem};
use crate::shape::NodeKind;
use crate::tools::catalog::{Catalog, Definition};

/// The weights of a tool's name, its description, and its parameters.
const FIELD_WEIGHTS: [f32; 3] = [5.0, 1.0, 0.5];
/// BM25's `k1` and `b`: how soon repeats of a word stop counting, and how much length counts.
const SATURATION: f32 = 1.5;
const LENGTH_PENALTY: f32 = 0.5;

impl Catalog {
    /// The tools that best match `query`, best first and at most `limit`.
    ///
    /// The search compares words, in any script and any capitals: those of a tool's name count most, then those of
    /// its description, then its parameters. A tool whose name is the query comes first. Tools that
    /// share no word with the query, or are not [for a model](Definition::is_for_model), are left
    /// out. The first search builds an index.
    ///
    /// ```
    /// use contract_core::Catalog;
    /// use serde_json::json;
    ///
    /// let catalog = Catalog::from_listing(&json!([
    ///     {"name": "sendMail", "description": "Send a message."},
    ///     {"name": "listFiles", "description": "Show what a folder holds."},
    /// ]))?;
    /// assert_eq!(catalog.search("list the files here", 5)[0].name(), "listFiles");
    /// # Ok::<(), contract_core::CatalogError>(())
    /// ```
    #[doc(alias("BM25", "tool_search"))]
    pub fn search(&self, query: &str, limit: usize) -> Vec<&Definition> {
        self.search_among(query, limit, |_| true)
    }

    pub(crate) fn search_among(
        &self,
        query: &str,
        limit: usize,
        is_wanted: fn(&Definition) -> bool,
    ) -> Vec<&Definition> {
        let index = self
            .search_index
            .get_or_init(|| Arc::new(SearchIndex::of(self)));
        let mut scores = index.scores(query, self.definitions.len());
        let name = query.trim();
        let in_any_case = || {
            self.iter()
                .position(|tool| tool.name().eq_ignore_ascii_case(name))
        };
        if let Some(named) = self.position(name).or_else(in_any_case) {
            scores[named] = f32::INFINITY;
        }
        let mut matches = (0..scores.len())
            .filter(|&at| scores[at] > 0.0)
            .collect::<Vec<_>>();
        let better_first = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        matches.retain(|&at| index.is_for_model[at] && is_wanted(&self.definitions[at]));
        if limit < matches.len() {
            matches.select_nth_unstable_by(limit, better_first);
            matches.truncate(limit);
        }
        matches.sort_unstable_by(better_first);
        matches
            .into_iter()
            .map(|at| &self.definitions[at])
            .collect()
    }
}

#[derive(Debug)]
pub(crate) struct SearchIndex {
    /// For each word: the position of each tool that has the word, and the score that it adds.
    postings: HashMap<String, Vec<(usize, f32)>>,
    is_for_model: Vec<bool>,
}

impl SearchIndex {
    fn of(catalog: &Catalog) -> Self {
        let fields = catalog.iter().map(field_words).collect::<Vec<_>>();
        let tool_count = fields.len() as f32;
        let mean_lengths = [0, 1, 2].map(|field| {
            let total: usize = fields.iter().map(|tool| tool[field].length).sum();
            total as f32 / tool_count
        });
        let mut postings = HashMap::<String, Vec<(usize, f32)>>::new();
        for (at, tool) in fields.into_iter().enumerate() {
            for (field, words) in tool.into_iter().enumerate() {
                let relative_length = words.length as f32 / mean_lengths[field];
                let weight =
                    FIELD_WEIGHTS[field] / (1.0 + LENGTH_PENALTY * (relative_length - 1.0));
                for mut word in words.all {
                    stem(&mut word);
                    let tools = postings.entry(word).or_default();
                    match tools.last_mut() {
                        Some((last, frequency)) if *last == at => *frequency += weight,
                        _ => tools.push((at, weight)),
                    }
                }
            }
        }
        // Each weighted frequency becomes a score, in which a rare word counts for more.
        for tools in postings.values_mut() {
            let having = tools.len() as f32;
            let rarity = ((tool_count - having + 0.5) / (having + 0.5)).ln_1p();
            for (_, frequency) in tools {
                *frequency = rarity * *frequency / (SATURATION + *frequency);
            }
        }
        let is_for_model = catalog.iter().map(Definition::is_for_model).collect();
        Self {
            postings,
            is_for_model,
        }
    }

    /// Each tool's score, by position. A word counts as often as the query has it.
    fn scores(&self, query: &str, tool_count: usize) -> Vec<f32> {
        let mut repeats = BTreeMap::<_, (f32, _)>::new();
        let is_known = |word: &str| self.postings.contains_key(word);
        for_each_query_stem(query, &is_known, &mut |word| {
            if let Some((word, tools)) = self.postings.get_key_value(word) {
                repeats.entry(word).or_insert((0.0, tools)).0 += 1.0;
            }
        });
        let mut scores = vec![0.0; tool_count];
        for (times, tools) in repeats.into_values() {
            for (at, score) in tools {
                scores[*at] += times * score;
            }
        }
        scores
    }
}

#[derive(Default)]
struct FieldWords {
    /// The words, and the compounds that they make.
    all: Vec<String>,
    /// The number of words without the compounds.
    length: usize,
}

/// A tool's words, in the order of [`FIELD_WEIGHTS`].
fn field_words(tool: &Definition) -> [FieldWords; 3] {
    let mut fields = <[FieldWords; 3]>::default();
    let mut add = |field: usize, text: &str| {
        let FieldWords { all, length } = &mut fields[field];
        for_each_word(text, &mut |word| {
            all.push(word.to_owned());
            *length += 1;
        });
        for_each_compound(text, &mut |word| all.push(word.to_owned()));
    };
    add(0, tool.name());
    add(1, tool.title().unwrap_or_default());
    add(1, tool.description());
    tool.input().for_each_node(&mut |_, shape| {
        add(2, shape.notes().description.as_deref().unwrap_or_default());
        match shape.kind() {
            NodeKind::Object(object) => object
                .properties
                .iter()
                .for_each(|property| add(2, &property.name)),
            NodeKind::Enum(members) => members.names().for_each(|name| add(2, name)),
            _ => {}
        }
    });
    fields
}
