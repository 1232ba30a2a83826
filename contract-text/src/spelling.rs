//! Which names a reader would take for one another.

/// Longer words resemble nothing, which keeps comparisons cheap whatever is sent.
const LONGEST: usize = 80;

fn folded<'a>(word: &'a str, ignored: &'a [char]) -> impl Iterator<Item = char> + 'a {
    word.chars()
        .filter(|c| !ignored.contains(c))
        .flat_map(char::to_lowercase)
}

/// What is left of a key without its case, `_` and `-`.
pub fn key_form(key: &str) -> String {
    folded(key, &['_', '-']).collect()
}

/// Gives `look` the [`key_form`]. An ordinary key costs no allocation.
pub fn with_key_form<T>(key: &str, look: impl FnOnce(&str) -> T) -> T {
    let mut buffer = [0; LONGEST];
    if key.len() > buffer.len() || !key.is_ascii() {
        return look(&key_form(key));
    }
    let kept = key.bytes().filter(|byte| !b"_-".contains(byte));
    let mut length = 0;
    for (slot, byte) in buffer.iter_mut().zip(kept) {
        *slot = byte.to_ascii_lowercase();
        length += 1;
    }
    look(str::from_utf8(&buffer[..length]).unwrap_or_default())
}

/// What is left of an enum member without its case, `_`, `-` and spaces.
pub fn member_form(member: &str) -> String {
    let mut letters = String::with_capacity(member.len());
    write_letters(member, &mut letters);
    letters
}

fn write_letters(word: &str, letters: &mut String) {
    letters.clear();
    if word.is_ascii() {
        let kept = word.bytes().filter(|byte| !b"_- ".contains(byte));
        letters.extend(kept.map(|byte| char::from(byte.to_ascii_lowercase())));
    } else {
        letters.extend(folded(word, &['_', '-', ' ']));
    }
}

/// Whether two keys differ only in case, `_` and `-`.
pub fn same_key(a: &str, b: &str) -> bool {
    folded(a, &['_', '-']).eq(folded(b, &['_', '-']))
}

/// Whether one of two [key forms](key_form) is so near the other that it must be a slip.
///
/// This decides whether a call is refused, so it is far stricter than [`distance`], which only
/// picks a suggestion. `min_results` is no typo of `max_results`, nor `line1` of `line2`.
pub fn is_typo(a: &str, b: &str) -> bool {
    let longer = a.len().max(b.len());
    let allowed = match longer {
        3 if a.chars().next() == b.chars().next() => 1,
        4..=11 => 1,
        12..=LONGEST => 2,
        _ => return false,
    };
    if a.len().abs_diff(b.len()) > allowed || letters_apart(a, b) > 2 * allowed {
        return false;
    }
    let digits = |word: &str| word.replace(|c: char| !c.is_ascii_digit(), "");
    let (a_digits, b_digits) = (digits(a), digits(b));
    let are_numbered = !a_digits.is_empty() && !b_digits.is_empty() && a_digits != b_digits;
    !are_numbered && strsim::osa_distance(a, b) <= allowed
}

/// How many letters only one of the words has, or fewer. A typo adds at most two to this count,
/// so it rules out most pairs cheaply.
fn letters_apart(a: &str, b: &str) -> usize {
    let set = |word: &str| {
        word.chars()
            .fold(0_u64, |set, c| set | 1 << (u32::from(c) % 64))
    };
    (set(a) ^ set(b)).count_ones() as usize
}

/// How far `sent` is from `wanted`, or `None` if nobody would confuse them.
///
/// A typo counts 10, with more allowed in longer words. One name inside the other, as in `path`
/// for `file_path`, is nearer than two typos, which can make another word.
pub fn distance(sent: &str, wanted: &str) -> Option<usize> {
    let are_short = sent.len() <= LONGEST && wanted.len() <= LONGEST;
    are_short.then(|| Speller::default().distance(&member_form(sent), &member_form(wanted)))?
}

/// The candidate that `sent` was most likely meant to be, within one [`Speller`]'s budget.
pub fn closest<'a>(sent: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    Speller::default().closest(sent, candidates)
}

/// Guesses what was meant, until it has compared two million letters in all.
#[derive(Clone, Copy, Debug)]
pub struct Speller {
    letters_left: usize,
}

impl Default for Speller {
    #[inline]
    fn default() -> Self {
        Self {
            letters_left: 2_000_000,
        }
    }
}

impl Speller {
    /// The candidate that `sent` was most likely meant to be, of those that the budget reaches.
    pub fn closest<'a>(
        &mut self,
        sent: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        if sent.len() > LONGEST {
            return None;
        }
        let (sent, mut letters, mut best) = (member_form(sent), String::new(), None);
        for word in candidates {
            if self.spend(1 + word.len().min(LONGEST)).is_none() {
                break;
            }
            if word.len() > LONGEST {
                continue;
            }
            write_letters(word, &mut letters);
            match self.distance(&sent, &letters) {
                Some(0) => return Some(word),
                Some(distance) if best.is_none_or(|(least, _)| distance < least) => {
                    best = Some((distance, word));
                }
                _ => {}
            }
        }
        best.map(|(_, word)| word)
    }

    fn spend(&mut self, letters: usize) -> Option<()> {
        self.letters_left = self.letters_left.saturating_sub(letters);
        (self.letters_left > 0).then_some(())
    }

    fn distance(&mut self, a: &str, b: &str) -> Option<usize> {
        if a == b {
            return Some(0);
        }
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let (allowed, gap) = (((long.len() + 1) / 5).min(3), long.len() - short.len());
        if allowed > 0 && gap <= allowed && letters_apart(a, b) <= 2 * allowed {
            // Names of one list often start alike, and a shared start changes nothing.
            let pairs = short.chars().zip(long.chars());
            let shared: usize = pairs
                .take_while(|(a, b)| a == b)
                .map(|(c, _)| c.len_utf8())
                .sum();
            let (short, long) = (&short[shared..], &long[shared..]);
            self.spend(short.len() * long.len())?;
            let typos = strsim::osa_distance(short, long);
            if typos <= allowed {
                return Some(10 * typos);
            }
        }
        let inside = match short.len() {
            0 | 1 => false,
            2 | 3 => long.starts_with(short) || long.ends_with(short),
            _ => long.contains(short),
        };
        inside.then_some(11 + gap)
    }
}

/// Whether every provider takes this as a tool's name.
pub fn is_portable_tool_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
}
