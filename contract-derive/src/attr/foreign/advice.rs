//! What to write in place of another crate's rule that we do not have.

use super::{ForeignKey, Position};

pub(super) fn advice(key: &ForeignKey<'_>) -> String {
    let name = key.entry.name();
    let advice = match name.as_str() {
        "with" | "schema_with" if key.position == Position::Field => {
            "write `#[contract(wire = Type)]` beside `#[serde(with = …)]`, or give the field a type with that schema"
        }
        "with" | "schema_with" => {
            "write `#[serde(from = \"Type\", into = \"Type\")]`, or implement `Describe`"
        }
        "skip" if key.position == Position::Variant => {
            "write `#[serde(skip)]` to leave the variant out"
        }
        "rename" if key.position == Position::Type => "write `#[contract(name = \"…\")]`",
        "default" => "write `#[contract(default = …)]`",
        "deny_unknown_fields" => "write `#[contract(strict)]`",
        "required" => "take the field out of its `Option`, or write `#[contract(nullable)]`",
        "extend" | "transform" => {
            "replace it with the keys of `#[contract(…)]`, or with `Tool::narrow`"
        }
        "ip" => "give the field the type `IpAddr`, or write `#[contract(format = \"ipv4\")]`",
        "ascii" => "write `#[contract(pattern = r\"^[\\x00-\\x7f]*$\")]`",
        "alphanumeric" | "prefix" | "suffix" => "write `#[contract(pattern = \"…\")]`",
        _ if key.source == "schemars" => {
            return format!(
                "write `#[serde({})]`, which holds for the schema too",
                key.entry.tokens
            );
        }
        _ => "write `#[contract(validate = function)]`",
    };
    advice.to_owned()
}
