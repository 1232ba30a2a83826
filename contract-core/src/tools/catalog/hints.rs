//! What a tool says of how it behaves.

/// MCP's hints on how a tool behaves. `None` leaves the client to its default.
///
/// ```
/// use contract_core::{Definition, Hints, Shape};
///
/// let mut hints = Hints::default();
/// hints.read_only = Some(true);
/// let clock = Definition::new("clock", "The time.", Shape::object::<&str>([])).with_hints(hints);
/// assert!(!clock.hints().may_destroy());
/// ```
#[doc(alias("ToolAnnotations", "annotations"))]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hints {
    /// The tool changes nothing.
    pub read_only: Option<bool>,
    /// The tool may destroy or overwrite, not only add.
    pub destructive: Option<bool>,
    /// Calling it again with the same arguments does no more.
    pub idempotent: Option<bool>,
    /// The tool reaches things outside its own domain, as a web search does.
    pub open_world: Option<bool>,
}

impl Hints {
    /// Whether a call may destroy or overwrite something. As in MCP, this is true unless the
    /// hints say that the tool is read-only, or that it is not destructive.
    ///
    /// ```
    /// use contract_core::Hints;
    ///
    /// let mut hints = Hints::default();
    /// assert!(hints.may_destroy());
    /// hints.read_only = Some(true);
    /// assert!(!hints.may_destroy());
    /// ```
    pub fn may_destroy(&self) -> bool {
        self.read_only != Some(true) && self.destructive != Some(false)
    }
}
