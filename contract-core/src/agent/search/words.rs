//! Splits names and prose into the words that a search compares.

/// Calls `found` with each word of `text`, in lower case.
///
/// `getHTTPStatus_v2` has the words `get`, `http`, `status`, `v` and `2`. A script that is written
/// without spaces gives each pair of neighbouring characters, and each character alone.
pub(super) fn for_each_word(text: &str, found: &mut dyn FnMut(&str)) {
    let mut word = String::new();
    let mut previous = ' ';
    let mut rest = text.chars().peekable();
    while let Some(current) = rest.next() {
        if is_boundary(previous, current, rest.peek().copied()) && !word.is_empty() {
            found(&word);
            word.clear();
        }
        if has_no_spaces(current) {
            if has_no_spaces(previous) {
                found(&String::from_iter([previous, current]));
            }
            found(current.encode_utf8(&mut [0; 4]));
        } else if current.is_alphanumeric() {
            push_folded(&mut word, current);
        }
        previous = current;
    }
    if !word.is_empty() {
        found(&word);
    }
}

/// Calls `found` with the neighbouring words of each name in `text` joined, and with all of them
/// joined, so that `youtube` finds both `getYouTubeVideo` and `you_tube`.
pub(super) fn for_each_compound(text: &str, found: &mut dyn FnMut(&str)) {
    for name in text.split(|c: char| !is_in_run(c) && c != '_' && c != '-') {
        let mut words = Vec::new();
        for_each_word(name, &mut |word| words.push(word.to_owned()));
        for pair in words.windows(2) {
            found(&pair.concat());
        }
        if words.len() > 2 {
            found(&words.concat());
        }
    }
}

/// Calls `found` with the stem of each word of a query. A run of letters and digits that
/// `is_known` stays whole, so that `YouTube` finds just what `youtube` does.
pub(super) fn for_each_query_stem(
    query: &str,
    is_known: &dyn Fn(&str) -> bool,
    found: &mut dyn FnMut(&str),
) {
    let mut stemmed = String::new();
    for run in query.split(|c: char| !c.is_alphanumeric() && !has_no_spaces(c)) {
        stemmed.clear();
        run.chars().for_each(|c| push_folded(&mut stemmed, c));
        stem(&mut stemmed);
        if run.chars().all(is_in_run) && is_known(&stemmed) {
            found(&stemmed);
        } else {
            for_each_word(run, &mut |word| {
                word.clone_into(&mut stemmed);
                stem(&mut stemmed);
                found(&stemmed);
            });
        }
    }
}

fn is_in_run(character: char) -> bool {
    character.is_alphanumeric() && !has_no_spaces(character)
}

/// By way of upper case, so that `ß` equals `SS`, and the two small sigmas equal each other.
fn push_folded(word: &mut String, character: char) {
    if character.is_ascii() {
        word.push(character.to_ascii_lowercase());
    } else {
        word.extend(character.to_uppercase().flat_map(char::to_lowercase));
    }
}

/// Whether the word that `previous` is in ends before `current`.
fn is_boundary(previous: char, current: char, next: Option<char>) -> bool {
    let ends_acronym = previous.is_uppercase() && next.is_some_and(char::is_lowercase);
    !current.is_alphanumeric()
        || has_no_spaces(current)
        || previous.is_numeric() != current.is_numeric()
        || (current.is_uppercase() && (previous.is_lowercase() || ends_acronym))
}

/// Thai, Lao, Myanmar, Khmer, Japanese, Chinese, and Korean, whose particles join their word.
fn has_no_spaces(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'
        | '\u{20000}'..='\u{323af}')
}

/// Makes `create`, `creates`, `created` and `creating` one word. The result need not be a real word.
pub(super) fn stem(word: &mut String) {
    const SHORTEST_STEM: usize = 3;
    let mut replace = |ending: &str, with: &str| {
        let fits = word.ends_with(ending) && word.len() >= ending.len() + SHORTEST_STEM;
        if fits {
            word.truncate(word.len() - ending.len());
            word.push_str(with);
        }
        fits
    };
    let plurals = [("ies", "y"), ("ss", "ss"), ("us", "us"), ("s", "")];
    for endings in [&plurals[..], &[("ing", ""), ("ed", ""), ("e", "")]] {
        endings.iter().any(|(ending, with)| replace(ending, with));
    }
}

#[cfg(test)]
mod tests {
    fn words(text: &str) -> String {
        let mut all = Vec::new();
        super::for_each_word(text, &mut |word| all.push(word.to_owned()));
        all.iter_mut().for_each(super::stem);
        all.join(" ")
    }

    #[test]
    fn names_are_split_however_they_are_spelt() {
        assert_eq!(words("getHTTPStatus_v2"), "get http status v 2");
        assert_eq!(words("maps.find-Straße"), "map find strass");
        assert_eq!(words("查天气now"), "查 查天 天 天气 气 now");
    }

    #[test]
    fn forms_of_a_word_are_one_word() {
        assert_eq!(
            words("create creates created creating"),
            "creat creat creat creat"
        );
        assert_eq!(
            words("query queries class classes"),
            "query query class class"
        );
    }
}
