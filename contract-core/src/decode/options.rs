//! What a user chooses of decoding, and what they get back.

use crate::issue::{Path, Repair};

/// How strictly to decode, and the limits on what is read.
///
/// Past a limit, decoding stops with one [`Code::Limit`](crate::Code::Limit) issue.
///
/// ```
/// use contract_core::{Contract, Options};
///
/// let options = Options::lenient().max_bytes(1 << 20);
/// let decoded = Vec::<u8>::from_json_with(r#"["1", 2]"#, &options)?;
/// assert_eq!(decoded.value, [1, 2]);
/// assert_eq!(decoded.repairs[0].to_string(), "/0: number_from_text");
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) lenient: bool,
    /// `None` until someone chooses, which refuses them.
    pub(crate) lookalikes: Option<Lookalikes>,
    pub(crate) tolerance: Tolerance,
    pub(crate) max_bytes: usize,
    pub(crate) max_depth: usize,
    pub(crate) max_issues: usize,
    pub(crate) max_rereads: usize,
    chosen_limits: ChosenLimits,
}

/// What becomes of keys that are nearly right. The safer choice is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Lookalikes {
    Allowed,
    Refused,
}

/// How far a value may stray from its schema, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Tolerance {
    /// Null may mean absent, and the allowed repairs are tried.
    Repairing,
    /// Null may mean absent.
    Exact,
    /// `5.0` is no integer and only an `Option` takes null, so that serde's variant is tried first.
    LikeSerde,
    /// JSON Schema to the letter.
    Literal,
}

/// Which limits were set by a user. Only those replace the limits of other options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::struct_excessive_bools, reason = "one for each limit")]
struct ChosenLimits {
    bytes: bool,
    depth: bool,
    issues: bool,
    rereads: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self::EXACT
    }
}

impl Options {
    pub(crate) const EXACT: Self = Self {
        lenient: false,
        lookalikes: None,
        tolerance: Tolerance::Repairing,
        max_bytes: 64 << 20,
        max_depth: 128,
        max_issues: 50,
        max_rereads: 128,
        chosen_limits: ChosenLimits {
            bytes: false,
            depth: false,
            issues: false,
            rereads: false,
        },
    };

    /// The default limits, with every repair allowed.
    pub fn lenient() -> Self {
        Self {
            lenient: true,
            ..Self::EXACT
        }
    }

    /// Holds arguments to the letter of their schema, for a caller that passes them on as they were
    /// sent: nothing is repaired, and null does not mean absent.
    #[must_use]
    pub fn literal(self) -> Self {
        Self {
            tolerance: Tolerance::Literal,
            ..self
        }
    }

    /// Refuses keys that are nearly right, which is the default. The schema of an open object
    /// allows them, but the tool would run without an argument that the model meant to give.
    ///
    /// Each of these is a [`Code::UnknownKey`](crate::Code::UnknownKey):
    ///
    /// - another spelling of a declared key, such as `dry_run` for `dryRun`;
    /// - a typo of a declared key that is absent, such as `dryRnu`;
    /// - an absent key that sits in an envelope or one level too deep;
    /// - a key that the chosen variant of an untagged union would skip, and another declares.
    ///
    /// Lenient decoding repairs another spelling and an envelope. It never guesses at a typo.
    ///
    /// ```
    /// use contract_core::{Options, Shape};
    ///
    /// let edit = Shape::object([("dryRun", Shape::boolean().optional())]);
    /// let sent = r#"{"dry_run": true}"#;
    /// let invalid = edit.decode(sent).unwrap_err();
    /// assert_eq!(invalid.issues()[0].suggestion(), Some("dryRun"));
    ///
    /// let repaired = edit.decode_with(sent, &Options::lenient())?;
    /// assert_eq!(repaired.value["dryRun"], true);
    /// # Ok::<(), contract_core::Invalid>(())
    /// ```
    #[must_use]
    pub fn refuse_lookalikes(mut self) -> Self {
        self.lookalikes = Some(Lookalikes::Refused);
        self
    }

