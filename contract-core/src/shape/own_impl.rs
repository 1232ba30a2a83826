//! The `Deserialize` impl that a derived contract also has: whether serde's derive wrote it, and
//! if not, what it takes.

use serde_json::Value;

use super::probe::{Asked, ProbeFn, Probed};
use super::{JsonTypes, Members, NodeKind, Shape, Side};

/// The numbers that are tried for the variants of an enum that is read from an integer.
const VARIANT_NUMBERS: [std::ops::Range<i32>; 2] = [0..1024, -128..0];

/// A type's own `Deserialize`.
#[derive(Clone, Copy)]
pub struct OwnImpl {
    pub(crate) type_name: fn() -> &'static str,
    pub(crate) probe: ProbeFn,
    /// Reads a value with the impl, and encodes the fields of what results.
    pub(crate) read_fields: fn(&Value) -> Option<Value>,
    pub(crate) layout: SerdeLayout,
}

/// The attributes with which serde's derive has no visitor of the type's own.
#[derive(Clone, Copy)]
pub enum SerdeLayout {
    Plain,
    Transparent,
    /// With the derive's error for a value that fits no variant.
    Untagged(&'static str),
}

/// Who wrote a `Deserialize` impl.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Author {
    /// It does what the attributes say, so our own decoder can stand in for it.
    SerdeDerive,
    /// A person, or another macro.
    Other,
    /// A derived `transparent` impl behaves just as one by hand that begins by reading the field.
    Unknown,
}

impl OwnImpl {
    #[must_use]
    pub const fn in_layout(own: Option<&Self>, layout: SerdeLayout) -> Option<Self> {
        match own {
            Some(own) => Some(Self { layout, ..*own }),
            None => None,
        }
    }

    pub(crate) fn author(&self) -> Author {
        let probed = Probed::of(self.probe);
        let is_derived = match self.layout {
            SerdeLayout::Plain => is_derived_for((self.type_name)(), probed.visitor),
            SerdeLayout::Transparent => return Author::Unknown,
            SerdeLayout::Untagged(message) => {
                probed.visitor.contains("::ContentVisitor")
                    && probed.error.is_none_or(|error| error == message)
            }
        };
        if is_derived {
            Author::SerdeDerive
        } else {
            Author::Other
        }
    }

    /// A value from which the impl reads one with these `fields`, if one can be found.
    pub(crate) fn sent_for(&self, fields: &Value) -> Option<Value> {
        let gives_fields = |sent: &Value| (self.read_fields)(sent).as_ref() == Some(fields);
        let Value::String(name) = fields else {
            return gives_fields(fields).then(|| fields.clone());
        };
        if Probed::of(self.probe).asked == [Asked::Integer] {
            let numbers = VARIANT_NUMBERS.into_iter().flatten();
            return numbers.map(Value::from).find(gives_fields);
        }
        spellings(name)
            .into_iter()
            .map(Value::from)
            .find(gives_fields)
    }

    /// The shape to publish for a type whose attributes give `derived`.
    pub(super) fn published(&self, derived: Shape, side: Side) -> Shape {
        let asked = Probed::of(self.probe).asked;
        let is_scalar = |asked: &Asked| !asked.types().has(JsonTypes::CONTAINER);
        let corrected = match (self.author(), derived.kind()) {
            (Author::Other, NodeKind::Enum(members)) => self.corrected_members(members, &asked),
            (Author::Other, _) => derived.corrected(&asked),
            (Author::Unknown, _) if asked.first().is_some_and(is_scalar) => {
                derived.corrected(&asked)
            }
            (Author::Unknown | Author::SerdeDerive, _) => None,
        };
        match (corrected, side) {
            (None, _) => derived,
            (Some(corrected), Side::Input) => derived.converted_from(corrected),
            // `Serialize` may be derived, or be the impl's counterpart.
            (Some(corrected), Side::Output) => Shape::any_of(vec![corrected, derived]),
        }
    }

    fn corrected_members(&self, members: &Members, asked: &[Asked]) -> Option<Shape> {
        let as_sent = members.entries().filter_map(|(name, description)| {
            let sent = self.sent_for(&name)?;
            let label = name.as_str().filter(|_| sent.is_number()).map(Into::into);
            Some((sent, description.or(label)))
        });
        let as_sent = Members::described(as_sent);
        if as_sent.values == members.values {
            None
        } else if as_sent.values.is_empty() {
            Some(Shape::of_asked(asked))
        } else {
            Some(NodeKind::Enum(as_sent).into())
        }
    }
}

/// Whether `visitor` is declared by serde's derive in its impl for `name`, as in
/// `app::_::<impl Deserialize for app::Page>::deserialize::__Visitor`. Were the compiler to write
/// such names differently, every type would be read through its impl, which is only slower.
fn is_derived_for(name: &str, visitor: &str) -> bool {
    let without_arguments = match name.split_once('<') {
        Some((path, _)) if name.ends_with('>') => path,
        _ => name,
    };
    visitor.match_indices(without_arguments).any(|(at, found)| {
        let rest = &visitor[at + found.len()..];
        visitor[..at].ends_with([' ', '<'])
            && rest.starts_with(['>', '<', ' '])
            && rest
                .split_once("::deserialize::")
                .is_some_and(|(_, item)| item.starts_with("__"))
    })
}

/// A variant's name as it is, and in the other usual cases.
fn spellings(name: &str) -> [String; 6] {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    let (kebab, screaming) = (snake.replace('_', "-"), snake.to_uppercase());
    let (lower, upper) = (name.to_lowercase(), name.to_uppercase());
    [name.to_owned(), snake, kebab, lower, screaming, upper]
}
