//! Finds the field that each `requires` and `conflicts_with` names.

use contract_text::spelling::closest;
use syn::Member;
use syn::ext::IdentExt;

use crate::attr::Relation;
use crate::errors::Errors;
use crate::model::{Body, Field, Style};

/// What a relation must know of each field.
struct Candidate {
    rust_name: String,
    /// `None` for a field that is flattened or not read.
    key: Option<String>,
}

/// Gives each relation the key of its other field, and removes those that are mistakes.
pub fn resolve(body: &mut Body<'_>, errors: &mut Errors) {
    let has_keys = matches!(body.style, Style::Struct);
    let candidate = |field: &Field<'_>| Candidate {
        rust_name: match &field.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        },
        key: (has_keys && field.is_read && !field.serde.flatten()).then(|| field.input_name()),
    };
    let all: Vec<_> = body.fields.iter().map(candidate).collect();
    for (field, own) in body.fields.iter_mut().zip(&all) {
        field.attrs.relations.retain_mut(|relation| {
            let key = other_key(relation, own, &all);
            key.map(|key| relation.other_key = key)
                .map_err(|message| errors.at(&relation.tokens, message))
                .is_ok()
        });
    }
}

fn other_key(relation: &Relation, own: &Candidate, all: &[Candidate]) -> Result<String, String> {
    const INSTEAD: &str = "write `#[contract(validate = function)]` on the type";
    if own.key.is_none() {
        return Err(format!(
            "this field is not read from a key of its own; {INSTEAD}"
        ));
    }
    let name = relation.other.unraw().to_string();
    if name == own.rust_name {
        return Err("this is the field itself; name another".to_owned());
    }
    if let Some(other) = all.iter().find(|it| it.rust_name == name) {
        let key = other.key.clone();
        return key.ok_or_else(|| format!("`{name}` is not read from a key of its own; {INSTEAD}"));
    }
    let by_key = all.iter().find(|it| it.key.as_ref() == Some(&name));
    let meant = by_key
        .map(|it| it.rust_name.as_str())
        .or_else(|| closest(&name, all.iter().map(|it| it.rust_name.as_str())));
    Err(match meant {
        Some(meant) => format!("there is no field `{name}` here; did you mean `{meant}`?"),
        None => format!(
            "there is no field `{name}` here; write the Rust name of a field beside this one"
        ),
    })
}
