//! What typed decoders call: derived ones through the hidden methods, hand-written ones through
//! [`Decoder::read`] and [`Decoder::reject`].

use std::fmt::Display;

use serde_json::Value;

use super::root::unexplained;
use super::{
    Cursor, Decoded, Decoder, FAILED, Failed, Input, Options, Policy, Purpose, Step, Take,
    Violation, Visit, run,
};
use crate::Contract;
use crate::issue::Invalid;
use crate::shape::{JsonTypes, NodeKind, Route, Shape, Sort};

type Read<'r> = &'r mut dyn FnMut(&mut Decoder<'_>, &Shape) -> Step;

/// Turns a reader that returns its result into one that can be called through `dyn`.
#[inline]
fn captured<T>(run: impl FnOnce(&mut Option<T>) -> Step) -> Result<T, Failed> {
    let mut slot = None;
    run(&mut slot)?;
    slot.ok_or(FAILED)
}

/// The part of a call that does not depend on the type, so that users compile it once.
fn run_typed(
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

#[inline]
fn decode_into<T: Contract>(
    slot: &mut Option<T>,
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
) -> Result<Decoded<()>, Invalid> {
    run_typed(
        shape,
        input,
        options,
        purpose,
        &mut |this, shape| match T::decode(this, shape) {
            Ok(value) => {
                *slot = Some(value);
                Ok(())
            }
            Err(failed) => Err(failed),
        },
    )
}

pub(crate) fn decode_value<T: Contract>(input: Input<'_>) -> Result<T, Invalid> {
    let mut slot = None;
    let verdict = decode_into(
        &mut slot,
        T::input_shape(),
        input,
        &Options::EXACT,
        Purpose::Value,
    );
    match slot {
        Some(value) if verdict.is_ok() => Ok(value),
        _ => Err(refusal(verdict)),
    }
}

pub(crate) fn decode_with<T: Contract>(
    shape: &Shape,
    input: Input<'_>,
    options: &Options,
    purpose: Purpose,
) -> Result<Decoded<T>, Invalid> {
    let mut slot = None;
    match (decode_into(&mut slot, shape, input, options, purpose), slot) {
        (
            Ok(Decoded {
                repairs, ignored, ..
            }),
            Some(value),
        ) => Ok(Decoded {
            value,
            repairs,
            ignored,
        }),
        (verdict, _) => Err(refusal(verdict)),
    }
}

#[cold]
fn refusal(verdict: Result<Decoded<()>, Invalid>) -> Invalid {
    verdict.err().unwrap_or_else(|| Invalid::of(unexplained()))
}

impl Decoder<'_> {
    /// Holds the value here to `shape`, and reads it as a `T`.
    ///
    /// # Errors
    /// If the value breaks `shape`, or `T`'s own contract. The issues have been recorded.
    pub fn read<T: Contract>(&mut self, shape: &Shape) -> Result<T, Failed> {
        let own = T::input_shape();
        let is_direct = match (T::CLASS.sort, shape.kind(), own.kind()) {
            (Sort::Text, NodeKind::String(_), NodeKind::String(own)) => {
                own.length == crate::shape::Length::ANY
                    && own.pattern.is_none()
                    && own.format.is_none()
            }
            _ => shape.id() == own.id(),
        };
        if is_direct {
            return self.typed(shape, T::decode);
        }
        let value = self.value(shape)?;
        self.detour(Cursor::value(&value), |inner| inner.typed(own, T::decode))
    }

    /// Records a `custom` issue for the value that was just read.
    pub fn reject(&mut self, violation: impl Into<Violation>) -> Failed {
        self.violated(violation.into(), None)
    }
}

impl<'a> Decoder<'a> {
    /// Runs a type's decoder, having dealt with all that a shape says besides its kind.
    #[inline]
    pub(crate) fn typed<T>(
        &mut self,
        shape: &Shape,
        decode: impl Fn(&mut Decoder<'_>, &Shape) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        if shape.node.plain {
            return decode(self, shape);
        }
        captured(|slot| {
            self.enter(shape, &mut |this, shape| {
                decode(this, shape).map(|value| *slot = Some(value))
            })
        })
    }

    fn enter(&mut self, shape: &Shape, read: Read<'_>) -> Step {
        if shape.node.plain || (shape.node.nullable && self.at_null()) {
            return read(self, shape);
        }
        let start = self.mark();
        self.flagged(shape, |this| {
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

    /// Reads a map's key as its type.
    pub(crate) fn key<K: Contract>(&mut self, key: &str) -> Result<K, Failed> {
        let text = Value::from(key);
        let at = if K::CLASS.is_number() {
            Cursor::text(key)
        } else {
            Cursor::value(&text)
        };
        let policy = Policy {
            frozen: true,
            key: true,
            ..self.policy
        };
        self.under(policy, |this| {
            this.detour(at, |inner| inner.typed(K::input_shape(), K::decode))
        })
    }
}

#[doc(hidden)]
impl<'a> Decoder<'a> {
    #[inline]
    pub fn mark(&mut self) -> Cursor<'a> {
        self.byte();
        self.at
    }

    #[inline]
    pub fn fields(&mut self, shape: &Shape, visit: super::object::VisitEntry<'_>) -> Step {
        self.object(shape, Take::Properties, visit)
    }

    #[inline]
    pub fn items(&mut self, shape: &Shape, visit: Visit<'_>) -> Step {
        self.array(shape, visit)
    }

    #[inline]
    pub fn unit_variant(&mut self, shape: &Shape) -> Result<usize, Failed> {
        self.member(shape)
    }

    /// Checks a value that the Rust type has no place for, such as a tag.
    pub fn discard(&mut self, shape: &Shape) -> Step {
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
        read: fn(&mut Decoder<'_>, usize, &Shape) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        captured(|slot| {
            self.route(shape, &mut |this, index, content| {
                read(this, index, content).map(|value| *slot = Some(value))
            })
        })
    }

    fn route(&mut self, shape: &Shape, visit: Visit<'_>) -> Step {
        let NodeKind::Union(union) = shape.kind() else {
            let index = self.member(shape)?;
            return visit(self, index, shape);
        };
        self.union(
            shape,
            false,
            &mut |this, index, branch| match union.routes.get(index) {
                // The content's own decoder deals with a link or an assertion on its shape.
                Some(Route::Direct(variant)) => {
                    this.flagged(branch, |this| visit(this, *variant, branch))
                }
                Some(route) => this.flagged(branch, |this| this.follow(route, branch, visit)),
                None => Err(this.misfit()),
            },
        )
    }

    fn follow(&mut self, route: &Route, branch: &Shape, visit: Visit<'_>) -> Step {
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
            _ => Err(self.misfit()),
        }
    }

    /// Reads a struct with flattened fields; `read` gets the one object that they share.
    pub fn flattened<T>(
        &mut self,
        shape: &Shape,
        read: fn(&mut Decoder<'_>, &Shape) -> Result<T, Failed>,
    ) -> Result<T, Failed> {
        captured(|slot| {
            self.whole(shape, &mut |this, whole| {
                read(this, whole).map(|value| *slot = Some(value))
            })
        })
    }

    fn whole(&mut self, shape: &Shape, read: Read<'_>) -> Step {
        match shape.kind() {
            NodeKind::Union(_) => self.union(shape, false, &mut |this, _, branch| {
                this.whole(branch, read)
            }),
            _ if self.peek()? == JsonTypes::OBJECT => read(self, shape),
            _ => self.mismatch(shape, &mut |inner| inner.whole(shape, read)),
        }
    }

    /// Reads the object that began at `start` again, for one flattened field.
    pub fn part(&mut self, start: Cursor<'a>, whole: &Shape, index: usize, read: Read<'_>) -> Step {
        let part = match whole.kind() {
            NodeKind::Object(object) if !self.halted => object.parts.get(index).ok_or(FAILED)?,
            _ => return Err(FAILED),
        };
        let end = self.at;
        self.rewind(start)?;
        let result = read(self, part);
        self.at = end;
        result
    }

    /// Reads a field through a serde function.
    pub fn through_serde<T>(
        &mut self,
        shape: &Shape,
        deserialize: fn(&Value) -> Result<T, serde_json::Error>,
    ) -> Result<T, Failed> {
        let value = self.value(shape)?;
        self.converted(shape, deserialize(&value))
    }

    /// The result of a conversion, whose error may quote the value.
    pub fn converted<T, E: Display>(
        &mut self,
        shape: &Shape,
        result: Result<T, E>,
    ) -> Result<T, Failed> {
        result.map_err(|error| {
            let hidden = self.policy.secret || shape.holds_secret();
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
    ) -> Step {
        verdict.map_err(|violation| self.violated(violation.into(), Some((start, shape))))
    }
}
