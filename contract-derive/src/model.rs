//! A type with its serde and contract attributes side by side. A tool's parameter list is
//! turned into such a type too.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
pub use serde_derive_internals::ast::Style;
use serde_derive_internals::attr as serde;
use serde_derive_internals::{Ctxt, Derive, ast};
use syn::spanned::Spanned;
use syn::{DeriveInput, Expr, Ident, Member, Type};

use crate::attr::{
    FieldAttrs, Foreign, Number, Rule, RuleKind, TypeAttrs, entries_of, variant_rules, with_hints,
};
use crate::errors::Errors;
use crate::foreign::{Deferral, SchemaType};

pub struct Item<'a> {
    pub input: &'a DeriveInput,
    pub serde: serde::Container,
    pub attrs: TypeAttrs,
    pub data: Data<'a>,
    pub deferrals: Vec<Deferral>,
    pub schema_types: Vec<SchemaType>,
}

pub enum Data<'a> {
    Struct(Body<'a>),
    Enum(Vec<Variant<'a>>),
}

pub struct Variant<'a> {
    pub original: &'a syn::Variant,
    pub serde: serde::Variant,
    pub rules: Vec<Rule>,
    /// Neither serde nor the schema skips it as an input.
    pub is_read: bool,
    pub body: Body<'a>,
}

pub struct Body<'a> {
    /// As it is on the wire: a transparent struct is a newtype.
    pub style: Style,
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub original: &'a syn::Field,
    pub member: Member,
    pub ty: &'a Type,
    pub serde: serde::Field,
    pub attrs: FieldAttrs,
    pub is_read: bool,
    pub is_written: bool,
}

impl<'a> Item<'a> {
    /// `None` if serde cannot parse the type at all, as with a union.
    pub fn parse(input: &'a DeriveInput, attrs: TypeAttrs, errors: &mut Errors) -> Option<Self> {
        let context = Ctxt::new();
        let direction = if attrs.output {
            Derive::Serialize
        } else {
            Derive::Deserialize
        };
        let container = ast::Container::from_ast(
            &context,
            input,
            direction,
            &Ident::new("__private", Span::call_site()),
        );
        let is_valid = context
            .check()
            .map_err(|found| errors.extend(with_hints(found)))
            .is_ok();
        let container = container?;
        let (transparent, output) = (container.attrs.transparent() && is_valid, attrs.output);
        let data = match container.data {
            ast::Data::Struct(style, fields) => {
                let mut body = Body::parse(style, fields, [!output, true], errors);
                if transparent || matches!(style, Style::Newtype) {
                    body.style = Style::Newtype;
                    for field in &mut body.fields {
                        // Serde reads and writes a newtype's field even if it is marked `skip`.
                        field.is_written = !transparent || field.serde.transparent();
                        field.is_read = field.is_written && !output;
                    }
                }
                Data::Struct(body)
            }
            ast::Data::Enum(variants) => Data::Enum(
                variants
                    .into_iter()
                    .map(|variant| {
                        let rules = variant_rules(&variant.original.attrs, errors);
                        let is_read = !variant.attrs.skip_deserializing() && !is_hidden(&rules);
                        let sides = [!output && is_read, !variant.attrs.skip_serializing()];
                        let mut body = Body::parse(variant.style, variant.fields, sides, errors);
                        if matches!(body.style, Style::Newtype)
                            && body.wire_fields().next().is_none()
                        {
                            body.style = Style::Unit;
                        }
                        Variant {
                            original: variant.original,
                            serde: variant.attrs,
                            rules,
                            is_read,
                            body,
                        }
                    })
                    .collect::<Vec<_>>(),
            ),
        };
        Some(Self {
            input,
            serde: container.attrs,
            attrs,
            data,
            deferrals: Vec::new(),
            schema_types: Vec::new(),
        })
    }

    pub fn bodies(&self) -> Vec<&Body<'a>> {
        match &self.data {
            Data::Struct(body) => vec![body],
            Data::Enum(variants) => variants.iter().map(|variant| &variant.body).collect(),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.bodies().into_iter().flat_map(|body| &body.fields)
    }

    pub fn fields_mut(&mut self) -> impl Iterator<Item = &mut Field<'a>> {
        let bodies = match &mut self.data {
            Data::Struct(body) => vec![body],
            Data::Enum(variants) => variants.iter_mut().map(|it| &mut it.body).collect(),
        };
        bodies.into_iter().flat_map(|body| &mut body.fields)
    }

    /// The type that is read in place of this one.
    pub fn source(&self) -> Option<&Type> {
        let wire = self.attrs.wire.as_ref();
        wire.or(self.serde.type_from())
            .or(self.serde.type_try_from())
    }

    /// The type that is written in place of this one.
    pub fn target(&self) -> Option<&Type> {
        self.attrs.wire.as_ref().or(self.serde.type_into())
    }

    pub fn is_strict(&self) -> bool {
        self.attrs.strict.is_some() || self.serde.deny_unknown_fields()
    }

    pub fn has_foreign_key(&self, attribute: &str, key: &str) -> bool {
        has_key(&self.input.attrs, attribute, key)
    }

    /// With a source the fields are never read, and with a target they are never written, so their
    /// types need no contract in that direction.
    pub fn apply_conversions(&mut self) {
        let (is_read, is_written) = (self.source().is_none(), self.target().is_none());
        for field in self.fields_mut() {
            field.is_read &= is_read;
            field.is_written &= is_written;
        }
    }

    /// Whether `tokens` name one of the type's generic parameters, lifetimes aside.
    pub fn is_generic(&self, tokens: impl ToTokens) -> bool {
        let generics = &self.input.generics;
        let mut names = generics
            .type_params()
            .map(|p| &p.ident)
            .chain(generics.const_params().map(|p| &p.ident));
        let tokens = tokens.to_token_stream();
        names.any(|name| mentions(tokens.clone(), name))
    }
}

