//! Findings in one line each, for standard error and for totals.

use contract_core::{Invalid, Path, PathSegment};

/// The first issues, on one line. The values are left out, as clients keep a server's standard
/// error in their logs.
pub fn summary(invalid: &Invalid) -> String {
    const SHOWN: usize = 3;
    let mut parts = Vec::from_iter(invalid.issues().iter().take(SHOWN).map(|issue| {
        let path = issue.path().to_string().escape_debug().to_string();
        let at = if path.is_empty() { "the root" } else { &path };
        format!(
            "{} at {at:.120} (expected {:.160})",
            issue.code().as_str(),
            issue.expected()
        )
    }));
    let more = invalid.issues().len() + invalid.omitted() - parts.len();
    parts.extend((more > 0).then(|| format!("and {more} more")));
    parts.join(", ")
}

/// What to count a finding as. Array indices become `*`, so that all items count as one cause.
pub fn cause(what: &str, path: &Path) -> String {
    let (pointer, segments) = (path.to_string(), path.segments());
    let steps = pointer
        .split('/')
        .skip(1)
        .zip(segments)
        .map(|step| match step {
            (_, PathSegment::Index(_)) => "/*".to_owned(),
            (escaped, PathSegment::Key(_)) => format!("/{escaped}"),
        });
    let location = if path.is_root() {
        "the root".to_owned()
    } else {
        String::from_iter(steps)
    };
    format!("{what} at {:.120}", location.escape_debug().to_string())
}
