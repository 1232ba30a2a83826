//! Enforces `requires` and `conflicts_with`, in an object that has just been read.

use std::borrow::Cow;

use super::pass::ObjectPass;
use crate::decode::{Cursor, Decoder, ReadResult, Rejected, ResultUse, Tolerance};
use crate::issue::{Code, Issue, quote};
use crate::shape::{Dependency, GivenKey, GivenValues, Relation, Role, Shape};

type SentEntries<'a> = [(Cow<'a, str>, Cursor<'a>)];

impl<'a> Decoder<'a> {
    #[inline(never)]
    pub(super) fn check_dependencies(&mut self, pass: &ObjectPass<'a, '_>) -> ReadResult {
        let object = pass.object;
        let was_sent = |key: &GivenKey| {
            object
                .find(&key.name)
                .is_some_and(|at| pass.seen.contains(at))
        };
        if object.role != Role::Whole || !object.dependencies.iter().any(|it| was_sent(&it.key)) {
            return Ok(());
        }
        self.charge_rereading(self.reader.at.pos.saturating_sub(pass.start.pos))?;
        let entries = self.reader.entries_at(pass.start);
        let mut result = Ok(());
        for dependency in &object.dependencies {
            if !self.is_given(pass, &entries, &dependency.key)? {
                continue;
            }
            let verdict = match (
                dependency.relation,
                self.is_given(pass, &entries, &dependency.other)?,
            ) {
                (Relation::Requires, false) => Err(self.lacks_companion(pass, dependency)),
                (Relation::ConflictsWith, true) => Err(self.conflict(dependency)),
                _ => Ok(()),
            };
            self.continue_after(verdict, &mut result)?;
        }
        result
    }

    fn is_given(
        &mut self,
        pass: &ObjectPass<'a, '_>,
        entries: &SentEntries<'a>,
        key: &GivenKey,
    ) -> Result<bool, Rejected> {
        let Some(index) = pass
            .object
            .find(&key.name)
            .filter(|at| pass.seen.contains(*at))
        else {
            return Ok(false);
        };
        let declared = entries
            .iter()
            .find(|(sent, _)| pass.object.find(sent) == Some(index));
        let respelt = || {
            entries.iter().find(|(sent, _)| {
                pass.object.find(sent).is_none() && pass.shape.spelled_like(sent).contains(&index)
            })
        };
        let Some(&(_, value)) = declared.or_else(respelt) else {
            return Ok(true);
        };
        let shape = &pass.object.properties[index].shape;
        if self.reader.fork(value).at_null() && !shape.admits_null() {
            return Ok(false);
        }
        let end = std::mem::replace(&mut self.reader.at, value);
        let is_given = match &key.values {
            GivenValues::Any => Ok(true),
            // A repair may have made the boolean, so it is read as its field read it.
            GivenValues::True => {
                let policy = self
                    .policy
                    .probing(Tolerance::Repairing)
                    .with_result_use(ResultUse::AsSent);
                self.preview(policy, |this| {
                    this.value(shape).is_ok_and(|flag| flag == true)
                })
            }
            GivenValues::AnyBut(default) => {
                let default = Shape::enumeration([default.clone()]);
                self.peek_is_valid(&default).map(|is_default| !is_default)
            }
        };
        self.reader.at = end;
        is_given
    }

    #[cold]
    fn lacks_companion(&mut self, pass: &ObjectPass<'a, '_>, dependency: &Dependency) -> Rejected {
        let Dependency { key, other, .. } = dependency;
        self.missing(&other.name, |_| {
            let shape = pass.object.property(&other.name).map(|it| &it.shape);
            let expected = match shape {
                _ if other.values == GivenValues::True => "true".into(),
                Some(shape) => shape.expected(),
                None => "a value".into(),
            };
            let advice = format!(
                "{}: send both, or leave {} out.",
                dependency.words(),
                quote(&key.name)
            );
            Issue {
                breaks_dependency: true,
                ..Issue::new(Code::Missing, expected).advising(advice)
            }
        })
    }

    #[cold]
    fn conflict(&mut self, dependency: &Dependency) -> Rejected {
        let [key, other] = [&dependency.key, &dependency.other].map(|it| quote(&it.name));
        self.report(|_| Issue {
            breaks_dependency: true,
            ..Issue::new(Code::NoMatch, format!("at most one of {key} and {other}"))
                .finding("both")
                .advising("Leave one of them out.")
        })
    }
}
