//! The interpreter: any shape, decoded to a `Value`.

use serde_json::{Map, Value};

use super::check::{ANY_ARRAY, ANY_OBJECT};
use super::map_builder::MapBuilder;
use super::{
    Decoded, Decoder, Input, Options, Purpose, REJECTED, ReadResult, Rejected, ResultUse,
    ScopeStep, Tolerance, run,
};
use crate::issue::Invalid;
use crate::shape::{ANY, JsonTypes, NodeKind, Object, Shape};

/// Decoding.
impl Shape {
    /// Decodes argument text or a `Value`, filling in defaults and keeping unknown keys.
    ///
    /// # Errors
    /// Every issue of the input.
    pub fn decode<'a>(&self, input: impl Into<Input<'a>>) -> Result<Value, Invalid> {
        self.interpret(input.into(), &Options::EXACT, Purpose::Value)
            .map(|decoded| decoded.value)
    }

    /// [`decode`](Self::decode) with options, and with the repairs that were made.
    ///
    /// # Errors
    /// Every issue of the input.
    pub fn decode_with<'a>(
        &self,
        input: impl Into<Input<'a>>,
        options: &Options,
    ) -> Result<Decoded<Value>, Invalid> {
        self.interpret(input.into(), options, Purpose::Account)
    }

    /// Checks an output to the letter: nothing is repaired or filled in, and null is not absence.
    ///
    /// # Errors
    /// Every way in which the value breaks the contract.
    pub fn check_output(&self, value: &Value) -> Result<(), Invalid> {
        let options = Options::EXACT.max_bytes(usize::MAX);
        run(self, value.into(), &options, Purpose::Output, |decoder| {
            decoder.check(self)
        })
        .map(drop)
    }

    pub(crate) fn checked_output(&self, output: Input<'_>) -> Result<Value, Invalid> {
        let options = Options::EXACT.max_bytes(usize::MAX);
        self.interpret(output, &options, Purpose::Output)
            .map(|decoded| decoded.value)
    }

    pub(crate) fn interpret(
        &self,
        input: Input<'_>,
        options: &Options,
        purpose: Purpose,
    ) -> Result<Decoded<Value>, Invalid> {
        run(self, input, options, purpose, |decoder| {
            if matches!(purpose, Purpose::Value | Purpose::Account) {
                decoder.policy.result_use = ResultUse::Filled;
            }
            decoder.value(self)
        })
    }

    /// The input as it is shown: with its repairs made, and no default filled in.
    pub(crate) fn repaired(&self, input: Input<'_>, options: &Options) -> Result<Value, Invalid> {
        let read = |decoder: &mut Decoder<'_>| decoder.value(self);
        run(self, input, options, Purpose::Display, read).map(|decoded| decoded.value)
    }

    /// The arguments for a tool that runs elsewhere: repaired, with no default filled in.
    pub(crate) fn decode_for_forwarding(
        &self,
        input: Input<'_>,
        options: &Options,
    ) -> Result<Decoded<Value>, Invalid> {
        self.interpret(input, options, Purpose::Forward)
    }

    /// Whether JSON Schema would call the value valid.
    pub(crate) fn accepts(&self, value: &Value) -> bool {
        let fits = |decoder: &mut Decoder<'_>| decoder.peek_is_valid(self);
        run(self, value.into(), &Options::EXACT, Purpose::Output, fits).is_ok_and(|fits| fits.value)
    }

    #[inline]
    pub(crate) fn admits_null(&self) -> bool {
        *self
            .node
            .cache
            .admits_null
            .get_or_init(|| self.accepts(&Value::Null))
    }

    /// The default that may be published: one that is valid and holds no secret.
    pub(crate) fn valid_default(&self) -> Option<&Value> {
        self.notes().default.as_ref().and(self.filled_default())
    }

    /// The default, if it satisfies this shape, without the nulls that stand for absence. It may
    /// hold a secret.
    pub(crate) fn filled_default(&self) -> Option<&Value> {
        let check = || {
            let default = self.unpublished_default()?;
            Some(
                self.interpret(default.into(), &Options::EXACT, Purpose::Default)
                    .ok()?
                    .value,
            )
        };
        self.node.cache.default.get_or_init(check).as_ref()
    }
}