    /// Lets [keys that are nearly right](Self::refuse_lookalikes) pass like any other unknown key,
    /// so that JSON Schema alone decides. A tool may then run without an argument that was sent.
    ///
    /// ```
    /// use contract_core::{Options, Shape};
    ///
    /// let edit = Shape::object([("dryRun", Shape::boolean().optional())]);
    /// let options = Options::default().allow_lookalikes();
    /// assert!(edit.check(r#"{"dry_run": true}"#, &options).is_ok());
    /// ```
    #[must_use]
    pub fn allow_lookalikes(mut self) -> Self {
        self.lookalikes = Some(Lookalikes::Allowed);
        self
    }

    /// The most bytes of text; 64 MiB by default. A `Value` counts its strings and keys, and one
    /// byte for each value.
    #[must_use]
    pub fn max_bytes(mut self, max_bytes: usize) -> Self {
        self.max_bytes = max_bytes;
        self.chosen_limits.bytes = true;
        self
    }

    /// How deep arrays and objects may nest; 128 by default, which fits a 2 MB stack in a debug
    /// build. Allow 16 KB of stack for each further level.
    #[must_use]
    pub fn max_depth(mut self, max_depth: usize) -> Self {
        self.max_depth = max_depth;
        self.chosen_limits.depth = true;
        self
    }

    /// How many issues are kept, at least one; 50 by default. The rest are counted.
    #[must_use]
    pub fn max_issues(mut self, max_issues: usize) -> Self {
        self.max_issues = max_issues.max(1);
        self.chosen_limits.issues = true;
        self
    }

    /// The work budget: how many times over the input may be read again, after a first MiB, to try
    /// the branches of unions and to look for keys that are nearly right; 128 by default.
    #[must_use]
    pub fn max_rereads(mut self, max_rereads: usize) -> Self {
        self.max_rereads = max_rereads;
        self.chosen_limits.rereads = true;
        self
    }

    /// `base`, with whatever was chosen in these options. What they leave alone is not reset.
    pub(crate) fn over(&self, base: &Self) -> Self {
        let mut options = base.clone();
        options.lenient |= self.lenient;
        options.lookalikes = self.lookalikes.or(base.lookalikes);
        options.tolerance = self.tolerance.max(base.tolerance);
        if self.chosen_limits.bytes {
            options = options.max_bytes(self.max_bytes);
        }
        if self.chosen_limits.depth {
            options = options.max_depth(self.max_depth);
        }
        if self.chosen_limits.issues {
            options = options.max_issues(self.max_issues);
        }
        if self.chosen_limits.rereads {
            options = options.max_rereads(self.max_rereads);
        }
        options
    }
}

/// A decoded value, with what was done to get it.
///
/// ```
/// use contract_core::{Contract, Options};
///
/// #[derive(Contract)]
/// struct Search { page: u32, limit: Option<u32> }
///
/// let sent = r#"{"page": "2", "limit": null, "trace": 1}"#;
/// let decoded = Search::from_json_with(sent, &Options::lenient())?;
/// assert_eq!(decoded.value.page, 2);
/// assert_eq!(decoded.repairs[0].to_string(), "/page: number_from_text");
/// assert_eq!(decoded.nulls_left_out[0].to_string(), "/limit");
/// assert_eq!(decoded.ignored[0].to_string(), "/trace");
/// # Ok::<(), contract_core::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decoded<T> {
    /// The value.
    pub value: T,
    /// The repairs that were made, in order.
    pub repairs: Vec<Repair>,
    /// The unknown keys that a derived type skipped.
    pub ignored: Vec<Path>,
    /// The unknown keys that were kept: by a runtime shape in its value, or for a serde function.
    /// The entries of a map, or of an object that declares no property, are not unknown.
    pub undeclared: Vec<Path>,
    /// The properties that were sent as `null`, which their shape does not allow, and were taken
    /// for absent. Look here if `null` means "clear this field" to your tool.
    pub nulls_left_out: Vec<Path>,
}

impl<T> Decoded<T> {
    /// The same report, about another value.
    #[inline]
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Decoded<U> {
        Decoded {
            value: convert(self.value),
            repairs: self.repairs,
            ignored: self.ignored,
            undeclared: self.undeclared,
            nulls_left_out: self.nulls_left_out,
        }
    }
}
