//! The drafts of JSON Schema, and which keywords each has.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum SchemaDraft {
    Four,
    Six,
    Seven,
    Y2019,
    Y2020,
    /// Most tools name none, so a keyword of any draft means what it meant there.
    Unnamed,
}

impl SchemaDraft {
    /// The draft that `$schema` names.
    pub fn named_in(schema: &Value) -> Option<Self> {
        let uri = schema.get("$schema")?.as_str()?;
        let names = [
            ("draft-04", Self::Four),
            ("draft-06", Self::Six),
            ("draft-07", Self::Seven),
            ("2019-09", Self::Y2019),
            ("2020-12", Self::Y2020),
        ];
        let named = names.into_iter().find(|(name, _)| uri.contains(name));
        named.map(|(_, draft)| draft)
    }

    pub fn has(self, keyword: &str) -> bool {
        match keyword {
            // `id` is too common a key to read as a schema's URI unless draft-04 is named.
            "id" => self == Self::Four,
            _ if self == Self::Unnamed => true,
            "divisibleBy" | "disallow" | "extends" => false,
            "dependencies" => self <= Self::Seven,
            "$id" | "const" | "contains" | "propertyNames" => self >= Self::Six,
            "if" | "then" | "else" => self >= Self::Seven,
            "$recursiveRef" => self == Self::Y2019,
            "$anchor"
            | "dependentRequired"
            | "dependentSchemas"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "unevaluatedProperties" => self >= Self::Y2019,
            "$dynamicAnchor" | "$dynamicRef" | "prefixItems" => self >= Self::Y2020,
            _ => true,
        }
    }

    /// Before 2019-09, `$ref` stands for the whole schema that it is in.
    pub fn ignores_ref_siblings(self) -> bool {
        self <= Self::Seven
    }
}
