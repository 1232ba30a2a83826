//! What the decoders of Rust types call, derived ones through the hidden methods.

use std::fmt::Display;

use super::{
    Cursor, Decoded, Decoder, EntryFilter, Input, Options, Purpose, REJECTED, ReadResult, Rejected,
    Tolerance, Violation, Visit, run,
};
use crate::issue::Invalid;
use crate::shape::{JsonTypes, NodeKind, Route, Shape};

type Read<'r> = &'r mut dyn FnMut(&mut Decoder<'_>, &Shape) -> ReadResult;

/// Turns a reader that returns its result into one that can be called through `dyn`.
#[inline]
fn captured<T>(run: impl FnOnce(&mut Option<T>) -> ReadResult) -> Result<T, Rejected> {
    let mut slot = None;
    run(&mut slot)?;
    slot.ok_or(REJECTED)
}

/// The part of a call that does not depend on the type, so that users compile it once.
pub(crate) fn run_typed(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
    read: Read<'_>,
) -> Result<Decoded<()>, Invalid> {
    run(shape, input, options, purpose, |this| {
        if shape.node.plain {
            read(this, shape)
        } else {
            this.enter(shape, read)
        }
    })
}

impl Decoder<'_> {
    /// Runs a type's decoder, having dealt with all that a shape says besides its kind.
    #[inline]
    pub(crate) fn typed<T>(
        &mut self,
        shape: &Shape,
        decode: impl Fn(&mut Decoder<'_>, &Shape) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        if shape.node.plain {
            return decode(self, shape);
        }
        captured(|slot| {
            self.enter(shape, &mut |this, shape| {
                decode(this, shape).map(|value| *slot = Some(value))
            })
        })
    }

    fn enter(&mut self, shape: &Shape, read: Read<'_>) -> ReadResult {
        if shape.node.plain || (shape.node.nullable && self.reader.at_null()) {
            return read(self, shape);
        }
        let start = self.mark();
        self.with_flags_of(shape, |this| {
            if let Some(layout) = &shape.node.layout {
                let value = this.value(shape)?;
                return this
                    .read_other_input(Cursor::value(&value), |inner| inner.enter(layout, read));
            }
            match shape.kind() {
                NodeKind::Link(link) => this.nested(|this| this.enter(&link.shape(), read))?,
                _ => read(this, shape)?,
            }
            if shape.node.also.is_empty() {
                Ok(())
            } else {
                this.typed_assertions(shape, start)
            }
        })
    }

    /// Runs `read` on a map's key, which is at `at`.
    pub(crate) fn in_key<T>(
        &mut self,
        at: Cursor<'_>,
        read: impl FnOnce(&mut Decoder<'_>) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        self.with_policy(self.policy.for_key(), |this| {
            this.read_other_input(at, read)
        })
    }
}

