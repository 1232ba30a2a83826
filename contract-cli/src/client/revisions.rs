//! Chooses the revision of MCP to ask in after a server has refused one.

use contract_core::Dialect;

use crate::mcp::STATELESS;

/// A server that names a new revision in every refusal is not followed for ever.
const MAX_ATTEMPTS: usize = 4;

pub fn is_known(revision: &str) -> bool {
    format!("{}-{revision}", Dialect::Mcp)
        .parse::<Dialect>()
        .is_ok()
}

fn is_date(text: &str) -> bool {
    text.len() == STATELESS.len()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-')
}

/// `supported` is the refusal's `data.supported`. A revision that we know comes before one that we
/// do not, and a newer before an older. A server that refuses the handshake and names nothing else
/// may be one that has no handshake.
pub fn next(tried: &[String], supported: &[&str], refused_handshake: bool) -> Option<String> {
    let is_untried =
        |revision: &&str| tried.len() < MAX_ATTEMPTS && !tried.iter().any(|it| it == revision);
    let named = supported
        .iter()
        .copied()
        .filter(|it| is_date(it))
        .filter(is_untried);
    let best = named.max_by_key(|revision| (is_known(revision), *revision));
    best.or(refused_handshake.then_some(STATELESS).filter(is_untried))
        .map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_known_revision_that_was_not_tried_comes_next() {
        let tried = ["2025-11-25".to_owned()];
        for (supported, refused_handshake, expected) in [
            (
                &["2024-11-05", "2025-06-18", "2099-01-01"][..],
                true,
                Some("2025-06-18"),
            ),
            (&["2099-01-01", "draft"], true, Some("2099-01-01")),
            (&["2025-11-25"], true, Some(STATELESS)),
            (&[], true, Some(STATELESS)),
            (&[], false, None),
        ] {
            assert_eq!(
                next(&tried, supported, refused_handshake).as_deref(),
                expected
            );
        }
    }
}
