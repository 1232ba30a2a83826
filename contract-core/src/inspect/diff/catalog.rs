//! What changed between two catalogs, tool by tool.

use serde_json::Value;

use crate::inspect::diff::{Change, Diff, Impact};
use crate::shape::{JsonTypes, NodeKind, Object, Shape, Side};
use crate::tools::catalog::{Catalog, Definition, Hints};

impl Diff {
    /// Compares two listings, tool by tool.
    pub fn of_catalogs(old: &Catalog, new: &Catalog) -> Self {
        let mut changes = Vec::new();
        let added = new.iter().filter(|tool| old.get(tool.name()).is_none());
        for tool in old.iter().chain(added) {
            let mut found = match (old.get(tool.name()), new.get(tool.name())) {
                (Some(old), Some(new)) => tool_changes(old, new),
                (Some(_), None) => vec![Change::new(Impact::Breaking, "the tool was removed")],
                (None, _) => vec![Change::new(Impact::Safe, "the tool was added")],
            };
            for change in &mut found {
                change.tool = Some(tool.name().to_owned());
            }
            changes.append(&mut found);
        }
        Self { changes }
    }
}

fn tool_changes(old: &Definition, new: &Definition) -> Vec<Change> {
    let mut changes = Vec::new();
    if old.description() != new.description() {
        changes.push(
            Change::new(Impact::Wording, "the description changed")
                .with_versions(old.description(), new.description()),
        );
    }
    if old.title() != new.title() {
        changes.push(
            Change::new(Impact::Wording, "the title changed")
                .with_versions(old.title(), new.title()),
        );
    }
    if old.stated_hints() != new.stated_hints() {
        let change = hint_change(old.stated_hints(), new.stated_hints());
        changes.push(change.with_versions(
            annotations(old.stated_hints()),
            annotations(new.stated_hints()),
        ));
    }
    let [before, after] = [old, new].map(|tool| as_arguments(tool.input()));
    changes.extend(Diff::of_shapes(&before, &after, Side::Input).changes);
    let of_output = |impact, message| {
        let mut change = Change::new(impact, message);
        change.side = Some(Side::Output);
        vec![change]
    };
    changes.extend(match (old.output(), new.output()) {
        (Some(old), Some(new)) => Diff::of_shapes(old, new, Side::Output).changes,
        (Some(_), None) => of_output(Impact::Breaking, "the output is no longer described"),
        (None, Some(_)) => of_output(Impact::Safe, "the output is now described"),
        (None, None) => Vec::new(),
    });
    changes
}

/// The objects that `input` takes. A schema without `type` takes `"a"` too, but no call sends that.
fn as_arguments(input: &Shape) -> Shape {
    if input.types().without(JsonTypes::OBJECT) == JsonTypes::NONE {
        return input.clone();
    }
    input.resolved().edit(|node| {
        node.nullable = false;
        match &mut node.kind {
            NodeKind::Any => node.kind = NodeKind::Object(Object::default()),
            NodeKind::Union(union) => {
                let objects = union
                    .branches
                    .iter()
                    .filter(|it| it.types().has(JsonTypes::OBJECT));
                union.branches = objects.map(as_arguments).collect();
                union.typeless = false;
            }
            _ => {}
        }
    })
}

/// What a tool with these hints may do. For a hint that is left out, MCP assumes the worst.
fn dangers(hints: Hints) -> Vec<&'static str> {
    let Hints {
        read_only,
        destructive,
        idempotent,
        open_world,
    } = hints;
    let writes = read_only != Some(true);
    let all = [
        (writes, "change things"),
        (destructive.unwrap_or(writes), "destroy or overwrite"),
        (
            writes && idempotent != Some(true),
            "do more when it is called again",
        ),
        (open_world != Some(false), "reach outside its own domain"),
    ];
    all.into_iter()
        .filter_map(|(holds, danger)| holds.then_some(danger))
        .collect()
}

/// The hints that are set, under MCP's names.
fn annotations(hints: Hints) -> Value {
    let all = [
        ("readOnlyHint", hints.read_only),
        ("destructiveHint", hints.destructive),
        ("idempotentHint", hints.idempotent),
        ("openWorldHint", hints.open_world),
    ];
    all.into_iter()
        .filter_map(|(name, hint)| Some((name, hint?)))
        .collect()
}

fn hint_change(old: Hints, new: Hints) -> Change {
    let (known, mut added) = (dangers(old), dangers(new));
    added.retain(|danger| !known.contains(danger));
    if added.is_empty() {
        return Change::new(Impact::Safe, "the hints changed");
    }
    let message = format!(
        "the hints changed: the tool may now {}",
        added.join(", and ")
    );
    Change::new(Impact::Behaviour, message)
}
