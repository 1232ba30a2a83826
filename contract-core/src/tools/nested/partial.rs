//! Checks arguments of which only a part is known yet.

use crate::decode::Input;
use crate::issue::{Code, Issue, PathSegment, pointer_step};
use crate::shape::{Dispatch, Place, Shape};
use crate::tools::Toolset;
use crate::tools::supervise::catch_panic;

/// The string that stands for a computed value.
pub const PLACEHOLDER: &str = "(computed)";

/// Arguments as they are written in a script.
pub struct PartialArguments<'a> {
    /// JSON text, with [`PLACEHOLDER`] for each value that is computed.
    pub json: &'a str,
    /// The JSON Pointers of the placeholders.
    pub computed: &'a [String],
    /// The JSON Pointers of the objects that may get more keys.
    pub open: &'a [String],
}

impl<C: ?Sized> Toolset<C> {
    /// The issues that no choice of the computed values would mend.
    pub(crate) fn certain_issues(
        &self,
        name: &str,
        arguments: &PartialArguments<'_>,
    ) -> Vec<Issue> {
        let Some(tool) = self.get(name) else {
            return Vec::new();
        };
        let (shape, options) = (
            tool.definition.input(),
            tool.config.options(&self.settings.calls),
        );
        let decode = || (tool.config.decode)(shape, Input::Text(arguments.json), &options).err();
        let Ok(Some(invalid)) = catch_panic(decode) else {
            return Vec::new();
        };
        let mut issues = invalid.issues;
        issues.retain(|issue| arguments.is_certain(shape, issue));
        // A misspelt key is both unknown and missing.
        if issues.iter().any(|issue| !issue.repeats_another) {
            issues.retain(|issue| !issue.repeats_another);
        }
        issues
    }
}

impl PartialArguments<'_> {
    /// Whether something at or below `pointer` is not known yet.
    fn has_unknown_part(&self, pointer: &str) -> bool {
        let mut unknown = self.computed.iter().chain(self.open);
        unknown.any(|other| {
            let rest = other.strip_prefix(pointer);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }

    fn is_certain(&self, shape: &Shape, issue: &Issue) -> bool {
        // A repair may have moved a placeholder to another path.
        if issue.code != Code::UnknownKey
            && issue.found().is_some_and(|it| it.contains(PLACEHOLDER))
        {
            return false;
        }
        let (mut pointer, mut place) = (String::new(), Place::of(shape));
        let segments = issue.path.segments();
        for (depth, segment) in segments.iter().enumerate() {
            let is_parent = depth + 1 == segments.len();
            let may_be_added =
                is_parent && issue.code == Code::Missing && self.open.contains(&pointer);
            // Under a condition or an untagged union, one value decides which rules hold for another.
            let is_conditional =
                |it: &Shape| !it.node.also.is_empty() || !it.has_disjoint_branches();
            let depends = self.has_unknown_part(&pointer) && place.shapes().any(is_conditional);
            if may_be_added
                || depends
                || self.computed.contains(&pointer)
                || self.hides_tag(&place, &pointer)
            {
                return false;
            }
            place = match *segment {
                PathSegment::Key(key) => place.entry(key),
                PathSegment::Index(index) => place.item(index),
            };
            pointer = format!("{pointer}/{}", pointer_step(&segment.text()));
        }
        match issue.code {
            Code::UnknownKey => true,
            Code::WrongType => !self.computed.contains(&pointer),
            _ => !self.has_unknown_part(&pointer),
        }
    }

    /// Whether the branch of a tagged union at `pointer` is not known yet.
    fn hides_tag(&self, place: &Place, pointer: &str) -> bool {
        let is_open = self.open.iter().any(|open| open == pointer);
        place.shapes().any(|shape| match shape.dispatch() {
            Dispatch::None => false,
            Dispatch::Key { .. } => is_open,
            Dispatch::Tag { key, .. } => {
                is_open || self.has_unknown_part(&format!("{pointer}/{}", pointer_step(key)))
            }
        })
    }
}
