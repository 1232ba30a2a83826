//! Escapes and unescapes the steps of a JSON Pointer (RFC 6901).

/// A key as a step of a JSON Pointer: `a/b` becomes `a~1b`.
pub(crate) fn pointer_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The key that a step of a JSON Pointer stands for: `a~1b` becomes `a/b`.
pub(crate) fn pointer_key(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_survives_the_round_trip() {
        for (key, step) in [("a/b", "a~1b"), ("~1", "~01"), ("/~", "~1~0"), ("", "")] {
            assert_eq!(pointer_step(key), step);
            assert_eq!(pointer_key(step), key);
        }
    }
}
