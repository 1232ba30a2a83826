//! Mistakes that show in the tokens alone. Mistakes that depend on a field's type are left to
//! the assertions that `expand::asserts` emits.

use quote::{ToTokens, quote};
use serde_derive_internals::attr::{Default as SerdeDefault, Identifier, TagType};
use syn::{Attribute, GenericArgument, PathArguments, Type};

use crate::attr::{Constraint, Foreign, Rule, RuleKind, Suits, entries_of};
use crate::errors::Errors;
use crate::model::{Body, Data, Field, Item, Style, literal};
use crate::relations;

/// Reports mistakes, and removes the attributes that would cause a second error.
pub fn check(item: &mut Item<'_>, errors: &mut Errors) {
    check_type(item, errors);
    if item.attrs.wire.is_some() {
        return;
    }
    match &mut item.data {
        Data::Struct(body) => check_body(body, errors),
        Data::Enum(variants) => variants
            .iter_mut()
            .for_each(|variant| check_body(&mut variant.body, errors)),
    }
}

/// The tokens of one `#[serde(…)]` key, to underline.
fn serde_key(attributes: &[Attribute], keys: &[&str]) -> Option<proc_macro2::TokenStream> {
    let all = entries_of(attributes, "serde", &mut Errors::default());
    all.into_iter()
        .find(|entry| keys.contains(&entry.name().as_str()))
        .map(|entry| entry.tokens)
}

fn check_type(item: &mut Item<'_>, errors: &mut Errors) {
    let attributes = &item.input.attrs;
    if item.attrs.wire.is_some() {
        if let Some(key) = item.attrs.deserialize.take() {
            errors.at(
                key,
                "`wire` reads through the type's own `Deserialize`; remove one of the two",
            );
        }
        // Serde alone lays the type out.
        return;
    }
    if let Some(remote) = serde_key(attributes, &["remote"]) {
        errors.at(remote, "a contract cannot be derived for a remote type; give the field `#[serde(with = \"…\")]` and `#[contract(wire = Type)]`");
    }
    if !matches!(item.serde.identifier(), Identifier::No) {
        let key = serde_key(attributes, &["field_identifier", "variant_identifier"]);
        errors.at(
            key,
            "an identifier type is no JSON value; remove this to make it an ordinary enum",
        );
    }
    if item.attrs.output
        && let Some(key) = item.attrs.deserialize.take()
    {
        errors.at(
            key,
            "an `output` type is never read; remove `output` or `deserialize`",
        );
    }
    let has_no_keys = matches!(
        &item.data,
        Data::Struct(Body {
            style: Style::Unit | Style::Tuple,
            ..
        })
    );
    if let Some(key) = item.attrs.strict.as_ref().filter(|_| has_no_keys) {
        errors.at(
            key,
            "`strict` refuses unknown keys, and this type has no keys; remove it",
        );
    }
    let tag = match item.serde.tag() {
        TagType::Internal { tag } => Some(tag.as_str()),
        _ => None,
    };
    let Data::Enum(variants) = &item.data else {
        let clash = item
            .fields()
            .find(|field| Some(field.output_name().as_str()) == tag && !field.serde.flatten());
        return clash.into_iter().for_each(|field| {
            errors.at(
                &field.member,
                "this field has the tag's wire name; rename one",
            );
        });
    };
    for variant in variants {
        if let Some(key) = serde_key(
            &variant.original.attrs,
            &["with", "serialize_with", "deserialize_with"],
        ) {
            errors.at(key, "a function on a variant hides its layout; put it on the variant's field, with `#[contract(wire = Type)]`");
        }
        if let (Style::Newtype, [field]) = (variant.body.style, &variant.body.fields[..])
            && field.serde.skip_serializing() != field.serde.skip_deserializing()
        {
            errors.at(field.original, "this makes the variant a unit in one direction only; write `#[serde(skip)]`, or skip the variant");
        }
    }
    let named = variants
        .iter()
        .filter(|v| !v.serde.untagged() && !matches!(item.serde.tag(), TagType::None));
    let names = named.map(|variant| {
        let read = variant.serde.aliases().iter().filter(|_| variant.is_read);
        let written = Some(variant.serde.name().serialize_name())
            .filter(|_| !variant.serde.skip_serializing());
        (
            variant.original.ident.to_token_stream(),
            read.map(ToString::to_string).collect(),
            written.map(ToString::to_string),
        )
    });
    check_names(&names.collect::<Vec<_>>(), "variant", errors);
}

