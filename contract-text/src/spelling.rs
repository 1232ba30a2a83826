//! Which names a reader would take for one another.

/// Longer words resemble nothing, which keeps comparisons cheap whatever is sent.
const LONGEST: usize = 80;

fn folded<'a>(word: &'a str, ignored: &'a [char]) -> impl Iterator<Item = char> + 'a {
    word.chars()
        .filter(|c| !ignored.contains(c))
        .flat_map(char::to_lowercase)
}

/// Whether two keys differ only in case, `_` and `-`.
pub fn same_key(a: &str, b: &str) -> bool {
    folded(a, &['_', '-']).eq(folded(b, &['_', '-']))
}

/// Whether two enum members differ only in case, `_`, `-` and spaces.
pub fn same_member(a: &str, b: &str) -> bool {
    folded(a, &['_', '-', ' ']).eq(folded(b, &['_', '-', ' ']))
}

/// How far `sent` is from `wanted`, or `None` if nobody would confuse them.
///
/// A typo counts 10, with more allowed in longer words. One name inside the other, as in `path`
/// for `file_path`, is nearer than two typos, which can make another word.
pub fn distance(sent: &str, wanted: &str) -> Option<usize> {
    if sent.len() > LONGEST || wanted.len() > LONGEST {
        return None;
    }
    let [a, b] = [sent, wanted].map(|word| {
        let mut letters = String::with_capacity(word.len());
        if word.is_ascii() {
            letters.push_str(word);
            letters.make_ascii_lowercase();
            letters.retain(|c| !matches!(c, '_' | '-' | ' '));
        } else {
            letters.extend(folded(word, &['_', '-', ' ']));
        }
        letters
    });
    if a == b {
        return Some(0);
    }
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    let (allowed, gap) = (((long.len() + 1) / 5).min(3), long.len() - short.len());
    if allowed > 0 && gap <= allowed {
        let typos = strsim::osa_distance(&short, &long);
        if typos <= allowed {
            return Some(10 * typos);
        }
    }
    let inside = match short.len() {
        0 | 1 => false,
        2 | 3 => long.starts_with(&short) || long.ends_with(&short),
        _ => long.contains(&short),
    };
    inside.then_some(11 + gap)
}

/// The candidate that `sent` was most likely meant to be.
pub fn closest<'a>(sent: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates
        .into_iter()
        .filter_map(|word| Some((distance(sent, word)?, word)));
    scored
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, word)| word)
}

/// Whether every provider takes this as a tool's name.
pub fn is_portable_tool_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
}