pub fn has_key(attributes: &[syn::Attribute], attribute: &str, key: &str) -> bool {
    let entries = entries_of(attributes, attribute, &mut Errors::default());
    entries.iter().any(|entry| entry.key == key)
}

pub fn is_hidden(rules: &[Rule]) -> bool {
    rules
        .iter()
        .any(|rule| matches!(rule.kind, RuleKind::Foreign(Foreign::Hidden)))
}

/// Whether the type is written as an `Option`. This is for types that have no contract to ask.
pub fn is_option(ty: &Type) -> bool {
    matches!(serde_derive_internals::ungroup(ty), Type::Path(path)
        if path.path.segments.last().is_some_and(|last| last.ident == "Option"))
}

pub fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        proc_macro2::TokenTree::Ident(ident) => ident == *name,
        proc_macro2::TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}

impl<'a> Body<'a> {
    fn parse(
        style: Style,
        fields: Vec<ast::Field<'a>>,
        [read, written]: [bool; 2],
        errors: &mut Errors,
    ) -> Self {
        let field = |field: ast::Field<'a>| Field {
            is_read: read && !field.attrs.skip_deserializing(),
            is_written: written && !field.attrs.skip_serializing(),
            attrs: FieldAttrs::parse(&field.original.attrs, errors),
            original: field.original,
            member: field.member,
            ty: field.ty,
            serde: field.attrs,
        };
        Self {
            style,
            fields: fields.into_iter().map(field).collect(),
        }
    }

    /// The fields that are on the wire in some direction.
    pub fn wire_fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.fields
            .iter()
            .filter(|field| field.is_read || field.is_written)
    }
}

/// The literal in `5`, `-5`, `"text"` or `Some(5)`.
pub fn literal(expression: &Expr) -> Option<&Expr> {
    match expression {
        Expr::Lit(_) => Some(expression),
        Expr::Group(group) => literal(&group.expr),
        Expr::Call(call)
            if call.args.len() == 1 && call.func.to_token_stream().to_string() == "Some" =>
        {
            literal(&call.args[0])
        }
        _ => Number::of(expression).map(|_| expression),
    }
}

impl Field<'_> {
    pub fn input_name(&self) -> String {
        self.serde.name().deserialize_name().to_string()
    }

    pub fn output_name(&self) -> String {
        self.serde.name().serialize_name().to_string()
    }

    pub fn aliases(&self) -> Vec<String> {
        let all = self.serde.aliases().iter().map(ToString::to_string);
        all.filter(|alias| *alias != self.input_name()).collect()
    }

    /// The side whose type the field's attributes are checked against: the input, unless the
    /// field is never read.
    pub fn side(&self) -> Side {
        if self.is_read {
            Side::Input
        } else {
            Side::Output
        }
    }

    /// The type whose shape is on the wire.
    pub fn wire_type(&self, side: Side) -> &Type {
        let function = match side {
            Side::Output => self.serde.serialize_with(),
            Side::Input => self.serde.deserialize_with(),
        };
        let stated = function.and(self.attrs.wire.as_ref());
        stated.or(self.bare_wire()).unwrap_or(self.ty)
    }

    /// A `wire` type with no serde function, for which the type's own serde impls do the work.
    pub fn bare_wire(&self) -> Option<&Type> {
        let function = self
            .serde
            .deserialize_with()
            .or(self.serde.serialize_with());
        self.attrs.wire.as_ref().filter(|_| function.is_none())
    }

    /// Whether the type's own contract reads the field.
    pub fn is_decoded(&self) -> bool {
        self.is_read && self.serde.deserialize_with().is_none() && self.bare_wire().is_none()
    }

    /// Whether garde's `adapt` gives the field's rules another meaning.
    pub fn is_adapted(&self) -> bool {
        has_key(&self.original.attrs, "garde", "adapt")
    }

    /// Whether the field's own type is the one that is written, and yet need not be a contract:
    /// nothing else asks for one, and its owner may well be only read.
    pub fn may_lack_contract(&self, item: &Item<'_>) -> bool {
        let is_asked_for = if self.is_read {
            self.attrs.wire.is_none()
        } else {
            self.attrs.rules.iter().any(Rule::narrows) || self.serde.flatten()
        };
        std::ptr::eq(self.wire_type(Side::Output), self.ty)
            && !is_asked_for
            && !self.is_decoded()
            && !item.is_generic(self.ty)
            && (!item.attrs.output || self.serde.serialize_with().is_some())
    }

    /// The value that the field has when it is not sent, if any.
    pub fn default(&self, item: &Item<'_>) -> Option<TokenStream> {
        let (ty, member) = (self.ty, &self.member);
        let of_type = |span| quote_spanned!(span=> <#ty as __c::Default>::default());
        Some(
            match (
                &self.attrs.default,
                self.serde.default(),
                item.serde.default(),
            ) {
                (Some((_, Some(value))), ..) => match literal(value) {
                    Some(literal) => {
                        quote_spanned!(value.span()=> __c::literal::<#ty, _>(#literal))
                    }
                    None => value.to_token_stream(),
                },
                (Some((tokens, None)), ..) => of_type(tokens.span()),
                (_, serde::Default::Default, _) => of_type(ty.span()),
                (_, serde::Default::Path(path), _) => quote!(#path()),
                (.., serde::Default::Default) => quote!(<Self as __c::Default>::default().#member),
                (.., serde::Default::Path(path)) => quote!(#path().#member),
                (.., serde::Default::None) => return None,
            },
        )
    }
}

/// Reading a type, or writing it.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Input,
    Output,
}