/// Reports two fields or variants with one wire name. Each entry of `all` has the tokens to
/// underline, the names that are read and the name that is written.
fn check_names(
    all: &[(proc_macro2::TokenStream, Vec<String>, Option<String>)],
    what: &str,
    errors: &mut Errors,
) {
    for (index, (tokens, read, written)) in all.iter().enumerate() {
        let clash = all[..index]
            .iter()
            .find_map(|(other, other_read, other_written)| {
                let shared = read.iter().find(|name| other_read.contains(name));
                Some((
                    other,
                    shared.or(written.as_ref().filter(|_| written == other_written))?,
                ))
            });
        if let Some((other, name)) = clash {
            errors.at(
                tokens,
                format!("the {what} `{other}` also has the wire name {name:?}; rename one"),
            );
        }
    }
}

fn check_body(body: &mut Body<'_>, errors: &mut Errors) {
    if matches!(body.style, Style::Struct) {
        let names = body
            .fields
            .iter()
            .filter(|field| !field.serde.flatten())
            .map(|field| {
                let read = if field.is_read {
                    [vec![field.input_name()], field.aliases()].concat()
                } else {
                    Vec::new()
                };
                (
                    field.member.to_token_stream(),
                    read,
                    field.is_written.then(|| field.output_name()),
                )
            });
        check_names(&names.collect::<Vec<_>>(), "field", errors);
    }
    relations::resolve(body, errors);
    let style = body.style;
    for field in &mut body.fields {
        check_field(field, style, errors);
        check_rules(&mut field.attrs.rules, errors);
        check_default(field, errors);
        check_examples(field, errors);
    }
}

fn check_field(field: &mut Field<'_>, style: Style, errors: &mut Errors) {
    let attributes = &field.original.attrs;
    check_borrow(field, errors);
    check_wire(field, errors);
    let has_key = matches!(style, Style::Struct) && !field.serde.flatten();
    if let Some(key) =
        serde_key(attributes, &["skip_serializing_if"]).filter(|_| matches!(style, Style::Tuple))
    {
        errors.at(
            key,
            "skipping an item would shift the ones after it; use named fields",
        );
    }
    if !has_key && let Some(key) = field.attrs.nullable.take() {
        errors.at(
            key,
            "`nullable` is for a named property; here an `Option` takes null already",
        );
    }
    let is_alone = matches!(style, Style::Newtype) && field.is_read;
    if (is_alone || field.serde.flatten())
        && let Some((key, _)) = field.attrs.default.take()
    {
        errors.at(
            key,
            "this field has no key of its own to be absent; put `default` on a named field",
        );
    }
    check_two_defaults(field, errors);
    if field.serde.flatten() {
        field.attrs.rules.retain(|rule| {
            let is_count = matches!(
                rule.kind,
                RuleKind::Constraint(Constraint::Length(_))
                    | RuleKind::Foreign(Foreign::Narrows { suits: Suits::Lengths, .. })
            );
            if is_count {
                errors.at(&rule.tokens, "a flattened field shares its owner's keys, so they cannot be counted; use `validate`");
            }
            !is_count
        });
    }
}

/// Reports a field that would borrow from the input. `borrow` on a type that only has a lifetime
/// concerns serde alone.
fn check_borrow(field: &mut Field<'_>, errors: &mut Errors) {
    let Some(key) = serde_key(&field.original.attrs, &["borrow"]).filter(|_| field.is_read) else {
        return;
    };
    // For a `Cow`, serde adds a function of its own.
    let is_reference = field.ty.to_token_stream().to_string().contains('&');
    if is_reference || field.serde.deserialize_with().is_some() {
        errors.at(
            &key,
            "a contract owns what it reads; remove `borrow` and use an owned type such as `String`, or write `#[contract(output)]` on a type that is never read",
        );
        (field.is_read, field.is_written) = (false, false);
        field.attrs.default = Some((key, Some(syn::parse_quote!(::core::unreachable!()))));
    }
}

