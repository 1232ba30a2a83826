//! Patterns mean what they mean in JavaScript, and none can hang a server.

use std::io::Write;
use std::process::{Command, Stdio};

use contract_core::prelude::*;
use contract_core::{Catalog, Definition};
use contract_tests::{issues, rounds};
use fastrand::Rng;
use serde_json::{Value, json};

fn matches(pattern: &str, text: &str) -> bool {
    let shape = Shape::string().pattern(pattern).expect(pattern);
    shape.decode(&json!(text)).is_ok()
}

/// Whether the pattern reaches MCP clients, which compile it in JavaScript.
fn is_listed(shape: &Shape) -> bool {
    let (mut catalog, input) = (Catalog::new(), Shape::object([("a", shape.clone())]));
    catalog
        .add(Definition::new("t", "Does it.", input))
        .unwrap();
    let listing = catalog.listing(Dialect::Mcp);
    listing.tools()[0]["inputSchema"]["properties"]["a"]["pattern"].is_string()
}

#[test]
fn each_construct_takes_one_text_and_refuses_another() {
    let decimal = r"^(?!^[-+.]*$)[+-]?0*(?:\d{0,5}|(?=[\d.]{1,8}0*$)\d{0,5}\.\d{0,2}0*$)$";
    for (pattern, taken, refused) in [
        (decimal, "184.50", "184.505"),
        (r"^P(?!$)(\d+D)?(T(?=\d)(\d+H)?)?$", "P2DT3H", "P2DT"),
        (r"(?<!\d+)px", "apx", "12px"),
        (r"(?<=\bno )\w", "no a", "ono a"),
        (r#"^(?:(["']).*?\1|\w)+$"#, "a'b'", "a'b\""),
        (r"^(?<q>a)?b\k<q>$", "b", "ab"),
        (r"^\1(a\1)$", "a", "aa"),
        (r"^(?=(a+))a*b\1$", "aabaa", "aaba"),
        ("^.+$", "a\t🌱", "a\rb"),
        ("^.+$", "a\u{85}", "a\u{2028}"),
        (r"^[\p{L}\p{N}]{1,255}$", "Grünkohl७", "Grün—kohl"),
        (r"^\p{Lu}\p{Ll}{2,900}é$", "Édité", "Éditè"),
        (r"^.{1,20000}$", "añ🌱", "a\u{2029}"),
        (r"^[^\uD800-\uDFFF]+$", "a🌱", ""),
        (r"^[\u0020-\uDBFF]$", "\u{D7FF}", "\u{E000}"),
        (r"^[^\0-\uD7FF\uE000-\uFFFF]$", "🌱", "\u{E000}"),
        (r"^[\uD83C\uDF30-\uD83C\uDF35]$", "🌱", "🍎"),
        (r"(?i)^[a-c]é$", "BÉ", "dé"),
        (r"(?s)^a.$", "a\n", "a"),
        (r"(?m)^b$", "a\nb", "ab"),
        ("(?x) ^ a + # letters\n $", "aa", "a a"),
        (r"^[[:alpha:]]++\Z", "ab", "a1"),
        (r"^(?P<x>.)(?P=x)$", "aa", "ab"),
    ] {
        assert!(matches(pattern, taken), "{pattern} on {taken:?}");
        assert!(!matches(pattern, refused), "{pattern} on {refused:?}");
    }
}

#[test]
fn what_javascript_refuses_is_enforced_but_not_listed() {
    let foreign = r"a++ a*+ a?+ a{2}+ a** a{1}{2} a+?? ^* \b+ (?=a)* (?>a) (?i)a (?i:a) (?P<a>a)
        (?<a.b>a) a{ a] \- \_ \x{41} [\w-.] \p{Greek} \p{lu} \p{IsL} \p{sc=greek} \p{Uppercase_letter} \Aa";
    for pattern in foreign.split_whitespace() {
        assert!(
            !is_listed(&Shape::string().pattern(pattern).expect(pattern)),
            "{pattern}"
        );
    }
    for pattern in
        r"a+? (?:^)* [\-] \u{41} \p{Script=Greek} \p{Emoji} (?<é>a)\k<é> (?<!a)b".split(' ')
    {
        assert!(
            is_listed(&Shape::string().pattern(pattern).expect(pattern)),
            "{pattern}"
        );
    }
}

#[test]
fn what_cannot_be_enforced_is_refused_with_its_cause() {
    for (pattern, cause) in [
        (r"(a)\2", "names no group"),
        (r"(?:(a)|b)+\1", "a repetition may skip"),
        ("a{2,1}", "minimum is above"),
        ("*a", "nothing to repeat"),
        (r"\p{Tea}", "unknown Unicode property"),
        ("(a{1000}){1000}", "too large"),
        (&"(".repeat(100_000), "deeper than 100"),
        (&format!("a{}", "*".repeat(100_000)), "deeper than 100"),
    ] {
        let error = Shape::string().pattern(pattern).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn backtracking_ends_in_a_limit_that_no_rule_turns_into_a_pass() {
    let (pattern, text) = (r"^(a|a)*\1b", "a".repeat(40));
    let (rule, entry) = (json!({"pattern": pattern}), json!({&text: 1}));
    for (schema, sent) in [
        (rule.clone(), json!(text)),
        (json!({"not": rule}), json!(text)),
        (json!({"if": rule, "then": false}), json!(text)),
        (json!({"patternProperties": {pattern: false}}), entry),
    ] {
        let found = issues(&Shape::from_schema(&schema).unwrap().decode(&sent));
        assert!(
            found.len() == 1 && found[0].ends_with(" limit"),
            "{schema}: {found:?}"
        );
    }
}

#[test]
fn only_a_lookaround_that_reads_far_limits_the_length() {
    let of = |pattern, length| {
        let shape = Shape::string().pattern(pattern).unwrap();
        issues(&shape.decode(&json!("a".repeat(length))))
    };
    assert_eq!(of("^(a|a)*b", 100_000), [" pattern"]);
    assert!(of("^(?!.*b)a+$", 100_000).is_empty() && of("^a(?=a)a*$", 100_000).is_empty());
    assert!(of("^a(?:(?=a*$)a)+", 100).is_empty());
    assert_eq!(of("^a(?:(?=a*$)a)+", 8193), [" limit"]);
}

const LETTERS: [&str; 12] = [
    "a", "a", "a", "b", "b", "1", " ", "é", "🌱", "\n", "\r", "\u{2028}",
];
const ATOMS: &str = r"a a a b b 1 é 🌱 . . \d \D \w \W \s \S [ab] [^a] [a-é] [^] [] \p{L} \P{Ll} \n
    \u00e9 \uD83C\uDF31 \u{1F331} [\uD800-\uDFFF] [^\uD83C] ^ $ \b \B \1 \1 \2 \k<n>";
const SCRAPS: &str = r"a b 1 , - ( ) ( ) [ ] [ ] { } {1} {1,} {,1} {2,1} * + ? | ^ $ . \ \b \d \- \/ \k
    \1 \0 \c \cA \x4 \x41 \u \u{41} \p{L} \p{l} \p{Latin} \p{sc=Latn} (?: (?= (?! (?<= (?<n> (?<1> (?i) : <n>";

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(Vec::from_iter(words.split_whitespace()))
        .unwrap()
}

fn expression(rng: &mut Rng, depth: usize) -> String {
    let mut out = String::new();
    for _ in 0..rng.usize(1..4) {
        if depth > 0 && rng.u8(..5) < 2 {
            out += pick(rng, "( ( ( (?: (?: (?<n> (?= (?! (?<= (?<!");
            out += &(expression(rng, depth - 1) + ")");
        } else {
            out += pick(rng, ATOMS);
        }
        if rng.u8(..4) == 0 {
            out += pick(rng, "* + ? *? +? ?? {2} {0,2} {1,} {0}");
        }
        if rng.u8(..12) == 0 {
            out += "|";
        }
    }
    out
}

/// For each pattern its verdicts on the texts, or `null` if Node does not compile it.
fn ask_node(patterns: &[String], texts: &[String]) -> Vec<Option<Vec<bool>>> {
    let mut node = Command::new("node");
    node.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../judges/patterns.mjs"
    ));
    let mut node = node
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let question = json!({"patterns": patterns, "texts": texts}).to_string();
    node.stdin
        .take()
        .unwrap()
        .write_all(question.as_bytes())
        .unwrap();
    serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs Node"]
fn random_patterns_get_the_verdicts_of_node() {
    let rng = &mut Rng::with_seed(1);
    let patterns = Vec::from_iter((0..rounds(6000)).map(|round| match round % 4 {
        0 => String::from_iter((0..rng.usize(1..6)).map(|_| pick(rng, SCRAPS))),
        1 => format!("^(?:{})$", expression(rng, 2)),
        2 => format!("({}){}", expression(rng, 1), expression(rng, 1)),
        _ => expression(rng, 2),
    }));
    let text = |_| String::from_iter((0..rng.usize(..6)).map(|_| LETTERS[rng.usize(..12)]));
    let texts = Vec::from_iter((0..60).map(text));
    let (mut compared, mut unsupported, mut wrong) = (0, 0, Vec::new());
    for (pattern, verdicts) in patterns.iter().zip(ask_node(&patterns, &texts)) {
        match (Shape::string().pattern(pattern), verdicts) {
            (Ok(shape), verdicts) if is_listed(&shape) != verdicts.is_some() => {
                wrong.push(format!(
                    "{pattern}: Node compiles it: {}",
                    verdicts.is_some()
                ));
            }
            (Ok(shape), Some(verdicts)) => {
                let takes = |text: &str| shape.decode(&Value::from(text)).is_ok();
                let differs = texts
                    .iter()
                    .zip(verdicts)
                    .find(|(text, it)| takes(text) != *it);
                wrong.extend(differs.map(|(text, it)| format!("{pattern} on {text:?} is {it}")));
                compared += 1;
            }
            (Err(error), Some(_)) if error.to_string().contains("lookbehind") => unsupported += 1,
            (Err(error), Some(_)) => wrong.push(format!("{pattern}: {error}")),
            (_, None) => {}
        }
    }
    println!("{compared} patterns compared, {unsupported} refused as unsupported");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(compared >= 2944 && unsupported * 20 < compared);
}
