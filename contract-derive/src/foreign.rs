//! Settles what other crates' attributes mean for a whole type, and refuses the rules that a
//! conversion would leave unchecked.

use proc_macro2::TokenStream;
use quote::{format_ident, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Path, Type, parse_quote};

use crate::attr::{Checker, Foreign, Rule, RuleKind};
use crate::errors::Errors;
use crate::model::{Field, Item, is_option};

/// A call of the type's own `Validate` impl.
pub struct Deferral {
    pub checker: Checker,
    /// The first rule that needs it. Without one it is made only if the type has such an impl.
    pub needed_by: Option<TokenStream>,
}

/// A type that stands for the schema of a `schema_with` function.
pub struct SchemaType {
    pub name: Ident,
    pub function: Path,
}

/// Moves `with`, `schema_with` and the like to where our own keys would have put them.
pub fn adopt_layout(item: &mut Item<'_>) {
    let mut schema_types = Vec::new();
    let mut wire_of = |rules: &[Rule]| {
        rules.iter().find_map(|rule| match &rule.kind {
            RuleKind::Foreign(Foreign::Wire(ty)) => Some((**ty).clone()),
            RuleKind::Foreign(Foreign::SchemaWith(function)) => {
                let name = format_ident!("__Schema{}", schema_types.len());
                let ty: Type = parse_quote!(#name);
                let function = function.clone();
                schema_types.push(SchemaType { name, function });
                Some(ty)
            }
            _ => None,
        })
    };
    let is_converted = item.source().or(item.serde.type_into()).is_some();
    if !is_converted && item.attrs.deserialize.is_none() {
        item.attrs.wire = wire_of(&item.attrs.rules);
    }
    for field in item.fields_mut() {
        if field.attrs.wire.is_none() {
            field.attrs.wire = wire_of(&field.attrs.rules);
        }
        // `wire = String` suits an `Option<Version>` too.
        if let Some(wire) = field
            .bare_wire()
            .filter(|it| !is_option(it) && is_option(field.ty))
        {
            field.attrs.wire = Some(parse_quote!(__c::Option<#wire>));
        }
    }
    for rule in &item.attrs.rules {
        match &rule.kind {
            RuleKind::Foreign(Foreign::Strict) => item.attrs.strict = Some(rule.tokens.clone()),
            RuleKind::Foreign(Foreign::Name(name)) if item.attrs.name.is_none() => {
                item.attrs.name = Some(name.clone());
            }
            _ => {}
        }
    }
    item.schema_types = schema_types;
}

/// Decides who judges each rule: the shape, a function of ours, or the type's `Validate` impl.
pub fn assign_rules(item: &mut Item<'_>, errors: &mut Errors) {
    let conversion = conversion(item);
    let mut deferrals = Vec::new();
    item.attrs
        .rules
        .retain(|rule| !defer(rule, false, &mut deferrals));
    for field in item.fields_mut() {
        // garde and validator judge the Rust value, which the shape may not describe.
        let is_opaque = conversion.is_some() || field.attrs.wire.is_some() || field.is_adapted();
        field
            .attrs
            .rules
            .retain(|rule| !defer(rule, is_opaque, &mut deferrals));
        match conversion {
            Some(key) => refuse_unchecked_rules(field, key, errors),
            None => require(field),
        }
    }
    item.deferrals = deferrals;
}

/// The key with which the type's fields are not what is read, or for an output, what is written.
fn conversion(item: &Item<'_>) -> Option<&'static str> {
    if item.attrs.wire.is_some() {
        Some("wire")
    } else if item.attrs.output {
        item.serde.type_into().map(|_| "into")
    } else {
        let from = item.serde.type_from().map(|_| "from");
        from.or(item.serde.type_try_from().map(|_| "try_from"))
    }
}

/// Whether `rule` is left to the `Validate` impl, which is then among `deferrals`.
fn defer(rule: &Rule, is_opaque: bool, deferrals: &mut Vec<Deferral>) -> bool {
    let RuleKind::Foreign(foreign) = &rule.kind else {
        return false;
    };
    let (checker, is_needed) = match *foreign {
        Foreign::Deferred(checker) => (checker, true),
        Foreign::Nested(checker) => (checker, false),
        Foreign::Inner(_) if is_opaque => (Checker::Garde, true),
        Foreign::Required(Some(checker))
        | Foreign::Narrows {
            checker: Some(checker),
            ..
        } if is_opaque => (checker, true),
        _ => return false,
    };
    let needed_by = is_needed.then(|| rule.tokens.clone());
    match deferrals.iter_mut().find(|it| it.checker == checker) {
        Some(known) => known.needed_by = known.needed_by.take().or(needed_by),
        None => deferrals.push(Deferral { checker, needed_by }),
    }
    true
}

/// The shape makes the key required. A function refuses the null that an `Option` would take.
fn require(field: &mut Field<'_>) {
    let is_option = is_option(field.ty);
    let mut required = None;
    field.attrs.rules.retain(|rule| match rule.kind {
        // To schemars it means nothing on any other type.
        RuleKind::Foreign(Foreign::Required(None)) if !is_option => false,
        RuleKind::Foreign(Foreign::Required(_)) => {
            required = Some(rule.tokens.span());
            true
        }
        _ => true,
    });
    if let Some(span) = required {
        let path = quote_spanned!(span.resolved_at(proc_macro2::Span::call_site())=> __c::is_set);
        field.attrs.validate.push(parse_quote!(#path));
    }
}

fn refuse_unchecked_rules(field: &mut Field<'_>, key: &str, errors: &mut Errors) {
    let message = format!(
        "with `{key}` on the type, this field is not on the wire and its rule would not hold; \
         move it to the type that is on the wire, or write `#[contract(validate = function)]` on \
         this type"
    );
    field.attrs.rules.retain(|rule| {
        let is_lost = rule.narrows() || matches!(rule.kind, RuleKind::Secret);
        if is_lost {
            errors.at(&rule.tokens, &message);
        }
        !is_lost
    });
    for relation in field.attrs.relations.drain(..) {
        errors.at(relation.tokens, &message);
    }
    for function in field.attrs.validate.drain(..) {
        errors.at(function, &message);
    }
}