/// Reports a field with both `#[contract(default)]` and `#[serde(default)]`. A macro cannot tell
/// whether serde's function gives the same value, so that case is only a warning.
fn check_two_defaults(field: &mut Field<'_>, errors: &mut Errors) {
    let Some((key, value)) = &field.attrs.default else {
        return;
    };
    let Some(serde_default) = serde_key(&field.original.attrs, &["default"]) else {
        return;
    };
    match (field.serde.default(), value) {
        (SerdeDefault::Default, Some(_)) => {
            errors.at(key, "`#[serde(default)]` gives another default; keep one");
        }
        (SerdeDefault::Path(_), None) => {
            let message =
                format!("`#[serde({serde_default})]` gives the value; remove this `default`");
            errors.warn(key, &message);
            field.attrs.default = None;
        }
        (SerdeDefault::Path(path), Some(value))
            if value.to_token_stream().to_string() != quote!(#path()).to_string() =>
        {
            let message = format!("this is used in place of `#[serde({serde_default})]`; keep one");
            errors.warn(key, &message);
        }
        _ => {}
    }
}

fn check_rules(rules: &mut Vec<Rule>, errors: &mut Errors) {
    rules.retain_mut(|rule| {
        let before = errors.len();
        match &mut rule.kind {
            RuleKind::Constraint(constraint) => constraint.check(errors),
            RuleKind::Each(inner) => {
                check_rules(inner, errors);
                return true;
            }
            _ => {}
        }
        errors.len() == before
    });
}

fn check_default(field: &Field<'_>, errors: &mut Errors) {
    let Some(default) = field
        .attrs
        .default
        .as_ref()
        .and_then(|(_, value)| literal(value.as_ref()?))
    else {
        return;
    };
    let breaks = |rule: &&Rule| matches!(&rule.kind, RuleKind::Constraint(constraint) if constraint.refuses(default));
    // With a serde function, the constraints are on the wire value and the default is not.
    if let Some(rule) = field
        .attrs
        .rules
        .iter()
        .find(breaks)
        .filter(|_| field.attrs.wire.is_none())
    {
        errors.at(
            default,
            format!("this default breaks the field's own `{}`", rule.tokens),
        );
    }
}

/// Reports `wire = String` on a collection, whose own `Deserialize` would refuse every call.
fn check_wire(field: &Field<'_>, errors: &mut Errors) {
    let Some(wire) = field.bare_wire().filter(|it| name_of(it) == "String") else {
        return;
    };
    let whole = match name_of(field.ty).as_str() {
        "Vec" | "VecDeque" | "HashSet" | "BTreeSet" => "Vec<String>",
        "HashMap" | "BTreeMap" => "BTreeMap<String, String>",
        _ => return,
    };
    let message = format!("`wire` is the type of the whole field; write `wire = {whole}`");
    errors.at(without_option(wire), message);
}

/// The last name in the path of a type, or of what is in an `Option`.
fn name_of(ty: &Type) -> String {
    let Type::Path(path) = without_option(ty) else {
        return String::new();
    };
    let last = path.path.segments.last();
    last.map(|it| it.ident.to_string()).unwrap_or_default()
}

fn without_option(ty: &Type) -> &Type {
    let ty = serde_derive_internals::ungroup(ty);
    if let Type::Path(path) = ty
        && let Some(last) = path.path.segments.last().filter(|it| it.ident == "Option")
        && let PathArguments::AngleBracketed(list) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = list.args.first()
    {
        return without_option(inner);
    }
    ty
}

/// Reports a literal example that a model could not send.
fn check_examples(field: &Field<'_>, errors: &mut Errors) {
    let rules = &field.attrs.rules;
    for example in rules.iter().filter(|rule| !rule.is_foreign) {
        let RuleKind::Example(value) = &example.kind else {
            continue;
        };
        let breaks = |rule: &&Rule| matches!(&rule.kind, RuleKind::Constraint(constraint) if constraint.refuses(value));
        if let Some(rule) = rules.iter().find(breaks) {
            errors.at(
                value,
                format!("this example breaks the field's own `{}`", rule.tokens),
            );
        }
    }
}
