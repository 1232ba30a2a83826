use super::Tolerance;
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
    pub(crate) refuses_lookalikes: bool,
    pub(crate) tolerance: Tolerance,
    pub(crate) max_bytes: usize,
    pub(crate) max_depth: usize,
    pub(crate) max_issues: usize,
    pub(crate) max_rereads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self::EXACT
    }
}

impl Options {
    pub(crate) const EXACT: Self = Self {
        lenient: false,
        refuses_lookalikes: false,
        tolerance: Tolerance::Repairing,
        max_bytes: 64 << 20,
        max_depth: 128,
        max_issues: 50,
        max_rereads: 128,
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

    /// Refuses a key that an open object would ignore, if it is a declared and absent property in
    /// another naming style: `dry_run` for `dryRun`. The schema allows such a key, but the tool
    /// would run without the argument that the model meant to give.
    ///
    /// The same goes for an envelope, `{"input": {…}}`, around arguments that are all optional.
    /// Both are [`Code::UnknownKey`](crate::Code::UnknownKey), and lenient decoding repairs both.
    ///
    /// ```
    /// use contract_core::{Options, Shape};
    ///
    /// let edit = Shape::object([("dryRun", Shape::boolean().optional())]);
    /// let sent = r#"{"dry_run": true}"#;
    /// assert!(edit.check(sent, &Options::default()).is_ok());
    ///
    /// let invalid = edit.check(sent, &Options::default().refuse_lookalikes()).unwrap_err();
    /// assert_eq!(invalid.issues()[0].suggestion(), Some("dryRun"));
    ///
    /// let repaired = edit.decode_with(sent, &Options::lenient().refuse_lookalikes())?;
    /// assert_eq!(repaired.value["dryRun"], true);
    /// # Ok::<(), contract_core::Invalid>(())
    /// ```
    #[must_use]
    pub fn refuse_lookalikes(self) -> Self {
        Self {
            refuses_lookalikes: true,
            ..self
        }
    }

    /// The most bytes of text; 64 MiB by default. A `Value` counts its strings and keys, and one
    /// byte for each value.
    #[must_use]
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// How deep arrays and objects may nest; 128 by default, which fits a 2 MB stack in a debug
    /// build. Allow 16 KB of stack for each further level.
    #[must_use]
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// How many issues are kept, at least one; 50 by default. The rest are counted.
    #[must_use]
    pub fn max_issues(self, max_issues: usize) -> Self {
        Self {
            max_issues: max_issues.max(1),
            ..self
        }
    }

    /// The work budget: how many times over the input may be read again while the branches of
    /// unions are tried, after a first MiB; 128 by default.
    #[must_use]
    pub fn max_rereads(self, max_rereads: usize) -> Self {
        Self {
            max_rereads,
            ..self
        }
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
    /// The unknown keys that were skipped.
    pub ignored: Vec<Path>,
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
            nulls_left_out: self.nulls_left_out,
        }
    }
}
