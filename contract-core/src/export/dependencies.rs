//! Writes `requires` and `conflicts_with`, as keywords or as words.

use serde_json::{Value, json};

use super::{Exporter, NodeSchema, Schema};
use crate::shape::{Dependency, GivenKey, GivenValues, Relation};

impl Exporter<'_> {
    pub(super) fn write_dependencies(&mut self, out: &mut NodeSchema, all: &[Dependency]) {
        let mut written = Vec::new();
        for dependency in all {
            let keyword = keyword_for(dependency);
            // Where null is sent for an absent key, these keywords would find every key present.
            if self.accepts(out, keyword) && !self.subset.all_required {
                written.push(dependency.clone());
            } else {
                out.for_description.push(dependency.words());
                self.lose(keyword, "moved into the description");
            }
        }
        out.schema.extend(dependency_keywords(&written));
    }
}

fn keyword_for(dependency: &Dependency) -> &'static str {
    let is_by_presence = [&dependency.key, &dependency.other]
        .iter()
        .all(|key| key.values == GivenValues::Any);
    if dependency.relation == Relation::Requires && is_by_presence {
        "dependentRequired"
    } else {
        "dependentSchemas"
    }
}

/// The `dependentRequired` and `dependentSchemas` that say just these rules.
pub(crate) fn dependency_keywords(all: &[Dependency]) -> Schema {
    let mut schema = json!({});
    for dependency in all {
        let keyword = keyword_for(dependency);
        let known = &mut schema[keyword][&*dependency.key.name];
        let rule = match keyword {
            "dependentRequired" => Value::from(&*dependency.other.name),
            _ => dependent_schema(dependency),
        };
        match known {
            Value::Array(rules) if rules.contains(&rule) => {}
            Value::Array(rules) => rules.push(rule),
            _ => *known = json!([rule]),
        }
    }
    let lists = schema
        .get_mut("dependentSchemas")
        .and_then(Value::as_object_mut);
    for list in lists.into_iter().flat_map(Schema::values_mut) {
        *list = match list.get(1) {
            Some(_) => json!({"allOf": list.take()}),
            None => list[0].take(),
        };
    }
    match schema {
        Value::Object(keywords) => keywords,
        _ => Schema::new(),
    }
}

/// What must hold of an object that has the dependency's key.
fn dependent_schema(
    Dependency {
        key,
        relation,
        other,
    }: &Dependency,
) -> Value {
    let rule = match relation {
        Relation::Requires => is_given(other),
        Relation::ConflictsWith => json!({"not": is_given(other)}),
    };
    if key.values == GivenValues::Any {
        rule
    } else {
        json!({"if": is_given(key), "then": rule})
    }
}

fn is_given(key: &GivenKey) -> Value {
    let name = &*key.name;
    let values = match &key.values {
        GivenValues::Any => return json!({"required": [name]}),
        GivenValues::True => json!({"const": true}),
        GivenValues::AnyBut(default) => json!({"not": {"const": default}}),
    };
    json!({"properties": {name: values}, "required": [name]})
}
