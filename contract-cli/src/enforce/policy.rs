//! What the flags say of how arguments are checked.

use contract_core::Options;

/// How strictly arguments are checked.
#[derive(Clone, Copy, PartialEq)]
pub struct Policy {
    pub is_lenient: bool,
    pub refuses_lookalikes: bool,
    pub allows_format: bool,
    pub allows_pattern: bool,
    pub max_bytes: usize,
    /// A server gets the text and not our reading of it, so there null does not stand for absent.
    pub is_literal: bool,
}

/// A flag that lets more calls pass, with its effect on a policy.
type Concession = (&'static str, fn(&mut Policy));

const CONCESSIONS: [Concession; 4] = [
    ("--allow format", |policy| policy.allows_format = true),
    ("--allow pattern", |policy| policy.allows_pattern = true),
    ("--lenient", |policy| policy.is_lenient = true),
    ("--lookalikes=allow", |policy| {
        policy.refuses_lookalikes = false
    }),
];

impl Policy {
    pub fn options(self) -> Options {
        let options = if self.is_lenient {
            Options::lenient()
        } else {
            Options::default()
        };
        let options = options.max_bytes(self.max_bytes);
        if self.refuses_lookalikes {
            options
        } else {
            options.allow_lookalikes()
        }
    }

    /// The options without repairs, even if the policy is lenient.
    pub(super) fn exact_options(self) -> Options {
        let exact = Self {
            is_lenient: false,
            ..self
        }
        .options();
        if self.is_literal {
            exact.literal()
        } else {
            exact
        }
    }

    /// Every more tolerant policy, with the flags that give it. The fewest flags come first.
    pub(super) fn with_concessions(self) -> Vec<(Vec<&'static str>, Self)> {
        let mut all = vec![(Vec::new(), self)];
        for (flag, concede) in CONCESSIONS {
            for (mut flags, before) in all.clone() {
                let mut after = before;
                concede(&mut after);
                flags.push(flag);
                all.extend((after != before).then_some((flags, after)));
            }
        }
        all.sort_by_key(|(flags, _)| flags.len());
        all.split_off(1)
    }
}