impl Decoder<'_> {
    /// Reads the value here as `shape` describes it.
    #[inline]
    pub(crate) fn value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        if shape.node.nullable && self.reader.at_null() {
            return self.reader.skip().map(|()| Value::Null);
        }
        if shape.node.plain && !self.judges_result(shape) {
            self.kind_value(shape)
        } else {
            self.special_value(shape)
        }
    }

    /// Whether the kind has a rule that a repair or a default could break after it was checked.
    #[inline]
    fn judges_result(&self, shape: &Shape) -> bool {
        match shape.kind() {
            NodeKind::Union(union) => union.exclusive && shape.counts_branches(),
            NodeKind::Array(array) => {
                array.unique && self.policy.result_use == ResultUse::Filled && shape.holds_default()
            }
            _ => false,
        }
    }

    #[inline(never)]
    fn special_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        self.nested(|this| {
            this.with_flags_of(shape, |this| {
                let is_simple = shape.node.also.is_empty() && !this.judges_result(shape);
                if is_simple {
                    this.kind_value(shape)
                } else {
                    this.asserted_value(shape)
                }
            })
        })
    }

    pub(super) fn kind_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        match shape.kind() {
            NodeKind::String(_) => self.owned_string(shape).map(Value::String),
            NodeKind::Number(_) => self.number_value(shape),
            NodeKind::Boolean => self.boolean(shape).map(Value::Bool),
            NodeKind::Enum(members) => self
                .member(shape)
                .map(|index| members.values[index].clone()),
            NodeKind::Array(_) => self.array_value(shape),
            NodeKind::Object(object) => self.object_value(shape, object),
            NodeKind::Union(_) => self.union_value(shape),
            NodeKind::Link(link) => self.value(&link.shape()),
            NodeKind::Any => self.any_value(shape),
            NodeKind::Null | NodeKind::Void if self.reader.at_null() => {
                self.reader.skip().map(|()| Value::Null)
            }
            NodeKind::Null | NodeKind::Void | NodeKind::Never => {
                self.reader.peek().and_then(|_| Err(self.wrong_type(shape)))
            }
        }
    }

    fn any_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        match self.reader.peek()? {
            JsonTypes::STRING => self
                .reader
                .known_string()
                .map(|text| text.into_owned().into()),
            JsonTypes::NUMBER => self.number_value(shape),
            JsonTypes::BOOLEAN => self.reader.known_boolean().map(Value::Bool),
            JsonTypes::ARRAY => self.array_value(&ANY_ARRAY),
            JsonTypes::OBJECT => self.kind_value(&ANY_OBJECT),
            _ => self.reader.skip().map(|()| Value::Null),
        }
    }

    /// Reads a child and gives it to `keep`. The commonest kinds skip the general dispatch.
    #[inline(always)]
    fn child(
        &mut self,
        shape: &Shape,
        scope_step: impl FnOnce() -> ScopeStep,
        keep: impl FnOnce(Value),
    ) -> ReadResult {
        let is_bare = shape.node.plain && !shape.node.nullable;
        match shape.kind() {
            NodeKind::String(_) if is_bare => keep(Value::String(self.owned_string(shape)?)),
            NodeKind::Number(_) if is_bare => keep(self.number_value(shape)?),
            NodeKind::Boolean if is_bare => keep(Value::Bool(self.boolean(shape)?)),
            NodeKind::Enum(members) if is_bare => keep(members.values[self.member(shape)?].clone()),
            NodeKind::Object(object) if is_bare => {
                keep(self.in_child(scope_step, |this| this.object_value(shape, object))?);
            }
            _ => keep(self.in_child(scope_step, |this| this.value(shape))?),
        }
        Ok(())
    }

    #[inline(never)]
    fn array_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let mut items = Vec::new();
        self.each_item(shape, |this, index, item| {
            this.child(item, || ScopeStep::Index(index), |value| items.push(value))
        })?;
        Ok(Value::Array(items))
    }

    fn union_value(&mut self, shape: &Shape) -> Result<Value, Rejected> {
        let (mut chosen, start) = (None, self.reader.at);
        let keeps_spelling = self.purpose == Purpose::Forward
            && self.reader.peek()? == JsonTypes::NUMBER
            && has_float_branch(shape);
        self.union(shape, Tolerance::Literal, &mut |this, _, branch| {
            this.value(branch).map(|value| chosen = Some(value))
        })?;
        // An integer branch reads `1.0` as `1`, which the other side may take for another variant.
        if keeps_spelling && chosen.as_ref().is_some_and(|it| it.is_i64() || it.is_u64()) {
            self.rewind(start)?;
            return self.value(&ANY);
        }
        chosen.ok_or(REJECTED)
    }

    #[inline(never)]
    fn object_value(&mut self, shape: &Shape, object: &Object) -> Result<Value, Rejected> {
        let mut entries = MapBuilder::new(shape, object);
        self.object(shape, object.into(), &mut |this, index, shape, key| {
            this.child(
                shape,
                || ScopeStep::Key(key.to_owned()),
                |value| entries.add(index, key, value),
            )
        })?;
        let mut map = entries.into_map();
        if self.policy.result_use == ResultUse::Filled {
            fill_defaults(shape, object, &mut map);
        }
        Ok(map.into())
    }
}

fn has_float_branch(shape: &Shape) -> bool {
    let is_float = |branch: &Shape| matches!(branch.kind(), NodeKind::Number(it) if !it.integer);
    matches!(shape.kind(), NodeKind::Union(union) if union.branches.iter().any(is_float))
}

fn fill_defaults(shape: &Shape, object: &Object, map: &mut Map<String, Value>) {
    let has_default = |index: &usize| {
        object.properties[*index]
            .shape
            .unpublished_default()
            .is_some()
    };
    let defaulted = &shape.node.cache.defaulted;
    for index in
        defaulted.get_or_init(|| (0..object.properties.len()).filter(has_default).collect())
    {
        let property = &object.properties[*index];
        if map.len() < object.count.max
            && !map.contains_key(&*property.name)
            && let Some(default) = property
                .shape
                .filled_default()
                .filter(|value| !value.is_null())
            && object
                .names
                .as_ref()
                .is_none_or(|names| names.accepts(&Value::from(&*property.name)))
        {
            map.insert(property.name.to_string(), default.clone());
        }
    }
}