#[doc(hidden)]
impl<'a> Decoder<'a> {
    #[inline]
    pub fn mark(&mut self) -> Cursor<'a> {
        self.reader.byte();
        self.reader.at
    }

    #[inline]
    pub fn fields(&mut self, shape: &Shape, visit: super::object::VisitEntry<'_>) -> ReadResult {
        self.object(shape, EntryFilter::Properties, visit)
    }

    #[inline]
    pub fn items(&mut self, shape: &Shape, visit: Visit<'_>) -> ReadResult {
        self.array(shape, visit)
    }

    #[inline]
    pub fn unit_variant(&mut self, shape: &Shape) -> Result<usize, Rejected> {
        self.member(shape)
    }

    /// Checks a value that the Rust type has no place for, such as a tag.
    pub fn discard(&mut self, shape: &Shape) -> ReadResult {
        match shape.kind() {
            NodeKind::Object(_) => self.fields(shape, &mut |this, _, shape, _| this.discard(shape)),
            NodeKind::Enum(_) if shape.node.plain => self.member(shape).map(drop),
            _ => self.check(shape),
        }
    }

    /// Reads an enum; `read` gets the index of the variant and the shape of its content.
    #[inline]
    pub fn variant<T>(
        &mut self,
        shape: &Shape,
        read: fn(&mut Decoder<'_>, usize, &Shape) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        captured(|slot| {
            self.route(shape, &mut |this, index, content| {
                read(this, index, content).map(|value| *slot = Some(value))
            })
        })
    }

    fn route(&mut self, shape: &Shape, visit: Visit<'_>) -> ReadResult {
        let NodeKind::Union(union) = shape.kind() else {
            let index = self.member(shape)?;
            return visit(self, index, shape);
        };
        self.union(
            shape,
            Tolerance::LikeSerde,
            &mut |this, index, branch| match union.routes.get(index) {
                // The content's own decoder deals with a link or an assertion on its shape.
                Some(Route::Direct(variant)) => {
                    this.with_flags_of(branch, |this| visit(this, *variant, branch))
                }
                Some(route) => this.with_flags_of(branch, |this| this.follow(route, branch, visit)),
                None => Err(this.shape_mismatch()),
            },
        )
    }

    fn follow(&mut self, route: &Route, branch: &Shape, visit: Visit<'_>) -> ReadResult {
        match (route, branch.kind()) {
            (Route::Members(variants), _) => {
                let member = self.member(branch)?;
                visit(self, variants[member], branch)
            }
            (Route::Unit(variant), _) => self
                .discard(branch)
                .and_then(|()| visit(self, *variant, branch)),
            (Route::Inside(variant), NodeKind::Object(object)) => {
                self.fields(branch, &mut |this, index, shape, _| {
                    if index + 1 == object.own {
                        visit(this, *variant, shape)
                    } else {
                        this.discard(shape)
                    }
                })
            }
            (Route::Flattened(variant), _) => self.whole(branch, &mut |this, whole| {
                let start = this.mark();
                let tag = this.discard(whole);
                this.part(start, whole, 0, &mut |this, part| {
                    visit(this, *variant, part)
                })
                .and(tag)
            }),
            _ => Err(self.shape_mismatch()),
        }
    }

    /// Reads a struct with flattened fields; `read` gets the one object that they share.
    pub fn flattened<T>(
        &mut self,
        shape: &Shape,
        read: fn(&mut Decoder<'_>, &Shape) -> Result<T, Rejected>,
    ) -> Result<T, Rejected> {
        captured(|slot| {
            self.whole(shape, &mut |this, whole| {
                read(this, whole).map(|value| *slot = Some(value))
            })
        })
    }

    fn whole(&mut self, shape: &Shape, read: Read<'_>) -> ReadResult {
        match shape.kind() {
            NodeKind::Union(_) => {
                self.union(shape, Tolerance::LikeSerde, &mut |this, _, branch| {
                    this.whole(branch, read)
                })
            }
            _ if self.reader.peek()? == JsonTypes::OBJECT => read(self, shape),
            _ => self.mismatch(shape, &mut |inner| inner.whole(shape, read)),
        }
    }

    /// Reads the object that began at `start` again, for one flattened field.
    pub fn part(
        &mut self,
        start: Cursor<'a>,
        whole: &Shape,
        index: usize,
        read: Read<'_>,
    ) -> ReadResult {
        let part = match whole.kind() {
            NodeKind::Object(object) if !self.is_halted() => {
                object.parts.get(index).ok_or(REJECTED)?
            }
            _ => return Err(REJECTED),
        };
        let end = self.reader.at;
        self.rewind(start)?;
        let result = read(self, part);
        self.reader.at = end;
        result
    }

    /// The result of a conversion, whose error may quote the value.
    pub fn converted<T, E: Display>(
        &mut self,
        shape: &Shape,
        result: Result<T, E>,
    ) -> Result<T, Rejected> {
        result.map_err(|error| {
            let hidden = self.policy.is_secret() || shape.holds_secret();
            self.reject(if hidden {
                "the value is not valid".to_owned()
            } else {
                error.to_string()
            })
        })
    }

    /// The verdict of a `validate` function on the value that began at `start`.
    #[inline]
    pub fn validated<E: Into<Violation>>(
        &mut self,
        start: Cursor<'a>,
        shape: &Shape,
        verdict: Result<(), E>,
    ) -> ReadResult {
        verdict.map_err(|violation| self.violated(violation.into(), Some((start, shape))))
    }
}
